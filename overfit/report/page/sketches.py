"""The hypotheses at the slider's stops: fitted curves, decision regions, or weights.

Heights are whole numbers, from 0 at the bottom of the picture to STEPS at its top, which keeps
the page small and lets no huge value stretch the frame.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from overfit.core.batch import Array
from overfit.core.table import Table
from overfit.results.results import Results

STEPS = 1000

Point = Mapping[str, Any]
Range = tuple[float, float]

_MOST_TERMS = 120
_MOST_ROWS = 400
_MOST_IN_A_FAN = 20
_NUMBERS_IN_FANS = 70_000


class _Index:
    """A table's rows by the swept values that they belong to."""

    def __init__(self, table: Table, axes: Sequence[str]) -> None:
        self._table, self._axes = table, [name for name in axes if name in table]
        self._rows = Results.swept(table).groups(self._axes)

    def count(self, point: Point) -> int:
        return len(self._rows.get(self._key(point), ()))

    def at(self, point: Point) -> Table:
        """Without the columns that do not apply there."""
        rows = self._table.take(self._rows.get(self._key(point), np.zeros(0, int)))
        return Table({name: values for name, values in rows.items() if (values == values).any()})

    def _key(self, point: Point) -> tuple[Any, ...]:
        return tuple(point[name] for name in self._axes)


class Sketchbook:
    """Makes the pictures. Lists that many of them have in common are stored once, in `shared`."""

    def __init__(self, results: Results) -> None:
        self._summary, fits = results.summary, results.fits
        self._drawn = _Index(fits if fits.size else _comparable(results.weights), results.axes)
        self._rows = _Index(results.points, results.conditions)
        self._largest = fits.size or _MOST_TERMS
        self._fan = min(_NUMBERS_IN_FANS // max(fits.size, 1), _MOST_IN_A_FAN)
        self._numbers: dict[tuple[Any, ...], int] = {}

    @property
    def shared(self) -> list[tuple[Any, ...]]:
        return list(self._numbers)

    def has(self, point: Point) -> bool:
        return 0 < self._drawn.count(point) <= self._largest

    def sketches(self, points: Sequence[Point]) -> list[dict[str, Any]]:
        """For the points of one line, in one frame, so that only the hypothesis moves."""
        drawn, rows = [self._drawn.at(p) for p in points], [self._rows.at(p) for p in points]
        if any("term" in table for table in drawn):
            frame = _weight_range(drawn)
            return [self._bars(weights, frame) for weights in drawn]
        frame = _fit_range(drawn, rows)
        return [
            self._curve(fits, own, frame) if "x" in fits else self._regions(fits, own, frame)
            for fits, own in zip(drawn, rows, strict=True)
        ]

    def _bars(self, weights: Table, frame: Range) -> dict[str, Any]:
        terms, fit = self._share(weights["term"].tolist()), self._heights(weights, "weight", frame)
        title = "weight per standard deviation" if "weight_scaled" in weights else "weight"
        return {"kind": "weights", "title": title, "y": frame, "terms": terms, "fit": fit}

    def _curve(self, fits: Table, rows: Table, frame: Range) -> dict[str, Any]:
        margin = 0.2 * (frame[1] - frame[0])
        frame = (frame[0] - margin, frame[1] + margin)
        x = _extent(fits["x"])
        fan = [name for name in fits if name.startswith("fit_")][1 : self._fan]
        return {
            "kind": "curve",
            "x": x,
            "y": frame,
            "grid": self._heights(fits, "x", x),
            "fit": self._heights(fits, "fit_1", frame),
            "target": self._heights(fits, "target", frame),
            "mean": self._heights(fits, "mean", frame),
            "fan": [self._heights(fits, name, frame) for name in fan],
            "rows": self._dots(rows, {"x": x, "y": frame}),
        }

    def _regions(self, fits: Table, rows: Table, frame: Range) -> dict[str, Any]:
        """Colours are on the scale of heights. Among many classes, each step is a class."""
        classes = len(self._summary["classes"])
        colours = (0.0, STEPS) if classes > 2 else (-1.0, 1.0) if classes else frame
        x, y = _extent(fits["x1"]), _extent(fits["x2"])
        dots = self._dots(rows, {"x1": x, "x2": y, "y": colours})
        fit = self._heights(fits, "fit_1", colours)
        return {"kind": "regions", "x": x, "y": y, "fit": fit, "rows": dots}

    def _dots(self, rows: Table, frames: dict[str, Range]) -> dict[str, int | None] | None:
        if not frames.keys() <= rows.keys():
            return None
        rows = rows.take(np.arange(0, rows.size, -(-rows.size // _MOST_ROWS)))
        held = self._share((rows["role"] == "validation").astype(int).tolist())
        return {name: self._heights(rows, name, f) for name, f in frames.items()} | {"held": held}

    def _heights(self, table: Table, name: str, frame: Range) -> int | None:
        if name not in table:
            return None
        # Some way past the frame, so that a curve leaves it at about the right slope.
        shares = np.clip((table[name] - frame[0]) / (frame[1] - frame[0]), -4, 5)
        gaps = np.isnan(shares)
        steps = np.where(gaps, 0, shares * STEPS).round().astype(int).astype(object)
        steps[gaps] = None
        return self._share(steps.tolist())

    def _share(self, values: list[Any]) -> int:
        return self._numbers.setdefault(tuple(values), len(self._numbers))


def _comparable(weights: Table) -> Table:
    """Scaled where they can be, and without the bias, which would dwarf the others."""
    if "weight_scaled" in weights:
        scaled = weights["weight_scaled"]
        weights = Table(weights | {"weight": np.where(np.isnan(scaled), weights["weight"], scaled)})
    return weights.take(weights["term"] != "1") if weights.size else weights


def _fit_range(fits: list[Table], rows: list[Table]) -> Range:
    """From the data, and the target without its spikes. Never from the fits, which may be wild."""
    distinct = {table["target"].tobytes(): table["target"] for table in fits if "target" in table}
    targets = [np.quantile(target, (0.02, 0.98)) for target in distinct.values()]
    return _extent(np.concatenate([[], *targets, *(table["y"] for table in rows if "y" in table)]))


def _weight_range(weights: list[Table]) -> Range:
    """Up to the largest weight, unless that is far above those of most points."""
    sizes = [float(np.abs(table["weight"]).max()) for table in weights if "weight" in table]
    sizes = [size for size in sizes if 0 < size < np.inf] or [1.0]
    top = 1.1 * min(max(sizes), 4 * float(np.median(sizes)))
    return -top, top


def _extent(values: Array) -> Range:
    finite = values[np.isfinite(values)]
    low, high = (float(finite.min()), float(finite.max())) if finite.size else (0.0, 0.0)
    return (low, high) if low < high else (low - (abs(low) or 1), high + (abs(low) or 1))
