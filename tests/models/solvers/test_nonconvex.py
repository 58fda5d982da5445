import numpy as np
import pytest
from numpy.testing import assert_allclose

from overfit.models.penalties import Omega, WeightElimination, WeightGrowth
from overfit.models.solvers import nonconvex
from overfit.models.solvers.problem import Problem

RNG = np.random.default_rng(0)
Z, Y = RNG.normal(size=(4, 15, 5)), RNG.normal(size=(4, 15, 2))
GAMMA, TOWARD = np.array([0, 1, 1, 2, 0.5]), np.array([0, 0, 0.3, 0, 0])
SHAPES = [
    (WeightGrowth(), lambda u: 1 / u**2),
    (WeightElimination(beta=0.2), lambda u: u**2 / (0.04 + u**2)),
]


def solve(shape, lambdas):
    return nonconvex.solve(Problem(Z, Y, Omega(shape, GAMMA, TOWARD), np.array(lambdas))).weights


@pytest.mark.parametrize(("shape", "phi"), SHAPES)
@pytest.mark.parametrize("lam", [1e-3, 1.0, 50.0])
def test_no_small_move_lowers_the_objective(shape, phi, lam):
    def objective(w):
        return ((Z @ w - Y) ** 2).sum(1) + lam * phi(w.mT - TOWARD) @ GAMMA

    w = solve(shape, [lam])[..., 0]
    for move in 1e-5 * np.vstack([np.eye(5), -np.eye(5)]):
        assert (objective(w + move[:, None]) > objective(w)).all()


@pytest.mark.parametrize("shape", [shape for shape, _ in SHAPES])
def test_a_point_does_not_depend_on_the_other_levels(shape):
    path = solve(shape, [5.0, 0.0, 0.5])
    assert_allclose(path[..., 2], solve(shape, [0.5])[..., 0], atol=1e-12)
    assert_allclose(path[..., 1], np.linalg.pinv(Z) @ Y, atol=1e-12)


def test_growth_keeps_the_signs_of_the_unpenalised_fit():
    signs = np.sign(solve(WeightGrowth(), [0.0, 100.0]) - TOWARD[:, None, None])[:, 1:]
    assert (signs[..., 0] == signs[..., 1]).all()


def test_growth_on_a_column_of_zeros_has_no_minimum():
    penalty = Omega(WeightGrowth(), GAMMA, TOWARD)
    solution = nonconvex.solve(Problem(Z * [1, 1, 1, 1, 0], Y, penalty, np.ones(1)))
    assert solution.diagnostics["unsolved"].all()
