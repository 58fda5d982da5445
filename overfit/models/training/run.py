"""One fit by gradient descent: setting it up, and looking at it on the way."""

from dataclasses import replace
from typing import cast

import numpy as np

from overfit.core.batch import Array, Batch
from overfit.core.streams import Streams
from overfit.models.losses import error_measure
from overfit.models.training.augment import augment
from overfit.models.training.descent import Descent
from overfit.models.training.feed import Feed
from overfit.models.training.langevin import Thermostat
from overfit.models.training.noise import Noise
from overfit.models.training.objective import Decay, Slope, by_output
from overfit.models.training.optimizers import Adam, Momentum
from overfit.models.training.path import Snapshot
from overfit.models.training.recipe import Recipe
from overfit.models.training.start import Units, initial_weights

_EPSILON = 1e-8  # Adam's
_BLOWN_UP = 1e6  # times the loss at the start


class Run:
    """The state of T fits.

    A target like 250,000 ± 80,000 is out of reach of steps of 0.01. A network therefore learns it
    in the units `output`, and descends Eaug/spread². A linear model's weights must stay what Ω
    measures, so it starts at the centre and takes its steps in the units `stride`.
    """

    @np.errstate(all="ignore")
    def __init__(self, recipe: Recipe, batch: Batch, streams: Streams) -> None:
        self.recipe, self.batch, self.streams = recipe, batch, streams
        self.transform = recipe.features.learn(batch.x)
        plain = units = Units.plain(batch.trials)
        if recipe.features.scale and not recipe.layout.classes:
            units = Units.of(batch.y, centred=recipe.features.bias)
        self.output, self.stride = (units, plain) if recipe.hidden else (plain, units)
        self.weights = self._initial_weights()
        self.descent = self._descent()
        self.unit_loss = units.spread**2
        self.ceiling: Array | None = None
        self.diverged = np.zeros((batch.trials, 1, 1), bool)

    @np.errstate(all="ignore")  # what overflows is reported as a diverged fit
    def advance(self, epochs: int) -> Snapshot:
        """Train for so many more epochs, and check the result."""
        if not self.diverged.all():
            self.descent.run(epochs)
        path = self._snapshot()
        diagnostics = {"loss": self._loss(path)} | self._sizes()
        if self.ceiling is None:
            self.ceiling = _BLOWN_UP * (diagnostics["loss"] + self.unit_loss)
        self.diverged = ~(diagnostics["loss"] < self.ceiling) | ~np.isfinite(diagnostics["omega"])
        self.weights[self.diverged.ravel()] = path.flat[self.diverged.ravel()] = np.nan
        diagnostics = {
            name: np.where(self.diverged, np.nan, value) for name, value in diagnostics.items()
        }
        strength = np.full(self.diverged.shape, self.recipe.regularizer.lambda_ or 0.0)
        return replace(
            path, diagnostics=diagnostics | {"lambda": strength, "diverged": self.diverged}
        )

    def _snapshot(self) -> Snapshot:
        scaling = self.output.centre, self.output.spread
        network, box = self.recipe.network, self.recipe.box
        return Snapshot(network, self.transform, self.weights.copy(), *scaling, box, {})

    def _loss(self, path: Snapshot) -> Array:
        loss, classes = self.recipe.loss, bool(self.recipe.layout.classes)
        outputs = path.from_features(self.descent.feed.z)
        return error_measure(loss, loss, classes)(outputs, self.batch.y).mean(1)

    def _sizes(self) -> dict[str, Array]:
        omega = self.recipe.omega
        w = by_output(self.weights.astype(float), omega)
        sizes = {"omega": omega.value(w), "nonzero": omega.nonzero(w)}
        return {name: size.sum(1)[:, None, None] for name, size in sizes.items()}

    def _initial_weights(self) -> Array:
        recipe = self.recipe
        scale = cast(float, recipe.training.init_scale)
        weights = initial_weights(recipe.network, scale, recipe.features.bias, self.streams)
        weights *= self.stride.spread[:, 0]
        weights[:, :1] += self.stride.centre[:, 0]
        return self._cast(weights)

    def _descent(self) -> Descent:
        recipe, posterior = self.recipe, self.recipe.posterior
        noise = Noise(recipe.regularizer, recipe.features.bias, self.streams)
        feed, decay = self._feed(), self._decay()
        thermostat = self._thermostat(feed.y)
        layers = recipe.network.layers(self.weights)
        return Descent(
            feed=feed,
            slope=Slope(recipe.network, self.weights, recipe.loss, noise),
            optimizer=self._optimizer(decay, thermostat),
            decay=decay,
            max_norm=recipe.regularizer.max_norm,
            capped=[layer[:, int(recipe.features.bias) :] for layer in layers],
            thermostat=thermostat,
            estimate_noise=recipe.loss == "squared"
            and posterior is not None
            and posterior.noise_variance is None,
        )

    def _feed(self) -> Feed:
        x, training, image = self.batch.x, self.recipe.training, self.recipe.layout.image
        z = self._cast(self.transform(x))
        y = self._cast((self.batch.y - self.output.centre) / self.output.spread)
        order = self.streams.generator("order")
        if not training.augment or image is None:
            return Feed(z, y, training.batch_size, order, None)
        random = self.streams.generator("augment")

        def redraw() -> Array:
            return self.transform(augment(x, image, training.augment, random))

        return Feed(z, y, training.batch_size, order, redraw)

    def _decay(self) -> Decay | None:
        regularizer = self.recipe.regularizer
        if not regularizer.lambda_ or regularizer.type == "none":
            return None
        strength = regularizer.lambda_ / self.batch.rows / self.output.spread**2
        return Decay(self.recipe.omega, strength, self.weights)

    def _thermostat(self, y: Array) -> Thermostat | None:
        if (posterior := self.recipe.posterior) is None:
            return None
        if self.recipe.loss == "cross_entropy":
            variance = np.full((len(y), 1), 0.5)
        elif posterior.noise_variance is None:
            variance = y.var((1, 2))[:, None]  # at most, the target is all noise
        else:
            variance = posterior.noise_variance / self.output.spread[:, 0] ** 2
        temperature = self._cast(2 * variance / self.batch.rows)
        momentum = cast(float, self.recipe.training.momentum)
        return Thermostat(temperature, momentum, self.weights, self.streams.generator("langevin"))

    def _optimizer(self, decay: Decay | None, thermostat: Thermostat | None) -> Momentum:
        training = self.recipe.training
        rate, momentum = cast(float, training.learning_rate), cast(float, training.momentum)
        if training.optimizer == "gd":  # its steps grow with the gradient, hence with the target
            return Momentum(self.weights, rate, momentum)
        stride = 1.0 if self.recipe.hidden else self.stride.spread[:, 0]
        # Adam takes long steps where the gradient is small. The forces that it does not see
        # go into its floor, or they would throw such weights about.
        floor = _EPSILON * stride
        if decay and decay.kinked:
            floor = floor + decay.pull
        if thermostat:
            floor = floor + thermostat.temperature / stride
        return Adam(self.weights, rate * stride, momentum, floor)

    def _cast(self, array: Array) -> Array:
        return np.ascontiguousarray(array, self.recipe.dtype)
