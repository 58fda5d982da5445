"""What a column is, judged from all its cells, and the value of each cell.

A column is of the kind that most of its cells are: numbers, dates, or else text. A cell that does
not fit is a fault, which becomes an error only once that cell is needed.
"""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property, reduce
from typing import Literal, NamedTuple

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

STRINGS = ("text", "code", "date")
_VOTERS = 1_000  # of more distinct words, so many decide the kind, evenly spread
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
_SIGNS = ("", *"$€£¥₹%")  # the units that need no key
_UNIT = re.compile(r"(?<=\d) ?[^\d\s.,)-]{1,8}$| ?[$€£¥₹%] ?")
_DEBIT = re.compile(r"\(([^-]+)\)|([^-]+)-")
_FEW_VALUES = 12  # such as 36 months and 60 months, or 1, 2, 3 and 4+
_NOT_A_NUMBER = (
    "is not a plain number. Correct it or list it in `missing`, "
    "or name the column in `categories` or `drop`"
)

CLOCK = re.compile(r"\d+(:[0-5]\d){1,2}(\.\d+)?")
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_SHORT_MONTH = re.compile(r"([a-z]+)\.?[- ](\d\d)", re.IGNORECASE)
# Only English names, or Decile 10 would be a month.
_ENGLISH = (
    r"(jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?"
    r"|sep(t|tember)?|oct(ober)?|(nov|dec)(ember)?)\.?"
)
_HOUR = r"(?P<hour>(T|,?[ ])\d\d?:\d\d.*)?"
_YEAR_LAST = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)" + _HOUR)
# Dates that can serve as categories too.
_WORDED_DATE = re.compile(
    rf"""{_ENGLISH} [-\s] \d\d | \d{{4}} \s Q[1-4] | Q[1-4] [-\s] \d{{4}}
       | ( \d{{4}} [-\s] {_ENGLISH} ([-\s] \d\d?)?
         | ((mon|tue|wed|thu|fri|sat|sun)[a-z]* ,? \s)?
           (\d\d? (st|nd|rd|th)? \s? {_ENGLISH} | {_ENGLISH} [-\s] \d\d? (st|nd|rd|th)?)
           ,? [-\s]? \d{{4}}
         ) {_HOUR}""",
    re.VERBOSE | re.IGNORECASE,
)
_CLEAR_DATE = re.compile(
    rf"""( \d{{4}} [-/.] \d\d? [-/.] \d\d?
         | \d{{4}} [-/] (0?[1-9]|1[0-2]) | \d\d? / \d{{4}} | \d{{4}} -? Q[1-4]
         | \d\d? \.? [-\s] {_MONTH} [-\s] (\d{{4}}|\d\d)
         | {_MONTH} [-\s] (\d\d?,?\s)? \d{{4}}
        ) {_HOUR}""",
    re.VERBOSE | re.IGNORECASE,
)


class Marks(NamedTuple):
    """A file's decimal mark: the one that its numbers show, or else the usual one."""

    decimal: str = "."
    shown: bool = True


class Format(NamedTuple):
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
        tidied = tidy(joined := "\0".join(distinct)).replace(" \0", "\0").replace("\0 ", "\0")
        words = pd.Index(distinct, dtype=object)
        if tidied != joined:
            merged, words = pd.Index(tidied.split("\0"), dtype=object).factorize()
            codes = merged[codes]
        gaps = words.isin([*MISSING, *form.missing])
        self.kind = form.kind or _kind(words[~gaps].tolist(), np.bincount(codes)[~gaps])
        if self.kind == "text" and gaps.any():
            gaps = words.isin([*BLANK, *form.missing])
        self.words = words[~gaps].tolist()
        self.codes = np.where(gaps, -1, np.cumsum(~gaps) - 1)[codes]  # each row's word

    @property
    def values(self) -> Array:
        """Floats with NaN for a gap or a fault, or strings for dates, text and codes."""
        return self._read[0]

    @property
    def faults(self) -> dict[int, str]:
        """Row → what is wrong with its cell."""
        return self._read[1]

    @cached_property
    def missing(self) -> Array:
        if self.kind in STRINGS:
            return self.codes < 0
        gaps = np.isnan(self.values)
        gaps[list(self.faults)] = False
        return gaps

    def are_all(self, pattern: re.Pattern[str]) -> bool:
        """Whether this is text with nothing but the pattern and missing values."""
        matches = (pattern.fullmatch(word) for word in self.words if word not in MISSING)
        return self.kind == "text" and bool(next(matches, None)) and all(matches)

    @property
    def dated(self) -> bool:
        """Months such as Jan-21 can serve as dates, and in `use` as categories."""
        return self.kind == "date" or self.are_all(_WORDED_DATE)

    @cached_property
    def labels(self) -> Array:
        """The category of each word, and last that of a gap."""
        words, known = self.words, self._form.spellings
        if self.kind == "code":
            words = [word.removesuffix(".0") for word in words]
        by_case = {word.casefold(): word for word in known}
        if known and len(by_case) == len(known):
            words = [by_case.get(word.casefold(), word) for word in words]
        return np.array([*words, MISSING_LEVEL], object)

    @cached_property
    def _read(self) -> tuple[Array, dict[int, str]]:
        if self.kind in ("text", "code"):
            return self.labels[self.codes], {}
        if self._raw.dtype.kind == "f":
            values = self._raw
            faults = {row: f"'{values[row]}' {_NOT_A_NUMBER}" for row in where(np.isinf(values))}
        else:
            words, dated = self.words, self.kind == "date"
            distinct, problems = _dates(words) if dated else _numbers(words, self._marks, self.kind)
            said = {code: f"'{words[code]}' {problem}" for code, problem in problems.items()}
            faults = {row: said[self.codes[row]] for row in where(np.isin(self.codes, list(said)))}
            values = distinct[self.codes]
        if self.kind != "date" and (faults or self._form.missing):
            unknown = np.isin(values, [_parse(word, ".") for word in self._form.missing])
            unknown[list(faults)] = True
            values = np.where(unknown, np.nan, values)
        return values, faults


def tidy(word: str) -> str:
    """Without the differences that cannot be seen: in blanks, and in how accents are stored."""
    return unicodedata.normalize("NFC", " ".join(word.split()))


def where(truths: Array) -> list[int]:
    return np.flatnonzero(truths).tolist()


def is_value(word: str) -> bool:
    """Whether a word is something that a column is seldom named: a number, a date or a truth."""
    return _is_number(word) or _is_date(word) or word.lower() in _TRUTH


def _kind(words: Sequence[str], counts: Array) -> Kind:
    step = 1 + len(words) // _VOTERS
    words, counts = words[::step], counts[::step]
    if words and all(word.lower() in _TRUTH for word in words):
        return "truth"
    if 2 * counts @ list(map(_is_date, words)) > counts.sum():
        return "date"
    strays = {word: n for word, n in zip(words, counts, strict=True) if not _is_number(word)}
    # Distinct words count too, or a frequent "unknown" would make every number a category.
    if 2 * sum(strays.values()) > counts.sum() and 2 * len(strays) >= len(words):
        return "number" if _are_measured(words) else "text"
    if not strays or not all(word.isdigit() or word in strays for word in words):
        return "number"
    # Whole numbers are labels among many different words, as tickets are, or if there are few
    # values and the words among them recur, as in 1, 2, 3, 4+.
    many = len(strays) > max(_FEW_VALUES / 2, len(words) / 10)
    recur = all(n > 1 and any(map(str.isalnum, word)) for word, n in strays.items())
    return "text" if many or (recur and len(words) <= _FEW_VALUES) else "number"


def _are_measured(words: Sequence[str]) -> bool:
    """Whether most words are numbers of one unit, too many or too fine to be categories."""
    amounts = [(size, unit) for size, unit in map(_split, words) if unit and decimal_marks(size)]
    sharing = max(Counter(unit for _, unit in amounts).values(), default=0)
    fine = not all(size.lstrip("-").isdigit() for size, _ in amounts)
    return 2 * sharing > len(words) and (fine or sharing > _FEW_VALUES)


def decimal_marks(word: str) -> list[str]:
    """The decimal marks under which `word` is a number: both for 12 and 1,234."""
    return [mark for mark, pattern in _NUMBER.items() if pattern.fullmatch(word)]


def shown_mark(words: Iterable[str]) -> str | None:
    """The decimal mark of most of the words that allow only one."""
    allowed = (decimal_marks(word) or decimal_marks(_split(word)[0]) for word in words)
    votes = Counter(marks[0] for marks in allowed if len(marks) == 1)
    return max(_OTHER_MARK, key=votes.__getitem__) if votes else None


def _split(word: str) -> tuple[str, str]:
    """A size and its unit. An accountant's (5) or 5- is -5."""
    size = _UNIT.sub("", word).replace("−", "-")
    if debit := _DEBIT.fullmatch(size):
        size = f"-{debit[1] or debit[2]}"
    return size, "".join(_UNIT.findall(word)).strip()


def _is_number(word: str) -> bool:
    if _NUMBER["."].fullmatch(word):
        return True
    size, unit = _split(word)
    return unit in _SIGNS and bool(decimal_marks(size))


def _parse(word: str, mark: str) -> float:
    return float(word.translate(_PLAIN[mark])) if _NUMBER[mark].fullmatch(word) else math.nan


def _numbers(words: list[str], marks: Marks, kind: Kind) -> tuple[Array, dict[int, str]]:
    """The value of each word and of a gap, and what is wrong with some words."""
    if kind == "truth" or not any(map(_is_number, words)):
        words = [_TRUTH.get(word.lower(), word) for word in words]
    amounts = list(map(_split, words))
    own = shown_mark(size for size, _ in amounts)
    mark = own or marks.decimal
    values = [_parse(size, mark) for size, _ in amounts]
    # A bare number takes the unit of the others, but 5 beside 5% could be either.
    percent = any(unit == "%" for _, unit in amounts)
    units = Counter(
        unit
        for value, (_, unit) in zip(values, amounts, strict=True)
        if abs(value) > 0 and (unit or percent)
    )
    problems = {}
    for index, (size, unit) in enumerate(amounts):
        if kind == "quantity" and CLOCK.fullmatch(words[index]):
            values[index] = reduce(lambda a, b: 60 * a + b, map(float, size.split(":")))
        elif not math.isfinite(values[index]):
            problems[index] = _NOT_A_NUMBER
        elif kind != "quantity" and unit not in _SIGNS:
            problems[index] = f"{_NOT_A_NUMBER}, or in `numbers` if '{unit}' is its unit"
        elif values[index] and 0 < 2 * units[unit] <= units.total():
            problems[index] = "is not in the unit of the other cells. Write them all alike"
        elif not (own or marks.shown) and (other := _OTHER_MARK[mark]) in size:
            problems[index] = (
                "could have a decimal mark or a thousands mark. "
                f"Write it as {size}0 or as {size.replace(other, '')}"
            )
        elif unit == "%":
            values[index] /= 100
    return np.array([*values, np.nan]), problems


def _is_date(word: str) -> bool:
    return bool(_YEAR_LAST.fullmatch(word) or _CLEAR_DATE.fullmatch(word))


def _dates(words: list[str]) -> tuple[Array, dict[int, str]]:
    """Each word in ISO form, which sorts as text, and in UTC if it has a zone."""
    dates = {i: date for i, word in enumerate(words) if (date := _YEAR_LAST.fullmatch(word))}
    order, doubt = _order_of_parts(list(dates.values()))
    moments = _moments(_iso(word, order) for word in words)
    problems = dict.fromkeys(where(pd.isna(moments)), "is not a date")
    if doubt:
        problems |= dict.fromkeys(dates, f"could have {doubt} first")
    problems = {index: f"{why}. Write dates as 2024-01-31" for index, why in problems.items()}
    spelt = [str(moment).removesuffix(" 00:00:00") for moment in moments.astype(str).tolist()]
    return np.array([*spelt, MISSING_LEVEL], object), problems


def _order_of_parts(dates: Sequence[re.Match[str]]) -> tuple[str, str | None]:
    """Whether day, month and year come as dmy, mdy or ymd, and what is in doubt, if anything."""
    first, second = (any(int(date[part]) > 12 for date in dates) for part in (1, 3))
    order = "mdy" if second and not first else "dmy"
    # Dates with points have the day first everywhere.
    clear = first or second or all(date[2] == "." for date in dates)
    if dates and all(len(date[4]) == 2 for date in dates):
        # 24-12-30 may have its year first, if the dates then lie closer. Their order settles it.
        usual, other = (_moments(_iso(date[0], own) for date in dates) for own in (order, "ymd"))
        closer = other.max() - other.min() < usual.max() - usual.min()
        if closer and not other.hasnans and not _in_order(usual):
            return ("ymd", None) if _in_order(other) else (order, "the year or the day")
    return order, None if clear else "the day or the month"


def _in_order(moments: pd.DatetimeIndex) -> bool:
    return moments.is_monotonic_increasing or moments.is_monotonic_decreasing


def _iso(word: str, order: str) -> str:
    """A spelling that pandas can read in only one way, or none."""
    if date := _YEAR_LAST.fullmatch(word):
        day, month, year = (date.group(1, 3, 4)[order.index(part)] for part in "dmy")
        iso = f"{_full_year(year):04}-{month:0>2}-{day:0>2}{date['hour'] or ''}"
        return iso if int(month) <= 12 else ""
    if not (_CLEAR_DATE.fullmatch(word) or _WORDED_DATE.fullmatch(word)):
        return ""
    if short := _SHORT_MONTH.fullmatch(word):
        return f"{short[1]} {_full_year(short[2])}"
    if quarter := re.search(r"(?i)Q([1-4])", word):  # which pandas is ceasing to read
        year = word.replace(quarter[0], "").strip("- ")
        return f"{year}-{3 * int(quarter[1]) - 2:02}"
    return word


def _full_year(year: str) -> int:
    return int(year) if len(year) > 2 else 1969 + (int(year) - 69) % 100  # as strptime does


def _moments(words: Iterable[str]) -> pd.DatetimeIndex:
    return pd.to_datetime(list(words), format="mixed", errors="coerce", utc=True).tz_localize(None)
