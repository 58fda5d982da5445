"""The `expect` list, checked against the saved tables."""

from typing import Any

import numpy as np

from overfit.config.schema import Check
from overfit.core.table import plain, show
from overfit.results.results import Results


def run_checks(results: Results) -> list[dict[str, Any]]:
    return [_verdict(results, Check.model_validate(c)) for c in results.config.get("expect", [])]


def _verdict(results: Results, check: Check) -> dict[str, Any]:
    """`kind` keeps apart what was published, what was misprinted, and what is the config's own."""
    ours, se = _measure(results, check, check.at)
    expected, passed = [], ours is not None
    if check.value is not None and check.within is not None:
        expected.append(f"{check.value:.8g} ± {check.within:.3g}")
        # The slack lets 0.4 be within 0.1 of 0.3, which in floating point it is not.
        passed &= ours is not None and abs(ours - check.value) <= check.within * (1 + 1e-9)
    for sign, bound in ((1, check.above), (-1, check.below)):
        if bound is not None:
            limit, text = _bound(results, check, bound)
            expected.append(f"{'>' if sign > 0 else '<'} {text}")
            passed &= ours is not None and limit is not None and sign * (ours - limit) > 0
    return {
        "claim": check.claim or f"{check.metric}{_place(check.at)}",
        "source": check.source,
        "kind": "misprint"
        if check.printed is not None
        else "published"
        if check.source
        else "finding",
        "metric": check.metric,
        "at": check.at,
        "expected": " and ".join(expected),
        "printed": check.printed,
        "value": ours,
        "se": se,
        "passed": bool(passed),
    }


def _bound(
    results: Results, check: Check, bound: float | dict[str, Any]
) -> tuple[float | None, str]:
    """Another `at` need only name what differs from the check's own."""
    if not isinstance(bound, dict):
        return bound, show(bound)
    other = check.at | bound
    if "variant" in bound:
        # Another variant need not have the axes of this one.
        own = getattr(results, check.in_).where(variant=bound["variant"])
        other = {
            n: v for n, v in other.items() if n in bound or n not in own or len(own.groups([n])) > 1
        }
    value, se = _measure(results, check, other)
    text = "no value" if value is None else show(value) + (f" ± {se:.2g}" if se else "")
    return value, f"{text}{_place(bound)}"


def _measure(
    results: Results, check: Check, at: dict[str, Any]
) -> tuple[float | None, float | None]:
    """The metric in the one row that `at` picks, and its standard error.

    The plan has refused what it could foresee. If there is no such row after all, the check fails.
    """
    rows = results.select(getattr(results, check.in_), at)
    if rows.size != 1:
        return None, None
    with np.errstate(invalid="ignore"):
        value = results.measure(check.metric, rows).item()
        se = results.standard_error(check.metric, rows).item()
    return plain(value), plain(se) or None


def _place(at: dict[str, Any]) -> str:
    values = ", ".join(f"{name} = {show(value)}" for name, value in at.items())
    return f" at {values}" if at else ""
