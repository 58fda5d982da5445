"""The training loop, and what one step does with the gradient g.

Descent with momentum is m ← βm + g and w ← w − h·m. Optimizers differ in the step sizes h.
The arrays of a state have a row for each group of trials, with a number for each weight and lane.
"""

import math
from typing import NamedTuple, cast

import numpy as np

from overfit.core.batch import Array
from overfit.models.compiled import compiled
from overfit.models.training.backprop import (
    Layers,
    Scratch,
    backward,
    expected_codes,
    forward,
    layer,
)
from overfit.models.training.matrices import (
    INLINE,
    INNER,
    LOOP,
    Matrix,
    copy,
    fill,
    gather,
    matrix,
    transpose,
    without_first_row,
)
from overfit.models.training.noise import DROPOUT, INPUTS, LANGEVIN, WEIGHTS, StepNoise, add_noise

_BETA_2 = 0.999  # Adam's
_TRACKING = 0.05  # the share of an estimate of σ² that each step renews
_WHOLE = cast(int, np.intp(1))  # the blocks of any noise but that on hidden units


class Minibatches(NamedTuple):
    """Some epochs' rows. A minibatch goes through the network in one piece or in several."""

    z: Array  # (T, N, p)
    y: Array  # (T, N, R)
    size: int
    orders: Array  # of the rows, (epochs, T, N); or (epochs, 0, N) to take them as they stand
    pieces: Array  # each one's start and stop in the order, and then those of its minibatch


class Optimizer(NamedTuple):
    weights: Array
    shaken: Array  # the weights with this step's noise; without any, the same array
    gradient: Array
    velocity: Array  # m
    sizes: Array  # h
    momentum: float  # β
    gains: Array  # (groups, 2): 1 + β + β² + ..., a term for each step so far; the same for β₂
    tiny: float  # anything smaller is on its way to the subnormal numbers, where processors crawl


class Adam(NamedTuple):
    """Kingma and Ba's: h·m = rate · mean(g) / (rms(g) + floor), over the recent steps."""

    used: bool
    rate: Array
    floor: Array
    squares: Array


class Decay(NamedTuple):
    """(λ/N) Ω has the gradient rate · w + pull, and kink · sign(w − toward) from its |·| part."""

    smooth: bool
    rate: Array
    pull: Array
    kinked: bool
    kink: Array
    toward: Array
    max_norm: float  # 0 for none
    bias: bool


class Thermostat(NamedTuple):
    """Random forces under which descent samples exp(−Eaug/τ): Langevin dynamics.

    Each step adds √(2(1 − β)τ/h) · (ξ + ξ′)/2 to the gradient, where ξ is new normal noise and ξ′
    is that of the step before. This is the scheme of Grønbech-Jensen and Farago: on a Gaussian
    posterior it is exact at any stable step size h.
    """

    previous: Array  # ξ′
    temperature: Array  # τ = 2σ²/N, (groups, lanes)
    estimated: bool  # whether σ² follows the residuals
    hottest: Array  # (groups, lanes)
    squares: Array  # of this step's residuals, (groups, lanes)


@compiled(**LOOP)
def descend(
    net: Layers,
    squared: bool,
    optimizer: Optimizer,
    adam: Adam,
    decay: Decay,
    thermostat: Thermostat,
    batches: Minibatches,
    noise: StepNoise,
    room: Scratch,
) -> None:
    """Train each group in turn, under squared loss or else cross-entropy."""
    z, y, orders, pieces = batches.z, batches.y, batches.orders, batches.pieces
    same_rows = len(pieces) == 1 and orders.size == 0
    inputs = targets = matrix(room.inputs, z.shape[1], z.shape[2], net.lanes)  # until gathered
    for group in range(len(noise.trials)):
        weights, shaken = optimizer.weights[group], optimizer.shaken[group]
        gradient, trials = optimizer.gradient[group], noise.trials[group]
        for turn in range(len(orders) * len(pieces)):
            epoch, k = divmod(turn, len(pieces))
            start, stop, first, last = pieces[k, 0], pieces[k, 1], pieces[k, 2], pieces[k, 3]
            if turn == 0 or not same_rows:
                inputs = matrix(room.inputs, stop - start, z.shape[2], net.lanes)
                inputs = gather(z, trials, orders[epoch], start, inputs)
                targets = matrix(room.targets, y.shape[2], stop - start, net.lanes)
                targets = gather(y, trials, orders[epoch], start, transpose(targets))
            if noise.present[INPUTS]:
                add_noise(inputs.numbers, noise, group, INPUTS, _WHOLE)
            if noise.present[WEIGHTS] and start == first:
                copy(shaken, weights)
                for depth in range(len(net.table)):
                    add_noise(layer(net, depth, shaken).numbers, noise, group, WEIGHTS, _WHOLE)

            delta = forward(net, shaken, inputs, room, noise, group)
            _to_delta(delta, targets.numbers, squared, batches.size, thermostat, group)
            part = gradient if start == first else room.spare
            backward(net, shaken, inputs, delta, room, noise.present[DROPOUT], part)
            if start > first:
                for i in range(len(gradient)):
                    gradient[i] += room.spare[i]
            if stop < last:
                continue

            # A short minibatch takes a short step, so that all rows weigh the same in an epoch.
            share = (last - first) / batches.size
            optimizer.gains[group, 0] = 1 + optimizer.momentum * optimizer.gains[group, 0]
            if decay.smooth:
                _add_decay(decay, optimizer, group, share)
            if adam.used:
                _set_sizes(adam, optimizer, group)
            if thermostat.estimated:
                _follow(thermostat, group, (last - first) * y.shape[2], y.shape[1])
            if noise.present[LANGEVIN]:
                fill(room.spare, 0.0)
                add_noise(room.spare, noise, group, LANGEVIN, _WHOLE)
                _add_force(thermostat, optimizer, group, share, room.spare)
            _move(optimizer, group)
            if decay.kinked:
                _shrink(decay, optimizer, group, share)
            for depth in range(len(net.table) if decay.max_norm else 0):
                incoming = layer(net, depth, weights)
                _cap(without_first_row(incoming) if decay.bias else incoming, decay.max_norm)


@compiled(**INLINE)
def _to_delta(
    outputs: Matrix, y: Array, squared: bool, count: int, thermostat: Thermostat, group: int
) -> None:
    """∂loss/∂g is 2(g − y), or P − (y + 1)/2 = (E[y] − y)/2 for classes coded ±1."""
    g, squares = outputs.numbers, thermostat.squares[group]
    if not squared:
        expected_codes(outputs)
    for lane in range(len(squares) if thermostat.estimated else 0):
        for i in range(lane, len(g), len(squares)):
            squares[lane] += (g[i] - y[i]) * (g[i] - y[i])
    factor = g.dtype.type((2 if squared else 0.5) / count)
    for i in range(len(g)):
        g[i] = factor * (g[i] - y[i])


@compiled(**INNER)
def _add_decay(decay: Decay, optimizer: Optimizer, group: int, share: float) -> None:
    w, g = optimizer.weights[group], optimizer.gradient[group]
    rate, pull, factor = decay.rate[group], decay.pull[group], w.dtype.type(share)
    for i in range(len(w)):
        g[i] += factor * (rate[i] * w[i] + pull[i])


@compiled(**INNER)
def _set_sizes(adam: Adam, optimizer: Optimizer, group: int) -> None:
    """Sums stand in for Adam's means, and their counts go into the scalars."""
    g, h, gains = optimizer.gradient[group], optimizer.sizes[group], optimizer.gains[group]
    rate, floor, squares = adam.rate[group], adam.floor[group], adam.squares[group]
    gains[1] = 1 + _BETA_2 * gains[1]
    root, factor = g.dtype.type(math.sqrt(gains[1])), g.dtype.type(math.sqrt(gains[1]) / gains[0])
    beta, least = g.dtype.type(_BETA_2), g.dtype.type(optimizer.tiny * optimizer.tiny)
    for i in range(len(g)):
        total = beta * squares[i] + (g[i] * g[i] + least)
        squares[i], h[i] = total, factor * rate[i] / (math.sqrt(total) + root * floor[i])


@compiled(**INNER)
def _follow(thermostat: Thermostat, group: int, residuals: int, rows: int) -> None:
    """Move σ² toward the mean square of this step's residuals.

    A sample's squared residuals exceed the best fit's by σ² for each degree of freedom, so this
    settles near the classical estimate RSS / (N − dof).
    """
    tau, squares = thermostat.temperature[group], thermostat.squares[group]
    for lane in range(len(tau)):
        moved = tau[lane] + _TRACKING * (2 / rows * squares[lane] / residuals - tau[lane])
        tau[lane], squares[lane] = min(moved, thermostat.hottest[group, lane]), 0


@compiled(**INNER)
def _add_force(
    thermostat: Thermostat, optimizer: Optimizer, group: int, share: float, normal: Array
) -> None:
    g, h = optimizer.gradient[group], optimizer.sizes[group]
    tau, previous = thermostat.temperature[group], thermostat.previous[group]
    for lane in range(len(tau)):
        for i in range(lane, len(g), len(tau)):
            new = math.sqrt(share) * normal[i]
            size = math.sqrt(2 * (1 - optimizer.momentum) * tau[lane] / h[i])
            g[i], previous[i] = g[i] + size * (new + previous[i]) / 2, new


@compiled(**INNER)
def _move(optimizer: Optimizer, group: int) -> None:
    w, g = optimizer.weights[group], optimizer.gradient[group]
    m, h = optimizer.velocity[group], optimizer.sizes[group]
    beta, tiny, zero = (
        w.dtype.type(optimizer.momentum),
        w.dtype.type(optimizer.tiny),
        w.dtype.type(0),
    )
    for i in range(len(w)):
        velocity = beta * m[i] + g[i]
        weight = w[i] - h[i] * velocity
        m[i] = zero if abs(velocity) < tiny else velocity
        w[i] = zero if abs(weight) < tiny else weight


@compiled(**INNER)
def _shrink(decay: Decay, optimizer: Optimizer, group: int, share: float) -> None:
    """The proximal step of the |·| part. Unlike a subgradient it gives exact zeros."""
    w, h = optimizer.weights[group], optimizer.sizes[group]
    kink, toward = decay.kink[group], decay.toward[group]
    factor = w.dtype.type(share * optimizer.gains[group, 0])
    for i in range(len(w)):
        reach = factor * h[i] * kink[i]
        w[i] -= min(max(w[i] - toward[i], -reach), reach)


@compiled(**INNER)
def _cap(incoming: Matrix, length: float) -> None:
    """Shorten each unit's incoming weights (inputs, units) to at most `length`."""
    w, stride = incoming.numbers, incoming.down
    for unit in range(stride):
        squares = 0.0
        for i in range(unit, len(w), stride):
            squares += w[i] * w[i]
        if squares > length * length:
            factor = length / math.sqrt(squares)
            for i in range(unit, len(w), stride):
                w[i] *= factor
