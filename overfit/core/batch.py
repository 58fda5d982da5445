"""Rows of data, for many trials at once.

Shapes throughout the package: T trials, N training rows, M other rows, d inputs, p features,
R outputs and K points of a path. The outputs are either the classes of one target or several
numeric targets that share their inputs, such as one for each noise level.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

COPIES = 3  # of its rows that a trial holds: as drawn, shuffled, and inside an outer fold


@dataclass(frozen=True)
class Batch:
    """T data sets of N rows. Arrays may be read-only views, so never write to them.

    The targets are y = parts @ mix. Keeping the parts (signal and noise, say) apart lets a
    least-squares fit handle dozens of noise levels for the price of two columns.
    Classes are coded ±1: one column for two classes, otherwise one for each class.
    """

    x: Array  # (T, N, d)
    parts: Array  # (T, N, B)
    mix: Array | None = None  # (B, R); None when the parts are the targets
    groups: Array | None = None  # (T, N) whole numbers; rows of one group are never split
    times: Array | None = None  # (T, N) ranks in time; equal times have equal ranks

    @cached_property
    def y(self) -> Array:
        """The targets, (T, N, R)."""
        return self.parts if self.mix is None else self.parts @ self.mix

    @property
    def trials(self) -> int:
        return self.x.shape[0]

    @property
    def rows(self) -> int:
        return self.x.shape[1]

    def take(self, rows: slice | Array) -> Self:
        """Some rows: the same for every trial (a slice, or (n,)), or each trial's own (T, n)."""
        own = isinstance(rows, np.ndarray) and rows.ndim == 2
        index = (np.arange(self.trials)[:, None] if own else slice(None), rows)
        return replace(self, **{name: array[index] for name, array in self._by_row().items()})

    @classmethod
    def stack(cls, batches: Sequence[Self]) -> Self:
        """Batches with equally many rows, as one batch of more trials."""
        first = batches[0]
        if len(batches) == 1:
            return first
        joined: dict[str, Any] = {
            name: np.concatenate([getattr(batch, name) for batch in batches])
            for name in first._by_row()
        }
        return replace(first, **joined)

    def _by_row(self) -> dict[str, Any]:
        arrays = {"x": self.x, "parts": self.parts, "groups": self.groups, "times": self.times}
        return {name: array for name, array in arrays.items() if array is not None}


@dataclass(frozen=True)
class Fold:
    """A range of rows to hold out, and the rows that may be trained on meanwhile."""

    start: int
    stop: int
    end: int  # training uses the rows before `start` and those from `stop` up to here

    @property
    def held(self) -> slice:
        return slice(self.start, self.stop)

    @property
    def train(self) -> Array:
        return np.r_[: self.start, self.stop : self.end]

    @property
    def train_size(self) -> int:
        return self.start + self.end - self.stop


@dataclass(frozen=True)
class TestSet:
    """What Eout is measured on: Σ weights · error(g(x), y) + missed + noise.

    The first axis of each array is T, or 1 where all trials share it.
    """

    x: Array  # (T, M, d)
    y: Array  # (T, M, R)
    weights: Array | None = None  # (M,), summing to 1; None for a sample of rows
    missed: Array | float = 0.0  # (T, R): mean square of the part of the target that y leaves out
    noise: Array | float = 0.0  # (R,): the noise variance
    groups: Array | None = None  # (T, M), each group's rows together
    times: Array | None = None  # (T, M)
