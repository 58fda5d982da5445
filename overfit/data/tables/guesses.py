"""What a config leaves open about its columns: what they mean, and which of them are inputs.

A column may look like more than it says, as with -999 among ages. Such a guess is made only if
the config does not name its inputs, and it is made by writing the key that says so. A config with
`use`, as every filled-in one has, therefore reads its columns in one way for good.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from overfit.core import limits
from overfit.core.batch import Array
from overfit.core.errors import InputError
from overfit.data.tables.cells import CLOCK, NOT_AVAILABLE, STRINGS, Cells
from overfit.data.tables.source import TableData, listed
from overfit.data.tables.subset import Subset

# pandas writes "Unnamed: 0" when it saves a table that it had read with an unnamed column.
_NAMED_ID = re.compile(r"(?i:(.*[\W_])?id|unnamed(1|: 0)|row[s._ ]?names?)|.*[a-z]I[Dd]|[CPSU]ID")
_NAMED_COUNTER = re.compile(
    r"(?i)#|(s|sl|sr|serial|row|case|record|sample)[\W_]*(no|nr|num|number)\.?"
    r"|no\.?|nr\.?|index|idx|instant|obs|order|row|case|record"
)
_NAMED_SUBJECT = re.compile(r"(?i)subj(ect)?|patient|participant")
_NINES = re.compile(r"-?99+\.[09]|-99+\.9+")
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


class Guess(NamedTuple):
    """That a column belongs under a key; under `missing`, with this marker."""

    column: str
    key: str
    marker: str = ""


def fill_in(
    table: Subset, data: TableData, inputs: list[str], targets: list[str], fixed: Collection[str]
) -> TableData:
    """The block with the keys that these columns seem to need. The `fixed` only get a warning."""
    names = list(dict.fromkeys(inputs + targets))
    settled = {
        "missing": table.named_in(data, "missing") if isinstance(data.missing, dict) else (),
        "ignore_case": () if data.ignore_case is None else names,
    }
    kinds = [name for name, form in table.formats.items() if form.kind]
    signs = (sign for name in names for sign in _signs(name, table[name]))
    guesses = [sign for sign in signs if sign.column not in settled.get(sign.key, kinds)]
    # To be wrong about 99 in the target would cost the rows that matter most.
    withheld = [
        g for g in guesses if g.column in fixed or (g.column in targets and g.marker[:1] == "9")
    ]
    made = [g for g in guesses if g not in withheld]
    for _, what, undo in _sentences(made):
        table.notes.append(f"Took {what}. To undo that, set {undo}.")
    for key, what, undo in _sentences(withheld):
        table.warnings.append(f"Set `{key}` to take {what}, or else {undo}.")

    keys: dict[str, Any] = {}
    for column, key, marker in made:
        if key == "missing":
            markers = keys.setdefault(key, data.markers(table.names))
            markers[column] = [*markers.get(column, ()), marker]
        else:
            keys.setdefault(key, list(getattr(data, key) or ())).append(column)
    data = data.model_copy(update=keys)
    table.follow(data)
    return data


def _sentences(guesses: Sequence[Guess]) -> Iterator[tuple[str, str, str]]:
    for key, (taken, setting) in _WORDING.items():
        if own := [g for g in guesses if g.key == key]:
            names = [f"{g.marker} in {g.column}" if g.marker else g.column for g in own]
            yield key, taken.format(listed(names, 5)), setting.format(own[0].column)


def _signs(name: str, cells: Cells) -> Iterator[Guess]:
    few = len(cells.words) <= _most_levels(len(cells.missing))
    if few and all(map(str.isdigit, cells.words)) and any(map(_PADDED.fullmatch, cells.words)):
        yield Guess(name, "categories")
    elif cells.kind in ("number", "quantity"):
        yield from (Guess(name, "missing", marker) for marker in _sentinels(cells.values))
    elif cells.are_all(CLOCK):
        yield Guess(name, "numbers")
    elif cells.kind == "text" and len(cells.words) <= limits.FEATURES:
        words = set(cells.words) - set(NOT_AVAILABLE)
        # NA is a word beside EU and US, and Aa is not AA.
        if not all(len(word) == 2 and word.isupper() for word in words):
            yield from (Guess(name, "missing", w) for w in NOT_AVAILABLE if w in cells.words)
        if len(set(map(str.casefold, words))) < len(words) and max(map(len, words)) > 2:
            yield Guess(name, "ignore_case")


def _most_levels(rows: int) -> float:
    """With more, most categories would have a single row."""
    return min(max(rows / 2, 10), limits.FEATURES)


def _sentinels(values: Array) -> Iterator[str]:
    """A least or greatest value that is all nines, and far from the others."""
    for end in (np.fmin.reduce(values), np.fmax.reduce(values)):
        if not _NINES.fullmatch(str(end)):
            continue
        others = np.unique(values[np.isfinite(values) & (values != end)])
        if len(others) < 2:
            continue
        far, repeated = abs(others - end).min() > 3 * np.ptp(others), (values == end).sum() > 1
        if end > 0:  # one 99 may be a price, as may many beside 9, 19 and 29
            marker = far and repeated and np.mean(np.floor(others) % 10 == 9) < 0.5
        else:  # one -99 beside thousands may be a refund
            marker = far or (others[0] >= 0 and (repeated or -end > min(others[-1], 100)))
        if marker:
            yield str(end).removesuffix(".0")


def default_inputs(
    train: Subset, names: Sequence[str], data: TableData, filtered: Collection[str]
) -> list[str]:
    """Those of `names` that can be learnt from in the training rows. The others are noted."""
    wanted = train.named_in(data, "numbers") + train.named_in(data, "categories")
    reasons = {name: _useless(train, name, name in wanted, name in filtered) for name in names}
    useful = [name for name in names if not reasons[name]]
    # Only its name tells a counter from a dose of 1 to N. If nothing else is left, it is a dose.
    counters = [name for name in useful if name not in wanted and _counts(train[name])]
    if counters != useful:
        reasons |= dict.fromkeys(filter(_NAMED_COUNTER.fullmatch, counters), _IDENTIFIERS)
        if kept := listed([name for name in counters if not reasons[name]]):
            train.notes.append(f"Kept {kept}. If that only numbers the rows, list it in `drop`.")
    if not data.group and (ties := listed([name for name in names if _ties(train, name)])):
        train.notes.append(f"Values repeat in {ties}. If such rows belong together, set `group`.")
    notes = [
        f"Left out {listed([name for name in names if reasons[name] == why])}: {why}."
        for why in dict.fromkeys(filter(None, reasons.values()))
    ]
    if not useful:
        problem = " ".join([f"No column of {train.sheet.name} can be an input.", *notes])
        raise InputError(f"{problem} Add one, or name one in `use`.", "data.use")
    train.notes.extend(notes)
    return [name for name in names if not reasons[name]]


def _useless(train: Subset, name: str, wanted: bool, filtered: bool) -> str | None:
    cells = train[name]
    if cells.dated and not wanted:
        return "dates. To split by them, set `time`"
    values = train.pick(cells.codes if cells.kind in STRINGS else cells.values)
    if cells.missing.any():
        values = values[~train.pick(cells.missing)]
    if not len(values):
        return train.sheet.no_values
    if filtered and not wanted and (values == values[0]).all():
        return "read by a condition, and the same in all rows that are trained on"
    if name.lower() == "id" or train.names[name] < train.sheet.labels:
        identifies = True
    elif cells.kind in STRINGS and not cells.are_all(CLOCK):
        distinct = len(pd.unique(values))
        identifies = distinct > _most_levels(len(values)) or distinct == len(values) > 2
    else:
        identifies = bool(_NAMED_ID.fullmatch(name)) and _distinct_and_whole(values)
    return _IDENTIFIERS if identifies and not wanted else None


def _ties(train: Subset, name: str) -> bool:
    """Whether a column is named like an identifier, but several rows share one."""
    if not (_NAMED_ID.fullmatch(name) or _NAMED_SUBJECT.fullmatch(name)):
        return False
    values = train.pick(train[name].values)[~train.pick(train[name].missing)]
    return 2 < len(pd.unique(values)) < len(values)


def _counts(cells: Cells) -> bool:
    """Whether a column could be 1 to N in any order, or a tenth or more of those numbers."""
    if cells.kind != "number" or len(values := cells.values) < _FEWEST_TO_COUNT:
        return False
    spans = values[0].is_integer() and 0 <= 10 * values.min() <= values.max() <= 10 * len(values)
    return bool(spans) and _distinct_and_whole(values)


def _distinct_and_whole(values: Array) -> bool:
    return bool((values == values.round()).all()) and len(np.unique(values)) == len(values)
