"""What a reader of the numbers should be warned about, in plain words."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from overfit.core.batch import Array
from overfit.core.table import Table, show
from overfit.engine.plan import Plan
from overfit.engine.run import Totals
from overfit.engine.selection import Choice
from overfit.models.model import Setup
from overfit.models.penalties import LAMBDA

_MOST_EDGES = 3
_NO_MEAN = "Those points have no mean and are never chosen."
_FLAGS = {
    "diverged": f"Training diverged in {{}}. {_NO_MEAN} Lower training.learning_rate.",
    "separable": "The classes are separable in {}, so that without a penalty the loss has no "
    f"minimum. {_NO_MEAN} Use λ > 0.",
    "unsolved": f"The optimality conditions could not be met in {{}}. {_NO_MEAN} Set model.scale, "
    "or use a larger λ.",
    "deficient": "Some features are combinations of the others (the rank is below min(N, p)) in "
    "{}. Of the equally good weights, those with the smallest Ω are taken.",
}


def failures(plan: Plan, totals: Totals, curves: Table) -> Iterator[str]:
    """Fits that went wrong, and means that cannot be trusted."""
    failed = ~np.isfinite(curves["ein"])
    for candidates in plan.selection.candidates:
        failed[candidates.points] |= ~np.isfinite(curves["eval"][candidates.points])
    for flag, text in _FLAGS.items():
        counts = totals.flagged.get(flag, np.zeros(plan.size, int))
        if flag == "deficient":
            counts = counts * _unpenalised(plan)
        else:
            failed &= counts == 0
        if counts.any() and (flag == "diverged" or not plan.tuned):
            trials = f"{counts.max():,} of {plan.trials:,} trials" if plan.trials > 1 else "the fit"
            yield text.format(trials + _where(plan, counts > 0))
    if failed.any():
        setup = plan.locate(int(failed.argmax()))[0].setup
        # Which exact fits `tune` tries is not the user's to change, and the others serve.
        if setup.training or not plan.tuned:
            where, cause = _where(plan, failed), _likely_cause(setup)
            yield f"Some fits or folds failed{where}, and are never chosen. {cause}"
    if curves["unstable"].any():
        hint = " With under 1,000 trials this is only a hint." if plan.trials < 1000 else ""
        yield (
            f"Rare trials dominate the mean Eout{_where(plan, curves['unstable'])}, so it and its "
            f"error bar are unreliable there. Read eout_median instead.{hint}"
        )


def _unpenalised(plan: Plan) -> Array:
    """The points at which no λ > 0 settles what the rows leave open, (P,)."""
    mask = np.ones(plan.size, bool)
    for job in plan.all_jobs:
        if job.learner.axis.key == LAMBDA:
            mask[job.points] = np.equal(job.learner.axis.values, 0)
    return mask


def _likely_cause(setup: Setup) -> str:
    if setup.training:
        return "Training diverged: lower training.learning_rate."
    if setup.model.loss == "cross_entropy":
        return "Separable classes have no minimum without a penalty: use λ > 0."
    return "The numbers overflowed, or there is no minimum: set model.scale, or use a larger λ."


def edges(plan: Plan, curves: Table, choices: dict[Choice, float]) -> Iterator[str]:
    """Choices at an end of their grid. Each comes with its nested error, or NaN."""
    names = [name for name in plan.candidates if name != "lambda" or not plan.tuned]
    found = [
        message
        for choice, nested in choices.items()
        for name in names
        if choice.point is not None and (message := _edge(plan, curves, choice, name, nested))
    ]
    yield from found[:_MOST_EDGES]
    if len(found) > _MOST_EDGES:
        yield f"{len(found) - _MOST_EDGES} more best values lie at an edge of their grid."


def _edge(plan: Plan, curves: Table, choice: Choice, name: str, nested: float) -> str | None:
    row, values = plan.points.row(choice.point or 0), plan.points[name][choice.among]
    if values.dtype.kind not in "if" or row[name] is None or len(np.unique(values)) < 3:
        return None
    value, under = row[name], _condition(plan, row)
    errors = curves["eval" if plan.selection.candidates else "eout"][choice.among]
    if name == "lambda" and row.get("variant") in plan.automatic:
        # The top of `auto` leaves a constant, which a win by luck does not beat on outer folds.
        lucky = _tests_every_row(plan, choice) and nested >= errors[values == values.max()].min()
        if value == values.max() or lucky:
            return f"The model is no better than a constant{under}: the largest λ does as well."
        if value == values.min() > 0 and _improves_on(errors, values >= 10 * value):
            return f"The error still falls at the smallest λ{under}. Add smaller values, or 0."
    elif name == "epoch":
        if value == values.max() and _improves_on(errors, values <= 0.8 * value):
            return f"The error was still falling at the last epoch{under}. Raise training.epochs."
    # More members are always better, and nothing lies beyond 0.
    elif name != "members" and (value == values.max() or value == values.min() != 0):
        return f"The best {name}{under} is {show(value)}, at the edge of the grid. Widen it."
    return None


def _tests_every_row(plan: Plan, choice: Choice) -> bool:
    """Whether `eval` and `nested` are means over the same given rows, and so can be compared."""
    job = plan.locate(choice.among[0])[0]
    folded = job.setup.validation is not None and job.setup.validation.method in ("kfold", "loo")
    return job.source.given and folded and not job.source.in_time_order


def _improves_on(errors: Array, earlier: Array) -> bool:
    """Whether the lowest error beats all the earlier ones by a hundredth or more."""
    return np.fmin.reduce(errors) < 0.99 * np.fmin.reduce(errors[earlier], initial=np.inf)


def _condition(plan: Plan, row: dict[str, Any]) -> str:
    parts = [f"{name} = {show(row[name])}" for name in plan.conditions if row[name] is not None]
    return f" for {', '.join(parts)}" if parts else ""


def _where(plan: Plan, mask: Array) -> str:
    """Where in the sweep, by the axes along which the mask does not reach everywhere."""
    if mask.all():
        return " at every point" if plan.size > 1 else ""
    parts, inside = [], plan.points.take(mask)
    for name in plan.points:
        hit = inside.groups([name])
        values = [value for (value,) in hit if value is not None]
        if values and len(hit) < len(plan.points.groups([name])):
            parts.append(f"{name} = {_listed(values)}")
    where = "; ".join(parts) or "see curves.csv"
    return f" at {mask.sum():,} of {plan.size:,} points ({where})"


def _listed(values: list[Any]) -> str:
    if len(values) > 3 and not isinstance(values[0], str):
        return f"{show(min(values))} to {show(max(values))}"
    return ", ".join(map(show, values))
