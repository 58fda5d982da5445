"""The tables of errors: curves, selection and choices."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from overfit.core.batch import Array
from overfit.core.ranking import best_row, first_best
from overfit.core.table import Table
from overfit.engine.metrics import Metric, never_negative
from overfit.engine.plan import Plan
from overfit.engine.run import Totals
from overfit.engine.selection import Choice
from overfit.engine.statistics import Moments, Spread


def curves_table(plan: Plan, totals: Totals) -> Table:
    """A row for each point."""
    moments = totals.moments
    names = [name for name, metric in Metric.registry.items() if metric.always or name in moments]
    names += [name for name in ("eout_diff", "eval_diff") if name in moments]
    means = _means(moments, names, plan.size)
    if "bias" in means:
        means["bias"], means["variance"] = never_negative(means["bias"], means["variance"])
    if "lambda" in means and "lambda" in plan.points:
        swept = plan.points["lambda"]
        means["lambda"] = np.where(np.isnan(swept), means["lambda"], swept)
    if variance := moments.get("eval_variance"):
        sd = moments["eval"].deviation
        means |= {"eval_sd": sd, "eval_sd_se": variance.standard_error / (2 * sd)}
        means |= _means(moments, ["eval_bar"], plan.size)
    quantiles = {"median": 0.5, "q10": 0.1, "q90": 0.9}
    return Table(plan.points | means | _spread(plan, totals.spread, means["eout"], quantiles))


def selection_table(plan: Plan, totals: Totals, curves: Table, choices: list[Choice]) -> Table:
    """A row for each choice that validation makes."""
    labels = Table.from_rows([_label(plan, choice) for choice in choices])
    optional = [name for name in ("nested_diff", "misclassified") if name in totals.chosen]
    means = _means(totals.chosen, ["ein", "eval", "eout", "nested", *optional], len(choices))
    spread = _spread(plan, totals.chosen_spread, means["eout"], {"median": 0.5})
    lowest = [choice.among[first_best(curves["eout"][choice.among], 0)] for choice in choices]
    best = {"eout_best": curves["eout"][lowest], "eout_best_se": curves["eout_se"][lowest]}
    at_edge = totals.wins * _at_edge(plan) / plan.trials
    shares = [at_edge[int(choice.variant is not None), choice.among].sum() for choice in choices]
    return Table(labels | means | spread | best | {"at_edge": np.array(shares).round(12)})


def choices_table(plan: Plan, totals: Totals, selection: Table) -> Table:
    """The first trials' own choices, for one row of `selection` after another."""
    columns = {name: values.T for name, values in totals.first_choices.items()}
    picks = columns.pop("point")
    rows, trials = picks.shape
    table = plan.points.take(picks.ravel())
    if plan.selection.rivals:
        table["chosen"], table["variant"] = table["variant"], selection["variant"].repeat(trials)
    table["trial"] = np.tile(np.arange(1, trials + 1), rows)
    return Table(table | {name: values.ravel() for name, values in columns.items()})


def best_points(plan: Plan, curves: Table, metric: str) -> list[Choice]:
    """Under each condition that has one, the point with the lowest mean."""
    listed = Table({name: curves[name] for name in (*plan.points, metric)})
    return [
        Choice(
            int(rows[best_row(listed.take(rows), metric, plan.candidates, plan.selection.tie)]),
            rows,
        )
        for rows in listed.groups(plan.conditions).values()
        if not np.isnan(listed[metric][rows]).all()
    ]


def _means(moments: dict[str, Moments], names: Iterable[str], size: int) -> dict[str, Array]:
    """Each mean with its standard error: the fits' own where they have one, else over trials."""
    columns = {}
    for name in names:
        mean = error = np.full(size, np.nan)
        if name in moments:
            mean, error = moments[name].mean, moments[name].standard_error
        if own := moments.get(f"{name}_se"):
            error = np.where(np.isnan(own.mean), error, own.mean)
        columns[name], columns[f"{name}_se"] = mean, error
    return columns


def _spread(plan: Plan, spread: Spread, eout: Array, shares: dict[str, float]) -> dict[str, Array]:
    if not spread.seen:
        return {f"eout_{name}": eout for name in shares} | {"unstable": np.zeros(len(eout), bool)}
    quantiles = zip(shares, spread.quantiles(*shares.values()), strict=True)
    unstable = spread.unstable(eout, plan.selection.tie)
    return {f"eout_{name}": values for name, values in quantiles} | {"unstable": unstable}


def _label(plan: Plan, choice: Choice) -> dict[str, Any]:
    """The condition, and the candidate values that were chosen under it."""
    first = plan.points.row(choice.among[0])
    chosen = {} if choice.point is None else plan.points.row(choice.point)
    label = {name: first[name] for name in plan.conditions}
    if plan.selection.rivals:
        label |= {"variant": choice.variant or first["variant"], "chosen": chosen.get("variant")}
    return label | {name: chosen.get(name) for name in plan.candidates}


def _at_edge(plan: Plan) -> Array:
    """Which points lie at an end of a numeric axis of their own candidates, (P,)."""
    edge = np.zeros(plan.size, bool)
    for candidates in plan.selection.candidates:
        for name in plan.candidates:
            values = plan.points[name][candidates.points]
            if values.dtype.kind in "if" and (low := values.min()) < (high := values.max()):
                edge[candidates.points] |= (values == low) | (values == high)
    return edge
