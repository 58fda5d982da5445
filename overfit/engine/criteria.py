"""Estimates of Eout from Ein and the degrees of freedom alone, with no rows held out."""

from abc import abstractmethod
from collections.abc import Mapping

import numpy as np

from overfit.config.schema import Config
from overfit.core.batch import Array
from overfit.core.registry import register
from overfit.engine.job import Job
from overfit.engine.metrics import ERROR, Fit, Metric, Sweep


class Criterion(Metric):
    """For exact fits of a number under squared error, whose `dof` a formula gives."""

    unit = ERROR

    @abstractmethod
    def formula(self, ein: Array, share: Array, rows: Array, noise: Array) -> Array:
        """From Ein, dof/N, N and σ²."""

    def applies(self, job: Job, config: Config) -> bool:
        squared = job.setup.error == "squared" and not job.source.layout.classes
        return squared and "dof" in job.learner.reports

    def measure(self, fit: Fit) -> Array:
        """Only N so far, since σ² may have to come from another fit."""
        return np.full(1, float(fit.train.rows))

    def across(self, scores: Mapping[str, Array], sweep: Sweep) -> Array:
        ein, rows = scores["ein"], scores[self.type]
        share = scores["dof"] / rows
        return self.formula(ein, share, rows, _noise_variance(ein, share, rows, sweep))


@register("cp")
class MallowsCp(Criterion):
    label = "C_p"

    def formula(self, ein: Array, share: Array, rows: Array, noise: Array) -> Array:
        return ein + 2 * noise * share


@register("bic")
class BayesianInformation(Criterion):
    label = "BIC"

    def formula(self, ein: Array, share: Array, rows: Array, noise: Array) -> Array:
        return ein + np.log(rows) * noise * share


@register("gcv")
class GeneralisedCrossValidation(Criterion):
    label = "GCV"

    def formula(self, ein: Array, share: Array, rows: Array, noise: Array) -> Array:
        """A fit through every row gives 0/0, and has no value."""
        return np.where(share < 1 - 1e-9, ein / (1 - share) ** 2, np.nan)


def _noise_variance(ein: Array, share: Array, rows: Array, sweep: Sweep) -> Array:
    """σ² (T or 1, P): the data's, or else N·Ein/(N − dof) of the fullest fit to the same rows.

    A fit with less than one degree of freedom to spare says nothing of the noise.
    """
    if not sweep.unknown_noise:
        return sweep.noise_variances[None]
    noise = np.tile(sweep.noise_variances, (len(ein), 1))
    usable = np.where((1 - share) * rows >= 1 - 1e-9, share, -np.inf)
    for points in sweep.unknown_noise:
        fullest = points[usable[:, points].argmax(1)][:, None]
        error, used = (np.take_along_axis(values, fullest, 1) for values in (ein, usable))
        noise[:, points] = np.where(used >= 0, error / (1 - used), np.nan)
    return noise
