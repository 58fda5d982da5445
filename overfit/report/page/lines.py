"""A sweep cut into lines, along each of which the slider can run."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from overfit.core.table import Table
from overfit.report.numbers import evenly
from overfit.report.page.sketches import Sketchbook
from overfit.results.results import Results

_MOST_POINTS = 2_400
_MOST_POINTS_ON_A_LINE = 150


@dataclass(frozen=True)
class Line:
    """Points of the sweep that differ in `axis` alone."""

    axis: str | None  # None for a point that stands by itself
    others: dict[str, Any]  # the values of the other axes
    rows: Table
    best: int
    sketched: list[int]  # the points whose hypothesis can be shown


def lines_of(results: Results, book: Sketchbook) -> list[Line]:
    """All of them, or evenly many if the page would grow too large."""
    lines = [
        _shortened(line)
        for rows in _variants(results)
        for line in _well_sketched(list(_lines(results, rows, book)))
    ]
    longest = max(line.rows.size for line in lines)
    return evenly(lines, _MOST_POINTS // longest)


def _variants(results: Results) -> list[Table]:
    """Each has axes of its own. If none has any, the slider runs over the variants themselves."""
    curves = results.swept(results.curves)
    groups = curves.groups(["variant"] if "variant" in curves else [])
    parts = [curves.take(rows) for rows in groups.values()]
    return parts if len(parts) < curves.size else [curves]


def _lines(results: Results, rows: Table, book: Sketchbook) -> Iterator[Line]:
    axis = _slider_axis(results, rows)
    others = [name for name in results.axes if name != axis]
    for values, members in rows.groups(others).items():
        line = rows.take(members)
        if axis and line.has_numbers(axis):
            line = line.take(np.argsort(line[axis], kind="stable"))
        sketched = [i for i, point in enumerate(line.rows()) if book.has(point)]
        fixed = {name: v for name, v in zip(others, values, strict=True) if v is not None}
        yield Line(axis, fixed, line, results.lowest(line), sketched)


def _slider_axis(results: Results, rows: Table) -> str | None:
    """Numbers before words, a real sweep before a pair, and then what regularizes."""

    def merit(name: str) -> tuple[bool, int, bool, int]:
        count, numeric = len(rows.groups([name])), rows.has_numbers(name)
        return numeric, min(count, 4), name in results.candidates, count

    return max(rows.varying(results.axes), key=merit, default=None)


def _well_sketched(lines: list[Line]) -> list[Line]:
    """A large sweep keeps its hypotheses on some lines only, and those are worth showing."""
    most = max(len(line.sketched) for line in lines)
    return [line for line in lines if 2 * len(line.sketched) >= most]


def _shortened(line: Line) -> Line:
    """Enough points to draw the errors by, those with a hypothesis to show, and the best."""
    if line.rows.size <= _MOST_POINTS_ON_A_LINE:
        return line
    spaced = evenly(range(line.rows.size), _MOST_POINTS_ON_A_LINE // 3)
    kept = sorted(
        {*spaced, *evenly(line.sketched, _MOST_POINTS_ON_A_LINE - len(spaced)), line.best}
    )
    sketched = set(line.sketched)
    return replace(
        line,
        rows=line.rows.take(kept),
        best=kept.index(line.best),
        sketched=[new for new, old in enumerate(kept) if old in sketched],
    )
