"""Model averaging: a learner that fits another several times, and averages the predictions."""

from collections import deque
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import Any, Literal

import numpy as np

from overfit.core import limits
from overfit.core.batch import Array, Batch
from overfit.core.block import Block, Integer, Names, key
from overfit.core.streams import Streams
from overfit.models.learner import Axis, Learner, Path, in_stacks
from overfit.models.losses import log_probabilities

_FEW_ROWS = 256  # on more, members predict one by one, which costs little time and bounds memory

# So many members, and a path that holds the T trials of one after another.
_Stack = tuple[int, Path]


class Ensemble(Block):
    """An average of several fits."""

    type: Literal["bagging", "restarts", "bayes", "average"] = key(
        "Over resampled rows, over starting weights, over the posterior, or over other variants."
    )
    members: Integer = key("Fits to average.", 20, ge=1, le=limits.MEMBERS)
    of: Names | None = key("For `average`: the variants, each at one setting.", None)


@dataclass(frozen=True, eq=False)
class Average(Path):
    """The mean of the members' outputs. Where those are logits, the logits of the mean P(class)."""

    stacks: Sequence[_Stack]
    trials: int
    logits: bool
    linear: bool  # whether the members are linear in weights on the same features
    diagnostics: dict[str, Array]
    models: Sequence[dict[str, Any]] = ()  # each member's block, if they differ

    def predict(self, x: Array) -> Array:
        with np.errstate(invalid="ignore"):  # a member that diverged makes the mean NaN
            if not self.logits:
                return self._mean(self._outputs(x))
            logs = (np.logaddexp.reduce(log_probabilities(g, 3)) for g in self._outputs(x))
            mean = reduce(np.logaddexp, logs) - np.log(self._count)
        # Two classes have a single logit: that of the second against the first.
        return np.diff(mean, axis=2) if mean.shape[2] == 2 else mean

    def spread(self, x: Array) -> Array:
        """Where the outputs are logits, this is the spread of the probabilities."""
        values = _probabilities if self.logits else np.asarray
        mean = self._mean(map(values, self._outputs(x)))
        return np.sqrt(self._mean((values(g) - mean) ** 2 for g in self._outputs(x)))

    def take(self, trials: slice) -> "Average":
        return replace(
            self,
            stacks=[(1, member.take(trials)) for member in self._members],
            trials=len(range(self.trials)[trials]),
            diagnostics=self.diagnostics_of(trials),
        )

    @property
    def degree(self) -> int | None:
        degrees = [degree for _, path in self.stacks if (degree := path.degree) is not None]
        return max(degrees) if len(degrees) == len(self.stacks) and not self.logits else None

    @property
    def weights(self) -> Array | None:
        return self._mean_weights([path.weights for _, path in self.stacks])

    @property
    def scaled_weights(self) -> Array | None:
        return self._mean_weights([path.scaled_weights for _, path in self.stacks])

    def _mean_weights(self, weights: Sequence[Array | None]) -> Array | None:
        stacked = [(n, w) for (n, _), w in zip(self.stacks, weights, strict=True) if w is not None]
        return self._mean(_unstack(w, n) for n, w in stacked) if self.linear and stacked else None

    def export(self, k: int) -> dict[str, Any] | None:
        members = [exported for member in self._members if (exported := member.export(k))]
        if len(members) < self._count:
            return None
        if self.models:
            pairs = zip(self.models, members, strict=True)
            members = [{"model": model, "members": m.get("members", [m])} for model, m in pairs]
        return {"members": members}

    @property
    def _count(self) -> int:
        return sum(count for count, _ in self.stacks)

    @cached_property
    def _members(self) -> list[Path]:
        size = self.trials
        return [
            path.take(slice(i * size, (i + 1) * size)) for n, path in self.stacks for i in range(n)
        ]

    def _outputs(self, x: Array) -> Iterator[Array]:
        """(members, T, M, R, K), for some members at a time."""
        stacks = self.stacks if x.shape[1] <= _FEW_ROWS else [(1, one) for one in self._members]
        for count, path in stacks:
            shared = len(x) == 1 or count == 1
            yield _unstack(path.predict(x if shared else np.tile(x, (count, 1, 1))), count)

    def _mean(self, pieces: Iterable[Array]) -> Array:
        return reduce(np.add, (piece.sum(0) for piece in pieces)) / self._count


@dataclass(frozen=True, eq=False)
class Averaged(Learner):
    """Members with their own random streams, and with `resample` their own bootstrap rows."""

    learner: Learner
    members: int
    resample: bool
    logits: bool

    @property
    def terms(self) -> Sequence[str]:
        return self.learner.terms if self._linear else ()

    def footprint(self, rows: int) -> int:
        return self.members * self.learner.footprint(rows)

    @property
    def largest_batch(self) -> int:
        return self.learner.largest_batch

    @property
    def axis(self) -> Axis:
        return self.learner.axis

    @property
    def reports(self) -> Collection[str]:
        """The members' mean `dof` is only near that of their average."""
        return ["rough dof" if name == "dof" else name for name in self.learner.reports]

    def memory(self, rows: int, folds: int) -> int:
        """Members that step are all at work together, like folds. Others leave only their paths."""
        if self.axis.stepwise:
            return self.learner.memory(rows, self.members * (1 + folds) - 1)
        paths = 8 * 3 * self.members * self.learner.path_size(rows)
        return self.learner.memory(rows, folds) + paths

    def compile(self) -> None:
        self.learner.compile()

    def fit(self, batch: Batch, streams: Streams) -> Iterator[Path]:
        groups = in_stacks(range(self.members), batch.trials * self.learner.footprint(batch.rows))
        fits = [self._fit_together(batch, streams, members) for members in groups]
        for paths in zip(*fits, strict=True):
            stacks = [(len(members), path) for members, path in zip(groups, paths, strict=True)]
            diagnostics = _pool_diagnostics(stacks)
            if self.resample:  # rows that are drawn twice lower the rank, which is no news
                diagnostics.pop("deficient", None)
            yield Average(stacks, batch.trials, self.logits, self._linear, diagnostics)

    def _fit_together(
        self, batch: Batch, streams: Streams, members: Sequence[int]
    ) -> Iterator[Path]:
        own, stacked = streams.fork(*members), Batch.stack([batch] * len(members))
        if self.resample:
            rows = own.uniform("bootstrap", batch.rows) * batch.rows
            stacked = stacked.take(rows.astype(np.intp))
        return self.learner.fit(stacked, own)

    @property
    def _linear(self) -> bool:
        """Not so for a network, nor for bases that each follow their own sample of rows."""
        features, hidden = (getattr(self.learner, name, None) for name in ("features", "hidden"))
        return features is not None and not hidden and not (self.resample and features.learns_basis)


@dataclass(frozen=True, eq=False)
class Committee(Learner):
    """Unlike learners, each fitted as it would be alone, to the end of its path."""

    learners: Sequence[Learner]
    models: Sequence[dict[str, Any]]  # the block of each, for model.json
    logits: bool

    def footprint(self, rows: int) -> int:
        return sum(learner.footprint(rows) for learner in self.learners)

    def memory(self, rows: int, folds: int) -> int:
        return sum(learner.memory(rows, folds) for learner in self.learners)

    def compile(self) -> None:
        for learner in self.learners:
            learner.compile()

    def fit(self, batch: Batch, streams: Streams) -> Iterator[Path]:
        stacks = [(1, deque(learner.fit(batch, streams), 1)[0]) for learner in self.learners]
        yield Average(stacks, batch.trials, self.logits, False, {}, self.models)


def _unstack(array: Array, members: int) -> Array:
    return array.reshape(members, len(array) // members, *array.shape[1:])


def _probabilities(logits: Array) -> Array:
    """One for each output of (members, T, M, R, K)."""
    return np.exp(log_probabilities(logits, 3))[:, :, :, -logits.shape[3] :]


def _pool_diagnostics(stacks: Sequence[_Stack]) -> dict[str, Array]:
    """The members' mean of each number, and each flag that any of them raises."""
    diagnostics = {}
    for name, first in stacks[0][1].diagnostics.items():
        if first.ndim < 3:  # the same for all trials
            diagnostics[name] = first
        elif name != "loss":  # an average has a lower loss than its members
            values = np.concatenate([_unstack(path.diagnostics[name], n) for n, path in stacks])
            diagnostics[name] = values.max(0) if values.dtype == bool else values.mean(0)
    return diagnostics
