"""The `contours` figure: level curves of Ein touching the region that the penalty allows."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from overfit.core.batch import Array
from overfit.core.errors import InputError
from overfit.core.table import Table
from overfit.engine.references import NEEDS
from overfit.report.figures.canvas import Canvas
from overfit.report.figures.hypotheses import SavedPoints
from overfit.report.figures.overlays import Track, draw_overlays
from overfit.report.figures.scales import set_ticks
from overfit.report.figures.style import Look, ink, large, paper, pen, thick
from overfit.report.figures.text import number
from overfit.report.numbers import evenly

_MOST_PANELS = 6
_STRENGTHS = ("lambda", "budget")


@dataclass(frozen=True)
class Landscape:
    """A row of contours.csv. Weights are (..., 2)."""

    row: dict[str, Any]

    def pair(self, name: str) -> Array:
        return np.array([self.row[f"{name}_1"], self.row[f"{name}_2"]])

    def excess(self, w: Array) -> Array:
        """Ein above its minimum."""
        a, b = np.moveaxis(w - self.pair("centre"), -1, 0)
        return self.row["h11"] * a**2 + 2 * self.row["h12"] * a * b + self.row["h22"] * b**2

    def boundary(self, w: Array) -> Array:
        """The closed curve on which Ω is the same as at w."""
        unit = np.where(self.pair("unit") == 0, 1, self.pair("unit"))
        budget = sum(self._parts(w / unit - self.pair("toward")))
        angles = np.linspace(0, 2 * np.pi, 241)
        rays = np.column_stack([np.cos(angles), np.sin(angles)])
        # Along a ray Ω is linear·r + square·r²; this form of the root allows either to be 0.
        linear, square = self._parts(rays)
        radii = np.nan_to_num(2 * budget / (linear + np.sqrt(linear**2 + 4 * square * budget)))
        return unit * (self.pair("toward") + radii[:, None] * rays)

    def weights(self, rows: Table) -> Array:
        """The two weights at each point of these rows of weights.csv, (points, 2)."""
        return np.column_stack(
            [rows.where(term=term)["weight"] for term in self.pair("term").tolist()]
        )

    def _parts(self, u: Array) -> tuple[Array, Array]:
        l1, gamma = self.row["l1"], self.pair("gamma")
        return l1 * np.abs(u) @ gamma, (1 - l1) * u**2 @ gamma


@dataclass(frozen=True)
class Picture:
    landscape: Landscape
    point: Table  # its row of the curves
    solution: Array
    path: Array  # the solutions at every strength of the penalty


def draw_contours(canvas: Canvas) -> None:
    if not (canvas.results.contours.size and canvas.results.weights.size):
        raise InputError(NEEDS["contours"])
    saved = SavedPoints(canvas, canvas.results.weights)
    if not (pictures := _pictures(canvas, saved)):
        raise InputError(NEEDS["contours"])
    shown = saved.named(Table.concatenate(picture.point for picture in pictures))
    panels, window = (
        canvas.panels(len(pictures), share_y=True),
        _window(pictures, canvas.spec.limits),
    )
    window[:, 0] = canvas.spec.xlimits or window[:, 0]
    for axes, picture, one in zip(panels, pictures, shown, strict=True):
        _draw_picture(canvas, axes, picture, window)
        x, y = (f"Weight of {canvas.term(term)}" for term in picture.landscape.pair("term"))
        solution = f"w = ({', '.join(map(number, picture.solution))})"
        canvas.label(axes, x, y, one.name, solution, outer=True)
        draw_overlays(canvas, axes, [Track(picture.solution[:1], picture.point)])


def _pictures(canvas: Canvas, saved: SavedPoints) -> list[Picture]:
    results, points, pictures = canvas.results, saved.allowed(), []
    keys = points.varying(["variant", *canvas.spec.apart])
    for _, own in evenly(points.split(keys), _MOST_PANELS):
        point = saved.representatives(own, []).row(0)
        at = {name: point[name] for name in results.axes if name not in _STRENGTHS}
        if not (found := results.contours.where(**at)).size:
            continue
        landscape, own = Landscape(found.row(0)), own.where(**at)
        solutions = landscape.weights(saved.rows_of(own))
        path = landscape.weights(saved.rows_of(saved.points.where(**at)))
        telling = _halfway(landscape, solutions)
        pictures.append(Picture(landscape, own.take([telling]), solutions[telling], path))
    return [picture for picture in pictures if np.isfinite(picture.solution).all()]


def _halfway(landscape: Landscape, solutions: Array) -> int:
    """The solution that is shrunk by about half, where both shapes are large enough to see."""
    origin = landscape.pair("toward") * landscape.pair("unit")
    wanted = np.linalg.norm(landscape.pair("centre") - origin) / 2
    misses = np.abs(np.linalg.norm(solutions - origin, axis=1) - wanted)
    return int(np.nan_to_num(misses, nan=np.inf).argmin())


def _window(pictures: list[Picture], limits: tuple[float, float] | None) -> Array:
    """The lower and the upper corner of a view of all the pictures."""
    seen = [np.zeros((1, 2))]
    for picture in pictures:
        centre = picture.landscape.pair("centre")
        seen += [
            picture.landscape.boundary(picture.solution),
            centre + (centre - picture.solution) / 2,
        ]
    low, high = np.vstack(seen).min(0), np.vstack(seen).max(0)
    sides = np.where(high > low, high - low, 1)
    # A ball must look round, unless the weights are in units too different for that.
    sides = np.full(2, sides.max()) if sides.max() < 10 * sides.min() else sides
    window = (low + high) / 2 + 0.6 * sides * np.array([[-1], [1]])
    return np.column_stack([limits, limits]) if limits else window


def _draw_picture(canvas: Canvas, axes: Axes, picture: Picture, window: Array) -> None:
    blue, red, landscape = pen(0).colour, pen(1).colour, picture.landscape
    axes.set(xlim=window[:, 0], ylim=window[:, 1], box_aspect=1)
    set_ticks(axes.xaxis)
    set_ticks(axes.yaxis)
    for line in (axes.axvline, axes.axhline):
        line(0, color=ink(0.3), linewidth=thick(0.33), zorder=0)
    grid = np.stack(np.meshgrid(*np.linspace(window[0], window[1], 150).T), axis=-1)
    excess, touching = landscape.excess(grid), landscape.excess(picture.solution)
    bound = touching > 1e-6 * excess.max()
    heights = (touching if bound else excess.max() / 20) * np.array([0.25, 0.5, 0.75, 1]) ** 2
    if heights[0] > 0:  # The level curve through the solution is bold.
        widths = [thick(1 / 3)] * 3 + [thick(1 if bound else 1 / 3)]
        axes.contour(*np.moveaxis(grid, -1, 0), excess, heights, colors=[blue], linewidths=widths)
    canvas.explain(f"equal {canvas.name('ein')}", Line2D([], [], color=blue))
    outline = landscape.boundary(picture.solution).T
    canvas.explain("Ω(w) ≤ C", *axes.fill(*outline, fc=(red, 0.2), ec=red, linewidth=thick(1)))
    if len(picture.path) > 4:
        path = axes.plot(*picture.path.T, ":", color=ink(0.67), linewidth=thick(0.67))
        canvas.explain("other solutions", *path)
    dot: Look = {"markersize": large(1.7), "markeredgecolor": paper()}
    canvas.explain("unconstrained", *axes.plot(*landscape.pair("centre"), "P", color=blue, **dot))
    canvas.explain("solution", *axes.plot(*picture.solution, "o", color=ink(), **dot))
