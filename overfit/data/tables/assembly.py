"""From a config's `data` block to the arrays of a source."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np

from overfit.core.batch import Array, Batch
from overfit.core.errors import InputError, about
from overfit.core.layout import Layout
from overfit.data.tables.encoding import describe, encode, positions
from overfit.data.tables.files import File, identify
from overfit.data.tables.picking import Part, Picked, pick
from overfit.data.tables.source import TableData, TableSource
from overfit.data.tables.target import encode_target, find_classes, label
from overfit.data.tables.ties import Ties, find_ties
from overfit.data.tables.wording import count, listed


def assemble(data: TableData, classes: bool, needed: Sequence[str] | None) -> TableSource:
    _check_keys(data)
    file, test_file = _identify(data.file, "data.file"), _identify(data.test_file, "data.test_file")
    if file is None:
        return _build(data, file, test_file, classes, needed)
    return _remembered(data.model_dump_json(), file, test_file, classes, tuple(needed or ()))


@lru_cache(maxsize=1)
def _remembered(
    block: str, file: File, test_file: File | None, classes: bool, needed: tuple[str, ...]
) -> TableSource:
    """So that all the points of a sweep over `n` share one copy of the table."""
    return _build(TableData.model_validate_json(block), file, test_file, classes, needed)


def _check_keys(data: TableData) -> None:
    if (data.file is None) == (data.rows is None):
        raise InputError("A table needs either `file` or `rows`. Give one of them.", "data.file")
    tests = [key for key in ("test_file", "test_fraction", "test_where") if getattr(data, key)]
    if len(tests) > 1:
        message = f"`{tests[0]}` gives the test rows already. Remove one of the two."
        raise InputError(message, f"data.{tests[1]}")


def _identify(name: str | None, key: str) -> File | None:
    with about(key):
        return None if name is None else identify(Path(name))


def _hashes(*files: File | None) -> dict[str, str]:
    hashes: dict[str, str] = {}
    for file in filter(None, files):
        name = file.path.name
        hashes[f"{file.path.parent.name}/{name}" if name in hashes else name] = file.digest
    return hashes


def _build(
    data: TableData,
    file: File | None,
    test_file: File | None,
    as_classes: bool,
    needed: Sequence[str] | None,
) -> TableSource:
    picked = pick(data, file, test_file, needed)
    train, target = picked.train, picked.roles.target
    parts = [part for part in (train, picked.test) if part]
    targets = [part.evaluate(target) for part in parts]
    with about("data.target"):
        labelled = as_classes or targets[0].dtype.kind != "f"
        classes = find_classes(targets[0], target.text) if labelled else None
        ys = [encode_target(values, classes) for values in targets]
    columns = tuple(describe(name, train.values(name)) for name in picked.inputs)
    layout = Layout(columns, target.text, () if classes is None else tuple(map(label, classes)))
    ties = find_ties(picked, np.concatenate(targets))
    table, test = _batch(train, ys[0], layout, ties, slice(len(train.rows))), None
    if picked.test:
        test = _batch(picked.test, ys[1], layout, ties, slice(len(train.rows), None))
        if test.groups is not None:
            test = test.take(test.groups[0].argsort(kind="stable"))
    return TableSource(
        table,
        test,
        layout,
        filled=data.model_copy(update={"target": target.text, "use": picked.inputs}),
        header=train.table.names,
        hashes=_hashes(file, test_file),
        notes=[*picked.notes, _describe(layout), *ties.notes],
        warnings=[*picked.warnings, *_level_warnings(picked, layout), *ties.warnings],
    )


def _batch(part: Part, y: Array, layout: Layout, ties: Ties, rows: slice) -> Batch:
    with about("data.use"):
        values = (part.values(column.name) for column in layout.columns)
        x = encode(layout.columns, values, len(part.rows))
    groups, times = (None if own is None else own[None, rows] for own in (ties.groups, ties.times))
    return Batch(x[None], y[None], groups=groups, times=times)


def _describe(layout: Layout) -> str:
    inputs = [
        column.name + f" (text, {count(len(column.levels), 'value')})" * bool(column.levels)
        for column in layout.columns
    ]
    classes = f" (classes {listed(layout.classes)})" * bool(layout.classes)
    return f"Predicting {layout.target}{classes} from {listed(inputs, 30)}."


def _level_warnings(picked: Picked, layout: Layout) -> list[str]:
    warnings, rows = [], len(picked.train.rows)
    for column in (column for column in layout.columns if column.levels):
        if len(column.levels) > max(rows / 2, 10):
            warnings.append(
                f"{column.name} has {len(column.levels):,} different values in {rows:,} rows, "
                "and each becomes an input. If they are names, leave it out of `use`."
            )
        if picked.test:
            unseen = int((positions(picked.test.values(column.name), column.levels) < 0).sum())
            warnings += [
                f"In {count(unseen, 'test row')}, {column.name} has a value that no training "
                "row has, which counts as none of the known ones."
            ] * bool(unseen)
    return warnings
