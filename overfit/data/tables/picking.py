"""The rows and columns that a config's `data` block picks from its tables."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from overfit.core.batch import Array
from overfit.core.errors import InputError, about
from overfit.data.tables.cells import Cells
from overfit.data.tables.files import File
from overfit.data.tables.opening import open_alike, open_table
from overfit.data.tables.roles import Expression, Roles, default_inputs, named_inputs
from overfit.data.tables.rows import Rows
from overfit.data.tables.sheet import Columns, read_file
from overfit.data.tables.source import TableData
from overfit.data.tables.wording import count

_EXACT = 2**53  # floats tell whole numbers apart up to here


@dataclass(frozen=True)
class Part:
    """The training rows or the test rows, and the config key that errors in them belong to."""

    table: Columns
    rows: Array
    key: str

    def values(self, name: str) -> Array:
        with about(self.key):
            return self.table.values(self.table.find(name), self.rows)

    def evaluate(self, expression: Expression) -> Array:
        with about(self.key):
            return expression(self.table, self.rows)


@dataclass(frozen=True)
class Picked:
    roles: Roles
    inputs: list[str]
    train: Part
    test: Part | None
    notes: list[str]
    warnings: list[str]


def pick(
    data: TableData, file: File | None, test_file: File | None, needed: Sequence[str] | None
) -> Picked:
    key = "data.rows" if data.file is None else "data.file"
    with about(key):
        table = open_table(data, file)
        roles, rows = _roles(data, table), Rows(table)
        tested = _filter(data, rows)
        inputs, left_out = _inputs(data, needed, table, roles, rows.without(tested))
        used = list(dict.fromkeys([*inputs, *roles.target.reads(table)]))
        rows.keep_complete([*used, *filter(None, (roles.group, roles.time))])
    notes = [*table.sheet.notes, *left_out, *rows.notes]
    train = Part(table, rows.without(tested), key)
    test = Part(table, np.intersect1d(rows.kept, tested), key) if data.test_where else None
    warnings = rows.warnings
    if test_file:
        others = _test_file(test_file, data, table, roles, used)
        test = Part(others.table, others.kept, "data.test_file")
        notes += [*others.table.sheet.notes, *others.notes]
        warnings += others.warnings
    if test and not (len(train.rows) and len(test.rows)):
        raise _empty_side("train" if len(test.rows) else "test")
    if data.test_where and test:
        notes.append(f"Testing on the {count(len(test.rows), 'row')} where `{data.test_where}`.")
    return Picked(roles, inputs, train, test, notes, warnings)


def _roles(data: TableData, table: Columns) -> Roles:
    with about("data.group"):
        group = data.group and table.find(data.group)
    with about("data.time"):
        time = data.time and table.find(data.time)
    if group and not _are_plain_labels(table[group]):
        table.read_as({group: "text"})
    if time and table[time].kind not in ("number", "date"):
        table.read_as({time: "date"})  # so that its first cell is named as not being one
    last = next((name for name in table.names[::-1] if name not in (group, time)), table.names[-1])
    name = table.match(data.target or last)
    if name and table[name].kind == "date":
        raise InputError(f"'{name}' holds dates. Choose another target.", "data.target")
    conditions = {"data.where": data.where, "data.test_where": data.test_where}
    filters = [Expression(text, key) for key, text in conditions.items() if text]
    return Roles(Expression(name or str(data.target), "data.target"), filters, group, time)


def _are_plain_labels(cells: Cells) -> bool:
    """Not so with 7b among numbers, or with numbers too long for floats to tell apart."""
    return not cells.faults and not (cells.kind == "number" and (abs(cells.values) >= _EXACT).any())


def _filter(data: TableData, rows: Rows) -> Array:
    """Apply `where`, and find the rows of `test_where`."""
    if data.where:
        rows.keep_where(Expression(data.where, "data.where"))
    if not data.test_where:
        return rows.kept[:0]
    tested = rows.where(Expression(data.test_where, "data.test_where"))
    if len(tested) == len(rows.kept):
        raise _empty_side("train")
    return tested


def _empty_side(verb: str) -> InputError:
    return InputError(f"It leaves no complete row to {verb} on. Change it.", "data.test_where")


def _inputs(
    data: TableData, needed: Sequence[str] | None, table: Columns, roles: Roles, rows: Array
) -> tuple[list[str], list[str]]:
    """The input columns, and notes on those that were left out unasked."""
    if data.use:
        with about("data.use"):
            return named_inputs(table, roles, data.use), []
    features = [Expression(text, "model.features") for text in needed or ()]
    if read := {name for feature in features for name in feature.reads(table)}:
        with about("model.features"):
            return named_inputs(table, roles, [name for name in table.names if name in read]), []
    with about("data.use"):
        return default_inputs(table, roles, rows)


def _test_file(file: File, data: TableData, table: Columns, roles: Roles, used: list[str]) -> Rows:
    """The rows of the test file, read and filtered like those of the training table."""
    where = data.where and Expression(data.where, "data.where")
    ties = [name for name in (roles.group, roles.time) if name]
    names = [*used, *ties, *(where.reads(table) if where else ())]
    with about("data.test_file"):
        kinds = {name: table[name].kind for name in names}
        sheet = read_file(file, table.names).without_footer()
        rows = Rows(open_alike(sheet, table.names, roles.target.text, kinds))
        if where:
            rows.keep_where(where)
        rows.keep_complete(map(rows.table.find, [*used, *ties]))
    return rows
