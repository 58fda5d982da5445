import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.linear_model import LogisticRegression

from overfit.core.layout import encode_classes
from overfit.models.penalties import L2, ElasticNet, Omega
from overfit.models.solvers import logistic
from overfit.models.solvers.problem import Problem


def draw(classes, n=80, p=4):
    rng = np.random.default_rng(0)
    z = rng.normal(size=(2, n, p))
    z[..., 0] = 1
    return z, (z @ rng.normal(size=(p, classes)) / 2 + rng.gumbel(size=(2, n, classes))).argmax(2)


def solve(z, labels, classes, lambdas, penalty=None):
    p = z.shape[2]
    penalty = penalty or Omega(L2(), 1.0 * (np.arange(p) > 0), np.zeros(p))
    y = encode_classes(np.array(labels), classes)
    return logistic.solve(Problem(z, y, penalty, np.array(lambdas, float)))


def pull(z, labels, classes, w):
    """Minus the gradient of the loss, (T, p, R, K)."""
    odds = np.exp(np.einsum("tnp,tprk->tnrk", z, w))
    chances = odds / (odds.sum(2, keepdims=True) + (classes == 2))
    hits = encode_classes(labels, classes)[..., None] > 0
    return np.einsum("tnp,tnrk->tprk", z, hits - chances)


@pytest.mark.parametrize(("classes", "p"), [(2, 4), (3, 4), (5, 20)])
def test_agrees_with_scikit_learn(classes, p):
    z, labels = draw(classes, p=p)
    w = solve(z, labels, classes, [0.5, 20]).weights[0, :, :, 0]
    peer = LogisticRegression(solver="newton-cg", tol=1e-10).fit(z[0, :, 1:], labels[0])
    assert_allclose(w, np.vstack([peer.intercept_, peer.coef_.T]), atol=1e-6)


@pytest.mark.parametrize("classes", [2, 3, 4])
@pytest.mark.parametrize("l1", [0.0, 0.5, 1.0])
def test_the_optimality_conditions_hold_with_repeated_columns(classes, l1):
    z, labels = draw(classes)
    z, lambdas = z[..., [0, 1, 1, 2, 2, 3]], np.array([0.01, 0, 8, 1])
    gamma, toward = np.array([0, 0, 0, 1, 1, 2.0]), np.array([0, 0, 0, 0, 0, 0.5])
    w = solve(z, labels, classes, lambdas, Omega(ElasticNet(l1_ratio=l1), gamma, toward)).weights
    u, strength = w - toward[:, None, None], gamma[:, None, None] * lambdas
    rest, kink = pull(z, labels, classes, w) - 2 * (1 - l1) * strength * u, l1 * strength
    assert np.where(u == 0, np.abs(rest) - kink, np.abs(rest - kink * np.sign(u))).max() < 1e-6


def test_a_matrix_omega():
    z, labels = draw(3)
    matrix = np.diff(np.eye(4)[1:], axis=0)
    w = solve(z, labels, 3, [2], Omega(L2(), np.ones(4), np.zeros(4), matrix)).weights
    assert_allclose(pull(z, labels, 3, w)[..., 0], 4 * matrix.T @ matrix @ w[..., 0], atol=1e-6)


def test_only_separable_trials_lack_a_minimum():
    z = np.tile(np.c_[np.ones(6), [-2, -1, 0, 0, 1, 2]], (3, 1, 1))
    apart, touching, mixed = [0, 0, 0, 0, 1, 1], [0, 0, 0, 1, 1, 1], [0, 1, 0, 1, 0, 1]
    solution = solve(z, [apart, touching, mixed], 2, [0, 1])
    expected = [[True, False], [True, False], [False, False]]
    assert solution.diagnostics["separable"][:, 0].tolist() == expected
    assert np.isnan(solution.weights[:, 0, 0]).tolist() == expected
    assert not solution.diagnostics["unsolved"].any()


def test_an_absent_class_leaves_the_fit_of_the_others():
    z, labels = draw(3)
    w = solve(z, labels, 4, [1]).weights
    assert_allclose(w[:, 1:, :3], solve(z, labels, 3, [1]).weights[:, 1:], atol=1e-5)
    assert (w[:, 0, 3] < -10).all()


def test_a_trial_does_not_depend_on_the_others():
    z, labels = draw(3, p=12)
    alone = solve(z[1:], labels[1:], 3, [0.1, 1]).weights
    assert_allclose(solve(z, labels, 3, [0.1, 1]).weights[1:], alone, atol=1e-7)


@settings(max_examples=60)
@given(
    st.integers(0, 999),
    st.integers(6, 40),
    st.integers(2, 50),
    st.sampled_from([2, 3, 4]),
    st.sampled_from([0.0, 0.4, 1.0]),
)
def test_the_optimality_conditions_hold_on_any_shape(seed, n, p, classes, l1):
    rng, lambdas = np.random.default_rng(seed), np.array([0.003, 5, 0.2])
    z = (rng.normal(size=(2, n, p)) * rng.choice([0.1, 1, 10], p))[..., rng.integers(0, p, p)]
    z[..., 0], labels = 1, rng.permuted(np.tile(np.arange(n) % classes, (2, 1)), axis=1)
    gamma, toward = np.r_[0, rng.choice([0.5, 1, 3], p - 1)], rng.choice([0, 0, 0.1], p)
    w = solve(z, labels, classes, lambdas, Omega(ElasticNet(l1_ratio=l1), gamma, toward)).weights
    u, strength = w - toward[:, None, None], gamma[:, None, None] * lambdas
    rest, kink = pull(z, labels, classes, w) - 2 * (1 - l1) * strength * u, l1 * strength
    assert np.where(u == 0, np.abs(rest) - kink, np.abs(rest - kink * np.sign(u))).max() < 1e-5


@pytest.mark.parametrize(("classes", "n", "p"), [(2, 40, 5), (3, 40, 5), (3, 12, 30)])
@pytest.mark.parametrize("l1", [0.0, 0.5, 1.0])
def test_dof_is_the_trace_of_the_hat_matrix(classes, n, p, l1):
    z, labels = draw(classes, n, p)
    omega = Omega(ElasticNet(l1_ratio=l1), 1.0 * (np.arange(p) > 0), np.zeros(p))
    solution = solve(z, labels, classes, [0.7], omega)
    w = solution.weights[0, ..., 0]
    odds = np.exp(z[0] @ w)
    chances = odds / (odds.sum(1, keepdims=True) + (classes == 2))
    pairs = zip(z[0], chances, strict=True)
    hessian = sum(np.kron(np.outer(x, x), np.diag(c) - np.outer(c, c)) for x, c in pairs)
    on = np.ix_(*2 * [w.ravel() != 0])
    ridge = np.diag(2 * 0.7 * (1 - l1) * omega.importance.repeat(w.shape[1]))
    hat = np.linalg.pinv(hessian[on] + ridge[on], 1e-10) @ hessian[on]
    assert solution.diagnostics["dof"][0, 0, 0] == pytest.approx(np.trace(hat))


@pytest.mark.parametrize("classes", [2, 3])
def test_without_a_penalty_dof_follows_the_rank(classes):
    z, labels = draw(classes)
    diagnostics = solve(z[..., [0, 1, 1, 2, 3]], labels, classes, [0]).diagnostics
    assert (diagnostics["rank"] == 4).all()
    assert (diagnostics["dof"] == 4 * (classes - 1)).all()


def test_weight_decay_on_more_features_than_rows_agrees_with_scikit_learn():
    z, labels = draw(3, n=15, p=60)
    w = solve(z, labels, 3, [0.5]).weights[0, :, :, 0]
    peer = LogisticRegression(solver="newton-cg", tol=1e-12).fit(z[0, :, 1:], labels[0])
    assert_allclose(w, np.vstack([peer.intercept_, peer.coef_.T]), atol=1e-6)
