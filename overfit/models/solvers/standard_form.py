"""Any quadratic penalty, rewritten as plain weight decay: min ‖a v − b‖² + λ ‖v‖²."""

import numpy as np

from overfit.core.batch import Array
from overfit.models.solvers.problem import Problem
from overfit.models.solvers.reduce import column_lengths

ROUNDING = 1e-14  # the error that sums over the rows may leave in a column of length 1


def negligible(columns: int) -> float:
    """The singular value that counts as 0. Rounding adds up over the columns, of length 1 each."""
    return ROUNDING * max(columns, 1)


class StandardForm:
    """The free weights are projected out, and the others scaled so that Ω = ‖v‖².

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

    def weights(self, v: Array) -> Array:
        """The model's weights (T, p, R, K) for v of shape (T, q, R, K)."""
        trials, _, outputs, points = v.shape
        w = v
        if not self._plain:
            w = np.empty((trials, len(self._free), outputs, points))
            w[:, ~self._free] = v * self._stretch[:, None, None]
        if self._free.any():
            w[:, self._free] = apply(
                self._inverse, self._b_free[..., None] - apply(self._a_free, v)
            )
        if self._rotation is not None:
            w = apply(self._rotation, w)
        return w if self._toward is None else w + self._toward[:, None, None]


def apply(matrix: Array, w: Array) -> Array:
    """matrix (T or none, m, p) times w (T, p, R, K), which gives (T, m, R, K)."""
    trials, p, outputs, points = w.shape
    product = matrix @ w.reshape(trials, p, outputs * points)
    return product.reshape(*product.shape[:2], outputs, points)


def _diagonalise(matrix: Array) -> tuple[Array, Array]:
    """V (p, p) and γ (p,) such that ‖Γw‖² = Σ γⱼ (Vᵀw)ⱼ²."""
    _, s, vt = np.linalg.svd(matrix)
    s = np.where(s > negligible(len(vt)) * s[0], s, 0)
    return vt.T, np.pad(s**2, (0, len(vt) - len(s)))


def orthonormalise(columns: Array, lengths: Array) -> tuple[Array, Array]:
    """An orthonormal basis U of the columns, and the M for which columns @ M = U."""
    if columns.shape[2] <= 1:
        own = column_lengths(columns)
        return columns / own, np.eye(columns.shape[2]) / own
    u, s, vt = np.linalg.svd(columns / lengths, full_matrices=False)
    kept = (s > negligible(columns.shape[2]))[:, None]
    return u * kept, vt.mT * kept / np.maximum(s, ROUNDING)[:, None] / lengths.mT
