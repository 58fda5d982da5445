"""One fit by gradient descent: setting it up, feeding the compiled loop, and checking on it."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple, cast

import numpy as np

from overfit.core import progress
from overfit.core.batch import Array, Batch
from overfit.core.streams import Streams
from overfit.models.learner import WORKSPACE
from overfit.models.losses import error_measure
from overfit.models.training.backprop import Scratch, arrange, predict
from overfit.models.training.noise import ACTIVITIES, DROPOUT, INPUTS, LANGEVIN, Noise, augment
from overfit.models.training.snapshot import Snapshot
from overfit.models.training.steps import Adam, Decay, Minibatches, Optimizer, Thermostat, descend

if TYPE_CHECKING:
    from overfit.models.training.learner import Trained

_EPSILON = 1e-8  # Adam's
_BLOWN_UP = 1e6  # times the loss at the start


class Units(NamedTuple):
    """The centre and the spread of each trial's target, (T, 1, 1) each."""

    centre: Array
    spread: Array

    @classmethod
    def plain(cls, trials: int) -> "Units":
        return cls(np.zeros((trials, 1, 1)), np.ones((trials, 1, 1)))

    @classmethod
    def of(cls, y: Array, *, centred: bool) -> "Units":
        """From numeric targets (T, N, 1). Equal ones have the spread 1, whatever rounding says."""
        centre = y.mean(1, keepdims=True) * centred
        spread = np.sqrt(np.square(y - centre).mean(1, keepdims=True))
        return cls(centre, np.where(spread > 1e-14 * np.abs(centre), spread, 1.0))


class Descent:
    """The state of T fits.

    A target like 250,000 ± 80,000 is out of reach of steps of 0.01. A network therefore learns it
    in the units `output`, and descends Eaug/spread². A linear model's weights must stay what Ω
    measures, so it starts at the centre and takes its steps in the units `stride`.
    """

    @np.errstate(all="ignore")
    def __init__(self, learner: "Trained", batch: Batch, streams: Streams) -> None:
        self.learner, self.network, self.batch = learner, learner.network, batch
        self.transform = learner.features.learn(batch.x)
        plain = units = Units.plain(batch.trials)
        if learner.features.scale and not learner.layout.classes:
            units = Units.of(batch.y, centred=learner.features.bias)
        self.output, self.stride = (units, plain) if learner.hidden else (plain, units)
        self.z = self._cast(self.transform(batch.x))
        self.y = self._cast((batch.y - self.output.centre) / self.output.spread)

        self.batch_size = min(learner.training.batch_size or batch.rows, batch.rows)
        self.groups, self.net = arrange(self.network, batch.trials, self.batch_size, self.z.dtype)
        sampling = learner.posterior is not None
        self.noise = Noise(learner.regularizer, self.groups, streams, sampling=sampling)
        self.random = {name: streams.generator(name) for name in ("order", "augment")}
        self.pieces = self._pieces()

        lambda_ = 0 if learner.regularizer.type == "none" else learner.regularizer.lambda_ or 0
        self.strength = lambda_ / batch.rows / self.output.spread**2
        # The loop knows a penalty whose gradient is linear in w. numpy gives it any other.
        elastic = learner.omega.penalty.elastic and learner.omega.matrix is None
        self.by_numpy = lambda_ > 0 and not elastic
        self.optimizer, self.decay = self._optimizer(streams), self._decay(elastic)
        self.thermostat = self._thermostat()
        self.adam = self._adam()

        self.epoch, self.unit_loss = 0, units.spread**2
        self.ceiling: Array | None = None
        self.diverged = np.zeros((batch.trials, 1, 1), bool)

    @np.errstate(all="ignore")  # what overflows is reported as a diverged fit
    def advance(self, epoch: int) -> Snapshot:
        """Train up to this epoch, and check the result."""
        if not self.diverged.all():
            self._train(epoch)
        return self._check()

    def _train(self, until: int) -> None:
        learner, room = self.learner, self._scratch()
        squared, bias = learner.loss == "squared", learner.features.bias
        state = self.optimizer, self.adam, self.decay, self.thermostat
        for batches in self._turns(until):
            if self.by_numpy:
                self._set_pull()
            noise = self.noise.draw(self.network, bias, batches.pieces, len(batches.orders))
            descend(self.net, squared, *state, batches, noise, room)

    def _set_pull(self) -> None:
        """On views (groups, lanes, copies, p): a linear model has a copy of Ω for each class."""
        omega, trials = self.learner.omega, self.groups.trials
        shape = len(trials), len(omega.toward), -1, self.groups.lanes
        w = self.optimizer.weights.reshape(shape).swapaxes(1, 3)
        pull = self.decay.pull.reshape(shape).swapaxes(1, 3)
        np.multiply(self.strength[trials], omega.gradient(w), out=pull)

    def _turns(self, until: int) -> Iterator[Minibatches]:
        """The work in short turns, between which Ctrl-C gets through: epochs, or parts of one."""
        learner, z, count = self.learner, self.z, len(self.pieces)
        numbers = len(z) * (int(self.pieces[0, 1]) * self.network.width + self.network.size)
        at_once = 1 if self.by_numpy else max(WORKSPACE // numbers, 1)
        image = learner.layout.image if learner.training.augment else None
        checks = len(learner.axis)
        while self.epoch < until:
            epochs = 1 if image else min(max(at_once // count, 1), until - self.epoch)
            if image:
                x = augment(self.batch.x, image, learner.training.augment, self.random["augment"])
                z = self._cast(self.transform(x))
            orders = self._orders(epochs)
            for start in range(0, count, at_once):
                trained = (self.epoch + start / count) / learner.training.epochs
                progress.advance((1 + trained * (checks - 1)) / checks)  # the first is at epoch 0
                pieces = self.pieces[start : start + at_once]
                yield Minibatches(z, self.y, self.batch_size, orders, pieces)
            self.epoch += epochs

    def _orders(self, epochs: int) -> Array:
        """Minibatches are shuffled. Rows that get noise need an order too, to be copied."""
        trials, rows, _ = self.y.shape
        if self.batch_size == rows and not self.noise.present[INPUTS]:
            return np.empty((epochs, 0, rows), np.intp)
        orders = np.tile(np.arange(rows), (epochs, trials, 1))
        if self.batch_size < rows:
            self.random["order"].permuted(orders, axis=2, out=orders)
        return orders

    def _check(self) -> Snapshot:
        learner, omega = self.learner, self.learner.omega
        weights, scaling = self.groups.unpack(self.optimizer.weights), self.output
        outputs = predict(self.network, weights, self.z, *scaling)[..., None]
        error = error_measure(learner.loss, learner.loss, bool(learner.layout.classes))
        loss = error(outputs, self.batch.y).mean(1)
        w = weights.astype(float).reshape(len(weights), len(omega.toward), -1).mT
        size, nonzero = (a.sum(1, float)[:, None, None] for a in (omega.value(w), omega.nonzero(w)))
        if self.ceiling is None:
            self.ceiling = _BLOWN_UP * (loss + self.unit_loss)
        self.diverged = self.diverged | ~((loss < self.ceiling) & np.isfinite(size))
        if self.diverged.any():
            for values in (weights, outputs, loss, size, nonzero):
                values[self.diverged.ravel()] = np.nan
        diagnostics = {"loss": loss, "omega": size, "nonzero": nonzero, "diverged": self.diverged}
        diagnostics["lambda"] = np.full(loss.shape, learner.regularizer.lambda_ or 0.0)
        return Snapshot(
            self.network, self.transform, weights, *scaling, learner.box, diagnostics, outputs
        )

    def _pieces(self) -> Array:
        """The cuts in an epoch. They change the order of noise, so with it they are fewest."""
        noisy = self.noise.present[[INPUTS, ACTIVITIES, DROPOUT]].any()
        piece = self.network.most_rows if noisy else self.net.piece
        rows, size = self.batch.rows, self.batch_size
        start = np.flatnonzero(np.arange(rows) % size % piece == 0)
        first = start - start % size
        last = np.minimum(first + size, rows)
        return np.column_stack([start, np.minimum(start + piece, last), first, last])

    def _scratch(self) -> Scratch:
        """It is not kept between checks, when thousands of folds may be waiting for theirs."""
        network, rows = self.network, int(self.pieces[0, 1])
        sizes = [network.features, network.outputs, *[self.net.activities] * 4]
        room = Scratch(*self.groups.room(*(rows * size for size in sizes), network.size))
        disturbed = self.noise.present[ACTIVITIES] or self.noise.present[DROPOUT]
        return room if disturbed else room._replace(passed=room.activities)

    def _optimizer(self, streams: Streams) -> Optimizer:
        training, bias = self.learner.training, self.learner.features.bias
        start = self.network.initial_weights(cast(float, training.init_scale), bias, streams)
        start *= self.stride.spread[:, 0]
        start[:, :1] += self.stride.centre[:, 0]
        weights = self._pack(start)
        return Optimizer(
            weights=weights,
            shaken=self._pack(0) if self.learner.regularizer.weight_noise else weights,
            gradient=self._pack(0),
            velocity=self._pack(0),
            sizes=self._pack(cast(float, training.learning_rate)),
            momentum=float(cast(float, training.momentum)),
            gains=np.zeros((len(weights), 2)),
            tiny=float(np.finfo(weights.dtype).tiny) ** 0.5,
        )

    def _decay(self, elastic: bool) -> Decay:
        omega, copies = self.learner.omega, self.network.size // len(self.learner.omega.toward)
        slope = omega.gradient(omega.toward + 1) if elastic else np.zeros_like(omega.toward)
        rate, kink = (self.strength[:, 0] * each.repeat(copies) for each in (slope, omega.kink))
        toward = omega.toward.repeat(copies)
        return Decay(
            smooth=bool(rate.any()) or self.by_numpy,
            rate=self._pack(rate),
            pull=self._pack(-rate * toward),
            kinked=bool(kink.any()),
            kink=self._pack(kink),
            toward=self._pack(toward),
            max_norm=float(self.learner.regularizer.max_norm or 0),
            bias=self.learner.features.bias,
        )

    def _thermostat(self) -> Thermostat:
        posterior, squared = self.learner.posterior, self.learner.loss == "squared"
        variance: Array | float = 0.0
        previous: Array | float = 0.0
        if posterior is not None:
            shape = self.batch.trials, self.network.size
            previous = self.noise.random[LANGEVIN].standard_normal(shape, self.learner.dtype)
            if not squared:
                variance = 0.5
            elif posterior.noise_variance is None:
                variance = self.y.var((1, 2))[:, None]  # at most, the target is all noise
            else:
                variance = posterior.noise_variance / self.output.spread[:, 0] ** 2
        temperature = self.groups.pack(2 * variance / self.batch.rows, 1)
        return Thermostat(
            previous=self._pack(previous),
            temperature=temperature,
            estimated=squared and posterior is not None and posterior.noise_variance is None,
            hottest=temperature.copy(),
            squares=np.zeros_like(temperature),
        )

    def _adam(self) -> Adam:
        """Only Adam needs the stride. Plain descent's steps grow with the target anyway."""
        training, stride = self.learner.training, self.stride.spread[:, 0]
        # Adam takes long steps where the gradient is small. The forces that it does not see
        # go into its floor, or they would throw such weights about.
        temperature = self.groups.unpack(self.thermostat.temperature)
        floor = self._pack(_EPSILON * stride + temperature / stride)
        floor += self.decay.kink
        rate = self._pack(cast(float, training.learning_rate) * stride)
        return Adam(training.optimizer == "adam", rate, floor, squares=self._pack(0))

    def _pack(self, values: Array | float) -> Array:
        return self.groups.pack(values, self.network.size)

    def _cast(self, array: Array) -> Array:
        return np.require(array, self.learner.dtype, ["C", "W"])
