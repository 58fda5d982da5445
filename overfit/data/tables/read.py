"""A table as it stands in its file or DataFrame: its columns, and the line of each row."""

import csv
import io
import re
import warnings
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any, NoReturn

import numpy as np
import pandas as pd

from overfit.core import limits
from overfit.core.batch import Array
from overfit.core.errors import InputError
from overfit.data.tables import files
from overfit.data.tables.cells import MISSING, STRINGS, Cells, Format, Marks, decimal_marks, tidy
from overfit.data.tables.files import File, Text
from overfit.data.tables.header import BLANKS, SEPARATORS, Hints, Top, cut, usual_width
from overfit.data.tables.source import count, listed

# Without this option pandas misses last digits. Version 3.1 never does, and deprecates it.
_OLD_PANDAS = [int(part) for part in pd.__version__.split(".")[:2]] < [3, 1]
_EXACT: dict[str, Any] = {"float_precision": "round_trip"} if _OLD_PANDAS else {}


@dataclass(frozen=True, eq=False)
class Sheet:
    name: str
    line_word: str
    header: list[str] | None  # with "" for a column that has no name
    columns: list[Array]  # floats where all cells are plain numbers or gaps, otherwise strings
    lines: Array  # on which each row begins
    spelt: Callable[[int], Array]  # a column of floats as it was written
    marks: Marks
    notes: Sequence[str] = ()
    coded: Collection[int] = ()  # the columns that a DataFrame declares to be categories
    labels: int = 0  # so many of the first columns are a DataFrame's index
    _cells: dict[tuple[int, Format], Cells] = field(default_factory=dict, init=False)

    def cells(self, index: int, form: Format) -> Cells:
        if (index, form) not in self._cells:
            raw = self.columns[index]
            if raw.dtype.kind == "f" and form.kind in STRINGS:
                raw = self.spelt(index)
            self._cells[index, form] = Cells(raw, self.marks, form)
        return self._cells[index, form]

    def noting(self, *notes: str) -> "Sheet":
        return replace(self, notes=[*self.notes, *notes])

    def without(self, rows: Sequence[int], why: str | None = None) -> "Sheet":
        if not rows:
            return self
        kept = np.delete(np.arange(len(self.lines)), rows)
        note = f"Left out {self.place(self.lines[rows])}: {why}."
        return replace(
            self,
            columns=[column[kept] for column in self.columns],
            lines=self.lines[kept],
            notes=[*self.notes, note] if why else self.notes,
            spelt=lambda index: self.spelt(index)[kept],
        )

    def place(self, lines: Iterable[int]) -> str:
        numbers = list(map(str, lines))
        return f"{self.line_word}{'s' if numbers[1:] else ''} {listed(numbers, 5)} of {self.name}"

    @property
    def size(self) -> str:
        rows, columns = count(len(self.lines), "row"), count(len(self.columns), "column")
        return f"{rows} and {columns} from {self.name}"

    @property
    def no_values(self) -> str:
        """What to say of an empty column."""
        if not self.name.lower().endswith((".xlsx", ".xlsm")):
            return "no values"
        return "no values. Formulas have none until a spreadsheet program has saved the workbook"


def read(
    origin: File | list[list[Any]] | pd.DataFrame,
    hints: Hints,
    sheet: str | None = None,
    encodings: tuple[str, ...] = (),
) -> Sheet:
    if isinstance(origin, File):
        codecs = encodings or ("utf-8", "windows-1252")
        return _read_text(lambda: files.from_file(origin.path, sheet, codecs), hints)
    if isinstance(origin, pd.DataFrame):
        return _read_frame(origin)
    if not isinstance(origin, list):
        raise InputError(f"A {type(origin).__name__} is no table. Give a pandas DataFrame.")
    if hints.header is None:
        named = not hints.names and all(isinstance(cell, str) for cell in origin[0])
        hints = hints._replace(header=int(named))
    return _read_text(lambda: files.from_rows(origin), hints)


def read_alike(origin: File | pd.DataFrame, header: Sequence[str], encoding: str | None) -> Sheet:
    """A second table, which may have been saved in UTF-8 though the first was not."""
    return read(origin, Hints(names=tuple(header)), None, ("utf-8", encoding) if encoding else ())


def _read_frame(frame: pd.DataFrame) -> Sheet:
    """A named index becomes the first columns. Rows are numbered from 0, as by `iloc`."""
    if frame.empty:
        raise InputError("The DataFrame is empty. Give a table with rows.")
    levels = [level for level, name in enumerate(frame.index.names) if name is not None]
    series = [frame.index.get_level_values(level).to_series() for level in levels]
    series += [column for _, column in frame.items()]

    def spelt(index: int) -> Array:
        column = series[index]
        if column.dtype.kind == "M":  # much sooner than one by one
            column = column.astype(str).where(column.notna())
        return np.where(
            column.isna(), "", np.array(list(map(files.spell, column.tolist())), object)
        )

    columns = [
        column.to_numpy(float, na_value=np.nan) if column.dtype.kind in "iuf" else spelt(index)
        for index, column in enumerate(series)
    ]
    names = (c.name if isinstance(c.name, tuple) else [c.name] for c in series)
    header = [tidy(" ".join(map(str, parts))) for parts in names]
    coded = [index for index, column in enumerate(series) if column.dtype == "category"]
    sheet = Sheet("the DataFrame", "row", header, columns, np.arange(len(frame)), spelt, Marks())
    return replace(sheet, notes=[f"Read {sheet.size}."], coded=coded, labels=len(levels))


def _read_text(fetch: Callable[[], Text], hints: Hints) -> Sheet:
    text = fetch()
    try:
        top = Top(text, hints)
    except csv.Error as error:
        raise InputError(f"{text.name} is not a table ({error}). Check its quotes.") from None
    large = len(text.content) > limits.CELLS
    if large and (cells := text.content.count(b"\n") * top.width) > limits.CELLS:
        message = f"{text.name} has {cells:,} cells; the limit is {limits.CELLS:,}. Cut it down."
        raise InputError(message)

    columns = _columns(text, top)
    heights = np.ones(len(columns[0]), int)
    for column in columns if b'"' in text.content else ():
        if column.dtype.kind != "f" and "\n" in "".join(column):
            heights += [cell.count("\n") for cell in column]
    lines = top.start + heights.cumsum() - heights
    # A separator at the end of each line adds no column.
    written = max(i for row in (top.names or (), *top.sample) for i, cell in enumerate(row) if cell)
    while len(columns) > min(written + 1, top.width) and is_gap(columns[-1]).all():
        columns.pop()
    if len(columns) > top.width:
        _refuse_width(text, lines[is_gap(columns[-1]).argmin()], "more", top.width)

    def spelt(index: int) -> Array:
        """This is seldom needed, so the text is not kept for it."""
        return _parse(fetch(), top, [index], usecols=[index])[index]

    header = top.names and top.names[: len(columns)]
    sheet = Sheet(text.name, text.line_word, header, columns, lines, spelt, top.marks)
    empty = _empty_rows(sheet, heights, text, top)
    sheet, skipped = sheet.without(empty), lines[empty]
    form = (
        [text.origin] if text.joined else [text.origin, f"separated by {SEPARATORS[top.separator]}"]
    )
    if top.marks == Marks(",", shown=True):
        form.append("decimal commas")
    form.append("with a header" if header else "no header")
    notes = [f"Read {sheet.size} ({', '.join(form)}).", *text.notes]
    if top.skipped:
        lead = f"Skipped {sheet.place(top.skipped)}, above the data"
        notes.append(f"{lead}. To say where the header is, set `header`.")
    # After either of these, the rows no longer count as the file's lines do.
    if len(inside := skipped[skipped < sheet.lines[-1]]):
        notes.append(f"Left out {sheet.place(inside)}: empty.")
    if len(tall := lines[heights > 1]):
        lead = f"A quoted cell runs on below {sheet.place(tall)}"
        notes.append(f"{lead}. If it has swallowed rows, close its quote.")
    return sheet.noting(*notes)


def _columns(text: Text, top: Top) -> list[Array]:
    """Knowing early which columns will not come out as numbers saves a second pass."""
    wordy = {
        index
        for row in top.sample[len(top.sample) // 2 :]
        for index, cell in enumerate(row)
        if cell not in MISSING and top.marks.decimal not in decimal_marks(cell)
    }
    columns = _parse(text, top, wordy)
    numeric = {i for i, c in columns.items() if c.dtype.kind == "f" and not _padded(c, top, i)}
    if again := sorted(columns.keys() - numeric - wordy):
        columns |= _parse(text, top, again, usecols=again)
    return list(columns.values())


def _padded(column: Array, top: Top, index: int) -> bool:
    """Whether some numbers have fewer digits than the first were written with, as 01234 has."""
    cells = [row[index] for row in top.sample if index < len(row) and row[index] not in MISSING]
    digits = min(*map(len, cells), 18) if "".join(cells).isdigit() else 0
    return digits > 2 and bool(np.nanmin(column) < 10 ** (digits - 1))


def _parse(text: Text, top: Top, wordy: Collection[int], **more: Any) -> dict[int, Array]:
    width = max(top.width, *map(len, top.sample))
    gaps: dict[Any, Any] = {index: MISSING for index in range(width) if index not in wordy}
    lines = io.BytesIO(text.content)
    list(islice(lines, top.start - 1))
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", pd.errors.DtypeWarning)  # those are read again
            frame = pd.read_csv(
                lines,
                sep=r"\s+" if top.separator == BLANKS else top.separator,
                decimal=top.marks.decimal,
                names=range(width),
                index_col=False,
                dtype=dict.fromkeys(wordy, object),
                na_values=gaps,
                keep_default_na=False,
                skip_blank_lines=False,
                skipinitialspace=True,
                **_EXACT,
                **more,
            )
    except pd.errors.ParserError as error:
        if found := re.search(r"fields in line (\d+)", str(error)):
            _refuse_width(text, top.start + int(found[1]) - 1, "more", top.width)
        found = re.search(r"string starting at row (\d+)", str(error))
        place = f", line {top.start + int(found[1])}" if found else ""
        raise InputError(f"{text.name}{place}: a quote is not closed. Close it.") from None
    return {
        index: own.to_numpy(float) if own.dtype.kind in "iuf" else own.to_numpy(object)
        for index, own in frame.items()
    }


def is_gap(column: Array) -> Array:
    return np.isnan(column) if column.dtype.kind == "f" else column == ""


def _empty_rows(sheet: Sheet, heights: Array, text: Text, top: Top) -> list[int]:
    """pandas pads a short row, though the cell that was left out may be any, so those are refused.

    Only the line itself tells a short or empty row from a record such as `?,?`.
    """
    width = min(len(sheet.columns), usual_width(top.sample))
    suspects = is_gap(sheet.columns[width - 1]).nonzero()[0].tolist()
    lines, starts = text.content.splitlines(keepends=True) if suspects else [], sheet.lines - 1
    records = [b"".join(lines[starts[i] : starts[i] + heights[i]]).decode() for i in suspects]
    empty, shortest = [], 1 if top.separator == BLANKS else 2  # a lone cell is a note
    for row, record, cells in zip(suspects, records, cut(records, top.separator), strict=True):
        if not record.strip(f"{top.separator} \t\n"):
            empty.append(row)
        elif shortest <= len(cells) < width:
            _refuse_width(text, sheet.lines[row], "fewer", width)
    return empty


def _refuse_width(text: Text, line: int, comparison: str, width: int) -> NoReturn:
    raise InputError(
        f"{text.name}, {text.line_word} {line}: there are {comparison} cells than the table's "
        f"{width} columns. Quote text that holds a separator, write ? for a missing value, "
        "or delete the line if it is not data."
    ) from None
