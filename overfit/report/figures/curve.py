"""The `curve` figure: errors, or anything else measured, along one key."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from overfit.core.batch import Array
from overfit.core.table import Table
from overfit.engine.metrics import ERROR
from overfit.report.figures import overlays
from overfit.report.figures.canvas import Canvas
from overfit.report.figures.fits import fit_painter
from overfit.report.figures.hypotheses import Hypothesis, SavedPoints
from overfit.report.figures.scales import Scale, View
from overfit.report.figures.series import Curve, Series, find_series, view_of
from overfit.report.figures.style import QUANTITIES, Look, ink, large, paper, thick
from overfit.report.figures.text import in_panel, notation, number, write_near
from overfit.report.numbers import evenly

_EARLY = 0.06  # a best epoch within this share of the training calls for a logarithmic axis
_FEW_POINTS = 16  # up to so many, each gets a marker
_MOST_MINIMA = 5  # whose place is written beside them
_MOST_DOTS = 24  # whose values are written beside them


def draw_curve(canvas: Canvas) -> None:
    series = find_series(canvas)
    if stages := _stages(canvas, series):
        main, *small = canvas.beside(len(stages), 1.75)
        draw_panels(canvas, series, [main])
        paint = fit_painter(canvas.aside(), small, stages, brief=True)
        for axes, stage in zip(small, stages, strict=True):
            paint(axes, stage)
    else:
        draw_panels(canvas, series, canvas.panels(len(series.panels), share_y=series.one_unit))


def draw_panels(canvas: Canvas, series: Series, places: list[Axes]) -> None:
    scale, x = _scale(canvas, series), "" if series.x == "variant" else canvas.axis_name(series.x)
    for axes, (heading, curves) in zip(places, series.panels, strict=True):
        alike = [curve for curve in series.curves if curve.unit == curves[0].unit]
        view = _view(canvas, alike, scale)
        view.up(axes)
        scale.along(canvas, axes)
        if not rcParams["axes.grid"]:
            axes.grid(axis="y", color=ink()[:3], alpha=0.1 * rcParams["grid.alpha"])
        y = _y_label(canvas, alike if heading else curves)
        canvas.label(axes, x, y, heading, outer=series.one_unit and len(places) > 1)
        panel = _Panel(canvas, axes, series, curves, scale, view)
        if scale.named:
            panel.draw_dots()
        else:
            panel.draw_lines()


def _y_label(canvas: Canvas, curves: list[Curve]) -> str:
    """The kind of error, if that is what they all are. Otherwise the formulas themselves."""
    name, *others = columns = list(dict.fromkeys(curve.column for curve in curves))
    errors = canvas.results.summary["errors"]
    error = notation(canvas.results.axis_label(errors[0])) if len(errors) == 1 else "Error"
    if not others:
        return f"{error}, {canvas.name(name)}" if name in QUANTITIES else canvas.axis_name(name)
    if all(canvas.results.unit(column) == ERROR for column in columns):
        return error
    return ", ".join(map(canvas.name, columns))


def _scale(canvas: Canvas, series: Series) -> Scale:
    x = Table.concatenate(Table(x=curve.x) for curve in series.curves)["x"]
    if series.x != "epoch" or canvas.spec.xscale:
        return Scale.of(x, canvas.spec.xscale)
    best = [curve.x[curve.lowest] for curve in series.curves if curve.lowest is not None]
    early = best and np.median(best) < _EARLY * np.nanmax(x) and len(np.unique(x)) > 10
    return Scale.of(x, "log" if early else "linear")


def _view(canvas: Canvas, curves: list[Curve], scale: Scale) -> View:
    """With room for the numbers that are written above dots and below minima."""
    if canvas.spec.limits:
        return View.given(canvas.spec.limits, canvas.spec.yscale)
    if (ends := canvas.spec.xlimits) and not scale.named:
        parts = [one.within(*ends) for one in curves]
        curves = [part for part in parts if np.isfinite(part.y).any()] or curves
    marks = overlays.heights(canvas, _tracks(curves, scale), [one.column for one in curves])
    view = view_of(canvas, curves, marks)
    if not scale.named:
        return view.widened(0.07, 0) if len({curve.group for curve in curves}) > 1 else view
    # Bars stand on 0, unless that would hide the differences.
    grounded = not view.log and 0 < view.low < 0.7 * view.high
    return (View(0, view.high) if grounded else view).widened(0, 0.08)


def _tracks(curves: list[Curve], scale: Scale) -> list[overlays.Track]:
    """One for each group, on its first curve."""
    firsts = reversed({curve.group: curve for curve in reversed(curves)}.values())
    return [overlays.Track(scale.place(one.x), one.rows, one.y, one.pen.colour) for one in firsts]


def _stages(canvas: Canvas, series: Series) -> list[Hypothesis]:
    """Beside a single run of training: its fit at the chosen epoch and at the last."""
    results, curve = canvas.results, series.curves[0]
    kinds = [figure.get("type") for figure in results.config.get("figures") or ()]
    single = series.key == "epoch" and len(series.groups) == len(series.panels) == 1
    if not single or not results.fits.size or "fits" in kinds or canvas.given:
        return []
    points = [("Chosen", curve.chosen), *(("Best", one.lowest) for one in series.curves)]
    saved, stages = SavedPoints(canvas, results.fits), []
    for name, i in [*[(name, i) for name, i in points if i is not None][:1], ("Last", -1)]:
        row = curve.rows.row(i)
        if (point := saved.points.where(**{key: row[key] for key in results.axes})).size:
            stages.append(saved.one(point, f"{name}: epoch {row['epoch']:.0f}"))
    return stages


@dataclass(frozen=True)
class _Panel:
    canvas: Canvas
    axes: Axes
    series: Series
    curves: list[Curve]
    scale: Scale
    view: View

    def draw_lines(self) -> None:
        """In a lone panel they are named at their ends, if they all get there."""
        canvas, tracks = self.canvas, _tracks(self.curves, self.scale)
        lines = {curve.label: self._line(curve) for curve in self.curves}
        lines.pop("", None)
        lines |= overlays.reference_lines(canvas, self.axes, tracks)
        ending = all((in_panel(line)[:, 0] > 0.8).any() for line in lines.values())
        if ending and len(self.series.panels) == 1:
            canvas.name_lines(self.axes, lines)
        else:
            canvas.key.update(lines)
        overlays.shade(canvas, self.axes, tracks)
        for curve in self.curves:
            self._band(curve)
            self._mark_unstable(curve, curve.x)
        # Along a condition there is nothing to choose.
        if self.series.key not in canvas.results.conditions and not self.series.from_selection:
            self._mark_best()

    def draw_dots(self) -> None:
        """With error bars, side by side over a row of names."""
        canvas, axes, view, count = self.canvas, self.axes, self.view, len(self.curves)
        step = min(0.4, 0.72 / count)
        for i, curve in enumerate(self.curves):
            x, y = self.scale.place(curve.x) + step * (i - (count - 1) / 2), view.near(curve.y)
            arrows = np.select([y > view.high, y < view.low], [" ↑", " ↓"], "")
            colour = curve.pen.colour
            look: Look = {"ms": large(1.5), "clip_on": any(arrows), "in_layout": False}
            (dots,) = axes.plot(x, y, curve.pen.marker, color=colour, label=curve.label, **look)
            if curve.label:
                canvas.explain(curve.label, dots)
            axes.vlines(x, y - curve.reach, y + curve.reach, [colour], linewidth=thick(0.67))
            if view.low <= 0 < view.high:
                axes.bar(x, y, 0.9 * step, color=colour, alpha=0.2)
            self._mark_lowest(curve, x, "")
            self._mark_unstable(curve, x)
            tops = np.clip(y + curve.reach, view.low, view.high)
            for place, top, value, arrow in zip(x, tops, curve.y, arrows, strict=True):
                if np.isfinite(place + value) and (arrow or count * len(x) <= _MOST_DOTS):
                    self._write(curve, number(value) + arrow, place, top)
        for edge in range(1, len(self.scale.values)) if count > 1 else ():
            axes.axvline(edge - 0.5, color=ink(0.3), linewidth=thick(0.25), zorder=0)
        if any(curve.reach.any() for curve in self.curves):
            look = {"marker": "|", "ms": large(2.3), "ls": "none", "mew": thick(0.67)}
            canvas.explain("±1 standard error", Line2D([], [], color=ink(0.67), **look))
        overlays.draw_overlays(canvas, axes, _tracks(self.curves, self.scale))

    def _line(self, curve: Curve) -> Line2D:
        x, y, own = curve.x, self.view.near(curve.y), curve.pen
        if curve.is_level:
            return self.axes.axhline(y[0], linewidth=thick(0.67), label=curve.label, **own.line)
        if self.scale.zero and x[0] == 0 and len(x) > 1:
            # A 0 beside a logarithmic axis is joined to the rest by a mere thread.
            look: Look = {"marker": own.marker, "markevery": [0], "linewidth": thick(0.4)}
            self.axes.plot(x[:2], y[:2], ":", color=own.colour, **look)
            x, y = x[1:], y[1:]
        marker = own.marker if len(curve.y) <= _FEW_POINTS else ""
        return self.axes.plot(x, y, marker=marker, label=curve.label, **own.line)[0]

    def _band(self, curve: Curve) -> None:
        if not (curve.reach > 1e-9 * np.abs(curve.y)).any():
            return
        low, high = (self.view.near(curve.y + side * curve.reach) for side in (-1, 1))
        look: Look = {"color": curve.pen.colour, "linewidth": 0}
        if curve.is_level:
            self.axes.axhspan(low[0], high[0], alpha=0.1, **look)
        else:
            self.axes.fill_between(curve.x, low, high, curve.reach == curve.se, alpha=0.2, **look)
        self.canvas.explain("±1 standard error", Patch(color=ink(0.2), linewidth=0))

    def _mark_best(self) -> None:
        """If each mark occurs once the key says where; otherwise that is written beside it."""
        alone = len({curve.group for curve in self.series.curves if not curve.is_level}) == 1
        # The choice is on the curve that validation went by, or else on the one that came of it.
        judge = "eval" if any(curve.column == "eval" for curve in self.curves) else "eout"
        ring: Look = {"marker": "o", "ms": large(3.3), "mfc": "none", "mew": thick(0.67)}
        for curve in self.curves:
            if curve.column == judge and (i := curve.chosen) is not None:
                name = self.canvas.name("validation's choice")
                name += f", {self._place(curve, i)}" if alone else ""
                self._mark(name, curve.x[[i]], curve.y[[i]], ring | {"color": ink()})
                if alone:
                    self.axes.axvline(curve.x[i], c=ink(0.67), lw=thick(0.4), ls=":", zorder=1)
            if (i := curve.lowest) is not None:
                self._mark_lowest(curve, curve.x, f", {self._place(curve, i)}" if alone else "")
                # Where Eval ranks the points, the number to take away is validation's.
                i = curve.chosen if curve.column == "eval" and curve.chosen is not None else i
                if not alone and sum(c.lowest is not None for c in self.curves) <= _MOST_MINIMA:
                    self._write(curve, self._place(curve, i), curve.x[i], curve.y[i])

    def _mark_lowest(self, curve: Curve, x: Array, remark: str) -> None:
        if (i := curve.lowest) is not None:
            star: Look = {"marker": "*", "ms": large(3.5), "mec": paper(), "mew": thick(0.33)}
            name = f"{self.canvas.name('lowest')} {self.canvas.name(curve.column)}{remark}"
            self._mark(name, x[[i]], curve.y[[i]], star | {"color": curve.pen.colour})

    def _mark_unstable(self, curve: Curve, x: Array) -> None:
        """Those out of range are marked at its edge."""
        points = evenly(np.flatnonzero(curve.unstable & ~np.isnan(curve.y)).tolist(), 20)
        x = np.nan_to_num(x[points], nan=self.axes.get_xlim()[0])
        y = np.clip(curve.y[points], self.view.low, self.view.high)
        hollow: Look = {"marker": "o", "ms": large(1), "mfc": paper(), "mew": thick(0.6)}
        self._mark("unstable mean", x, y, hollow | {"color": curve.pen.colour})

    def _mark(self, name: str, x: Array, y: Array, look: Look) -> None:
        left, right = self.axes.get_xlim()
        if (
            seen := (left <= x) & (x <= right) & (self.view.low <= y) & (y <= self.view.high)
        ).any():
            look = look | {"linestyle": "none", "zorder": 4, "clip_on": False, "in_layout": False}
            self.axes.plot(x[seen], y[seen], label=name, **look)
            look |= {"ms": min(look["ms"], large(2.3)), "color": ink()}
            self.canvas.explain(name, Line2D([], [], **look))

    def _write(self, curve: Curve, text: str, x: float, y: float) -> None:
        self.canvas.later.append(partial(write_near, self.axes, text, (x, y), curve.pen.colour))

    def _place(self, curve: Curve, point: int) -> str:
        name, x = self.canvas.name(self.series.x), number(curve.x[point])
        return f"{name} {x}" if self.series.x == "epoch" else f"{name} = {x}"
