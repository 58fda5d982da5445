"""Everything that defines a trained model, and what follows from that without any data."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import BeforeValidator

from overfit.core import limits
from overfit.core.batch import Array
from overfit.core.block import Block, Chance, Count, Integer, Positive, Size, as_list, key
from overfit.core.errors import InputError
from overfit.core.layout import Layout
from overfit.models.features import Features
from overfit.models.penalties import Omega, Penalty
from overfit.models.training.langevin import Posterior
from overfit.models.training.network import Network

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


@dataclass(frozen=True, eq=False)
class Recipe:
    """`regularizer` and `training` come with their defaults filled in."""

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
        for sources, units in self.wiring:
            for source in sources:
                names += [source] * len(units)
            orders += [0] * len(units) + [1] * (len(units) * (len(sources) - 1))
        return self.regularizer.omega(names, orders)

    @property
    def wiring(self) -> list[tuple[Sequence[str], Sequence[str]]]:
        """The names of each layer's inputs and units. h2.5 is the second layer's fifth unit."""
        hidden = [[f"h{i + 1}.{j + 1}" for j in range(n)] for i, n in enumerate(self.hidden)]
        outputs = self.layout.classes if self.layout.outputs > 1 else [self.layout.target]
        sources = [self.features.names, *(["1", *units] for units in hidden)]
        return list(zip(sources, [*hidden, outputs], strict=True))
