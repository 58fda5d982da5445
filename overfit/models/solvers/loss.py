"""The loss of one linear model and its first two derivatives, as compiled loops.

There are n rows, q features and R outputs, and each of the P = q·R weights joins a feature to an
output. Squared loss is ½ ‖outputs‖², so its one output starts at −y. Under cross-entropy the
outputs are logits, and a single one stands for two classes, of which the other has the logit 0.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from overfit.core.batch import Array
from overfit.models.compiled import compiled

# For functions that only other loops call, and that allocate nothing. Sums may go in any order.
INNER: dict[str, Any] = {"no_cpython_wrapper": True, "_nrt": False}
INNER["fastmath"] = {"reassoc", "contract"}
INLINE = INNER | {"forceinline": True}  # on a small problem, calls would take a third of the time
SPLICED = INNER | {"inline": "always"}  # with one caller, so that it is not also compiled alone

WEIGHT = np.dtype(
    [
        ("value", float),
        ("step", float),  # the change that is proposed
        ("gradient", float),  # of the loss; for an inactive weight, only a bound on its size
        ("kink", float),  # the penalty is λ (kink · |value| + ½ bend · value²)
        ("bend", float),
        ("norm", float),  # of the weight's column
        ("length", float),  # what that column's rounding error is relative to
        ("end", int),  # the column is 0 from this row on
        ("feature", np.uint32),
        ("output", np.uint16),
        ("sign", np.int16),  # 0 while the weight is inactive
    ],
    align=True,
)

# The layers of `Loss.rows`. Every array that a call passes costs time, so these share one.
LAYERS = (
    TARGETS,  # the probabilities to aim for
    OUTPUTS,
    CHANGE,  # of the outputs
    RESIDUALS,  # the gradient in the outputs
    SCREENED,  # the residuals when the inactive weights were last looked at
    CHANCES,  # the probabilities at which the Hessian is taken
    _FIRST,  # two to work in
    _SECOND,
) = range(8)

_TAYLOR = tuple(1 / math.factorial(k) for k in range(12, -1, -1))


class Loss(NamedTuple):
    squared: bool
    columns: Array  # (q, n)
    weights: Array  # (P,) of WEIGHT
    rows: Array  # (layers, R, n)
    levels: Any  # those of a large category, or None


@compiled(**INNER)
def dot(a: Array, b: Array, n: int) -> float:
    total = 0.0
    for i in range(n):
        total += a[i] * b[i]
    return total


@compiled(**INNER)
def add(a: Array, times: float, b: Array, n: int) -> None:
    for i in range(n):
        a[i] += times * b[i]


@compiled(**INLINE)
def predict(loss: Loss, members: Array, values: Array, m: int) -> None:
    """Set CHANGE to the outputs of the first m members, if they had these values."""
    change = loss.rows[CHANGE]
    change.fill(0.0)
    for k in range(m):
        if values[k] != 0:
            weight = loss.weights[members[k]]
            add(change[weight.output], values[k], loss.columns[weight.feature], weight.end)


@compiled(**INLINE)
def correlate(loss: Loss, weight: Any, layer: int) -> float:
    """The inner product of a weight's column with a layer of the rows."""
    return dot(loss.rows[layer, weight.output], loss.columns[weight.feature], weight.end)


@compiled(**INNER)
def curve(loss: Loss) -> float:
    """Multiply CHANGE by the Hessian in the outputs, diag(P) − PPᵀ, and give its curvature."""
    change, chances, mean = loss.rows[CHANGE], loss.rows[CHANCES], loss.rows[_FIRST, 0]
    outputs, n = change.shape
    if loss.squared:
        return dot(change[0], change[0], n)
    mean.fill(0.0)
    for c in range(outputs):
        for i in range(n):
            mean[i] += chances[c, i] * change[c, i]
    curvature = 0.0
    for c in range(outputs):
        for i in range(n):
            curved = chances[c, i] * (change[c, i] - mean[i])
            curvature += curved * change[c, i]
            change[c, i] = curved
    return curvature


@compiled(**SPLICED)
def attempt(rows: Array, length: float) -> None:
    """Put OUTPUTS + length · CHANGE in the place of RESIDUALS."""
    for c in range(rows.shape[1]):
        for i in range(rows.shape[2]):
            rows[RESIDUALS, c, i] = rows[OUTPUTS, c, i] + length * rows[CHANGE, c, i]


@compiled(**SPLICED)
def evaluate(loss: Loss) -> float:
    """The loss at the outputs that were attempted. It turns them into RESIDUALS."""
    outputs = loss.rows[RESIDUALS, 0]
    return dot(outputs, outputs, len(outputs)) / 2 if loss.squared else _cross_entropy(loss.rows)


@compiled(**INNER)
def _cross_entropy(rows: Array) -> float:
    """Σ −ln P(true class) for the logits in RESIDUALS, which become P − TARGETS."""
    residuals, top, total = rows[RESIDUALS], rows[_FIRST, 0], rows[_SECOND, 0]
    outputs, n = residuals.shape
    value, product = 0.0, 1.0
    if outputs == 1:
        for i in range(n):
            logit, target = residuals[0, i], rows[TARGETS, 0, i]
            odds = _exp(-abs(logit))
            total[i] = 1 + odds
            # Work with the less likely class, whose probability has all its digits.
            side, other = (1.0, 1 - target) if logit > 0 else (-1.0, target)
            value += other * abs(logit)
            residuals[0, i] = side * (other - odds / (1 + odds))
    else:
        top.fill(-np.inf)
        total.fill(0.0)
        for c in range(outputs):
            for i in range(n):
                top[i] = residuals[c, i] if residuals[c, i] > top[i] else top[i]
        for c in range(outputs):
            for i in range(n):
                value += rows[TARGETS, c, i] * (top[i] - residuals[c, i])
                residuals[c, i] = _exp(residuals[c, i] - top[i])
                total[i] += residuals[c, i]
        for c in range(outputs):
            for i in range(n):
                residuals[c, i] = residuals[c, i] / total[i] - rows[TARGETS, c, i]
    for i in range(n):  # Σ ln total, with one logarithm for hundreds of rows
        product *= total[i]
        if product > 1e200:
            value, product = value + math.log(product), 1.0
    return value + math.log(product)


@compiled(fastmath={"contract"}, no_cpython_wrapper=True, forceinline=True)
def _exp(x: float) -> float:
    """eˣ = 2ᵏ eʳ for x ≤ 0. Unlike the library's, it lets the loop round it use vectors."""
    x = x if x > -700 else -700.0
    k = np.int32(x * (1 / math.log(2)) - 0.5)
    r, series = x - k * math.log(2), 0.0
    for coefficient in _TAYLOR:
        series = series * r + coefficient
    return series * np.int64((k + 1023) << 52).view(np.float64)
