"""What held-out rows say of a choice: its error, how sure that is, and whether it has a signal."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from overfit.core.batch import Array, Batch
from overfit.core.errors import InputError
from overfit.core.streams import Streams
from overfit.data.source import Draw, Needs
from overfit.data.splits import Validation, outer_split, split
from overfit.engine.evaluate import Evaluation
from overfit.engine.job import Job
from overfit.engine.metrics import Errors, predictions, tally
from overfit.engine.plan import Plan
from overfit.engine.run import Totals
from overfit.engine.statistics import Tally, effective_units, student, time_blocks
from overfit.models.learner import Path
from overfit.models.losses import ErrorMeasure
from overfit.models.penalties import LAMBDA

_LATEST = 0.2  # of the rows, which leaves as many to train on as nested validation has
_NOTABLY = 1.2  # times the error: less is not worth a line, however sure


@dataclass(frozen=True)
class Estimate:
    """A mean error over so many independent units."""

    value: float
    se: float
    units: float

    @property
    def relative(self) -> float:
        return self.se / self.value if self.value else 0.0

    @property
    def factor(self) -> float:
        """Of Student's 95% interval on the log scale, where a mean of losses is less skewed."""
        return math.exp(student(self.units) * self.relative)

    def of_one_model(self, ein: float) -> Self:
        """With the error bar that a cross-validated error has as an estimate of one fit's own.

        Rows are not independent once each has trained the others' fits, and noise that flatters
        validation also harms the fit. For least squares that multiplies the variance by about
        1 + 4 dof/N, and 2 dof/N is about the share of the error that Ein leaves out.
        """
        optimism = max(1 - ein / self.value, 0) if self.value else 0
        return replace(self, se=self.se * math.sqrt(1 + 2 * optimism))

    def interval(self) -> tuple[float, float]:
        """Where the real error lies, 95 times in 100.

        A few units may well lack a bad one, and then both the error and its bar are too low. The
        part of the error that differs between units is a variance, B = se · √(U/2), so the
        interval reaches up to that variance's χ² limit.
        """
        from scipy.special import chdtri

        between = min(self.se * math.sqrt(self.units / 2), self.value)
        freedom = max(self.units - 1, 1)
        unlucky = self.value + between * float(freedom / chdtri(freedom, 0.975) - 1)
        return self.value / self.factor, max(self.value * self.factor, unlucky)

    def interval_of_share(self, rows: int) -> tuple[float, float]:
        """Wilson's 95% interval, for as many independent rows as would give this error bar."""
        p, t = self.value, student(self.units)
        n = min(p * (1 - p) / self.se**2, rows) if self.se and 0 < p < 1 else self.units
        reach = t * math.sqrt(p * (1 - p) * n + t**2 / 4)
        low, high = ((p * n + t**2 / 2 + side) / (n + t**2) for side in (-reach, reach))
        return max(low, 0.0), min(high, 1.0)

    def is_below(self, other: "Estimate", paired_se: float, tie: float) -> bool:
        """Whether it is lower beyond doubt: by a paired t test, or by intervals that do not meet.

        Where the other error varies much, as a constant's does on a trend, the difference varies
        with it however good the model is. Then only the second can tell.
        """
        gap = other.value - self.value
        if gap <= tie:
            return False
        apart = self.value * self.factor < other.value / other.factor
        return apart or gap > student(self.units) * paired_se


@dataclass(frozen=True)
class HonestFit:
    """A choice's outputs (1, M, R, 1) for rows that took no part in making or fitting it."""

    train: Batch
    held: Batch
    outputs: Array

    @classmethod
    def at(cls, plan: Plan, point: int, train: Batch, held: Batch) -> Self:
        job, lam = lambda_of(plan, point)
        return cls(train, held, fit_at(job, [lam], train, plan.pilot).predict(held.x))


def scored_rows(plan: Plan, job: Job) -> tuple[int, float]:
    """How many rows, and how many independent units, the test rows or else the outer folds have."""
    draw = job.source.draw(plan.pilot)
    rows = _test_rows(draw) or draw.batch
    if draw.test or rows.times is None:
        return rows.rows, effective_units(rows)
    return rows.rows * job.outer_folds // (job.outer_folds + 1), job.outer_folds


def _test_rows(draw: Draw) -> Batch | None:
    if draw.test is None:
        return None
    test = draw.test(None)
    return Batch(test.x, test.y, groups=test.groups, times=test.times)


def honest_fits(plan: Plan, totals: Totals, chosen: int, trial: int) -> Iterator[HonestFit]:
    """The choice with the test rows, or else each outer fold's own choice with that fold."""
    job = plan.locate(chosen)[0]
    evaluation = Evaluation(plan, job, range(trial, trial + 1))
    draw, validation = evaluation.draw, job.setup.validation
    if test := _test_rows(draw):
        yield HonestFit.at(plan, chosen, draw.batch, test)
    elif validation:
        rows, folds = outer_split(draw.batch, validation, job.source.layout, evaluation.streams)
        for picks, fold in zip(totals.outer_picks, folds, strict=True):
            yield HonestFit.at(plan, picks[trial, -1], rows.take(fold.train), rows.take(fold.held))


def fit_at(job: Job, lambdas: Sequence[float], rows: Batch, streams: Streams) -> Path:
    """The exact fit of a job's model at some λ of its own."""
    learner = job.setup.learner(job.source, {LAMBDA: lambdas}).without_diagnostics()
    [path] = learner.fit(rows, streams)
    return path


def lambda_of(plan: Plan, point: int) -> tuple[Job, float]:
    job, step = plan.locate(point)
    return job, job.learner.axis.values[step]


def plain_error(job: Job) -> ErrorMeasure:
    """The error that the verdict leads with: for classes, the share that is wrong."""
    layout = job.source.layout
    return job.setup.error_measure(layout, "misclassification" if layout.classes else None)


def auc(fits: Iterable[HonestFit]) -> float | None:
    """The share of pairs of a positive and a negative row that the outputs put in order.

    A tie counts half. Both rows of a pair come from one fit, so that a constant has 0.5.
    """
    ordered = pairs = 0
    for fit in fits:
        scores, positive = fit.outputs.ravel(), fit.held.y.ravel() > 0
        negatives = np.sort(scores[~positive])
        ordered += sum(negatives.searchsorted(scores[positive], s).sum() for s in ("left", "right"))
        pairs += 2 * len(negatives) * positive.sum()
    return float(ordered / pairs) if pairs else None


def beats_recent_level(plan: Plan, fits: Iterable[HonestFit], constant: int, error: Errors) -> bool:
    """Whether it beats, in each block of time, the better constant: of all rows or of the latest.

    On a series that wanders, the mean of all the past is easy to beat. Any column that drifts too
    can serve as a clock, though it says nothing of the target.
    """
    totals, sizes = list[Array](), list[Array]()
    for fit in fits:
        train, held = fit.train, fit.held
        assert train.times is not None
        latest = train.take(train.times[0].argsort(kind="stable")[-held.rows :])
        rivals = [HonestFit.at(plan, constant, rows, held) for rows in (train, latest)]
        errors = [error(each.outputs, held.y).ravel() for each in (fit, *rivals)]
        blocks = time_blocks(held.times) if plan.locate(constant)[0].tested else None
        blocks = np.zeros(held.rows, int) if blocks is None else blocks
        member = np.unique(blocks)[:, None] == blocks
        totals += list(member @ np.transpose(errors))
        sizes += list(member.sum(1))
    own, *constants = np.transpose(totals)
    rival, units = np.fmin(*constants), np.arange(len(sizes))
    tallied = Tally.of(np.stack([own, rival, own - rival], 1)[None], units, np.array(sizes), False)
    ours, theirs, gap = (
        Estimate(mean, se, len(units))
        for mean, se in zip(tallied.mean[0], tallied.standard_error[0], strict=True)
    )
    # With a single time to test on, there is no drift to be misled by.
    return len(units) == 1 or ours.is_below(theirs, gap.se, plan.selection.tie)


def on_later_rows(plan: Plan, point: int, quoted: Estimate) -> tuple[str, Estimate] | None:
    """A column of dates that the splits ignored, and the error on its latest rows if clearly worse.

    One fit with the chosen λ, on the earlier rows.
    """
    job, lam = lambda_of(plan, point)
    if job.source.in_time_order or not job.source.dates:
        return None
    date, holdout = job.source.dates[0], Validation(method="holdout", size=_LATEST)
    try:
        needs = Needs(bool(job.source.layout.classes), job.setup.model.formulas)
        source = job.setup.data.model_copy(update={"time": date}).source(needs)
        rows, [fold] = split(source.draw(plan.pilot).batch, holdout, source.layout, plan.pilot, "")
    except InputError:  # these dates cannot order the rows, say because groups span them
        return None
    job = replace(job, source=source)
    path = fit_at(job, [lam], rows.take(fold.train), plan.pilot)
    outputs = predictions(job, path, rows, fold.held)
    errors = tally(plain_error(job), outputs, rows, False, time_blocks(rows.times, fold.start))
    units = effective_units(rows.take(fold.held))
    later = Estimate(errors.mean.item(), errors.standard_error.item(), units)
    # On the log scale, since an error that grows with time has a bar that grows with it.
    doubt = math.exp(student(units, 0.05) * math.hypot(later.relative, quoted.relative))
    worse = later.value > max(quoted.value * max(doubt, _NOTABLY), plan.selection.tie)
    return (date, later) if worse else None
