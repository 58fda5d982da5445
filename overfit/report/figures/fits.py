"""The `fits` figure: hypotheses among the points that they were fitted to."""

from collections.abc import Callable

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D

from overfit.core.batch import Array
from overfit.core.errors import InputError
from overfit.core.table import Table
from overfit.engine.references import NEEDS
from overfit.report.figures.canvas import Canvas
from overfit.report.figures.hypotheses import Hypothesis, SavedPoints
from overfit.report.figures.overlays import Track, draw_overlays
from overfit.report.figures.scales import Colours, Scale, View
from overfit.report.figures.style import Look, Pen, ink, large, paper, pen, thick
from overfit.report.figures.text import literal, number, room
from overfit.results.results import Results

Painter = Callable[[Axes, Hypothesis], None]

_LEEWAY = 0.4  # how far a fit may stretch the panel, as a share of the data's range
_MOST_NAMED = 10  # classes in the key


def draw_fits(canvas: Canvas) -> None:
    shown = saved_fits(canvas).few()
    panels = canvas.panels(len(shown), share_y=True)
    paint = fit_painter(canvas, panels, shown)
    for axes, one in zip(panels, shown, strict=True):
        paint(axes, one)


def saved_fits(canvas: Canvas) -> SavedPoints:
    if not canvas.results.fits.size:
        raise InputError(NEEDS["fits"])
    return SavedPoints(canvas, canvas.results.fits)


def fit_painter(
    canvas: Canvas, panels: list[Axes], shown: list[Hypothesis], *, brief: bool = False
) -> Painter:
    """Draws any of these hypotheses, all in one frame. `brief` is for panels beside a curve."""
    results, spec, plane = canvas.results, canvas.spec, shown[0].rows.has_numbers("x2")
    names = [*results.summary["columns"], results.summary["target"]]
    x, y, target = (canvas.name(name, literal(name)) for name in (*names[:2], names[-1]))
    targets = np.concatenate([_points(results, one).get("y", []) for one in shown])
    if not plane:
        view = _view(canvas, shown, targets)
    elif not results.summary["classes"]:
        colours = Colours.of(targets, spec.limits, signed=False)
        colours.explain(panels, target)

    def paint(axes: Axes, one: Hypothesis) -> None:
        canvas.label(axes, x, y, one.name, "" if brief else _errors(canvas, one), outer=True)
        points, across = _points(results, one), one.rows["x1" if plane else "x"]
        Scale.of(across, spec.xscale or "linear").along(canvas, axes)
        if plane:
            Scale.of(one.rows["x2"], spec.yscale or "linear").along(canvas, axes, "y")
        if not plane:
            view.up(axes)
            # Beside a curve, red already stands for Eout.
            _draw_line(canvas, axes, one.rows, view, pen(3 if brief else 1))
            if points.size and not _is_fan(results, one.rows):
                _draw_points(canvas, axes, points, pen(0))
        elif results.summary["classes"]:
            _draw_regions(canvas, axes, one.rows, points)
            axes.set_ylim(spec.limits)
        else:
            _draw_surface(axes, one.rows, points, colours)
        draw_overlays(canvas, axes, [Track(across, one.rows)])

    return paint


def _points(results: Results, one: Hypothesis) -> Table:
    """The first trial's rows under its condition."""
    at = {name: one.point.row(0)[name] for name in results.conditions}
    return results.points.where(**at) if results.points.size else Table()


def _errors(canvas: Canvas, one: Hypothesis) -> str:
    row, summary = one.point.row(0), canvas.results.summary
    if row.get("bias") is not None:
        return ", ".join(f"{canvas.name(n)} {number(row[n])}" for n in ("bias", "variance"))
    name = summary["ranked_by"]
    if row[name] is None:
        return "no finite error"
    if name == "eout" and row["unstable"]:
        return f"{canvas.name('eout_median')} = {number(row['eout_median'])}"
    mean = "mean " if summary["trials"] > 1 and not summary["given_rows"] else ""
    return f"{mean}{canvas.name(name)} = {number(row[name])}"


def _is_fan(results: Results, rows: Table) -> bool:
    return bool(results.config.get("bias_variance")) and rows.has_numbers("mean")


def _band(results: Results, rows: Table) -> tuple[Array, Array]:
    """The line to draw, and the standard deviation around it: NaN where there is none."""
    if _is_fan(results, rows):
        return rows["mean"], rows["sd"]
    return rows["fit_1"], rows.get("spread", np.full(rows.size, np.nan))


def _view(canvas: Canvas, shown: list[Hypothesis], targets: Array) -> View:
    """The target and the points in full; the fits as far as they stay near."""
    if canvas.spec.limits:
        return View.given(canvas.spec.limits, canvas.spec.yscale or "linear")
    known = np.concatenate([targets, *(one.rows.get("target", []) for one in shown)])
    bands = [_band(canvas.results, one.rows) for one in shown]
    fitted = [centre + side * np.nan_to_num(sd) for centre, sd in bands for side in (-1, 1)]
    near = View.around(known, margin=_LEEWAY)
    values = np.r_[known, np.clip(np.concatenate(fitted), near.low, near.high)]
    return View.around(values, log=canvas.spec.yscale == "log")


def _draw_line(canvas: Canvas, axes: Axes, rows: Table, view: View, own: Pen) -> None:
    x, (centre, sd), name = rows["x"], _band(canvas.results, rows), "fit"
    if rows.has_numbers("target"):
        look: Look = {"color": ink(), "linewidth": thick(0.67), "dashes": (4, 2), "zorder": 2.5}
        canvas.explain("target", *axes.plot(x, rows["target"], label="target", **look))
    if _is_fan(canvas.results, rows):
        fits = [rows[name] for name in rows if name.startswith("fit_") and rows.has_numbers(name)]
        look, name = {"color": ink(0.3), "linewidth": thick(0.3), "zorder": 1}, "mean fit"
        axes.add_collection(LineCollection([np.c_[x, view.near(fit)] for fit in fits], **look))
        canvas.explain("single fits", Line2D([], [], **look))
    canvas.explain(name, *axes.plot(x, view.near(centre), color=own.colour, label=name))
    if np.isfinite(sd).any():
        low, high = view.near(centre - sd), view.near(centre + sd)
        band = axes.fill_between(x, low, high, color=own.colour, alpha=0.2, linewidth=0)
        canvas.explain("±1 standard deviation", band)


def _draw_points(canvas: Canvas, axes: Axes, points: Table, own: Pen) -> None:
    """Training rows are filled, and validation rows are hollow."""
    roles, plane = points.split(["role"]), points.has_numbers("x2")
    for at, rows in roles:
        trains = at["role"] == "train"
        look: Look = {"marker": own.marker, "ms": _dot(axes, points.size), "ls": "none"}
        hollow = {"mfc": paper(), "mew": thick(0.45)}
        look |= {"mec": paper(), "mew": thick(0.2)} if trains else hollow
        x, y = (rows[name] for name in (("x1", "x2") if plane else ("x", "y")))
        axes.plot(x, y, color=own.colour, label=at["role"], zorder=3 if trains else 2.9, **look)
        if len(roles) > 1 or not plane:
            name = "data" if len(roles) == 1 else "training" if trains else at["role"]
            look |= {"marker": "o", "ms": large(1.2), "color": ink(0.67) if plane else own.colour}
            canvas.explain(name, Line2D([], [], **look))


def _dot(axes: Axes, count: int) -> float:
    """Smaller in a crowd, and in a small panel."""
    return large(np.clip(0.4 * np.sqrt(room(axes)[0] / max(count, 1)), 0.42, 1.33))


def _mesh(rows: Table) -> list[Array]:
    side = round(rows.size**0.5)
    return [rows[name].reshape(side, side) for name in ("x1", "x2", "fit_1")]


def _draw_regions(canvas: Canvas, axes: Axes, rows: Table, points: Table) -> None:
    """Two classes come as a score whose sign decides; more come as class numbers."""
    (x1, x2, fit), classes = _mesh(rows), canvas.results.summary["classes"]
    two = len(classes) == 2
    numbers = points["y"] > 0 if two else points["y"]
    for k, name in enumerate(classes[:_MOST_NAMED]):
        mark = Line2D([], [], ls="none", color=pen(k).colour, marker=pen(k).marker)
        canvas.explain(canvas.name(name, literal(name)), mark)
    for k in range(len(classes)):
        inside = np.clip(fit * (2 * k - 1), -1e6, 1e6) if two else (fit == k) - 0.5
        if (inside > 0).any():
            axes.contourf(x1, x2, inside, [0, 2e6], colors=[pen(k).colour], alpha=0.18)
        if (inside > 0).any() and (inside < 0).any() and (k or not two):
            axes.contour(x1, x2, inside, [0], colors=[ink()], linewidths=thick(0.67))
        _draw_points(canvas, axes, points.take(numbers == k), pen(k))


def _draw_surface(axes: Axes, rows: Table, points: Table, colours: Colours) -> None:
    """Points are coloured on the same scale, so a point that stands out is badly fitted."""
    x1, x2, fit = _mesh(rows)
    if np.isfinite(fit).any():
        colours.fill(axes, x1, x2, fit, 16)
    area = _dot(axes, points.size) ** 2
    axes.scatter(points["x1"], points["x2"], area, points["y"], edgecolors=ink(), **colours.look)
