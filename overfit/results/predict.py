"""Applying a saved model to new rows."""

from pathlib import Path
from typing import Any

import numpy as np

from overfit.core.batch import Array
from overfit.core.errors import InputError
from overfit.core.layout import decode_classes
from overfit.core.table import Table, show
from overfit.models.export import SavedModel


def predict(model: SavedModel, table: Any) -> tuple[Table, list[str]]:
    """A row for each row of a file or a DataFrame, and notes on how it was read."""
    from overfit.data.tables.new_rows import read_new_rows  # It brings in pandas.

    source = Path(table) if isinstance(table, str) else table
    rows = read_new_rows(source, model.layout, model.document["header"])
    warnings = [list(own) for own in rows.warnings]
    estimates = np.full((len(rows.x), model.layout.outputs), np.nan)
    for row, complaint in _estimate(model, rows.x, np.flatnonzero(rows.usable), estimates):
        warnings[row].append(complaint)
    for row, column in np.argwhere(model.outside(rows.x) & rows.usable[:, None]):
        warnings[row] += _beyond(model, column, rows.x[row, column])
    said = np.array(["; ".join(own) or None for own in warnings], dtype=object)
    return Table(_columns(model, estimates) | {"warning": said}), rows.notes


def _beyond(model: SavedModel, column: int, value: float) -> list[str]:
    """What to say of an input outside the training range."""
    name = model.layout.names[column]
    if any(name == numeric.name for numeric in model.layout.columns if not numeric.levels):
        low, high = map(show, model.document["ranges"][column])
        return [f"extrapolation: {name} was {low} to {high} in training"]
    # The table had this level, but only in rows that were not trained on.
    return [f"unseen category: no training row had {name}"] if value else []


def _estimate(model: SavedModel, x: Array, rows: Array, out: Array) -> list[tuple[int, str]]:
    """Fill `out` at these rows. Halving finds those on which a feature's formula is undefined."""
    try:
        with np.errstate(all="ignore"):
            out[rows] = model.estimate(x[rows])
    except InputError as error:
        if len(rows) <= 1:
            return [(int(row), error.message.partition(". Change")[0]) for row in rows]
        return [
            found for half in np.array_split(rows, 2) for found in _estimate(model, x, half, out)
        ]
    return []


def _columns(model: SavedModel, estimates: Array) -> dict[str, Array]:
    classes = model.layout.classes
    if not classes:
        return {"prediction": estimates[:, 0]}
    labels = np.array(classes, dtype=object)[decode_classes(np.nan_to_num(estimates))]
    labels[np.isnan(estimates[:, 0])] = None
    columns = {"prediction": labels}
    if model.model.loss == "cross_entropy":
        codes = estimates if len(classes) > 2 else np.hstack([-estimates, estimates])
        columns |= {
            f"p({name})": (1 + code) / 2 for name, code in zip(classes, codes.T, strict=True)
        }
    return columns
