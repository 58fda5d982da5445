"""The outputs of a group of networks, and the gradient of their loss by backpropagation.

A layer's weights are a matrix (inputs, units), and its activities one of (1 + units, rows). Their
first row is the constant 1, so the first row of the next layer's weights is the bias.
"""

import math
from functools import lru_cache
from typing import NamedTuple, cast

import numpy as np
from numpy.typing import DTypeLike

from overfit.core.batch import Array
from overfit.models.compiled import compiled
from overfit.models.training.intrinsics import LANES
from overfit.models.training.matrices import (
    INLINE,
    INNER,
    LOOP,
    Groups,
    Matrix,
    copy,
    fill,
    gather,
    matrix,
    multiply,
    product,
    rescale,
    transpose,
    without_first_row,
)
from overfit.models.training.network import Network
from overfit.models.training.noise import ACTIVITIES, DROPOUT, StepNoise, add_noise

_CACHE = 200_000  # numbers that stay close to a core from one operation to the next

_TANH, _LOGISTIC, _RELU = range(3)
_CODES = {"tanh": _TANH, "logistic": _LOGISTIC, "relu": _RELU}

# tanh x = x P(x²)/Q(x²) to 5e-7 of itself up to |x| = 9, by a minimax fit. Highest power first.
_P = tuple(np.array([48.708258, 13380.97, 602179.67, 4692676.7], np.float32))
_Q = tuple(np.array([1, 1054.6175, 109837.19, 2166395.5, 4692676.7], np.float32))
_ZERO, _ONE, _SATURATED = np.array([0, 1, 9**2], np.float32)
_AS_THEY_STAND, _FIRST = np.empty((0, 0), np.intp), cast(int, np.intp(0))  # for `gather`


class Layers(NamedTuple):
    """A network, as the loops read it."""

    table: Array  # for each layer: inputs, units, and how many weights and activities come before
    activation: int
    lanes: int
    piece: int  # how many rows go through at once
    activities: int  # of one row


class Scratch(NamedTuple):
    """Room for one group's pass over a piece of the rows."""

    inputs: Array
    targets: Array
    activities: Array
    deltas: Array  # ∂E/∂(each unit's input)
    passed: Array  # the activities after noise and dropout; without those, the same array
    kept: Array  # dropout's factor on each activity
    spare: Array  # a number for each weight


@lru_cache(maxsize=32)
def arrange(network: Network, trials: int, rows: int, dtype: DTypeLike) -> tuple[Groups, Layers]:
    """The quicker way to take T networks through so many rows: in lanes, or one by one."""
    work = min(rows, 400) * network.size
    if network.hidden:
        gain = (1e6 / work) ** 0.25  # as measured: how many times faster a lane is than BLAS
        lanes = LANES if math.ceil(trials / LANES) * LANES < gain * trials else 1
    else:  # T must not change its rounding: at a bias that starts out right, Adam magnifies that
        lanes = LANES if work <= 256 else 1
    piece = min(max(_CACHE // network.width, 512) // lanes, network.most_rows, rows)
    if lanes > 1 and piece % 128 == 0:  # rows 4 kB apart would evict one another from the cache
        piece = piece // 2 + 4
    inputs, units = np.transpose(network.shapes)
    before = [sizes.cumsum() - sizes for sizes in (inputs * units, 1 + units)]
    table, code = np.column_stack([inputs, units, *before]), _CODES[network.activation]
    return Groups(trials, lanes, dtype), Layers(table, code, lanes, piece, int((1 + units).sum()))


@np.errstate(over="ignore")
def predict(network: Network, weights: Array, z: Array, offset: Array, factor: Array) -> Array:
    """offset + factor · outputs, (T, M, R), for weights (T, P) and features z (T or 1, M, p)."""
    trials, rows = len(weights), z.shape[1]
    groups, net = arrange(network, trials, max(rows, 1), weights.dtype)
    net = net._replace(piece=min(net.piece, 2000 // net.lanes))  # short pieces cost nothing here
    sizes = network.size, net.piece * network.features, net.piece * net.activities
    room = np.empty(sum(sizes) * net.lanes + 16, weights.dtype)
    fits = weights[:, None], offset, factor
    z, out = np.require(z, weights.dtype, ["C", "W"]), np.empty((trials, rows, network.outputs))
    for start in range(0, rows, net.piece):
        _predict(net, groups.trials, *fits, z, _AS_THEY_STAND, start, room, out)
    return out


@compiled(**LOOP)
def _predict(
    net: Layers,
    trials: Array,
    weights: Array,
    offset: Array,
    factor: Array,
    z: Array,
    order: Array,
    start: int,
    room: Array,
    out: Array,
) -> None:
    room = room[-np.intp(room.ctypes.data) % 64 // room.itemsize :]  # as in `Groups.room`
    packed = matrix(room, weights.shape[1], weights.shape[2], net.lanes)
    room = room[len(packed.numbers) :]
    inputs = features = matrix(room, min(net.piece, z.shape[1] - start), z.shape[2], net.lanes)
    room = room[len(features.numbers) :]
    for group in range(len(trials)):
        own = gather(weights, trials[group], order, _FIRST, packed)
        if group == 0 or len(z) > 1:
            inputs = gather(z, trials[group], order, start, features)
        below = transpose(inputs)
        for depth in range(len(net.table)):
            below = _propagate(net, depth, own.numbers, below, room)
        for lane, trial in enumerate(trials[group]):
            outputs, a, b = out[trial, start:], offset[trial, 0, 0], factor[trial, 0, 0]
            for unit in range(out.shape[2]):
                g = below.numbers[(1 + unit) * below.down + lane :]
                for row in range(inputs.rows):
                    outputs[row, unit] = a + b * g[np.uintp(row * net.lanes)]


@compiled(**INLINE)
def forward(
    net: Layers, weights: Array, inputs: Matrix, room: Scratch, noise: StepNoise, group: int
) -> Matrix:
    """The outputs (R, rows) in training, when hidden units get their noise and some are dropped."""
    below = transpose(inputs)
    for depth in range(len(net.table)):
        below = _propagate(net, depth, weights, below, room.activities)
        if depth < len(net.table) - 1 and (noise.present[ACTIVITIES] or noise.present[DROPOUT]):
            clean, below = below, _units(net, depth, room.passed, inputs.rows)
            copy(below.numbers, clean.numbers)
            hidden = without_first_row(below)
            if noise.present[ACTIVITIES]:
                add_noise(hidden.numbers, noise, group, ACTIVITIES, hidden.rows)
            if noise.present[DROPOUT]:
                kept = without_first_row(_units(net, depth, room.kept, inputs.rows)).numbers
                fill(kept, 0.0)
                add_noise(kept, noise, group, DROPOUT, hidden.rows)
                multiply(hidden.numbers, kept)
    return without_first_row(below)


@compiled(**INLINE)
def backward(
    net: Layers,
    weights: Array,
    inputs: Matrix,
    delta: Matrix,
    room: Scratch,
    dropout: bool,
    gradient: Array,
) -> None:
    """Fill in ∂E/∂w from delta = ∂E/∂outputs (R, rows), after `forward`."""
    rows = inputs.rows
    for depth in range(len(net.table) - 1, -1, -1):
        below = _units(net, depth - 1, room.passed, rows) if depth else transpose(inputs)
        product(below, transpose(delta), layer(net, depth, gradient))
        if depth:
            above, delta = delta, without_first_row(_units(net, depth - 1, room.deltas, rows))
            product(without_first_row(layer(net, depth, weights)), above, delta)
            hidden = without_first_row(_units(net, depth - 1, room.activities, rows))
            _times_slope(net.activation, hidden.numbers, delta.numbers)
            if dropout:
                kept = without_first_row(_units(net, depth - 1, room.kept, rows))
                multiply(delta.numbers, kept.numbers)


@compiled(**INNER)
def layer(net: Layers, depth: int, weights: Array) -> Matrix:
    own = weights[net.table[depth, 2] * net.lanes :]
    return matrix(own, net.table[depth, 0], net.table[depth, 1], net.lanes)


@compiled(**INNER)
def _units(net: Layers, depth: int, numbers: Array, rows: int) -> Matrix:
    own = numbers[net.table[depth, 3] * rows * net.lanes :]
    return matrix(own, 1 + net.table[depth, 1], rows, net.lanes)


@compiled(**INLINE)
def _propagate(net: Layers, depth: int, weights: Array, below: Matrix, room: Array) -> Matrix:
    """One layer's activities, from those below. The last layer is linear."""
    activities = _units(net, depth, room, below.columns)
    units = without_first_row(activities)
    product(transpose(layer(net, depth, weights)), below, units)
    if depth < len(net.table) - 1:
        fill(activities.numbers[: activities.down], 1.0)
        _activate(net.activation, units.numbers)
    return activities


@compiled(**INLINE)
def _activate(activation: int, z: Array) -> None:
    if activation == _RELU:
        for i in range(len(z)):
            z[i] *= _ONE if z[i] > _ZERO else _ZERO
    elif activation == _LOGISTIC:  # ½ + ½ tanh(z/2)
        rescale(z, 0.5, 0.0)
        _tanh(z)
        rescale(z, 0.5, 0.5)
    else:
        _tanh(z)


@compiled(**INNER)
def _times_slope(activation: int, h: Array, delta: Array) -> None:
    """Multiply by dh/dz, which the activities h tell."""
    if activation == _RELU:
        for i in range(len(h)):
            delta[i] *= _ONE if h[i] > _ZERO else _ZERO
    elif activation == _LOGISTIC:
        for i in range(len(h)):
            delta[i] *= h[i] - h[i] * h[i]
    else:
        for i in range(len(h)):
            delta[i] *= _ONE - h[i] * h[i]


@compiled(**INNER)
def _tanh(z: Array) -> None:
    """In single precision by a formula, which vectorises. NaN stays NaN."""
    if z.itemsize == 8:
        for i in range(len(z)):
            z[i] = math.tanh(z[i])
        return
    for i in range(len(z)):
        s = z[i] * z[i]
        s = _SATURATED if s > _SATURATED else s
        p = ((_P[0] * s + _P[1]) * s + _P[2]) * s + _P[3]
        q = (((_Q[0] * s + _Q[1]) * s + _Q[2]) * s + _Q[3]) * s + _Q[4]
        h = z[i] * p / q
        h = _ONE if h > _ONE else h
        z[i] = -_ONE if h < -_ONE else h


@compiled(**INLINE)
def expected_codes(logits: Matrix) -> None:
    """Replace logits (R, rows) by E[y] = 2 P(class) − 1. One logit stands for two classes."""
    g, cells = logits.numbers, logits.down
    if logits.rows == 1:
        rescale(g, 0.5, 0.0)
        _tanh(g)
        return
    for cell in range(cells):
        largest, total = g[cell], _ZERO
        for i in range(cell, len(g), cells):
            largest = max(largest, g[i])
        for i in range(cell, len(g), cells):
            g[i] = math.exp(g[i] - largest)
            total += g[i]
        for i in range(cell, len(g), cells):
            g[i] = (g[i] + g[i]) / total - _ONE
