"""From a config to its plan. Whatever is wrong with it, short of fitting, comes out here."""

import os
from collections import ChainMap
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from overfit.config import keys
from overfit.config.document import Document
from overfit.config.resolved import flatten, resolved
from overfit.config.schema import Config
from overfit.config.setups import Setups, combinations
from overfit.config.values import AUTO, too_many_points
from overfit.config.variants import Variant, read_config
from overfit.core import limits
from overfit.core.batch import Array
from overfit.core.block import trait
from overfit.core.errors import InputError
from overfit.core.ranking import Simpler
from overfit.core.streams import Streams
from overfit.core.table import Table, cell, column
from overfit.engine import criteria  # noqa: F401  (it registers them)
from overfit.engine.job import Job, settle
from overfit.engine.metrics import Metric, Sweep, metrics_for
from overfit.engine.references import checked_references
from overfit.engine.selection import Selection, find_baseline
from overfit.models.filling import filled
from overfit.models.grid import auto_grid
from overfit.models.penalties import LAMBDA

_SCORES_IN_A_CHUNK = 700_000  # trials × points, within which a chunk may grow
_MOST_NUMBERS = 50_000_000  # in one chunk's scores


@dataclass(frozen=True, eq=False)
class Plan:
    """The P points of a sweep, the jobs that score them, and which are compared with which."""

    document: Document
    config: Config  # with `trials` filled in
    jobs: dict[Variant, list[Job]]
    points: Table  # a column for `variant` and for each swept key, in the sweep's order
    candidates: Simpler  # the columns that validation chooses among; the others are conditions
    metrics: dict[Job, list[Metric]]
    selection: Selection
    baseline: Array | None  # each point's baseline, or −1
    automatic: frozenset[str | None]  # the variants whose grid of λ is `auto`
    notes: list[str]
    tuned: bool = False  # whether `tune` chose the variants and their grids, and not the user

    @property
    def trials(self) -> int:
        return self.config.trials or 1

    @cached_property
    def size(self) -> int:
        """P. Without a sweep there is one point, though `points` has no column to hold it."""
        return sum(job.points.size for job in self.all_jobs)

    @property
    def conditions(self) -> list[str]:
        return [name for name in self.points if name not in self.candidates]

    @cached_property
    def all_jobs(self) -> list[Job]:
        return [job for jobs in self.jobs.values() for job in jobs]

    @property
    def pilot(self) -> Streams:
        """The first trial."""
        return Streams(self.config.seed, range(1))

    @cached_property
    def given(self) -> bool:
        """Whether the trials are repeats on the same rows."""
        return all(job.source.given for job in self.all_jobs)

    @cached_property
    def chunk(self) -> int:
        """Trials that are summed up together: 100, unless fits are tiny or scores very many."""
        paired = self.baseline is not None and (self.given or self.trials == 1)
        room = _MOST_NUMBERS // (self.size * (500 if paired else 25))
        if room < 100:
            return next((size for size in (50, 20, 10, 5, 2) if size <= room), 1)
        cheapest = min(job.batch_size for job in self.all_jobs)
        return max(100, min(cheapest, _SCORES_IN_A_CHUNK // self.size) // 100 * 100)

    @property
    def chunks(self) -> range:
        return range(-(-self.trials // self.chunk))

    def trials_of(self, chunk: int) -> range:
        return range(self.trials)[chunk * self.chunk : (chunk + 1) * self.chunk]

    @cached_property
    def sweep(self) -> Sweep:
        return Sweep.of(self.all_jobs)

    def locate(self, point: int) -> tuple[Job, int]:
        """The job that scores a point, and how far along its path the point lies."""
        job = next(job for job in self.all_jobs if point in job.points)
        return job, int((job.points == point).any(0).argmax())

    def resolved(self) -> dict[str, Any]:
        setups = {variant: [job.setup for job in jobs] for variant, jobs in self.jobs.items()}
        return resolved(self.config, setups)


def make_plan(document: Document, overrides: Mapping[str, Any]) -> Plan:
    """`overrides` are keys as `--set` takes them. Axes to add are named `sweep.KEY`."""
    given = {f"--set {key.removeprefix('sweep.')}": "override" for key in overrides}
    document = replace(document, places=document.places | given)
    config, variants = read_config(document, overrides)
    planner = _Planner(config, Setups(config, variants, document), rivals=len(variants) > 1)
    found = {}
    for variant in variants:
        with document.blame(variant.name):
            expanded = planner.with_grid(variant)
            found[expanded] = planner.jobs(expanded)
    jobs = _without_idle_keys(found, document)

    all_jobs = [job for own in jobs.values() for job in own]
    points, candidates = _list_points(jobs)
    with document.blame():
        metrics = {job: metrics_for(job, config) for job in all_jobs}
        config, notes = checked_references(config, points, metrics, candidates, overrides)
        baseline = find_baseline(config.baseline, points, jobs) if config.baseline else None
    selection = Selection.among(all_jobs, points, candidates, planner.tie)
    return Plan(
        document=document,
        config=config.filled(trials=_usual_trials(all_jobs)),
        jobs=jobs,
        points=points,
        candidates=candidates,
        metrics=metrics,
        selection=selection,
        baseline=baseline,
        automatic=frozenset(v.name for v in variants if v.axes.get(LAMBDA) == AUTO),
        notes=[*notes, *selection.notes],
    )


class _Planner:
    """Makes the jobs of one variant after another, and numbers their points as it goes."""

    def __init__(self, config: Config, setups: Setups, *, rivals: bool) -> None:
        self._config, self._setups, self._rivals = config, setups, rivals
        self._pilot, self._points = Streams(config.seed, range(1)), 0
        self._ties: list[float] = []

    @property
    def tie(self) -> float:
        """Errors this close are equal."""
        return min(filter(None, self._ties), default=0.0)

    def with_grid(self, variant: Variant) -> Variant:
        """With values for `lambda: auto`, wide enough for the ends of every other axis."""
        if variant.axes.get(LAMBDA) != AUTO:
            return variant
        ends = {key: _ends(axis) for key, axis in (variant.axes | {LAMBDA: [1.0]}).items()}
        ranges, densities = [], []
        for point in combinations(ends):
            setup = self._setups.at(variant, point)
            source = self._setups.source(setup)
            if LAMBDA not in setup.idle:
                job = self._job(variant, point, {})
                _, draw = settle(job, self._config, self._pilot, choice=False)
                batch = filled(draw.batch, source.gaps)[0]
                ranges.append(setup.model.lambda_range(setup, source, batch))
                # Each λ of a trained model costs a whole run. Only trials tell close ones apart.
                fine = source.synthetic and setup.model.loss == "squared"
                densities.append(2 if setup.training else 16 if fine else 8)
        grid = auto_grid(ranges, min(densities)) if ranges else [1.0]
        return replace(variant, axes=variant.axes | {LAMBDA: grid})

    def jobs(self, variant: Variant) -> list[Job]:
        """Walk the sweep, and make a job at each point that no earlier job has served."""
        axes = variant.axes
        listed = np.arange(np.prod([len(axis) for axis in axes.values()], dtype=int))
        listed = listed.reshape([len(axis) for axis in axes.values()])
        served, jobs, count = np.zeros(listed.shape, bool), [], self._points
        for index in np.ndindex(listed.shape):
            if served[index]:
                continue
            position = dict(zip(axes, index, strict=True))
            job = self._job(variant, {key: axes[key][i] for key, i in position.items()}, axes)
            # Along an axis that has no effect, one point stands for all.
            served[tuple(position[k] if k in job.held else slice(None) for k in axes)] = True
            jobs.append(self._settled(replace(job, points=_places(job, position, listed)), axes))
            if (count := count + jobs[-1].points.size) > limits.SWEEP_POINTS:
                raise too_many_points("training.check_every" if job.setup.training else "sweep")
        if "error" not in axes and len({job.setup.error for job in jobs}) > 1:
            message = "These points would be scored by different errors. Set one for all"
            raise InputError(f"{message}, such as misclassification.", "error")
        return self._numbered(jobs)

    def _job(self, variant: Variant, point: dict[str, Any], axes: Mapping[str, Any]) -> Job:
        """The learner takes what one fit can serve: its path, and perhaps several targets."""
        setup = self._setups.at(variant, point)
        source = self._setups.source(setup)
        learner = setup.learner(source, {k: v for k, v in axes.items() if k not in setup.idle})
        shared = {
            k: v for k, v in axes.items() if learner.targets > 1 and k in setup.data.target_keys
        }
        targets = [
            (own, self._setups.data_at(variant, point | own)) for own in combinations(shared)
        ]
        if shared:
            source = self._setups.source(setup, [data for _, data in targets])
        along = {*shared, learner.axis.key, *setup.idle}
        held = {key: value for key, value in point.items() if key not in along}
        return Job(setup, source, learner, variant.name, held, targets, np.zeros((0, 0), int))

    def _settled(self, job: Job, axes: Mapping[str, Any]) -> Job:
        choice = self._rivals or any(keys.is_candidate(k) and len(axes[k]) > 1 for k in job.held)
        job, draw = settle(job, self._config, self._pilot, choice=choice)
        # 1e-12 of the variance of y, or for a nearly constant y the square of its rounding.
        y = draw.batch.y[0]
        self._ties += (1e-12 * y.var(0) + 1e-26 * (y**2).mean(0)).tolist()
        return job

    def _numbered(self, jobs: list[Job]) -> list[Job]:
        """With their places in the sweep turned into rows of the table, by ranking them.

        Two networks at places 0 and 1, with three checkpoints each, come with [0, 0, 0] and
        [1, 1, 1], and leave with [0, 1, 2] and [3, 4, 5].
        """
        places = np.concatenate([job.points.ravel() for job in jobs])
        numbers = self._points + places.argsort(kind="stable").argsort()
        self._points += len(numbers)
        each = np.split(numbers, np.cumsum([job.points.size for job in jobs])[:-1])
        return [
            replace(job, points=own.reshape(job.points.shape))
            for job, own in zip(jobs, each, strict=True)
        ]


def _ends(axis: list[Any]) -> list[Any]:
    numeric = all(type(value) in (int, float) for value in axis)
    return sorted({min(axis), max(axis)}) if numeric else axis


def _places(job: Job, position: dict[str, int], listed: Array) -> Array:
    """Where in the sweep each of a job's points is listed, (G, K). Epochs share their place.

    Two degrees by three λ are listed as [[0, 1, 2], [3, 4, 5]]. The second degree's job has
    [[3, 4, 5]].
    """
    axis = job.learner.axis
    on_path = axis.key in position and axis.key not in job.setup.idle
    along = [*job.targets[0][0], *([axis.key] if on_path else [])]
    own = listed[tuple(slice(None) if key in along else i for key, i in position.items())]
    order = [key for key in position if key in along]
    by_target = own.transpose([order.index(str(key)) for key in along]).reshape(
        len(job.targets), -1
    )
    return np.broadcast_to(by_target, (len(job.targets), len(axis)))


def _without_idle_keys(
    jobs: dict[Variant, list[Job]], document: Document
) -> dict[Variant, list[Job]]:
    """A variant sheds the inherited keys that mean nothing to it. Other idle keys are errors."""
    used = {
        variant: {key for key in variant.named if any(key not in job.setup.idle for job in own)}
        for variant, own in jobs.items()
    }
    used_by_any = set().union(*used.values())
    for variant, own in jobs.items():
        with document.blame(variant.name):
            for key in variant.named:
                unset = variant.values.get(key, key) is None
                if not unset and key not in (used[variant] if key in variant.own else used_by_any):
                    raise InputError(own[0].setup.idle[key], key)
    return {variant.only(used[variant]): own for variant, own in jobs.items()}


def _list_points(jobs: dict[Variant, list[Job]]) -> tuple[Table, Simpler]:
    """The table of points, conditions first. A key that is not swept shows its value."""
    all_jobs = [job for own in jobs.values() for job in own]
    swept = list(dict.fromkeys(key for variant in jobs for key in variant.axes))
    steps = dict.fromkeys(str(j.learner.axis.key) for j in all_jobs if j.learner.axis.stepwise)
    conditions = ["variant"] if all_jobs[0].variant else []
    conditions += [key for key in swept if not keys.is_candidate(key)]
    candidates = [key for key in swept if keys.is_candidate(key)] + list(steps)

    rows = dict(row for job in all_jobs for row in _rows(job))
    columns = {
        keys.column(key): _column(key, [rows[point].get(key) for point in range(len(rows))])
        for key in conditions + candidates
    }
    simpler = {
        keys.column(k): "smaller" if k in steps else _simpler(k, all_jobs) for k in candidates
    }
    return Table(columns), simpler


def _rows(job: Job) -> Iterator[tuple[int, Mapping[str, Any]]]:
    fixed, axis = {"variant": job.variant} | flatten(job.setup) | job.held, job.learner.axis
    on_path = axis.stepwise or (axis.key in fixed and len(axis) > 1)
    for (target, _), points in zip(job.targets, job.points.tolist(), strict=True):
        for point, value in zip(points, axis.values, strict=True):
            yield point, ChainMap({str(axis.key): value} if on_path else {}, target, fixed)


def _column(key: str, values: list[Any]) -> Array:
    values = [cell(value) for value in values]
    if key in keys.FILES and any(values):
        folder = os.path.commonpath([Path(name).parent for name in filter(None, values)])
        values = [name and Path(name).relative_to(folder).as_posix() for name in values]
    return column(values)


def _simpler(key: str, jobs: list[Job]) -> str | None:
    if not key.startswith(keys.PARAMS):
        return trait(keys.every_key()[key], "simpler")
    ends = (job.setup.model.simpler(key.removeprefix(keys.PARAMS)) for job in jobs)
    return next(filter(None, ends), None)


def _usual_trials(jobs: list[Job]) -> int:
    if all(job.source.given for job in jobs):
        return 1
    return 20 if any(job.setup.training for job in jobs) else 1000
