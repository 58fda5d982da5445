"""The data behind the slider. Every word and scale is settled here, and the scripts only draw."""

import math
from typing import Any

import numpy as np

from overfit.config.schema import BEST
from overfit.core.batch import Array
from overfit.core.table import Table, as_text, show
from overfit.report.figures.scales import Scale, log_ticks
from overfit.report.numbers import with_error
from overfit.report.page.lines import Line, lines_of
from overfit.report.page.sketches import STEPS, Sketchbook
from overfit.results.results import Results

_DRAWN = ("ein", "eval", "eout", "bias", "variance")
_READ_OUT = (*_DRAWN, "dof")
# The share of a line's points at which each error can be trusted not to have exploded.
_ORDINARY = {"ein": 0.75, "eval": 0.25, "eout": 0.25}


def explorer(results: Results) -> dict[str, Any]:
    book, summary = Sketchbook(results), results.summary
    lines = lines_of(results, book)
    described = [_described(results, line, book) for line in lines]
    return {
        "lines": described,
        "opening": _opening(results, lines),
        "selectors": _selectors(results, lines),
        "shared": book.shared,
        "steps": STEPS,
        "labels": {name: results.label(name) for name in _READ_OUT},
        "error": f"{' or '.join(summary['errors'])} error".replace("_", "-").capitalize(),
        "inputs": summary["columns"][:2],
        "target": summary["target"],
        "classes": summary["classes"],
        "rankedBy": summary["ranked_by"],
        "trials": summary["trials"],
        "lenient": (results.config.get("validation") or {}).get("rule") == "one_se",
    }


def _opening(results: Results, lines: list[Line]) -> int:
    """At validation's choice. Else where a choice matters most: far below the ends of its line."""
    winners = [row["chosen"] for row in results.selection.rows() if row.get("variant") == BEST]

    def interest(line: Line) -> tuple[Any, ...]:
        errors = np.nan_to_num(line.rows[results.summary["ranked_by"]], nan=np.inf).tolist()
        best, ends = errors[line.best], min(errors[0], errors[-1])
        gain = 1 - best / ends if 0 < ends < math.inf else 0
        chosen = line.others.get("variant") in winners, line.chosen is not None
        return *chosen, line.axis is not None, not line.rows["unstable"][line.best], gain, -best

    return max(range(len(lines)), key=lambda number: interest(lines[number]))


def _selectors(results: Results, lines: list[Line]) -> list[dict[str, Any]]:
    """For each key that tells lines apart, its value on each of them."""
    selectors = []
    for name in results.axes:
        values = [line.others.get(name) for line in lines]
        if len(set(values) - {None}) > 1:
            selectors.append({"name": name, "label": results.label(name), "ofLine": _names(values)})
    return selectors


def _names(values: list[Any]) -> Any:
    """Rounded, unless that would make two alike: the address holds them."""
    spelt = show if len(set(map(show, values))) == len(set(values)) else as_text
    return [None if value is None else spelt(value) for value in values]


def _described(results: Results, line: Line, book: Sketchbook) -> dict[str, Any]:
    points = line.rows.rows()
    measured = [name for name in _READ_OUT if any(p.get(name) is not None for p in points)]
    sketches = book.sketches([points[i] for i in line.sketched])
    return {
        "axis": _axis(results, line),
        "range": _error_range(line.rows, results.summary["errors"] == ["misclassification"]),
        "series": {name: _series(line.rows, name) for name in _DRAWN if name in measured},
        "readout": {name: [_reading(point, name) for point in points] for name in measured},
        "medians": {i: show(p["eout_median"]) for i, p in enumerate(points) if p["unstable"]},
        "best": line.best,
        "chosen": line.chosen,
        "stops": line.stops,
        "sketches": dict(zip(line.sketched, sketches, strict=True)),
    }


def _reading(point: dict[str, Any], name: str) -> str:
    return with_error(point[name], point.get(f"{name}_se")) or "no value"


def _series(rows: Table, name: str) -> dict[str, list[float | None]]:
    return {"mean": _rounded(rows[name]), "se": _rounded(rows[f"{name}_se"], digits=2)}


def _rounded(values: Array, digits: int = 4) -> list[float | None]:
    return [float(f"{v:.{digits}g}") if math.isfinite(v) else None for v in values.tolist()]


def _axis(results: Results, line: Line) -> dict[str, Any]:
    """On the scale that the figures use. `at` is where each point stands."""
    if line.axis is None:
        words = {"key": "", "prefix": "One point", "title": "", "names": [""]}
        return words | {"scale": "named", "at": [0]}
    values = line.rows[line.axis]
    prefix, title = results.describe({line.axis: ""}), results.axis_label(line.axis)
    words = {"key": line.axis, "prefix": prefix, "title": title, "names": _names(values.tolist())}
    scale = Scale.of(values)
    if scale.named or len(scale.values) < len(values):
        return words | {"scale": "named", "at": list(range(len(values)))}
    if scale.log:
        decades = np.log10(np.where(values == 0, scale.zero or 0, values)).round(4)
        return words | {"scale": "log", "at": decades.tolist(), "ticks": _log_ticks(scale)}
    return words | {"scale": "linear", "at": values.tolist(), "whole": not (values % 1).any()}


def _log_ticks(scale: Scale) -> list[tuple[float, float]]:
    """Each with its place. There are few enough for a phone."""
    zero = [(math.log10(scale.zero), 0.0)] if scale.zero else []
    ticks = log_ticks(scale.values[len(zero)], scale.values[-1], 6 - len(zero))
    return zero + [(math.log10(tick), tick) for tick in ticks]


def _error_range(rows: Table, bounded: bool) -> tuple[float, float]:
    """From 0 to the largest error that is not huge beside the ordinary ones."""
    errors = {name: rows[name][np.isfinite(rows[name])] for name in _DRAWN if name in rows}
    ordinary = max(_quantile(errors[name], share) for name, share in _ORDINARY.items())
    values = np.concatenate(list(errors.values()))
    # Where most errors are mere rounding, it is the others that have something to show.
    if ordinary > 1e-12 and not bounded:
        values = np.where(values > 4 * ordinary, 1.5 * ordinary, values)
    return 0, 1.08 * float(values.max(initial=0)) or 1


def _quantile(values: Array, share: float) -> float:
    return float(np.quantile(values, share, method="lower")) if values.size else 0
