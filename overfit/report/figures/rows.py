"""Which rows of the tables a figure shows."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from typing import Any, TypeVar

import numpy as np

from overfit.config.schema import BEST, Figure
from overfit.core.batch import Array
from overfit.core.errors import InputError
from overfit.core.ranking import best_row
from overfit.core.table import Table, plain
from overfit.report.labels import settings
from overfit.report.lookup import select
from overfit.results.results import Results

_Item = TypeVar("_Item")


def levels(table: Table, name: str) -> list[Any]:
    """The values that a column takes, in order of appearance."""
    found = dict.fromkeys(map(plain, table[name].tolist())) if name in table else {}
    return [value for value in found if value is not None]


def varying(table: Table, names: Iterable[str]) -> list[str]:
    return [name for name in dict.fromkeys(names) if len(levels(table, name)) > 1]


def is_numeric(values: Array) -> bool:
    return values.dtype.kind in "if"


def has_values(table: Table, name: str) -> bool:
    return name in table and is_numeric(table[name]) and bool(np.isfinite(table[name]).any())


def split(table: Table, names: Sequence[str]) -> list[tuple[dict[str, Any], Table]]:
    """Each combination of these columns, with its rows."""
    groups = table.groups(names).items()
    return [(dict(zip(names, key, strict=True)), table.take(rows)) for key, rows in groups]


def swept(table: Table) -> Table:
    """The table with λ blank where it is not swept, but measured under a budget."""
    if "budget" not in table or "lambda" not in table:
        return table
    return Table(table | {"lambda": np.where(np.isnan(table["budget"]), table["lambda"], np.nan)})


def pick(results: Results, table: Table, at: Mapping[str, Any], by: Sequence[str] = ()) -> Table:
    """The rows that `at` allows. A variant without one of its keys is not held to that key.

    `best` pins only its own key, to the best value under each condition and each value of `by`.
    """
    keys = [name for name in table if name in (*results.conditions, *at, *by)]
    numbered = Table({name: table[name] for name in keys} | {"row": np.arange(table.size)})
    found = [
        row
        for part in _variants(results, numbered, at)
        for wish in _wishes(part, at, by)
        for row in select(results, part, wish)["row"].tolist()
    ]
    if not found:
        raise InputError(f"No saved row has {settings(at)}. Change `at`, or shorten the sweep.")
    return table.take(list(dict.fromkeys(found)))


def named_keys(results: Results, spec: Figure) -> list[str]:
    """The keys whose values a figure tells apart: those in `by`, and those with a list in `at`."""
    listed = [name for name, value in spec.at.items() if isinstance(value, list)]
    return [name for name in dict.fromkeys([*(spec.by or ()), *listed]) if name in results.axes]


def at_best(results: Results, rows: Table, apart: Sequence[str]) -> Table:
    """The best row for each combination of the columns `apart`."""
    groups = rows.groups(apart).values()
    return rows.take(
        [own[0 if len(own) == 1 else lowest(results, rows.take(own))] for own in groups]
    )


def lowest(results: Results, rows: Table) -> int:
    return best_row(
        rows, results.summary["ranked_by"], results.summary["simpler"], results.summary["tie"]
    )


def chosen(results: Results, rows: Table) -> Array:
    """A mask of the rows that validation usually chose."""
    mask = np.zeros(rows.size, bool)
    if results.selection.size:
        choices = swept(results.selection).groups(results.axes)
        for key, own in swept(rows).groups(results.axes).items():
            mask[own] = key in choices
    return mask


def longest_axis(results: Results, rows: Table, taken: Iterable[str] = ()) -> str | None:
    """The numeric key with the most values. Epochs come last, as every trained model has many."""
    keys = swept(rows)
    names = [
        name for name in varying(keys, results.axes) if name not in taken and is_numeric(keys[name])
    ]

    def merit(name: str) -> tuple[float, bool]:
        return 2.5 if name == "epoch" else len(levels(keys, name)), name in results.candidates

    return max(names, key=merit, default=None)


def _variants(results: Results, table: Table, at: Mapping[str, Any]) -> list[Table]:
    if "variant" not in table:
        return [table]
    names = at.get("variant", levels(table, "variant"))
    parts = []
    for name in names if isinstance(names, list) else [names]:
        stands_for_winner = name == BEST and BEST not in levels(table, "variant")
        parts.append(table.where(variant=results.best()["variant"] if stands_for_winner else name))
    return [part for part in parts if part.size]


def _wishes(part: Table, at: Mapping[str, Any], by: Sequence[str]) -> list[dict[str, Any]]:
    """`at` as `select` can read it: a list that has `best` in it is taken item by item."""
    own = {name: levels(part, name) for name in ("variant", *by) if levels(part, name)}
    own |= {name: value for name, value in at.items() if name != "variant" and levels(part, name)}
    options = [
        value if name != "variant" and isinstance(value, list) and BEST in value else [value]
        for name, value in own.items()
    ]
    return [dict(zip(own, values, strict=True)) for values in product(*options)]
