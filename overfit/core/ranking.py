"""Which of several candidates is best: the lowest error, and of equals the simplest."""

from collections.abc import Mapping

import numpy as np

from overfit.core.batch import Array
from overfit.core.table import Table

# For each candidate column, whether "larger" or "smaller" is simpler, or None if nobody knows.
Simpler = Mapping[str, str | None]


def simplest_first(points: Table, simpler: Simpler) -> Array:
    """Row numbers from simple to complex. Where unknown: smaller first, and words as listed."""
    keys = [_complexity(points[name], end) for name, end in simpler.items()]
    return np.lexsort(keys[::-1]) if keys else np.arange(points.size)


def first_best(errors: Array, slack: Array | float) -> Array:
    """Along the last axis, the first index within `slack` of the lowest error. NaN never wins."""
    errors = np.where(np.isnan(errors), np.inf, errors)
    return (errors <= errors.min(-1, keepdims=True) + slack).argmax(-1)


def best_row(points: Table, metric: str, simpler: Simpler, tie: float) -> int:
    """The row with the lowest `metric`, where errors within `tie` go to the simplest."""
    order = simplest_first(points, simpler)
    return int(order[first_best(points[metric][order], tie)])


def _complexity(values: Array, simpler: str | None) -> Array:
    if values.dtype.kind in "if":
        return -values if simpler == "larger" else values
    listed = {value: rank for rank, value in enumerate(dict.fromkeys(values.tolist()))}
    return np.array([listed[value] for value in values.tolist()])
