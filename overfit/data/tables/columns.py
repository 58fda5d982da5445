"""A table's columns by name, each read as the config's keys say."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from overfit.core.batch import Array
from overfit.core.errors import InputError, about, suggest
from overfit.core.formula import Formula, find_name
from overfit.data.tables.cells import Cells, Format, tidy
from overfit.data.tables.read import Sheet
from overfit.data.tables.source import TableData

# Words without an operator. If they name no column, that is more use to say than a syntax error.
_MEANT_AS_NAME = re.compile(r"(?!.*\b(and|or|not|true|false|pi|e)\b)[^\W\d][\w. ]*", re.IGNORECASE)


class NamedSheet:
    """A sheet with a name and a format for each column."""

    def __init__(self, sheet: Sheet, names: Sequence[str]) -> None:
        self.sheet, self.names = sheet, list(names)
        self.formats: dict[str, Format] = {}
        self._index = {name: index for index, name in enumerate(names)}

    def __len__(self) -> int:
        return len(self.sheet.lines)

    def __getitem__(self, name: str) -> Cells:
        return self.sheet.cells(self._index[name], self.formats.get(name, Format()))

    def format_of(self, name: str) -> Format:
        """The format in which another table's column is read like this one."""
        return replace(self.formats.get(name, Format()), kind=self[name].kind)

    def match(self, name: str) -> str | None:
        return name if name in self._index else find_name(tidy(name), self.names)

    def find(self, name: str) -> str:
        if found := self.match(name):
            return found
        hint = f"{suggest(name, self.names)}{self._header_hint}"
        raise InputError(f"{self.sheet.name} has no column '{name}'. {hint}")

    def named_in(self, data: TableData, key: str) -> list[str]:
        with about(f"data.{key}"):
            return [self.find(name) for name in getattr(data, key) or ()]

    def settle(self, name: str, **changes: Any) -> None:
        self.formats[name] = replace(self.formats.get(name, Format()), **changes)

    def follow(self, data: TableData) -> None:
        """Read the columns as these keys say."""
        with about("data.missing"):
            for name, markers in data.markers(self.names).items():
                self.settle(self.find(name), missing=tuple(map(tidy, markers)))
        numbers, categories = self.named_in(data, "numbers"), self.named_in(data, "categories")
        if both := [name for name in numbers if name in categories]:
            raise InputError(f"'{both[0]}' is in `categories` too. Remove one.", "data.numbers")
        for name in [*categories, *(self.names[index] for index in self.sheet.coded)]:
            self.settle(name, kind="text" if self[name].kind in ("text", "date") else "code")
        for name in numbers:
            self.settle(name, kind="quantity")
        for name in self.named_in(data, "ignore_case"):
            counts = Counter(map(str, self[name].values)).most_common()
            commonest = {word.casefold(): word for word, _ in reversed(counts)}
            self.settle(name, spellings=tuple(commonest.values()))

    def values(self, name: str, rows: Array) -> Array:
        """The values in these rows, which are in order. A cell that does not fit is an error."""
        cells, sheet = self[name], self.sheet
        if cells.faults and (faulty := cells.faults.keys() & set(rows.tolist())):
            row = min(faulty)
            place = f"{sheet.name}, {sheet.line_word} {sheet.lines[row]}, column '{name}'"
            raise InputError(f"{place}: {cells.faults[row]}.{'' if row else self._header_hint}")
        return cells.values if len(rows) == len(self) else cells.values[rows]

    @property
    def _header_hint(self) -> str:
        if self.sheet.header or self.names[0] != "x1":
            return ""
        return f" If its first row is a header, set `header: {self.sheet.lines[0]}`."

    @property
    def no_values(self) -> str:
        """What to say of an empty column."""
        if not self.sheet.name.lower().endswith((".xlsx", ".xlsm")):
            return "no values"
        return "no values. Formulas have none until a spreadsheet program has saved the workbook"

    def is_unnamed(self, name: str) -> bool:
        return self.sheet.header is not None and name not in self.sheet.header


def name_columns(sheet: Sheet, given: Sequence[str] = ()) -> NamedSheet:
    """Each gets its own name: unnamed3 for a third without one, and x, x.2 for x twice."""
    width = len(sheet.columns)
    header = given or sheet.header or [*(f"x{number}" for number in range(1, width)), "y"]
    names: dict[str, None] = {}
    for number, written in enumerate(header, 1):
        name = stem = written or f"unnamed{number}"
        copy = 1
        while name in names or (name != written and name in header):
            copy += 1
            name = f"{stem}.{copy}"
        names[name] = None
    return NamedSheet(sheet, list(names))


@dataclass(frozen=True)
class Expression:
    """A column's name or a formula, as the config has it under `key`."""

    text: str
    key: str

    def reads(self, table: NamedSheet) -> list[str]:
        with about(self.key):
            if table.match(self.text) or _MEANT_AS_NAME.fullmatch(self.text):
                return [table.find(self.text)]
            return Formula(self.text).uses(table.names)

    def __call__(self, table: NamedSheet, rows: Array) -> Array:
        """The value in these rows: floats, booleans or strings."""
        values = {name: table.values(name, rows) for name in self.reads(table)}
        if name := table.match(self.text):
            return values[name] == 1 if table[name].kind == "truth" else values[name]
        with about(self.key):
            formula = Formula(self.text)
            result = np.broadcast_to(formula(values), rows.shape)
            if result.dtype.kind == "f":
                formula.numbers(values)  # refuses rows where it is undefined
            return result if result.dtype.kind in "bf" else result.astype(object)
