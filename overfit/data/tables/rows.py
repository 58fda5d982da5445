"""Which rows of a table are data, and what ties them together in a split."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from overfit.core.batch import Array
from overfit.core.errors import InputError
from overfit.data.tables.cells import Format, decimal_marks, is_value, tidy
from overfit.data.tables.files import spell
from overfit.data.tables.read import Sheet, is_gap
from overfit.data.tables.source import count, label
from overfit.data.tables.subset import Subset

_TOTAL = re.compile(r"(grand )?totals?\b.*|(sum|summe|gesamt\w*|average|mean):?", re.IGNORECASE)
_SUBTOTAL = re.compile(r"(?im)^(?:.* |sub-?)?totals?:? *$")
_LONGEST_FOOTER = 50
_FEWEST_TERMS = 5  # among fewer rows, one could be the sum of the others by chance
_CHANCE = 0.01  # the share of the copies that chance may explain
_MANY_VALUES = 10


def only_data(sheet: Sheet) -> Sheet:
    sheet = without_headers(sheet)
    sheet = sheet.without(footer(sheet), "totals or notes")
    if _TOTAL.fullmatch(word := _new_word(sheet, len(sheet.lines) - 1)):
        last = sheet.place(sheet.lines[-1:])
        return sheet.noting(f"Kept {last}, '{word}': its numbers are not totals.")
    # Totals further up cannot be checked, since nothing says which rows they add up.
    first = sheet.columns[0]
    if first.dtype.kind != "f" and "total" in (words := "\n".join(first)).lower():
        totals = sheet.lines[pd.Index(first).isin(_SUBTOTAL.findall(words))]
        if len(totals):
            return sheet.noting(f"Kept {sheet.place(totals)}. Delete any that are totals.")
    return sheet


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


def find_ties(
    parts: Sequence[Subset], group: list[str], time: list[str], columns: Sequence[Array]
) -> tuple[Array | None, Array | None]:
    """The numbers of the groups and the ranks in time: of the training rows, then the test rows."""
    groups = times = None
    train, rows = parts[0], len(parts[0])

    def leak(problem: str, key: str) -> None:
        """One table must honour `group` and `time`. A second file may number them its own way."""
        if key and parts[1].key == train.key:
            message = f"{problem}. Change the condition, or remove `{key}`."
            raise InputError(message, "data.test_where")
        train.warnings.append(f"{problem}, so the test error may be too low.")

    for name in group:
        # Rows without a group may belong together, so they are one.
        values = np.concatenate([part.values(name) for part in parts])
        groups, names = pd.factorize(values, use_na_sentinel=False)
        train.notes.append(f"{name} gives {count(len(names), 'group')}, which are never split.")
        if len(shared := np.intersect1d(groups[:rows], groups[rows:])):
            leak(f"The group '{label(names[shared[0]])}' has both training and test rows", "group")
    for name in time:
        times = pd.factorize(np.concatenate([part.values(name) for part in parts]), sort=True)[0]
        train.notes.append(f"Held-out rows come after the training rows, by {name}.")
        if (times[rows:] <= times[:rows].max()).any():
            leak(f"Some test rows are not later in {name} than all others", "time")
    if group or time:
        return groups, times

    # Copies would be tested on after being trained on. The test rows can only warn.
    overall = _copies(columns) if parts[1:] else None
    if overall is not None and (leaked := np.isin(overall[rows:], overall[:rows]).sum()):
        leak(f"Found copies of training rows in {count(leaked, 'test row')}", "")
    if (groups := _copies([column[:rows] for column in columns])) is None:
        return None, None
    repeated = count(rows - groups.max() - 1, "repeated row")
    train.notes.append(
        f"Found {repeated}, which cannot be chance. Copies are kept together in every split."
    )
    return np.concatenate([groups, np.arange(rows, len(columns[0]))]), None


def _copies(columns: Sequence[Array]) -> Array | None:
    """A number for each row, shared by its copies. None if there are none, or only by chance."""
    rows = len(columns[0])
    tied, groups = np.arange(rows), np.zeros(rows, int)
    for column in columns:  # each is looked at only in the rows that are still tied
        own = pd.factorize(column[tied], use_na_sentinel=False)[0]
        groups = pd.factorize(groups * rows + own)[0]
        shared = np.bincount(groups)[groups] > 1
        tied, groups = tied[shared], groups[shared]
        if not len(tied):
            return None
    numbers = np.arange(rows)
    numbers[tied] = rows + groups
    groups = pd.factorize(numbers)[0]
    originals = np.unique(groups, return_index=True)[1]
    chance = np.prod([_chance_of_a_tie(column[originals]) for column in columns])
    by_chance = chance * rows * (rows - 1) / 2
    return groups if by_chance < _CHANCE * (rows - len(originals)) else None


def _chance_of_a_tie(column: Array) -> float:
    """How often two unrelated rows would agree in this column.

    Columns of few values count for nothing: they often follow from each other, and the product
    of their chances would then be far too small. The same goes for gaps.
    """
    values, counts = np.unique(column, return_counts=True)
    if len(values) < np.clip(len(column), _MANY_VALUES / 2, _MANY_VALUES) or np.isnan(values[-1]):
        return 1.0
    seen = counts @ (counts - 1) / (len(column) * (len(column) - 1))
    # Where no two agree, the smallest gap shows how finely the values are measured.
    return float(max(seen, np.diff(values / 2).min() / np.ptp(values / 2)))
