"""Tables of results: named columns of equal length."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from overfit.core.batch import Array


class Table(dict[str, Array]):
    """A dict from column names to arrays, so `pandas.DataFrame(table)` takes it as it is.

    A column is whole numbers, floats (NaN where a value does not apply), booleans, or objects:
    text, or booleans with gaps (None where a value does not apply).
    """

    @classmethod
    def from_rows(cls, rows: Sequence[Mapping[str, Any]]) -> "Table":
        names = dict.fromkeys(name for row in rows for name in row)
        return cls({name: column([row.get(name) for row in rows]) for name in names})

    @classmethod
    def concatenate(cls, tables: Iterable["Table"]) -> "Table":
        """The rows of all the tables, with gaps where one lacks a column."""
        tables = list(tables)
        joined = cls()
        for name in dict.fromkeys(name for table in tables for name in table):
            pieces = [table.get(name, np.full(table.size, np.nan)) for table in tables]
            if all(piece.dtype.kind in "if" for piece in pieces):
                joined[name] = np.concatenate(pieces)
            else:
                joined[name] = column([plain(value) for piece in pieces for value in piece])
        return joined

    @property
    def size(self) -> int:
        """The number of rows."""
        return len(next(iter(self.values()), ()))

    def take(self, rows: Array | Sequence[int]) -> "Table":
        """The rows that an index or a mask picks."""
        return Table({name: values[rows] for name, values in self.items()})

    def row(self, index: int) -> dict[str, Any]:
        """One row as Python values, with None where a value does not apply."""
        return {name: plain(values[index]) for name, values in self.items()}

    def rows(self) -> list[dict[str, Any]]:
        return [self.row(index) for index in range(self.size)]

    def matches(self, at: Mapping[str, Any]) -> Array:
        """A mask of the rows that have these values.

        Numbers match to a relative 1e-9, or else as they are shown, if that tells them apart.
        """
        mask = np.ones(self.size, bool)
        for name, wanted in at.items():
            mask &= _equal(self[name], cell(wanted))
        return mask

    def matches_any(self, name: str, wanted: Any) -> Array:
        """A mask of the rows whose column has this value, or else one of a list of values."""
        mask = self.matches({name: wanted})
        if isinstance(wanted, list) and not mask.any():
            mask = np.any([mask, *(self.matches({name: value}) for value in wanted)], axis=0)
        return mask

    def where(self, **at: Any) -> "Table":
        return self.take(self.matches(at))

    def groups(self, names: Sequence[str]) -> dict[tuple[Any, ...], Array]:
        """The row numbers for each combination of these columns, in order of appearance."""
        found: dict[tuple[Any, ...], list[int]] = {}
        columns = [np.where(self[n] == self[n], self[n], np.array(None)).tolist() for n in names]
        for index, key in enumerate(zip(*columns, strict=True) if names else [()] * self.size):
            found.setdefault(key, []).append(index)
        return {key: np.array(rows) for key, rows in found.items()}

    def split(self, names: Sequence[str]) -> list[tuple[dict[str, Any], "Table"]]:
        """Each combination of these columns, with its rows."""
        groups = self.groups(names).items()
        return [(dict(zip(names, key, strict=True)), self.take(rows)) for key, rows in groups]

    def levels(self, name: str) -> list[Any]:
        """The values that a column takes, in order of appearance."""
        found = dict.fromkeys(map(plain, self[name].tolist())) if name in self else {}
        return [value for value in found if value is not None]

    def varying(self, names: Iterable[str]) -> list[str]:
        return [name for name in dict.fromkeys(names) if len(self.levels(name)) > 1]

    def has_numbers(self, name: str) -> bool:
        numeric = name in self and self[name].dtype.kind in "if"
        return numeric and bool(np.isfinite(self[name]).any())


def cell(value: Any) -> Any:
    """A config's value as it stands in a table: lists, mappings and objects become text."""
    if isinstance(value, list | tuple):
        return f"[{', '.join(str(cell(item)) for item in value)}]"
    if isinstance(value, dict):
        return f"{{{', '.join(f'{key}: {cell(item)}' for key, item in value.items())}}}"
    return value if isinstance(value, str | int | float | np.generic | None) else str(value)


def plain(value: Any) -> Any:
    """A table's value as a Python one, with None for NaN."""
    value = value.item() if isinstance(value, np.generic) else value
    return None if value != value else value


def column(values: Sequence[Any]) -> Array:
    """Python values, None among them, as a column of the narrowest kind."""
    kinds = {type(value) for value in values}
    if kinds in ({bool}, {int}):
        return np.array(values)
    if kinds <= {int, float, type(None)}:
        return np.array(values, dtype=float)
    if str in kinds:
        values = [None if value is None else as_text(value) for value in values]
    return np.array(values, dtype=object)


def as_text(value: Any) -> str:
    """A value as a CSV file spells it."""
    return str(value).lower() if isinstance(value, bool) else str(value)


def _equal(values: Array, wanted: Any) -> Array:
    if values.dtype.kind not in "if":
        text = None if wanted is None else as_text(wanted)
        found = [None if value is None else as_text(value) for value in values.tolist()]
        return np.array([value == text for value in found], bool)
    if wanted is None:
        return np.isnan(values)
    if isinstance(wanted, str):
        return np.array([as_text(value) == wanted for value in values.tolist()], bool)
    exact = np.isclose(values, wanted, rtol=1e-9, atol=0)
    if exact.any() or values.dtype.kind == "i":
        return exact
    near = np.unique(values[np.isclose(values, wanted, rtol=1e-3, atol=0)]).tolist()
    shown = [value for value in near if float(show(value)) == wanted]
    return values == shown[0] if len(shown) == 1 else exact


def show(value: Any) -> str:
    """A value as a sentence or a label gives it."""
    if not isinstance(value, float):
        return as_text(value)
    return f"{value:.0f}" if 1e4 <= abs(value) < 1e7 else f"{value:.4g}"
