"""The shape of a fully connected network, and how much of it is worked on at once.

A trial's P weights are one row of a (T, P) array. A layer is a view (T, inputs, units) of it, whose
first input is the constant 1.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

import numpy as np

from overfit.core.batch import Array
from overfit.core.streams import Streams
from overfit.models.learner import WORKSPACE


@dataclass(frozen=True)
class Activation:
    """What a hidden unit does to its input. Training has its own loops, in backprop.py."""

    apply: Callable[[Array], Array]
    steepest: float  # the largest slope
    pole: float | None  # how far the nearest singularity is from the real line; None at a kink


ACTIVATIONS = {
    "tanh": Activation(np.tanh, 1.0, np.pi / 2),
    "logistic": Activation(lambda z: (1 + np.tanh(z / 2)) / 2, 0.25, np.pi),
    "relu": Activation(lambda z: np.maximum(z, 0), 1.0, None),
}


@dataclass(frozen=True)
class Network:
    """With no hidden layer it is a linear model."""

    features: int  # p, the constant included if there is one
    hidden: tuple[int, ...]
    outputs: int
    activation: str

    @cached_property
    def shapes(self) -> list[tuple[int, int]]:
        """(inputs, units) for each layer."""
        inputs = [self.features, *(units + 1 for units in self.hidden)]
        return list(zip(inputs, [*self.hidden, self.outputs], strict=True))

    @cached_property
    def size(self) -> int:
        return sum(inputs * units for inputs, units in self.shapes)

    @cached_property
    def width(self) -> int:
        """How many numbers one row sets on its way through."""
        return self.features + sum(self.hidden) + self.outputs

    def layers(self, weights: Array) -> list[Array]:
        """Views (T, inputs, units) of weights (T, P)."""
        ends = accumulate(inputs * units for inputs, units in self.shapes)
        return [
            weights[:, end - inputs * units : end].reshape(len(weights), inputs, units)
            for end, (inputs, units) in zip(ends, self.shapes, strict=True)
        ]

    def initial_weights(self, scale: float, bias: bool, streams: Streams) -> Array:
        """(T, P) normal weights with standard deviation scale/√inputs, the constant not counted.

        They are drawn unit by unit, so a wider first layer begins with the units of a narrower one.
        """
        weights = np.zeros((len(streams), self.size))
        for depth, layer in enumerate(self.layers(weights) if scale else []):
            _, inputs, units = layer.shape
            layer[:] = streams.normal(f"layer {depth}", units, inputs).mT
            layer *= scale / np.sqrt(max(inputs - bias, 1))
        return weights

    @property
    def most_rows(self) -> int:
        """How many rows' activities may be held at once."""
        return max(WORKSPACE // self.width, 1)
