"""A config for a user's table: a constant, no penalty, L2 and L1 on the same folds."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from overfit.config import keys
from overfit.config.document import Document, from_python
from overfit.core.batch import Batch
from overfit.core.errors import InputError
from overfit.core.formula import find_name
from overfit.core.streams import Streams
from overfit.data.source import Source
from overfit.data.splits import most_folds
from overfit.engine.plan import Plan
from overfit.workflows.experiment import prepare
from overfit.workflows.target import classes_do_better, could_be_classes, too_rare

CONSTANT, PLAIN, L2, L1 = "constant", "no penalty", "L2", "L1"

_CONSTANT_MODEL = {"model.type": "linear", "model.terms": 0}
_CONSTANT_MODEL |= {"model.components": None, "model.bias": None}
_MOST_REPEATS = 5
_ROWS_TO_REPEAT, _CELLS_TO_REPEAT = 2_500, 200_000  # in all repeats together
_LOGISTIC_COST = 4
_MANY_ROWS = 5_000


def tuning_name(table: Any) -> str:
    return f"{Path(table).stem if isinstance(table, str | Path) else 'table'}-tune"


def prepare_tuning(
    table: Any, columns: Mapping[str, Any], overrides: Mapping[str, Any]
) -> tuple[Plan, str | None]:
    """The plan, and the verdict's line on how the target was read, if it needs one.

    For a path or a DataFrame, with the keys of `data` that name its `columns`.
    """
    is_file = isinstance(table, str | Path)
    config: dict[str, Any] = {
        "title": f"How much to regularize {Path(table).name if is_file else 'the table'}",
        "data": from_python({"type": "table", "file" if is_file else "rows": table, **columns}),
        # An override goes where its key is written, so these keep it from the constant.
        "model": {"type": "linear", "terms": None, "components": None, "bias": None},
        "validation": {"method": "kfold"},
        "compare": {
            CONSTANT: _CONSTANT_MODEL,
            PLAIN: {},
            L2: {"regularizer.type": "l2", "sweep": {"lambda": "auto"}},
            L1: {"regularizer.type": "l1", "sweep": {"lambda": "auto"}},
        },
        "baseline": {"variant": CONSTANT},
    }
    source, batch = _first_look(config["data"], overrides)
    classes, reading = _read_target(source, batch, overrides)
    config |= _suited_to_the_rows(source, batch, classes)
    if classes and not source.layout.classes and not _sets_the_error(overrides):
        config["error"] = "cross_entropy"
    plan = prepare(Document(config, tuning_name(table)), overrides)
    if not _asks_the_same(plan, config):
        raise InputError(
            "tune chooses λ itself, by validating L2 and L1 against a constant. "
            "To change that, edit the config that tune leaves, and `overfit run` it."
        )
    return replace(plan, tuned=True), reading


def _asks_the_same(plan: Plan, config: dict[str, Any]) -> bool:
    """Whether the overrides have left the comparison that the verdict speaks of."""
    return (
        (plan.config.compare, plan.config.baseline) == (config["compare"], config["baseline"])
        and "lambda" in plan.candidates
        and all(job.setup.validation for job in plan.all_jobs)
        and {job.setup.regularizer.type for job in plan.all_jobs} == {"none", "l2", "l1"}
    )


def editable_config(plan: Plan) -> dict[str, Any]:
    """The config that runs, but ready for another model: with `auto` grids and a fixed constant."""
    config = plan.resolved()
    config["compare"][CONSTANT] = _CONSTANT_MODEL | config["compare"][CONSTANT]
    for name in plan.automatic:
        config["compare"][name]["sweep"]["lambda"] = "auto"
    return config


def _read_target(
    source: Source, batch: Batch, overrides: Mapping[str, Any]
) -> tuple[bool, str | None]:
    """Whether the target is classes, and what to say if held-out rows had to decide that."""
    target, numbers = source.layout.target, getattr(source.filled, "numbers", None) or ()
    if source.layout.classes or any(find_name(name, [target]) for name in numbers):
        return bool(source.layout.classes), None
    if len(np.unique(batch.y)) == 2:
        return True, None
    if _sets_the_error(overrides) or target not in source.header or not could_be_classes(batch.y):
        return False, None
    lead, word = f"Target: {target} is taken as", as_word(target)
    if not classes_do_better(source, batch, Streams(0, range(1))):
        why = "since classes do not predict held-out rows clearly better"
        return (
            False,
            f"{lead} a number, {why}. If its values are only labels, give --category {word}.",
        )
    if (rare := too_rare(batch)) is not None:
        why = f"though it looks like classes, since {rare:g} is too rare to be one"
        return False, f"{lead} a number, {why}. Leave out those rows, or give --number {word}."
    why = "since they predict held-out rows clearly better than a number"
    return True, f"{lead} classes, {why}. If it is a quantity, give --number {word}."


def as_word(name: str) -> str:
    """A column's name as one word of a command."""
    return name if name.isidentifier() else f'"{name}"'


def _sets_the_error(overrides: Mapping[str, Any]) -> bool:
    return any(key.endswith(("loss", "error")) for key in overrides)


def _suited_to_the_rows(source: Source, batch: Batch, classes: bool) -> dict[str, Any]:
    """More splits pay only on small tables."""
    cost = source.footprint * (_LOGISTIC_COST if classes else 1)
    repeats = min(_ROWS_TO_REPEAT // source.rows, _CELLS_TO_REPEAT // cost, _MOST_REPEATS)
    suited: dict[str, Any] = {"trials": max(repeats, 1) if batch.times is None else 1}
    if most_folds(batch) >= _MANY_ROWS:
        suited["validation"] = {"method": "kfold", "folds": 5}
    return suited


def _first_look(data: dict[str, Any], overrides: Mapping[str, Any]) -> tuple[Source, Batch]:
    """The rows, under those overrides that bear on which they are."""
    relevant = [
        "model.features",
        *(key for key in keys.every_key() if keys.block_of(key) == "data"),
    ]
    names = {*relevant, *map(keys.short, relevant), "memory"}
    own = {key: value for key, value in overrides.items() if key in names}
    plan = prepare({"data": data, "model": {"type": "linear", "terms": 0}}, own)
    return plan.all_jobs[0].source, plan.all_jobs[0].source.draw(plan.pilot).batch
