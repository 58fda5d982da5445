"""Some rows of a table, with its columns by name, each read as the config's keys say."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from overfit.core.batch import Array
from overfit.core.errors import InputError, about, suggest
from overfit.core.formula import Formula, find_name
from overfit.data.tables.cells import Cells, Format, tidy
from overfit.data.tables.read import Sheet
from overfit.data.tables.source import TableData, count, listed

# Words without an operator. If they name no column, that is more use to say than a syntax error.
_MEANT_AS_NAME = re.compile(r"(?!.*\b(and|or|not|true|false|pi|e)\b)[^\W\d][\w. ]*", re.IGNORECASE)


@dataclass(frozen=True)
class Subset:
    """All the subsets from one table share its formats, notes and warnings."""

    sheet: Sheet
    names: dict[str, int]  # and the place of each
    rows: Array  # in order
    key: str | None  # of the config, for errors in the cells
    formats: dict[str, Format] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)  # what was done
    warnings: list[str] = field(default_factory=list)  # what the user should do

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, name: str) -> Cells:
        """A column, in all the rows of the table."""
        name = self.find(name)
        return self.sheet.cells(self.names[name], self.formats.get(name, Format()))

    def match(self, name: str) -> str | None:
        return name if name in self.names else find_name(tidy(name), self.names)

    def find(self, name: str) -> str:
        if found := self.match(name):
            return found
        hint = f"{suggest(name, self.names)}{self._header_hint}"
        raise InputError(f"{self.sheet.name} has no column '{name}'. {hint}")

    def named_in(self, data: TableData, key: str) -> list[str]:
        names = getattr(data, key) or ()
        with about(f"data.{key}"):
            return list(map(self.find, [names] if isinstance(names, str) else names))

    def settle(self, name: str, **changes: Any) -> None:
        self.formats[name] = self.formats.get(name, Format())._replace(**changes)

    def follow(self, data: TableData) -> None:
        """Read the columns as these keys say."""
        with about("data.missing"):
            for name, markers in data.markers(self.names).items():
                self.settle(self.find(name), missing=tuple(map(tidy, markers)))
        numbers, categories = self.named_in(data, "numbers"), self.named_in(data, "categories")
        if both := [name for name in numbers if name in categories]:
            raise InputError(f"'{both[0]}' is in `categories` too. Remove one.", "data.numbers")
        for name in categories + [
            n for n, place in self.names.items() if place in self.sheet.coded
        ]:
            self.settle(name, kind="text" if self[name].kind in ("text", "date") else "code")
        for name in numbers:
            self.settle(name, kind="quantity")
        for name in self.named_in(data, "ignore_case"):
            counts = Counter(map(str, self[name].values)).most_common()
            commonest = {word.casefold(): word for word, _ in reversed(counts)}
            self.settle(name, spellings=tuple(commonest.values()))

    def format_of(self, name: str) -> Format:
        """The format in which another table's column is read like this one."""
        return self.formats.get(name, Format())._replace(kind=self[name].kind)

    def take(self, chosen: Array) -> "Subset":
        return replace(self, rows=self.rows[chosen])

    def pick(self, column: Array) -> Array:
        """These rows of a column, which is not copied if they are all."""
        return column if len(self) == len(column) else column[self.rows]

    def check(self, names: Iterable[str]) -> None:
        """Refuse the first cell of these rows that does not fit its column."""
        for name in names:
            faults, sheet = self[name].faults, self.sheet
            if faults and (faulty := faults.keys() & set(self.rows.tolist())):
                row = min(faulty)
                place = f"{sheet.name}, {sheet.line_word} {sheet.lines[row]}, column '{name}'"
                hint = "" if row else self._header_hint
                raise InputError(f"{place}: {faults[row]}.{hint}", self.key)

    def values(self, name: str) -> Array:
        self.check([name])
        return self.pick(self[name].values)

    def reads(self, formula: str) -> list[str]:
        """The columns of a formula, which may be just a name."""
        if self.match(formula) or _MEANT_AS_NAME.fullmatch(formula):
            return [self.find(formula)]
        return Formula(formula).uses(list(self.names))

    def evaluate(self, text: str) -> Array:
        """A column or a formula, as floats, booleans or strings."""
        values = {name: self.values(name) for name in self.reads(text)}
        if name := self.match(text):
            return values[name] == 1 if self[name].kind == "truth" else values[name]
        formula = Formula(text)
        result = np.broadcast_to(formula(values), self.rows.shape)
        if result.dtype.kind == "f":
            formula.numbers(values)  # refuses rows where it is undefined
        return result if result.dtype.kind in "bf" else result.astype(object)

    def gaps(self, names: Iterable[str]) -> dict[str, Array]:
        """Which rows lack a value, for each of these columns in which some do."""
        return {name: gap for name in names if (gap := self.pick(self[name].missing)).any()}

    def complete(self, names: Iterable[str], optional: Sequence[str] = ()) -> "Subset":
        """The rows that have a value in all these columns. The `optional` could be filled."""
        if not (gaps := self.gaps([*optional, *names])):
            return self
        sheet, worst = self.sheet, max(gaps, key=lambda name: gaps[name].sum())
        if gaps[worst].all():
            raise InputError(f"In {sheet.name}, '{worst}' has {sheet.no_values}.", self.key)
        incomplete = np.any(list(gaps.values()), 0)
        fix = "Remove `incomplete: drop`, or list it in `drop`"
        if incomplete.all():
            problem = f"Every row of {sheet.name} has a missing value, in {list_gaps(gaps)}"
            raise InputError(f"{problem}. {fix if worst in optional else 'Fill it in'}.", self.key)
        self.notes.append(
            f"Left out {count(incomplete.sum(), 'row')} with missing values in {list_gaps(gaps)}: "
            f"{sheet.place(sheet.lines[self.rows[incomplete]])}."
        )
        if incomplete.mean() > 0.2 and worst in optional:
            self.warnings.append(
                f"{incomplete.mean():.0%} of the rows of {sheet.name} were left out for missing "
                f"values, most of them in {worst}. {fix}."
            )
        return self.take(~incomplete)

    def split(self, condition: str, key: str) -> tuple["Subset", "Subset"]:
        """The rows for which a condition is true, and false. It is neither for a missing value."""
        with about(key):
            known = self.complete(self.reads(condition))
            truths = known.evaluate(condition)
        if truths.dtype.kind == "O" or not np.isin(truths, (0, 1)).all():
            problem = "is not true or false. Compare it with something, as in x > 0"
        elif not truths.any():
            problem = f"is true for no row of {self.sheet.name}. Change it"
        else:
            return known.take(truths != 0), known.take(truths == 0)
        raise InputError(f"'{condition}' {problem}.", key)

    def where(self, condition: str | None) -> "Subset":
        if not condition:
            return self
        kept, others = self.split(condition, "data.where")
        rows = count(len(others), "row")
        self.notes.append(f"Left out {rows} of {self.sheet.name} by `{condition}`.")
        return kept

    @property
    def _header_hint(self) -> str:
        if self.sheet.header or "x1" not in self.names:
            return ""
        return f" If its first row is a header, set `header: {self.sheet.lines[0]}`."


def select_all(sheet: Sheet, given: Sequence[str], key: str | None) -> Subset:
    """Each column gets its own name: unnamed3 for a third without one, and x, x.2 for x twice."""
    width = len(sheet.columns)
    header = given or sheet.header or [*(f"x{number}" for number in range(1, width)), "y"]
    names: dict[str, int] = {}
    for place, written in enumerate(header):
        name = stem = written or f"unnamed{place + 1}"
        copy = 1
        while name in names or (name != written and name in header):
            copy += 1
            name = f"{stem}.{copy}"
        names[name] = place
    return Subset(sheet, names, np.arange(len(sheet.lines)), key, notes=list(sheet.notes))


def select_alike(
    sheet: Sheet, header: Sequence[str], target: str, formats: dict[str, Format], key: str | None
) -> Subset:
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
    table = select_all(sheet, names, key)
    if lacking := [name for name in formats if not table.match(name)]:
        raise InputError(
            f"{sheet.name} lacks {count(len(lacking), 'column')} of the training table: "
            f"{listed(lacking)}. Add or rename columns; it has {listed(list(table.names))}."
        )
    return replace(table, formats={table.find(name): form for name, form in formats.items()})


def list_gaps(gaps: dict[str, Array]) -> str:
    counts = Counter({name: gap.sum() for name, gap in gaps.items()})
    return listed([f"{name} ({rows:,})" for name, rows in counts.most_common()], 5)
