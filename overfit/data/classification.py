"""Classification tasks that the code draws for itself.

Rows take the classes in turn, so any first few are balanced.
"""

from functools import cache
from itertools import pairwise

import numpy as np

from overfit.core.batch import Array
from overfit.core.block import Integer, Share, Size, key
from overfit.core.layout import Column, Layout
from overfit.core.registry import register
from overfit.core.streams import Streams
from overfit.data.sampled import Sampled


@register("moons")
class MoonsData(Sampled):
    """Two interleaved half circles in the plane."""

    noise_variance: Size = key(
        "σ² of the Gaussian scatter around the half circles.", 0.09, symbol="σ²"
    )

    def layout(self) -> Layout:
        return Layout(Layout.numbered(2).columns, "moon", ("upper", "lower"))

    def box(self) -> Array:
        margin = max(2.5 * np.sqrt(self.noise_variance), 0.25)
        return np.outer(np.array([1.5, 0.75]) + margin, [-1, 1])

    def sample(self, streams: Streams, rows: int, test: bool) -> tuple[Array, Array]:
        """They have radius 1, and hook into each other around the origin."""
        labels = np.arange(rows) % 2
        angle = np.pi * streams.uniform("angle", rows)
        upper = np.stack([np.cos(angle) - 0.5, np.sin(angle) - 0.25], axis=2)
        scatter = np.sqrt(self.noise_variance) * streams.normal("noise", rows, 2)
        return upper * (1 - 2 * labels[:, None]) + scatter, labels


@register("apples")
class ApplesData(Sampled):
    """Apples against oranges, with features that help in the training rows only."""

    sticker: Share = key("Share of training rows whose sticker goes with the class.", 0.0)
    green: Share = key("Share of green apples in training; among fresh apples it is ½.", 0.5)

    def layout(self) -> Layout:
        measured = (Column(name) for name in ("smoothness", "size", "redness"))
        columns = (*measured, Column("sticker", two_valued=True))
        return Layout(columns, "fruit", ("orange", "apple"))

    def sample(self, streams: Streams, rows: int, test: bool) -> tuple[Array, Array]:
        """Apples are smoother and smaller than oranges. The other two features can mislead.

        An orange's redness lies between a green apple's and a red one's, so it marks out apples
        only in a sample with few green ones. On fresh fruit a sticker is a coin toss.
        """
        labels = np.arange(rows) % 2
        telling, green = (0.0, 0.5) if test else (self.sticker, self.green)
        colour, tells, coin = np.moveaxis(streams.uniform("kind", rows, 3), 2, 0)
        x = streams.normal("noise", rows, 4)
        x[..., :2] += np.outer(2 * labels - 1, [1.0, -0.6])
        x[..., 2] = 0.3 * x[..., 2] + labels * np.where(colour < green, -1, 1)
        x[..., 3] = np.where(tells < telling, labels, coin < 0.5)
        return x, labels


@register("glyphs")
class GlyphsData(Sampled):
    """Small noisy images of symbols."""

    classes: Integer = key("Number of symbols.", 10, ge=2, le=10)
    pixels: Integer = key("Height and width of an image.", 8, ge=6, le=32)
    noise_variance: Size = key("σ² of the Gaussian noise on each pixel.", 0.04, symbol="σ²")

    def layout(self) -> Layout:
        side = range(1, self.pixels + 1)
        columns = tuple(Column(f"r{row}c{column}") for row in side for column in side)
        return Layout(columns, "symbol", tuple(SYMBOLS)[: self.classes], (self.pixels, self.pixels))

    def sample(self, streams: Streams, rows: int, test: bool) -> tuple[Array, Array]:
        """Each symbol is turned, shifted and stretched at random."""
        labels = np.arange(rows) % self.classes
        poses = 2 * streams.uniform("pose", rows, POSE) - 1
        x = streams.normal("noise", rows, self.pixels**2)
        x *= np.sqrt(self.noise_variance)
        x += render(labels, poses, self.pixels)
        return x, labels


# Every symbol is its own mirror image, so a flip keeps its class.
# Each is some strokes through points across + up·i, in a square from −1 − i to 1 + i.
SYMBOLS: dict[str, list[list[complex]]] = {
    "plus": [[-1, 1], [-1j, 1j]],
    "cross": [[-1 - 1j, 1 + 1j], [-1 + 1j, 1 - 1j]],
    "square": [[-1 - 1j, -1 + 1j, 1 + 1j, 1 - 1j, -1 - 1j]],
    "triangle": [[-1 - 1j, 1j, 1 - 1j, -1 - 1j]],
    "T": [[-1 + 1j, 1 + 1j], [-1j, 1j]],
    "H": [[-1 - 1j, -1 + 1j], [1 - 1j, 1 + 1j], [-1, 1]],
    "V": [[-1 + 1j, -1j, 1 + 1j]],
    "equals": [[-1 + 0.6j, 1 + 0.6j], [-1 - 0.6j, 1 - 0.6j]],
    "diamond": [[-1, 1j, 1, -1j, -1]],
    "U": [[-1 + 1j, -1 - 0.4j, -0.4 - 1j, 0.4 - 1j, 1 - 0.4j, 1 + 1j]],
}
POSE = 6  # numbers: a rotation, two shifts, two stretches and a shear

_FRAME = 1.75  # half the width of an image, in the units of a symbol
_PEN = 0.4  # ink fades to nothing this far from a stroke
_REACH, _CELLS = 1.5, 129  # half the width and the resolution of a stencil
_ROTATION, _SHIFT, _STRETCH = np.radians(15), 0.35, 0.12


def render(symbols: Array, poses: Array, pixels: int) -> Array:
    """Images (T, n, pixels²) from 0 to 1, of symbols (n,) in poses (T, n, POSE) within ±1."""
    turn, right, up, wider, taller, shear = np.moveaxis(poses, -1, 0)
    cos, sin = np.cos(_ROTATION * turn), np.sin(_ROTATION * turn)
    across = [_SHIFT * right, cos + _STRETCH * wider, _STRETCH * shear - sin]
    upward = [_SHIFT * up, sin, cos + _STRETCH * taller]
    down, along = (np.indices((pixels, pixels)).reshape(2, -1) + 0.5) * (2 / pixels) - 1
    grid = np.stack([np.ones(pixels**2), _FRAME * along, -_FRAME * down])
    column, row = (_nearest_cell(np.stack(axis, -1) @ grid) for axis in (across, upward))
    return _stencils().take((symbols[:, None] * _CELLS + row) * _CELLS + column)


def _nearest_cell(position: Array) -> Array:
    cell = (position + _REACH) * ((_CELLS - 1) / (2 * _REACH)) + 0.5
    return cell.clip(0, _CELLS - 1).astype(np.intp)


@cache
def _stencils() -> Array:
    """The ink of each upright symbol on a fine grid, (symbols, up, across)."""
    axis = np.linspace(-_REACH, _REACH, _CELLS)
    points = axis + 1j * axis[:, None]
    distances = [
        np.min([_distance(points, a, b) for stroke in strokes for a, b in pairwise(stroke)], 0)
        for strokes in SYMBOLS.values()
    ]
    return (1.5 * (1 - np.array(distances) / _PEN)).clip(0, 1)


def _distance(points: Array, start: complex, end: complex) -> Array:
    along = ((points - start) / (end - start)).real.clip(0, 1)
    return np.abs(points - start - along * (end - start))
