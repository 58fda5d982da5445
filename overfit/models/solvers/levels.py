"""The levels of one large category, as a part of the loss and not as columns.

A level's weight touches only its own rows. So once the other weights are given, each level is a
problem in one unknown. The search then minimises over the other weights alone, and its loss is

    min over a of  Σ loss(outputᵢ + a of row i's level) + λ Σ (kink |a| + ½ bend a²),

which is convex and has the gradient of the plain loss at the best a. There is one output.

Without such a category `levels` is None, and numba compiles none of these loops.
"""

import math
from typing import Any

import numpy as np

from overfit.core.batch import Array
from overfit.models.compiled import compiled
from overfit.models.solvers.loss import CHANCES, CHANGE, INLINE, INNER, RESIDUALS, TARGETS

LEVEL = np.dtype(
    [
        ("start", int),  # its rows lie together
        ("stop", int),
        ("kink", float),
        ("bend", float),
        ("value", float),
        ("ridge", float),  # the penalty's curvature where the Hessian was taken; infinite at 0
    ]
)

_FAR = 40.0  # only a step that was far too long leaves a logit's offset beyond this
_FLOOR = 0.01  # times the kink: a curvature that keeps a lasso's steps finite


@compiled(**INLINE)
def absorb(levels: Any, squared: bool, rows: Array, lam: float) -> float:
    """Add each level's best offset to the outputs that were attempted, and give their penalty."""
    penalty = 0.0
    if levels is not None:
        for level in levels:
            own = rows[RESIDUALS, 0, level.start : level.stop]
            if squared:
                a = _shrunk_mean(level, own, lam)
            else:
                a = _best_offset(level, own, rows[TARGETS, 0, level.start : level.stop], lam)
            for i in range(len(own)):
                own[i] += a
            level.value = a
            penalty += lam * (level.kink * abs(a) + level.bend * a * a / 2)
    return penalty


@compiled(**INLINE)
def _shrunk_mean(level: Any, outputs: Array, lam: float) -> float:
    total = 0.0
    for output in outputs:
        total += output
    excess = max(abs(total) - lam * level.kink, 0.0)
    return math.copysign(excess, -total) / (len(outputs) + lam * level.bend)


@compiled(**INNER)
def _best_offset(level: Any, logits: Array, targets: Array, lam: float) -> float:
    """By Newton's method, from the last one.

    The curvature grows by at most eᵗ over a distance t, so a step δ cut to ln(1 + δ) never
    overshoots.
    """
    a = level.value if abs(level.value) < _FAR else 0.0
    for _ in range(200):
        gradient, curvature = lam * level.bend * a, lam * level.bend + 1e-300
        for i in range(len(logits)):
            chance = 1 / (1 + math.exp(-logits[i] - a))
            gradient += chance - targets[i]
            curvature += chance * (1 - chance)
        if a == 0 and abs(gradient) <= lam * level.kink:
            break
        side = math.copysign(1.0, a or -gradient)
        pull = -gradient - lam * level.kink * side
        step = math.copysign(math.log1p(abs(pull) / curvature), pull)
        if level.kink > 0 and (a + step) * side < 0:
            a = 0.0
        else:
            a += step
            if abs(step) < 1e-7:  # which leaves an error of its square
                break
    return a


@compiled(**INLINE)
def freeze(levels: Any, lam: float) -> None:
    """Take the Hessian at this point."""
    if levels is not None:
        for level in levels:
            held = level.value == 0 and level.kink > 0
            level.ridge = np.inf if held else lam * (level.bend + _FLOOR * level.kink)


@compiled(**INLINE)
def give_way(levels: Any, squared: bool, rows: Array) -> float:
    """Take from CHANGE what the levels would undo, to first order.

    Gives the curvature that their penalty adds.
    """
    added = 0.0
    if levels is not None:
        change, chances = rows[CHANGE, 0], rows[CHANCES, 0]
        for level in levels:
            if level.ridge < np.inf:
                total, curvature = 0.0, 1e-300
                for i in range(level.start, level.stop):
                    weight = 1.0 if squared else chances[i] * (1 - chances[i])
                    total += weight * change[i]
                    curvature += weight
                undone = total / (curvature + level.ridge)
                for i in range(level.start, level.stop):
                    change[i] -= undone
                added += level.ridge * undone * undone
    return added


@compiled(**INLINE)
def report(levels: Any, values: Array) -> None:
    if levels is not None:
        for j in range(len(levels)):
            values[j] = levels[j].value
