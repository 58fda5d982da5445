"""Numbers as a reader wants them: rounded, and not too many."""

import math
from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from overfit.core.table import show

_Item = TypeVar("_Item")


def with_error(value: float | None, se: float | None) -> str:
    """`value ± se`, both to the second digit of the standard error."""
    if value is None:
        return ""
    if not se or not math.isfinite(value + se) or se < 1e-9 * abs(value):
        return show(value)
    decimals = 1 - math.floor(math.log10(se))
    if decimals > 7 or max(abs(value), se) >= 1e7:
        return f"{value:.3g} ± {se:.1e}"
    return " ± ".join(f"{round(number, decimals):.{max(decimals, 0)}f}" for number in (value, se))


def evenly(items: Sequence[_Item], most: int) -> list[_Item]:
    """At most so many, with the first and the last."""
    return [items[round(i)] for i in np.linspace(0, len(items) - 1, min(most, len(items)))]
