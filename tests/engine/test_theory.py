"""The engine against theorems, brute force and scikit-learn."""

import numpy as np
import pytest
from sklearn import linear_model, model_selection
from sklearn.decomposition import PCA
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from support import one, run, table

from overfit.core.streams import Streams
from overfit.data import regression
from overfit.data.regression import FunctionData, LegendreData, LinearData, Noisy

LINEAR = {"type": "linear"}


def rows(n, d, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(n, d)) * rng.uniform(0.1, 10, d) + rng.normal(size=d) * 20
    return x, x[:, 0] / x[:, 0].std() + rng.normal(size=n)


def test_least_squares_has_its_textbook_errors():
    n, d = 30, 5
    data = {"type": "linear", "inputs": d, "n": n, "noise_variance": 2, "correlation": 0.5}
    row = run(data=data, model=LINEAR | {"bias": False}, trials=4000).curves.row(0)
    assert row["ein"] == pytest.approx(2 * (1 - d / n), abs=4 * row["ein_se"])
    assert row["eout"] == pytest.approx(2 * (1 + d / (n - d - 1)), abs=4 * row["eout_se"])
    assert (row["dof"], row["nonzero"], row["unstable"]) == (d, d, False)


def test_leave_one_out_is_unbiased_for_one_row_fewer():
    data, model = (
        {"type": "legendre", "order": 5, "noise_variance": 0.3},
        {"type": "polynomial", "degree": 3},
    )
    blocks = {"data": data, "model": model, "regularizer": {"lambda": 0.5}, "trials": 5000}
    curves = run(blocks, validation={"method": "loo"}, sweep={"n": [9, 10]}).curves
    assert curves["eval"][1] == pytest.approx(curves["eout"][0], abs=4 * curves["eval_se"][1])


def test_error_bars_cover_the_truth():
    blocks = {"data": {"type": "function", "formula": "x", "n": 4}, "trials": 150}
    blocks["model"] = {"type": "polynomial", "degree": 0}
    found = [run(blocks, seed=seed).curves.row(0) for seed in range(100)]
    scores = [(row["eout"] - (1 / 3 + 1 / 12)) / row["eout_se"] for row in found]
    assert np.std(scores) == pytest.approx(1, abs=0.25)


def test_an_infinite_mean_is_flagged_and_a_finite_one_is_not():
    data = {"type": "legendre", "order": 15, "n": 30, "noise_variance": 0.5}
    model, regularizer = {"type": "polynomial", "degree": 15}, {"penalize_bias": True}
    results = run(data=data, model=model, regularizer=regularizer, sweep={"lambda": [0, 1]})
    assert results.curves["unstable"].tolist() == [True, False]
    assert results.curves["eout_median"][0] < results.curves["eout"][0] / 100
    assert "lambda = 0" in results.summary["warnings"][0]


@pytest.mark.parametrize(
    "source",
    [
        Noisy([LegendreData(order=order, n=3) for order in (2, 40)]),
        Noisy([FunctionData(formula="abs(x-1)+sin(5*x)", n=3, domain=(0, 4))]),
    ],
)
@pytest.mark.parametrize("degree", [0, 6, 60])
def test_the_short_quadrature_of_a_polynomial_equals_a_fine_grid(source, degree):
    draw, (low, high) = source.draw(Streams(0, range(2))), source.box[0]
    g = np.polynomial.Legendre(np.cos(np.arange(degree + 1)), domain=[low, high])
    x = (low + (high - low) * (np.arange(200_000) + 0.5) / 200_000)[None, :, None]
    for test_set in (draw.test(degree), draw.test(None)):
        found = test_set.weights @ (g(test_set.x) - test_set.y) ** 2 + test_set.missed
        assert found == pytest.approx(((g(x) - draw.target(x)) ** 2).mean(1), rel=2e-5)


@pytest.mark.parametrize("degree", [1, 2])
def test_the_exam_of_gaussian_inputs_has_their_moments(degree):
    source = Noisy([LinearData(inputs=3, n=3, correlation=0.6)])
    test_set = source.draw(Streams(0, range(1))).test(degree)
    x = test_set.x[0]
    assert x.T * test_set.weights @ x == pytest.approx(0.6 + 0.4 * np.eye(3))
    assert degree == 1 or test_set.weights @ x[:, 0] ** 4 == pytest.approx(3)


def test_a_networks_short_quadrature_equals_the_long_one(monkeypatch):
    blocks = {"data": {"type": "function", "formula": "sin(6*x)", "n": 15, "noise_variance": 0.2}}
    blocks |= {"model": {"type": "network", "hidden": 8}, "trials": 3}
    blocks["training"] = {"epochs": 1500, "check_every": 300, "learning_rate": 0.05}
    short = run(blocks).curves["eout"]
    project = regression._project
    monkeypatch.setattr(regression, "_project", lambda f, domain, _: project(f, domain, None))
    assert short == pytest.approx(run(blocks).curves["eout"], rel=1e-4)


@pytest.mark.parametrize("shape", [(30, 4), (3000, 6)])
@pytest.mark.parametrize(
    ("model", "regularizer", "steps"),
    [
        (LINEAR, {"lambda": 3}, lambda n: [linear_model.Ridge(3)]),
        (LINEAR | {"components": 2}, {"lambda": 3}, lambda n: [PCA(2), linear_model.Ridge(3)]),
        (LINEAR, {"type": "l1", "lambda": 9}, lambda n: [linear_model.Lasso(4.5 / n, tol=1e-13)]),
        (
            LINEAR,
            {"type": "elastic_net", "lambda": 4, "l1_ratio": 0.5},
            lambda n: [linear_model.ElasticNet(3 / n, l1_ratio=1 / 3, tol=1e-13)],
        ),
        (
            {"type": "sklearn", "estimator": "KNeighborsRegressor"},
            None,
            lambda n: [KNeighborsRegressor()],
        ),
    ],
)
def test_folds_agree_with_a_pipeline(shape, model, regularizer, steps):
    x, y = rows(*shape)
    validation = {"folds": 5, "shuffle": False}
    row = run(
        data=table(x, y), model=model, regularizer=regularizer, validation=validation
    ).curves.row(0)
    pipeline = make_pipeline(StandardScaler(), *steps(len(y) * 0.8))
    losses = (model_selection.cross_val_predict(pipeline, x, y, cv=5) - y) ** 2
    assert row["eval"] == pytest.approx(losses.mean(), rel=1e-8)
    assert row["eval_se"] == pytest.approx(losses.std(ddof=1) / len(y) ** 0.5, rel=1e-7)


def test_nested_agrees_with_a_grid_search_inside_cross_validation():
    x, y = rows(60, 12)
    grid, validation = [0.1, 3, 30, 300], {"folds": 4, "shuffle": False, "nested": 5}
    results = run(data=table(x, y), model=LINEAR, validation=validation, sweep={"lambda": grid})
    pipeline = make_pipeline(StandardScaler(), linear_model.Ridge())
    search = model_selection.GridSearchCV(
        pipeline, {"ridge__alpha": grid}, scoring="neg_mean_squared_error", cv=4
    )
    losses = (model_selection.cross_val_predict(search, x, y, cv=5) - y) ** 2
    assert one(results.selection, "nested") == pytest.approx(losses.mean())
    assert one(results.selection, "nested_se") == pytest.approx(losses.std(ddof=1) / 60**0.5)
    assert one(results.selection, "lambda") == search.fit(x, y).best_params_["ridge__alpha"]


def test_errors_over_groups_and_paired_differences():
    x, y = rows(36, 2)
    group = np.arange(36) // 3
    data = table(np.column_stack([x, group]), y, columns=["a", "b", "g", "y"], group="g")
    blocks = {"validation": {"method": "loo", "nested": 0}, "baseline": {"terms": 0}}
    row = run(blocks, data=data, model=LINEAR, sweep={"terms": [0, 2]}).curves.row(1)
    splits, line = model_selection.LeaveOneGroupOut(), linear_model.LinearRegression()
    constant, fitted = (
        ((model_selection.cross_val_predict(line, inputs, y, groups=group, cv=splits) - y) ** 2)
        .reshape(12, 3)
        .mean(1)
        for inputs in (0 * x, x)
    )
    assert row["eval_se"] == pytest.approx(fitted.std(ddof=1) / 12**0.5)
    assert row["eval_diff"] == pytest.approx((fitted - constant).mean())
    assert row["eval_diff_se"] == pytest.approx((fitted - constant).std(ddof=1) / 12**0.5)


def test_test_rows_choose_nothing():
    x, y = rows(50, 5)

    def chosen(test_targets):
        marked = np.column_stack([x, np.arange(50) >= 40])
        data = table(marked, np.r_[y[:40], test_targets], test_where="x6 == 1")
        results = run(data=data, model=LINEAR, validation={}, sweep={"lambda": "auto"})
        return results.model["members"], results.curves["eval"].tolist(), results.best()["lambda"]

    assert chosen(y[40:]) == chosen(1000 * y[40:])


def test_the_posterior_band_is_the_textbook_one():
    data = {
        "type": "function",
        "formula": "x",
        "rows": [[-1, 0], [0, 1], [0.5, 1]],
        "noise_variance": 0.25,
    }
    fits = run(
        data=data,
        model=LINEAR,
        regularizer={"lambda": 2, "penalize_bias": True},
        ensemble={"type": "bayes"},
    ).fits
    z, at = np.array([[1, -1], [1, 0], [1, 0.5]]), np.column_stack([np.ones(fits.size), fits["x"]])
    variance = (at @ (0.25 * np.linalg.inv(z.T @ z + 2 * np.eye(2))) * at).sum(1)
    assert fits["spread"] == pytest.approx(np.sqrt(variance), rel=1e-5)


def test_a_small_logistic_network_is_the_linear_map_w1_w2_over_4():
    results = run(
        data={"type": "function", "formula": "x", "n": 5},
        model={"type": "network", "hidden": 6, "activation": "logistic"},
        training={"epochs": 1, "init_scale": 0.1},
        trials=1,
    )
    start, fit = results.weights.where(epoch=0), results.fits.where(epoch=0)
    weight = dict(zip(start["term"], start["weight"], strict=True))
    incoming = [w for term, w in weight.items() if term.startswith("x ")]
    outgoing = [w for term, w in weight.items() if term.startswith("h")]
    slope = np.polyfit(fit["x"], fit["fit_1"], 1)[0]
    assert slope == pytest.approx(np.dot(incoming, outgoing) / 4, rel=0.02)
