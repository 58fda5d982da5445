"""Named columns as the numbers that a model sees: for training, for testing and for new rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from overfit.core import limits
from overfit.core.batch import COPIES, Array
from overfit.core.errors import InputError
from overfit.core.layout import Column, Layout, encode_classes, widest
from overfit.data.tables.cells import MISSING_LEVEL, STRINGS, Format, where
from overfit.data.tables.files import identify
from overfit.data.tables.read import read_alike
from overfit.data.tables.rows import footer, without_headers
from overfit.data.tables.source import label, listed
from overfit.data.tables.subset import Subset, select_alike

_BLOCK = 2_048  # rows of x that are written at once, so that they stay in the cache


def describe(train: Subset, inputs: Sequence[str]) -> tuple[Column, ...]:
    """The columns as the training rows show them, then an indicator for each number with gaps."""
    columns, indicators = [], []
    for name in inputs:
        if (cells := train[name]).kind in STRINGS:
            labels = cells.labels[pd.unique(train.pick(cells.codes))]
            columns.append(Column(name, levels=tuple(_in_order(labels))))
            continue
        values = train.values(name)
        gaps = np.isnan(values)
        # The first rows mostly show that there are more values.
        few = len(np.unique(values[:_BLOCK])) <= 3 and len(pd.unique(values[~gaps])) <= 2
        columns.append(Column(name, two_valued=few))
        if gaps.any():
            indicators.append(Column(f"{name}={MISSING_LEVEL}", two_valued=True, gaps_of=name))
    return (*columns, *indicators)


def _in_order(values: Array) -> list[Any]:
    """The distinct values, sorted. Codes sort as numbers."""
    distinct = sorted(pd.unique(values))
    codes = values.dtype.kind == "O" and all(map(str.isdecimal, distinct))
    return sorted(distinct, key=float) if codes else distinct


def level_of(table: Subset, column: Column) -> Array:
    """Where each row's category stands among the column's levels, or -1."""
    cells = table[column.name]
    return pd.Index(column.levels).get_indexer(pd.Index(cells.labels))[table.pick(cells.codes)]


def encode(columns: Sequence[Column], table: Subset) -> Array:
    """x, (rows, d). A missing number stays NaN, and a level that is not known is all zeros."""
    rows = len(table)
    check_size(columns, rows)
    inputs: list[Array] = []
    for column in columns:
        if column.levels:
            inputs.extend(level_of(table, column) == np.arange(len(column.levels))[:, None])
        elif column.gaps_of:
            inputs.append(np.isnan(table.pick(table[column.gaps_of].values)))
        else:
            inputs.append(table.pick(table[column.name].values))
    x = np.empty((rows, len(inputs)))
    for first in range(0, rows, _BLOCK):
        x[first : first + _BLOCK].T[:] = [own[first : first + _BLOCK] for own in inputs]
    return x


def check_size(columns: Sequence[Column], rows: int, memory: float = np.inf) -> None:
    """Before x is made, which can be a thousand times the size of the file."""
    width = sum(len(column.names) for column in columns)
    size = f"{rows:,} rows of {width:,} inputs"
    if width > limits.FEATURES:
        problem = f"{width:,} inputs are more than the limit of {limits.FEATURES:,}"
    elif width * rows > limits.CELLS:
        problem = f"{size} are more than the limit of {limits.CELLS:,}"
    elif 8 * COPIES * width * rows > memory * 1e9:
        problem = f"{size} would need more than the limit of {memory:g} GB{widest(columns)}"
        fix = "Use fewer columns or rows, or raise this if the machine has room."
        raise InputError(f"{problem}. {fix}", "memory")
    else:
        return
    raise InputError(f"{problem}{widest(columns)}. Use fewer columns.")


def find_classes(values: Array, name: str) -> list[Any]:
    """The distinct training values in order, so that of two the larger is coded +1."""
    classes = _in_order(values)
    if len(classes) == 1:
        problem = f"'{name}' has only the class '{label(classes[0])}' in the training rows"
        raise InputError(f"{problem}. Give rows of at least two classes.")
    # Otherwise most classes would have a single row.
    most = min(max(len(values) // 2, 10), limits.FEATURES, limits.CELLS // len(values))
    if len(classes) > most:
        fix = "use squared error" if values.dtype.kind == "f" else "choose another target"
        raise InputError(
            f"'{name}' has {len(classes):,} different values in {len(values):,} rows, too many "
            f"for classes. Make classes with a comparison, or {fix}."
        )
    return classes


def encode_target(values: Array, classes: Sequence[Any]) -> Array:
    """y, (rows, R): numbers as they are, or classes coded ±1."""
    if not classes:
        return values[:, None]
    numbers = pd.Index(classes).get_indexer(pd.Index(values, dtype=values.dtype))
    if (numbers < 0).any():
        unseen = listed([f"'{label(value)}'" for value in np.unique(values[numbers < 0])])
        raise InputError(
            f"The test rows have a class that no training row has: {unseen}. "
            "Train on some rows of it, or leave it out with `where`."
        )
    return encode_classes(numbers, len(classes))


@dataclass(frozen=True)
class NewRows:
    """One entry for every row of a table to predict for."""

    x: Array  # (M, d), with NaN for a missing number
    usable: Array  # (M,)
    warnings: list[list[str]]
    notes: list[str]


def read_new_rows(
    origin: str | Path | pd.DataFrame,
    layout: Layout,
    header: Sequence[str],
    reading: Mapping[str, Any] | None = None,
) -> NewRows:
    """Columns are matched by name, and read as the source's `reading` says.

    A cell that does not fit its column counts as missing. A model of format 1 has no `reading`
    and cannot fill gaps: it takes text to the letter, and only complete rows.
    """
    inputs = [column for column in layout.columns if not column.gaps_of]
    formats = {column.name: _format(column, reading) for column in inputs}
    given = identify(Path(origin)) if isinstance(origin, str | Path) else origin
    sheet = without_headers(read_alike(given, header, reading["encoding"] if reading else None))
    table = select_alike(sheet, header, layout.target, formats, None)

    usable, warnings = np.ones(len(table), bool), [list[str]() for _ in range(len(table))]
    # These are not left out, since a row that only looks like one still needs its prediction.
    for row in footer(sheet):
        warnings[row].append("this may be a row of totals or a note")
        usable[row] = not any(row in table[name].faults for name in formats)
    gapped = {column.gaps_of for column in layout.columns}
    for column in inputs:
        name, cells = column.name, table[column.name]
        # A gap is no news where the model has learnt what one means.
        if name not in gapped and MISSING_LEVEL not in column.levels:
            for row in where(cells.missing):
                warnings[row].append(f"missing value in column {name}")
        for row, fault in cells.faults.items():
            warnings[row].append(f"taken as missing in column {name}: {fault.split('. ')[0]:.100}")
        if column.levels:
            for row in where((level_of(table, column) < 0) & ~cells.missing):
                warnings[row].append(f"unseen category '{cells.values[row]:.40}' in column {name}")
    if reading is None:
        usable &= ~np.any([table[name].missing for name in formats], 0)
        table.take(usable).check(formats)
    x = encode(layout.columns, table)
    x[~usable] = np.nan
    return NewRows(x, usable, warnings, table.notes)


def _format(column: Column, reading: Mapping[str, Any] | None) -> Format:
    plain = Format("text" if column.levels else "number")
    if reading is None:
        return plain
    own = reading["columns"].get(column.name, {})
    return Format(own.get("kind", plain.kind), tuple(own.get("missing", ())), column.levels)
