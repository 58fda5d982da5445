"""The tables that show the hypotheses themselves: weights, fits, points and contours."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from overfit.core.batch import Array
from overfit.core.layout import decode_classes
from overfit.core.table import Table
from overfit.engine.evaluate import Evaluation
from overfit.engine.job import Job
from overfit.engine.plan import Plan
from overfit.engine.record import Recording, recorded_points
from overfit.engine.run import Totals
from overfit.models.contours import has_contours, surface

_WEIGHT_ROWS = 100_000
_NETWORK_WEIGHT_ROWS = 20_000
_FIT_ROWS = 30_000
_FIT_CELLS = 100_000
_POINT_ROWS = 2_000
_CONTOUR_JOBS = 200

_Columns = dict[str, Array]


@dataclass(frozen=True)
class _Recorded:
    """One point, and where its job's recordings have it."""

    point: int
    job: Job
    recordings: dict[str, Recording]
    target: int
    step: int

    def of(self, values: Array) -> Array:
        return values[..., self.target, self.step]


class Hypotheses:
    """Past a table's size, it has the `favourites` and an even selection of the other points."""

    def __init__(self, plan: Plan, totals: Totals, favourites: Array) -> None:
        self._plan, self._favourites = plan, favourites
        self._recordings: dict[Job, dict[str, Recording]] = {}
        for (number, kind), recording in totals.recordings.items():
            self._recordings.setdefault(plan.all_jobs[number], {})[kind] = recording
        self._target = lru_cache(maxsize=1000)(self._first_target)

    def weights(self) -> Table:
        # Few will read a network's weights one by one.
        networks = any(job.setup.model.layers for job in self._plan.all_jobs)
        points = self._listed("weights", _NETWORK_WEIGHT_ROWS if networks else _WEIGHT_ROWS)
        return self._table((one.point, _weights(one)) for one in points)

    def fits(self) -> Table:
        rows = sum(one.recordings["fits"].first.shape[1] for one in self._drawn)
        fan = max(1, _FIT_CELLS // max(rows, 1))
        return self._table((one.point, self._fits(one, fan)) for one in self._drawn)

    def points(self) -> Table:
        """The first trial's rows under each condition that has fits."""
        drawn, conditions = self._drawn, self._plan.conditions
        listed = self._plan.points.take([one.point for one in drawn])
        firsts = [drawn[rows[0]] for rows in listed.groups(conditions).values()] or drawn[:1]
        return self._table(((one.point, self._rows(one)) for one in firsts), conditions)

    def contours(self) -> Table:
        rows = {}
        for job in self._plan.all_jobs[:_CONTOUR_JOBS]:
            if has_contours(job.learner):
                first = self._first_trial(job)
                train = first.training_rows(*first.split(first.draw.batch))
                for target, path in enumerate(job.points[:_CONTOUR_JOBS]):
                    rows[path[0]] = Table.from_rows([surface(job.learner, train, target)])
        shared = [name for name in self._plan.points if name not in ("lambda", "budget")]
        return self._table(sorted(rows.items()), shared)

    @cached_property
    def _drawn(self) -> list[_Recorded]:
        return self._listed("fits", _FIT_ROWS)

    def _listed(self, kind: str, rows: int) -> list[_Recorded]:
        """The points to write, in the sweep's order."""
        plan, found = self._plan, {}
        cost = np.zeros(plan.size, int)
        for job, recordings in self._recordings.items():
            if kind in recordings:
                points = job.points[:, recorded_points(job, plan.size)]
                cost[points] = recordings[kind].first.shape[1]
                for (target, step), point in np.ndenumerate(points):
                    found[point] = _Recorded(int(point), job, recordings, target, step)
        chosen = _thinned(plan.points, cost, rows, self._favourites)
        return [found[point] for point in np.flatnonzero(chosen)]

    def _first_trial(self, job: Job) -> Evaluation:
        return Evaluation(self._plan, job, range(1))

    def _first_target(self, job: Job) -> Array | None:
        target = self._first_trial(job).draw.target
        return None if target is None or job.grid is None else target(job.grid[None])[0]

    def _fits(self, one: _Recorded, fan: int) -> _Columns:
        fits, source = one.recordings["fits"], one.job.source
        assert one.job.grid is not None
        columns = {}
        if (target := self._target(one.job)) is not None:
            columns["target"] = target[:, one.target]
        if fits.moments.count > 1 and not source.random_target and not source.layout.classes:
            columns |= {"mean": one.of(fits.moments.mean), "sd": one.of(fits.moments.deviation)}
        if spread := one.recordings.get("spread"):
            columns["spread"] = one.of(spread.first[0])
        shown = one.of(fits.first[: 1 if source.random_target else fan])
        columns |= {f"fit_{i}": fit for i, fit in enumerate(shown, 1)}
        return {
            name: _rounded(values) for name, values in (_inputs(one.job.grid) | columns).items()
        }

    def _rows(self, one: _Recorded) -> _Columns:
        first = self._first_trial(one.job)
        batch, folds = first.split(first.draw.batch)
        role = np.full(batch.rows, "train", dtype=object)
        if len(folds) == 1:
            role[folds[0].held] = "validation"
        many_classes = one.job.source.layout.outputs > 1
        y = decode_classes(batch.y[0]) if many_classes else batch.y[0, :, one.target]
        assert one.job.grid is not None
        x = batch.x[0, :, : one.job.grid.shape[1]]
        complete = np.flatnonzero(~np.isnan(x).any(1))
        table = Table(_inputs(x) | {"y": y, "role": role})
        return table.take(complete[:: -(-batch.rows // _POINT_ROWS)])

    def _table(self, parts: Iterable[tuple[int, _Columns]], axes: list[str] | None = None) -> Table:
        """One table, with each point's swept values in front of its rows."""
        tables = {point: Table(columns) for point, columns in parts}
        if not tables:
            return Table()
        points = np.repeat(list(tables), [table.size for table in tables.values()])
        names = self._plan.points if axes is None else axes
        labels = {name: self._plan.points[name][points] for name in names}
        return Table(labels | Table.concatenate(tables.values()))


def _weights(one: _Recorded) -> _Columns:
    weights = one.recordings["weights"]
    columns = {"term": np.array(one.job.learner.terms, object), "weight": one.of(weights.first[0])}
    if scaled := one.recordings.get("scaled_weights"):
        columns["weight_scaled"] = one.of(scaled.first[0])
    columns["weight_mean"] = one.of(weights.moments.mean)
    error = one.of(weights.moments.standard_error)
    # Repeats on the same rows say nothing of how the weights would vary.
    columns["weight_mean_se"] = np.full_like(error, np.nan) if one.job.source.given else error
    return columns


def _thinned(points: Table, cost: Array, budget: int, favourites: Array) -> Array:
    """A mask of points whose cost is near the budget. The longest axis loses every other value."""
    chosen = cost > 0
    numeric = [values for values in points.values() if values.dtype.kind in "if"]
    while numeric and cost[chosen].sum() > budget:
        levels = [np.unique(values[chosen & ~np.isnan(values)]) for values in numeric]
        longest = int(np.argmax([len(found) for found in levels]))
        if len(levels[longest]) <= 1:
            break
        chosen &= ~np.isin(numeric[longest], levels[longest][-2::-2])
    affordable = cost[favourites].cumsum() <= max(budget, cost.max())
    chosen[favourites[affordable]] = True
    return chosen & (cost > 0)


def _inputs(x: Array) -> _Columns:
    return {"x": x[:, 0]} if x.shape[1] == 1 else {"x1": x[:, 0], "x2": x[:, 1]}


def _rounded(values: Array) -> Array:
    """To the digits that a picture needs, which halves the file: a millionth of its usual span."""
    values = values.astype(float)
    ordered = np.sort(values)
    span = ordered[len(values) * 3 // 4] - ordered[len(values) // 4]
    return values.round(6 - int(np.floor(np.log10(span)))) if 1e-15 < span < 1e15 else values
