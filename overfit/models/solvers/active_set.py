"""One search for the lasso, the elastic net and logistic regression, one problem at a time.

It minimises loss(w) + λ Σ (kinkⱼ |wⱼ| + ½ bendⱼ wⱼ²), each λ from the answer to the one before.
With the signs of the active weights fixed that is smooth, so each round

1. admits the inactive weights whose gradient exceeds their kink,
2. proposes a Newton step, in which a weight that reaches 0 leaves,
3. moves along it as far as the objective falls, and
4. checks the optimality conditions, on the gradient from the rows themselves.

The lasso's Hessian never changes, so its steps are exact. Any other is left to go stale, with
L-BFGS to correct it, until slow steps have cost a good part of a new one.

In `work`, row 2 holds the direction or the excess of the waiting weights, and the rows from _PAIRS
on hold L-BFGS's pairs: a step, and the change of the gradient over it.
"""

import math
from typing import Any

import numpy as np

from overfit.core.batch import Array
from overfit.models.compiled import compiled
from overfit.models.solvers.cholesky import ActiveSet, backward, extend, forward, remove, ridge
from overfit.models.solvers.least_squares import ROUNDING
from overfit.models.solvers.levels import absorb, freeze, report
from overfit.models.solvers.loss import (
    CHANCES,
    CHANGE,
    INLINE,
    INNER,
    OUTPUTS,
    RESIDUALS,
    SCREENED,
    SPLICED,
    TARGETS,
    Loss,
    add,
    attempt,
    correlate,
    dot,
    evaluate,
    predict,
)

TOLERANCE = 1e-7  # on the optimality conditions, as a share of each weight's λ · kink
_MARGIN = 1e-10  # a column tied with an active one has a gradient of just its kink: keep it out
_SLOW = 0.01  # a step is slow if it leaves more than this share of the decrement
_STALLED = 30  # rounds, after which a slow step's own rounding counts as noise
_SHALLOW = 0.1  # the share of its first slope that a line search with levels may leave
_MEMORY = 6  # pairs that L-BFGS keeps
_PAIRS = 3

POINT = np.dtype(
    [
        ("lam", float),  # 0 skips the point; under a budget, a bound from above and then the answer
        ("budget", float),  # on Σ|w|, or NaN
        ("noise", float),  # the rounding error of a gradient, for a column of length 1
        ("place", int),  # among the K
        ("solved", int),
        ("size", int),  # of the active set
    ]
)
_NOW = np.dtype(
    [
        ("rounds", int),  # these four are the settings of a `Search`
        ("flat", float),
        ("enough", float),
        ("patience", float),
        ("size", int),
        ("pairs", int),  # learnt since the set or the Hessian last changed
        ("slow", float),  # steps on this Hessian
        ("loss", float),
        ("noise", float),
        ("lam", float),
        ("stride", float),  # by which λ fell along a straight piece of a lasso's path, or 0
        ("low", float),  # under a budget, the bounds on λ
        ("high", float),
    ]
)


def empty(weights: int, most: int) -> ActiveSet:
    """With room for `most` of so many weights."""
    work = np.zeros((_PAIRS + 2 * _MEMORY, weights + _PAIRS + 2 * _MEMORY))
    factor = np.empty(most * (most + 1) // 2)  # takes no memory until it is written to
    return ActiveSet(np.zeros(1, _NOW)[0], np.zeros(weights, np.uint32), factor, work)


@compiled(**INNER | {"no_cpython_wrapper": False})
def follow(
    losses: Loss, active: ActiveSet, path: Array, found: Array, first: int, stop: int
) -> None:
    """Solve some of the B·K points of `path`, in order, for weights `found` (B, P, K).

    Each array of `losses` has an axis of B in front.
    """
    now, points = active.now, path.shape[1]
    for index in range(first, stop):
        b, k = index // points, index % points
        loss = Loss(
            losses.squared, losses.columns[b], losses.weights[b], losses.rows[b], losses.levels
        )
        point = path[b, k]
        if k == 0:
            now.size, now.loss, now.lam, now.stride = 0, np.inf, np.inf, 0.0
        if point.lam == 0:
            continue
        point.solved = _minimise(loss, active, point)
        point.lam, point.size = now.lam, now.size
        for i in range(now.size):
            weight = loss.weights[active.members[i]]
            found[b, active.members[i], point.place] = weight.value + weight.step
        report(loss.levels, found[b, len(loss.weights) :, point.place])


@compiled(**SPLICED)
def _minimise(loss: Loss, active: ActiveSet, point: Any) -> bool:
    """Go on to the next point, and say whether its optimality conditions are met."""
    now, budgeted, size = active.now, point.budget >= 0, active.now.size
    stride, now.low, now.high = now.lam - point.lam, 0.0, point.lam
    now.lam = min(point.lam, now.lam) if budgeted else point.lam
    quadratic = loss.squared and loss.levels is None
    exact = quadratic and loss.weights[0].bend == 0
    coasting, now.stride = _coast(loss, active, stride / now.stride), 0.0
    # A plain 0 would have a type of its own, and `_admit` would be compiled twice.
    waiting: Any = np.int64(0)
    optimal, decrement, last = False, 0.0, np.inf
    for turn in range(now.rounds):
        renew = not coasting and now.slow >= now.patience * _cost_of_hessian(loss, now.size)
        if renew or waiting:
            _admit(loss, active, waiting, renew)
            exact = exact or (quadratic and renew)
        moving = now.size
        if not coasting:
            decrement = _propose(loss, active)
        if now.loss < now.enough or (optimal and decrement <= now.flat * (now.loss + 0.01)):
            return True
        now.noise = point.noise
        if decrement > _SLOW * last:
            now.slow += 1
            if turn > _STALLED:
                for k in range(moving):
                    weight = loss.weights[active.members[k]]
                    now.noise += ROUNDING / 10 * abs(weight.step) * weight.length
        gap = _move(loss, active, moving, decrement, exact, coasting)
        if not now.loss < np.inf:
            break
        # A weight waits only if it is further from its condition than any active one.
        waiting = _screen(loss, active, 2 * gap + _MARGIN)
        optimal, coasting = waiting == 0 and 2 * gap <= TOLERANCE, False
        last = np.inf if waiting else decrement or np.inf
        if optimal and quadratic:
            if not budgeted:
                straight = turn == 0 and now.size == size and loss.weights[0].bend == 0
                now.stride = stride if straight else 0.0
                return True
            if _spent(loss, active, point.budget):
                return True
            optimal, last = False, np.inf
    return False


@compiled(**INLINE)
def _coast(loss: Loss, active: ActiveSet, share: float) -> bool:
    """Propose a share of the last step again: a lasso's path is straight until a sign changes.

    A loss with levels has changed with λ, and a step of 0 takes stock of that.
    """
    if loss.levels is not None:
        for k in range(active.now.size):
            loss.weights[active.members[k]].step = 0.0
        loss.rows[CHANGE].fill(0.0)
        active.now.loss = np.inf
        return True
    if not 0 < share < 2:
        return False
    for k in range(active.now.size):
        weight = loss.weights[active.members[k]]
        weight.step = share * active.work[_PAIRS, k]
        if weight.sign * (weight.value + weight.step) <= 0:
            return False
    for i in range(loss.rows.shape[2]):
        loss.rows[CHANGE, 0, i] *= share
    return True


@compiled(**INLINE)
def _cost_of_hessian(loss: Loss, m: int) -> float:
    """In steps."""
    outputs, n = loss.rows.shape[1:]
    return m * m * (n / 2 + m / 6) / (m * (2 * n + m) + 20 * n * outputs)


@compiled(**INNER)
def _admit(loss: Loss, active: ActiveSet, waiting: int, renew: bool) -> None:
    """Let waiting weights in, the worst first. `renew` first takes the Hessian at this point.

    The set grows by half at most, and stops at a dependent weight, for which another must leave.
    """
    now, members, excess, rows = active.now, active.members, active.work[2], loss.rows
    m = now.size
    if renew:
        now.slow, now.pairs = 0.0, 0
        freeze(loss.levels, now.lam)
        for c in range(rows.shape[1]):
            for i in range(rows.shape[2]):
                rows[CHANCES, c, i] = rows[RESIDUALS, c, i] + rows[TARGETS, c, i]
    for k in range(0 if renew else m, m + waiting):
        if k >= m:
            if k * (k + 1) // 2 == len(active.factor) or (2 * k > 3 * m and excess[k - 1] < np.inf):
                break
            best = k
            for i in range(k, m + waiting):
                if excess[i] > excess[best]:
                    best = i
            members[k], members[best] = members[best], members[k]
            excess[k], excess[best] = excess[best], excess[k]
        independent = extend(loss, active, k)
        if k >= m:
            optional, weight = excess[k] < np.inf, loss.weights[members[k]]
            if optional and k > m and not independent:
                break
            weight.sign = 1 if (weight.value or -weight.gradient) > 0 else -1
            now.size, now.pairs = k + 1, 0
            if optional and not independent:
                break


@compiled(**INLINE)
def _propose(loss: Loss, active: ActiveSet) -> float:
    """Give each active weight its `step`, and return the decrement, −gradient · step.

    Where a weight reaches 0 it leaves, and the others go on from there in a new direction.
    """
    now, work, d = active.now, active.work, active.work[2]
    for k in range(now.size):
        loss.weights[active.members[k]].step = 0.0
    left, decrement = 1.0, 0.0
    while True:
        m, oldest = now.size, max(now.pairs - _MEMORY, 0)
        for k in range(m):
            d[k] = -left * _gradient(loss.weights[active.members[k]], now.lam)
        for age in range(now.pairs - 1, oldest - 1, -1):  # L-BFGS's two loops, round the solve
            i = _PAIRS + age % _MEMORY * 2
            work[0, i] = dot(work[i], d, m)
            add(d, -work[0, i], work[i + 1], m)
        forward(active.factor, d, m)
        backward(active.factor, d, m)
        for age in range(oldest, now.pairs):
            i = _PAIRS + age % _MEMORY * 2
            add(d, work[0, i] - dot(work[i + 1], d, m), work[i], m)

        length, first = 1.0, m
        for k in range(m):
            weight = loss.weights[active.members[k]]
            reached = weight.value + weight.step
            if weight.kink > 0 and weight.sign * d[k] < 0 and abs(reached) < length * abs(d[k]):
                length, first = abs(reached / d[k]), k
        for k in range(m):
            weight = loss.weights[active.members[k]]
            weight.step += length * d[k]
            decrement -= length * d[k] * _gradient(weight, now.lam)
        if first == m:
            return decrement
        weight = loss.weights[active.members[first]]
        weight.step, weight.sign = -weight.value, 0
        remove(active, first)
        left, now.pairs = left * (1 - length), 0


@compiled(**INLINE)
def _move(
    loss: Loss, active: ActiveSet, moving: int, decrement: float, exact: bool, coasting: bool
) -> float:
    """Take the step, or as much of it as is good. Gives the active weights' largest gap."""
    now, d, rows = active.now, active.work[2], loss.rows
    linear = square = 0.0  # the penalty's change, in powers of the length; no weight crosses 0
    for k in range(moving):
        weight = loss.weights[active.members[k]]
        d[k], weight.step = weight.step, 0.0
        slope = math.copysign(weight.kink, weight.value or d[k]) + weight.bend * weight.value
        linear += now.lam * slope * d[k]
        square += now.lam * weight.bend * d[k] * d[k] / 2
    if not coasting:
        predict(loss, active.members, d, moving)
    length = _line_search(loss, now, linear, square, decrement, exact)
    now.slow += 1 / length - 1
    for c in range(rows.shape[1]):
        add(rows[OUTPUTS, c], length, rows[CHANGE, c], rows.shape[2])

    i = _PAIRS + now.pairs % _MEMORY * 2
    moved, turned, curvature, gap = active.work[i], active.work[i + 1], 0.0, 0.0
    for k in range(moving):
        weight = loss.weights[active.members[k]]
        gradient, moved[k] = correlate(loss, weight, RESIDUALS), length * d[k]
        turned[k] = gradient - weight.gradient + now.lam * weight.bend * moved[k]
        curvature += moved[k] * turned[k]
        weight.value, weight.gradient = weight.value + moved[k], gradient
        if weight.kink > 0 and weight.sign != 0:
            off = abs(_gradient(weight, now.lam)) - now.noise * weight.length
            gap = max(gap, off / (now.lam * weight.kink))
    if exact or moving > now.size or not curvature > 1e-24 * now.loss:
        now.pairs = 0
    else:
        now.pairs += 1
        for k in range(moving):
            moved[k] /= math.sqrt(curvature)
            turned[k] /= math.sqrt(curvature)
    return gap


@compiled(**INLINE)
def _line_search(
    loss: Loss, now: Any, linear: float, square: float, decrement: float, exact: bool
) -> float:
    """A length up to 1 at which the objective falls, by bisection. It leaves the loss there.

    Under a kink, a level at 0 makes a narrow valley, which the Hessian shows only from inside. So
    with levels, it goes on until the objective is nearly flat.
    """
    rows = loss.rows
    ceiling = now.loss * (1 + 1e-13) + 1e-15 * rows.shape[2]  # allows for rounding
    short, length, long = 0.0, 1.0, 1.0
    while True:
        attempt(rows, length)
        now.loss = absorb(loss.levels, loss.squared, rows, now.lam) + evaluate(loss)
        objective = now.loss + length * (linear + length * square)
        falls, slope = exact or objective <= ceiling - 1e-4 * length * decrement, 0.0
        if loss.levels is not None and decrement > 0:
            slope = dot(rows[RESIDUALS, 0], rows[CHANGE, 0], rows.shape[2])
            slope = (slope + linear + 2 * length * square) / decrement
        short, long = (length, long) if falls and slope < 0 else (short, length)
        if (falls and abs(slope) < _SHALLOW) or long - short < 1e-15 * long + 1e-30:
            return length
        length = (short + long) / 2


@compiled(**INLINE)
def _screen(loss: Loss, active: ActiveSet, slack: float) -> int:
    """List after the members the weights that should enter, and count them.

    A gradient has changed by at most ‖column‖ · ‖change of the residuals‖, so most need no look.
    """
    now, moved, excess, rows = active.now, active.work[0], active.work[2], loss.rows
    for c in range(rows.shape[1]):
        square = 0.0
        for i in range(rows.shape[2]):
            change = rows[RESIDUALS, c, i] - rows[SCREENED, c, i]
            square += change * change
            rows[SCREENED, c, i] = rows[RESIDUALS, c, i]
        moved[c] = math.sqrt(square)
    k = now.size
    for j in range(len(loss.weights)):
        weight = loss.weights[j]
        if weight.sign == 0:
            weight.gradient = abs(weight.gradient) + moved[weight.output] * weight.norm
            limit = now.lam * weight.kink * (1 + slack) + now.noise * weight.length
            belongs = weight.kink == 0 or weight.value != 0  # a cut step stops short of 0
            if belongs or weight.gradient > limit:
                weight.gradient = correlate(loss, weight, RESIDUALS)
                if belongs or abs(weight.gradient) > limit:
                    active.members[k] = j
                    excess[k] = np.inf if belongs else abs(weight.gradient) / limit
                    k += 1
    return k - now.size


@compiled(**INLINE)
def _gradient(weight: Any, lam: float) -> float:
    """Of the whole objective, in an active weight."""
    return weight.gradient + lam * weight.kink * weight.sign + ridge(weight, lam) * weight.value


@compiled(**INNER)
def _spent(loss: Loss, active: ActiveSet, budget: float) -> bool:
    """Whether a lasso's λ meets the budget. If not, it takes a step of Newton's or of bisection.

    With the signs s fixed, w falls by kink · H⁻¹s for each unit of λ.
    """
    now, fall, over, length = active.now, active.work[0], -budget, 0.0
    for k in range(now.size):
        weight = loss.weights[active.members[k]]
        fall[k], length = weight.sign, max(length, weight.length)
        over += abs(weight.value)
    forward(active.factor, fall, now.size)
    slope, kink = dot(fall, fall, now.size), loss.weights[0].kink
    change = over / (kink * slope)
    if over == 0 or abs(change) <= TOLERANCE / 10 * now.lam + 2 * now.noise * length / kink:
        backward(active.factor, fall, now.size)
        for k in range(now.size):
            loss.weights[active.members[k]].step = -over * fall[k] / slope
        return True
    now.low, now.high = (now.lam, now.high) if over > 0 else (now.low, now.lam)
    now.lam += change
    if not now.low < now.lam < now.high:
        now.lam = math.sqrt(now.low * now.high) or now.high / 4
    return False
