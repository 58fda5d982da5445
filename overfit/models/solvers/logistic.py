"""Logistic and softmax regression along a path of λ, with any elastic penalty."""

from dataclasses import replace

import numpy as np

from overfit.core.batch import Array
from overfit.models.learner import WORKSPACE
from overfit.models.penalties import L2, Omega
from overfit.models.solvers import lasso, ridge
from overfit.models.solvers.likelihood import Likelihood
from overfit.models.solvers.newton import Newton
from overfit.models.solvers.problem import Problem, Solution
from overfit.models.solvers.reduce import column_lengths, triangle
from overfit.models.solvers.standard_form import orthonormalise

_CONVERGED = 1e-14  # the share of the objective that is left before the last step
_FLAT = 1e-9  # the same, where the search for a minimum stops to ask whether there is one
_ABSENT = 1e-6  # the rows that a class without any is credited with


def solve(problem: Problem) -> Solution:
    """Minimise Σ −ln P(true class) + λ Σ Ω(w_c), over the weights w_c of every output.

    Where weights that Ω does not restrain can separate some rows from the rest, there is no
    minimum: the weights are NaN and flagged `separable`. At λ = 0 that means all weights.
    """
    trials, _, p = problem.z.shape
    size = max(1, WORKSPACE // (p * problem.y.shape[2]) ** 2)
    lengths = column_lengths(problem.z) if problem.lengths is None else problem.lengths
    parts = [
        _solve(replace(problem, z=problem.z[some], y=problem.y[some]), lengths[some])
        for some in (slice(start, start + size) for start in range(0, trials, size))
    ]
    w, converged, separable = (np.concatenate(arrays) for arrays in zip(*parts, strict=True))
    w[separable | ~converged] = np.nan
    diagnostics = {"separable": separable[:, None], "unsolved": ~(converged | separable)[:, None]}
    return Solution(w.transpose(0, 3, 2, 1), diagnostics)


def _solve(problem: Problem, lengths: Array) -> tuple[Array, Array, Array]:
    """The weights (T, K, R, p), and where they converged and where they cannot, (T, K)."""
    (trials, _, p), lambdas, y = problem.z.shape, problem.lambdas, problem.y.mT
    targets = (np.concatenate([-y, y], axis=1) if y.shape[1] == 1 else y) > 0
    offset = (problem.z @ problem.omega.toward)[:, None]
    likelihood = Likelihood(problem.z, targets.astype(float, order="C"), offset)
    w = np.empty((trials, len(lambdas), y.shape[1], p))
    converged, separable = np.empty((2, trials, len(lambdas)), bool)
    if (zero := lambdas == 0).any():
        found = _unpenalised(likelihood, problem.omega, lengths)
        w[:, zero], converged[:, zero], separable[:, zero] = (x[:, None] for x in found)
    if not zero.all():
        path = _penalised(likelihood, problem.omega, lengths, lambdas[~zero])
        w[:, ~zero], converged[:, ~zero], separable[:, ~zero] = path
    return w, converged, separable


def _penalised(
    likelihood: Likelihood, omega: Omega, lengths: Array, lambdas: Array
) -> tuple[Array, Array, Array]:
    free = omega.importance == 0 if omega.matrix is None else (omega.matrix != 0).sum(0) == 0
    if free.any():
        likelihood = replace(likelihood, targets=_with_every_class(likelihood.targets))
    if not free[1:].any():  # a bias alone separates nothing
        u, converged = _descend(likelihood, omega, lambdas)
        return u + omega.toward, converged, np.zeros((len(u), 1), bool)
    # No penalty makes up for dependence among the free columns, so they are made orthonormal.
    z = likelihood.z.copy()
    whitening = orthonormalise(triangle(z[..., free]), lengths[..., free])[1]
    separable = _without_penalty(replace(likelihood, z=z[..., free]), whitening)[2]
    z[..., free] = z[..., free] @ whitening
    u, converged = _descend(replace(likelihood, z=z), omega, lambdas)
    u[..., free] = u[..., free] @ whitening.mT[:, None]
    return u + omega.toward, converged, separable[:, None]


def _descend(likelihood: Likelihood, omega: Omega, lambdas: Array) -> tuple[Array, Array]:
    """w − t (T, K, R, p), each from the one at the next larger λ, and where it converged (T, K)."""
    newton, (trials, _, p) = Newton(likelihood, omega), likelihood.z.shape
    u = np.empty((trials, len(lambdas), likelihood.outputs, p))
    converged = np.empty(u.shape[:2], bool)
    for k in np.argsort(-lambdas):
        converged[:, k] = newton.minimise(lambdas[k], _CONVERGED)
        u[:, k] = newton.point.u.reshape(trials, -1, p)
    return u, converged


def _with_every_class(targets: Array) -> Array:
    """A free bias would fall forever for a class with no rows. A trace of one stops it."""
    traces = ~targets.any(2, keepdims=True) * _ABSENT / targets.shape[2]
    return targets * (1 - traces.sum(1, keepdims=True)) + traces


def _unpenalised(
    likelihood: Likelihood, omega: Omega, lengths: Array
) -> tuple[Array, Array, Array]:
    """Of the weights (T, R, p) that give the best logits, those with the smallest Ω."""
    r = triangle(likelihood.z)
    u, converged, separable = _without_penalty(likelihood, orthonormalise(r, lengths)[1])
    logits = r @ (u + omega.toward).mT * ~separable[:, None, None]
    solver = ridge if omega.quadratic else lasso
    w = solver.solve(Problem(r, logits, omega, np.zeros(1), lengths=lengths)).weights[..., 0].mT
    return w, converged & np.isfinite(w.sum((1, 2))), separable


def _without_penalty(likelihood: Likelihood, whitening: Array) -> tuple[Array, Array, Array]:
    """Some minimiser (T, R, p) of the loss alone, whether it converged, and whether none exists.

    The columns of z @ whitening are orthonormal or zero.
    """
    trials, _, p = likelihood.z.shape
    white = replace(likelihood, z=likelihood.z @ whitening)
    newton = Newton(white, Omega(L2(), np.zeros(p), np.zeros(p)), reuse=False)
    converged = newton.minimise(0.0, _FLAT)
    step = newton.propose(0.0)[0]
    u = (newton.point.u + step).reshape(trials, -1, p) @ whitening.mT
    return u, converged, _unbounded(newton.point.probabilities, white.logits(step))


def _unbounded(probabilities: Array, change: Array) -> Array:
    """Whether a Newton step that changes the logits so shows that there is no minimum, (T,).

    To first order the step takes each probability P to P (1 + change − E[change]), and those
    numbers make the gradient vanish. A minimum exists just if they can all be positive. So near
    one every factor is about 1, and on separable rows some factor is always 0 or less.
    """
    if change.shape[1] == 1:
        change = np.concatenate([np.zeros_like(change), change], axis=1)
    factors = 1 + change - (probabilities * change).sum(1, keepdims=True)
    return factors.min((1, 2)) < 0.5
