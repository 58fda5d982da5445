"""The contract between the engine and every model: a fit returns paths of hypotheses."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any, TypeVar

import numpy as np

from overfit.core.batch import Array, Batch, Fold
from overfit.core.streams import Streams

WORKSPACE = 2_000_000  # numbers to work on at once: enough to hide numpy's overhead, and no more

_FEW_ROWS = 256

_Item = TypeVar("_Item")


@dataclass(frozen=True)
class Axis:
    """What indexes the K points of a learner's path: a key of the config, or the epoch."""

    key: str | None = None
    values: Sequence[Any] = (None,)
    stepwise: bool = False  # whether the points come one at a time, each from the one before
    last_only: bool = False  # whether validation may choose only the last
    patience: int | None = None  # a trial stops this far along after its best validation error

    def __len__(self) -> int:
        return len(self.values)

    @property
    def stretch(self) -> int:
        """How many points `fit` yields at a time."""
        return 1 if self.stepwise else len(self)

    @property
    def eligible(self) -> slice:
        return slice(-1, None) if self.last_only else slice(None)


class Path(ABC):
    """K hypotheses for each of T trials.

    G below is the number of separate fits among the R outputs: 1 for classes, otherwise R.
    """

    # What the learner knows about each hypothesis, as arrays that broadcast to (T, G, K):
    # `omega`, `dof`, `nonzero`, the `lambda` in force, the mean training `loss` if it came for
    # free, and the flags `deficient` (rank), `separable` and `unsolved`. A hypothesis that does
    # not exist, because its fit diverged or failed, predicts NaN.
    diagnostics: dict[str, Array]
    training_outputs: Array | None = None  # (T, N, R, K), if the fit has had to work them out

    @abstractmethod
    def predict(self, x: Array) -> Array:
        """Outputs (T, M, R, K), without any training noise, for x of shape (T or 1, M, d)."""

    @abstractmethod
    def take(self, trials: slice) -> "Path":
        """The same path for some of its trials."""

    def diagnostics_of(self, trials: slice) -> dict[str, Array]:
        """The diagnostics of some trials. Those with fewer than three axes hold for all."""
        return {name: v[trials] if v.ndim == 3 else v for name, v in self.diagnostics.items()}

    @property
    def degree(self) -> int | None:
        """A degree of polynomial in x that matches every hypothesis to rounding, if one does."""
        return None

    @property
    def weights(self) -> Array | None:
        """(T, terms, G, K), in the order of the learner's `terms`."""
        return None

    @property
    def scaled_weights(self) -> Array | None:
        """The same for one standard deviation of each feature, if the fit has scaled them."""
        return None

    def spread(self, x: Array) -> Array | None:
        """The standard deviation (T, M, R, K) of the outputs that `predict` averages, if any."""
        return None

    def export(self, k: int) -> dict[str, Any] | None:
        """Hypothesis k of the first trial as JSON values, if it can be stored."""
        return None


HeldOut = Iterable[tuple[slice, Array]]  # ranges of rows, with outputs (T, rows, R, K) for each


class Learner(ABC):
    """A model with its regularizer. It keeps no state, and is pickled to workers."""

    # How many numeric targets share each fit. Only a fit that is linear in y serves several.
    targets = 1

    @property
    def axis(self) -> Axis:
        return Axis()

    @abstractmethod
    def fit(self, batch: Batch, streams: Streams) -> Iterator[Path]:
        """The hypotheses, one stretch of the path at a time.

        An exact fit gives all its values of λ in one stretch. Training gives one check at a time
        and works only when asked for the next, so a stretch is valid until then.
        """

    @abstractmethod
    def footprint(self, rows: int) -> int:
        """Roughly how many numbers one trial's fit works on, which sets how many share a batch."""

    @property
    def largest_batch(self) -> int:
        """The most trials to fit at once, however small their footprint."""
        return 1000

    def path_size(self, rows: int) -> int:
        """Roughly how many numbers one trial's path holds once it is fitted."""
        return self.footprint(rows)

    def memory(self, rows: int, folds: int) -> int:
        """The most bytes that one trial takes, if it is cross-validated on so many folds."""
        return 8 * (4 * self.footprint(rows) + 2 * self.path_size(rows))

    def compile(self) -> None:  # noqa: B027
        """Called once before any worker starts, so that they need not each do it."""

    @property
    def reports(self) -> Collection[str]:
        """Which of `omega`, `nonzero` and `dof` its paths have among their diagnostics."""
        return ()

    @property
    def terms(self) -> Sequence[str]:
        """The names of the weights, if they are to be listed."""
        return ()

    def without_diagnostics(self) -> "Learner":
        """The same fits where only their predictions are wanted, as in a fold."""
        return self

    def cross_fit(
        self, batch: Batch, folds: Sequence[Fold], streams: Streams
    ) -> Iterator[tuple[Path, HeldOut]]:
        """`fit`, and with each stretch what the fits without each fold predict for that fold.

        Here the folds are refitted, those of one size together as extra trials.
        A learner that knows a shortcut overrides this.
        """
        stacks = [
            stack
            for size, alike in groupby(folds, key=lambda fold: fold.train_size)
            for stack in in_stacks(
                list(alike), batch.trials * max(self.footprint(size), size * batch.x.shape[2])
            )
        ]
        fit = self.without_diagnostics().fit
        refits = (
            fit(Batch.stack([batch.take(f.train) for f in some]), streams.repeat(len(some)))
            for some in stacks
        )
        # Steps must be taken by all folds together. Otherwise one stack at a time is enough.
        stretches = zip(*refits, strict=True) if self.axis.stepwise else iter([map(next, refits)])
        for path, stacked in zip(self.fit(batch, streams), stretches, strict=True):
            yield path, predict_folds(batch, zip(stacks, stacked, strict=True))


def in_stacks(items: Sequence[_Item], footprint: int) -> list[Sequence[_Item]]:
    """The items in runs that fit the workspace, if each needs `footprint` numbers."""
    size = max(1, WORKSPACE // footprint)
    return [items[start : start + size] for start in range(0, len(items), size)]


def predict_folds(batch: Batch, stacks: Iterable[tuple[Sequence[Fold], Path]]) -> HeldOut:
    """Each fold's outputs, from paths that hold the T trials of one fold after another."""
    for folds, path in stacks:
        done = 0
        for run in _runs(folds):
            own = path.take(slice(done * batch.trials, (done + len(run)) * batch.trials))
            outputs = own.predict(Batch.stack([batch.take(fold.held) for fold in run]).x)
            yield slice(run[0].start, run[-1].stop), np.hstack(np.split(outputs, len(run)))
            done += len(run)


def _runs(folds: Sequence[Fold]) -> Iterator[Sequence[Fold]]:
    """Neighbouring folds of one size are predicted together, if they are small."""
    start = 0
    for i, fold in enumerate(folds[1:], 1):
        first, last = folds[start], folds[i - 1]
        alike = fold.start == last.stop and fold.stop - fold.start == last.stop - last.start
        if not alike or fold.stop - first.start > _FEW_ROWS:
            yield folds[start:i]
            start = i
    yield folds[start:]
