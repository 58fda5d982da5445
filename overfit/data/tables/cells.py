"""What a column is, judged from all its cells, and the value of each cell.

A column is of the kind that most of its cells are: numbers, dates, or else text. A cell that does
not fit is a fault, which becomes an error only once that cell is needed.
"""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Literal

import numpy as np
import pandas as pd

from overfit.core.batch import Array

# A quantity is a number that may have a unit, or be a time on a clock. A code is a number that
# stands for a category. Only a key makes a column one of these two.
Kind = Literal["number", "quantity", "truth", "date", "text", "code"]

BLANK = ("", "?")
# In a column of text these may be words like any other: NA is a region.
NOT_AVAILABLE = ("NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", "\\N")
MISSING = frozenset((*BLANK, *NOT_AVAILABLE, "na", "n.a.", "N.A.", "NAN", "NaT", "None", ".", ".."))
MISSING_LEVEL = "(missing)"

_STRINGS = ("text", "code", "date")
_VOTERS = 10_000  # of more distinct words, so many decide the kind, evenly spread
_TRUTH = {"false": "0", "true": "1"}
_OTHER_MARK = {".": ",", ",": "."}
_NUMBER = {
    mark: re.compile(
        rf"[-+]?((\d+|[1-9]\d{{0,2}}([{other} '’]\d{{3}})+)([{mark}]\d*)?|[{mark}]\d+)"
        r"([eE][-+]?\d+)?"
    )
    for mark, other in _OTHER_MARK.items()
}
_PLAIN = {mark: str.maketrans(mark, ".", f"{other} '’") for mark, other in _OTHER_MARK.items()}
_SIGN = re.compile(r" ?([$€£¥₹%]) ?")
_UNIT = re.compile(r"(?<=\d) ?([^\d\s.,)-]{1,8})$")
_DEBIT = re.compile(r"\(([^-]+)\)|([^-]+)-")
_FEW_VALUES = 12  # such as 36 months and 60 months, or 1, 2, 3 and 4+
_NOT_A_NUMBER = (
    "is not a plain number. Correct it or list it in `missing`, "
    "or name the column in `categories` or `drop`"
)
_HAS_A_UNIT = "has a unit. If all its cells have the same one, name the column in `numbers`"

CLOCK = re.compile(r"\d+(:[0-5]\d){1,2}(\.\d+)?")
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
SHORT_MONTH = re.compile(rf"{_MONTH}[- ](\d\d)", re.IGNORECASE)
_HOUR = r"(?P<hour>(T|,?[ ])\d\d?:\d\d.*)?"
_YEAR_LAST = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)" + _HOUR)
_CLEAR_DATE = re.compile(
    rf"""( \d{{4}} [-/.] \d\d? [-/.] \d\d?
         | \d{{4}} [-/] (0?[1-9]|1[0-2]) | \d\d? / \d{{4}} | \d{{4}} -? Q[1-4]
         | \d\d? \.? [-\s] {_MONTH} [-\s] (\d{{4}}|\d\d)
         | {_MONTH} [-\s] (\d\d?,?\s)? \d{{4}}
        ) {_HOUR}""",
    re.VERBOSE | re.IGNORECASE,
)


@dataclass(frozen=True)
class Marks:
    """A file's decimal mark: the one that its numbers show, or else the usual one."""

    decimal: str = "."
    shown: bool = True


@dataclass(frozen=True)
class Format:
    """What is settled about a column, whatever it looks like."""

    kind: Kind | None = None
    missing: tuple[str, ...] = ()  # more markers
    spellings: tuple[str, ...] = ()  # a word that is one of these in another case becomes it


class Cells:
    """One column, from its floats or strings. Each distinct string is looked at once."""

    def __init__(self, raw: Array, marks: Marks, form: Format) -> None:
        self._raw, self._marks, self._form = raw, marks, form
        self.kind: Kind = form.kind or "number"
        self.words: list[str] = []  # the distinct strings, without the missing ones
        if raw.dtype.kind == "f":
            return
        codes, distinct = pd.factorize(raw)
        # One long string is tidied much sooner than many short ones.
        tidied = tidy("\0".join(distinct)).replace(" \0", "\0").replace("\0 ", "\0")
        words = pd.Index(tidied.split("\0"), dtype=object)
        gaps = words.isin([*MISSING, *form.missing])
        self.kind = form.kind or _kind(words[~gaps].tolist(), np.bincount(codes)[~gaps])
        if self.kind == "text":
            gaps = words.isin([*BLANK, *form.missing])
        self.words = words[~gaps].tolist()
        self._codes = np.where(gaps, -1, np.cumsum(~gaps) - 1)[codes]

    @property
    def values(self) -> Array:
        """Floats with NaN for a gap, or strings for dates, text and codes."""
        return self._read[0]

    @property
    def faults(self) -> dict[int, str]:
        """Row → what is wrong with its cell."""
        return self._read[1]

    @cached_property
    def missing(self) -> Array:
        if self.kind in _STRINGS:
            return self._codes < 0
        gaps = np.isnan(self.values)
        gaps[list(self.faults)] = False
        return gaps

    @cached_property
    def _read(self) -> tuple[Array, dict[int, str]]:
        if self._raw.dtype.kind == "f":
            values = self._raw
            faults = {row: f"'{values[row]}' {_NOT_A_NUMBER}" for row in _where(np.isinf(values))}
        else:
            values, faults = self._from_words()
        if self._form.missing and self.kind not in _STRINGS:
            marked = np.isin(values, [_parse(word, ".") for word in self._form.missing])
            values = np.where(marked, np.nan, values)
        return values, faults

    def _from_words(self) -> tuple[Array, dict[int, str]]:
        words, codes = self.words, self._codes
        if self.kind in _STRINGS:
            labels, problems = _dates(words) if self.kind == "date" else _labels(words, self._form)
            values = np.array([*labels, MISSING_LEVEL], object)
        else:
            numbers, problems = _numbers(words, self._marks, self.kind)
            values = np.append(numbers, np.nan)
        faulty = [code for code, word in enumerate(words) if word in problems] if problems else []
        said = {code: f"'{words[code]}' {problems[words[code]]}" for code in faulty}
        return values[codes], {row: said[codes[row]] for row in _where(np.isin(codes, faulty))}


def tidy(word: str) -> str:
    """Without the differences that cannot be seen: in blanks, and in how accents are stored."""
    return unicodedata.normalize("NFC", " ".join(word.split()))


def is_value(word: str) -> bool:
    """Whether a word is something that a column is seldom named: a number, a date or a truth."""
    return _is_number(word) or _is_date(word) or word.lower() in _TRUTH


def decimal_marks(word: str) -> list[str]:
    """The decimal marks under which `word` is a number: both for 12 and 1,234."""
    return [mark for mark, pattern in _NUMBER.items() if pattern.fullmatch(word)]


def shown_mark(words: Iterable[str]) -> str | None:
    """The decimal mark of most of the words that allow only one."""
    votes = Counter(found[0] for found in map(decimal_marks, map(_bare, words)) if len(found) == 1)
    return max(_OTHER_MARK, key=votes.__getitem__) if votes else None


def _where(truths: Array) -> list[int]:
    return np.flatnonzero(truths).tolist()


def _each(words: Sequence[str], test: Callable[[str], bool]) -> Array:
    return np.fromiter(map(test, words), bool, len(words))


def _kind(words: Sequence[str], counts: Array) -> Kind:
    step = 1 + len(words) // _VOTERS
    words, counts = words[::step], counts[::step]
    if words and all(word.lower() in _TRUTH for word in words):
        return "truth"
    if 2 * counts @ _each(words, _is_date) > counts.sum():
        return "date"
    numeric = _each(words, _is_number)
    # Distinct words count too, or a frequent "unknown" would make every number a category.
    if 2 * counts @ numeric < counts.sum() and 2 * numeric.sum() <= len(words):
        return "number" if _share_a_unit(words) else "text"
    strays = {word: n for word, n, fits in zip(words, counts, numeric, strict=True) if not fits}
    if not strays or not all(word.isdigit() or word in strays for word in words):
        return "number"
    # Whole numbers are labels among many different words, as tickets are, or if there are few
    # values and the words among them recur, as in 1, 2, 3, 4+.
    many = len(strays) > max(_FEW_VALUES / 2, len(words) / 10)
    recur = all(n > 1 and any(map(str.isalnum, word)) for word, n in strays.items())
    return "text" if many or (recur and len(words) <= _FEW_VALUES) else "number"


def _share_a_unit(words: Sequence[str]) -> bool:
    """Whether most words are numbers of one unit, too many or too fine to be categories."""
    by_unit: dict[str, list[str]] = {}
    for word in words:
        if word[0] in "-0123456789" and (unit := _UNIT.search(word)) and not _is_number(word):
            by_unit.setdefault(unit[1], []).append(word[: unit.start()])
    sizes = [size for size in max(by_unit.values(), key=len, default=[]) if decimal_marks(size)]
    fine = not all(size.lstrip("-").isdigit() for size in sizes)
    return 2 * len(sizes) > len(words) and (fine or len(sizes) > _FEW_VALUES)


def _labels(words: list[str], form: Format) -> tuple[list[str], dict[str, str]]:
    if form.kind == "code":
        words = [word.removesuffix(".0") for word in words]
    known, by_case = set(form.spellings), {word.casefold(): word for word in form.spellings}
    if known and len(by_case) == len(known):
        words = [by_case.get(word.casefold(), word) for word in words]
    return words, {}


def _bare(word: str) -> str:
    """Without currency and percent signs, and with -5 for an accountant's (5) or 5-."""
    word = _SIGN.sub("", word).replace("−", "-")
    debit = _DEBIT.fullmatch(word)
    return f"-{debit[1] or debit[2]}" if debit else word


def _is_number(word: str) -> bool:
    return not word[:1].isalpha() and bool(decimal_marks(_bare(word)))


def _parse(word: str, mark: str) -> float:
    return float(word.translate(_PLAIN[mark])) if _NUMBER[mark].fullmatch(word) else math.nan


def _numbers(words: list[str], marks: Marks, kind: Kind) -> tuple[Array, dict[str, str]]:
    """The values, and what is wrong with some words. A column's own decimal mark comes first."""
    if all(word.lower() in _TRUTH for word in words):
        words = [_TRUTH[word.lower()] for word in words]
    sizes = words
    if kind == "quantity" and len({unit[1] for unit in map(_UNIT.search, words) if unit}) == 1:
        sizes = [_UNIT.sub("", word) for word in words]
    sizes = [_bare(size) for size in sizes]
    own = shown_mark(sizes)
    mark = own or marks.decimal
    values = np.array([_parse(size, mark) for size in sizes])
    percent = _each(words, lambda word: "%" in word)
    values[percent] /= 100
    one_sign = len(set(_SIGN.findall("".join(words)))) < 2 and not (
        percent.any() and np.nan_to_num(values[~percent]).any()
    )

    problems, with_unit = {}, kind != "quantity" and _share_a_unit(words)
    for index, (word, size) in enumerate(zip(words, sizes, strict=True)):
        if kind == "quantity" and CLOCK.fullmatch(word):
            values[index] = reduce(lambda a, b: 60 * a + b, map(float, word.split(":")))
        elif not math.isfinite(values[index]):
            problems[word] = _HAS_A_UNIT if with_unit else _NOT_A_NUMBER
        elif not one_sign and _SIGN.search(word):
            problems[word] = "is not in the unit of the other cells. Write them all alike"
        elif not (own or marks.shown) and (other := _OTHER_MARK[mark]) in size:
            problems[word] = (
                "could have a decimal mark or a thousands mark. "
                f"Write it as {size}0 or as {size.replace(other, '')}"
            )
    return values, problems


def _is_date(word: str) -> bool:
    return bool(_YEAR_LAST.fullmatch(word) or _CLEAR_DATE.fullmatch(word))


def _dates(words: list[str]) -> tuple[list[str], dict[str, str]]:
    """Each word in ISO form, which sorts as text, and in UTC if it has a zone."""
    unclear = [date for date in map(_YEAR_LAST.fullmatch, words) if date]
    order, doubt = _order_of_parts(unclear)
    rewritten = {date[0]: _year_first(date, order) for date in unclear}
    for month in filter(None, map(SHORT_MONTH.fullmatch, words)):
        rewritten[month[0]] = f"{month[1]} {_full_year(month[2])}"
    moments = _moments(rewritten.get(w) or (w if _CLEAR_DATE.fullmatch(w) else "") for w in words)
    problems = {words[index]: "is not a date" for index in _where(pd.isna(moments))}
    if doubt:
        problems |= {date[0]: f"could have {doubt} first" for date in unclear}
    spelt = [str(moment).removesuffix(" 00:00:00") for moment in moments.astype(str).tolist()]
    return spelt, {word: f"{why}. Write dates as 2024-01-31" for word, why in problems.items()}


def _order_of_parts(dates: Sequence[re.Match[str]]) -> tuple[str, str | None]:
    """Whether day, month and year come as dmy, mdy or ymd, and what is in doubt, if anything."""
    if any(int(date[3]) > 12 for date in dates) and all(int(date[1]) <= 12 for date in dates):
        order, doubt = "mdy", None
    else:  # dates with points have the day first everywhere
        clear = any(int(date[1]) > 12 for date in dates) or all(date[2] == "." for date in dates)
        order, doubt = "dmy", None if clear else "the day or the month"
    if not dates or any(len(date[4]) == 4 for date in dates):
        return order, doubt
    # 24-12-30 may have its year first, if the dates then lie closer. Their order settles it.
    last, first = (_moments(_year_first(date, o) for date in dates) for o in (order, "ymd"))
    if first.hasnans or _in_order(last) or first.max() - first.min() >= last.max() - last.min():
        return order, doubt
    return ("ymd", None) if _in_order(first) else (order, "the year or the day")


def _in_order(moments: pd.DatetimeIndex) -> bool:
    return moments.is_monotonic_increasing or moments.is_monotonic_decreasing


def _year_first(date: re.Match[str], order: str) -> str:
    day, month, year = (date.group(1, 3, 4)[order.index(part)] for part in "dmy")
    iso = f"{_full_year(year):04}-{month:0>2}-{day:0>2}{date['hour'] or ''}"
    return iso if int(month) <= 12 else ""


def _full_year(year: str) -> int:
    return int(year) if len(year) > 2 else 1969 + (int(year) - 69) % 100  # as strptime does


def _moments(words: Iterable[str]) -> pd.DatetimeIndex:
    return pd.to_datetime(list(words), format="mixed", errors="coerce", utc=True).tz_localize(None)
