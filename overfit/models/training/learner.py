"""The learner that trains by gradient descent, and gives one point of its path at each check."""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, Literal, Self, cast

import numpy as np
from pydantic import BeforeValidator

from overfit.core import limits
from overfit.core.batch import Array, Batch
from overfit.core.block import Block, Chance, Count, Integer, Positive, Size, as_list, key
from overfit.core.errors import InputError
from overfit.core.layout import Layout
from overfit.core.streams import Streams
from overfit.models.ensembles import Averaged
from overfit.models.features import Features, columns_of
from overfit.models.learner import Axis, Learner, Path
from overfit.models.penalties import NOISES, NoPenalty, Omega, Penalty
from overfit.models.training.network import Network

EPOCH = "epoch"
_CHECKS = 100


class Training(Block):
    """Gradient descent: always for networks, and in place of the exact solution for others."""

    optimizer: Literal["adam", "gd"] = key("Adam, or plain gradient descent.", "adam")
    learning_rate: Positive | None = key(
        "Default: 0.01 for `adam`; for `gd` 0.05, or 1/units of the widest layer if less.", None
    )
    momentum: Chance | None = key("Default: 0.9 for `adam` (its β₁), 0 for `gd`.", None)
    batch_size: Count | None = key("Rows in a step. Default: all.", None)
    epochs: Integer = key(
        "Passes over the training rows.", 1000, simpler="smaller", ge=1, le=limits.EPOCHS
    )
    init_scale: Size | None = key(
        "Weights start with standard deviation init_scale/√inputs. "
        "Default: 1 for networks, else 0.",
        None,
        symbol="initial scale",
    )
    augment: Annotated[
        list[Literal["flip", "rotate", "shift", "distort"]], BeforeValidator(as_list)
    ] = key("Random changes to each training image, anew in every epoch.", [])
    check_every: Count | None = key("Epochs between checks. Default: about 100 checks.", None)
    early_stopping: bool | None = key(
        "Ship the best checked epoch, not the last. Default: true with `validation`.", None
    )
    patience: Count | None = key("Stop so many epochs after the best check so far.", None)

    def with_defaults(self, hidden: Sequence[int], *, validated: bool) -> Self:
        adam = self.optimizer == "adam"
        return self.filled(
            # The curvature of a network's loss grows with its width, and a stable step shrinks.
            learning_rate=0.01 if adam else 1 / max([20, *hidden]),
            momentum=0.9 if adam else 0.0,
            init_scale=1.0 if hidden else 0.0,
            check_every=math.ceil(self.epochs / _CHECKS),
            early_stopping=validated,
        )


def checks(training: Training) -> list[int]:
    """The epochs that are checked: 0, check_every, ..., and always the last."""
    before = range(0, training.epochs, cast(int, training.check_every))
    if len(before) > limits.SWEEP_POINTS:
        message = f"A sweep may have {limits.SWEEP_POINTS:,} points. Check less often."
        raise InputError(message, "training.check_every")
    return [*before, training.epochs]


@dataclass(frozen=True)
class Posterior:
    """exp(−N·Eaug / 2σ²) under squared loss, and exp(−N·Eaug) under cross-entropy."""

    members: int
    noise_variance: float | None = None  # σ²; None estimates it from the residuals


@dataclass(frozen=True, eq=False)
class Trained(Learner):
    """Descends Ein + (λ/N) Ω(w) for one target. With no hidden layers it is a linear model.

    `regularizer` and `training` come with their defaults filled in.
    """

    features: Features
    layout: Layout
    hidden: tuple[int, ...]
    activation: str
    loss: str
    regularizer: Penalty
    training: Training
    posterior: Posterior | None = None  # sample this instead of descending to its mode
    box: Array | None = None  # (d, 2): where Eout is taken, which lets a network state a degree

    def __post_init__(self) -> None:
        if self.network.size > limits.NETWORK_WEIGHTS:
            raise InputError(
                f"This network has {self.network.size:,} weights, more than the limit of "
                f"{limits.NETWORK_WEIGHTS:,}. Use fewer hidden units.",
                "model.hidden",
            )

    @cached_property
    def network(self) -> Network:
        return Network(len(self.features.names), self.hidden, self.layout.outputs, self.activation)

    @property
    def dtype(self) -> type[np.floating]:
        """Single precision doubles a network's speed; a linear model must match the exact fit."""
        return np.float32 if self.hidden else np.float64

    @cached_property
    def omega(self) -> Omega:
        """A network's weight goes by the name of its source, so `importance` can name an input."""
        if not self.hidden:
            return self.regularizer.omega(self.features.names, self.features.orders)
        names: list[str] = []
        orders: list[int] = []
        for sources, units in self._wiring:
            for source in sources:
                names += [source] * len(units)
            orders += [0] * len(units) + [1] * (len(units) * (len(sources) - 1))
        return self.regularizer.omega(names, orders)

    @cached_property
    def axis(self) -> Axis:
        last_only, patience = not self.training.early_stopping, self.training.patience
        return Axis(EPOCH, checks(self.training), True, last_only, patience)

    @property
    def reports(self) -> Collection[str]:
        return ("omega", "nonzero")

    @cached_property
    def terms(self) -> Sequence[str]:
        if self.network.size > limits.LISTED_WEIGHTS:
            return ()
        if self.hidden:
            return [f"{a} → {b}" for inputs, units in self._wiring for a in inputs for b in units]
        return self.features.terms(self.layout.classes)

    def footprint(self, rows: int) -> int:
        """Inflated, so that a batch of trials is soon done and the work can be shared evenly.

        Small networks gain by larger batches. But the trials of a batch share their streams of
        step noise, so that a noisy fit's numbers hold only as long as its batches do.
        """
        step = min(self.training.batch_size or rows, rows) * self.network.width + self.network.size
        inflation = 10 if self._noisy or step > 20_000 else 5
        return self._chains * max(inflation * step, rows * self.network.features)

    @property
    def largest_batch(self) -> int:
        """In a short fit the checks cost as much as the steps, and more trials can share them."""
        return 100 if self._noisy or self.training.epochs > 5000 else 200

    def memory(self, rows: int, folds: int) -> int:
        """All folds and chains train in step, so each keeps its rows and its optimizer's state."""
        network, number = self.network, np.dtype(self.dtype).itemsize
        inputs, features = len(self.layout.names), len(self.features.raw_names)
        row = 8 * inputs + number * network.features + 40 * network.outputs + 16
        kept = rows * row + 16 * number * network.size + 15_000
        piece = min(self.training.batch_size or rows, rows, network.most_rows) * network.width
        one_at_a_time = 24 * rows * features + 80 * network.size + 6 * number * piece
        return (1 + folds) * self._chains * kept + one_at_a_time

    def compile(self) -> None:
        """The loops depend only on the precision, so one epoch of any such model will do."""
        layout = replace(Layout.numbered(1), image=(1, 1))
        hidden, training = (
            (1,) if self.hidden else (),
            self.training.model_copy(update={"epochs": 1}),
        )
        features = Features(columns_of(layout))
        small = Trained(features, layout, hidden, "tanh", "squared", NoPenalty(), training)
        list(small.fit(Batch(*np.zeros((2, 1, 1, 1))), Streams(0, range(1))))

    def fit(self, batch: Batch, streams: Streams) -> Iterator[Path]:
        from overfit.models.training.descent import Descent  # only now is numba loaded

        if self.posterior and self._chains > 1:
            # Independent chains, each of which gives one sample at every check.
            chain = replace(self, posterior=replace(self.posterior, members=1))
            logits = self.loss == "cross_entropy"
            return Averaged(chain, self._chains, resample=False, logits=logits).fit(batch, streams)
        return map(Descent(self, batch, streams).advance, self.axis.values)

    @property
    def _noisy(self) -> bool:
        levels = (getattr(self.regularizer, name) for name in NOISES)
        return bool(
            any(levels) or self.training.batch_size or self.training.augment or self.posterior
        )

    @property
    def _chains(self) -> int:
        return self.posterior.members if self.posterior else 1

    @property
    def _wiring(self) -> list[tuple[Sequence[str], Sequence[str]]]:
        """The names of each layer's inputs and units. h2.5 is the second layer's fifth unit."""
        hidden = [[f"h{i + 1}.{j + 1}" for j in range(n)] for i, n in enumerate(self.hidden)]
        outputs = self.layout.classes if self.layout.outputs > 1 else [self.layout.target]
        sources = [self.features.names, *(["1", *units] for units in hidden)]
        return list(zip(sources, [*hidden, outputs], strict=True))
