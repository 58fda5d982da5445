"""The values of one axis of a sweep."""

import math
from typing import Any, Literal

from overfit.config import keys
from overfit.config.document import scalar
from overfit.config.parsing import parse
from overfit.core import limits
from overfit.core.block import Block, Integer, Number, key
from overfit.core.errors import InputError
from overfit.core.table import cell
from overfit.models.penalties import LAMBDA

AUTO = "auto"
Values = list[Any] | Literal["auto"]

_FORMS = "Write 0,0.01,1 or FROM:TO:POINTS or 0..15."


class Span(Block):
    """Evenly spaced values."""

    start: Number = key("The first value.", alias="from")
    to: Number = key("The last value.")
    points: Integer = key("How many.", ge=1, le=limits.SWEEP_POINTS)
    scale: Literal["linear", "log"] | None = key("Default: as for FROM:TO:POINTS.", None)


def axis_values(name: str, written: Any) -> Values:
    """The values for the dotted key `name`, from a list, a VALUES string or a mapping."""
    if isinstance(written, str) and written.strip().lower() == AUTO:
        if name != LAMBDA:
            raise InputError(f"Only lambda can be auto. {_FORMS}", name)
        return "auto"
    values: dict[Any, Any] = {}
    for item in _items(name, written):
        for value in _expand(name, item):
            # Python holds True equal to 1, which would hide it from the check of its type.
            values.setdefault((cell(value), type(value) is bool), keys.canonical(name, value))
        if len(values) > limits.SWEEP_POINTS:
            raise too_many_points(name)
    if not values:
        raise InputError(f"This sweep has no values. {_FORMS}", name)
    return list(values.values())


def too_many_points(name: str) -> InputError:
    return InputError(f"A sweep may have {limits.SWEEP_POINTS:,} points. Use fewer values.", name)


def _items(name: str, written: Any) -> list[Any]:
    if isinstance(written, dict):
        return _spaced(name, parse(Span, written, f"sweep.{keys.short(name)}"))
    if isinstance(written, str):
        return [scalar(piece.strip()) for piece in written.split(",") if piece.strip()]
    return written if isinstance(written, list) else [] if written is None else [written]


def _expand(name: str, item: Any) -> list[Any]:
    """A range as its values; anything else as itself."""
    if not isinstance(item, str) or name in keys.FILES:
        return [item]
    separator = ".." if ".." in item else ":"
    ends = [scalar(piece.strip()) for piece in item.split(separator)]
    if len(ends) == 1 or not any(type(end) in (int, float) for end in ends):
        return [item]
    if separator == ":" and len(ends) == 3:
        span = dict(zip(("from", "to", "points"), ends, strict=True))
        try:
            return _spaced(name, parse(Span, span, ""))
        except InputError as error:
            raise InputError(f"In '{item}': {error.message}", name) from None
    if separator == ".." and [type(end) for end in ends] == [int, int] and ends[0] <= ends[1]:
        if ends[1] - ends[0] >= limits.SWEEP_POINTS:
            raise too_many_points(name)
        return list(range(ends[0], ends[1] + 1))
    raise InputError(f"'{item}' is not a range. {_FORMS}", name)


def _spaced(name: str, span: Span) -> list[Any]:
    shares = [i / max(span.points - 1, 1) for i in range(span.points)]
    if (span.scale or _usual_scale(name, span)) == "linear":
        values = [span.start * (1 - share) + span.to * share for share in shares]
    elif min(span.start, span.to) > 0:
        low, high = math.log10(span.start), math.log10(span.to)
        values = [10 ** (low + (high - low) * share) for share in shares]
    else:
        message = "A log scale needs ends above 0. To include 0, list it first, as in 0,1e-4:10:50."
        raise InputError(message, name)
    # Fourteen digits turn 0.060000000000000005 into the 0.06 that was meant.
    tidy = [float(f"{value:.14g}") for value in values]
    whole = keys.is_whole(name) or all(v.is_integer() and abs(v) < 1e15 for v in tidy)
    return [round(value) for value in tidy] if whole else tidy


def _usual_scale(name: str, span: Span) -> str:
    """Logarithmic for λ, and for rates and parameters that span three decades or more."""
    low, high = sorted([span.start, span.to])
    wide = low > 0 and high / low >= 1000 * (1 - 1e-9)
    may_be_rate = name.startswith(keys.PARAMS) or name == "training.learning_rate"
    return "log" if name == LAMBDA or (may_be_rate and wide) else "linear"
