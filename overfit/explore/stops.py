"""Values to offer for a key, from its type and from those that the config gives it."""

from collections.abc import Sequence
from functools import cache
from typing import Annotated, Any

from pydantic import TypeAdapter, ValidationError
from pydantic.fields import FieldInfo

from overfit.config import keys
from overfit.report.numbers import evenly

_ROUND = [float(f"{m}e{e}") for e in range(-12, 13) for m in (1, 1.5, 2, 2.5, 3, 4, 5, 6, 8)]
_COUNTS = [*range(30), *range(30, 100, 5), *(int(value) for value in _ROUND if value >= 100)]
_SHARES = [step / 20 for step in range(21)]
_MOST_IN_A_SWEEP = 30


def stops(key: str, info: FieldInfo, own: Sequence[Any]) -> list[float]:
    """For a slider: round numbers about the config's `own`, within the key's bounds."""
    numbers = [value for value in own if type(value) in (int, float)]
    if is_flag(info, own):
        return []

    def allowed(value: float) -> bool:
        if not key.startswith(keys.PARAMS):
            return accepts(info, value)
        # An estimator's parameters have no declared types, so the config's values stand for them.
        return type(value) is int or float in map(type, numbers)

    whole = not allowed(0.5) and not allowed(2.5)
    usual = [v for v in numbers or [info.default] if type(v) in (int, float) and v > 0]
    if whole:
        ladder = [count for count in _COUNTS if count <= max(5 * max(usual, default=10), 30)]
    elif allowed(0.5) and not allowed(1.5):
        ladder = _SHARES
    else:
        low, high = min(usual, default=0.1) / 100, 10 * max(usual, default=1)
        ladder = [0, *(value for value in _ROUND if low <= value <= high)]
    return sorted(filter(allowed, {*ladder, *numbers[:1]}))


def sweep_around(key: str, slider: list[float], value: Any) -> list[float]:
    """For an axis. A model may be as small as it likes, but too few rows cannot be split."""
    value = value if type(value) in (int, float) else slider[len(slider) // 2]
    if all(type(stop) is int for stop in slider):
        low, high = (0, 2 * value) if keys.is_candidate(key) else (value / 2, 4 * value)
        slider = [stop for stop in slider if low <= stop <= max(high, 10)]
    return evenly(slider, _MOST_IN_A_SWEEP)


def first_value(info: FieldInfo) -> Any:
    """For a key that has no default, so that a kind works as soon as it is chosen."""
    guesses = [*(info.examples or ()), *keys.words(info.annotation), 10, 2, 0.5]
    return next((guess for guess in guesses if accepts(info, guess)), None)


def is_flag(info: FieldInfo, own: Sequence[Any]) -> bool:
    return info.annotation in (bool, bool | None) or any(isinstance(value, bool) for value in own)


def accepts(info: FieldInfo, value: Any) -> bool:
    try:
        _adapter(info).validate_python(value)
    except ValidationError:
        return False
    return True


@cache
def _adapter(info: FieldInfo) -> TypeAdapter[Any]:
    checked: Any = Annotated[info.annotation, *info.metadata] if info.metadata else info.annotation
    return TypeAdapter(checked)
