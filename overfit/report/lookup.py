"""Picking rows of a result table with an `at`."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeVar

import numpy as np

from overfit.config.schema import BEST
from overfit.core.batch import Array
from overfit.core.errors import InputError, suggest
from overfit.core.ranking import best_row
from overfit.core.table import Table
from overfit.results.results import Results

_Item = TypeVar("_Item")


def select(results: Results, table: Table, at: Mapping[str, Any]) -> Table:
    """The rows with these values. A list allows any of its items.

    `best` stands for a key's value at the best point of the curves. Conditions that `at` leaves
    open each get their own best point; the other candidates are at their best too.
    """
    for name in at.keys() - table.keys():
        raise InputError(f"This table has no column '{name}'. {suggest(name, table)}")
    # In selection.csv `best` is also the name of a variant.
    best = [n for n, value in at.items() if value == BEST and not table.matches({n: BEST}).any()]
    fixed = {name: value for name, value in at.items() if name not in best}
    mask = _matching(table, fixed)
    if best:
        on_curves = {name: value for name, value in fixed.items() if name in results.curves}
        curves = results.curves.take(_matching(results.curves, on_curves))
        mask &= _at_best(results, curves, table, best, fixed)
    return table.take(mask)


def _matching(table: Table, at: Mapping[str, Any]) -> Array:
    masks = [table.matches_any(name, value) for name, value in at.items()]
    return np.all([np.ones(table.size, bool), *masks], axis=0)


def _at_best(
    results: Results, curves: Table, table: Table, best: list[str], fixed: Mapping[str, Any]
) -> Array:
    apart = [n for n in results.axes if n not in best and (n in results.conditions or n in fixed)]
    metric, tie = results.summary["ranked_by"], results.summary["tie"]
    mask = np.zeros(table.size, bool)
    for rivals in map(curves.take, curves.groups(apart).values()):
        row = rivals.row(best_row(rivals, metric, results.summary["simpler"], tie))
        mask |= table.matches({n: row[n] for n in swept_in(row, results.axes) if n in table})
    return mask


def swept_in(row: Mapping[str, Any], axes: Iterable[str]) -> list[str]:
    """The axes that place a row in the sweep. Under a budget λ is measured, and so is not one."""
    return [name for name in axes if name != "lambda" or row.get("budget") is None]


def evenly(items: Sequence[_Item], most: int) -> list[_Item]:
    """At most so many, with the first and the last."""
    return [items[round(i)] for i in np.linspace(0, len(items) - 1, min(most, len(items)))]
