"""Any smooth penalty under squared loss, by Newton's method.

There may be many local minima, so the start is part of the definition. No other λ bears on it.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from overfit.core.batch import Array
from overfit.models.learner import WORKSPACE
from overfit.models.penalties import Penalty
from overfit.models.solvers import least_squares
from overfit.models.solvers.least_squares import ROUNDING, diagonal
from overfit.models.solvers.problem import Problem, Solution, StandardForm

_STATIONARY = 1e-10  # the gradient that may remain, as a share of the penalty's own
_SUFFICIENT = 1e-4  # the share of its promised fall that a step must make
_HALVINGS = 60
_MOST_STEPS = 300


def solve(problem: Problem) -> Solution:
    """A local minimum of ‖z w − y‖² + λ Σ γ φ(w − t).

    A penalty with a pole keeps the signs of the unpenalised fit, and with dependent columns may
    have no minimum. Any other descends from that fit and from t, and keeps the lower. λ = 0 gives
    the fit itself: the one with the smallest Σ (w − t)², where it is not unique.
    """
    omega, lambdas = problem.omega, problem.lambdas
    covered = omega.importance > 0
    form = StandardForm(replace(problem, omega=replace(omega, importance=1.0 * covered)))
    fit = least_squares.solve(form.a, form.b, form.lengths, np.zeros(1))[0][..., 0].mT
    q = fit.shape[2]
    u, gram = np.repeat(fit[:, :, None], len(lambdas), axis=2), form.a.mT @ form.a
    points = np.argwhere(np.broadcast_to((lambdas > 0) & (q > 0), u.shape[:3]))
    size = max(1, WORKSPACE // (1 + q * (q + form.a.shape[1])))
    for start in range(0, len(points), size):
        t, r, k = points[start : start + size].T
        strength = lambdas[k, None] * omega.importance[covered]
        objective = _Objective(omega.penalty, form.a[t], form.b[t, :, r], gram[t], strength)
        u[t, r, k] = _local_minimum(objective, fit[t, r])
    return Solution(form.weights(np.moveaxis(u, 3, 1)), {"unsolved": np.isnan(u).any(3)})


@dataclass(frozen=True)
class _Objective:
    """B problems: ‖a u − b‖² + Σ strengthⱼ φ(uⱼ)."""

    penalty: Penalty
    a: Array  # (B, n, q)
    b: Array  # (B, n)
    gram: Array  # aᵀa
    strength: Array  # λγ, (B, q)

    def take(self, chosen: Array) -> Self:
        arrays = (self.a, self.b, self.gram, self.strength)
        return type(self)(self.penalty, *(array[chosen] for array in arrays))

    def value(self, u: Array) -> Array:
        residual = _times(self.a, u) - self.b
        return np.vecdot(residual, residual) + np.vecdot(self.strength, self.penalty.smooth(u))

    def gradient(self, u: Array) -> tuple[Array, Array]:
        """The gradient (B, q), and whether it vanishes as far as rounding can tell (B,)."""
        push = self.strength * self.penalty.gradient(u)
        gradient = 2 * _times(self.a.mT, _times(self.a, u) - self.b) + push
        noise = np.sqrt(diagonal(self.gram)) * self._rounding(u)[:, None]
        return gradient, (np.abs(gradient) <= _STATIONARY * np.abs(push) + noise).all(1)

    def descend(self, u: Array, gradient: Array) -> Array:
        step = -np.linalg.solve(self._hessian(u), gradient[..., None])[..., 0]
        if self.penalty.pole:  # stop short of 0, to keep the signs
            step /= np.maximum((-step / u).max(1, keepdims=True) / 0.9, 1)
        value, length, fall = self.value(u), np.ones((len(u), 1)), -np.vecdot(gradient, step)
        # Allowing for rounding lets the last, tiny steps be taken whole.
        ceiling = value * (1 + ROUNDING) + np.sqrt(value) * self._rounding(u)
        for _ in range(_HALVINGS):
            short = self.value(u + length * step) <= ceiling - _SUFFICIENT * length[:, 0] * fall
            if short.all():
                break
            length[~short] /= 2
        return u + length * short[:, None] * step

    def _hessian(self, u: Array) -> Array:
        """Where it is not positive definite, without the penalty's negative curvature."""
        bend = self.strength * self.penalty.curvature(u)
        convex = _definite(2 * self.gram, np.maximum(bend, 0))
        doubtful = np.flatnonzero((bend < 0).any(1))
        whole = _definite(2 * self.gram[doubtful], bend[doubtful])
        scale = diagonal(convex)[doubtful, None] ** -0.5
        positive = np.linalg.eigvalsh(whole * scale * scale.mT)[:, 0] > ROUNDING
        convex[doubtful[positive]] = whole[positive]
        return convex

    def _rounding(self, u: Array) -> Array:
        """A bound on the error in the length of a u − b, (B,)."""
        terms = np.vecdot(np.sqrt(diagonal(self.gram)), np.abs(u))
        return ROUNDING * (terms + np.linalg.norm(self.b, axis=1))


def _local_minimum(objective: _Objective, fit: Array) -> Array:
    if objective.penalty.pole:
        # Newton's steps leave the pole slowly, so no weight starts below its own lone minimum.
        squares = diagonal(objective.gram)
        least = (objective.strength / np.where(squares > 0, squares, np.nan)) ** 0.25
        return _descend(objective, np.where(fit < 0, -1, 1) * np.maximum(np.abs(fit), least))
    from_fit, from_zero = _descend(objective, fit), _descend(objective, np.zeros_like(fit))
    better = (objective.value(from_fit) < objective.value(from_zero)) | np.isnan(from_zero[:, 0])
    return np.where(better[:, None], from_fit, from_zero)


def _descend(objective: _Objective, u: Array) -> Array:
    """The stationary point (B, q) that Newton's method reaches from u, or NaN."""
    result, todo = np.full_like(u, np.nan), np.arange(len(u))
    for _ in range(_MOST_STEPS):
        gradient, stationary = objective.gradient(u)
        result[todo[stationary]] = u[stationary]
        going = ~stationary & np.isfinite(u).all(1)
        if not going.any():
            break
        if not going.all():
            objective, todo = objective.take(going), todo[going]
        u = objective.descend(u[going], gradient[going])
    return result


def _times(matrix: Array, vector: Array) -> Array:
    """(B, m, q) times (B, q)."""
    return (matrix @ vector[..., None])[..., 0]


def _definite(matrix: Array, extra: Array) -> Array:
    """A copy with `extra` (B, q) on its diagonal, and just enough more that it is not singular."""
    entries, index = diagonal(matrix) + extra, np.arange(matrix.shape[-1])
    raised = matrix.copy()
    raised[:, index, index] = np.where(entries != 0, entries * (1 + 4e-15), 1.0)
    return raised
