"""The noise that regularizes training. None of it is there when a model predicts.

numpy draws it for all T trials and many steps at once, and the loops add it where it belongs.
"""

from collections.abc import Collection
from typing import NamedTuple, cast

import numpy as np
from numpy.random import Generator

from overfit.core.batch import Array
from overfit.core.streams import Streams
from overfit.models.compiled import compiled
from overfit.models.penalties import NOISES, Penalty
from overfit.models.training.matrices import INNER, LOOP, Groups
from overfit.models.training.network import Network

# Each kind has a stream of its own, so that adding one leaves the others as they were.
_STREAMS = (*NOISES, "langevin")
# numpy's integers, because numba would compile a function anew for each constant of Python's.
DROPOUT, WEIGHTS, ACTIVITIES, INPUTS, LANGEVIN = cast(list[int], np.arange(len(_STREAMS)))

# Of augmentation. Lengths are in half widths of the image.
ROTATION = np.radians(15)
SHIFT = 0.2
DISTORTION = 0.06


class StepNoise(NamedTuple):
    """Random numbers for some steps of T trials."""

    numbers: Array
    present: Array  # (kinds,): whether there are any
    position: Array  # (groups, kinds): the next number
    trials: Array  # (groups, lanes)
    total: int  # T


class Noise:
    """Normal numbers with each kind's deviation, and for dropout 0 or 1/(1 − chance)."""

    def __init__(
        self, regularizer: Penalty, groups: Groups, streams: Streams, *, sampling: bool
    ) -> None:
        self._groups = groups
        self._levels = [*(getattr(regularizer, name) for name in NOISES), float(sampling)]
        self.present = np.array(self._levels) > 0
        self.random = {
            kind: streams.generator(name)
            for kind, name in enumerate(_STREAMS)
            if self.present[kind]
        }
        self._none = self._drawn(np.empty(0, groups.dtype), np.zeros(len(_STREAMS), int))

    def draw(self, network: Network, bias: bool, pieces: Array, epochs: int) -> StepNoise:
        """Enough to go `epochs` times through these pieces of the minibatches."""
        if not self.random:
            return self._none
        start, stop, first, last = pieces.T
        rows, begun, ended = stop[-1] - start[0], (start == first).sum(), (stop == last).sum()
        counts = np.empty(len(_STREAMS), int)
        counts[INPUTS] = rows * network.features
        counts[ACTIVITIES] = counts[DROPOUT] = rows * sum(network.hidden)
        counts[WEIGHTS], counts[LANGEVIN] = begun * network.size, ended * network.size
        counts *= epochs * self._groups.count * self.present
        starts, numbers = counts.cumsum() - counts, np.empty(counts.sum(), self._groups.dtype)
        for kind, random in self.random.items():
            own, level = numbers[starts[kind] :][: counts[kind]], self._levels[kind]
            if kind == DROPOUT:
                np.greater_equal(random.random(dtype=own.dtype, out=own), level, out=own)
                own /= 1 - level
            else:
                random.standard_normal(dtype=own.dtype, out=own)
                own *= level
            if kind == INPUTS and bias:
                own[:: network.features] = 0
        return self._drawn(numbers, starts)

    def _drawn(self, numbers: Array, starts: Array) -> StepNoise:
        trials = self._groups.trials
        position = starts[None].repeat(len(trials), 0)
        return StepNoise(numbers, self.present, position, trials, self._groups.count)


@compiled(**INNER)
def add_noise(values: Array, noise: StepNoise, group: int, kind: int, blocks: int) -> None:
    """Add the next numbers of a kind, in the order (blocks, T, rest), to (blocks, rest, lanes)."""
    lanes = noise.trials.shape[1]
    rest = len(values) // (blocks * lanes)
    for block in range(blocks):
        for lane in range(lanes):
            drawn = noise.numbers[noise.position[group, kind] + noise.trials[group, lane] * rest :]
            for i in range(rest):
                values[np.uintp((block * rest + i) * lanes + lane)] += drawn[i]
        noise.position[group, kind] += noise.total * rest


def augment(x: Array, shape: tuple[int, int], changes: Collection[str], random: Generator) -> Array:
    """Images x (..., height · width), each under its own random choice of the changes."""
    images = np.array(x, np.float32, order="C").reshape(-1, *shape)
    down, across = np.indices(shape, np.float32).reshape(2, -1)
    centre, radius = (np.array(shape) - 1) / 2, max(shape) / 2
    u, v = (down - centre[0]) / radius, (across - centre[1]) / radius
    maps = radius * _random_maps(len(images), changes, random)
    maps[..., 0] += centre[:, None]
    powers = np.stack([np.ones_like(u), u, v, u * u, u * v, v * v], dtype=np.float32)
    points = maps.astype(np.float32) @ powers
    points.clip(
        0, np.array(shape, np.float32)[:, None, None] - 1, out=points
    )  # beyond the edge, the edge
    warped = np.empty_like(points[0])
    _interpolate(images, points, warped)
    return warped.reshape(x.shape)


def _random_maps(count: int, changes: Collection[str], random: Generator) -> Array:
    """Where the pixel at (u, v) is read from: coefficients (2, count, 6) on 1, u, v, u², uv, v²."""
    angle = random.uniform(-ROTATION, ROTATION, count) if "rotate" in changes else np.zeros(count)
    maps = np.zeros((2, count, 6))
    maps[..., 1] = np.cos(angle), np.sin(angle)
    maps[..., 2] = -np.sin(angle), np.cos(angle)
    if "flip" in changes:
        maps[..., 2] *= np.where(random.random(count) < 0.5, -1, 1)
    if "shift" in changes:
        maps[..., 0] = random.uniform(-SHIFT, SHIFT, (2, count))
    if "distort" in changes:
        maps[..., 1:] += random.normal(0, DISTORTION, (2, count, 5))
    return maps


@compiled(**LOOP)
def _interpolate(images: Array, points: Array, out: Array) -> None:
    """Each image, bilinearly, at its own points (2, count, pixels) inside it."""
    count, height, width = images.shape
    for n in range(count):
        image = images[n]
        for pixel in range(out.shape[1]):
            y, x = points[0, n, pixel], points[1, n, pixel]
            i, j = int(y), int(x)
            down, across = y - np.float32(i), x - np.float32(j)
            top, low = np.uintp(i), np.uintp(min(i + 1, height - 1))
            left, right = np.uintp(j), np.uintp(min(j + 1, width - 1))
            upper = image[top, left] + across * (image[top, right] - image[top, left])
            lower = image[low, left] + across * (image[low, right] - image[low, left])
            out[n, pixel] = upper + down * (lower - upper)
