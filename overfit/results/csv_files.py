"""Tables as CSV files that lose nothing and are safe to open in a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from overfit.core.batch import Array
from overfit.core.table import Table, as_text, plain

# Spreadsheets take what follows an apostrophe as text. Text that begins with one gets a second,
# and empty text gets one to tell it from a gap, so that reading can always drop the first.
GUARD = "'"
NEEDS_GUARD = re.compile(r"\s*[-+=@－＋＝＠]|['\t\r\n]|\Z")
NUMBER = re.compile(r"[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?")
NEEDS_QUOTES = re.compile(r'[",\r\n]')
BOOLEANS = {"true": True, "false": False}
ROWS_AT_ONCE = 20_000
LONGEST_CELL = 2**31 - 1


def write_csv(table: Table, file: TextIO) -> None:
    """Write a header and the rows. Open `file` with `newline=""` to keep the line ends."""
    file.write(_lines([map(_text_cell, table)]))
    for start in range(0, table.size, ROWS_AT_ONCE):
        columns = [_cells(values[start : start + ROWS_AT_ONCE]) for values in table.values()]
        file.write(_lines(zip(*columns, strict=True)))


def csv_bytes(table: Table) -> bytes:
    """Excel takes a file for UTF-8 only if a byte-order mark says so. ASCII needs none."""
    buffer = io.StringIO(newline="")
    write_csv(table, buffer)
    text = buffer.getvalue()
    return text.encode("utf-8" if text.isascii() else "utf-8-sig", "backslashreplace")


def column_kinds(table: Table) -> dict[str, str]:
    """What CSV cannot say of each column: a numpy type, `text`, or `mixed` for other objects."""
    return {name: _kind(values) for name, values in table.items()}


def read_csv(path: Path, kinds: Mapping[str, str] | None = None) -> Table:
    """The table that was written, even if a spreadsheet has saved it again; or ValueError.

    Without its `column_kinds`, they are guessed.
    """
    header, *rows = _read_rows(path, single=len(kinds or ()) == 1)
    names = [name.removeprefix(GUARD) for name in header]
    if kinds is not None and names != list(kinds):
        raise ValueError(f"its columns should be {', '.join(kinds)}")
    if any(len(row) != len(names) for row in rows):
        raise ValueError("a row is longer or shorter than the header")
    table = Table()
    for index, name in enumerate(names):
        cells = [row[index] for row in rows]
        table[name] = _parse(cells, kinds[name]) if kinds else _guess(cells)
    return table


def _lines(rows: Iterable[Iterable[str]]) -> str:
    # Readers skip a blank line, so a lone gap is written as a quoted one.
    return "".join([(",".join(row) or '""') + "\n" for row in rows])


def _cells(values: Array) -> list[str]:
    if values.dtype.kind != "f":
        return [_cell(value) for value in values.tolist()]
    # Python prints doubles faster than numpy does, but would pad a float32 with false digits.
    cells = map(repr, values.tolist()) if values.dtype == float else map(str, values)
    return ["" if cell == "nan" else cell for cell in cells]


def _cell(value: Any) -> str:
    if isinstance(value, str):
        return _text_cell(value)
    value = plain(value)
    return "" if value is None else as_text(value)


def _text_cell(text: str) -> str:
    if NEEDS_GUARD.match(text) and not NUMBER.fullmatch(text):
        text = GUARD + text
    return '"' + text.replace('"', '""') + '"' if NEEDS_QUOTES.search(text) else text


def _kind(values: Array) -> str:
    if values.dtype.kind in "biuf":
        return values.dtype.name
    return "text" if any(isinstance(value, str) for value in values) else "mixed"


def _read_rows(path: Path, *, single: bool) -> list[list[str]]:
    csv.field_size_limit(LONGEST_CELL)  # A swept matrix is one cell, and may pass the default.
    text = path.read_bytes().decode("utf-8-sig")
    # Where the comma is the decimal mark, a spreadsheet saves semicolons.
    header = text.partition("\n")[0]
    semicolons = ";" in header and "," not in header and not single
    lines = io.StringIO(text, newline="")
    try:
        rows = list(csv.reader(lines, delimiter=";" if semicolons else ",", strict=True))
    except csv.Error as error:
        raise ValueError(str(error)) from error
    if not rows:
        raise ValueError("it is empty")
    return [[_with_point(cell) for cell in row] for row in rows] if semicolons else rows


def _with_point(cell: str) -> str:
    number = cell.replace(",", ".")
    return number if NUMBER.fullmatch(number) else cell


def _parse(cells: Sequence[str], kind: str) -> Array:
    if kind == "text":
        return np.array([cell.removeprefix(GUARD) if cell else None for cell in cells], object)
    if kind == "mixed":
        return np.array([_value(cell) for cell in cells], object)
    if kind == "bool":
        cells = [cell.lower() for cell in cells]
        if not BOOLEANS.keys() >= set(cells):
            raise ValueError("a column of true and false holds something else")
        return np.array([BOOLEANS[cell] for cell in cells], bool)
    if kind.startswith("float"):
        return np.array([float(cell or "nan") for cell in cells], kind)
    return np.array([int(cell) for cell in cells], kind)


def _value(cell: str) -> bool | float | None:
    if cell.lower() in BOOLEANS:
        return BOOLEANS[cell.lower()]
    if cell.removeprefix("-").isdecimal():
        return int(cell)
    return float(cell) if cell else None


def _guess(cells: Sequence[str]) -> Array:
    for kind in ("int64", "float64", "bool", "mixed"):
        try:
            return _parse(cells, kind)
        except (ValueError, OverflowError):
            continue
    return _parse(cells, "text")
