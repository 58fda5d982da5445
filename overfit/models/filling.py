"""Missing inputs, filled inside each fit with the medians of the rows that it is trained on."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from overfit.core.batch import Array, Batch, Fold
from overfit.core.streams import Streams
from overfit.models.learner import Axis, HeldOut, Learner, Path


def medians(x: Array) -> Array:
    """The median (T, 1, d) of each input in x (T, N, d), without its NaN; 0 if it has no value."""
    ordered = x.mT.copy()  # with each input's values side by side, which sort sooner
    ordered.sort()
    known = (~np.isnan(ordered)).sum(2, keepdims=True)
    low, high = (np.take_along_axis(ordered, middle // 2, 2) for middle in (known - 1, known))
    return np.where(known > 0, low / 2 + high / 2, 0).mT


def fill(x: Array, values: Array) -> Array:
    """x with these values in place of NaN."""
    gaps = np.isnan(x)
    return np.where(gaps, values, x) if gaps.any() else x


def filled(batch: Batch, gaps: Sequence[int]) -> tuple[Batch, Array]:
    """The batch without NaN, and the values (T, 1, d) for it. Only the inputs `gaps` have any."""
    values = np.zeros((batch.trials, 1, batch.x.shape[2]))
    if not gaps:
        return batch, values
    values[..., gaps] = medians(batch.x[..., gaps])
    return replace(batch, x=fill(batch.x, values)), values


class FilledPath(Path):
    def __init__(self, path: Path, values: Array) -> None:
        self._path, self._values, self.diagnostics = path, values, path.diagnostics

    def predict(self, x: Array) -> Array:
        return self._path.predict(self._complete(x))

    def spread(self, x: Array) -> Array | None:
        return self._path.spread(self._complete(x))

    def _complete(self, x: Array) -> Array:
        """The grid of a picture comes without the indicators of gaps, which are the last inputs."""
        if absent := self._values.shape[2] - x.shape[2]:
            x = np.pad(x, ((0, 0), (0, 0), (0, absent)))
        return fill(x, self._values)

    def take(self, trials: slice) -> "FilledPath":
        return FilledPath(self._path.take(trials), self._values[trials])

    @property
    def weights(self) -> Array | None:
        return self._path.weights

    @property
    def scaled_weights(self) -> Array | None:
        return self._path.scaled_weights

    def export(self, k: int) -> dict[str, Any] | None:
        return self._path.export(k)


@dataclass(frozen=True, eq=False)
class Filling(Learner):
    """Any learner, on rows whose inputs `gaps` may be NaN."""

    learner: Learner
    gaps: Sequence[int]

    def fit(self, batch: Batch, streams: Streams) -> Iterator[Path]:
        batch, values = filled(batch, self.gaps)
        return (FilledPath(path, values) for path in self.learner.fit(batch, streams))

    def without_diagnostics(self) -> "Filling":
        return replace(self, learner=self.learner.without_diagnostics())

    def cross_fit(
        self, batch: Batch, folds: Sequence[Fold], streams: Streams
    ) -> Iterator[tuple[Path, HeldOut]]:
        """Each fold has its own medians, so the shortcuts hold only if these rows have no gaps."""
        if np.isnan(batch.x[..., self.gaps]).any():
            return super().cross_fit(batch, folds, streams)
        values = filled(batch, self.gaps)[1]
        stretches = self.learner.cross_fit(batch, folds, streams)
        return ((FilledPath(path, values), held_out) for path, held_out in stretches)

    @property
    def axis(self) -> Axis:
        return self.learner.axis

    @property
    def reports(self) -> Collection[str]:
        return self.learner.reports

    @property
    def terms(self) -> Sequence[str]:
        return self.learner.terms

    def footprint(self, rows: int) -> int:
        return self.learner.footprint(rows)

    def path_size(self, rows: int) -> int:
        return self.learner.path_size(rows)

    def memory(self, rows: int, folds: int) -> int:
        return max(self.learner.memory(rows, folds), super().memory(rows, folds))

    def compile(self) -> None:
        self.learner.compile()
