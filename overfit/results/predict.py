"""Applying a saved model to new rows."""

from typing import Any

import numpy as np

from overfit.core.batch import Array
from overfit.core.errors import InputError
from overfit.core.layout import decode_classes
from overfit.core.table import Table, show
from overfit.models.export import SavedModel

_MOST_WARNINGS = 3  # for one row


def predict(model: SavedModel, table: Any) -> tuple[Table, list[str]]:
    """A row for each row of a file or a DataFrame, and notes on how it was read."""
    from overfit.data.tables.encoding import read_new_rows  # It brings in pandas.

    layout, header, reading = model.layout, model.document["header"], model.document.get("reading")
    rows = read_new_rows(table, layout, header, reading)
    warnings, notes = rows.warnings, rows.notes
    estimates = np.full((len(rows.x), layout.outputs), np.nan)
    for row, complaint in _estimate(model, rows.x, np.flatnonzero(rows.usable), estimates):
        warnings[row].insert(0, complaint)
    outside = model.outside(rows.x) & rows.usable[:, None]
    for column in np.flatnonzero(outside.any(0)).tolist():
        for row in np.flatnonzero(outside[:, column]).tolist():
            warnings[row] += _beyond(model, column, rows.x[row, column])
    columns = _columns(model, estimates)
    if layout.target not in header:
        notes.append(f"Each prediction is of {layout.target}.")
        if reading:  # the columns of a format 1 model stay as they were
            columns["prediction_of"] = np.full(len(estimates), layout.target, object)
    return Table(columns | {"warning": np.array(list(map(_said, warnings)), object)}), notes


def _said(warnings: list[str]) -> str | None:
    if len(warnings) > _MOST_WARNINGS + 1:
        warnings = [*warnings[:_MOST_WARNINGS], f"and {len(warnings) - _MOST_WARNINGS:,} more"]
    return "; ".join(warnings) or None


def _beyond(model: SavedModel, column: int, value: float) -> list[str]:
    """What to say of an input outside the training range."""
    name = model.layout.names[column]
    if any(name == c.name for c in model.layout.columns if not (c.levels or c.gaps_of)):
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
