"""The learner that trains by gradient descent, and gives one path point at each check."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import pairwise
from typing import cast

from overfit.core import limits
from overfit.core.batch import Batch
from overfit.core.errors import InputError
from overfit.core.streams import Streams
from overfit.models.ensembles import Averaged
from overfit.models.learner import WORKSPACE, Axis, Learner, Path
from overfit.models.training.langevin import Posterior
from overfit.models.training.network import CACHE
from overfit.models.training.recipe import Recipe, Training
from overfit.models.training.run import Run

__all__ = ["EPOCH", "Posterior", "Trained", "Training", "checks"]

EPOCH = "epoch"


def checks(training: Training) -> list[int]:
    """The epochs that are checked: 0, check_every, ..., and always the last."""
    before = range(0, training.epochs, cast(int, training.check_every))
    if len(before) > limits.SWEEP_POINTS:
        message = f"A sweep may have {limits.SWEEP_POINTS:,} points. Check less often."
        raise InputError(message, "training.check_every")
    return [*before, training.epochs]


class Trained(Recipe, Learner):
    """Descends Ein + (λ/N) Ω(w) for one target. With no hidden layers it is a linear model."""

    @cached_property
    def axis(self) -> Axis:
        last_only, patience = not self.training.early_stopping, self.training.patience
        return Axis(EPOCH, checks(self.training), True, last_only, patience)

    @property
    def reports(self) -> Collection[str]:
        return ("omega", "nonzero")

    def memory(self, rows: int, folds: int) -> int:
        """Every fold and every chain keeps its rows, its activities and its optimizer's state."""
        step = min(self.training.batch_size or rows, rows) * self.network.width
        one = 14 * step + 28 * rows * (self.network.features + 2) + 80 * self.network.size
        return one * (1 + folds) * (self.posterior.members if self.posterior else 1)

    @cached_property
    def terms(self) -> Sequence[str]:
        if self.network.size > limits.LISTED_WEIGHTS:
            return ()
        if self.hidden:
            return [f"{a} → {b}" for sources, units in self.wiring for a in sources for b in units]
        return self.features.terms(self.layout.classes)

    def footprint(self, rows: int) -> int:
        """Inflated, so that a batch of trials fits the cache: every step goes over all of it."""
        step = min(self.training.batch_size or rows, rows) * self.network.width + self.network.size
        one = max(step * WORKSPACE // CACHE, rows * self.network.features)
        return one * (self.posterior.members if self.posterior else 1)

    def fit(self, batch: Batch, streams: Streams) -> Iterator[Path]:
        if self.posterior and self.posterior.members > 1:
            # Independent chains, each of which gives one sample at every check.
            chain = replace(self, posterior=replace(self.posterior, members=1))
            logits = self.loss == "cross_entropy"
            chains = Averaged(chain, self.posterior.members, resample=False, logits=logits)
            return chains.fit(batch, streams)
        run = Run(self, batch, streams)
        return (run.advance(end - start) for start, end in pairwise([0, *checks(self.training)]))
