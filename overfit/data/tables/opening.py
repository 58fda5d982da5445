"""Sheets with names for their columns: the config's table, and others that must match it."""

from collections.abc import Mapping, Sequence

from overfit.core.errors import InputError
from overfit.data.tables.cells import Kind, tidy
from overfit.data.tables.files import File
from overfit.data.tables.sheet import Columns, Sheet, read_file, read_rows, unique_names
from overfit.data.tables.source import TableData
from overfit.data.tables.wording import count, listed


def open_table(data: TableData, file: File | None) -> Columns:
    given = [tidy(name) for name in data.columns or ()]
    if file is None:
        sheet = read_rows(data.rows if isinstance(data.rows, list) else [], named=bool(given))
    else:
        sheet = read_file(file, given).without_footer()
    if given:
        _check_names(sheet, given)
        return Columns(sheet, given)
    numbered = [*(f"x{number}" for number in range(1, len(sheet.grid.columns))), "y"]
    return Columns(sheet, unique_names(sheet.header or numbered))


def open_alike(
    sheet: Sheet, header: Sequence[str], target: str, kinds: Mapping[str, Kind]
) -> Columns:
    """A second file, which must have the columns in `kinds`.

    Without a header of its own it takes the first file's, with or without the target.
    """
    names = unique_names(sheet.header) if sheet.header else _borrow(sheet, header, target, kinds)
    table = Columns(sheet, names)
    if lacking := [name for name in kinds if not table.match(name)]:
        raise InputError(
            f"{sheet.name} lacks {count(len(lacking), 'column')} of the training table: "
            f"{listed(lacking)}. Add or rename columns; it has {listed(names)}."
        )
    table.read_as({table.find(name): kind for name, kind in kinds.items()})
    return table


def _borrow(
    sheet: Sheet, header: Sequence[str], target: str, kinds: Mapping[str, Kind]
) -> Sequence[str]:
    width = len(sheet.grid.columns)
    for names in (header, [name for name in header if name != target or name in kinds]):
        if len(names) == width:
            return names
    raise InputError(
        f"{sheet.name} has no header and {count(width, 'column')}, but the training table has "
        f"{len(header)}. Add a header with the names {', '.join(kinds)}."
    )


def _check_names(sheet: Sheet, names: Sequence[str]) -> None:
    width = len(sheet.grid.columns)
    if sheet.header and [name.lower() for name in sheet.header] != [name.lower() for name in names]:
        problem = f"{sheet.name} has a header already: {', '.join(sheet.header)}. Remove `columns`"
    elif len(names) != width:
        problem = f"{sheet.name} has {count(width, 'column')}, not {len(names)}. Name each of them"
    elif len(set(names) - {""}) != width:
        problem = "A name is repeated or empty. Give each column its own"
    else:
        return
    raise InputError(f"{problem}.", "data.columns")
