"""What a config leaves open about its columns: what they mean, and which of them are inputs.

A column may look like more than it says, as with -999 among ages. Such a guess is made only if
the config does not name its inputs, and it is made by writing the key that says so. A config with
`use`, as every filled-in one has, therefore reads its columns in one way for good.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from overfit.core import limits
from overfit.core.batch import Array
from overfit.core.errors import InputError
from overfit.data.tables.cells import CLOCK, MISSING, NOT_AVAILABLE, SHORT_MONTH, Cells
from overfit.data.tables.columns import NamedSheet
from overfit.data.tables.source import TableData, listed

_NAMED_ID = re.compile(r"(?i:.*[\W_]id)|.*[a-z]Id|.*ID")
_NINES = re.compile(r"-?99+(\.0|\.9+)")
_PADDED = re.compile(r"0\d\d+")
_FEWEST_TO_COUNT = 20  # rows, below which 1, 2, 3 may well be an input
_IDENTIFIERS = "names or numbers of rows. To keep one, list it in `categories` or `numbers`"

# For each key: what a guess takes the columns for, and the setting that prevents it.
_WORDING = {
    "missing": ("{} for missing", "`missing: {{{}: []}}`"),
    "categories": ("{} for categories, as some numbers begin with 0", "`numbers: [{}]`"),
    "numbers": ("the times in {} for numbers", "`categories: [{}]`"),
    "ignore_case": ("words in {} that differ only in case for the same", "`ignore_case: []`"),
}


@dataclass(frozen=True)
class Guess:
    """That a column belongs under a key; under `missing`, with this marker."""

    column: str
    key: str
    marker: str = ""


def guess(table: NamedSheet, data: TableData, names: Sequence[str]) -> list[Guess]:
    """What these columns seem to be, as far as the keys leave that open."""
    settled = {
        "missing": table.named_in(data, "missing") if isinstance(data.missing, dict) else (),
        "ignore_case": () if data.ignore_case is None else names,
    }
    kinds = [name for name, form in table.formats.items() if form.kind]
    return [
        Guess(name, key, marker)
        for name in names
        for key, marker in _signs(table[name])
        if name not in settled.get(key, kinds)
    ]


def _signs(cells: Cells) -> Iterator[tuple[str, str]]:
    if cells.kind in ("number", "quantity"):
        if any(map(_PADDED.fullmatch, cells.words)) and all(map(str.isdigit, cells.words)):
            yield "categories", ""
        else:
            yield from (("missing", marker) for marker in _sentinels(cells.values))
    if all_match(CLOCK, cells):
        yield "numbers", ""
    elif cells.kind == "text" and len(cells.words) <= limits.FEATURES:
        words = set(cells.words) - set(NOT_AVAILABLE)
        # NA is a word beside EU and US, and Aa is not AA.
        if not all(len(word) == 2 and word.isupper() for word in words):
            yield from (("missing", word) for word in NOT_AVAILABLE if word in cells.words)
        if len(set(map(str.casefold, words))) < len(words) and max(map(len, words)) > 2:
            yield "ignore_case", ""


def _sentinels(values: Array) -> Iterator[str]:
    """A least or greatest value that is all nines, and far from the others."""
    for end in (np.fmin.reduce(values), np.fmax.reduce(values)):
        if not _NINES.fullmatch(str(end)):
            continue
        others = values[np.isfinite(values) & (values != end)]
        if len(others) and (spread := np.ptp(others)):
            far = abs(others - end).min() > 3 * spread
            # One 999 may be a price, but no price is -999.
            if (far and (end < 0 or (values == end).sum() > 1)) or end < 0 <= others.min():
                yield str(end).removesuffix(".0")


def with_guesses(data: TableData, guesses: Sequence[Guess], names: Sequence[str]) -> TableData:
    """The block with the keys that these guesses stand for. `names` are all the columns."""
    keys: dict[str, Any] = {}
    markers = data.markers(names)
    for one in guesses:
        if one.key == "missing":
            markers[one.column] = [*markers.get(one.column, ()), one.marker]
            keys["missing"] = markers
        else:
            keys.setdefault(one.key, list(getattr(data, one.key) or ())).append(one.column)
    return data.model_copy(update=keys)


def report(guesses: Sequence[Guess], *, made: bool) -> list[str]:
    """A sentence for each key: on guesses that were made, or that the user may want to make."""
    sentences = []
    for key, (taken, setting) in _WORDING.items():
        if own := [one for one in guesses if one.key == key]:
            names = [f"{one.marker} in {one.column}" if one.marker else one.column for one in own]
            what, undo = taken.format(listed(names, 5)), setting.format(own[0].column)
            offer = f"Set `{key}` to take {what}, or else {undo}."
            sentences.append(f"Took {what}. To undo that, set {undo}." if made else offer)
    return sentences


def default_inputs(
    table: NamedSheet, names: Sequence[str], rows: Array, data: TableData, filtered: Collection[str]
) -> tuple[list[str], list[str]]:
    """Those of `names` that can be learnt from in these training rows, and notes on the others."""
    settled = table.named_in(data, "numbers") + table.named_in(data, "categories")
    wanted = {name for name in settled if not table[name].missing.all()}
    reasons = {
        name: None if name in wanted else _useless(table, name, rows, name in filtered)
        for name in names
        if not (table.is_unnamed(name) and table[name].missing.all())
    }
    useful = [name for name, why in reasons.items() if not why]
    counters = [name for name in useful if name not in wanted and _counts(table, name)]
    if counters != useful:  # if nothing else is left, they are what is to be fitted
        reasons |= dict.fromkeys(counters, _IDENTIFIERS)
    notes = [
        f"Left out {listed([name for name in reasons if reasons[name] == why])}: {why}."
        for why in dict.fromkeys(filter(None, reasons.values()))
    ]
    if not useful:
        problem = " ".join([f"No column of {table.sheet.name} can be an input.", *notes])
        raise InputError(f"{problem} Add one, or name one in `use`.", "data.use")
    return [name for name, why in reasons.items() if not why], notes


def holds_dates(cells: Cells) -> bool:
    """Months such as Jan-21 can serve as dates, and in `use` as categories."""
    return cells.kind == "date" or all_match(SHORT_MONTH, cells)


def all_match(pattern: re.Pattern[str], cells: Cells) -> bool:
    """Whether a column of text has nothing but this pattern and missing values."""
    matches = (pattern.fullmatch(word) for word in cells.words if word not in MISSING)
    return cells.kind == "text" and bool(next(matches, None)) and all(matches)


def _useless(table: NamedSheet, name: str, rows: Array, filtered: bool) -> str | None:
    cells = table[name]
    if holds_dates(cells):
        return "dates. To split by them, set `time`"
    whole = len(rows) == len(table) and not cells.missing.any()
    values = cells.values if whole else cells.values[rows[~cells.missing[rows]]]
    if not len(values):
        return table.no_values
    if filtered and (values == values[0]).all():
        return "read by a condition, and the same in all rows that are trained on"
    if name.lower() == "id" or name in table.names[: table.sheet.labels]:
        identifies = True
    elif values.dtype.kind == "O":
        distinct, most = len(set(values)), min(max(len(values) / 2, 10), limits.FEATURES)
        identifies = distinct > most or distinct == len(values) > 2
    else:
        # pandas writes this name when it saves a table that it had read with an unnamed column.
        unnamed = name == table.names[0] and (table.is_unnamed(name) or name == "Unnamed: 0")
        identifies = bool(unnamed or _NAMED_ID.fullmatch(name)) and _distinct_and_whole(values)
    return _IDENTIFIERS if identifies else None


def _counts(table: NamedSheet, name: str) -> bool:
    """Whether a column is 1 to N in any order, or comes first and counts up with gaps."""
    values = table[name].values
    if len(name) == 1 and name.islower():  # such as x or t, which are variables
        return False
    if table[name].kind != "number" or len(values) < _FEWEST_TO_COUNT or not values[0].is_integer():
        return False
    low, high = values.min(), values.max()
    rising = name == table.names[0] and high <= 10 * len(values) and (np.diff(values) > 0).all()
    spans = rising or len(values) - 1 <= high <= len(values)
    return bool(0 <= low <= high / 10 and spans) and _distinct_and_whole(values)


def _distinct_and_whole(values: Array) -> bool:
    return bool((values == values.round()).all()) and len(np.unique(values)) == len(values)
