"""A text file, a workbook or a config's rows, as lines of UTF-8 text."""

import bz2
import codecs
import csv
import gzip
import hashlib
import io
import lzma
import zipfile
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from overfit.core.errors import InputError, suggest
from overfit.core.formula import find_name

_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}


@dataclass(frozen=True)
class File:
    """One version of a file. Unlike a time stamp, the SHA-256 changes with every edit."""

    path: Path
    digest: str


@dataclass(frozen=True)
class Text:
    """A table that has not yet been cut into cells."""

    name: str
    content: bytes  # UTF-8, with \n between lines
    origin: str  # for the note on how it was read
    joined: bool = False  # whether the cells were already apart, and were joined here by commas
    notes: tuple[str, ...] = ()

    @property
    def line_word(self) -> str:
        return "row" if self.joined else "line"


def identify(path: Path) -> File:
    """This is also the check that the file can be read."""
    try:
        if not path.is_file():
            raise InputError(f"There is no file {path}. Check the path.")
        with path.open("rb") as file:
            return File(path, hashlib.file_digest(file, "sha256").hexdigest())
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None


def from_file(path: Path, sheet: str | None, encodings: Sequence[str]) -> Text:
    if path.suffix.lower() in _WORKBOOKS:
        return _from_workbook(path, sheet)
    content = path.read_bytes()
    if unpack := _UNPACK.get(path.suffix.lower()):
        try:
            content = unpack(content)
        except _BAD_ARCHIVE as error:
            raise InputError(f"Cannot unpack {path.name} ({error}). Give the table.") from None
    return _decoded(path.name, content, encodings)


def from_rows(rows: Sequence[Sequence[Any]]) -> Text:
    for number, row in enumerate(rows, 1):
        if len(row) != len(rows[0]) or any(isinstance(cell, list | dict) for cell in row):
            raise InputError(f"Give row {number} {len(rows[0])} plain values, as many as row 1.")
    return Text("rows", _joined(rows), "written in the config", joined=True)


def spell(cell: Any) -> str:
    """A cell of a workbook or a DataFrame, as a text file would have it."""
    if isinstance(cell, timedelta):
        minutes, seconds = divmod(cell.total_seconds(), 60)
        return f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:09.6f}".removesuffix(".000000")
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell).replace("\0", "")


def _unzip(content: bytes) -> bytes:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        # macOS adds a hidden file for each one.
        names = [n for n in archive.namelist() if not n.endswith("/") and "__MACOSX/" not in n]
        if len(names) != 1:
            raise ValueError(f"it holds {len(names)} files")
        return archive.read(names[0])


_UNPACK: dict[str, Callable[[bytes], bytes]] = {
    ".gz": gzip.decompress,
    ".bz2": bz2.decompress,
    ".xz": lzma.decompress,
    ".zip": _unzip,
}
_BAD_ARCHIVE = (
    *(OSError, EOFError, ValueError, RuntimeError),
    *(zlib.error, lzma.LZMAError, zipfile.BadZipFile),
)


def _decoded(name: str, content: bytes, encodings: Sequence[str]) -> Text:
    """A byte-order mark decides, and else the first encoding that fits.

    Statistical detection would misread short files.
    """
    marked = [codec for mark, codec in _BYTE_ORDER_MARKS.items() if content.startswith(mark)]
    for encoding in marked[:1] or encodings:
        try:
            plain = encoding == "utf-8" and content.isascii()  # saves two copies of a large file
            text = content if plain else content.decode(encoding).lstrip("\ufeff").encode()
        except UnicodeError:
            continue
        if b"\0" in text:
            continue
        if b"\r" in text:
            text = text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        guessed = not marked and encoding != encodings[0]
        hint = f"{name} is not UTF-8. If its letters are wrong in {encoding}, set `encoding`."
        return Text(name, text, encoding, notes=(hint,) if guessed else ())
    raise InputError(
        f"{name} is not plain text in {' or '.join(marked[:1] or encodings)}. Set `encoding`, "
        "or save it as CSV UTF-8 without NUL characters, or as a workbook named *.xlsx."
    )


def _from_workbook(path: Path, wanted: str | None) -> Text:
    """The first visible sheet with a table on it, passing over a cover of one row or column."""
    try:
        with CalamineWorkbook.from_path(path) as book:
            sheets = [s for s in book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
            names = [s.name for s in sheets if s.visible == SheetVisibleEnum.Visible]
            if wanted is not None:
                if not (found := find_name(wanted, book.sheet_names)):
                    hint = suggest(wanted, book.sheet_names)
                    raise InputError(f"{path.name} has no sheet '{wanted}'. {hint}", "data.sheet")
                names = [found]
            written = {}
            for name in names:
                rows = _cells(book, name, path)
                widths = [sum(map(bool, row)) for row in rows]
                if sum(width > 1 for width in widths) > 1:
                    written = {name: rows}
                    break
                if any(widths):
                    written[name] = rows
    except CalamineError as error:
        message = f"{path.name} is not a readable workbook ({error}). Save it anew."
        raise InputError(message) from None
    name, rows = next(iter(written.items()), ("", []))
    hint = f"{path.name} has {len(names)} sheets. To read another, set `sheet`."
    return Text(path.name, _joined(rows), f"sheet '{name}'", True, (hint,) if names[1:] else ())


def _cells(book: CalamineWorkbook, name: str, path: Path) -> list[list[str]]:
    """A sheet's rows. A cell that is merged over several rows holds for each of them."""
    merges = path.suffix.lower() != ".ods"
    sheet = book.get_sheet_by_name(name, load_merged_cells=merges)
    try:
        rows = [list(map(spell, row)) for row in sheet.to_python(skip_empty_area=False)]
    except BaseException as error:
        if type(error).__name__ != "PanicException":  # which Rust raises, and cannot be imported
            raise
        raise InputError(
            f"{path.name}, sheet '{name}': a cell is formatted as a date, but its number is no "
            "date. A spreadsheet shows it as #####. Correct it."
        ) from None
    for (top, left), (bottom, _) in sheet.merged_cell_ranges if merges else ():
        for row in rows[top + 1 : bottom + 1]:
            if left < len(row) and any(row):
                row[left] = rows[top][left]
    return rows


def _joined(rows: Sequence[Sequence[Any]]) -> bytes:
    """One line for each row, so that a message's line number is the row's."""
    lines = io.StringIO()
    csv.writer(lines, lineterminator="\n").writerows(
        [" ".join(cell.split()) if isinstance(cell, str) else cell for cell in row] for row in rows
    )
    return lines.getvalue().encode(errors="replace")
