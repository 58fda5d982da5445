"""Means and error bars that merge piece by piece, in memory that does not grow with the pieces.

Each keeps its deviations from its own mean, so that a large offset costs no accuracy.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Self

import numpy as np

from overfit.core.batch import Array, Batch

PARTS = 64
_SUMS = 6
_DEALT = 2**16
_BLOCKS = 5

_QUANTILE_TRIALS = 10_000
_QUANTILE_NUMBERS = 25_000_000
_SHORTEST_TAIL = 20  # of 100 trials; on fewer the fit is mostly noise
_HEAVY = 0.5  # a Pareto tail of this shape or more has no variance
_SHARE = 0.01  # of the mean, below which a tail dominates nothing


@dataclass(frozen=True)
class Moments:
    """Over trials: the mean of each of some quantities, and the sum of squared deviations."""

    count: int
    mean: Array
    scatter: Array

    @classmethod
    def of(cls, values: Array) -> "Moments":
        """From (T, ...). Measured from the first trial, so that a constant comes out exact."""
        origin = np.where(np.isfinite(values[0]), values[0], 0.0).astype(float)
        deviations = values - origin
        shift = deviations.sum(0) / len(values)
        squares = np.einsum("t...,t...->...", deviations, deviations)
        return cls(len(values), origin + shift, np.maximum(squares - len(values) * shift**2, 0))

    def __add__(self, later: "Moments") -> "Moments":
        """Chan's update."""
        count = self.count + later.count
        gap = np.where(later.mean == self.mean, 0, later.mean - self.mean)
        scatter = self.scatter + later.scatter + gap**2 * (self.count * later.count / count)
        return Moments(count, self.mean + gap * (later.count / count), scatter)

    @cached_property
    def deviation(self) -> Array:
        """The standard deviation; NaN for a single trial."""
        return np.sqrt(self.scatter / (self.count - 1 or np.nan))

    @cached_property
    def standard_error(self) -> Array:
        return self.deviation / self.count**0.5


@dataclass(frozen=True)
class Tally:
    """Over held-out rows: each trial's mean error, with its standard error.

    The unit is what can be taken as independent: a row, a group, or a block of time. With S the
    total error of a unit, n its rows and r = S − n · mean, `sums` holds ΣS, Σr², Σrn, Σ1, Σn and
    Σn² along its second axis. For paired comparisons, the totals and the sizes of a few parts
    follow, among which the units are dealt.
    """

    sums: Array  # (T, 6 or 6 + 2·PARTS, ...)

    @classmethod
    def of(cls, totals: Array, units: Array, sizes: Array | None, paired: bool) -> Self:
        """From the totals (T, U, G, K), which it overwrites, of the units with these numbers.

        Without `sizes` (U,), each unit is one row.
        """
        trials, count, *points = totals.shape
        totals, n = totals.reshape(trials, count, -1), np.ones(count) if sizes is None else sizes
        sums = np.empty((trials, _SUMS + 2 * PARTS if paired else _SUMS, totals.shape[2]))
        if paired:
            member = (_deal()[units % _DEALT] == np.arange(PARTS)[:, None]).astype(float)
            sums[:, _SUMS : _SUMS + PARTS] = member @ totals
            sums[:, _SUMS + PARTS :] = (member @ n)[:, None]
        sums[:, 0] = np.ones(count) @ totals
        mean = sums[:, :1] / n.sum()
        totals -= mean if sizes is None else mean * sizes[:, None]
        sums[:, 1] = np.einsum("tuk,tuk->tk", totals, totals)
        sums[:, 2] = 0 if sizes is None else sizes @ totals
        sums[:, 3:_SUMS] = [[count], [n.sum()], [n @ n]]
        return cls(sums.reshape(trials, -1, *points))

    @classmethod
    def of_rows(cls, errors: Array, first_row: int, paired: bool) -> Self:
        """From errors (T, M, G, K), which it overwrites."""
        return cls.of(errors, np.arange(first_row, first_row + errors.shape[1]), None, paired)

    @classmethod
    def of_groups(cls, errors: Array, groups: Array, paired: bool) -> Self:
        """From errors (T, M, G, K), with the rows of each of the groups (M,) together."""
        starts = np.flatnonzero(np.diff(groups, prepend=groups[0] - 1))
        totals = np.add.reduceat(errors, starts, axis=1, dtype=float)
        return cls.of(totals, groups[starts], np.diff(starts, append=len(groups)), paired)

    @classmethod
    def of_blocks(cls, pieces: Iterable[tuple[slice, Array]], blocks: Array, paired: bool) -> Self:
        """From the errors of ranges of rows, among which each of the blocks (N,) may be spread."""
        units, totals, sizes = np.unique(blocks), np.zeros(1), np.zeros(1)
        for rows, errors in pieces:
            member = (units[:, None] == blocks[rows]).astype(float)
            totals = totals + member @ errors.reshape(*errors.shape[:2], -1)
            sizes = sizes + member.sum(1)
        return cls.of(totals.reshape(*totals.shape[:2], *errors.shape[2:]), units, sizes, paired)

    def __add__(self, other: "Tally") -> "Tally":
        """With other rows. Moving a mean by d adds 2d Σrn + d² Σn² to Σr², and d Σn² to Σrn."""
        both = Tally(self.sums + other.sums)
        mean = both.mean
        for part in (self, other):
            _, _, cross, _, rows, row_squares = part._columns
            moved = np.where(rows > 0, part.mean - mean, 0)
            both.sums[:, 1] += moved * (2 * cross + moved * row_squares)
            both.sums[:, 2] += moved * row_squares
        return both

    @property
    def paired(self) -> bool:
        return self.sums.shape[1] > _SUMS

    @property
    def mean(self) -> Array:
        return self.sums[:, 0] / self.sums[:, 4]

    @property
    def standard_error(self) -> Array:
        """√(U/(U − 1) · Σr²) / Σn over U units: for single rows, their deviation over √U."""
        _, scatter, _, units, rows, _ = self._columns
        return np.sqrt(scatter.clip(0) * units / np.where(units > 1, units - 1, np.nan)) / rows

    @property
    def influences(self) -> Array:
        """Each part's pull on the mean, (T, PARTS, ...).

        Their length is the standard error, and the length of the difference of two is the
        standard error of a paired difference.
        """
        totals, sizes = self.sums[:, _SUMS : _SUMS + PARTS], self.sums[:, _SUMS + PARTS :]
        used = (sizes > 0).sum(1, keepdims=True)
        correction = np.sqrt(used / np.where(used > 1, used - 1, np.nan))
        return (totals - sizes * self.mean[:, None]) / self.sums[:, 4:5] * correction

    @property
    def _columns(self) -> Array:
        return np.moveaxis(self.sums[:, :_SUMS], 1, 0)


@cache
def _deal() -> Array:
    """Each unit's part. Dealt in turn, the parts of a sorted table would be too much alike."""
    return np.r_[:PARTS, np.random.default_rng(0).integers(PARTS, size=_DEALT - PARTS)]


def time_blocks(times: Array | None, start: int = 0) -> Array | None:
    """Blocks (N,) of about equally many rows, of those from `start` on, if their times differ.

    Errors that are close in time are alike, for however long the series remembers. Only a few long
    blocks can be taken as independent without knowing how long that is.
    """
    if times is None:
        return None
    _, inverse, counts = np.unique(times[0, start:], return_inverse=True, return_counts=True)
    middles = counts.cumsum() - counts / 2
    blocks = (middles * _BLOCKS // len(inverse)).astype(int)[inverse]
    return np.pad(blocks, (start, 0), "edge") if len(counts) > 1 else None


def effective_units(rows: Batch) -> float:
    """How many equal units would weigh as these rows' own do: (Σn)²/Σn², after Kish."""
    units = time_blocks(rows.times)
    if units is None and rows.groups is not None:
        units = rows.groups[0]
    if units is None:
        return rows.rows
    sizes = np.unique(units, return_counts=True)[1]
    return float(sizes.sum() ** 2 / (sizes @ sizes))


def student(units: float, chance: float = 0.025) -> float:
    """The standard errors by which a mean of so many units errs upwards with this chance."""
    from scipy.special import stdtrit

    return -float(stdtrit(max(units - 1, 1), chance))


class Spread:
    """The quantiles of P quantities from the first trials, and their tails from all."""

    def __init__(self, trials: int, points: int, chunk: int) -> None:
        early = min(trials, _QUANTILE_TRIALS, _QUANTILE_NUMBERS // points)
        self._early = np.empty((points, early))
        self._tail = int(min(trials / 5, 3 * trials**0.5, 300))
        self._largest = np.empty((points, 3 * self._tail + 1 + 2 * chunk))
        self.seen = self._held = 0

    def add(self, values: Array) -> None:
        """One chunk's values, (T, P)."""
        room = self._early[:, self.seen : self.seen + len(values)]
        room[:] = values[: room.shape[1]].T
        self.seen += len(values)
        if self._held + len(values) > self._largest.shape[1]:
            self._largest[:, : self._tail + 1], self._held = self._top(), self._tail + 1
        self._largest[:, self._held : self._held + len(values)] = values.T
        self._held += len(values)

    def quantiles(self, *shares: float) -> list[Array]:
        """Interpolated linearly. A failed fit counts as worse than any other."""
        self._early.sort(axis=1)
        found = []
        for share in shares:
            position = share * (self._early.shape[1] - 1)
            low, high = self._early[:, int(position)], self._early[:, int(np.ceil(position))]
            found.append(low + (high - low) * (position % 1))
        return found

    def unstable(self, mean: Array, negligible: float) -> Array:
        """Where rare trials dominate the mean, because the tail is too heavy to have a variance."""
        if self._tail < _SHORTEST_TAIL:
            return np.zeros(len(mean), bool)
        top = np.sort(self._top(), axis=1)
        excess = top[:, 1:] - top[:, :1]
        distinct = (np.diff(top, axis=1) > 1e-12 * top[:, 1:]).mean(1) > 0.9
        matters = (excess.sum(1) / self.seen > _SHARE * mean) & (mean > negligible)
        # A short tail's shape is uncertain, so under 1,000 trials it must clear a higher bar.
        doubt = 3 * max(self._tail**-0.5 - 94**-0.5, 0)
        return (pareto_shape(excess) > _HEAVY + doubt) & distinct & matters

    def _top(self) -> Array:
        cut = self._held - self._tail - 1
        return np.partition(self._largest[:, : self._held], cut, axis=1)[:, cut:]


def pareto_shape(excess: Array) -> Array:
    """The shape ξ of a generalised Pareto tail, from sorted excesses (P, n) over a threshold.

    Zhang and Stephens (2009): with θ = −ξ/σ the best ξ is the mean of ln(1 − θx), and θ is its
    mean over a fixed grid, weighted by the profile likelihood.
    """
    n = excess.shape[1]
    size = 20 + int(n**0.5)
    x = excess / excess[:, [int(n / 4 + 0.5) - 1]]
    thetas = 1 / x[:, -1] + (1 - np.sqrt(size / (np.arange(size) + 0.5)))[:, None] / 3
    shapes = np.array([np.log(1 - theta[:, None] * x).mean(1) for theta in thetas])
    likelihood = n * (np.log(-thetas / shapes) - shapes - 1)
    weights = np.exp(likelihood - likelihood.max(0))
    theta = (weights * thetas).sum(0) / weights.sum(0)
    return np.log1p(-theta[:, None] * x).mean(1)
