"""From a config's `data` block to the arrays of a source."""

from collections.abc import Iterable, Iterator, Sequence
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
from overfit.data.tables.columns import Expression, NamedSheet, name_columns
from overfit.data.tables.files import File, identify
from overfit.data.tables.header import Hints
from overfit.data.tables.read import Sheet, read
from overfit.data.tables.rows import Remarks, Selection, find_ties, list_gaps, only_data
from overfit.data.tables.source import TableData, TableSource, count, label, listed

_EXACT = 2**53  # floats tell whole numbers apart up to here


def prepare(data: TableData, classes: bool, needed: Sequence[str] | None) -> TableSource:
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
        return _build(data, file, test_file, classes, needed)
    return _remembered(data.model_dump_json(), file, test_file, classes, tuple(needed or ()))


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
) -> TableSource:
    key, remarks = "data.rows" if file is None else "data.file", Remarks()
    with about(key):
        table = _open(data, file, remarks)
    group, time, target = _roles(data, table)
    train, test = Selection(table, np.arange(len(table)), key, remarks).where(data.where), None
    if data.test_where:
        test, train = train.split(Expression(data.test_where, "data.test_where"))
    filled = _choose_inputs(data, train, target, (group, time), needed)
    inputs = list(filled.use or ())

    required = [*target.reads(table), *filter(None, [time])]
    fillable = [*inputs, *filter(None, [group])]
    if test_file:
        test = _test_rows(test_file, filled, train, fillable + required)
    unfilled = fillable if data.incomplete == "drop" else []
    parts = [part.complete(required, unfilled) for part in (train, test) if part is not None]
    if data.test_where:
        size = count(len(parts[1]), "row")
        remarks.notes.append(f"Testing on the {size} where `{data.test_where}`.")

    targets = [part.evaluate(target) for part in parts]
    with about("data.target"):
        labelled = as_classes or targets[0].dtype.kind != "f"
        classes = encoding.find_classes(targets[0], target.text) if labelled else ()
        y = np.concatenate([encoding.encode_target(values, classes) for values in targets])
    columns = encoding.describe({name: parts[0].values(name) for name in inputs})
    layout = Layout(columns, target.text, tuple(map(label, classes)))
    remarks.notes += _describe(layout, parts)
    groups, times = find_ties(parts, group, time, inputs, np.concatenate(targets))

    batches, start = [], 0
    for part in parts:
        rows = slice(start, start := start + len(part))
        with about("data.use"):
            x = encoding.encode(layout.columns, part.values, len(part))
        ties = (None if own is None else own[None, rows] for own in (groups, times))
        batches.append(Batch(x[None], y[None, rows], None, *ties))
    gaps = {name for part in parts for name in part.gaps(inputs)}
    tested = batches[1] if batches[1:] else None
    if tested and tested.groups is not None:
        tested = tested.take(tested.groups[0].argsort(kind="stable"))
    return TableSource(
        batches[0],
        tested,
        layout,
        gaps=[i for i, name in enumerate(layout.names) if name in gaps],
        filled=filled,
        header=table.names,
        dates=[name for name in table.names if guesses.holds_dates(table[name])],
        reading=_reading(table, filled),
        hashes=_hashes(file, test_file),
        notes=remarks.notes,
        warnings=remarks.warnings,
    )


def _open(data: TableData, file: File | None, remarks: Remarks) -> NamedSheet:
    given = tuple(map(tidy, data.columns or ()))
    hints = Hints(None if data.header is None else int(data.header), given, data.target)
    encodings = (data.encoding,) if data.encoding else ()
    origin: Any = file or (data.rows.value if isinstance(data.rows, PythonObject) else data.rows)
    sheet = read(origin, hints, data.sheet, encodings)
    if not isinstance(origin, list):
        sheet = only_data(sheet)
    remarks.notes += sheet.notes
    if given:
        _check_names(sheet, given, replacing=bool(data.header))
    table = name_columns(sheet, given)
    table.follow(data)
    return table


def _check_names(sheet: Sheet, names: Sequence[str], replacing: bool) -> None:
    width, header = len(sheet.columns), names if replacing else sheet.header or names
    if [name.lower() for name in header] != [name.lower() for name in names]:
        problem = f"{sheet.name} has a header already: {listed(header)}. Remove `columns`"
    elif len(names) != width:
        problem = f"{sheet.name} has {count(width, 'column')}, not {len(names)}. Name each of them"
    elif len(set(names) - {""}) != width:
        problem = "A name is repeated or empty. Give each column its own"
    else:
        return
    raise InputError(f"{problem}.", "data.columns")


def _roles(data: TableData, table: NamedSheet) -> tuple[str | None, str | None, Expression]:
    """The columns of the groups and of the time, and the target."""
    with about("data.group"):
        group = data.group and table.find(data.group)
    with about("data.time"):
        time = data.time and table.find(data.time)
    if group:
        # 7b among numbers is a label, and so are numbers too long for floats to tell apart.
        cells = table[group]
        if cells.faults or (cells.kind == "number" and (abs(cells.values) >= _EXACT).any()):
            table.settle(group, kind="text")
    if time and table[time].kind not in ("number", "quantity", "date"):
        clock = guesses.all_match(CLOCK, table[time])
        table.settle(time, kind="quantity" if clock else "date")
    taken = (group, time, *table.named_in(data, "drop"))
    last = next((name for name in table.names[::-1] if name not in taken), table.names[-1])
    name = table.match(data.target or last)
    if name and table[name].kind == "date":
        raise InputError(f"'{name}' holds dates. Choose another target.", "data.target")
    return group, time, Expression(name or str(data.target), "data.target")


def _choose_inputs(
    data: TableData,
    train: Selection,
    target: Expression,
    ties: Sequence[str | None],
    needed: Sequence[str] | None,
) -> TableData:
    """The block with its target, its inputs, and the keys for all that was guessed."""
    table, remarks = train.table, train.remarks
    if not len(train):
        raise InputError("It leaves no complete row to train on. Change it.", "data.test_where")
    dropped, targets = table.named_in(data, "drop"), target.reads(table)
    featured = _read_by(table, needed or (), "model.features")
    # A condition has seen its columns as they are written.
    fixed = _read_by(table, filter(None, (data.where, data.test_where)), "data.where")
    if names := table.named_in(data, "use") or [name for name in table.names if name in featured]:
        inputs = [name for name in dict.fromkeys(names) if name not in dropped]
        with about("data.use" if data.use else "model.features"):
            _check_inputs(table, target, inputs)
        fixed |= {*inputs, *targets}
    else:
        names = [name for name in table.names if name not in {*dropped, *ties, *targets}]
        made = guesses.guess(table, data, [name for name in names + targets if name not in fixed])
        table.follow(guesses.with_guesses(data, made, table.names))
        inputs, notes = guesses.default_inputs(table, names, train.rows, data, fixed)
        made = [guess for guess in made if guess.column in inputs + targets]
        remarks.notes += [*notes, *guesses.report(made, made=True)]
        data = guesses.with_guesses(data, made, table.names)
    unmade = guesses.guess(table, data, [name for name in inputs + targets if name in fixed])
    remarks.warnings += guesses.report(unmade, made=False)
    return data.model_copy(update={"target": target.text, "use": inputs})


def _read_by(table: NamedSheet, formulas: Iterable[str], key: str) -> set[str]:
    return {name for text in formulas for name in Expression(text, key).reads(table)}


def _check_inputs(table: NamedSheet, target: Expression, inputs: Sequence[str]) -> None:
    if not inputs:
        raise InputError("It leaves no input. Drop fewer columns.", "data.drop")
    for name in inputs:
        if name == table.match(target.text):
            raise InputError(f"'{name}' is the target, so it cannot be an input. Remove it.")
        if table[name].kind == "date":
            raise InputError(
                f"'{name}' holds dates, which cannot be an input. Give it as `time`, "
                "or add a column of numbers such as the year."
            )
        if table[name].missing.all():
            raise InputError(f"'{name}' has {table.no_values}. Do without it.")


def _test_rows(file: File, data: TableData, train: Selection, used: list[str]) -> Selection:
    """The rows of the test file, read and filtered like those of the training table."""
    table = train.table
    if data.where:
        used = [*used, *Expression(data.where, "data.where").reads(table)]
    formats = {name: table.format_of(name) for name in used}
    with about("data.test_file"):
        sheet = only_data(encoding.read_alike(file, table.names, data.encoding))
        others = encoding.name_alike(sheet, table.names, str(data.target), formats)
    train.remarks.notes += sheet.notes
    rows = Selection(others, np.arange(len(others)), "data.test_file", train.remarks)
    return rows.where(data.where)


def _describe(layout: Layout, parts: Sequence[Selection]) -> Iterator[str]:
    inputs = {column.name: column.levels for column in layout.columns if not column.gaps_of}
    for part, side in zip(parts, ("training", "test"), strict=False):
        if gaps := part.gaps(inputs):
            lead = f"Each fit fills the {side} rows' missing values, in {list_gaps(gaps)}"
            yield f"{lead}. To leave such rows out, set `incomplete: drop`."
    for test in parts[1:]:
        new = {n: encoding.positions(test.values(n), own) < 0 for n, own in inputs.items() if own}
        if new := {name: rows for name, rows in new.items() if rows.any()}:
            yield f"Some test rows have values that no training row has, in {list_gaps(new)}."
    names = [f"{n} (text, {count(len(own), 'value')})" if own else n for n, own in inputs.items()]
    classes = f" (classes {listed(layout.classes)})" if layout.classes else ""
    yield f"Predicting {layout.target}{classes} from {listed(names)}."


def _reading(table: NamedSheet, data: TableData) -> dict[str, Any]:
    """What the keys say of the inputs, for reading new rows."""
    formats = {name: table.format_of(name) for name in data.use or () if name in table.formats}
    columns = {name: {"kind": f.kind, "missing": list(f.missing)} for name, f in formats.items()}
    return {"encoding": data.encoding, "columns": columns}


def _hashes(*files: File | None) -> dict[str, str]:
    hashes: dict[str, str] = {}
    for file in filter(None, files):
        name = file.path.name
        hashes[f"{file.path.parent.name}/{name}" if name in hashes else name] = file.digest
    return hashes
