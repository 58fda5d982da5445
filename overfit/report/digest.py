"""The short tables that sum up a run, for the terminal and the page."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from overfit.core.table import Table, show
from overfit.report.numbers import evenly, with_error
from overfit.results.results import Results

_MOST_ROWS = 16
_MOST_AROUND = 12  # rows for one best point, if its line is too long to show whole
_MEASURES = ("lambda", "ein", "eval", "bias", "variance", "eout", "eout_diff")

_Row = dict[str, Any]


@dataclass(frozen=True)
class Digest:
    caption: str
    headers: list[str]
    rows: list[tuple[list[str], bool]]  # the cells, and whether the row is the best of its kind
    labels: int  # how many columns name the row, before those that measure it


def headline(results: Results) -> str:
    summary, count = results.summary, results.summary["trials"]
    trials = "1 trial" if count == 1 else f"{count:,} trials"
    if summary["given_rows"]:
        trials = "The given rows" if count == 1 else f"{count:,} repeats on the given rows"
    error = " and ".join(summary["errors"]).replace("_", "-")
    return f"{trials}, seed {summary['seed']}. Error: {error}; ± is one standard error."


def around_the_best(results: Results) -> Digest:
    """Each condition's best point, among as many of its rivals as there is room for."""
    curves, bests = results.curves, results.summary["best"]
    measures = [name for name in _MEASURES if name not in results.axes]
    if not bests or len(curves.groups(results.conditions)) == curves.size:
        rows = _outline(results, curves)
        return _digest(results, _counted("Errors", len(rows), curves.size), rows, [], measures)
    error = _header(results, results.summary["ranked_by"])
    if len(bests) > _MOST_ROWS // 2:
        winners = results.best_of_each(curves, results.conditions)
        rows = _outline(results, winners)
        choice = " and ".join(_header(results, name) for name in results.candidates)
        caption = _counted(f"At the {choice} with the lowest {error}", len(rows), winners.size)
        return _digest(results, caption, rows, [], measures)
    groups = [_rivals(results, best, _MOST_ROWS // len(bests)) for best in bests]
    marked = [best for best, rivals in zip(bests, groups, strict=True) if len(rivals) > 1]
    rows = [row for rivals in groups for row in rivals]
    return _digest(results, f"* marks the lowest {error}", rows, marked, measures)


def choices(results: Results) -> Digest:
    """What validation chose, and how that choice did."""
    selection = results.selection
    rows = evenly(selection.rows(), _MOST_ROWS)
    finals = [row for row in rows if row.get("chosen") not in (None, row.get("variant"))]
    for row in finals:
        row["variant"] = f"{row['variant']}: {row['chosen']}"
    chose = results.candidates or finals
    caption = "What validation chose, and the errors of that choice" if chose else "Validation"
    caption = _counted(caption, len(rows), selection.size)
    return _digest(results, caption, rows, finals, ["eval", "nested", "eout"])


def _outline(results: Results, rows: Table) -> list[_Row]:
    """Evenly many rows. Along a single key, the peak replaces the inner one nearest to it."""
    shown = evenly(range(rows.size), _MOST_ROWS)
    if len(rows.varying(results.conditions)) == 1:
        for peak in {*_peak(results, rows)} - {*shown}:
            shown[min(range(1, len(shown) - 1), key=lambda i: abs(shown[i] - peak))] = peak
    return [rows.row(i) for i in shown]


def _rivals(results: Results, best: _Row, room: int) -> list[_Row]:
    """Along the longest candidate axis: the next points, the peak, the ends, and some between."""
    own = results.curves.where(**{name: best[name] for name in results.conditions})
    points = results.swept(own)
    place = points.row(results.lowest(own))
    axis = max(results.candidates, key=lambda name: len(points.levels(name)))
    on_line = points.matches({name: place[name] for name in results.candidates if name != axis})
    line = own.take(on_line)
    if line.size <= room:
        return line.rows()
    here = int(points.take(on_line).matches({axis: place[axis]}).argmax())
    step = max(2, line.size // 10)
    wanted = [here, *_peak(results, line), here - 1, here + 1, line.size - 1, 0]
    wanted += [here - step, here + step, *evenly(range(line.size), 6)]
    shown = [i for i in dict.fromkeys(wanted) if 0 <= i < line.size][: min(room, _MOST_AROUND)]
    return [line.row(i) for i in sorted(shown)]


@np.errstate(invalid="ignore")
def _peak(results: Results, line: Table) -> list[int]:
    """The row that stands highest above the valleys on both its sides, if it is a real hump."""
    errors = line[results.summary["ranked_by"]]
    valleys = np.fmax(np.fmin.accumulate(errors), np.fmin.accumulate(errors[::-1])[::-1])
    rises = np.nan_to_num(errors - valleys)
    top = int(rises.argmax())
    return [top] if rises[top] > 0.1 * valleys[top] + results.summary["tie"] else []


def _digest(
    results: Results, caption: str, rows: list[_Row], marked: list[_Row], measures: list[str]
) -> Digest:
    if any(row["unstable"] for row in rows):
        caption += ". ~ marks a mean that rare trials dominate"
        measures = [*measures, "eout_median"]
    axes, measures = _with_values(results.axes, rows), _with_values(measures, rows)

    def cells(row: _Row) -> list[str]:
        gap = "no fit" if all(row[name] is None for name in ("ein", "eval", "eout")) else ""
        settings = ["" if row[name] is None else show(row[name]) for name in axes]
        measured = [_measured(row, name) or gap for name in measures]
        return ["*" if row in marked else "", *settings, *measured]

    headers = ["", *(_header(results, name) for name in axes + measures)]
    return Digest(caption, headers, [(cells(row), row in marked) for row in rows], 1 + len(axes))


def _with_values(names: list[str], rows: list[_Row]) -> list[str]:
    return [name for name in names if any(row.get(name) is not None for row in rows)]


def _header(results: Results, name: str) -> str:
    return results.label(name).replace("E_", "E")


def _measured(row: _Row, name: str) -> str:
    mark = "~ " if name == "eout" and row["unstable"] else ""
    return mark + with_error(row[name], row.get(f"{name}_se"))


def _counted(caption: str, shown: int, total: int) -> str:
    return caption if shown == total else f"{caption} ({shown} of {total:,} shown)"
