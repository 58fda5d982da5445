"""How a text is laid out, judged from its first lines: the separator, and where the data begin.

The second half of those lines is trusted to be data, and shows which columns hold values. The
header is the row with words above those columns. All that comes before it is a title.
"""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any, NamedTuple

from overfit.core.errors import InputError
from overfit.core.formula import find_name
from overfit.data.tables.cells import MISSING, Marks, decimal_marks, is_value, shown_mark, tidy
from overfit.data.tables.files import Text

BLANKS = " "
SEPARATORS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars", BLANKS: "blanks"}
_FEWEST_LINES, _MOST_LINES, _HEAD_BYTES = 20, 200, 100_000
_WITNESSES = 20  # so many rows of data show what each column holds


class Hints(NamedTuple):
    """What is known of a table's top before it is read."""

    header: int | None = None  # its line; 0 if there is none
    names: tuple[str, ...] = ()  # all the columns, of which the header should have most
    target: str | None = None


class Top:
    """The first rows of a text, and which of them are the title, the header and the data."""

    def __init__(self, text: Text, hints: Hints) -> None:
        # Enough lines to get past a title, but few of them if they are very long.
        rest = io.BytesIO(text.content)
        lines = ["\n" for _ in islice(rest, max((hints.header or 0) - 1, 0))]
        head = [*islice(rest, _FEWEST_LINES), *rest.readlines(_HEAD_BYTES)]
        lines += map(bytes.decode, head[:_MOST_LINES])
        self.separator = "," if text.joined else _separator(lines, hints.names)
        self._rows = rows = _rows(lines, self.separator)
        if hints.header and hints.header not in rows:
            message = f"{text.name} has nothing in {text.line_word} {hints.header}. Change it."
            raise InputError(message, "data.header")
        if not rows:
            raise InputError(f"{text.name} is empty. Give a table with rows.")

        self._width, body = usual_width(list(rows.values())), _body(rows.values())
        full = (row for row in body if len(row) == self._width)
        self._columns = [[c for c in own if c not in MISSING] for own in zip(*full, strict=True)]
        self._valued = [i for i, own in enumerate(self._columns) if _are_values(own[:_WITNESSES])]
        self._filled = sum(map(bool, self._columns))
        self._quoted = lines[max(rows) - 1].startswith('"')
        shown = shown_mark(cell for row in body for cell in row)
        usual = "," if self.separator == ";" else "."
        self.marks = Marks("." if text.joined else shown or usual, bool(shown))

        header = self._find_header(hints) if hints.header is None else hints.header
        self.names = self._as_names(rows[header]) if header else None
        self.start = self._find_start(text, header)  # the first line of data
        self.skipped = [line for line in rows if line < self.start and line != header]
        self.sample = [row for line, row in rows.items() if line >= self.start]
        self.width = len(self.names) if self.names else usual_width(self.sample)

    def _find_header(self, hints: Hints) -> int:
        """Its line, or 0. Of several rows of words, names are the most varied, and follow a gap."""
        merits, gaps, blanks = {}, 0, self.separator == BLANKS
        for line, row in self._rows.items():
            gaps += line - 1 not in self._rows
            names = self._as_names(row)
            if self._is_header(names, hints):
                # Of equals the first, above any units. But a title can have any number of words.
                merits[line] = len(set(names) - {""}), gaps, line if blanks else -line
                if not self._valued and all(names[1:]):
                    break  # nothing would show where the data begin
            elif not self._is_title(row) and all(map(is_value, self._above_values(names))):
                break
        return max(merits, key=merits.__getitem__, default=0)

    def _find_start(self, text: Text, header: int) -> int:
        """The line after the header and a row of units, or else after the title."""
        rows, below = self._rows, [line for line in self._rows if line > header]
        if not below:
            raise InputError(f"{text.name} has a header but no rows. Give a table with rows.")
        if header:
            cells = self._above_values(rows[below[0]])
            units = cells[1:] and not any(is_value(c) or re.match(r"[-<>]?\d", c) for c in cells)
            return below[1] if units and below[1:] else below[0]
        start = next((line for line in below if not self._is_title(rows[line])), below[0])
        above = rows.get(start - 1, []) if self.separator != BLANKS else []
        if sum(map(bool, above)) > 1 and len(above) < len(rows[start]):
            raise InputError(
                f"{text.name}, line {start}: there are {len(rows[start])} cells, but {len(above)} "
                "in the line above. Name every column, and quote cells that hold a separator."
            )
        return start

    def _as_names(self, row: list[str]) -> list[str]:
        """The cells as names, with one for each column if that can be explained."""
        # numpy.savetxt writes # before the names, and NIST writes "Data:".
        if self.separator == BLANKS and row[0].endswith(("#", ":")) and len(row) > self._width:
            row = row[1:]
        names, first = [re.sub(r"^# (?=\S+$)", "", row[0]), *row[1:]], self._columns[0]
        if len(names) != self._width - 1:
            return names
        if not self._columns[-1]:
            return [*names, ""]  # the rows end in a separator
        # R names its rows, but not their column. Its quotes tell them from a decimal comma.
        labels = len(set(first)) == len(first) and (
            0 not in self._valued or "".join(first).isdigit()
        )
        from_r = labels and len(names) > 1 and (self._quoted or self.separator != ",")
        return ["", *names] if from_r else names

    def _is_header(self, names: list[str], hints: Hints) -> bool:
        if not self._fits(names) or 2 * sum(map(bool, names)) < self._filled:
            return False
        ours, known = ({word.casefold() for word in own if word} for own in (names, hints.names))
        cells = self._above_values(names)
        words = [cell for cell in cells if not is_value(cell)]
        familiar = 2 * len(ours & known) > min(len(ours), len(known))
        if familiar or find_name(hints.target or "", words):
            return True
        if 2 * len(words) > len(cells):
            # A lone word is a title, unless it follows a column of row numbers.
            return sum(map(bool, names)) > 1 or self._width == 1 + (not names[0])
        return not known and (self._count_up(cells) if self._valued else not self._is_title(names))

    def _is_title(self, row: list[str]) -> bool:
        """Too few cells, or a label and little else."""
        filled = [cell for cell in row if cell]
        if all(is_value(cell) or cell in MISSING for cell in filled):
            return False
        sparse = 2 * len(filled) <= self._filled and not any(map(is_value, filled))
        return sparse or not self._fits(row) or filled[0].endswith(":")

    def _fits(self, row: list[str]) -> bool:
        return len(row) == self._width or (len(row) > self._width and self.separator != BLANKS)

    def _above_values(self, row: list[str]) -> list[str]:
        return [row[i] for i in self._valued if i < len(row) and row[i] not in MISSING]

    def _count_up(self, cells: list[str]) -> bool:
        """Whether numbers are names: years in a row, or the 0, 1, 2 that pandas writes."""
        values = list(filter(is_value, cells))
        if len(values) < 3 or not re.fullmatch(r"0|(19|20)\d\d", values[0]):
            return False
        whole = all(cell.isdigit() for column in self._columns for cell in column)
        counting = values == [str(int(values[0]) + step) for step in range(len(values))]
        return counting and (values[0] != "0" or not whole)


def _are_values(cells: Sequence[str]) -> bool:
    return 2 * sum(map(is_value, cells)) >= len(cells) > 0


def cut(lines: Iterable[str], separator: str) -> Any:
    """A csv reader. A row takes several lines if a quoted cell does."""
    if separator == BLANKS:
        lines = (line.replace("\t", " ").strip() for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def usual_width(rows: Sequence[list[str]]) -> int:
    """The most frequent number of cells among the data. Of two, the one that more rows share."""
    below, anywhere = Counter(map(len, _body(rows))), Counter(map(len, rows))
    return max(below, key=lambda width: (below[width], anywhere[width]), default=0)


def _rows(lines: Sequence[str], separator: str) -> dict[int, list[str]]:
    """Those that are not empty, by the line on which each begins."""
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
