"""The Cholesky factor L of the Hessian on the active weights, kept up as they come and go.

Its rows are packed one after another, so that row k starts at k (k + 1) / 2.
"""

import math
from typing import Any, NamedTuple

from overfit.core.batch import Array
from overfit.models.compiled import compiled
from overfit.models.solvers.least_squares import ROUNDING
from overfit.models.solvers.levels import give_way
from overfit.models.solvers.loss import (
    CHANGE,
    INLINE,
    INNER,
    Loss,
    add,
    correlate,
    curve,
    dot,
    predict,
)

_TRACE = ROUNDING**2
_CANCELLED = 1e-2  # a pivot below this share of the curvature has too few digits left


class ActiveSet(NamedTuple):
    now: Any  # a record of the numbers that change, such as the `size` m of the set and `lam`
    members: Array  # (P,): the first m are the active weights, in the order of the factor's rows
    factor: Array
    work: Array  # (any, P or more); the first two rows belong to no function for long


@compiled(**INLINE)
def forward(factor: Array, x: Array, m: int) -> None:
    """x ← L⁻¹x"""
    for k in range(m):
        row = factor[k * (k + 1) // 2 :]
        x[k] = (x[k] - dot(row, x, k)) * (1 / row[k])


@compiled(**INLINE)
def backward(factor: Array, x: Array, m: int) -> None:
    """x ← L⁻ᵀx"""
    for k in range(m - 1, -1, -1):
        row = factor[k * (k + 1) // 2 :]
        x[k] *= 1 / row[k]
        add(x, -x[k], row, k)


@compiled(**INLINE)
def ridge(weight: Any, lam: float) -> float:
    """The penalty's curvature. A trace more, lost in rounding elsewhere, makes H invertible."""
    return lam * weight.bend + _TRACE * weight.length * weight.length


@compiled(**INNER)
def extend(loss: Loss, active: ActiveSet, m: int) -> bool:
    """Work out row m of L, and say whether that weight is independent of the ones before it.

    The squared pivot is the least vᵀHv with vₘ = 1. One round from v = (0, …, 0, 1) is Cholesky's
    own step. Where that cancels, the next round starts from the best v so far and takes Hv from the
    columns themselves, which keeps the digits of a QR factorisation. A dependent weight has a tiny
    pivot, so that a step runs along the null direction until some weight reaches 0 and leaves.
    """
    row, v, h = active.factor[m * (m + 1) // 2 :], active.work[0], active.work[1]
    for k in range(m):
        row[k] = v[k] = 0.0
    v[m], pivot, least = 1.0, 0.0, 0.0
    for _ in range(5):
        predict(loss, active.members, v, m + 1)
        curvature, trace = give_way(loss.levels, loss.squared, loss.rows) + curve(loss), 0.0
        for k in range(m + 1):
            weight = loss.weights[active.members[k]]
            pull = ridge(weight, active.now.lam) * v[k]
            h[k] = correlate(loss, weight, CHANGE) + pull
            curvature += pull * v[k]
            trace += ridge(weight, 0.0) * v[k] * v[k]
        forward(active.factor, h, m)
        pivot = curvature
        for k in range(m):
            pivot -= h[k] * h[k]
            row[k] += h[k]
            v[k] = -row[k]
        # The curvature of cross-entropy is a difference, and so has only half the digits.
        least = trace if loss.squared else max(least, max(trace, ROUNDING * curvature))
        if pivot > _CANCELLED * curvature or curvature < least:
            break
        backward(active.factor, v, m)
    row[m] = math.sqrt(max(pivot, least))
    return pivot > 2 * least


@compiled(**INNER)
def remove(active: ActiveSet, first: int) -> None:
    """Move a member to just past the end of the set, and mend L by Givens rotations."""
    members, cos, sin = active.members, active.work[0], active.work[1]
    active.now.size -= 1
    for k in range(first, active.now.size):
        members[k], members[k + 1] = members[k + 1], members[k]
        new, old = active.factor[k * (k + 1) // 2 :], active.factor[(k + 1) * (k + 2) // 2 :]
        for i in range(first):
            new[i] = old[i]
        carried = old[first]
        for i in range(first, k):
            new[i] = cos[i] * carried + sin[i] * old[i + 1]
            carried = cos[i] * old[i + 1] - sin[i] * carried
        new[k] = math.sqrt(carried * carried + old[k + 1] * old[k + 1])
        cos[k], sin[k] = carried / new[k], old[k + 1] / new[k]
