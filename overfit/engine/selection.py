"""Which points are compared: each trial's choice by its own validation errors, and baselines."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from overfit.config import keys
from overfit.config.schema import BEST
from overfit.config.variants import Variant
from overfit.core.batch import Array
from overfit.core.errors import InputError
from overfit.core.ranking import Simpler, first_best, simplest_first
from overfit.core.table import Table
from overfit.engine.job import Job


@dataclass(frozen=True, eq=False)
class Candidates:
    """The points that one variant chooses among under one condition."""

    points: Array  # from simple to complex
    # Under the one-standard-error rule, a number for each point. The rule moves only between
    # points with the same number, which differ only along axes whose simpler end is known.
    lines: Array | None = None


@dataclass(frozen=True)
class Rivals:
    """Variants under one condition: the one with the lowest validation error brings its choice."""

    name: str
    entrants: tuple[int, ...]  # numbers of `Candidates`


@dataclass(frozen=True, eq=False)
class Choice:
    """The one point that stands for some others."""

    point: int | None  # None if they all failed
    among: Array
    variant: str | None = None  # the name of `Rivals`


@dataclass(frozen=True, eq=False)
class Selection:
    """The C choices that each trial makes: one for each of `candidates`, then of `rivals`."""

    candidates: list[Candidates]
    rivals: list[Rivals]
    tie: float  # errors this close are equal
    notes: list[str] = field(default_factory=list)

    @classmethod
    def among(cls, jobs: Sequence[Job], points: Table, simpler: Simpler, tie: float) -> Self:
        paths: dict[tuple[str, str], list[Array]] = {}  # by variant and condition
        one_se = {}
        for job in jobs:
            if validation := job.setup.validation:
                for (_, data), path in zip(job.targets, job.points, strict=True):
                    key = str(job.variant), repr((data, validation, job.setup.error))
                    paths.setdefault(key, []).append(path[job.learner.axis.eligible])
                    one_se[key] = validation.rule == "one_se"

        candidates: list[Candidates] = []
        unordered: dict[str, None] = {}
        conditions: dict[str, dict[str, int]] = {}
        for number, key in enumerate(sorted(paths, key=lambda key: paths[key][0][0])):
            own = np.sort(np.concatenate(paths[key]))
            own = own[simplest_first(points.take(own), simpler)] if simpler else own
            lines = None
            if one_se[key]:
                lines, unknown = _lines(points.take(own), simpler, len(own))
                unordered |= dict.fromkeys(unknown)
            candidates.append(Candidates(own, lines))
            conditions.setdefault(key[1], {})[key[0]] = number

        groups = [group for group in conditions.values() if len(group) > 1]
        names = [
            BEST if list(g) == list(groups[0]) else f"{BEST} of {', '.join(g)}" for g in groups
        ]
        rivals = [Rivals(name, tuple(g.values())) for name, g in zip(names, groups, strict=True)]
        note = "Neither end of {} is known to be simpler, so one_se takes its lowest error."
        return cls(candidates, rivals, tie, [note.format(name) for name in unordered])

    def __len__(self) -> int:
        return len(self.candidates) + len(self.rivals)

    def choose(self, errors: Array, slack: Array) -> Array:
        """The points (T, C), from validation errors (T, P) and their standard errors `slack`."""
        trials = np.arange(len(errors))
        picks = np.empty((len(errors), len(self)), np.intp)
        lowest = np.empty((len(errors), len(self.candidates)))
        for c, candidates in enumerate(self.candidates):
            own = errors[:, candidates.points]
            best = first_best(own, self.tie)
            picks[:, c], lowest[:, c] = candidates.points[best], own[trials, best]
            if (lines := candidates.lines) is not None:
                allowed = self.tie + np.nan_to_num(slack[trials, picks[:, c]])[:, None]
                in_line = np.where(lines == lines[best, None], own, np.nan)
                picks[:, c] = candidates.points[first_best(in_line, allowed)]
        for c, rivals in enumerate(self.rivals, len(self.candidates)):
            entrants = np.array(rivals.entrants)
            picks[:, c] = picks[trials, entrants[first_best(lowest[:, entrants], self.tie)]]
        return picks

    def usual(self, wins: Array, points: Table, axes: Sequence[str]) -> list[Choice]:
        """The C usual choices, from how often each point won among candidates and among rivals."""
        choices = [
            Choice(_usual(points, axes, c.points, wins[0]), c.points) for c in self.candidates
        ]
        for rivals in self.rivals:
            entrants = [choices[entrant] for entrant in rivals.entrants]
            usual = max(entrants, key=lambda entrant: wins[1, entrant.among].sum())
            among = np.concatenate([entrant.among for entrant in entrants])
            choices.append(Choice(usual.point, among, rivals.name))
        return choices

    def undefeated(self, choices: Sequence[Choice]) -> list[int]:
        """The numbers of the `candidates` that had no rivals, or beat them."""
        lost = {
            entrant
            for rivals, winner in zip(self.rivals, choices[len(self.candidates) :], strict=True)
            for entrant in rivals.entrants
            if choices[entrant].point != winner.point
        }
        return [number for number in range(len(self.candidates)) if number not in lost]


def _lines(points: Table, simpler: Simpler, size: int) -> tuple[Array, list[str]]:
    """A number for each combination of the axes that have no simpler end, and those axes."""
    unknown = [
        name
        for name, end in simpler.items()
        if (end is None or points[name].dtype.kind not in "if") and len(points.groups([name])) > 1
    ]
    lines = np.zeros(size, int)
    for number, rows in enumerate(points.groups(unknown).values()):
        lines[rows] = number
    return lines, unknown


def _usual(points: Table, axes: Sequence[str], among: Array, wins: Array) -> int | None:
    """The point with each key's usual value: a number's lower median, else the most frequent.

    Where no point has all of them, the nearest in the later keys stands in.
    """
    counts, own = wins[among], points.take(among)
    if not counts.any():
        return None
    left = np.arange(len(among))
    for name in axes:
        distance = _distance_from_usual(own, name, counts)[left]
        left = left[distance == distance.min()]
    return int(among[left[0]])


def _distance_from_usual(points: Table, name: str, counts: Array) -> Array:
    values = points[name]
    if values.dtype.kind not in "if":
        usual = max(points.groups([name]).values(), key=lambda rows: counts[rows].sum())
        return ~np.isin(np.arange(len(values)), usual)
    order = np.argsort(values, kind="stable")
    median = values[order[np.searchsorted(counts[order].cumsum(), counts.sum() / 2)]]
    # An empty value, such as no max_depth, is a value like any other.
    return np.where(
        np.isnan(values) & np.isnan(median), 0, np.nan_to_num(abs(values - median), nan=np.inf)
    )


def find_baseline(at: dict[str, Any], points: Table, jobs: Mapping[Variant, list[Job]]) -> Array:
    """For each point, the one with the values `at` that agrees on its other axes, or −1."""
    wanted = points.matches(at)
    if not wanted.any():
        raise InputError("No point of the sweep has these values. Choose some that do.", "baseline")
    baseline = np.full(points.size, -1)
    for variant, own in jobs.items():
        steps = {str(job.learner.axis.key) for job in own if job.learner.axis.stepwise}
        axes = [*map(keys.column, variant.axes), *steps]
        inside = points.matches({"variant": variant.name} if variant.name else {})
        # Unless the baseline names a variant, each variant has its own.
        served = inside | ("variant" in at)
        for rows in points.groups([axis for axis in axes if axis not in at]).values():
            if len(found := rows[wanted[rows] & inside[rows]]):
                baseline[rows[served[rows]]] = found[0]
    return baseline
