"""The training rows of a linear model, reduced to their R factor where that saves work."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from overfit.core.batch import Array
from overfit.models.features import varies
from overfit.models.learner import WORKSPACE
from overfit.models.solvers.least_squares import r_factor


@dataclass(frozen=True)
class Rows:
    """The columns [1, raw features, parts of y], or any others with the same inner products."""

    table: Array  # (T, n, 1 + q + B)
    features: int  # q
    extremes: Array | None  # (T, 2, q): each feature's least and greatest value, if wanted

    @classmethod
    def of(cls, raw: Array, parts: Array, *, extremes: bool, reduce: bool) -> Self:
        trials, n, q = raw.shape
        width = 1 + q + parts.shape[2]
        # Long tables go piece by piece, so that no copy of the whole is made.
        step = max(WORKSPACE // (4 * width), 8 * width)
        if reduce and n > 2 * step:
            pieces = [slice(start, start + step) for start in range(0, n, step)]
            return cls.merge(
                [cls.of(raw[:, p], parts[:, p], extremes=extremes, reduce=True) for p in pieces]
            )
        # In the memory order of the features, which spares polynomials a transposition.
        table = np.empty_like(raw, shape=(trials, n, width))
        table[..., 0], table[..., 1 : 1 + q], table[..., 1 + q :] = 1, raw, parts
        ends = np.stack([raw.min(1), raw.max(1)], axis=1) if extremes else None
        if reduce and n > 2 * width:
            table = _centred_r_factor(table) if extremes else r_factor(table)
        return cls(table, q, ends)

    @classmethod
    def merge(cls, pieces: Sequence[Self]) -> Self:
        """The rows of all the pieces, as an R factor."""
        table = r_factor(np.concatenate([piece.table for piece in pieces], axis=1))
        if pieces[0].extremes is None:
            return cls(table, pieces[0].features, None)
        ends = np.concatenate([p.extremes for p in pieces if p.extremes is not None], axis=1)
        return cls(table, pieces[0].features, np.stack([ends.min(1), ends.max(1)], axis=1))

    @classmethod
    def stack(cls, pieces: Sequence[Self]) -> Self:
        """Pieces of one shape, as more trials."""
        ends = [piece.extremes for piece in pieces if piece.extremes is not None]
        table = np.concatenate([piece.table for piece in pieces])
        return cls(table, pieces[0].features, np.concatenate(ends) if ends else None)

    @property
    def ones(self) -> Array:
        return self.table[..., :1]

    @property
    def raw(self) -> Array:
        return self.table[..., 1 : 1 + self.features]

    @property
    def parts(self) -> Array:
        return self.table[..., 1 + self.features :]

    @property
    def varies(self) -> Array:
        """(T, 1, q): false for a constant column."""
        if self.extremes is None:
            return np.array(True)
        return varies(self.extremes[:, :1], self.extremes[:, 1:])


def without_each(pieces: Sequence[Rows], rest: Sequence[Rows] = ()) -> Iterator[Rows]:
    """For each of two or more pieces, all the others merged. Halving takes two merges a piece."""
    if len(pieces) == 1:
        yield rest[0]
        return
    half = len(pieces) // 2
    left, right = pieces[:half], pieces[half:]
    yield from without_each(left, [Rows.merge([*rest, *right])])
    yield from without_each(right, [Rows.merge([*rest, *left])])


def _centred_r_factor(table: Array) -> Array:
    """Real columns lie far from 0, hence close to the column of ones; centring parts them."""
    n = table.shape[1]
    mean = np.full((1, n), 1 / n) @ table
    mean[..., 0] = 0
    table -= mean
    r = r_factor(table)
    r[:, :1] += r[:, :1, :1] * mean
    return r
