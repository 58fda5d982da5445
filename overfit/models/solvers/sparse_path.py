"""The lasso and the elastic net in standard form: a fast method, a check, and a careful method."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from overfit.core.batch import Array
from overfit.models.learner import WORKSPACE
from overfit.models.solvers import active_set, homotopy
from overfit.models.solvers.quadratics import Face, Gram, Rows, definite
from overfit.models.solvers.reduce import diagonal
from overfit.models.solvers.standard_form import ROUNDING

TOLERANCE = 1e-7  # on the optimality conditions, as a share of μ


@dataclass(frozen=True)
class Sparse:
    """B problems: min ½ ‖b − a v‖² + μ Σ (|vⱼ| + ½ decayⱼ vⱼ²).

    Every μ here is (B, K) and positive, and v is (B, K, q), with NaN where nothing was found.
    """

    a: Array  # (B, n, q)
    b: Array  # (B, n)
    lengths: Array  # (B, q): of the columns before projection, which set their rounding errors
    decay: Array  # (q,)

    def take(self, chosen: Array) -> Self:
        return replace(self, a=self.a[chosen], b=self.b[chosen], lengths=self.lengths[chosen])

    @cached_property
    def noise(self) -> Array:
        """The rounding error of a correlation, (B, q)."""
        return ROUNDING * self.lengths * np.linalg.norm(self.b, axis=1, keepdims=True)

    @cached_property
    def gram(self) -> Gram:
        return Gram(self.a.mT @ self.a, (self.b[:, None] @ self.a)[:, 0], self.noise)

    def solve(self, mu: Array) -> Array:
        if self.decay.any():
            return self.certify(self._descend(mu), mu)
        return self.certify(homotopy.follow(self.gram, mu.min(1)).at(mu), mu)

    def certify(self, v: Array, mu: Array) -> Array:
        """v, with every point that fails the optimality conditions solved again in place."""
        problems, points = np.nonzero(~self._optimal(v, mu))
        _, n, q = self.a.shape
        size = max(1, WORKSPACE // (q * (n + q)))
        for start in range(0, len(points), size):
            at = problems[start : start + size], points[start : start + size]
            v[at] = self.take(at[0]).solve_carefully(mu[at], v[at])
        return v

    def solve_carefully(self, mu: Array, guess: Array) -> Array:
        """One point of each problem: v (B, q) for μ (B,)."""
        kink = np.broadcast_to(mu[:, None], guess.shape)
        rows = Rows(self.a, self.b, kink * self.decay + (ROUNDING * self.lengths) ** 2, self.noise)
        start = np.where(np.isfinite(guess), guess, 0.0)
        v, ended = active_set.minimise(rows, kink, start)
        return np.where(ended[:, None], v, np.nan)

    def dof(self, v: Array, mu: Array) -> Array:
        """The trace of the hat matrix on the nonzero weights, (B, K). For a lasso, their count."""
        active = v != 0
        dof = np.einsum("bkq->bk", active.view(np.uint8), dtype=np.int32).astype(float)
        if self.decay.any():
            for k, on in enumerate(active.swapaxes(0, 1)):
                face = Face.of(on)
                ridge = face.pick(mu[:, k, None] * self.decay)
                inverse = np.linalg.inv(definite(face.block(self.gram.matrix), ridge))
                dof[:, k] -= np.vecdot(ridge, diagonal(inverse))
        return dof

    def _descend(self, mu: Array) -> Array:
        """The elastic net has no straight path, so each point starts from the one above it."""
        v, w = np.empty((*mu.shape, len(self.decay))), np.zeros_like(self.lengths)
        for k in np.argsort(-mu[0]):
            kink = np.broadcast_to(mu[:, k, None], w.shape)
            gram = replace(self.gram, matrix=definite(self.gram.matrix, kink * self.decay))
            v[:, k] = w = active_set.minimise(gram, kink, w)[0]
        return v

    def _optimal(self, v: Array, mu: Array) -> Array:
        """Whether each correlation is μ sign(vⱼ), or within ±μ where vⱼ = 0: (B, K)."""
        with np.errstate(all="ignore"):
            gap = v @ self.gram.matrix
            gap -= self.gram.linear[:, None]
            gap /= mu[..., None]
            if self.decay.any():
                gap += self.decay * v
            gap += np.sign(v)
            np.abs(gap, out=gap)
            gap -= v == 0
            # Few points need the allowance for rounding, so it is worked out only for those.
            problems, points = np.divmod(
                np.flatnonzero(~(gap <= TOLERANCE)) // v.shape[2], v.shape[1]
            )
            allowed = TOLERANCE + self.noise[problems] / mu[problems, points, None]
        optimal = np.ones(mu.shape, bool)
        optimal[problems, points] = (gap[problems, points] <= allowed).all(1)
        return optimal
