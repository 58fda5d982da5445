"""What training minimises, Eaug = Ein + (λ/N) Ω(w), and its gradient on a batch."""

from dataclasses import replace

import numpy as np

from overfit.core.batch import Array
from overfit.models.losses import expected_codes
from overfit.models.penalties import Omega
from overfit.models.training.network import Backprop, Network
from overfit.models.training.noise import Noise


class Decay:
    """The term strength · Ω(w), at `weights` (T, P) as they move. `strength` is (T, 1, 1)."""

    def __init__(self, omega: Omega, strength: Array, weights: Array) -> None:
        # All in the precision of the weights, so that no step has to convert them.
        importance, toward, self.strength = (
            array.astype(weights.dtype) for array in (omega.importance, omega.toward, strength)
        )
        self.omega = replace(omega, importance=importance, toward=toward)
        self.weights, self.shape = by_output(weights, omega), weights.shape
        self.kinked = omega.penalty.l1 > 0
        # Plain decay has a gradient in proportion to w, which one pass over the weights gives.
        plain = omega.penalty.elastic and omega.matrix is None and not toward.any()
        self.rates = self._gradient(np.ones_like(self.weights)) if plain else None

    @property
    def pull(self) -> Array:
        """The slope (T, P) of the |·| part away from its kink."""
        pull = np.broadcast_to(self.strength * self.omega.kink, self.weights.shape)
        return pull.mT.reshape(self.shape)

    def add_gradient(self, gradient: Array, share: float) -> None:
        """Add `share` of the smooth part's gradient to `gradient` (T, P)."""
        slope = self._gradient(self.weights) if self.rates is None else self.rates * self.weights
        total = by_output(gradient, self.omega)
        total += slope if share == 1 else share * slope

    def shrink(self, steps: Array | float) -> None:
        """The proximal step of the |·| part, in place. Unlike a subgradient it gives exact 0s."""
        own = by_output(np.broadcast_to(steps, self.shape), self.omega)
        self.weights[:] = self.omega.shrink(self.weights, own * self.strength)

    def _gradient(self, weights: Array) -> Array:
        return self.strength * self.omega.gradient(weights)


def by_output(weights: Array, omega: Omega) -> Array:
    """A view (T, copies, p) of (T, P): a linear model has the same penalty on each class."""
    return weights.reshape(len(weights), len(omega.importance), -1).mT


class Slope:
    """∂Ein/∂w at `weights` (T, P), which the caller moves in place between calls."""

    def __init__(self, network: Network, weights: Array, loss: str, noise: Noise) -> None:
        self.network, self.loss, self.noise = network, loss, noise
        self.gradient = np.empty_like(weights)
        self._layers, self._gradients = network.layers(weights), network.layers(self.gradient)
        self._passes: dict[int, Backprop] = {}

    def __call__(self, z: Array, y: Array, count: int) -> tuple[Array, Array]:
        """The gradient of Σ loss / count over features z (T, n, p) and targets y (T, n, R).

        It comes with the residuals (T, R, n), and both are valid until the next call.
        """
        backprop = self._backprop(z.shape[1])
        z, layers = self.noise.on_features(z), self.noise.on_weights(self._layers)
        outputs = backprop(layers, z)
        # ∂loss/∂output is 2(g − y), or P − (y + 1)/2 = (E[y] − y)/2 for classes coded ±1.
        squared = self.loss == "squared"
        residuals = outputs if squared else expected_codes(outputs, 1)
        residuals -= y.mT
        backprop.backward(layers, z, residuals * ((2 if squared else 0.5) / count), self._gradients)
        return self.gradient, residuals

    def _backprop(self, rows: int) -> Backprop:
        if rows not in self._passes:
            trials, dtype = len(self.gradient), self.gradient.dtype
            disturb = self.noise.on_hidden if self.noise.reaches_hidden else None
            self._passes[rows] = Backprop(self.network, trials, rows, dtype, disturb)
        return self._passes[rows]
