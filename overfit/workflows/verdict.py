"""The few plain lines that `overfit tune` ends with."""

import math
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from typing import Any

import numpy as np

from overfit.config.schema import BEST
from overfit.core.batch import Array
from overfit.core.errors import InputError
from overfit.core.table import show
from overfit.engine.job import Job
from overfit.engine.plan import Plan
from overfit.engine.run import Totals
from overfit.models.bases import LinearModel
from overfit.models.losses import ErrorMeasure, Misclassification
from overfit.models.penalties import LAMBDA
from overfit.parallel.local import Pool
from overfit.report.numbers import with_error
from overfit.results.results import Results
from overfit.workflows.evidence import (
    Estimate,
    HonestFit,
    auc,
    beats_recent_level,
    honest_fits,
    on_later_rows,
    plain_error,
    scored_rows,
)
from overfit.workflows.importance import Importance
from overfit.workflows.tune import CONSTANT, L1, L2, PLAIN, as_word

_MOST_COLUMNS = 8
_MOST_REPEATS = 5  # that are fitted again for the AUC
_GIVEN_AWAY = 0.01  # of the constant's error, as a root mean square or a share that is wrong
_CONVERGED = "tol=1e-8, max_iter=100_000"
_NAMES = {CONSTANT: "a constant", PLAIN: "no penalty", L2: "L2 (ridge)", L1: "L1 (lasso)"}

_Row = dict[str, Any]


def add_verdict(plan: Plan, totals: Totals, results: Results, reading: str | None) -> None:
    """Give the summary its `verdict` in words, and what that says as values.

    `reading` is a line on how the target was read.
    """
    winners = results.selection.where(variant=BEST).rows()
    if len(winners) != 1 or winners[0]["chosen"] is None:
        results.summary["verdict"] = ["No verdict: there is no single choice. See selection.csv."]
        return
    # In a pool, its few fits are rounded like the run's own.
    [found] = Pool(1).map(_Verdict.of, plan, [(totals, results, reading)])
    results.summary |= found


class _Verdict:
    """Each line is written by one method, which leaves its values in `found`."""

    def __init__(self, plan: Plan, totals: Totals, results: Results) -> None:
        self.plan, self.totals, self.results, self.summary = plan, totals, results, results.summary
        self.row = results.selection.where(variant=BEST).row(0)
        self.constant = results.selection.where(variant=CONSTANT).row(0)
        self.point = self._point(self.row | {"variant": self.row["chosen"]})
        self.job = plan.locate(self.point)[0]
        self.rows, self.units = scored_rows(plan, self.job)
        self.error = "eout" if self.job.tested else "nested"  # on rows that chose nothing
        self.plain = "misclassified" if self.summary["classes"] else self.error
        self.rooted = not self.summary["classes"] and self.summary["errors"] == ["squared"]
        # Trained fits cost too much to repeat.
        self.exact = all(job.learner.axis.key == LAMBDA for job in plan.all_jobs)
        self.found: dict[str, Any] = {"beats_constant": False, "effects": {}, "leak": []}

    @classmethod
    @np.errstate(all="ignore")
    def of(cls, plan: Plan, run: tuple[Totals, Results, str | None]) -> dict[str, Any]:
        totals, results, reading = run
        self = cls(plan, totals, results)
        lines: list[str | None] = [self.choice(), self.as_good()]
        lines += [self.quote(), self.against_constant()]
        if self.exact:
            # A formula among the features may be undefined where a column is at its mean.
            with suppress(InputError):
                lines += [self.later_rows(), *self.columns()]
        return self.found | {"verdict": [line for line in [*lines, reading, self.code()] if line]}

    def choice(self) -> str:
        chosen = self.row["chosen"]
        strength = f" with λ = {show(self.row['lambda'])}" if chosen in (L1, L2) else ""
        return f"Choice: {_NAMES[chosen]}{strength}."

    def as_good(self) -> str:
        variant = self.row["chosen"] if self.row["chosen"] in (L1, L2) else L2
        grid = self.results.curves.where(variant=variant)["lambda"]
        good, reach = self._near(variant, self.results.best()).tolist(), "no λ on the grid"
        if good:
            low, high = (show(end(good)) for end in (min, max))
            low += " (the grid's lowest)" if min(good) == grid.min() else ""
            high += " (the grid's highest)" if max(good) == grid.max() else ""
            reach = f"λ from {low} to {high}"
        return f"As good, within one standard error: {variant} with {reach}."

    def quote(self) -> str:
        ours, constant = (self._estimate(row, self.plain) for row in (self.row, self.constant))
        if ours is None or constant is None:
            return (
                "Error to quote: none, since nested validation is off, or has too few rows, "
                "groups, times or rows of a class. Give --set test_fraction=0.2 to quote it from "
                "test rows."
            )
        if self.summary["classes"]:
            interval = ours.interval_of_share(self.rows)
        else:
            interval = (ours if self.job.tested else ours.of_one_model(self.row["ein"])).interval()
        numbers = [ours.value, *interval, constant.value]
        names = ("value", "low", "high", "constant")
        self.found["quoted"] = dict(zip(names, map(self._root, numbers), strict=True))
        _, low, high, theirs = map(self._shown, numbers)
        text = f"{self._with_unit(ours)}; 95% interval {low} to {high}. A constant has {theirs}."
        if len(self.summary["classes"]) == 2 and self.exact:
            trials = self.plan.trials_of(0)[:_MOST_REPEATS]
            self.found["auc"] = area = auc(chain.from_iterable(map(self._honest_fits, trials)))
            text += "" if area is None else f" The AUC is {area:.2f}."
        rows = "the test rows" if self.job.tested else "nested validation"
        return f"Error to quote, from {rows}: {text}"

    def against_constant(self) -> str:
        ours, constant = (self._estimate(row, self.error) for row in (self.row, self.constant))
        paired = self.results.curves.row(self.point) if self.job.tested else self.row
        se = paired.get(f"{self.error}_diff_se")
        if ours is None or constant is None or se is None:
            return "Beats a constant: cannot be told without nested validation or test rows."
        if self.row["chosen"] == CONSTANT or ours.value >= constant.value - self.summary["tie"]:
            doubt = "On this evidence it is no better than a constant."
        else:
            saved, source = _saved(ours, constant, self.job.error), self.job.source
            few = "over only a few blocks of time " if source.in_time_order else ""
            doubt = f"It has {saved}, but {few}that may be chance."
        for error, own, theirs in self._wins(ours, constant, se):
            if self._is_more_than_drift(error):
                self.found["beats_constant"] = True
                return f"Beats a constant: yes, with {_saved(own, theirs, error)}."
            doubt = "The target drifts, and a constant fitted to the latest rows may do as well."
        return f"Beats a constant: no. {doubt}"

    def later_rows(self) -> str | None:
        quoted = self._estimate(self.row, self.plain)
        if not (quoted and (worse := on_later_rows(self.plan, self.point, quoted))):
            return None
        date, later = worse
        self.found["later"] = self._root(later.value)
        return (
            f"Worse on later rows: {self._with_unit(later)} on the last fifth by {date}. "
            f"To predict the future, give --time {as_word(date)}."
        )

    def columns(self) -> list[str]:
        best = self.results.best({"variant": L1})
        if best["eval"] is None:
            return []
        lambdas = best["lambda"], float(self._near(L1, best).max())
        importance = Importance(self.plan, self.plan.locate(self._point(best))[0], lambdas)
        self.found["survival"] = importance.survival
        if not self.found["beats_constant"]:
            return []
        # On few rows even a column that gives the target away can fail the test of mattering.
        effects, leak = importance.effects(self.point), []
        limit = self.constant[self.plain] * _GIVEN_AWAY ** (2 if self.rooted else 1)
        if self.row[self.plain] <= limit:
            leak = importance.enough(list(effects), limit)
        leak = leak or list(filter(importance.sorts_the_target, list(effects)[:1]))
        named = {*leak, *importance.needed()}
        effects = {name: effect for name, effect in effects.items() if name in named}
        self.found |= {"effects": effects, "leak": leak}
        return [*self._leak(), self._ranked(effects)]

    def code(self) -> str | None:
        source = self.job.source
        steps = ["one-hot text columns"] if any(c.levels for c in source.layout.columns) else []
        steps += ["gaps filled with medians and marked"] if source.gaps else []
        code = in_scikit_learn(self.job, self.row["lambda"])
        return code and f"In scikit-learn{', with ' if steps else ''}{' and '.join(steps)}: {code}"

    def _leak(self) -> list[str]:
        if not (names := self.found["leak"]):
            return []
        gives, it = ("gives", "it") if len(names) == 1 else ("give", "they")
        options = " ".join(f"--drop {as_word(name)}" for name in names)
        return [
            f"Possible leak: {' and '.join(names)} {gives} {self.summary['target']} away. "
            f"If {it} would not be known when you predict, give {options}."
        ]

    def _ranked(self, effects: dict[str, float]) -> str:
        if not effects:
            return "Columns that clearly matter: none by itself, on this evidence."
        layout = self.job.source.layout
        scale = "the classes' scores" if layout.classes else layout.target
        if len(layout.classes) == 2:
            score = "log-odds" if self.job.error.logits else "score"
            scale = f"the {score} of {layout.target} = {layout.classes[1]}"
        unsigned = {column.name for column in layout.columns if column.levels or layout.outputs > 1}
        listed = []
        for name, effect in effects.items():
            sign = "±" if name in unsigned else "-" if effect < 0 else "+"
            listed.append(f"{name} {sign}{_rounded(abs(effect), 2)}")
        more = f" and {len(listed) - _MOST_COLUMNS} more" if len(listed) > _MOST_COLUMNS else ""
        meaning = f"what one standard deviation adds to {scale}"
        return (
            f"Columns that clearly matter: {', '.join(listed[:_MOST_COLUMNS])}{more} ({meaning})."
        )

    def _wins(
        self, ours: Estimate, constant: Estimate, se: float
    ) -> Iterator[tuple[ErrorMeasure, Estimate, Estimate]]:
        """Each error in which it is beyond doubt the lower, with its own and the constant's."""
        if self.row["chosen"] == CONSTANT:
            return
        if ours.is_below(constant, se, self.summary["tie"]):
            yield self.job.error, ours, constant
        # A few confident mistakes can swamp the cross-entropy of a model that is mostly right.
        wrong, theirs = (self._estimate(row, "misclassified") for row in (self.row, self.constant))
        if wrong and theirs:
            (_, high), (low, _) = (each.interval_of_share(self.rows) for each in (wrong, theirs))
            if high < low:
                yield plain_error(self.job), wrong, theirs

    def _is_more_than_drift(self, error: ErrorMeasure) -> bool:
        if not (self.job.source.in_time_order and self.exact):
            return True
        constant = self._point(self.constant)
        return beats_recent_level(self.plan, self._honest_fits(0), constant, error)

    def _honest_fits(self, trial: int) -> Iterator[HonestFit]:
        return honest_fits(self.plan, self.totals, self.point, trial)

    def _point(self, row: _Row) -> int:
        points = self.plan.points
        return int(points.matches({name: row[name] for name in points}).argmax())

    def _near(self, variant: str, lowest: _Row) -> Array:
        """The λ whose validation error is within one standard error of the lowest."""
        curve = self.results.curves.where(variant=variant)
        return curve["lambda"][curve["eval"] <= lowest["eval"] + (lowest["eval_se"] or 0)]

    def _estimate(self, row: _Row, name: str) -> Estimate | None:
        if row.get(name) is None:
            return None
        return Estimate(row[name], row[f"{name}_se"] or 0.0, self.units)

    def _root(self, error: float) -> float:
        return math.sqrt(error) if self.rooted else error

    def _scaled(self, error: Estimate) -> tuple[float, float]:
        """As it is quoted. The delta method carries the standard error through a square root."""
        if self.summary["classes"]:
            return 100 * error.value, 100 * error.se
        value = self._root(error.value)
        return value, value * error.relative / 2 if self.rooted else error.se

    def _shown(self, number: float) -> str:
        if self.summary["classes"]:
            return f"{number:.1%}"
        return _rounded(self._root(number), 3)

    def _with_unit(self, error: Estimate) -> str:
        number = with_error(*self._scaled(error))
        if self.summary["classes"]:
            return f"{number}% misclassified"
        if self.rooted:
            return f"{number} in the units of {self.summary['target']} (root mean square)"
        return f"{number} ({self.summary['errors'][0]} error)"


def _saved(ours: Estimate, constant: Estimate, error: ErrorMeasure) -> str:
    counted = isinstance(error, Misclassification)
    less = "fewer mistakes" if counted else f"less {error.label or error.type}"
    return f"{1 - ours.value / constant.value:.1%} {less}"


def _rounded(number: float, digits: int) -> str:
    return show(float(f"{number:.{digits}g}"))


def in_scikit_learn(job: Job, lam: float | None) -> str | None:
    """Python for the same fit, where scikit-learn has one."""
    model, classes = job.setup.model, bool(job.source.layout.classes)
    unusual = job.setup.regularizer.model_dump(exclude_defaults=True).keys() - {"lambda_"}
    if not isinstance(model, LinearModel) or unusual or job.setup.ensemble or job.setup.training:
        return None
    if model.terms == 0:
        return "DummyClassifier()" if classes else "DummyRegressor()"
    if model.components or not model.bias or classes != (model.loss == "cross_entropy"):
        return None
    l1 = job.setup.regularizer.type == "l1"
    estimator = _logistic(lam, l1) if classes else _least_squares(lam, l1, job.source.rows)
    return f"make_pipeline(StandardScaler(), {estimator})" if model.scale else estimator


def _least_squares(lam: float | None, l1: bool, rows: int) -> str:
    """Ridge has alpha = λ, and Lasso alpha = λ/2N."""
    if not lam:
        return "LinearRegression()"
    return f"Lasso(alpha={lam / (2 * rows):.6g}, {_CONVERGED})" if l1 else f"Ridge(alpha={lam:.6g})"


def _logistic(lam: float | None, l1: bool) -> str:
    """It minimises C Σ loss + ½ Σw², so C = 1/2λ; or C Σ loss + Σ|w|, so C = 1/λ."""
    if not lam:
        strength = "C=float('inf')"
    else:
        strength = f"C={1 / lam:.6g}, l1_ratio=1, solver='saga'" if l1 else f"C={0.5 / lam:.6g}"
    return f"LogisticRegression({strength}, {_CONVERGED})"
