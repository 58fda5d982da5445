"""The numbers of a `curve`: which rows, which lines in which panel, and what is in view."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from overfit.core.batch import Array
from overfit.core.errors import InputError
from overfit.core.table import Table
from overfit.engine.metrics import ERROR
from overfit.report.figures.canvas import MOST_PANELS, Canvas
from overfit.report.figures.scales import View
from overfit.report.figures.style import Pen, grey_pen, pen, quantity_pens
from overfit.report.numbers import evenly
from overfit.results.results import Results

_MOST_CURVES = 10
_LOG_RATIO = 20  # between the usual large and the usual small value, to call for logarithms
_WILD = 6  # times the highest curve's median
_SMALL_BY_NATURE = ("ein", "eaug", "bias", "variance", "noise")
_ROUNDING = 1e-13  # of the largest value: what is smaller is 0


@dataclass(frozen=True)
class Curve:
    column: str  # or a formula
    group: str  # the values of the `by` keys
    rows: Table
    x: Array
    y: Array
    se: Array
    unstable: Array
    unit: str  # curves with the same one share an axis
    lowest: int | None  # the best point, if this is the error that ranks them
    chosen: int | None  # validation's usual choice, if it had one along this curve
    label: str = ""
    pen: Pen = field(default_factory=lambda: pen(0))

    @property
    def is_level(self) -> bool:
        """Whether it has no place on the x axis, and so is the same all along."""
        return self.x.dtype.kind == "f" and bool(np.isnan(self.x).all())

    @property
    def reach(self) -> Array:
        """The standard errors, without those of unstable means that would fill the panel."""
        vast = self.unstable & (self.se > np.abs(self.y) / 10)
        return np.where(vast, 0, np.nan_to_num(self.se))

    @property
    def trusted(self) -> Array:
        """Its stable values; if it has none, the lowest."""
        finite = np.isfinite(self.y)
        stable = self.y[finite & ~self.unstable]
        return stable if len(stable) else np.sort(self.y[finite])[:1]

    @property
    def is_steady(self) -> bool:
        """Whether it goes one way, but for its standard errors, and no step of it is a leap."""
        kept = np.isfinite(self.y) & ~self.unstable
        y, se = self.y[kept], self.reach[kept]
        if len(y) < 3:
            return False
        one_way = np.diff(y) * np.sign(y[-1] - y[0]) >= -2 * (se[1:] + se[:-1])
        return bool(one_way.all() and np.abs(np.diff(y)).max() < 0.8 * np.ptp(y))

    def within(self, low: float, high: float) -> "Curve":
        """The part that decides what is in view. A level is everywhere."""
        kept = ~((self.x < low) | (self.x > high))
        parts = {name: getattr(self, name)[kept] for name in ("x", "y", "se", "unstable")}
        return replace(self, rows=self.rows.take(kept), **parts)


@dataclass(frozen=True)
class Series:
    x: str
    key: str | None  # the swept key that x is, or is a formula of
    panels: list[tuple[str, list[Curve]]]  # each with its heading
    from_selection: bool

    @property
    def curves(self) -> list[Curve]:
        return [curve for _, curves in self.panels for curve in curves]

    @property
    def one_unit(self) -> bool:
        return len({curve.unit for curve in self.curves}) == 1

    @property
    def groups(self) -> list[str]:
        return list(dict.fromkeys(curve.group for curve in self.curves))


def find_series(canvas: Canvas) -> Series:
    results, spec = canvas.results, canvas.spec
    allowed = results.pick(results.curves, spec.at, spec.by or ())
    x = spec.x or _default_x(results, allowed, spec.by or [])
    key = key_behind(results, x, allowed, spec.by or ())
    by = [name for name in allowed.varying([*results.conditions, *spec.apart]) if name != key]
    if key is None and not allowed.varying(results.candidates):
        by = [name for name in by if name != results.longest_axis(allowed, spec.by or ())]
    from_selection = _reads_selection(canvas, key, by)
    rows = _selection(canvas) if from_selection else allowed
    if not Table(x=positions(results, x, rows)).levels("x"):
        raise InputError(f"These rows have no values of '{x}'. Choose another `x`.")

    groups = rows.split(by)
    shown = evenly(groups, _MOST_CURVES if spec.by or by == ["variant"] else 6)
    columns = spec.y or _default_y(results, rows, several=len(groups) > 1 and x != "variant")
    curves = [_curve(canvas, x, key, column, *group) for column in columns for group in shown]
    if not (curves := [curve for curve in curves if np.isfinite(curve.y).any()]):
        raise InputError(f"This run has no values of {', '.join(columns)}. Choose another `y`.")
    along = [key or results.longest_axis(own) for _, own in shown]
    note_unseen(canvas, allowed, [*along, *by], validated=from_selection)
    if len(shown) < len(groups):
        canvas.note(f"{len(shown)} of {len(groups)} lines")
    return Series(x, key, _arranged(canvas, curves)[:MOST_PANELS], from_selection)


def key_behind(results: Results, x: str, rows: Table, by: Sequence[str] = ()) -> str | None:
    """The swept key that x is, or is a formula of. None if x is measured."""
    if x.isidentifier() or x in rows:
        return x if x in results.axes else None
    used = results.uses(x, rows)
    if not {*used} <= {*results.axes}:
        return None
    return results.longest_axis(rows, [*by, *({*results.axes} - {*used})])


def positions(results: Results, x: str, rows: Table) -> Array:
    """Of a key, a column or a formula. Where a formula is undefined, as ln(0) is, there is none."""
    if x.isidentifier() or x in rows:
        return rows.get(x, np.full(rows.size, np.nan))
    values = results.measure(x, rows)
    return np.where(np.isfinite(values), values, np.nan)


def last_epoch(results: Results) -> dict[str, Any]:
    """As an `at`, if all training ends at the same one."""
    curves = results.curves
    if not curves.has_numbers("epoch"):
        return {}
    groups = curves.groups([name for name in results.axes if name != "epoch"]).values()
    last = {curves["epoch"][rows].max().item() for rows in groups} - {np.nan}
    return {"epoch": last.pop()} if len(last) == 1 else {}


def note_unseen(canvas: Canvas, rows: Table, shown: list[str | None], *, validated: bool) -> None:
    """Account for the keys that `at` pins, and those left to validation or taken at their best."""
    rows = canvas.results.swept(rows)
    hidden = [name for name in canvas.results.axes if name not in shown and rows.levels(name)]
    free = rows.varying(hidden)
    pinned = {name: rows.levels(name)[0] for name in hidden if name in canvas.spec.at.keys() - free}
    canvas.note(canvas.describe(pinned, renamed=False))
    if names := " and ".join(map(canvas.name, free)):
        how = "chosen by validation" + (", where there is a choice" if "variant" in shown else "")
        canvas.note(f"{names} {how}" if validated else f"at the best {names}")


def view_of(canvas: Canvas, curves: list[Curve], marks: Array) -> View:
    """Set by the stable values, which no wild one may stretch. `marks` are to be in view too."""
    results, kind = canvas.results, canvas.spec.yscale
    units = {results.unit(name) for one in curves for name in results.uses(one.column, one.rows)}
    # That Ein or the bias sinks toward 0 calls for no logarithms.
    leading = [one for one in curves if one.column not in _SMALL_BY_NATURE] or curves
    pooled = np.concatenate([one.trusted for one in leading])
    trends = np.concatenate([[], *(one.trusted for one in leading if one.is_steady)])
    small, large = np.quantile(pooled, [0.1, 0.75])
    # A level counts in full, though it is one value, and so does the top of a trend.
    large = max(large, *(np.median(one.trusted) for one in leading), trends.max(initial=0) / 2)
    spans_decades = pooled.min() >= 0 and large > _LOG_RATIO * small > _ROUNDING * large
    if kind == "log" or (not kind and spans_decades and not units <= {"count", "share"}):
        values = np.concatenate([marks, *(one.y for one in curves)])
        if not (values > 0).any():
            raise InputError("A logarithmic axis needs positive values. Make the scale `linear`.")
        return View.around(np.r_[trends, np.clip(values, small / 30, large * 300)], log=True)
    values = np.concatenate([one.y + side * one.reach for one in curves for side in (-1, 1)])
    values = values[np.isfinite(values)]
    usual = max(np.median(np.abs(one.trusted)) for one in curves)
    most = max(np.quantile(np.abs(one.trusted), 0.95) for one in curves)
    if ERROR in units and np.abs(values).max() > _WILD * usual > _ROUNDING * most:
        cap = min(1.3 * most, _WILD / 2 * usual)
        values = np.clip(values, -cap if min(one.trusted.min() for one in curves) < 0 else 0, cap)
    # A level is in view wherever it is; a curve of the user's only as far as it stays near.
    near = (np.abs(marks) < _WILD * most) | (len(np.unique(marks)) <= _MOST_CURVES)
    return View.around(np.r_[trends, values, marks[near]])


def _default_x(results: Results, rows: Table, by: list[str]) -> str:
    others = [name for name in (*rows.varying(results.axes), *results.axes) if name not in by]
    if x := results.longest_axis(rows, by) or next(iter(others), None):
        return x
    raise InputError("A curve needs a swept key for its x axis. Add a `sweep` or a `compare`.")


def _default_y(results: Results, rows: Table, *, several: bool) -> list[str]:
    if rows.has_numbers("bias"):
        parts = ["eout", "bias", "variance"]
        return [*parts, "noise"] if np.nanmax(rows["noise"]) > 0 else parts
    return [results.summary["ranked_by"]] if several else ["ein", "eval", "eout"]


def _reads_selection(canvas: Canvas, key: str | None, by: list[str]) -> bool:
    results, spec = canvas.results, canvas.spec
    if spec.in_ or (not spec.y and "bias" in results.curves):
        return spec.in_ == "selection"
    both = Table({name: np.zeros(0) for name in (*results.curves, *results.selection)})
    used = {name for text in spec.y or () for name in results.uses(text, both)}
    settled = key in results.conditions and not {*by, *spec.at} & {*results.candidates}
    usable = bool(results.selection.size and results.candidates) and used <= {*results.selection}
    return not used <= {*results.curves} or (settled and usable)


def _selection(canvas: Canvas) -> Table:
    """The winner among variants repeats one of them, so it comes only when asked for."""
    results = canvas.results
    if not results.selection.size:
        raise InputError("This run has no selection table. Add `validation`, or remove `in`.")
    at = {name: value for name, value in canvas.spec.at.items() if name in results.conditions}
    if "variant" in results.selection:
        at.setdefault("variant", results.curves.levels("variant"))
    return results.pick(results.selection, at)


def _curve(
    canvas: Canvas, x: str, key: str | None, column: str, at: dict[str, Any], rows: Table
) -> Curve:
    """One row for each x, in order. A measured x follows the key that moves it."""
    results, spec = canvas.results, canvas.spec
    along = key or results.longest_axis(rows)
    rows = results.best_of_each(rows, [along] if along else [])
    if along and rows.has_numbers(along):
        rows = rows.take(np.argsort(rows[along], kind="stable"))
    if Table(x=(places := positions(results, x, rows))).has_numbers("x"):
        rows, places = rows.take(np.isfinite(places)), places[np.isfinite(places)]
    y, se = results.measure(column, rows), results.standard_error(column, rows)
    # What is listed together shares an axis, unless it is plain columns in different units.
    plain = not spec.limits and {*(spec.y or ())} <= rows.keys()
    unit, unstable = results.unit(column) if plain else "", results.unstable(column, rows)
    # A lowest Ein is no achievement.
    ranks = column == results.summary["ranked_by"] != "ein" and rows.size > 1
    lowest, chosen = results.lowest(rows) if ranks else None, _chosen(results, rows, key)
    return Curve(column, canvas.describe(at), rows, places, y, se, unstable, unit, lowest, chosen)


def _chosen(results: Results, rows: Table, key: str | None) -> int | None:
    if "at_edge" in rows or not results.selection.size or rows.size < 2:
        return None
    along = [key] if key else rows.varying(results.candidates)
    fixed = [name for name in results.axes if name not in along and len(rows.groups([name])) == 1]
    for choice in results.selection.where(**{name: rows.row(0)[name] for name in fixed}).rows():
        here = rows.matches({name: choice[name] for name in along})
        # Without early stopping the last epoch is the only entrant, and so at no edge.
        if here.any() and not (key == "epoch" and here[-1] and not choice["at_edge"]):
            return int(here.argmax())
    return None


def _arranged(canvas: Canvas, curves: list[Curve]) -> list[tuple[str, list[Curve]]]:
    """Curves that differ in one way share a panel. If they differ in two, one way makes panels."""
    uses = {one.column: canvas.results.uses(one.column, one.rows) for one in curves}
    groups = list(dict.fromkeys(one.group for one in curves))
    levels = list(dict.fromkeys(one.group for one in curves if one.is_level))
    alike = len(uses) > 1 and len({one.unit for one in curves}) == 1
    by_column = len(groups) == 1 or (alike and len(groups) <= max(3, len(uses)) and not levels)
    # Levels are grey, and leave the colours to the curves.
    pens = {name: pen(i) for i, name in enumerate(name for name in groups if name not in levels)}
    pens |= {name: grey_pen(i) for i, name in enumerate(levels)}
    pens = quantity_pens(uses) if by_column else pens
    panels: dict[tuple[str, str], list[Curve]] = {}
    for one in curves:
        name = canvas.name(one.column) if len(uses) > 1 else ""
        if by_column:
            place = one.group if len(groups) > 1 else "", one.unit
            one = replace(one, label=name, pen=pens[one.column])
        else:
            place = name if alike else "", one.column
            one = replace(one, label=one.group, pen=pens[one.group])
        panels.setdefault(place, []).append(one)
    return [(heading, own) for (heading, _), own in panels.items()]
