"""Held-out predictions of ridge without refitting.

With the hat matrix H and the residuals r = (I − H) y of the fit to all rows, the residuals on
fold k of the fit without it are (I − H)ₖₖ⁻¹ rₖ. Here I − H = N₀ + U diag(λ/(s² + λ)) Uᵀ, where N₀
projects on what no feature reaches.
"""

from collections.abc import Sequence
from functools import reduce
from itertools import groupby

import numpy as np

from overfit.core.batch import Array, Fold
from overfit.models.solvers.least_squares import apply
from overfit.models.solvers.problem import StandardForm
from overfit.models.solvers.ridge import Spectrum

# Within these two bounds the shortcut keeps about ten digits.
_CONDITION = 1e10
_SMALLEST_PIVOT = 1e-6


def by_hat_matrix(
    form: StandardForm, spectrum: Spectrum, lambdas: Array, folds: Sequence[Fold]
) -> tuple[Array, Array]:
    """y − prediction (T, N, R, K) for folds that tile the rows, and where to trust it (T, K)."""
    assert spectrum.u is not None
    u, (trials, rows, _) = spectrum.u, form.b.shape
    trusted = spectrum.within(_CONDITION, lambdas, form)
    lambdas = np.where(trusted, lambdas, 1.0)[:, None]
    shrink = lambdas / (spectrum.squares[..., None] + lambdas)  # (T, r, K)
    along = u.mT @ form.b
    residuals = apply(u, along[..., None] * shrink[:, :, None])
    if u.shape[2] + form.free_rank.min() < rows:
        residuals += (form.b - u @ along)[..., None]
        # With N₀ = I − FFᵀ − UUᵀ the rounding error is relative to 1.
        free = np.ones((trials, form.span.shape[2], shrink.shape[2]))
        basis, weights = np.concatenate([form.span, u], axis=2), np.hstack([-free, shrink - 1])
        identity, floor = 1.0, np.array(_SMALLEST_PIVOT)
    else:
        trusted &= (form.free_rank == form.free_rank.min())[:, None]
        basis, weights = u, shrink
        identity, floor = 0.0, _SMALLEST_PIVOT * shrink.max(1, initial=0)

    for size, group in groupby(folds, key=lambda fold: fold.stop - fold.start):
        alike = list(group)
        held = slice(alike[0].start, alike[-1].stop)
        by_fold = residuals[:, held].reshape(trials, len(alike), size, *residuals.shape[2:])
        blocks = _blocks(identity, basis[:, held], weights, size)
        trusted &= _solve_in_place(blocks, np.moveaxis(by_fold, 2, 0)) > floor
    return residuals, trusted


def _blocks(identity: float, basis: Array, weights: Array, size: int) -> list[list[Array]]:
    """For F folds of `size` rows, the lower triangle of identity · I + B diag(weights) Bᵀ.

    Each entry has the shape (T, F, 1, K).
    """
    rows = [basis[:, i::size] for i in range(size)]
    lower = [[((a * b) @ weights)[:, :, None] for b in rows[: i + 1]] for i, a in enumerate(rows)]
    for entries in lower:
        entries[-1] += identity
    return lower


def _solve_in_place(lower: list[list[Array]], rhs: Array) -> Array:
    """Solve many tiny symmetric systems at once by L D Lᵀ; return the least pivot, (T, K).

    LAPACK would take them one by one, at ten times the cost.
    """
    size = len(lower)
    with np.errstate(all="ignore"):
        for j in range(size):
            for i in range(size - 1, j, -1):
                factor = lower[i][j] / lower[j][j]
                for k in range(j + 1, i + 1):
                    lower[i][k] -= factor * lower[k][j]
                rhs[i] -= factor * rhs[j]
        for j in reversed(range(size)):
            for i in range(j + 1, size):
                rhs[j] -= lower[i][j] * rhs[i]
            rhs[j] /= lower[j][j]
    return reduce(np.minimum, (lower[j][j] for j in range(size))).min(1)[:, 0]
