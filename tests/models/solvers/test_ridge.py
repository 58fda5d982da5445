from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import Ridge

from overfit.models.penalties import L2, Omega
from overfit.models.solvers import ridge
from overfit.models.solvers.least_squares import r_factor
from overfit.models.solvers.problem import Problem

LAMBDAS = np.array([0, 1e-12, 1e-6, 1e-3, 1, 1e3])


def solve(z, y, lambdas, importance=None, toward=None, matrix=None, budget=False):
    p = z.shape[1]
    importance = np.ones(p) if importance is None else np.array(importance, float)
    penalty = Omega(L2(), importance, np.zeros(p) if toward is None else toward, matrix)
    solution = ridge.solve(Problem(z[None], y[None, :, None], penalty, np.array(lambdas), budget))
    return solution.weights[0, :, 0], solution.diagnostics


def exact(z, y, lam, importance):
    """The normal equations in rational arithmetic, with λ = 0 as a limit."""
    rational = np.vectorize(Fraction, otypes=[object])
    z, y = rational(z), rational(y)
    damping = np.diag(rational(np.array(importance, float))) * (
        Fraction(lam) or Fraction(1, 10**80)
    )
    system = np.column_stack([z.T @ z + damping, z.T @ y])
    for j in range(len(system)):
        system[j] /= system[j, j]
        for i in set(range(len(system))) - {j}:
            system[i] -= system[i, j] * system[j]
    return system[:, -1].astype(float)


@given(st.integers(0, 999), st.integers(2, 12), st.integers(1, 7), st.booleans(), st.booleans())
def test_equals_rational_arithmetic(seed, n, p, free, repeated):
    rng = np.random.default_rng(seed)
    z, y = rng.normal(size=(n, p)) * 10 ** rng.uniform(-2, 2, p), rng.normal(size=n)
    if repeated and p > 2:
        z[:, -1] = 2 * z[:, -2]
    importance = np.r_[0 if free else 1, rng.uniform(0.5, 2, p - 1)]
    weights, _ = solve(z, y, LAMBDAS, importance)
    for lam, w in zip(LAMBDAS, weights.T, strict=True):
        expected = exact(z, y, lam, importance)
        assert w == pytest.approx(expected, abs=1e-8 * np.abs(expected).max())


def test_columns_of_any_scale_keep_their_digits():
    rng = np.random.default_rng(0)
    z, y, scales = rng.normal(size=(200, 60)), rng.normal(size=200), 10 ** rng.uniform(-9, 9, 60)
    weights, _ = solve(z * scales, y, [0, 1e-30, 1e-28])
    assert weights.T * scales == pytest.approx(np.tile(np.linalg.lstsq(z, y)[0], (3, 1)), rel=1e-8)


def test_the_quick_decomposition_loses_no_digits():
    rng = np.random.default_rng(1)
    z, y = np.polynomial.legendre.legvander(rng.uniform(-1, 1, 18), 11), rng.normal(size=18)
    lambdas = [1e-6, 1e-4, 1e-2]
    for lam, w in zip(lambdas, solve(z, y, lambdas)[0].T, strict=True):
        expected = exact(z, y, lam, np.ones(12))
        assert w == pytest.approx(expected, abs=1e-12 * np.abs(expected).max())


@pytest.mark.parametrize("n", [5, 40])
def test_agrees_with_scikit_learn_and_with_the_trace_of_the_hat_matrix(n):
    rng = np.random.default_rng(2)
    x, y = rng.normal(size=(n, 8)), rng.normal(size=n)
    z, importance = np.column_stack([np.ones(n), x]), np.r_[0, np.ones(8)]
    weights, diagnostics = solve(z, y, [0.1, 1, 10], importance)
    for k, lam in enumerate([0.1, 1, 10]):
        peer = Ridge(lam).fit(x, y)
        assert weights[:, k] == pytest.approx(np.r_[peer.intercept_, peer.coef_])
        hat = z @ np.linalg.solve(z.T @ z + lam * np.diag(importance), z.T)
        assert diagnostics["dof"][0, 0, k] == pytest.approx(np.trace(hat))


def test_matrix_and_toward_solve_their_normal_equations():
    rng = np.random.default_rng(3)
    z, y, toward = rng.normal(size=(9, 5)), rng.normal(size=9), rng.normal(size=5)
    matrix = np.diff(np.eye(5), 2, axis=0)
    weights, _ = solve(z, y, [0.3, 3, 30], toward=toward, matrix=matrix)
    for lam, w in zip([0.3, 3, 30], weights.T, strict=True):
        assert z.T @ (y - z @ w) == pytest.approx(lam * matrix.T @ matrix @ (w - toward))


@pytest.mark.parametrize("n", [4, 20])
def test_a_budget_is_spent_exactly_and_matches_its_lambda(n):
    rng = np.random.default_rng(4)
    z, y, importance = rng.normal(size=(n, 6)), rng.normal(size=n), [0, 1, 2, 1, 1, 3]
    weights, diagnostics = solve(z, y, [0, 1e-3, 1e-2, 1e6], importance, budget=True)
    lambdas = diagnostics["lambda"][0, 0]
    assert (importance @ weights**2)[:3] == pytest.approx([0, 1e-3, 1e-2])
    assert (lambdas[0], lambdas[3]) == (np.inf, 0)
    assert weights[:, 1:] == pytest.approx(solve(z, y, lambdas[1:], importance)[0])


@pytest.mark.parametrize("lambdas", [[0.0], [0, 1, 10]])
def test_reports_the_rank(lambdas):
    z = np.random.default_rng(5).normal(size=(10, 4))
    z[:, 3] = z[:, 0] - z[:, 1]
    assert solve(z, z[:, 2], lambdas)[1]["rank"].item() == 3


def test_rounding_that_adds_up_over_many_columns_is_not_a_direction():
    rng = np.random.default_rng(6)
    z = np.hstack([np.eye(5)[rng.integers(0, 5, 400)] for _ in range(40)])
    y, rounded = rng.normal(size=400), z + 1e-14 * rng.normal(size=z.shape)
    weights, diagnostics = solve(rounded, y, [0.0])
    assert diagnostics["rank"].item() == 40 * 4 + 1
    assert weights[:, 0] == pytest.approx(np.linalg.lstsq(z, y)[0])


@given(st.integers(0, 999), st.integers(1, 30), st.integers(1, 6), st.floats(0, 1))
def test_the_r_factor_keeps_the_inner_products(seed, n, m, tie):
    a = np.random.default_rng(seed).normal(size=(3, n, m))
    a[0, :, -1] = tie * a[0, :, 0] + (1 - tie) * a[0, :, -1]
    r = r_factor(a)
    assert np.array_equal(r, np.triu(r))
    assert r.mT @ r == pytest.approx(a.mT @ a, abs=1e-12)
