"""What is recorded of the hypotheses themselves, in bounded size: weights and predictions."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from overfit.core.batch import Array
from overfit.core.layout import decode_classes
from overfit.engine.job import Job
from overfit.engine.statistics import Moments
from overfit.models.learner import Path

_KINDS = ("weights", "scaled_weights", "fits", "spread")
_FAN = 30  # single fits that are kept
_KEPT = 5_000_000  # numbers in the weights, or in one fit, of all recorded points together
_PREDICTED = 20_000_000  # outputs to spend on the mean fit


@dataclass(frozen=True)
class Recording:
    """Of values (T, rows, G, K): those of the first few trials, and the moments of all."""

    first: Array
    wanted: int
    moments: Moments

    @classmethod
    def of(cls, values: Array, wanted: int) -> Self:
        return cls(values[:wanted].copy(), wanted, Moments.of(values))

    @classmethod
    def along_path(cls, stretches: list[Self]) -> Self:
        if len(stretches) == 1:  # an exact fit's, which need not be copied
            return stretches[0]
        first, mean, scatter = (
            np.concatenate([part.T for part in parts]).T  # eight times as fast as along axis -1
            for parts in zip(
                *((s.first, s.moments.mean, s.moments.scatter) for s in stretches), strict=True
            )
        )
        return cls(first, stretches[0].wanted, Moments(stretches[0].moments.count, mean, scatter))

    def __add__(self, later: "Recording") -> "Recording":
        """With more trials."""
        first = self.first
        if len(first) < self.wanted:
            first = np.concatenate([first, later.first])[: self.wanted]
        return Recording(first, self.wanted, self.moments + later.moments)


def recorded_points(job: Job, all_points: int) -> Array:
    """A mask (K,) of the points to record: all, or evenly many up to the last."""
    size = max(len(job.learner.terms), 0 if job.grid is None else len(job.grid), 1)
    stride = -(-all_points * size // _KEPT)
    return np.arange(job.points.shape[1])[::-1] % stride == 0


class Recorder:
    """Makes the recordings of one job on some trials, as the path goes by."""

    def __init__(self, job: Job, trials: range, all_points: int) -> None:
        self._job, self._has_first = job, trials.start == 0
        self._recorded, self._position = recorded_points(job, all_points), 0
        self._stretches: dict[str, list[Recording]] = {}
        self._predicted = self._fan = 0  # how many of these trials are predicted, and kept singly
        if job.grid is not None:
            size = all_points * len(job.grid)
            most = 1 if job.grid.shape[1] > 1 else 100 if job.learner.axis.stepwise else 2000
            self._predicted = int(np.clip(_PREDICTED // size, 1, most)) - trials.start
            self._fan = int(np.clip(_KEPT // size, 1, _FAN))

    def look_at(self, path: Path) -> dict[str, Array]:
        """What may be recorded. It travels with the scores, so that patience holds it too."""
        seen, grid = {}, self._job.grid
        if self._job.learner.terms:
            seen["weights"] = path.weights
            seen["scaled_weights"] = path.scaled_weights if self._has_first else None
        if grid is not None and self._predicted > 0:
            seen["fits"] = self._shown(path.take(slice(self._predicted)).predict(grid[None]))
            if self._has_first and not self._job.error.classes:
                seen["spread"] = path.take(slice(1)).spread(grid[None])
        return {kind: values for kind, values in seen.items() if values is not None}

    def keep(self, scores: dict[str, Array]) -> dict[str, Array]:
        """Take what `look_at` added out of the scores."""
        length = scores["ein"].shape[-1]
        recorded = self._recorded[self._position : self._position + length]
        self._position += length
        for kind in scores.keys() & _KINDS if recorded.any() else ():
            values = scores[kind] if recorded.all() else scores[kind][..., recorded]
            wanted = self._fan if kind == "fits" else int(self._has_first)
            self._stretches.setdefault(kind, []).append(Recording.of(values, wanted))
        return {name: values for name, values in scores.items() if name not in _KINDS}

    def recordings(self) -> dict[str, Recording]:
        return {kind: Recording.along_path(parts) for kind, parts in self._stretches.items()}

    def _shown(self, outputs: Array) -> Array:
        """One number for each point: the estimate of y, or among many classes the likeliest."""
        if self._job.source.layout.outputs == 1:
            return self._job.error.estimate(outputs)
        return np.where(np.isnan(outputs[:, :, :1]), np.nan, decode_classes(outputs, 2)[:, :, None])
