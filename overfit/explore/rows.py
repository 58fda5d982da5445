"""The data's points as the page edits them: [x, y] or [x1, x2, y], with classes by number."""

from typing import Any

import numpy as np
from pydantic import TypeAdapter, ValidationError

from overfit.config import keys
from overfit.config.document import Document
from overfit.core.block import Number
from overfit.core.errors import InputError
from overfit.core.layout import decode_classes
from overfit.data.source import Drawn
from overfit.engine.plan import Plan
from overfit.workflows.experiment import prepare

_MOST_ROWS = 400
_ROWS = TypeAdapter(list[list[Number]])


def editable_rows(plan: Plan) -> list[list[float]] | None:
    """The first trial's, if the whole line is fitted to the same ones and they can be drawn."""
    job = plan.all_jobs[0]
    layout = job.source.layout
    if not _shares_rows(plan) or job.grid is None or job.source.rows > _MOST_ROWS:
        return None
    batch = job.source.draw(plan.pilot).batch
    y = decode_classes(batch.y[0]) if layout.classes else batch.y[0, :, 0]
    rows = np.column_stack([batch.x[0], y])
    # With one input the height of a point is its y, which a class does not have.
    if (layout.classes and rows.shape[1] == 2) or not np.isfinite(rows).all():
        return None
    return [[float(f"{value:.10g}") for value in row] for row in rows.tolist()]


def with_rows(plan: Plan, text: str | None) -> Plan:
    """The plan on these rows in place of its own. Drawn data keeps its target, and so its Eout."""
    if not text or not _shares_rows(plan):
        return plan
    try:
        rows: list[list[Any]] = _ROWS.validate_json(text)
    except ValidationError:
        raise InputError("Give lists of numbers, as in [[0, 1], [1, 2]].", "rows") from None
    job, config = plan.all_jobs[0], plan.resolved()
    layout = job.source.layout
    if isinstance(job.setup.data, Drawn):
        drawing = ("n", "sample", "train_domain", "spacing")
        data = {key: value for key, value in config["data"].items() if key not in drawing}
    else:
        data = {"type": "table", "columns": [*layout.names, layout.target]}
        names: dict[float, str] = dict(enumerate(layout.classes))
        rows = [[*row[:-1], *(names.get(y, y) for y in row[-1:])] for row in rows]
    config |= {"data": data | {"rows": rows}, "trials": 1, "bias_variance": False}
    return prepare(Document(config, plan.document.name))


def _shares_rows(plan: Plan) -> bool:
    return not any(keys.block_of(key) == "data" for variant in plan.jobs for key in variant.axes)
