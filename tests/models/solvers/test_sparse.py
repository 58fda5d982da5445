import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.linear_model import ElasticNet

from overfit.models.penalties import ElasticNet as ElasticPenalty
from overfit.models.penalties import Omega
from overfit.models.solvers import search, sparse
from overfit.models.solvers.problem import Problem

DESIGNS = {
    "normal": lambda x: x,
    "powers": lambda x: np.tanh(x[..., :1]) ** np.arange(x.shape[2]),
    "repeated": lambda x: x[..., np.arange(x.shape[2]) // 3],
    "binary": lambda x: 1.0 * (x > 0),
    "one-hot": lambda x: 1.0 * (x == x.max(2, keepdims=True)),
}


def draw(seed=0, n=20, p=6, design="normal"):
    rng = np.random.default_rng(seed)
    z = DESIGNS[design](rng.normal(size=(3, n, p)))
    z[..., 0] = 1
    return z, rng.integers(0, 4, (3, n, 2)).astype(float)


def solve(z, y, lambdas, l1=1.0, budget=False):
    p = z.shape[2]
    penalty = Omega(ElasticPenalty(l1_ratio=l1), 1.0 * (np.arange(p) > 0), np.zeros(p))
    return sparse.solve(Problem(z, y, penalty, np.array(lambdas, float), budget))


def on_powers(x, y, degree, lam):
    z = np.vander(x, degree + 1, increasing=True)
    return z, solve(z[None], np.reshape(y, (1, -1, 1)), [lam]).weights.ravel()


@settings(max_examples=80)
@given(
    st.integers(0, 999),
    st.integers(1, 25),
    st.integers(1, 12),
    st.sampled_from(sorted(DESIGNS)),
    st.sampled_from([1.0, 0.3]),
)
def test_the_optimality_conditions_hold(seed, n, p, design, l1):
    z, y = draw(seed, n, p, design)
    rng, lambdas = np.random.default_rng(seed), np.array([1.0, 1e-4, 30.0, 0.02])
    gamma, toward = rng.choice([0, 0.5, 1, 1, 1, 3], p), rng.choice([0, 0, 0.5], p)
    w = sparse.solve(
        Problem(z, y, Omega(ElasticPenalty(l1_ratio=l1), gamma, toward), lambdas)
    ).weights
    u, strength = w - toward[:, None, None], gamma[:, None, None] * lambdas
    residuals = y[..., None] - np.einsum("tnp,tprk->tnrk", z, w)
    pull = 2 * np.einsum("tnp,tnrk->tprk", z, residuals) - 2 * (1 - l1) * strength * u
    kink = l1 * strength
    gap = np.where(u == 0, np.abs(pull) - kink, np.abs(pull - kink * np.sign(u)))
    assert (gap <= 1e-6 * kink + 1e-11 * (1 + np.abs(w).max())).all()


@pytest.mark.parametrize("l1", [1.0, 0.4])
def test_agrees_with_scikit_learn(l1):
    z, y = draw()
    peer = ElasticNet(3 * (2 - l1) / 40, l1_ratio=l1 / (2 - l1), tol=1e-14).fit(z[0, :, 1:], y[0])
    assert_allclose(solve(z, y, [3], l1).weights[0, 1:, :, 0], peer.coef_.T, atol=1e-9)


def test_the_meaning_of_lambda():
    assert_allclose(on_powers([-1.0, 0, 1, 2], [1.0, 2, 2, 5], 1, 1)[1], [1.95, 1.1])


def test_powers_of_x():
    x = np.linspace(0, 1, 15)
    y = np.sin(2 * np.pi * x)
    z, w = on_powers(x, y, 10, 0.0003)
    assert np.flatnonzero(w).tolist() == [0, 1, 2, 3, 5, 8]
    eaug = np.mean((z @ w - y) ** 2) + 0.0003 / 15 * np.abs(w[1:]).sum()
    assert eaug == pytest.approx(0.00184929, abs=1e-8)


def test_the_eight_points_have_six_zeros():
    y = [0.175522, 0.382278, 0.508346, 0.840907, 0.853744, 1.248862, 0.731382, 0.887579]
    _, w = on_powers(np.arange(1, 9) / 5, y, 8, 0.16)
    assert np.flatnonzero(w).tolist() == [0, 1, 7]
    assert_allclose(w[[1, 7]], [0.781, -0.020], atol=6e-4)


@pytest.mark.parametrize("l1", [1.0, 0.5])
@pytest.mark.parametrize("n", [4, 20])
def test_no_penalty_is_the_limit_of_a_small_one(n, l1):
    solution = solve(*draw(n=n, p=9), [0, 1e-7], l1)
    assert_allclose(solution.weights[..., 0], solution.weights[..., 1], atol=1e-5)
    assert_allclose(solution.diagnostics["dof"][..., 0], min(n, 9))


def test_the_elastic_net_has_the_trace_of_its_hat_matrix_as_dof():
    z, y = draw()
    solution = solve(z, y, [6], 0.5)
    kept = z[0][:, solution.weights[0, :, 0, 0] != 0]
    ridge = np.diag([0] + [3] * (kept.shape[1] - 1))
    hat = kept @ np.linalg.solve(kept.T @ kept + ridge, kept.T)
    assert solution.diagnostics["dof"][0, 0, 0] == pytest.approx(np.trace(hat))


def test_a_budget_is_spent_at_the_matching_lambda():
    z, y = draw()
    solution = solve(z, y, [0, 0.2, 100], budget=True)
    assert_allclose(np.abs(solution.weights[:, 1:, :, :2]).sum(1) - [0, 0.2], 0, atol=1e-9)
    assert not solution.diagnostics["lambda"][..., 2].any()
    matching = solve(z, y, solution.diagnostics["lambda"][0, 0])
    assert_allclose(matching.weights[0, :, 0], solution.weights[0, :, 0], atol=1e-9)


@pytest.mark.parametrize("budget", [False, True])
def test_a_point_does_not_depend_on_the_path_that_led_to_it(budget):
    z, y = draw()
    lambdas = [0.05, 3, 0.3, 1e-4]
    alone = [solve(z, y, [value], budget=budget).weights[..., 0] for value in lambdas]
    assert_allclose(solve(z, y, lambdas, budget=budget).weights, np.stack(alone, 3), atol=1e-8)


def test_what_cannot_be_solved_is_flagged(monkeypatch):
    monkeypatch.setattr(search, "_ROUNDS", 0)
    solution = solve(*draw(), [0.05])
    assert solution.diagnostics["unsolved"].all()
    assert np.isnan(solution.weights).all()


def test_a_trial_does_not_depend_on_the_others():
    z, y = draw(design="powers")
    alone = solve(z[1:2], y[1:2], [0, 0.01, 1]).weights
    assert_allclose(solve(z, y, [0, 0.01, 1]).weights[1:2], alone, atol=1e-9)


@pytest.mark.parametrize(("n", "p"), [(30, 300), (90, 70)])
@pytest.mark.parametrize("l1", [1.0, 0.5])
def test_a_long_path_on_many_columns_meets_its_conditions(n, p, l1):
    (z, y), lambdas = draw(n=n, p=p), np.geomspace(40, 0.01, 120)
    w = solve(z, y, lambdas, l1).weights
    residuals = y[..., None] - np.einsum("tnp,tprk->tnrk", z, w)
    pull = (2 * np.einsum("tnp,tnrk->tprk", z, residuals) / lambdas - 2 * (1 - l1) * w)[:, 1:] / l1
    assert np.where(w[:, 1:] == 0, np.abs(pull) - 1, np.abs(pull - np.sign(w[:, 1:]))).max() < 1e-7


def test_the_lasso_keeps_one_of_tied_columns():
    z, y = draw(p=12, design="repeated")
    w = solve(z, y, np.geomspace(10, 1e-3, 20)).weights[:, 3:]
    assert (w.reshape(3, 3, 3, -1) != 0).sum(2).max() == 1


@pytest.mark.parametrize("design", sorted(DESIGNS))
@pytest.mark.parametrize("n", [6, 30])
def test_a_budget_is_spent_on_any_design(design, n):
    (z, y), budgets = draw(n=n, p=12, design=design), np.geomspace(1e-6, 1e3, 10)
    spent = np.abs(solve(z, y, budgets, budget=True).weights[:, 1:]).sum(1)
    loose = np.abs(solve(z, y, [0]).weights[:, 1:]).sum(1)
    assert_allclose(spent, np.minimum(budgets, loose), rtol=1e-7, atol=1e-12)


def test_dof_along_a_path_on_which_most_of_many_weights_enter():
    (z, y), lambdas = draw(n=200, p=130), np.geomspace(30, 0.1, 25)
    gamma = np.r_[0, np.linspace(0.5, 2, 129)]
    omega = Omega(ElasticPenalty(l1_ratio=0.5), gamma, np.zeros(130))
    solution = sparse.solve(Problem(z[:1], y[:1, :, :1], omega, lambdas))
    for k, lam in enumerate(lambdas):
        on = solution.weights[0, :, 0, k] != 0
        gram = z[0][:, on].T @ z[0][:, on]
        hat = np.linalg.solve(gram + np.diag(lam / 2 * gamma[on]), gram)
        assert solution.diagnostics["dof"][0, 0, k] == pytest.approx(np.trace(hat))
