"""Which rows of a table are data, which are used, and what ties them together in a split."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import chain

import numpy as np
import pandas as pd

from overfit.core.batch import Array
from overfit.core.errors import InputError, about
from overfit.data.tables.cells import Format, decimal_marks, is_value, tidy
from overfit.data.tables.columns import Expression, NamedSheet
from overfit.data.tables.files import spell
from overfit.data.tables.read import Sheet, is_gap
from overfit.data.tables.source import count, label, listed

_TOTAL = re.compile(r"(grand )?totals?\b.*|(sum|summe|gesamt\w*|average|mean):?", re.IGNORECASE)
_LONGEST_FOOTER = 50
_FEWEST_TERMS = 5  # among fewer rows, one could be the sum of the others by chance
_CHANCE = 0.01  # the share of the copies that chance may explain
_MANY_VALUES = 10


@lru_cache(maxsize=2)
def only_data(sheet: Sheet) -> Sheet:
    sheet = without_headers(sheet)
    sheet = sheet.without(footer(sheet), "totals or notes")
    if not _TOTAL.fullmatch(word := _new_word(sheet, len(sheet.lines) - 1)):
        return sheet
    note = f"Kept {sheet.place(sheet.lines[-1:])}, '{word}': its numbers are not totals."
    return replace(sheet, notes=[*sheet.notes, note])


def without_headers(sheet: Sheet) -> Sheet:
    """Where tables were pasted below each other, without their headers and a title above each."""
    words = [(n, c) for n, c in zip(sheet.header or (), sheet.columns, strict=False) if n]
    if len(words) < 2 or any(c.dtype.kind == "f" or decimal_marks(n) for n, c in words):
        return sheet
    rows = list(range(1, len(sheet.lines)))
    for name, column in words:
        rows = [row for row in rows if tidy(column[row]) == name]
    titles = [row - 1 for row in rows if _is_note(sheet, row - 1)]
    return sheet.without(sorted(titles + rows), "the header again")


def footer(sheet: Sheet) -> list[int]:
    """The last rows, if they are notes or totals. A row is a total only if its numbers are."""
    rows = end = len(sheet.lines)
    while end > max(1, rows - _LONGEST_FOOTER) and (
        _is_note(sheet, end - 1) or _TOTAL.fullmatch(_new_word(sheet, end - 1))
    ):
        end -= 1
    if _is_sum(sheet, end - 1):
        end -= 1
    for row in range(end, rows):
        if not (_is_note(sheet, row) or _has_a_total(sheet, row, end)):
            end = row + 1
    return list(range(end, rows))


def _filled(sheet: Sheet, row: int) -> list[Array]:
    return [column for column in sheet.columns if not is_gap(column[row : row + 1])[0]]


def _new_word(sheet: Sheet, row: int) -> str:
    """The first cell of a row, if it is a word that no row above has there."""
    for first in _filled(sheet, row)[:1]:
        if first.dtype.kind != "f" and not is_value(first[row]) and first[row] not in first[:row]:
            return tidy(first[row])
    return ""


def _is_note(sheet: Sheet, row: int) -> bool:
    return len(_filled(sheet, row)) == 1 < len(sheet.columns) and bool(_new_word(sheet, row))


@np.errstate(all="ignore")
def _is_sum(sheet: Sheet, row: int) -> bool:
    """Whether all the numbers of a row are sums, to three digits, since the terms are rounded."""
    numbers = [column for column in _filled(sheet, row) if column.dtype.kind == "f"]
    sums = (np.isclose(np.nansum(c[:row]), c[row], rtol=1e-3, atol=0) for c in numbers)
    # Numbers that double from row to row also end in their sum, or nearly.
    doubling = ((abs(c[:row]) >= abs(c[row]) / 2).any() for c in numbers)
    return len(numbers) > 1 and row >= _FEWEST_TERMS and all(sums) and not all(doubling)


@np.errstate(all="ignore")
def _has_a_total(sheet: Sheet, row: int, end: int) -> bool:
    """Whether some number of a row is the sum or the mean of those before `end`, as rounded."""
    for index in range(len(sheet.columns)):
        column = sheet.cells(index, Format("number")).values
        shown, terms = column[row], column[:end][~np.isnan(column[:end])]
        slack = max(0.5 * 0.1 ** len(spell(shown).partition(".")[2]), 1e-3 * abs(shown))
        if any(abs(terms.sum() / n - shown) <= slack for n in (1, len(terms))):
            return True
    return False


@dataclass
class Remarks:
    """Notes say what was done. Warnings ask the user to do something."""

    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Selection:
    """Some rows of a table, and the config key that errors in them belong to."""

    table: NamedSheet
    rows: Array
    key: str
    remarks: Remarks

    def __len__(self) -> int:
        return len(self.rows)

    def values(self, name: str) -> Array:
        with about(self.key):
            return self.table.values(self.table.find(name), self.rows)

    def evaluate(self, expression: Expression) -> Array:
        with about(self.key):
            return expression(self.table, self.rows)

    def take(self, chosen: Array) -> "Selection":
        return replace(self, rows=self.rows[chosen])

    def gaps(self, names: Iterable[str]) -> dict[str, Array]:
        """Which rows lack a value, for each of these columns in which some do. Worst first."""
        columns = {name: self.table[self.table.find(name)].missing for name in names}
        gaps = {name: missing[self.rows] for name, missing in columns.items() if missing.any()}
        worst = sorted(gaps, key=lambda name: -gaps[name].sum())
        return {name: gaps[name] for name in worst if gaps[name].any()}

    def complete(self, names: Iterable[str], optional: Sequence[str] = ()) -> "Selection":
        """The rows that have a value in all these columns. The `optional` could be filled."""
        if not (gaps := self.gaps([*optional, *names])):
            return self
        incomplete, sheet, worst = (
            np.any(list(gaps.values()), 0),
            self.table.sheet,
            next(iter(gaps)),
        )
        if gaps[worst].all():
            raise InputError(f"In {sheet.name}, '{worst}' has {self.table.no_values}.", self.key)
        fix = (
            "Remove `incomplete: drop`, or list it in `drop`" if worst in optional else "Fill it in"
        )
        if incomplete.all():
            problem = f"Every row of {sheet.name} has a missing value, in {list_gaps(gaps)}"
            raise InputError(f"{problem}. {fix}.", self.key)
        self.remarks.notes.append(
            f"Left out {count(incomplete.sum(), 'row')} with missing values in {list_gaps(gaps)}: "
            f"{sheet.place(sheet.lines[self.rows[incomplete]])}."
        )
        if incomplete.mean() > 0.2 and worst in optional:
            self.remarks.warnings.append(
                f"{incomplete.mean():.0%} of the rows of {sheet.name} were left out for missing "
                f"values, most of them in {worst}. {fix}."
            )
        return self.take(~incomplete)

    def split(self, condition: Expression) -> tuple["Selection", "Selection"]:
        """The rows for which a condition is true, and false. It is neither for a missing value."""
        known = self.complete(condition.reads(self.table))
        truths = known.evaluate(condition)
        if truths.dtype.kind == "O" or not np.isin(truths, (0, 1)).all():
            problem = "is not true or false. Compare it with something, as in x > 0"
        elif not truths.any():
            problem = f"is true for no row of {self.table.sheet.name}. Change it"
        else:
            return known.take(truths != 0), known.take(truths == 0)
        raise InputError(f"'{condition.text}' {problem}.", condition.key)

    def where(self, condition: str | None) -> "Selection":
        if not condition:
            return self
        kept, others = self.split(Expression(condition, "data.where"))
        name = self.table.sheet.name
        self.remarks.notes.append(
            f"Left out {count(len(others), 'row')} of {name} by `{condition}`."
        )
        return kept


def list_gaps(gaps: dict[str, Array]) -> str:
    return listed([f"{name} ({gap.sum():,})" for name, gap in gaps.items()], 5)


def find_ties(
    parts: Sequence[Selection], group: str | None, time: str | None, inputs: Sequence[str], y: Array
) -> tuple[Array | None, Array | None]:
    """The numbers of the groups and the ranks in time: of the training rows, then the test rows."""
    groups = times = None
    rows, remarks = len(parts[0]), parts[0].remarks

    def column(name: str) -> Array:
        return np.concatenate([part.values(name) for part in parts])

    def leak(problem: str, key: str) -> None:
        """One table must honour `group` and `time`. A second file may number them its own way."""
        if parts[0].table is parts[1].table:
            message = f"{problem}. Change the condition, or remove `{key}`."
            raise InputError(message, "data.test_where")
        remarks.warnings.append(f"{problem}, so the test error may be too low.")

    if group:
        # Rows without a group may belong together, so they are one.
        groups, names = pd.factorize(column(group), use_na_sentinel=False)
        remarks.notes.append(f"{group} gives {count(len(names), 'group')}, which are never split.")
        if len(shared := np.intersect1d(groups[:rows], groups[rows:])):
            leak(f"The group '{label(names[shared[0]])}' has both training and test rows", "group")
    if time:
        times = pd.factorize(column(time), sort=True)[0]
        remarks.notes.append(f"Held-out rows come after the training rows, by {time}.")
        if (times[rows:] <= times[:rows].max()).any():
            leak(f"Some test rows are not later in {time} than all others", "time")
    if not group and not time:
        groups = _tie_copies(lambda: chain([y], map(column, inputs)), rows, len(y), remarks)
    return groups, times


def _tie_copies(
    columns: Callable[[], Iterator[Array]], rows: int, total: int, remarks: Remarks
) -> Array | None:
    """Copies would be tested on after being trained on.

    The training rows alone decide how they are grouped. The test rows can only warn.
    """
    overall = _copies(columns, total) if total > rows else None
    if overall is not None and (leaked := np.isin(overall[rows:], overall[:rows]).sum()):
        remarks.warnings.append(
            f"Found copies of training rows in {count(leaked, 'test row')}, "
            "so the test error may be too low."
        )
    groups = _copies(lambda: (column[:rows] for column in columns()), rows)
    if groups is None:
        return None
    remarks.notes.append(
        f"Found {count(rows - groups.max() - 1, 'repeated row')}, which cannot be chance. "
        "Copies are kept together in every split."
    )
    return np.concatenate([groups, np.arange(rows, total)])


def _copies(columns: Callable[[], Iterator[Array]], rows: int) -> Array | None:
    """A number for each row, shared by its copies. None if there are none, or only by chance.

    The columns are fetched one by one, and looked at only in rows that are still tied.
    """
    tied, groups = np.arange(rows), np.zeros(rows, int)
    for column in columns():
        own = pd.factorize(column[tied], use_na_sentinel=False)[0]
        groups = pd.factorize(groups * rows + own)[0] if groups.any() else own
        shared = np.bincount(groups)[groups] > 1
        tied, groups = tied[shared], groups[shared]
        if not len(tied):
            return None
    numbers = np.arange(rows)
    numbers[tied] = rows + groups
    groups = pd.factorize(numbers)[0]
    originals = np.unique(groups, return_index=True)[1]
    chance = np.prod([_chance_of_a_tie(column[originals]) for column in columns()])
    by_chance = chance * rows * (rows - 1) / 2
    return groups if by_chance < _CHANCE * (rows - len(originals)) else None


def _chance_of_a_tie(column: Array) -> float:
    """How often two unrelated rows would agree in this column.

    Columns of few values count for nothing: they often follow from each other, and the product
    of their chances would then be far too small. The same goes for gaps.
    """
    if column.dtype.kind != "f" or np.isnan(column).any():
        return 1.0
    values, counts = np.unique(column, return_counts=True)
    if len(values) < np.clip(len(column), _MANY_VALUES / 2, _MANY_VALUES):
        return 1.0
    seen = counts @ (counts - 1) / (len(column) * (len(column) - 1))
    # Where no two agree, the smallest gap shows how finely the values are measured.
    return float(max(seen, np.diff(values / 2).min() / np.ptp(values / 2)))
