"""The few plain lines that `overfit tune` ends with."""

import math
from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np

from overfit.config.schema import BEST
from overfit.core.batch import Batch
from overfit.core.table import show
from overfit.engine.evaluate import Evaluation
from overfit.engine.job import Job
from overfit.engine.plan import Plan
from overfit.models.bases import Basis, LinearModel
from overfit.models.filling import filled
from overfit.models.penalties import LAMBDA
from overfit.report.numbers import with_error
from overfit.results.results import Results
from overfit.workflows.tune import CONSTANT, L1, L2, PLAIN

# Standard errors by which the constant must be beaten. Folds share their training rows, which
# makes the error bar of a difference too short, so this is more than the usual 1.64.
_CONVINCING = 2.0
_MOST_COLUMNS = 20
_MOST_FITS = 50
_CONVERGED = "tol=1e-8, max_iter=100_000"
_NAMES = {CONSTANT: "a constant", PLAIN: "no penalty", L2: "L2 (ridge)", L1: "L1 (lasso)"}

_Row = dict[str, Any]


def add_verdict(plan: Plan, results: Results) -> None:
    """Give the summary its `verdict` in words, and `beats_constant` and `survival` as values."""
    summary, winners = results.summary, results.selection.where(variant=BEST).rows()
    if len(winners) != 1 or winners[0]["chosen"] is None:
        summary["verdict"] = ["No verdict: there is no single choice. See selection.csv."]
        return
    [row] = winners
    summary["beats_constant"], comparison = _against_constant(results, row)
    lines = [_choice(row), _as_good(results, row), _quote(results, row), comparison]
    lasso, lam = _job(plan, L1), results.selection.where(variant=L1).row(0)["lambda"]
    if lam is not None and lasso.learner.axis.key == LAMBDA:
        summary["survival"] = selection_frequency(plan, lasso, lam)
        lines.append(_survivors(summary["survival"], lam))
    chosen = _job(plan, row["chosen"])
    if code := in_scikit_learn(chosen, row["lambda"]):
        encoded = any(column.levels for column in chosen.source.layout.columns)
        lines.append(f"In scikit-learn{', on one-hot text columns' if encoded else ''}: {code}")
    summary["verdict"] = lines


def _job(plan: Plan, variant: str) -> Job:
    return next(job for job in plan.all_jobs if job.variant == variant)


def _choice(row: _Row) -> str:
    strength = f" with λ = {show(row['lambda'])}" if row["chosen"] in (L1, L2) else ""
    return f"Choice: {_NAMES[row['chosen']]}{strength}."


def _as_good(results: Results, row: _Row) -> str:
    """The λ whose validation error is within one standard error of the lowest."""
    variant = row["chosen"] if row["chosen"] in (L1, L2) else L2
    curve, lowest = results.curves.where(variant=variant), results.best()
    good = curve["lambda"][curve["eval"] <= lowest["eval"] + (lowest["eval_se"] or 0)].tolist()
    reach = "no λ on the grid"
    if good:
        low, high = (show(end(good)) for end in (min, max))
        low += " (the grid's lowest)" if min(good) == curve["lambda"].min() else ""
        high += " (the grid's highest)" if max(good) == curve["lambda"].max() else ""
        reach = f"λ from {low} to {high}"
    return f"As good, within one standard error: {variant} with {reach}."


def _quote(results: Results, row: _Row) -> str:
    tested = row["eout"] is not None
    error, se = (row["eout"], row["eout_se"]) if tested else (row["nested"], row["nested_se"])
    if error is None:
        return "Error to quote: none, since there was no nested validation and no test row."
    lead = f"Error to quote, from {'the test rows' if tested else 'nested validation'}"
    if results.summary["classes"]:
        wrong = with_error(100 * row["misclassified"], 100 * (row["misclassified_se"] or 0))
        if results.summary["errors"] == ["misclassification"]:
            return f"{lead}: {wrong}% misclassified."
        return f"{lead}: {wrong}% misclassified; {_error_name(results)} {with_error(error, se)}."
    # The delta method carries the standard error through the square root.
    root = with_error(math.sqrt(error), se and se / (2 * math.sqrt(error)))
    return f"{lead}: {root} in the units of {results.summary['target']} (root mean square)."


def _against_constant(results: Results, row: _Row) -> tuple[bool, str]:
    """A paired test on rows that took no part in the choice."""
    error, gap, se = row["nested"], row.get("nested_diff"), row.get("nested_diff_se")
    if row["eout"] is not None:
        at = {name: row[name] for name in results.candidates} | {"variant": row["chosen"]}
        error, se = row["eout"], results.best(at)["eout_diff_se"]
        gap = error - results.best({"variant": CONSTANT})["eout"]
    if gap is None or se is None:
        return False, "Beats a constant: cannot be told without nested validation or test rows."
    if row["chosen"] == CONSTANT or gap + _CONVINCING * se >= -results.summary["tie"]:
        return False, "Beats a constant: no. On this evidence it is no better than a constant."
    saved = gap / (gap - error)
    return True, f"Beats a constant: yes, with {saved:.1%} less {_error_name(results)}."


def _survivors(shares: dict[str, float], lam: float) -> str:
    listed = [f"{name} {share:.0%}" for name, share in shares.items()][:_MOST_COLUMNS]
    more = f", and {len(shares) - len(listed)} more" if len(shares) > len(listed) else ""
    return f"Share of folds in which L1 at λ = {show(lam)} keeps: {', '.join(listed)}{more}."


def _error_name(results: Results) -> str:
    name = results.summary["errors"][0]
    return "squared error" if name == "squared" else name.replace("_", "-")


def selection_frequency(plan: Plan, job: Job, lam: float) -> dict[str, float]:
    """Each column's share of the folds, over all repeats, in which it keeps a weight at this λ.

    The columns come most often kept first. A text column is kept if any of its levels is.
    """
    layout = job.source.layout
    assert isinstance(job.setup.model, Basis)
    learner = job.setup.model.exact(job.setup, job.source, {LAMBDA: [lam]})
    features = learner.features
    alive = []
    for rows in islice(_training_sets(plan, job), _MOST_FITS):
        [path] = learner.fit(filled(rows, job.source.gaps)[0], plan.pilot)
        assert path.weights is not None
        by_class = path.weights.reshape(-1, len(features.raw_names))
        alive.append(by_class[:, int(features.bias) :].any(0))
    owner = {name: c.gaps_of or c.name for c in layout.columns for name in c.names}
    owners = np.array([owner.get(name, name) for name in features.basis.names])
    kept = np.array(alive)
    shares = {name: float(kept[:, owners == name].any(1).mean()) for name in owners.tolist()}
    return dict(sorted(shares.items(), key=lambda item: -item[1]))


def _training_sets(plan: Plan, job: Job) -> Iterator[Batch]:
    for trial in range(plan.trials):
        evaluation = Evaluation(plan, job, range(trial, trial + 1))
        batch, folds = evaluation.split(evaluation.draw.batch)
        yield from (batch.take(fold.train) for fold in folds)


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
