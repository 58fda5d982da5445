"""Training reaches the answers that are known in closed form or from scikit-learn."""

import numpy as np
import pytest
from sklearn.linear_model import ElasticNet, LogisticRegression, Ridge
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from overfit.models.bases import PolynomialModel
from overfit.models.features import Features, columns_of


def coefficients(model):
    return np.column_stack([np.ravel(model.intercept_), np.atleast_2d(model.coef_)]).ravel()


@pytest.mark.parametrize("optimizer", ["gd", "adam"])
@pytest.mark.parametrize("l1", [0, 0.5, 1])
def test_descent_reaches_the_exact_fit_with_its_zeros(bench, optimizer, l1):
    task = bench(inputs=6)
    penalty = {"type": "elastic_net", "l1_ratio": l1, "lambda": 30}
    weights = task.fit((), penalty, optimizer=optimizer, epochs=2000).weights[0].ravel()
    alpha = l1 / 2 + (1 - l1)  # λ/N is 1, and scikit-learn halves both Ein and Σw²
    exact = ElasticNet(alpha, l1_ratio=l1 / 2 / alpha, tol=1e-12) if l1 else Ridge(30)
    expected = coefficients(exact.fit(task.x[0], task.y[0, :, 0]))
    np.testing.assert_allclose(weights, expected, atol=1e-6 if optimizer == "gd" else 1e-4)
    np.testing.assert_array_equal(weights == 0, expected == 0)
    assert (expected == 0).any() == (l1 > 0)


@pytest.mark.parametrize("batch_size", [10, 29])
def test_mini_batches_reach_the_closed_form_even_when_the_last_is_one_row(bench, batch_size):
    task = bench()
    options = {"optimizer": "gd", "momentum": 0, "learning_rate": 0.003, "epochs": 1500}
    path = task.fit((), {"lambda": 10}, batch_size=batch_size, **options)
    expected = coefficients(Ridge(10).fit(task.x[1], task.y[1]))
    np.testing.assert_allclose(path.weights[1].ravel(), expected, atol=2e-3)


def test_an_epoch_serves_every_row_once_in_a_new_order(bench):
    """Each row has a weight to itself, which momentum moves further the sooner it is served."""
    task = bench(inputs=7, rows=7, trials=10)
    task.x, task.y = np.tile(np.eye(7), (10, 1, 1)), np.ones((10, 7, 1))
    options = {"features": Features(columns_of(task.layout), bias=False), "optimizer": "gd"}
    options |= {"learning_rate": 1e-9, "momentum": 0.5, "batch_size": 3, "check_every": 1}
    _, first, second = (p.flat / (2e-9 / 3) for p in task.paths(task.learner(epochs=2, **options)))
    second = second - first - (2 - first) * 7 / 8  # less what is left of the first epoch's speed
    for moves in (first, second):
        np.testing.assert_allclose(np.sort(moves), [[1, *[1.5] * 3, *[1.75] * 3]] * 10, rtol=1e-6)
    assert not np.allclose(first, second)
    assert not np.allclose(first, first[0])


@pytest.mark.parametrize("classes", [2, 3])
def test_cross_entropy_reaches_logistic_regression(bench, classes):
    task = bench(classes=classes)
    path = task.fit((), {"lambda": 2}, loss="cross_entropy", optimizer="gd", learning_rate=0.3)
    labels = task.y[0].argmax(1) if classes > 2 else task.y[0, :, 0]
    exact = LogisticRegression(C=1 / 4, tol=1e-12).fit(task.x[0], labels)
    np.testing.assert_allclose(path.weights[0].ravel(), coefficients(exact), atol=1e-5)


@pytest.mark.parametrize("bias", [True, False])
def test_a_polynomial_follows_importance_and_toward(bench, bias):
    task = bench(inputs=1)
    task.x = np.tanh(task.x)
    features = Features(
        PolynomialModel(degree=3, basis="monomial").basis_on(task.layout), bias=bias
    )
    penalty = {"lambda": 3, "importance": "q", "toward": [1, 2, 3]}
    path = task.fit((), penalty, features=features, optimizer="gd", learning_rate=0.05)
    q = np.arange(not bias, 4)
    z = task.x[0] ** q
    expected = np.linalg.solve(z.T @ z + 3 * np.diag(q), z.T @ task.y[0, :, 0] + 3 * q * q)
    np.testing.assert_allclose(path.weights[0].ravel(), expected, atol=1e-8)
    assert path.degree == 3


@pytest.mark.parametrize("trials", [2, 11])
def test_a_penalty_that_numpy_evaluates_reaches_the_closed_form_for_each_class(bench, trials):
    task, gamma = bench(classes=3, trials=trials), np.array([[0, 1, -1, 0], [0, 0, 2, -1]])
    penalty = {"lambda": 5, "matrix": gamma.tolist()}
    path = task.fit((), penalty, optimizer="gd", learning_rate=0.05)
    z = np.insert(task.x, 0, 1, axis=2)
    expected = np.linalg.solve(z.mT @ z + 5 * gamma.T @ gamma, z.mT @ task.y)
    np.testing.assert_allclose(path.weights.reshape(trials, 3, 4).mT, expected, atol=1e-8)


def test_a_linear_model_of_house_prices_reaches_the_closed_form(bench):
    task = bench()
    task.x, task.y = 1900 + task.x * [500, 1, 30], 250_000 + 80_000 * task.y
    path = task.fit((), {"lambda": 5}, scale=True, epochs=600)
    exact = make_pipeline(StandardScaler(), Ridge(5)).fit(task.x[0], task.y[0, :, 0])
    expected = exact.predict(task.x[0])
    np.testing.assert_allclose(path.predict(task.x)[0].ravel(), expected, atol=1)
    w = path.weights[0].ravel()
    np.testing.assert_allclose(w[0] + task.x[0] @ w[1:], expected, atol=1)


def test_a_scaled_network_keeps_lambda_in_the_units_of_the_target(bench):
    task = bench()
    small = task.fit((4,), {"lambda": 0.5}, scale=True, epochs=300)
    task.y = 250_000 + 80_000 * task.y
    large = task.fit((4,), {"lambda": 0.5 * 80_000**2}, scale=True, epochs=300)
    np.testing.assert_allclose(large.diagnostics["omega"], small.diagnostics["omega"], rtol=1e-3)
    np.testing.assert_allclose(
        large.diagnostics["loss"], 80_000**2 * small.diagnostics["loss"], rtol=1e-3
    )
    assert (large.diagnostics["loss"].ravel() < 0.5 * task.y.var((1, 2))).all()


def test_adam_takes_the_steps_of_scikit_learn(bench):
    task = bench()
    start, end = task.paths(task.learner((5,), epochs=30))
    layers = start.export(0)["layers"]

    class Peer(MLPRegressor):
        def _init_coef(self, fan_in, fan_out, dtype):
            layer = layers.pop(0)
            return np.array(layer["weights"]), np.array(layer["bias"])

    peer = Peer(hidden_layer_sizes=[5], activation="tanh", alpha=0, learning_rate_init=0.01)
    for _ in range(30):
        peer.partial_fit(task.x[0], task.y[0, :, 0])
    np.testing.assert_allclose(end.predict(task.x)[0].ravel(), peer.predict(task.x[0]), atol=1e-3)


def test_input_noise_is_weight_decay_on_a_linear_model(bench):
    task = bench()
    options = {"optimizer": "gd", "momentum": 0, "learning_rate": 0.003, "epochs": 2000}
    path = task.fit((), {"input_noise": 0.8}, **options)
    expected = coefficients(Ridge(30 * 0.8**2).fit(task.x[0], task.y[0]))
    np.testing.assert_allclose(path.weights[0].ravel(), expected, atol=0.05)


def test_max_norm_caps_each_units_incoming_weights_and_not_its_bias(bench):
    task = bench()
    task.y = task.y + 5
    layers = task.fit((4, 3), {"max_norm": 0.5}, learning_rate=0.05, epochs=200).export(0)["layers"]
    lengths = np.concatenate([np.linalg.norm(layer["weights"], axis=0) for layer in layers])
    assert lengths.max() == pytest.approx(0.5, abs=1e-6)
    assert layers[-1]["bias"][0] > 1


def test_l1_prunes_a_network_without_killing_it(bench):
    task = bench()
    path = task.fit((20, 20), {"type": "l1", "lambda": 1})
    assert (path.diagnostics["nonzero"] < 100).all()
    assert (path.diagnostics["loss"].ravel() < 0.6 * task.y.var((1, 2))).all()
