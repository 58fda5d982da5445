"""Named columns as the numbers that a model sees: for training, for testing and for new rows."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from overfit.core import limits
from overfit.core.batch import Array
from overfit.core.errors import InputError
from overfit.core.layout import Column, Layout, encode_classes
from overfit.data.tables.cells import MISSING_LEVEL, Format
from overfit.data.tables.columns import NamedSheet, name_columns
from overfit.data.tables.files import File, identify
from overfit.data.tables.header import Hints
from overfit.data.tables.read import Sheet, read
from overfit.data.tables.rows import footer, without_headers
from overfit.data.tables.source import count, label, listed

_BLOCK = 2_048  # rows of x that are written at once, so that they stay in the cache


def describe(inputs: Mapping[str, Array]) -> tuple[Column, ...]:
    """The columns as the training rows show them, then an indicator for each number with gaps."""
    columns, indicators = [], []
    for name, values in inputs.items():
        if values.dtype.kind == "O":
            columns.append(Column(name, levels=tuple(_in_order(values))))
            continue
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


def positions(values: Array, among: Sequence[Any]) -> Array:
    """Where each value stands in `among`, or -1."""
    return pd.Index(among).get_indexer(pd.Index(values, dtype=values.dtype))


def encode(columns: Sequence[Column], values: Callable[[str], Array], rows: int) -> Array:
    """x, (rows, d). A missing number stays NaN, and a level that is not known is all zeros."""
    widths = [len(column.names) for column in columns]
    _check_size(columns, sum(widths), rows)
    x, numbers = np.zeros((rows, sum(widths))), {}
    for column, start in zip(columns, np.cumsum(widths) - widths, strict=True):
        if column.levels:
            level = positions(values(column.name), column.levels)
            x[level >= 0, start + level[level >= 0]] = 1
        else:
            numbers[start] = (
                np.isnan(values(column.gaps_of)) if column.gaps_of else values(column.name)
            )
    for first in range(0, rows, _BLOCK):
        for start, own in numbers.items():
            x[first : first + _BLOCK, start] = own[first : first + _BLOCK]
    return x


def _check_size(columns: Sequence[Column], width: int, rows: int) -> None:
    if width > limits.FEATURES:
        problem = f"{width:,} inputs are more than the limit of {limits.FEATURES:,}"
    elif width * rows > limits.CELLS:
        problem = f"{rows:,} rows of {width:,} inputs are more than the limit of {limits.CELLS:,}"
    else:
        return
    widest = max(columns, key=lambda column: len(column.levels))
    if widest.levels:
        problem += f": '{widest.name}' takes one for each of its {len(widest.levels):,} values"
    raise InputError(f"{problem}. Use fewer columns.")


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
    numbers = positions(values, classes)
    if (numbers < 0).any():
        unseen = listed([f"'{label(value)}'" for value in np.unique(values[numbers < 0])])
        raise InputError(
            f"The test rows have a class that no training row has: {unseen}. "
            "Train on some rows of it, or leave it out with `where`."
        )
    return encode_classes(numbers, len(classes))


def read_alike(origin: File | pd.DataFrame, header: Sequence[str], encoding: str | None) -> Sheet:
    """A second table, which may have been saved in UTF-8 though the first was not."""
    return read(origin, Hints(names=tuple(header)), None, ("utf-8", encoding) if encoding else ())


def name_alike(
    sheet: Sheet, header: Sequence[str], target: str, formats: Mapping[str, Format]
) -> NamedSheet:
    """A second table, which must have the columns in `formats`.

    Without a header of its own it takes the first table's, with or without the target.
    """
    width, names = len(sheet.columns), sheet.header or header
    if len(names) != width:
        names = [name for name in header if name != target or name in formats]
    if len(names) != width:
        raise InputError(
            f"{sheet.name} has no header and {count(width, 'column')}, but the training table has "
            f"{len(header)}. Add a header with the names {listed(list(formats))}."
        )
    table = name_columns(sheet, names)
    if lacking := [name for name in formats if not table.match(name)]:
        raise InputError(
            f"{sheet.name} lacks {count(len(lacking), 'column')} of the training table: "
            f"{listed(lacking)}. Add or rename columns; it has {listed(table.names)}."
        )
    table.formats = {table.find(name): form for name, form in formats.items()}
    return table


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

    A model of format 1 has no `reading`. It takes text to the letter, and only complete rows.
    """
    inputs = [column for column in layout.columns if not column.gaps_of]
    formats = {column.name: _format(column, reading) for column in inputs}
    encoding = reading["encoding"] if reading else None
    given = identify(Path(origin)) if isinstance(origin, str | Path) else origin
    sheet = without_headers(read_alike(given, header, encoding))
    table = name_alike(sheet, header, layout.target, formats)
    cells = {name: table[table.find(name)] for name in formats}

    usable, warnings = np.ones(len(table), bool), [list[str]() for _ in range(len(table))]
    # These are not left out, since a row that only looks like one still needs its prediction.
    for row in footer(sheet):
        warnings[row].append("this may be a row of totals or a note")
        usable[row] = not any(row in own.faults for own in cells.values())
    gapped = {column.gaps_of for column in layout.columns}
    for column in inputs:
        own = cells[column.name]
        if reading is None:
            usable &= ~own.missing
        # A gap is no news where the model has learnt what one means.
        if column.name not in gapped and MISSING_LEVEL not in column.levels:
            for row in own.missing.nonzero()[0].tolist():
                warnings[row].append(f"missing value in column {column.name}")
        if column.levels:
            for row in (
                ((positions(own.values, column.levels) < 0) & ~own.missing).nonzero()[0].tolist()
            ):
                warnings[row].append(
                    f"unseen category '{own.values[row]:.40}' in column {column.name}"
                )
    rows = usable.nonzero()[0]
    x = np.full((len(table), len(layout.names)), np.nan)
    x[rows] = encode(layout.columns, lambda name: table.values(table.find(name), rows), len(rows))
    return NewRows(x, usable, warnings, list(sheet.notes))


def _format(column: Column, reading: Mapping[str, Any] | None) -> Format:
    plain = Format("text" if column.levels else "number")
    if reading is None:
        return plain
    own = reading["columns"].get(column.name, {})
    return Format(own.get("kind", plain.kind), tuple(own.get("missing", ())), column.levels)
