"""How a text is laid out, judged from its first lines: the separator, and where the data begin.

The second half of those lines is trusted to be data, and shows which columns hold values. The
header is the row with words above those columns. All that comes before it is a title.
"""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from overfit.core.errors import InputError
from overfit.core.formula import find_name
from overfit.data.tables.cells import MISSING, Marks, decimal_marks, is_value, shown_mark, tidy
from overfit.data.tables.files import Text

BLANKS = " "
SEPARATORS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars", BLANKS: "blanks"}
_FEWEST_LINES, _MOST_LINES, _HEAD_BYTES = 20, 200, 100_000

_Rows = dict[int, list[str]]  # by the line on which each begins, from 1


@dataclass(frozen=True)
class Hints:
    """What is known of a table's top before it is read."""

    header: int | None = None  # its line; 0 if there is none
    names: tuple[str, ...] = ()  # all the columns, of which the header should have most
    target: str | None = None


@dataclass(frozen=True)
class Top:
    separator: str
    marks: Marks
    names: list[str] | None  # None without a header
    skipped: list[int]  # the lines of a title or of units
    start: int  # the first line of data
    sample: list[list[str]]  # the first rows of data

    @property
    def width(self) -> int:
        return len(self.names) if self.names else usual_width(self.sample)


def find_top(text: Text, hints: Hints) -> Top:
    # Enough lines to get past a title, but few of them if they are very long.
    rest = io.BytesIO(text.content)
    lines = ["\n" for _ in islice(rest, max((hints.header or 0) - 1, 0))]
    head = [*islice(rest, _FEWEST_LINES), *rest.readlines(_HEAD_BYTES)]
    lines += map(bytes.decode, head[:_MOST_LINES])
    try:
        separator = "," if text.joined else _separator(lines, hints.names)
        rows = _rows(lines, separator)
    except csv.Error as error:
        raise InputError(f"{text.name} is not a table ({error}). Check its quotes.") from None
    if hints.header and hints.header not in rows:
        message = f"{text.name} has nothing in {text.line_word} {hints.header}. Change it."
        raise InputError(message, "data.header")
    if not rows:
        raise InputError(f"{text.name} is empty. Give a table with rows.")

    shape = _Shape(rows, separator, quoted=lines[max(rows) - 1].startswith('"'))
    header = shape.find_header(hints) if hints.header is None else hints.header
    data = [line for line in rows if line > header]
    if not data:
        raise InputError(f"{text.name} has a header but no rows. Give a table with rows.")
    if not header:
        start = next((line for line in data if not shape.is_title(rows[line])), data[0])
        above = rows.get(start - 1, []) if separator != BLANKS else []
        if sum(map(bool, above)) > 1 and len(above) < len(rows[start]):
            raise InputError(
                f"{text.name}, line {start}: there are {len(rows[start])} cells, but {len(above)} "
                "in the line above. Name every column, and quote cells that hold a separator."
            )
    else:
        start = data[1] if data[1:] and shape.is_units(rows[data[0]]) else data[0]

    shown = shown_mark(cell for row in _body(rows.values()) for cell in row)
    usual = "," if separator == ";" else "."
    marks = Marks("." if text.joined else shown or usual, bool(shown))
    names = shape.as_names(rows[header]) if header else None
    skipped = [line for line in rows if line < start and line != header]
    return Top(separator, marks, names, skipped, start, [rows[n] for n in rows if n >= start])


def cut(lines: Iterable[str], separator: str) -> Any:
    """A csv reader. A row takes several lines if a quoted cell does."""
    if separator == BLANKS:
        lines = (line.replace("\t", " ").strip() for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def usual_width(rows: Sequence[list[str]]) -> int:
    """The most frequent number of cells among the data. Of two, the one that more rows share."""
    below, anywhere = Counter(map(len, _body(rows))), Counter(map(len, rows))
    return max(below, key=lambda width: (below[width], anywhere[width]), default=0)


def _rows(lines: Sequence[str], separator: str) -> _Rows:
    rows, line, reader = {}, 1, cut(lines, separator)
    for cells in reader:
        rows[line], line = list(map(tidy, cells)), reader.line_num + 1
    return {line: row for line, row in rows.items() if any(row)}


def _body(rows: Iterable[list[str]]) -> list[list[str]]:
    rows = list(rows)
    return rows[len(rows) // 2 :]


def _separator(lines: Sequence[str], names: Sequence[str]) -> str:
    """The one that cuts most lines into equally many cells."""
    if lines and find_name(tidy(lines[0]).strip('"'), names):
        return ";"  # one column, whose cells may hold blanks or decimal commas
    found = [mark for mark in SEPARATORS if mark == BLANKS or mark in "".join(lines)]
    rows = {mark: list(_rows(lines, mark).values()) for mark in found}
    widths = {mark: usual_width(own) for mark, own in rows.items() if mark != BLANKS}
    agreeing = {m: sum(len(row) == w for row in rows[m]) for m, w in widths.items() if w > 1}
    best = max(agreeing, key=agreeing.__getitem__, default=BLANKS)
    # The commas of "1,5 2,5" leave numbers together that blanks tell apart.
    ours, theirs = _body(rows[best]), _body(rows[BLANKS])
    lumps = (cell.split() for row in ours for cell in row if " " in cell)
    if any(all(map(decimal_marks, lump)) for lump in lumps) and len(set(map(len, theirs))) == 1:
        return BLANKS if _numeric(theirs) > _numeric(ours) else best
    return best


def _numeric(rows: Sequence[list[str]]) -> float:
    return sum(bool(decimal_marks(cell)) for row in rows for cell in row) / sum(map(len, rows))


class _Shape:
    """What a row of data looks like, and so what the rows above the data are."""

    def __init__(self, rows: _Rows, separator: str, quoted: bool) -> None:
        self.rows, self.blanks = rows, separator == BLANKS
        self.width = usual_width(list(rows.values()))
        body = [row for row in _body(rows.values()) if len(row) == self.width]
        self.columns = [[c for c in cells if c not in MISSING] for cells in zip(*body, strict=True)]
        self.filled = sum(map(bool, self.columns))
        self.valued = [
            i for i, c in enumerate(self.columns) if 2 * sum(map(is_value, c)) >= len(c) > 0
        ]
        # R names its rows, but not their column. Its quotes tell them from a decimal comma.
        first = self.columns[0]
        labels = len(set(first)) == len(first) and (
            0 not in self.valued or "".join(first).isdigit()
        )
        self.row_names = labels and self.width > 2 and (quoted or separator != ",")

    def find_header(self, hints: Hints) -> int:
        """Its line, or 0. Of several rows of words, names are the most varied, and follow a gap."""
        merits, gaps = {}, 0
        for line, row in self.rows.items():
            gaps += line - 1 not in self.rows
            names = self.as_names(row)
            if self._is_header(names, hints):
                # Of equals the first, above any units. But a title can have any number of words.
                merits[line] = len(set(names) - {""}), gaps, line if self.blanks else -line
                if not self.valued and all(names[1:]):
                    break  # nothing would show where the data begin
            elif not self.is_title(row) and not self._words(names):
                break
        return max(merits, key=merits.__getitem__, default=0)

    def is_title(self, row: list[str]) -> bool:
        """Too few cells, or a label and little else."""
        filled = [cell for cell in row if cell]
        if all(is_value(cell) or cell in MISSING for cell in filled):
            return False
        sparse = 2 * len(filled) <= self.filled and not any(map(is_value, filled))
        return sparse or not self._fits(row) or filled[0].endswith(":")

    def is_units(self, row: list[str]) -> bool:
        words = [word for word in self._words(row) if not re.match(r"[-<>]?\d", word)]
        return len(words) > 1 and words == self._above_values(row)

    def as_names(self, row: list[str]) -> list[str]:
        """The cells as names, with one for each column if that can be explained."""
        # numpy.savetxt writes # before the names, and NIST writes "Data:".
        if self.blanks and row[0].endswith(("#", ":")) and len(row) > self.width:
            row = row[1:]
        names = [re.sub(r"^# (?=\S+$)", "", row[0]), *row[1:]]
        if len(names) == self.width - 1 and not self.columns[-1]:
            return [*names, ""]  # the rows end in a separator
        return ["", *names] if len(names) == self.width - 1 and self.row_names else names

    def _is_header(self, names: list[str], hints: Hints) -> bool:
        if not self._fits(names) or 2 * sum(map(bool, names)) < self.filled:
            return False
        ours, known = ({word.casefold() for word in own if word} for own in (names, hints.names))
        words, cells = self._words(names), self._above_values(names)
        if find_name(hints.target or "", words) or 2 * len(ours & known) > min(
            map(len, (ours, known))
        ):
            return True
        if 2 * len(words) > len(cells):
            # A lone word is a title, unless it follows a column of row numbers.
            return sum(map(bool, names)) > 1 or self.width == 1 + (not names[0])
        return not known and (self._count_up(cells) if self.valued else not self.is_title(names))

    def _fits(self, row: list[str]) -> bool:
        return len(row) == self.width or (len(row) > self.width and not self.blanks)

    def _above_values(self, row: list[str]) -> list[str]:
        return [row[i] for i in self.valued if i < len(row) and row[i] not in MISSING]

    def _words(self, row: list[str]) -> list[str]:
        return [cell for cell in self._above_values(row) if not is_value(cell)]

    def _count_up(self, cells: list[str]) -> bool:
        """Whether numbers are names: years in a row, or the 0, 1, 2 that pandas writes."""
        values = list(filter(is_value, cells))
        if len(values) < 3 or not re.fullmatch(r"0|(19|20)\d\d", values[0]):
            return False
        whole = all(cell.isdigit() for column in self.columns for cell in column)
        counting = values == [str(int(values[0]) + step) for step in range(len(values))]
        return counting and (values[0] != "0" or not whole)
