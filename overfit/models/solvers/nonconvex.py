"""Any smooth penalty under squared loss, by Newton's method.

There may be many local minima, so the start is part of the definition. No other λ bears on it.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from overfit.core.batch import Array
from overfit.models.learner import WORKSPACE
from overfit.models.penalties import Penalty
from overfit.models.solvers import direct
from overfit.models.solvers.line_search import backtrack
from overfit.models.solvers.problem import Problem, Solution
from overfit.models.solvers.quadratics import definite, solve_each, times
from overfit.models.solvers.reduce import diagonal
from overfit.models.solvers.standard_form import ROUNDING, StandardForm

_STATIONARY = 1e-10  # the gradient that may remain, as a share of the penalty's own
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
    fit = direct.solve(form.a, form.b, form.lengths, np.zeros(1))[0][..., 0].mT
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
        residual = times(self.a, u) - self.b
        return np.vecdot(residual, residual) + np.vecdot(self.strength, self.penalty.smooth(u))

    def gradient(self, u: Array) -> tuple[Array, Array]:
        """The gradient (B, q), and whether it vanishes as far as rounding can tell (B,)."""
        push = self.strength * self.penalty.gradient(u)
        gradient = 2 * times(self.a.mT, times(self.a, u) - self.b) + push
        noise = np.sqrt(diagonal(self.gram)) * self._rounding(u)[:, None]
        return gradient, (np.abs(gradient) <= _STATIONARY * np.abs(push) + noise).all(1)

    def descend(self, u: Array, gradient: Array) -> Array:
        step = -solve_each(self._hessian(u), gradient)
        if self.penalty.pole:  # stop short of 0, to keep the signs
            step /= np.maximum((-step / u).max(1, keepdims=True) / 0.9, 1)

        def move(length: Array) -> tuple[Array, Array]:
            moved = u + length[:, None] * step
            return self.value(moved), moved

        value = self.value(u)
        ceiling = value * (1 + ROUNDING) + np.sqrt(value) * self._rounding(u)
        return backtrack(move, ceiling, -np.vecdot(gradient, step))

    def _hessian(self, u: Array) -> Array:
        """Where it is not positive definite, without the penalty's negative curvature."""
        bend = self.strength * self.penalty.curvature(u)
        convex = definite(2 * self.gram, np.maximum(bend, 0))
        doubtful = np.flatnonzero((bend < 0).any(1))
        whole = definite(2 * self.gram[doubtful], bend[doubtful])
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
