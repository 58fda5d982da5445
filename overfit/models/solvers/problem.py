"""What every exact solver is given, its standard form, and what the solver gives back."""

from dataclasses import dataclass, field

import numpy as np

from overfit.core import limits
from overfit.core.batch import Array
from overfit.models.penalties import Omega
from overfit.models.solvers.least_squares import apply, column_lengths, negligible, orthonormalise


@dataclass(frozen=True)
class Problem:
    """Minimise Σ loss(z w, y) + λ Ω(w), which is N · Eaug, for each trial and each λ.

    Under squared loss each of the R outputs is a problem of its own, and the rows may have been
    reduced: any z and y with the same inner products give the same answer. So the bias, where
    there is one, is just column 0, and need not be all ones.
    """

    z: Array  # (T, n, p)
    y: Array  # (T, n, R)
    omega: Omega
    lambdas: Array  # (K,), in any order: values of λ, or of C
    budget: bool = False  # whether the lambdas are constraints Ω(w) ≤ C
    # The length (T, 1, p) that each column's rounding error is relative to, where centring has
    # made it larger than the column's own.
    lengths: Array | None = None
    parts: tuple[Array, Array] | None = None  # y as a product (T, n, B) @ (B, R), if it is one
    diagnose: bool = True  # false where only the weights are wanted, as in a fold


@dataclass(frozen=True)
class Solution:
    """The minimisers. One that could not be found is NaN and flagged `unsolved`."""

    weights: Array  # (T, p, R, K)
    # Arrays that broadcast to (T, R, K): `dof`, the `rank` of z, under a budget the matching
    # `lambda`, and the flags `separable` and `unsolved`.
    diagnostics: dict[str, Array] = field(default_factory=dict)


class StandardForm:
    """Any quadratic penalty, rewritten as plain weight decay: min ‖a v − b‖² + λ ‖v‖².

    The free weights are projected out, and the others scaled so that Ω = ‖v‖².
    With q penalised and f free weights, `a` is (T, n, q), `b` is (T, n, R), and the columns of
    `span` (T, n, f) are orthonormal or zero, and span the free features.
    """

    def __init__(self, problem: Problem) -> None:
        z, y, omega = problem.z, problem.y, problem.omega
        self._toward = omega.toward if omega.toward.any() else None
        if self._toward is not None:
            y = y - (z @ self._toward)[..., None]
        # Taken before projecting, so that a constant column ends up negligible.
        lengths = column_lengths(z) if problem.lengths is None else problem.lengths
        self._rotation, importance = None, omega.importance
        if omega.matrix is not None:
            self._rotation, importance = _diagonalise(omega.matrix)
            z, lengths = z @ self._rotation, lengths @ np.abs(self._rotation)
        self._free = importance == 0
        self._stretch = importance[~self._free] ** -0.5
        self._plain = bool((importance == 1).all())

        self.a = z if self._plain else np.compress(~self._free, z, axis=2) * self._stretch
        self.b = y
        self.lengths = lengths[..., ~self._free] * self._stretch
        self.span, self._inverse = orthonormalise(z[..., self._free], lengths[..., self._free])
        if self._free.any():
            self._a_free, self._b_free = self.span.mT @ self.a, self.span.mT @ y
            self.a, self.b = self.a - self.span @ self._a_free, y - self.span @ self._b_free

    @property
    def free_rank(self) -> Array:
        """(T,)"""
        return self.span.any(1).sum(1)

    def weights(self, v: Array, along: Array | float = 0.0) -> Array:
        """The model's weights (T, p, R, K) for v of shape (T, q, R, K).

        The free weights are those of least squares, plus any move `along` (T, f, R, K) the span.
        """
        trials, _, outputs, points = v.shape
        w = v
        if not self._plain:
            w = np.empty((trials, len(self._free), outputs, points))
            w[:, ~self._free] = v * self._stretch[:, None, None]
        if self._free.any():
            w[:, self._free] = apply(
                self._inverse, self._b_free[..., None] + along - apply(self._a_free, v)
            )
        if self._rotation is not None:
            w = apply(self._rotation, w)
        return w if self._toward is None else w + self._toward[:, None, None]


def most_active(rows: int, features: int, outputs: int, *, bends: bool) -> int:
    """How many weights the active-set search has room for. An elastic net that needs more fails.

    Unless a square in Ω bends it, they are independent, and so no more than the rows' outputs.
    """
    return min(features * outputs, rows * outputs + (limits.ACTIVE_WEIGHTS if bends else 1))


def _diagonalise(matrix: Array) -> tuple[Array, Array]:
    """V (p, p) and γ (p,) such that ‖Γw‖² = Σ γⱼ (Vᵀw)ⱼ²."""
    _, s, vt = np.linalg.svd(matrix)
    s = np.where(s > negligible(len(vt)) * s[0], s, 0)
    return vt.T, np.pad(s**2, (0, len(vt) - len(s)))
