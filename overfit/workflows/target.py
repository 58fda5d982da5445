"""Whether a target of a few whole numbers is a quantity, or only names classes.

If the order of the values means something, one score that estimates the number tells them apart
as well as a score for each value does. Both come from one ridge fit. Each then goes through linear
discriminant analysis, so that the two give probabilities and can be scored alike.
"""

from dataclasses import replace

import numpy as np

from overfit.core.batch import Array, Batch
from overfit.core.streams import Streams
from overfit.data.source import Source
from overfit.data.splits import Validation, most_folds, split
from overfit.engine.metrics import tally
from overfit.engine.statistics import effective_units, student
from overfit.models.features import Features, columns_of
from overfit.models.filling import filled
from overfit.models.linear import Linear
from overfit.models.losses import log_probabilities
from overfit.models.penalties import L2

_MOST_VALUES = 30
_ROWS_FOR_EACH = 5  # on average
_MOST_ROWS = 2_000
_FOLDS = 5
_LAMBDAS = np.logspace(-4, 2, 7)  # times the rows
_NOTABLY = 0.05  # of the error: a score that is merely bent gains a little from more freedom


def could_be_classes(y: Array) -> bool:
    values = np.unique(y)
    few = 2 < len(values) <= min(_MOST_VALUES, y.size / _ROWS_FOR_EACH)
    return few and bool((values == values.round()).all())


def too_rare(batch: Batch) -> float | None:
    """A value with too few rows, or groups, to be a class in every fit of nested validation."""
    units = np.arange(batch.rows) if batch.groups is None else batch.groups[0]
    values, counts = np.unique(np.unique([batch.y.ravel(), units], axis=1)[0], return_counts=True)
    return float(values[counts.argmin()]) if counts.min() < 3 else None


def classes_do_better(source: Source, batch: Batch, streams: Streams) -> bool:
    """Whether their held-out Brier score is clearly the lower, by a paired t test."""
    if batch.rows > _MOST_ROWS:
        batch = batch.take(streams.uniform("target", batch.rows)[0].argsort()[:_MOST_ROWS])
    # Time favours neither reading, and forward folds would leave values out of the early fits.
    batch = replace(filled(batch, source.gaps)[0], times=None)
    if most_folds(batch) < 2:
        return False
    members = batch.y == np.unique(batch.y)
    batch = replace(batch, parts=np.concatenate([batch.y, members], axis=2))
    validation = Validation(method="kfold", folds=min(_FOLDS, most_folds(batch)))
    batch, folds = split(batch, validation, source.layout, streams, "target")

    features = Features(columns_of(source.layout), scale=True)
    omega = L2().omega(features.names, features.orders)
    ridge = Linear(features, source.layout, "squared", omega, _LAMBDAS * batch.rows)
    [(_, held_out)] = ridge.cross_fit(batch, folds, streams)
    outputs, y = np.hstack([piece for _, piece in held_out])[0], batch.y[0]

    briers = np.empty((2, batch.rows))
    for brier, own in zip(briers, (slice(1), slice(1, None)), strict=True):
        scores = outputs[:, own, ((outputs[:, own] - y[:, own, None]) ** 2).sum((0, 1)).argmin()]
        for fold in folds:
            found = _discriminate(scores[fold.train], y[fold.train, 1:], scores[fold.held])
            brier[fold.held] = ((found - y[fold.held, 1:]) ** 2).sum(1)
    gains = (briers[0] - briers[1])[None, :, None, None]
    gain = tally(lambda g, _: g, [(slice(0, batch.rows), gains)], batch, False)
    doubt = student(effective_units(batch), 0.05) * gain.standard_error.item()
    return gain.mean.item() > max(doubt, _NOTABLY * briers[0].mean())


def _discriminate(scores: Array, members: Array, new: Array) -> Array:
    """P(class) (M, C) at new scores (M, S), from scores (N, S) and 0/1 members (N, C).

    Each class is a Gaussian about its own mean, and all have the same covariance.
    """
    counts = members.sum(0)
    means = members.T @ scores / np.maximum(counts, 1)[:, None]
    within = scores - members @ means
    floor = 1e-6 * scores.var(0).sum() or 1.0  # scores that add up to 1, or are exact
    covariance = within.T @ within / len(scores) + floor * np.eye(scores.shape[1])
    slopes = np.linalg.solve(covariance, means.T)
    with np.errstate(divide="ignore"):
        logits = new @ slopes - (means.T * slopes).sum(0) / 2 + np.log(counts)
    return np.exp(log_probabilities(logits, 1))
