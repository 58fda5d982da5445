"""Newton's method for cross-entropy + λ Ω(u) with an elastic Ω, from one λ to the next.

Each step minimises a quadratic model plus the |·| part of Ω exactly, then searches along the line.
With P weights a Hessian costs about as much as P/12 gradients. So it is kept, across values of λ
too, until that many steps have been slow; where Ω is smooth, L-BFGS corrects it meanwhile.
"""

from collections import deque
from dataclasses import dataclass, replace

import numpy as np

from overfit.core.batch import Array
from overfit.models.penalties import Omega
from overfit.models.solvers import active_set
from overfit.models.solvers.likelihood import Likelihood
from overfit.models.solvers.line_search import backtrack
from overfit.models.solvers.quadratics import Gram, definite, solve_each, times
from overfit.models.solvers.reduce import diagonal

_WEIGHTS_PER_GRADIENT = 12
_SLOW = 0.01  # a step is slow if it leaves more than this share of the decrement
_MEMORY = 8
_MOST_STEPS = 150  # for one λ, and five more for each step of patience


@dataclass(frozen=True)
class Point:
    u: Array  # (T, P)
    logits: Array  # (T, R, n)
    probabilities: Array  # (T, C, n)
    loss: Array  # (T,)


class Newton:
    """Holds the present point, u = w − t, which starts at 0. `reuse` lets Hessians go stale."""

    def __init__(self, likelihood: Likelihood, omega: Omega, *, reuse: bool = True) -> None:
        (trials, _, p), outputs = likelihood.z.shape, likelihood.outputs
        self._likelihood = likelihood
        self._omega = replace(omega, toward=np.zeros(p))
        self._kink = np.tile(omega.kink, (trials, outputs))
        self._bend = np.kron(np.eye(outputs), self._omega.gradient(np.eye(p)))
        self._patience = outputs * p // _WEIGHTS_PER_GRADIENT * reuse
        if self._kink.any():  # such a step costs a factorisation anyway
            self._patience = min(self._patience, 2)
        self._slow_steps = self._patience
        logits = np.repeat(likelihood.offset, outputs, axis=1)
        self.point = self._at(np.zeros((trials, outputs * p)), logits)
        self._loss_gradient = likelihood.gradient(self.point.probabilities)

    def minimise(self, lam: float, tolerance: float) -> Array:
        """Step until the decrement is below `tolerance` of the objective. Where it is: (T,).

        The decrement is the squared distance from the optimality conditions in the Hessian's
        metric, which is twice the fall that remains.
        """
        done, last = np.zeros(len(self._kink), bool), np.full(len(self._kink), np.inf)
        for _ in range(_MOST_STEPS + 5 * self._patience):
            step, decrement, exact = self.propose(lam)
            objective = self._objective(self.point, lam)
            self._move(step * ~done[:, None], decrement * ~done, objective, lam)
            # The objective of well separated classes is close to 0, but its rounding is not.
            done |= exact & (decrement <= tolerance * (objective + 0.01))
            if done.all():
                break
            self._slow_steps += bool((decrement > _SLOW * last)[~done].any())
            last = decrement
        return done

    def propose(self, lam: float) -> tuple[Array, Array, Array]:
        """The next step (T, P), its decrement (T,), and whether the model was minimised (T,)."""
        if self._slow_steps >= self._patience:
            self._refresh(lam)
        u = self.point.u
        gradient = self._loss_gradient + lam * self._bent(u)
        if not self._kink.any():
            step = -self._unshifted(self._inverse.times(gradient))
            return step, np.abs(np.vecdot(step, gradient)), np.ones(len(u), bool)
        model = definite(self._hessian + lam * self._bend)
        noise = 1e-13 * (np.sqrt(diagonal(model)) + times(np.abs(model), np.abs(u)))
        gram = Gram(model, times(model, u) - gradient, noise)
        target, exact = active_set.minimise(gram, lam * self._kink, u)
        return target - u, np.vecdot(target - u, times(model, target - u)), exact

    def _refresh(self, lam: float) -> None:
        self._slow_steps = 0
        self._hessian = self._anchored(self._likelihood.hessian(self.point.probabilities))
        if not self._kink.any():
            self._inverse = _Inverse(definite(self._hessian + lam * self._bend), self._patience > 4)

    def _anchored(self, hessian: Array) -> Array:
        """Softmax ignores a shift of all classes' weights, so give that direction some curvature.

        A smooth Ω is least without a shift. Only |·| may want one, and is left room for it.
        """
        outputs, p = self._likelihood.outputs, len(self._omega.kink)
        if outputs > 1:
            blocks, j = hessian.reshape(-1, outputs, p, outputs, p), np.arange(p)
            typical = diagonal(hessian).reshape(-1, outputs, p).mean(1) * (self._omega.kink == 0)
            blocks[:, :, j, :, j] += typical.T[..., None, None] / outputs
        return hessian

    def _unshifted(self, step: Array) -> Array:
        """Without the shift that rounding puts in, which L-BFGS would magnify."""
        if self._likelihood.outputs == 1:
            return step
        by_class = self._by_class(step)
        return (by_class - by_class.mean(1, keepdims=True)).reshape(step.shape)

    def _move(self, step: Array, decrement: Array, objective: Array, lam: float) -> None:
        old, old_gradient, change = self.point, self._loss_gradient, self._likelihood.logits(step)

        def move(length: Array) -> tuple[Array, Point]:
            point = self._at(
                old.u + length[:, None] * step, old.logits + length[:, None, None] * change
            )
            return self._objective(point, lam), point

        rounding = 1e-13 * objective + 1e-15 * change.shape[2]
        self.point = backtrack(move, objective + rounding, decrement)
        self._loss_gradient = self._likelihood.gradient(self.point.probabilities)
        if self._patience and not self._kink.any():
            moved = self.point.u - old.u
            self._inverse.learn(moved, self._loss_gradient - old_gradient + lam * self._bent(moved))

    def _at(self, u: Array, logits: Array) -> Point:
        return Point(u, logits, *self._likelihood.evaluate(logits))

    def _objective(self, point: Point, lam: float) -> Array:
        return point.loss + lam * self._omega.value(self._by_class(point.u)).sum(1)

    def _bent(self, u: Array) -> Array:
        """The gradient of the quadratic part of Ω."""
        return self._omega.gradient(self._by_class(u)).reshape(u.shape)

    def _by_class(self, u: Array) -> Array:
        return u.reshape(len(u), self._likelihood.outputs, -1)


class _Inverse:
    """The inverse of a Hessian (T, P, P), corrected for the steps taken since (L-BFGS)."""

    def __init__(self, hessian: Array, long_lived: bool) -> None:
        self._matrix = np.linalg.inv(hessian) if long_lived else hessian
        self._apply = times if long_lived else solve_each
        self._pairs: deque[tuple[Array, Array]] = deque(maxlen=_MEMORY)

    def learn(self, step: Array, change: Array) -> None:
        """The gradient changed so over this step. A pair that is mere rounding counts as 0."""
        curvature = np.vecdot(step, change)
        scale = np.where(curvature > 1e-24, curvature, np.inf)[:, None] ** -0.5
        self._pairs.append((step * scale, change * scale))

    def times(self, gradient: Array) -> Array:
        shares = []
        for step, change in reversed(self._pairs):
            shares.append(np.vecdot(step, gradient))
            gradient = gradient - shares[-1][:, None] * change
        result = self._apply(self._matrix, gradient)
        for (step, change), share in zip(self._pairs, reversed(shares), strict=True):
            result += (share - np.vecdot(change, result))[:, None] * step
        return result
