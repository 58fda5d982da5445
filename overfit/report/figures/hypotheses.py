"""The points of a sweep whose fits or weights were saved, and a telling few among them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from overfit.config.schema import BEST
from overfit.core.table import Table
from overfit.report.figures.canvas import MOST_PANELS, Canvas
from overfit.report.numbers import evenly

_FEW = 4


@dataclass(frozen=True)
class Hypothesis:
    name: str
    point: Table  # its row of the curves
    rows: Table  # its rows of the fits or the weights


class SavedPoints:
    """`points` are the rows of the curves that `table` has something on."""

    def __init__(self, canvas: Canvas, table: Table) -> None:
        self._canvas, self._spec, self._results = canvas, canvas.spec, canvas.results
        results, self._table = canvas.results, table
        self._rows = results.swept(table).groups(results.axes)
        groups = results.swept(results.curves).groups(results.axes)
        self.points = results.curves.take([groups[key][0] for key in self._rows if key in groups])

    def allowed(self) -> Table:
        at = {name: value for name, value in self._spec.at.items() if name != "term"}
        return self._results.pick(self.points, at, self._spec.by or ())

    def rows_of(self, points: Table) -> Table:
        keys = self._results.swept(points).groups(self._results.axes)
        return self._table.take(np.concatenate([self._rows[key] for key in keys]))

    def one(self, point: Table, name: str) -> Hypothesis:
        return Hypothesis(name, point, self.rows_of(point))

    def few(self) -> list[Hypothesis]:
        """One for each value of the keys that the figure names, or else a sensible few."""
        spec, points = self._spec, self.allowed()
        keys = self._panel_keys(points)
        points = self.representatives(points, keys)
        listed = all(name == "variant" or name in spec.at for name in keys)
        most = MOST_PANELS if listed or (spec.by and points.size <= 8) else _FEW
        return self.named(self._in_order(self.thinned(points, most), keys))

    def named(self, points: Table) -> list[Hypothesis]:
        """By what tells each point from the others. What they share goes under the title."""
        canvas, axes, keys = self._canvas, self._results.axes, self._results.swept(points)
        own = [name for name in axes if len(keys.groups([name])) > 1]
        shared = {name: keys.row(0)[name] for name in axes if name not in own}
        canvas.note(canvas.describe(shared, renamed=False))
        names = [canvas.describe({name: row[name] for name in own}) for row in keys.rows()]
        return [self.one(points.take([i]), name) for i, name in enumerate(names)]

    def representatives(self, points: Table, apart: Sequence[str]) -> Table:
        """For each combination of `apart`: validation's choice, or the best at the last epoch."""
        results, found = self._results, []
        # Of rival candidates only one was chosen, and it must not be shown at another stage.
        fair = not points.varying([name for name in apart if name in results.candidates])
        for _, rivals in self._under_one_condition(points, apart).split(apart):
            if fair and (chosen := results.chosen(rivals)).any():
                rivals = rivals.take(chosen)
            elif rivals.has_numbers("epoch"):
                rivals = rivals.where(epoch=np.nanmax(rivals["epoch"]))
            found.append(rivals.take([results.lowest(rivals)]))
        return Table({name: np.concatenate([row[name] for row in found]) for name in points})

    def along(self, points: Table, key: str) -> Table:
        """One point for each value of the key, in order."""
        points = self.representatives(points, [key])
        return points.take(np.argsort(points[key], kind="stable"))

    def thinned(self, points: Table, most: int) -> Table:
        """Evenly many, and the best in place of the inner one nearest to it."""
        kept, best = evenly(range(points.size), most), self._results.lowest(points)
        if best not in kept:
            kept[min(range(1, len(kept) - 1), key=lambda i: abs(kept[i] - best))] = best
        return points.take(kept)

    def _panel_keys(self, points: Table) -> list[str]:
        results, spec = self._results, self._spec
        if named := [name for name in (*spec.apart, spec.x) if name and name in results.axes]:
            return list(dict.fromkeys([*points.varying(["variant"]), *named]))
        longest = results.longest_axis(points, [*results.conditions, "epoch"])
        wishes = ["variant", *([longest] if longest else results.candidates), *results.conditions]
        return results.swept(points).varying(wishes)[:1]

    def _under_one_condition(self, points: Table, apart: Sequence[str]) -> Table:
        """Panels are compared on the same data: of the conditions saved most fully, the middle."""
        free = [name for name in self._results.conditions if name not in (*apart, "variant")]
        kept = []
        for own in points.groups(points.varying(["variant"])).values():
            groups = list(points.take(own).groups(free).values())
            most = max(map(len, groups))
            fullest = [rows for rows in groups if len(rows) == most]
            kept.append(own[fullest[len(fullest) // 2]])
        return points.take(np.concatenate(kept))

    def _in_order(self, points: Table, keys: list[str]) -> Table:
        """A list in `at` gives the order of its key's panels."""
        ranks = []
        for name in reversed(keys):
            wanted = self._spec.at.get(name)
            if not isinstance(wanted, list) or BEST in wanted:
                wanted = [None, *points.levels(name)]
            ranks.append(np.argmax([points.matches({name: value}) for value in wanted], axis=0))
        return points.take(np.lexsort(ranks)) if ranks else points
