"""A sweep cut into lines, along each of which the slider can run."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from overfit.core.table import Table
from overfit.report.numbers import evenly
from overfit.report.page.sketches import Sketchbook
from overfit.results.results import Results

_MOST_POINTS = 12_000
_MOST_POINTS_ON_A_LINE = 150
_ENOUGH_STOPS = 12


@dataclass(frozen=True)
class Line:
    """Points of the sweep that differ in `axis` alone."""

    axis: str | None  # None for a point that stands by itself
    others: dict[str, Any]  # the values of the other axes
    rows: Table
    best: int
    chosen: int | None  # the point that validation usually chose
    sketched: list[int]  # the points whose hypothesis can be shown

    @property
    def marked(self) -> list[int]:
        return [self.best] if self.chosen is None else [self.best, self.chosen]

    @property
    def stops(self) -> list[int]:
        """Where the slider rests: at the hypotheses if they are many, and always at the marks."""
        if len(self.sketched) < _ENOUGH_STOPS:
            return list(range(self.rows.size))
        return sorted({*self.sketched, *self.marked})


def lines_of(results: Results, book: Sketchbook) -> list[Line]:
    """All of them, unless the page would grow too large."""
    lines = [
        _shortened(line) for rows in _variants(results) for line in _lines(results, rows, book)
    ]
    while sum(line.rows.size for line in lines) > _MOST_POINTS and len(lines) > 1:
        lines = _halved(lines)
    return lines


def _variants(results: Results) -> list[Table]:
    """Each has axes of its own. If none has any, the slider runs over the variants themselves."""
    curves = Table(results.swept(results.curves) | {"chosen": results.chosen(results.curves)})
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
        chosen = next(iter(np.flatnonzero(line["chosen"]).tolist()), None)
        fixed = {name: v for name, v in zip(others, values, strict=True) if v is not None}
        yield Line(axis, fixed, line, results.lowest(line), chosen, sketched)


def _slider_axis(results: Results, rows: Table) -> str | None:
    """Numbers before words, a real sweep before a pair, and then what regularizes."""

    def merit(name: str) -> tuple[bool, int, bool, int]:
        count, numeric = len(rows.groups([name])), rows.has_numbers(name)
        return numeric, min(count, 4), name in results.candidates, count

    return max(rows.varying(results.axes), key=merit, default=None)


def _halved(lines: list[Line]) -> list[Line]:
    """Without every other value of the key that has most, so that any two values still meet."""
    others = Table.from_rows([line.others for line in lines])
    name = max(others, key=lambda name: len(others.levels(name)))
    dropped = set(others.levels(name)[1::2])
    return [line for line in lines if line.others.get(name) not in dropped]


def _shortened(line: Line) -> Line:
    """Enough points to draw the errors by, those with a hypothesis to show, and the marks."""
    if line.rows.size <= _MOST_POINTS_ON_A_LINE:
        return line
    spaced = evenly(range(line.rows.size), _MOST_POINTS_ON_A_LINE // 3)
    shown = evenly(line.sketched, _MOST_POINTS_ON_A_LINE - len(spaced))
    kept = sorted({*spaced, *shown, *line.marked})
    sketched = set(line.sketched)
    return replace(
        line,
        rows=line.rows.take(kept),
        best=kept.index(line.best),
        chosen=None if line.chosen is None else kept.index(line.chosen),
        sketched=[new for new, old in enumerate(kept) if old in sketched],
    )
