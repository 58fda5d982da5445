"""The noise that regularizes training. None of it is there when a model predicts."""

import numpy as np
from numpy.random import Generator

from overfit.core.batch import Array
from overfit.core.streams import Streams
from overfit.models.penalties import Penalty


class Noise:
    """Each kind has a stream of its own, so that adding one leaves the others as they were."""

    def __init__(self, regularizer: Penalty, bias: bool, streams: Streams) -> None:
        self.levels, self.bias = regularizer, bias
        self.random = {
            kind: streams.generator(kind)
            for kind in ("input_noise", "weight_noise", "activity_noise", "dropout")
            if getattr(regularizer, kind)
        }

    @property
    def reaches_hidden(self) -> bool:
        return bool(self.levels.activity_noise or self.levels.dropout)

    def on_features(self, z: Array) -> Array:
        """Features (T, n, p) with noise on all but the constant."""
        if not self.levels.input_noise:
            return z
        noise = gaussian(self.random["input_noise"], z, self.levels.input_noise)
        noise[..., : int(self.bias)] = 0
        return np.add(noise, z, out=noise)

    def on_weights(self, layers: list[Array]) -> list[Array]:
        if not self.levels.weight_noise:
            return layers
        random = self.random["weight_noise"]
        return [layer + gaussian(random, layer, self.levels.weight_noise) for layer in layers]

    def on_hidden(self, activities: Array, slopes: Array) -> None:
        """Add noise, then drop units and scale up the rest to keep the mean. Works in place."""
        activities, slopes = activities.swapaxes(0, 1), slopes.swapaxes(0, 1)  # as they are stored
        if deviation := self.levels.activity_noise:
            activities += gaussian(self.random["activity_noise"], activities, deviation)
        if chance := self.levels.dropout:
            kept = self.random["dropout"].random(activities.shape, np.float32)
            np.greater_equal(kept, chance, out=kept)
            kept /= 1 - chance
            activities *= kept
            slopes *= kept


def gaussian(random: Generator, like: Array, deviation: Array | float) -> Array:
    """Normal noise with the shape and the precision of `like`."""
    noise = random.standard_normal(like.shape, like.dtype)
    noise *= deviation
    return noise
