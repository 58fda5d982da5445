"""The `curve` figure: errors, or anything else measured, along one key."""

from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes

from overfit.config.schema import Figure
from overfit.core.table import Table
from overfit.report.figures import marks
from overfit.report.figures.dots import draw_dots
from overfit.report.figures.fits import draw_hypotheses
from overfit.report.figures.hypotheses import Hypothesis, Saved
from overfit.report.figures.lines import LinePanel
from overfit.report.figures.ranges import Range, range_of
from overfit.report.figures.scales import Scale
from overfit.report.figures.series import Line, Series, find_series
from overfit.report.figures.sheet import MOST_PANELS, Sheet, panel_width, set_heading, set_labels
from overfit.report.figures.style import COLUMN_PENS, Pen, column_pens, grey_pen, pen
from overfit.report.figures.text import name_of, notation
from overfit.report.labels import axis_label
from overfit.results.results import Results

_EARLY = 0.06  # a best epoch within this share of the training calls for a logarithmic axis
_ERROR_NAMES = {
    "squared": "Squared error",
    "cross_entropy": "Cross-entropy",
    "misclassification": "Share misclassified",
}


@dataclass(frozen=True)
class Panel:
    heading: str
    lines: list[Line]


def draw_curve(sheet: Sheet, results: Results, spec: Figure) -> None:
    series = find_series(results, spec)
    panels, scale = _arrange(series.lines)[:MOST_PANELS], _scale(results, series)
    stages = _stages(results, series) if len(panels) == 1 else []
    alike = len({line.unit for line in series.lines}) == 1
    sheet.note(*series.notes)
    if stages:
        places = sheet.mosaic([[0, i + 1] for i in range(len(stages))], [1.75, 1])
    else:
        places = sheet.panels(len(panels), share_y=alike)
    for axes, panel in zip(places, panels, strict=False):
        shown = _range(series, panel, spec, bars=scale.named)
        shown.along_y(axes)
        _frame(axes, results, series, panel, scale, outer=alike and not stages)
        if scale.named:
            draw_dots(sheet, axes, results, panel.lines, scale, shown)
        else:
            drawing = LinePanel(sheet, axes, results, series, scale, shown)
            drawing.draw(panel.lines, direct=len(panels) == 1)
    if stages:
        draw_hypotheses(sheet, places[1:], results, stages, brief=True)


def _arrange(lines: list[Line]) -> list[Panel]:
    """Lines that differ in one way share a panel. If they differ in two, one way makes panels."""
    columns = list(dict.fromkeys(line.column for line in lines))
    groups = list(dict.fromkeys(line.group for line in lines))
    units = list(dict.fromkeys(line.unit for line in lines))
    pens = dict(zip(columns, column_pens(columns), strict=True))
    named = len(columns) > 1
    by_column = [line.drawn_as(name_of(line.column) * named, pens[line.column]) for line in lines]
    if len(groups) == 1:
        return [Panel("", [line for line in by_column if line.unit == unit]) for unit in units]
    few = len(groups) <= max(3, len(columns)) and not any(line.is_level for line in lines)
    if named and few and len(units) == 1:
        return [Panel(name, [line for line in by_column if line.group == name]) for name in groups]
    group_pens = _group_pens(lines)
    by_group = [line.drawn_as(line.group, group_pens[line.group]) for line in lines]
    headed = named and len(units) == 1
    return [
        Panel(name_of(name) * headed, [line for line in by_group if line.column == name])
        for name in columns
    ]


def _group_pens(lines: list[Line]) -> dict[str, Pen]:
    """Lines of reference are grey, and leave the colours to the curves."""
    curves = dict.fromkeys(line.group for line in lines if not line.is_level)
    levels = dict.fromkeys(line.group for line in lines if line.is_level)
    pens = {name: grey_pen(i) for i, name in enumerate(levels)}
    return pens | {name: pen(i) for i, name in enumerate(curves)}


def _scale(results: Results, series: Series) -> Scale:
    column = Table.concatenate(Table(x=line.x) for line in series.lines)["x"]
    if series.x != "epoch":
        return Scale.of(column)
    points = [(line, marks.lowest_point(results, line)) for line in series.lines]
    best = [line.x[point] for line, point in points if point is not None]
    early = bool(best) and np.median(best) < _EARLY * np.nanmax(column)
    return Scale.of(column, log=early and len(np.unique(column)) > 10)


def _range(series: Series, panel: Panel, spec: Figure, *, bars: bool) -> Range:
    """Panels in one unit share a range, and `limits` is for the first unit."""
    unit = panel.lines[0].unit
    lines = [line for line in series.lines if line.unit == unit]
    if spec.limits and unit == series.lines[0].unit:
        return Range.given(spec.limits)
    if bars:
        return range_of(lines).grounded().widened(0, 0.08)
    return range_of(lines).widened(0.07 * (len({line.group for line in lines}) > 1), 0)


def _frame(
    axes: Axes, results: Results, series: Series, panel: Panel, scale: Scale, *, outer: bool
) -> None:
    scale.along_x(axes, panel_width(axes) - 70)
    axes.grid(axis="y")
    set_heading(axes, panel.heading)
    x = "" if series.x == "variant" else notation(axis_label(series.x))
    set_labels(axes, x, _y_label(results, series, panel), outer=outer)


def _y_label(results: Results, series: Series, panel: Panel) -> str:
    line, errors = panel.lines[0], results.summary["errors"]
    error = _ERROR_NAMES.get(errors[0], "Error") if len(errors) == 1 else "Error"
    alike = series.lines if panel.heading else panel.lines
    if len({other.column for other in alike}) > 1:
        return error if line.is_error else "Ratio"
    if line.column in COLUMN_PENS:
        return f"{error}, {name_of(line.column)}"
    return notation(axis_label(line.column))


def _stages(results: Results, series: Series) -> list[Hypothesis]:
    """Beside a single run of training: its fit at the chosen epoch and at the last."""
    kinds = [figure.get("type") for figure in results.config.get("figures") or ()]
    single = len({line.group for line in series.lines}) == 1
    if series.x != "epoch" or not single or not results.fits.size or "fits" in kinds:
        return []
    line, saved = series.lines[0], Saved(results, results.fits)
    ranked = [marks.lowest_point(results, other) for other in series.lines]
    chosen = marks.chosen_point(results, line, "epoch")
    points = {"Last": len(line.x) - 1}
    if chosen is not None:
        points = {"Chosen": chosen} | points
    elif best := [point for point in ranked if point is not None]:
        points = {"Best": best[0]} | points
    stages = []
    for name, point in points.items():
        row = line.rows.row(point)
        own = saved.points.where(**{key: row[key] for key in results.axes})
        if own.size:
            stages.append(saved.hypothesis(own, f"{name}: epoch {row['epoch']:.0f}"))
    return stages
