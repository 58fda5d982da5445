"""The points of a sweep whose hypotheses were saved, and a telling few among them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from overfit.config.schema import BEST, Figure
from overfit.core.table import Table
from overfit.report.figures import rows as picking
from overfit.report.figures.rows import has_values, pick, split, swept, varying
from overfit.report.figures.sheet import MOST_PANELS, Sheet
from overfit.report.figures.text import describe
from overfit.report.lookup import evenly
from overfit.results.results import Results

_FEW = 4


@dataclass(frozen=True)
class Hypothesis:
    """One point of the sweep."""

    name: str
    errors: dict[str, Any]  # its row of the curves
    rows: Table  # its rows of the fits or the weights


class Saved:
    """`points` are the rows of the curves that `table` has something on."""

    def __init__(self, results: Results, table: Table) -> None:
        self._results, self._table = results, table
        self._rows = table.groups(results.axes)
        groups = swept(results.curves).groups(results.axes)
        self.points = results.curves.take([groups[key][0] for key in self._rows if key in groups])

    def allowed(self, spec: Figure) -> Table:
        at = {name: value for name, value in spec.at.items() if name != "term"}
        return pick(self._results, self.points, at, spec.by or ())

    def rows_of(self, points: Table) -> Table:
        keys = swept(points).groups(self._results.axes)
        return self._table.take(np.concatenate([self._rows[key] for key in keys]))

    def hypothesis(self, point: Table, name: str) -> Hypothesis:
        return Hypothesis(name, point.row(0), self.rows_of(point))

    def few(self, sheet: Sheet, spec: Figure) -> list[Hypothesis]:
        """One for each value of the keys that the figure names, or else a sensible few."""
        results, points = self._results, self.allowed(spec)
        keys = _panel_keys(results, spec, points)
        points = representatives(results, points, keys)
        listed = all(name == "variant" or name in spec.at for name in keys)
        most = MOST_PANELS if listed or (spec.by and points.size <= 8) else _FEW
        points = _in_order(points.take(_thinned(results, points, most)), spec.at, keys)
        names = names_of(sheet, results, points)
        return [self.hypothesis(points.take([i]), name) for i, name in enumerate(names)]


def representatives(results: Results, points: Table, apart: Sequence[str]) -> Table:
    """For each combination of `apart`, the point that one would ship."""
    points = _under_one_condition(results, points, apart)
    numbered = Table(points | {"row": np.arange(points.size)})
    numbered["chosen"] = picking.chosen(results, points)
    return points.take([_shipped(results, rivals) for _, rivals in split(numbered, apart)])


def names_of(sheet: Sheet, results: Results, points: Table) -> list[str]:
    """What tells each point from the others. What they share goes under the title."""
    keys = swept(points)
    own = [name for name in results.axes if len(keys.groups([name])) > 1]
    sheet.note(describe({name: keys.row(0)[name] for name in results.axes if name not in own}))
    return [describe({name: row[name] for name in own}) for row in keys.rows()]


def _panel_keys(results: Results, spec: Figure, points: Table) -> list[str]:
    named = picking.named_keys(results, spec) + [name for name in results.axes if name == spec.x]
    if named:
        return list(dict.fromkeys([*varying(points, ["variant"]), *named]))
    longest = picking.longest_axis(results, points, [*results.conditions, "epoch"])
    wishes = ["variant", *([longest] if longest else results.candidates), *results.conditions]
    return varying(swept(points), wishes)[:1]


def _under_one_condition(results: Results, points: Table, apart: Sequence[str]) -> Table:
    """Panels are compared on the same data: of the conditions saved most fully, the middle one."""
    free = [name for name in results.conditions if name not in (*apart, "variant")]
    kept = []
    for _, own in split(points, varying(points, ["variant"])):
        groups = list(own.groups(free).values())
        most = max(map(len, groups))
        fullest = [rows for rows in groups if len(rows) == most]
        kept.append(own.take(fullest[len(fullest) // 2]))
    return Table.concatenate(kept)


def _shipped(results: Results, rivals: Table) -> int:
    """Validation's choice, or else the best at the last epoch."""
    if rivals["chosen"].any():
        rivals = rivals.take(rivals["chosen"])
    elif has_values(rivals, "epoch"):
        rivals = rivals.where(epoch=np.nanmax(rivals["epoch"]))
    return int(rivals["row"][picking.lowest(results, rivals)])


def _thinned(results: Results, points: Table, most: int) -> list[int]:
    """Evenly many, and the best in place of the inner one nearest to it."""
    kept, best = evenly(range(points.size), most), picking.lowest(results, points)
    if best not in kept:
        kept[min(range(1, len(kept) - 1), key=lambda i: abs(kept[i] - best))] = best
    return kept


def _in_order(points: Table, at: Mapping[str, Any], keys: list[str]) -> Table:
    """A list in `at` gives the order of its key's panels."""
    ranks = []
    for name in reversed(keys):
        wanted = at.get(name)
        listed = isinstance(wanted, list) and BEST not in wanted
        values = at[name] if listed else [None, *picking.levels(points, name)]
        ranks.append(np.argmax([points.matches({name: value}) for value in values], axis=0))
    return points.take(np.lexsort(ranks)) if ranks else points
