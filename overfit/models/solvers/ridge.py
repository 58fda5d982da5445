"""Quadratic penalties under squared loss: one decomposition serves every λ.

In standard form, v(λ) = V diag(1/(s² + λ)) Vᵀ aᵀb. The condition number of that system,
κ = (s²_max + λ)/(s²_min + λ), decides for each trial and λ how carefully it must be solved.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from overfit.core.batch import Array
from overfit.models.solvers import least_squares
from overfit.models.solvers.least_squares import apply, negligible
from overfit.models.solvers.problem import Problem, Solution, StandardForm

_REFINE_ABOVE = 1e4  # the Gram matrix loses log₁₀ κ digits; a refinement wins them back
_DIRECT_ABOVE = 1e8  # past this, refinement stalls and the rank begins to matter
_SHORT_PATH = 2  # so few values of λ do not repay a decomposition


@dataclass(frozen=True)
class Spectrum:
    """a = U diag(s) Vᵀ with r singular values. U is known only if the SVD itself was taken."""

    squares: Array  # s², (T, r)
    v: Array  # (T, q, r)
    u: Array | None = None  # (T, n, r)

    @classmethod
    def by_svd(cls, form: StandardForm) -> Self:
        u, s, vt = np.linalg.svd(form.a, full_matrices=False)
        r = _most_rank(form)
        return cls(s[:, :r] ** 2, vt[:, :r].mT, u[..., :r])

    @classmethod
    def quickly(cls, form: StandardForm) -> Self:
        """From the eigenvectors of aᵀa, which take less than half the time of an SVD."""
        if _most_rank(form) < form.a.shape[2]:
            return cls.by_svd(form)
        squares, v = np.linalg.eigh(form.a.mT @ form.a)
        return cls(np.maximum(squares, 0), v)

    def projections(self, form: StandardForm) -> Array:
        """Vᵀaᵀb, (T, r, R)."""
        if self.u is None:
            return self.v.mT @ (form.a.mT @ form.b)
        return np.sqrt(self.squares)[..., None] * (self.u.mT @ form.b)

    def within(self, condition: float, lambdas: Array, form: StandardForm) -> Array:
        """Where κ is below `condition`, (T, K).

        Columns that were longer before they were centred carry a larger rounding error.
        """
        largest = np.sqrt(self.squares.max(1, initial=0))
        top = largest * np.maximum(largest, form.lengths.max((1, 2), initial=0))
        bottom = self.squares.min(1, initial=np.inf)
        return top[:, None] + lambdas < condition * (bottom[:, None] + lambdas)


def solve(problem: Problem) -> Solution:
    """Minimise ‖z w − y‖² + λ Ω(w). Where that is not unique, the w with the smallest Ω."""
    if problem.parts and not problem.budget and not problem.omega.toward.any():
        parts, mix = problem.parts
        if len(mix) < mix.shape[1]:  # the fit is linear in y, so that of a few parts will do
            solution = solve(replace(problem, y=parts, parts=None))
            w = np.tensordot(solution.weights, mix, (2, 0)).swapaxes(2, 3)
            return replace(solution, weights=np.ascontiguousarray(w))
    form = StandardForm(problem)
    if problem.budget:
        return _within_budget(form, problem.lambdas)
    if len(problem.lambdas) <= _SHORT_PATH:
        return _solution(form, *least_squares.solve(form.a, form.b, form.lengths, problem.lambdas))
    return along_path(form, Spectrum.quickly(form), problem.lambdas, diagnose=problem.diagnose)


def along_path(
    form: StandardForm, spectrum: Spectrum, lambdas: Array, *, diagnose: bool = True
) -> Solution:
    safe = spectrum.within(_DIRECT_ABOVE, lambdas, form)
    gain = 1 / (spectrum.squares[..., None] + np.where(safe, lambdas, np.inf)[:, None])  # T, r, K
    v = apply(spectrum.v, spectrum.projections(form)[..., None] * gain[:, :, None])
    dof = (spectrum.squares[:, None] @ gain)[:, 0]
    if spectrum.u is None:
        rough = safe & ~spectrum.within(_REFINE_ABOVE, lambdas, form)
        for span in _runs(rough.max(0)):
            v[..., span] += _refinement(
                form, spectrum, v[..., span], lambdas[span], gain[..., span]
            )
    if not safe.all():
        trials, points = np.flatnonzero(~safe.all(1)), np.flatnonzero(~safe.all(0))
        exact, dof[np.ix_(trials, points)], _ = least_squares.solve(
            form.a[trials], form.b[trials], form.lengths[trials], lambdas[points]
        )
        v[trials[:, None], :, :, points] = np.moveaxis(exact, 3, 1)
    if not diagnose:
        return Solution(form.weights(v))
    # The rank matters only without a penalty.
    return _solution(form, v, dof, None if lambdas.all() else _rank(form, spectrum))


def _refinement(
    form: StandardForm, spectrum: Spectrum, v: Array, lambdas: Array, gain: Array
) -> Array:
    """(aᵀa + λ)⁻¹ (aᵀ(b − a v) − λ v), with the residual taken from a itself."""
    gradient = apply(form.a.mT, form.b[..., None] - apply(form.a, v)) - lambdas * v
    return apply(spectrum.v, apply(spectrum.v.mT, gradient) * gain[:, :, None])


def _within_budget(form: StandardForm, budgets: Array) -> Solution:
    """Find each λ (T, R, K) at which ‖v‖² = C, by Newton's method on 1/‖v‖.

    That function is concave and increasing, so the steps rise to the root from 0 and stay at 0
    where the constraint is slack.
    """
    spectrum = Spectrum.by_svd(form)
    loose, _, rank = least_squares.solve(form.a, form.b, form.lengths, np.zeros(1))
    largest = spectrum.squares.max(1, keepdims=True, initial=0)
    real = spectrum.squares > negligible(form.a.shape[2]) ** 2 * largest
    squares = np.where(real, spectrum.squares, 1.0)[..., None, None]
    projections = (spectrum.projections(form) * real[..., None])[..., None]
    lambdas = np.zeros((len(form.a), form.b.shape[2], len(budgets)))
    binding = ((loose**2).sum(1) > budgets) & (budgets > 0)
    for _ in range(100):
        gain = 1 / (squares + lambdas[:, None])
        parts = (projections * gain) ** 2
        size, slope = parts.sum(1), (parts * gain).sum(1)
        with np.errstate(divide="ignore", invalid="ignore"):
            step = np.where(
                binding & (size > budgets), size / slope * (np.sqrt(size / budgets) - 1), 0
            )
        lambdas += step
        if (step <= 1e-14 * lambdas).all():
            break
    lambdas[..., budgets == 0] = np.inf
    gain = 1 / (squares + lambdas[:, None])
    v = np.where(lambdas[:, None] > 0, apply(spectrum.v, projections * gain), loose)
    free = form.free_rank[:, None, None]
    dof = free + (squares * gain * real[..., None, None]).sum(1)
    diagnostics = {"dof": dof, "lambda": lambdas, "rank": free + rank[:, None, None]}
    return Solution(form.weights(v), diagnostics)


def _solution(form: StandardForm, v: Array, dof: Array, rank: Array | None) -> Solution:
    free = form.free_rank[:, None, None]
    diagnostics = {"dof": free + dof[:, None]}
    if rank is not None:
        diagnostics["rank"] = free + rank[:, None, None]
    return Solution(form.weights(v), diagnostics)


def _rank(form: StandardForm, spectrum: Spectrum) -> Array:
    """(T,). Only trials whose spectrum reaches down to rounding need a closer look."""
    rank = np.full(len(form.a), spectrum.squares.shape[1])
    doubtful = ~spectrum.within(1e14, np.zeros(1), form)[:, 0]
    if doubtful.any():
        rank[doubtful] = least_squares.rank(form.a[doubtful], form.lengths[doubtful])
    return rank


def _most_rank(form: StandardForm) -> int:
    _, n, q = form.a.shape
    return min(q, n - int(form.free_rank.min()))


def _runs(mask: Array) -> list[slice]:
    """The stretches where a mask is true, as slices, which index without copying."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False))
    return [slice(start, stop) for start, stop in edges.reshape(-1, 2)]
