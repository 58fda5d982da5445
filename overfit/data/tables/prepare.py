"""From a config's `data` block to the arrays of a source."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from overfit.core.batch import Batch
from overfit.core.block import PythonObject
from overfit.core.errors import InputError, about
from overfit.core.layout import Layout
from overfit.data.tables import encoding, guesses
from overfit.data.tables.cells import CLOCK, tidy
from overfit.data.tables.files import File, identify
from overfit.data.tables.header import Hints
from overfit.data.tables.read import Sheet, read, read_alike
from overfit.data.tables.rows import find_ties, only_data
from overfit.data.tables.source import TableData, TableSource, count, label, listed
from overfit.data.tables.subset import Subset, list_gaps, select_alike, select_all

_EXACT = 2**53  # floats tell whole numbers apart up to here


def prepare(
    data: TableData, classes: bool, needed: Sequence[str] | None, memory: float
) -> TableSource:
    if (data.file is None) == (data.rows is None):
        raise InputError("A table needs either `file` or `rows`. Give one of them.", "data.file")
    tests = [key for key in ("test_file", "test_fraction", "test_where") if getattr(data, key)]
    if len(tests) > 1:
        message = f"`{tests[0]}` gives the test rows already. Remove one of the two."
        raise InputError(message, f"data.{tests[1]}")
    with about("data.file"):
        file = identify(Path(data.file)) if data.file is not None else None
    with about("data.test_file"):
        test_file = identify(Path(data.test_file)) if data.test_file is not None else None
    if file is None:
        return _build(data, file, test_file, classes, needed, memory)
    block = data.model_dump_json()
    return _remembered(block, file, test_file, classes, tuple(needed or ()), memory)


@lru_cache(maxsize=1)
def _remembered(block: str, *arguments: Any) -> TableSource:
    """So that all the points of a sweep over `n` share one copy of the table."""
    return _build(TableData.model_validate_json(block), *arguments)


def _build(
    data: TableData,
    file: File | None,
    test_file: File | None,
    as_classes: bool,
    needed: Sequence[str] | None,
    memory: float,
) -> TableSource:
    table = _open(data, file)
    group, time = _group_and_time(table, data)
    train, test = table.where(data.where), None
    if data.test_where:
        test, train = train.split(data.test_where, "data.test_where")
    filled = _choose_columns(train, data, group + time, needed)
    inputs, target = list(filled.use or ()), str(filled.target)

    required, fillable = table.reads(target) + time, inputs + group
    if test_file:
        test = _test_rows(test_file, filled, table, fillable + required)
    unfilled = fillable if data.incomplete == "drop" else []
    parts = [part.complete(required, unfilled) for part in (train, test) if part is not None]
    if data.test_where:
        size = count(len(parts[1]), "row")
        table.notes.append(f"Testing on the {size} where `{data.test_where}`.")

    with about("data.target"):
        targets = [part.evaluate(target) for part in parts]
        labelled = as_classes or targets[0].dtype.kind != "f"
        classes = encoding.find_classes(targets[0], target) if labelled else ()
        y = encoding.encode_target(np.concatenate(targets), classes)
    for part in parts:
        part.check(inputs)
    layout = Layout(encoding.describe(parts[0], inputs), target, tuple(map(label, classes)))
    with about("data.use"):
        encoding.check_size(layout.columns, len(parts[0]), memory)
        xs = [encoding.encode(layout.columns, part) for part in parts]
    x = np.concatenate(xs) if xs[1:] else xs[0]
    table.notes.extend(_describe(layout, parts))
    groups, times = find_ties(parts, group, time, [*y.T, *x.T])

    rows = len(parts[0])
    whole = Batch(x[None], y[None], None, *(t if t is None else t[None] for t in (groups, times)))
    tested = whole.take(slice(rows, None)) if parts[1:] else None
    if tested and tested.groups is not None:
        tested = tested.take(tested.groups[0].argsort(kind="stable"))
    gaps = {name for part in parts for name in part.gaps(inputs)}
    special = [name for name in inputs if name in table.formats or table[name].kind == "truth"]
    formats = {name: table.format_of(name) for name in special}
    columns = {name: {"kind": f.kind, "missing": list(f.missing)} for name, f in formats.items()}
    return TableSource(
        whole.take(slice(rows)),
        tested,
        layout,
        gaps=[i for i, name in enumerate(layout.names) if name in gaps],
        filled=filled,
        header=list(table.names),
        dates=[name for name in table.names if table[name].dated],
        reading={"encoding": data.encoding, "columns": columns},
        hashes=_hashes(file, test_file),
        notes=table.notes,
        warnings=table.warnings,
    )


def _open(data: TableData, file: File | None) -> Subset:
    key, given = "data.file" if file else "data.rows", tuple(map(tidy, data.columns or ()))
    hints = Hints(None if data.header is None else int(data.header), given, data.target)
    with about(key):
        if file:
            sheet = _read_file(file, hints, data.sheet, (data.encoding,) if data.encoding else ())
        elif isinstance(data.rows, PythonObject):
            sheet = only_data(read(data.rows.value, hints))
        else:
            sheet = read(data.rows or [], hints)
    width, header = len(sheet.columns), given if data.header else sheet.header or given
    if given and [name.lower() for name in header] != [name.lower() for name in given]:
        problem = f"{sheet.name} has a header already: {listed(header)}. Remove `columns`."
        raise InputError(problem, "data.columns")
    if given and not len(given) == len(set(given) - {""}) == width:
        problem = f"{sheet.name} has {count(width, 'column')}. Give each a name of its own."
        raise InputError(problem, "data.columns")
    table = select_all(sheet, given, key)
    table.follow(data)
    return table


@lru_cache(maxsize=2)
def _read_file(file: File, *settings: Any) -> Sheet:
    """Remembered, since one run may ask for different columns and rows of the same file."""
    return only_data(read(file, *settings))


def _group_and_time(table: Subset, data: TableData) -> tuple[list[str], list[str]]:
    """The column of the groups and that of the time, each in a list that may be empty."""
    group, time = table.named_in(data, "group"), table.named_in(data, "time")
    for name in group:
        # 7b among numbers is a label, and so are numbers too long for floats to tell apart.
        cells = table[name]
        if cells.faults or (cells.kind == "number" and (abs(cells.values) >= _EXACT).any()):
            table.settle(name, kind="text")
    for name in time:
        if table[name].kind not in ("number", "quantity", "date"):
            table.settle(name, kind="quantity" if table[name].are_all(CLOCK) else "date")
    return group, time


def _choose_columns(
    train: Subset, data: TableData, ties: list[str], needed: Sequence[str] | None
) -> TableData:
    """The block with its target, its inputs, and the keys for all that was guessed."""
    if not len(train):
        raise InputError("It leaves no complete row to train on. Change it.", "data.test_where")
    dropped = train.named_in(data, "drop")
    free = [name for name in train.names if name not in dropped + ties]
    target = data.target or (free or list(train.names))[-1]
    target = train.match(target) or target
    with about("data.target"):
        targets = train.reads(target)
        if target in train.names and train[target].kind == "date":
            raise InputError(f"'{target}' holds dates. Choose another target.")
    with about("model.features"):
        featured = {name for formula in needed or () for name in train.reads(formula)}
    # A condition has seen its columns as they are written.
    fixed = {name for text in (data.where, data.test_where) if text for name in train.reads(text)}

    if names := train.named_in(data, "use") or [name for name in train.names if name in featured]:
        inputs = [name for name in dict.fromkeys(names) if name not in dropped]
        with about("data.use" if data.use else "model.features"):
            _check_inputs(train, target, inputs)
        fixed |= {*inputs, *targets}
    else:
        inputs = guesses.default_inputs(train, [n for n in free if n not in targets], data, fixed)
    data = guesses.fill_in(train, data, inputs, targets, fixed)
    return data.model_copy(update={"target": target, "use": inputs})


def _check_inputs(table: Subset, target: str, inputs: Sequence[str]) -> None:
    if not inputs:
        raise InputError("It leaves no input. Drop fewer columns.", "data.drop")
    for name in inputs:
        if name == target:
            raise InputError(f"'{name}' is the target, so it cannot be an input. Remove it.")
        if table[name].kind == "date":
            raise InputError(
                f"'{name}' holds dates, which cannot be an input. Give it as `time`, "
                "or add a column of numbers such as the year."
            )
        if table[name].missing.all():
            raise InputError(f"'{name}' has {table.sheet.no_values}. Do without it.")


def _test_rows(file: File, data: TableData, table: Subset, used: list[str]) -> Subset:
    """The rows of the test file, read and filtered like those of the training table."""
    filtered = table.reads(data.where) if data.where else []
    header, formats = list(table.names), {name: table.format_of(name) for name in used + filtered}
    with about(key := "data.test_file"):
        sheet = only_data(read_alike(file, header, data.encoding))
        test = select_alike(sheet, header, str(data.target), formats, key)
    table.notes.extend(sheet.notes)
    return replace(test, notes=table.notes, warnings=table.warnings).where(data.where)


def _describe(layout: Layout, parts: Sequence[Subset]) -> Iterator[str]:
    inputs = [column for column in layout.columns if not column.gaps_of]
    for part, side in zip(parts, ("training", "test"), strict=False):
        if gaps := part.gaps(column.name for column in inputs):
            lead = f"Each fit fills the {side} rows' missing values, in {list_gaps(gaps)}"
            yield f"{lead}. To leave such rows out, set `incomplete: drop`."
    for test in parts[1:]:
        new = {c.name: encoding.level_of(test, c) < 0 for c in inputs if c.levels}
        if new := {name: rows for name, rows in new.items() if rows.any()}:
            yield f"Some test rows have values that no training row has, in {list_gaps(new)}."
    names = [
        f"{c.name} (text, {count(len(c.levels), 'value')})" if c.levels else c.name for c in inputs
    ]
    classes = f" (classes {listed(layout.classes)})" if layout.classes else ""
    yield f"Predicting {layout.target}{classes} from {listed(names)}."


def _hashes(*files: File | None) -> dict[str, str]:
    hashes: dict[str, str] = {}
    for file in filter(None, files):
        name = file.path.name
        hashes[f"{file.path.parent.name}/{name}" if name in hashes else name] = file.digest
    return hashes
