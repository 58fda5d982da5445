"""What is measured of each fit. Every metric is a column of curves.csv, with its standard error."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import pairwise, starmap
from operator import add
from typing import Any, ClassVar, Self

import numpy as np

from overfit.config.schema import Config
from overfit.core.batch import Array, Batch, TestSet
from overfit.core.errors import InputError
from overfit.core.registry import Definition, blamed, breach, register
from overfit.data.source import Draw
from overfit.engine.job import Job
from overfit.engine.statistics import Tally, time_blocks
from overfit.models.learner import HeldOut, Path
from overfit.models.losses import ErrorMeasure

ERROR = "error"  # the unit of Ein, Eout and all that can share an axis with them

Errors = Callable[[Array, Array], Array]  # of outputs and targets, row by row


@dataclass(frozen=True)
class Fit:
    """A stretch of K hypotheses for each of T trials and G targets, with what they were given."""

    job: Job
    path: Path
    train: Batch  # the rows that it was fitted on
    draw: Draw
    signal: Callable[[], Array]  # f on those rows, (T, N, R), if the target is known
    paired: bool  # whether tallies must allow differences between points
    held_out: Tally | None = None  # its validation errors
    twin: Path | None = None  # the same fit on other rows from the same targets

    def predict(self, x: Array) -> Array:
        """Outputs (T, M, R, K) for inputs (T or 1, M, d)."""
        return self.path.predict(x)

    @cached_property
    def loss(self) -> Array:
        """What the fit minimised, without the penalty, (T, G, K)."""
        if "loss" in self.path.diagnostics:
            return self.path.diagnostics["loss"]
        setup = self.job.setup
        return self._in_sample(setup.error_measure(self.job.source.layout, setup.model.loss))

    @cached_property
    def ein(self) -> Array:
        setup = self.job.setup
        return self.loss if setup.error == setup.model.loss else self._in_sample(self.job.error)

    @cached_property
    def test(self) -> TestSet:
        """The cheapest test set for these hypotheses."""
        assert self.draw.test
        if self.draw.fresh and self.job.setup.error != "squared":
            return self.draw.fresh()
        return self.draw.test(self.path.degree)

    @cached_property
    def eout(self) -> Array | Tally:
        test = self.test
        if test.weights is None:
            return self.on_test_rows(lambda g, y: self.job.error(g, y) + _beyond(test))
        errors = (self.job.error(g, test.y[:, rows]) for rows, g in self._on(test, self.path))
        return _integral(test, errors) + _beyond(test)

    @cached_property
    def bias(self) -> Array:
        """E[(g₁ − f)(g₂ − f)] of two fits to one target, whose mean is the squared bias."""
        assert self.twin and self.draw.test
        degrees = (self.path.degree, self.twin.degree)
        test = self.draw.test(None if None in degrees else max(filter(None, degrees), default=0))
        products = (
            (first - test.y[:, rows, :, None]) * (second - test.y[:, rows, :, None])
            for (rows, first), (_, second) in zip(
                self._on(test, self.path), self._on(test, self.twin), strict=True
            )
        )
        return _integral(test, products) + np.asarray(test.missed)[..., None]

    def on_training_rows(self) -> HeldOut:
        if self.path.training_outputs is not None:
            return [(slice(None), self.path.training_outputs)]
        return predictions(self.job, self.path, Batch(self.train.x, self.train.y))

    def on_test_rows(self, error: Errors) -> Tally:
        rows = Batch(self.test.x, self.test.y, groups=self.test.groups)
        blocks = time_blocks(self.test.times)
        return tally(error, predictions(self.job, self.path, rows), rows, self.paired, blocks)

    def _on(self, test: TestSet, path: Path) -> HeldOut:
        return predictions(self.job, path, Batch(test.x, test.y))

    def _in_sample(self, error: ErrorMeasure) -> Array:
        pieces = self.on_training_rows()
        totals = (error(g, self.train.y[:, rows]).sum(1, float) for rows, g in pieces)
        return reduce(add, totals) / self.train.rows


def predictions(
    job: Job, path: Path, batch: Batch, rows: slice = slice(None)
) -> Iterator[tuple[slice, Array]]:
    """Outputs for some rows, a piece at a time to bound memory, but never splitting a group."""
    first, last, _ = rows.indices(batch.rows)
    cuts = np.arange(first, last, job.rows_at_once)
    if batch.groups is not None:  # then there is one trial
        starts = np.flatnonzero(np.diff(batch.groups[0], prepend=-1))
        cuts = np.unique(starts[np.searchsorted(starts, cuts, side="right") - 1])
    for piece in starmap(slice, pairwise([*cuts.tolist(), last])):
        yield piece, path.predict(batch.x[:, piece])


def tally(
    error: Errors, outputs: HeldOut, batch: Batch, paired: bool, blocks: Array | None = None
) -> Tally:
    """The errors of outputs for some of the batch's rows.

    The units are the `blocks` (N,) of time, or else the groups, or else the rows.
    """
    pieces = ((rows, error(g, batch.y[:, rows])) for rows, g in outputs)
    if blocks is not None:
        return Tally.of_blocks(pieces, blocks, paired)
    if (groups := batch.groups) is not None:
        return reduce(add, (Tally.of_groups(e, groups[0, rows], paired) for rows, e in pieces))
    return reduce(add, (Tally.of_rows(e, rows.start, paired) for rows, e in pieces))


def _integral(test: TestSet, pieces: Iterator[Array]) -> Array:
    """The weighted mean (T, G, K) of values (T, rows, G, K) for one piece of rows after another."""
    count = test.x.shape[1]
    weights, totals = np.full(count, 1 / count) if test.weights is None else test.weights, []
    for values in pieces:
        trials, rows, *points = values.shape
        totals.append((weights[:rows] @ values.reshape(trials, rows, -1)).reshape(trials, *points))
        weights = weights[rows:]
    return reduce(add, totals)


def _beyond(test: TestSet) -> Array:
    """The part of Eout that no hypothesis can lower."""
    return np.asarray(test.missed + test.noise)[..., None]


@dataclass(frozen=True)
class Sweep:
    """What a metric may need to know of all P points together."""

    noise_variances: Array  # σ², (P,); NaN where it is not known
    unknown_noise: list[Array]  # where it is not known, the points that share their rows

    @classmethod
    def of(cls, jobs: Sequence[Job]) -> Self:
        variances = np.full(sum(job.points.size for job in jobs), np.nan)
        samples: dict[str, list[Array]] = {}
        for job in jobs:
            for target, ((_, data), points) in enumerate(zip(job.targets, job.points, strict=True)):
                known = job.source.noise_variances
                # Rows that are given have noise, whether or not the config says how much.
                if known is not None and (known[target] or not job.source.given):
                    variances[points] = known[target]
                else:
                    samples.setdefault(repr((data, job.setup.validation)), []).append(points)
        return cls(variances, [np.concatenate(points) for points in samples.values()])


class Metric(Definition, ABC):
    """A number for each trial and point, whose mean over the trials is a column."""

    registry: ClassVar[dict[str, Any]] = {}
    label: ClassVar[str | None] = None  # in figures; by default its name
    unit: ClassVar[str | None] = None  # metrics with the same unit can share an axis
    always: ClassVar[bool] = False  # whether a run to which it does not apply has it, empty

    def applies(self, job: Job, config: Config) -> bool:
        return True

    @abstractmethod
    def measure(self, fit: Fit) -> Array | Tally | None:
        """(T, G, K), or anything that broadcasts to it."""

    def across(self, scores: Mapping[str, Array], sweep: Sweep) -> Array:
        """Its final values (T, P), from what was measured at all points. Few metrics need this."""
        return scores[self.type]

    def __call__(self, fit: Fit) -> Array | Tally | None:
        if self.is_ours():
            return self.measure(fit)
        name, contract = type(self).__name__, "measure(fit) gives numbers shaped like fit.ein"
        with blamed(name, contract):
            values = np.asarray(self.measure(fit), float)
        if values.shape != fit.ein.shape:
            raise breach(name, f"gave the shape {values.shape}, not {fit.ein.shape}", contract)
        if (np.isnan(values) & np.isfinite(fit.ein)).any():
            raise breach(name, "gave NaN for a fit that did not fail", contract)
        return values


def metrics_for(job: Job, config: Config) -> list[Metric]:
    metrics = [
        metric for kind in Metric.registry.values() if (metric := kind()).applies(job, config)
    ]
    if job.criterion and job.criterion not in (metric.type for metric in metrics):
        raise InputError(
            f"{job.criterion} needs an exact fit of a number under squared error, with no penalty "
            "or a convex one. Use kfold.",
            "validation.method",
        )
    return metrics


@register("ein")
class InSampleError(Metric):
    label, unit, always = "E_in", ERROR, True

    def measure(self, fit: Fit) -> Array:
        return fit.ein


@register("eout")
class OutOfSampleError(Metric):
    label, unit, always = "E_out", ERROR, True

    def applies(self, job: Job, config: Config) -> bool:
        return job.tested

    def measure(self, fit: Fit) -> Array | Tally:
        return fit.eout


@register("eval")
class ValidationError(Metric):
    label, unit, always = "E_val", ERROR, True

    def applies(self, job: Job, config: Config) -> bool:
        return job.setup.validation is not None

    def measure(self, fit: Fit) -> Tally | None:
        return fit.held_out


@register("eaug")
class AugmentedError(Metric):
    label, unit, always = "E_aug", ERROR, True

    def applies(self, job: Job, config: Config) -> bool:
        return "omega" in job.learner.reports

    def measure(self, fit: Fit) -> Array:
        """loss + (λ/N) Ω. A budget of 0 has λ = ∞ and Ω = 0, and adds nothing."""
        lam, omega = (fit.path.diagnostics[name] for name in ("lambda", "omega"))
        return fit.loss + np.where(np.isinf(lam), 0, lam / fit.train.rows * omega)


class Reported(Metric):
    """One that the learner works out as it fits."""

    always = True

    def applies(self, job: Job, config: Config) -> bool:
        return self.type in job.learner.reports

    def measure(self, fit: Fit) -> Array | None:
        return fit.path.diagnostics.get(self.type)


@register("omega")
class Complexity(Reported):
    label = "Ω(w)"


@register("dof")
class DegreesOfFreedom(Reported):
    label, unit = "effective parameters", "count"

    def applies(self, job: Job, config: Config) -> bool:
        return self._is_measured(job) or bool({"dof", "rough dof"} & {*job.learner.reports})

    def _is_measured(self, job: Job) -> bool:
        noise = job.source.noise_variances
        known = job.source.has_twins and noise is not None and bool(noise.all())
        return known and "dof" not in job.learner.reports

    def measure(self, fit: Fit) -> Array | None:
        """Where no formula gives it: Σ (g − f) ε/σ², whose mean is Efron's Σ cov(g, y)/σ²."""
        if not self._is_measured(fit.job):
            return super().measure(fit)
        assert fit.job.source.noise_variances is not None
        f = fit.signal()
        noise = (fit.train.y - f) / fit.job.source.noise_variances
        products = (
            np.einsum("tnrk,tnr->trk", g - f[:, rows, :, None], noise[:, rows])
            for rows, g in fit.on_training_rows()
        )
        return reduce(add, products)


@register("nonzero")
class NonzeroWeights(Reported):
    label, unit = "nonzero weights", "count"


@register("lambda")
class MatchingLambda(Reported):
    label, always = "λ", False

    def applies(self, job: Job, config: Config) -> bool:
        return job.setup.regularizer.budget is not None


class ErrorTerm(Metric):
    """One of the three that add up to Eout, trial by trial."""

    unit = ERROR

    def applies(self, job: Job, config: Config) -> bool:
        return config.bias_variance


@register("bias")
class Bias(ErrorTerm):
    def measure(self, fit: Fit) -> Array:
        return fit.bias


@register("variance")
class Variance(ErrorTerm):
    def measure(self, fit: Fit) -> Array:
        """What is left of this trial's own Eout: E[(g₁ − f)(g₁ − g₂)]."""
        eout = fit.eout.mean if isinstance(fit.eout, Tally) else fit.eout
        return eout - np.asarray(fit.test.noise)[..., None] - fit.bias


@register("noise")
class NoiseVariance(ErrorTerm):
    def measure(self, fit: Fit) -> Array:
        return np.asarray(fit.test.noise)[..., None]


def never_negative(bias: Array, variance: Array) -> tuple[Array, Array]:
    """The nearest pair of means with the same sum. Either may fall below 0 by chance."""
    total = np.maximum(bias + variance, 0)
    bias = np.clip(bias, 0, total)
    return bias, total - bias


@register("running")
class StillRunning(Metric):
    label, unit = "share still training", "share"

    def applies(self, job: Job, config: Config) -> bool:
        return job.learner.axis.patience is not None

    def measure(self, fit: Fit) -> Array:
        """Until patience runs out."""
        return np.ones(1)


@register("misclassified")
class Misclassified(Metric):
    """On real classes, the share that is wrong is wanted beside whatever is selected on."""

    unit = "share"

    def applies(self, job: Job, config: Config) -> bool:
        return job.tested and counts_mistakes(job)

    def measure(self, fit: Fit) -> Tally:
        counting = fit.job.setup.error_measure(fit.job.source.layout, "misclassification")
        return fit.on_test_rows(counting)


def counts_mistakes(job: Job) -> bool:
    return job.source.given and job.error.classes
