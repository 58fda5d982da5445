"""From the totals of a run to its results."""

import platform
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from overfit import __version__
from overfit.config import keys
from overfit.config.schema import BEST
from overfit.core.batch import Array
from overfit.core.block import trait
from overfit.core.table import Table
from overfit.engine.metrics import Metric
from overfit.engine.plan import Plan
from overfit.engine.run import Totals
from overfit.engine.selection import Choice
from overfit.models.losses import ErrorMeasure
from overfit.models.model import Setup
from overfit.models.penalties import STEP_KEYS
from overfit.results import warnings
from overfit.results.hypotheses import Hypotheses
from overfit.results.refit import final_model
from overfit.results.results import FORMAT, Results
from overfit.results.tables import best_points, choices_table, curves_table, selection_table

_SUMMARY_ROWS = 1_000  # of a table; the CSV files have them all
_NOT_STORED = "model.json cannot hold an estimator. In Python, results.predict serves it."


@np.errstate(all="ignore")
def assemble(plan: Plan, totals: Totals) -> Results:
    curves = curves_table(plan, totals)
    choices = plan.selection.usual(totals.wins, plan.points, list(plan.candidates))
    selection = selection_table(plan, totals, curves, choices) if choices else Table()
    ranked_by = _ranking_metric(plan, curves)
    best = best_points(plan, curves, ranked_by)
    settled = {choices[c]: selection["nested"][c] for c in plan.selection.undefeated(choices)}
    if not choices and ranked_by != "ein":
        settled = dict.fromkeys(best, np.nan)

    sources = list(dict.fromkeys(job.source for job in plan.all_jobs))
    summary = _about(plan) | {
        "inputs": {file: digest for source in sources for file, digest in source.hashes.items()},
        "notes": [*dict.fromkeys(note for source in sources for note in source.notes), *plan.notes],
        "ranked_by": ranked_by,
        "best": _rows(curves, [choice.point for choice in best]),
        "selection": _rows(selection, range(selection.size)),
        "no_model": None,
        "warnings": [
            *dict.fromkeys(warning for source in sources for warning in source.warnings),
            *warnings.failures(plan, totals, curves),
            *warnings.edges(plan, curves, settled),
        ],
        "checks": [],
    }
    hypotheses = Hypotheses(plan, totals, _favourites(plan, totals, [*reversed(choices), *best]))
    results = Results(
        config=plan.resolved(),
        summary=summary,
        curves=curves,
        selection=selection,
        weights=hypotheses.weights(),
        points=hypotheses.points(),
        fits=hypotheses.fits(),
        choices=choices_table(plan, totals, selection) if choices else Table(),
        contours=hypotheses.contours(),
    )
    model = final_model(plan, totals, choices)
    if isinstance(model, str):
        summary["no_model"] = model
    elif model.fitted:
        summary["no_model"], results.fitted = _NOT_STORED, model
    else:
        results.model = {"format": FORMAT, **model.document}
    return results


def naming() -> dict[str, dict[str, str]]:
    """What figures call the metrics, the errors and the keys, and the metrics' units.

    They are saved with the results, which can then be drawn without a user's definitions.
    """
    symbols = {keys.column(key): trait(info, "symbol") for key, info in keys.every_key().items()}
    labels = {name: kind.label for name, kind in (ErrorMeasure.registry | Metric.registry).items()}
    return {
        "labels": {name: label for name, label in (*labels.items(), *symbols.items()) if label},
        "units": {name: metric.unit for name, metric in Metric.registry.items() if metric.unit},
    }


def _about(plan: Plan) -> dict[str, Any]:
    jobs, name = plan.all_jobs, plan.document.name
    layout = jobs[0].source.layout
    objectives = dict.fromkeys((job.variant, _objective(job.setup)) for job in jobs)
    return {
        "format": FORMAT,
        "name": name,
        "title": plan.config.title or name,
        "versions": {
            "overfit": __version__,
            "numpy": np.__version__,
            "python": platform.python_version(),
        },
        "seed": plan.config.seed,
        "trials": plan.trials,
        "given_rows": plan.given,
        "errors": list(dict.fromkeys(job.setup.error for job in jobs)),
        "columns": [column.name for column in layout.columns],
        "target": layout.target,
        "classes": list(layout.classes),
        "objectives": [{"variant": variant, "objective": text} for variant, text in objectives],
        "conditions": plan.conditions,
        "candidates": list(plan.candidates),
        "simpler": dict(plan.candidates),
        "tie": plan.selection.tie,
        **naming(),
    }


def _objective(setup: Setup) -> str:
    """What is minimised, on what, and how."""
    if setup.ensemble and setup.ensemble.of:
        return f"the average of {', '.join(setup.ensemble.of)}"
    model, clauses = setup.model, setup.model.objective(setup)
    how = "mapped to [-1, 1]" if model.scales_inputs else "standardised"
    clauses.append(f"inputs {how} inside each fit" if model.scale else "inputs not scaled")
    if setup.training:
        optimizer = "Adam" if setup.training.optimizer == "adam" else "gradient descent"
        extras = [key.replace("_", " ") for key in STEP_KEYS if getattr(setup.regularizer, key)]
        clauses.append(f"by {optimizer} with {', '.join(extras)}" if extras else f"by {optimizer}")
    return "; ".join([*clauses, setup.ensemble.type] if setup.ensemble else clauses)


def _ranking_metric(plan: Plan, curves: Table) -> str:
    """Eout where it is known. On real rows, validation, so that test rows choose nothing."""
    synthetic = all(job.source.synthetic for job in plan.all_jobs)
    preferred = ("eout",) if synthetic else ("eval", "eout")
    return next((name for name in preferred if not np.isnan(curves[name]).all()), "ein")


def _rows(table: Table, numbers: Sequence[Any]) -> list[dict[str, Any]]:
    return [table.row(number) for number in numbers[:: -(-len(numbers) // _SUMMARY_ROWS) or 1]]


def _favourites(plan: Plan, totals: Totals, choices: list[Choice]) -> Array:
    """The points most worth listing: the choices, the first trial's own, and those asked for."""
    points = [choice.point for choice in choices if choice.point is not None]
    points += totals.first_choices["point"][0].tolist() if totals.first_choices else []
    asked = [f.at for f in plan.config.figures or [] if f.type not in ("curve", "heatmap")]
    # What a check speaks of comes first, as it cannot do without.
    checked = [check.at for check in plan.config.expect if check.in_ == "weights"]
    points = [*_named(plan, checked), *points, *_named(plan, asked)]
    return np.array(list(dict.fromkeys(points)), int)


def _named(plan: Plan, ats: list[dict[str, Any]]) -> Iterable[int]:
    for at in ats:
        pinned = {
            name: value for name, value in at.items() if name in plan.points and value != BEST
        }
        masks = [plan.points.matches_any(name, value) for name, value in pinned.items()]
        yield from np.flatnonzero(np.all(masks, axis=0)).tolist() if masks else []
