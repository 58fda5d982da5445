"""Where values stand: along a key's axis, up a panel, or on a scale of colours."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib import rcParams
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LogNorm, Normalize, TwoSlopeNorm
from matplotlib.ticker import Locator, MaxNLocator, NullLocator

from overfit.core.batch import Array
from overfit.core.errors import InputError
from overfit.core.table import Table, show
from overfit.report.figures.canvas import Canvas
from overfit.report.figures.style import Look, ink, is_dark, paper
from overfit.report.figures.text import em, literal, number, room, width, wrap, wrap_apart
from overfit.report.numbers import evenly

_MOST_NAMES = 30
_STEPS = [1, 2, 5, 10]


@dataclass(frozen=True)
class Scale:
    """The axis of a key: linear, logarithmic with 0 set apart, or a row of names."""

    values: list[Any]  # the distinct ones; numbers in rising order
    named: bool = False
    log: bool = False

    @classmethod
    def of(cls, column: Array, kind: str | None = None) -> "Scale":
        """Unless `kind` says, logarithmic where that spaces the values more evenly."""
        if column.dtype.kind not in "if":
            return cls(Table(x=column).levels("x"), named=True)
        values = np.unique(column[np.isfinite(column)])
        if kind == "log" and (values[0] < 0 or values[-1] == 0):
            raise InputError("A logarithmic axis needs positive values. Make the scale `linear`.")
        return cls(values.tolist(), log=kind == "log" if kind else _log_spaced(values))

    @property
    def zero(self) -> float | None:
        """On a logarithmic axis 0 stands where this value would: a little before the smallest."""
        if not self.log or self.values[0] > 0:
            return None
        low, high = self.values[1], self.values[-1]
        return low / max(high / low, 2) ** max(0.12, 1 / max(len(self.values) - 2, 1))

    def place(self, column: Array) -> Array:
        if not self.named:
            return column
        places = {name: float(i) for i, name in enumerate(self.values)}
        return np.array([places.get(value, np.nan) for value in column.tolist()])

    def along(self, canvas: Canvas, axes: Axes, side: str = "x") -> None:
        axis, spec = getattr(axes, f"{side}axis"), canvas.spec
        limits, kind = (spec.xlimits, spec.xscale) if side == "x" else (None, spec.yscale)
        if self.named and (limits or kind):
            raise InputError("An axis of names has no scale or limits. Remove them.")
        if self.named:
            self._mark_names(canvas, axes, axis)
            axes.set(**{f"{side}lim": (-0.5, len(self.values) - 0.5)})
            return
        set_scale = getattr(axes, f"set_{side}scale")
        if self.zero and not (limits and limits[0] > 0):
            first = self.values[1]
            set_scale("symlog", linthresh=first, linscale=0.9 * np.log10(first / self.zero))
            if side == "x":
                look: Look = {"size": "small", "color": ink(0.67), "ha": "center", "va": "center"}
                look["bbox"] = {"facecolor": paper(), "edgecolor": "none", "pad": 0}
                axes.text(first / 2, 0, "//", transform=axes.get_xaxis_transform(), **look)
        else:
            set_scale("log" if self.log and not (limits and limits[0] <= 0) else "linear")
        set_ticks(axis, self.values)
        scale = axis.get_transform()
        ends = View.around(scale.transform(np.array(self.values)), margin=rcParams["axes.xmargin"])
        axes.set(**{f"{side}lim": limits or scale.inverted().transform([ends.low, ends.high])})

    def _mark_names(self, canvas: Canvas, axes: Axes, axis: Axis) -> None:
        """Names wrap at spaces; where even a word is too wide for its place, they slant."""
        places = evenly(range(len(self.values)), _MOST_NAMES)
        values = [show(self.values[i]) for i in places]
        names = [canvas.name(value, literal(value)) for value in values]
        each = room(axes)[0] / len(names) - em() / 2 if axis is axes.xaxis else 8 * em()
        if any(width(word, "small") > each for name in names for word in name.split()):
            names = wrap_apart(names, 10 * em(), "small", 2 if len(names) < 12 else 1)
            axis.set_ticks(places, names, rotation=40, ha="right", rotation_mode="anchor")
        else:
            axis.set_ticks(places, wrap_apart(names, each, "small", 4))


@dataclass(frozen=True)
class View:
    """The values that are in view."""

    low: float
    high: float
    log: bool = False

    @classmethod
    def around(cls, values: Array, *, log: bool = False, margin: float = 0.06) -> "View":
        values = values[np.isfinite(values) & ((values > 0) | (not log))]
        low, high = (values.min(), values.max()) if len(values) else (float(log), 1.0)
        if log:
            factor = max((high / low) ** margin, 1.05)
            return cls(low / factor, high * factor, log)
        spare = margin * (high - low if high - low > 1e-9 * abs(high) else abs(high) or 1)
        return cls(low - spare, high + spare)

    @classmethod
    def given(cls, limits: Sequence[float], kind: str | None = None) -> "View":
        """Unless `kind` says, positive limits that are two decades apart ask for logarithms."""
        low, high = limits
        return cls(low, high, kind == "log" if kind else low > 0 and high >= 100 * low)

    def near(self, values: Array) -> Array:
        """Huge values brought near enough to be drawn, while still far out of sight."""
        reach = 1e3 * (self.high - self.low)
        return np.clip(values, self.low / 1e6 if self.log else self.low - reach, self.high + reach)

    def widened(self, below: float, above: float) -> "View":
        """By these shares of itself."""
        ends = np.log([self.low, self.high]) if self.log else np.array([self.low, self.high])
        ends = ends + np.ptp(ends) * np.array([-below, above])
        low, high = np.exp(ends) if self.log else ends
        return View(low, high, self.log)

    def up(self, axes: Axes) -> None:
        axes.set(yscale="log" if self.log else "linear", ylim=(self.low, self.high))
        set_ticks(axes.yaxis)


def signed_log(canvas: Canvas, axes: Axes, values: Array, small: float) -> None:
    """A vertical axis that is linear up to about `small`, so that 0 and both signs have a place."""
    linear = 10.0 ** np.floor(np.log10(small))
    low, high = np.nanmin(values), np.nanmax(values)
    axes.set_yscale("symlog", linthresh=linear, linscale=0.6)
    axes.set_ylim(min(1.5 * low, -linear / 4), max(1.5 * high, linear / 4))
    set_ticks(axes.yaxis)
    canvas.note(f"logarithmic scale beyond {'±' if low < 0 else ''}{number(linear)}")


@dataclass(frozen=True)
class Colours:
    view: View
    beyond: str  # at which ends some values are out of range

    @classmethod
    def of(cls, values: Array, limits: Sequence[float] | None, *, signed: bool) -> "Colours":
        """Without limits, for most of the values: the wild ones do not stretch it."""
        values = values[np.isfinite(values)]
        low, usual, high = np.quantile(values, [0, 0.75, 1])
        if limits:
            view = View.given(limits)
        elif signed:
            size = min(np.abs(values).max(), 2 * np.quantile(np.abs(values), 0.6)) or 1.0
            view = View(-size, size)
        elif 1e-9 * usual < low < usual / 10:
            view = View(low, min(high, 10 * usual), log=True)
        else:
            top = min(high, low + 2 * (usual - low)) if usual > low else high
            view = View.around(np.array([low, top]), margin=0 if top > low else 0.1)
        under, over = int(low < view.low), int(high > view.high)
        return cls(view, ("neither", "min", "max", "both")[under + 2 * over])

    @property
    def signed(self) -> bool:
        return self.view.low < 0 < self.view.high

    @property
    def look(self) -> Look:
        """If `signed`, blue below 0 and red above, fading to the background between."""
        low, high = self.view.low, self.view.high
        if self.signed:
            return {"cmap": "berlin" if is_dark() else "RdBu_r", "norm": TwoSlopeNorm(0, low, high)}
        norm = LogNorm if self.view.log else Normalize
        return {"cmap": rcParams["image.cmap"], "norm": norm(low, high)}

    def fill(self, axes: Axes, x: Array, y: Array, values: Array, steps: int) -> Artist:
        """Bands between level curves."""
        levels = self.look["norm"].inverse(np.linspace(0, 1, steps + 1))
        return axes.contourf(x, y, self.view.near(values), levels, extend="both", **self.look)

    def explain(self, panels: list[Axes], label: str) -> None:
        figure, scale = panels[0].figure, ScalarMappable(**self.look)
        bar = figure.colorbar(scale, ax=panels, extend=self.beyond, pad=0.02, aspect=22)
        tall = 72 * figure.bbox.height / figure.dpi
        bar.set_label(wrap(label, 0.8 * tall, "small"), size="small")
        set_ticks(bar.ax.yaxis)


def set_ticks(axis: Axis, values: Sequence[float] = ()) -> None:
    """Once the axis has its scale. `values` are those of its key."""
    axis.set_major_locator(RoundLocator(values))
    if axis.get_scale() in ("log", "symlog"):
        axis.set(major_formatter=number, minor_locator=NullLocator())


class RoundLocator(Locator):
    """A key's own values if they are few and round, and else as many round numbers as fit."""

    def __init__(self, values: Sequence[float]) -> None:
        self._values = list(values)

    def __call__(self) -> list[float]:
        axis: Any = self.axis
        low, high = sorted(axis.get_view_interval())
        scale, space = axis.get_transform(), axis.get_tick_space()
        whole = bool(self._values) and all(float(value).is_integer() for value in self._values)
        if whole and 1 < len(self._values) <= min(space, 14) and self._values[-1] < 1e4:
            ends, places = scale.transform([low, high]), scale.transform(self._values)
            if np.diff(places).min() * space > np.ptp(ends):
                return self._values
        most = int(np.clip((0.65 if axis.axis_name == "x" else 0.8) * space, 3, 9))
        if axis.get_scale() == "log":
            return log_ticks(low, high, most + 1)
        if axis.get_scale() == "symlog":  # with 0, and both signs
            first = scale.linthresh
            sizes = log_ticks(
                first, max(-low, high, first), most // 2 + 1 if low < -first else most
            )
            return sorted([0, *sizes, *(-size for size in sizes)])
        return list(MaxNLocator(most, steps=_STEPS, integer=whole).tick_values(low, high))


def log_ticks(low: float, high: float, most: int) -> list[float]:
    """Round numbers in the range: 1, 2 and 5 in each decade if there is room, else fewer."""
    if high < 5 * low:
        even = MaxNLocator(min(most, 5), steps=_STEPS).tick_values(low, high)
        return [float(f"{tick:.9g}") for tick in even if low <= tick <= high]
    powers = range(int(np.floor(np.log10(low))), int(np.ceil(np.log10(high))) + 1)
    sparser = [((1,), stride) for stride in range(1, len(powers) + 1)]
    for digits, stride in [((1, 2, 5), 1), ((1, 3), 1), *sparser]:
        ticks = [float(f"{d}e{power}") for power in powers if power % stride == 0 for d in digits]
        ticks = [tick for tick in ticks if low * 0.999 <= tick <= high * 1.001]
        if len(ticks) <= most:
            break
    return ticks


def _log_spaced(values: Array) -> bool:
    positive = values[values > 0]
    if len(positive) < 2 or values[0] < 0 or positive[-1] < 12 * positive[0]:
        return False
    if len(positive) == 2:
        return len(values) == 3
    return _unevenness(np.log(positive)) < _unevenness(positive)


def _unevenness(places: Array) -> float:
    """How far the places are from equal steps, as a share of their range."""
    return np.abs((places - places[0]) / np.ptp(places) - np.linspace(0, 1, len(places))).mean()
