"""The hypotheses at one check of training."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from overfit.core.batch import Array
from overfit.models.features import Transform
from overfit.models.learner import Path
from overfit.models.training.backprop import predict
from overfit.models.training.network import ACTIVATIONS, Network

_TOLERANCE = 1e-5
_DEGREES = (16, 24, 32, 48, 64, 96, 128, 192, 256, 384, 512)  # few: each needs a test set


@dataclass(frozen=True, eq=False)
class Snapshot(Path):
    """g(x) = offset + factor · network(transform(x)), for each trial."""

    network: Network
    transform: Transform
    flat: Array  # the weights, (T, P)
    offset: Array  # (T, 1, 1)
    factor: Array  # (T, 1, 1)
    box: Array | None  # (d, 2): the range of the inputs
    diagnostics: dict[str, Array]
    training_outputs: Array | None = None

    def predict(self, x: Array) -> Array:
        z = self.transform(x)
        return predict(self.network, self.flat, z, self.offset, self.factor)[..., None]

    def take(self, trials: slice) -> "Snapshot":
        return replace(
            self,
            transform=self.transform.take(trials),
            flat=self.flat[trials],
            offset=self.offset[trials],
            factor=self.factor[trials],
            diagnostics=self.diagnostics_of(trials),
            training_outputs=None,
        )

    @property
    def weights(self) -> Array:
        """A linear model's on the raw features, class by class; a network's as Ω sees them."""
        if self.network.hidden:
            return self.flat.astype(float)[..., None, None]
        [layer] = self._raw_layers()
        return layer.mT.reshape(len(layer), -1, 1, 1)

    @property
    def scaled_weights(self) -> Array | None:
        return None if self.network.hidden else self.transform.per_deviation(self.weights)

    def export(self, k: int) -> dict[str, Any]:
        layers = [layer[0] for layer in self.take(slice(1))._raw_layers()]
        activation = self.network.activation if self.network.hidden else None
        return self.transform.export(layers, activation)

    @cached_property
    def degree(self) -> int | None:
        """For a smooth network of one input, a degree that matches it within _TOLERANCE.

        A function that is analytic within a distance b of [-1, 1] has Legendre coefficients that
        fall like exp(−q · asinh b), and b is at least the activation's pole over the steepest
        slope of any unit's input.
        """
        inner = self.transform.features.basis.degree
        if not self.network.hidden:
            return inner
        pole = ACTIVATIONS[self.network.activation].pole
        if pole is None or inner != 1 or self.box is None or len(self.box) > 1:
            return None
        decay = np.arcsinh(pole / max(self._steepest(self.box), 1e-9))
        return next((q for q in _DEGREES if q * decay >= -np.log(_TOLERANCE)), None)

    def _steepest(self, box: Array) -> float:
        """A bound on the slope of any hidden unit's input, with the box as [-1, 1]."""
        first, *deeper, _ = self.network.layers(self.flat.astype(float))
        ends = self.transform(box.T[None])
        slopes = [np.abs((ends[:, 1:] - ends[:, :1]) / 2 @ first)]
        for layer in deeper:
            passed = ACTIVATIONS[self.network.activation].steepest * slopes[-1]
            slopes.append(passed @ np.abs(layer[:, 1:]))
        return max(float(np.fmax.reduce(each, None, initial=0)) for each in slopes)  # skips NaN

    def _raw_layers(self) -> list[Array]:
        """The layers with the scaling of the features and of the target folded in."""
        layers = self.network.layers(self.flat.astype(float))
        layers[0] = self.transform.raw_weights(layers[0])
        layers[-1] = layers[-1] * self.factor
        layers[-1][:, :1] += self.offset
        return layers
