"""What the user lays over a panel: reference lines, and shaded areas."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from overfit.core.batch import Array
from overfit.core.errors import InputError
from overfit.core.table import Table
from overfit.report.figures.canvas import Canvas
from overfit.report.figures.scales import View
from overfit.report.figures.style import QUANTITIES, Colour, Look, grey_pen, pen, thick
from overfit.report.figures.text import em, in_panel, room, width

_SHADES = (6, 5, 2, 7)  # places in the cycle of colours


@dataclass(frozen=True)
class Track:
    """The rows of one curve of a panel, in which formulas are evaluated."""

    x: Array
    rows: Table
    y: Array | None = None  # what a variant's name stands for in `shade`
    colour: Colour | None = None


def heights(canvas: Canvas, tracks: Sequence[Track], drawn: Sequence[str]) -> Array:
    """All that the overlays reach, to be kept in view. The curves `drawn` see to themselves."""
    texts = [line.y for line in canvas.spec.lines if line.y]
    texts += [side for shade in canvas.spec.shade for side in shade.between]
    formulas = [
        text for text in texts if text not in (*drawn, *canvas.results.curves.levels("variant"))
    ]
    values = [canvas.results.measure(text, track.rows) for text in formulas for track in tracks]
    return np.concatenate([[], *values])


def draw_overlays(canvas: Canvas, axes: Axes, tracks: Sequence[Track]) -> None:
    canvas.key.update(reference_lines(canvas, axes, tracks))
    shade(canvas, axes, tracks)


def reference_lines(canvas: Canvas, axes: Axes, tracks: Sequence[Track]) -> dict[str, Line2D]:
    """Returns those yet to be named. A formula that differs by track has a line in each colour."""
    named = {}
    for i, reference in enumerate(canvas.spec.lines):
        text = reference.y or reference.x or ""
        label = canvas.name(text) if reference.label is None else canvas.words(reference.label)
        found: dict[bytes, tuple[Track, Array]] = {}
        for track in tracks:
            values = canvas.results.measure(text, track.rows)
            distinct = np.unique(values[np.isfinite(values)])
            if reference.x and len(distinct) > 1:
                raise InputError(f"'{text}' changes along the curve. Give the line a fixed `x`.")
            if len(distinct) == 1:
                found.setdefault(distinct.tobytes(), (track, distinct))
            elif len(distinct) and np.isfinite(track.x).any():
                found.setdefault(distinct.tobytes(), (track, values))
        if not found:
            raise InputError(f"This run has no values of {text}. Choose another line.")
        for track, values in found.values():
            look: Look = grey_pen(i).line | {"linewidth": thick(0.67), "label": label}
            own = look | {"color": track.colour} if track.colour and len(found) > 1 else look
            if reference.x:
                line = axes.axvline(values[0], **own)
                if not canvas.spec.xlimits:
                    _bring_into_view(axes, values[0])
            elif len(values) == 1:
                line = axes.axhline(values[0], **own)
            else:
                (line,) = axes.plot(track.x, _in_reach(axes, values), **own)
        if label and (reference.x or len(found) > 1):
            canvas.explain(label, Line2D([], [], **look))
        elif label:
            named[label] = line
    return named


def _bring_into_view(axes: Axes, x: float) -> None:
    scale = axes.xaxis.get_transform()
    low, high, place = scale.transform(np.array([*axes.get_xlim(), x]))
    if not low <= place <= high and (x > 0 or axes.get_xscale() != "log"):
        view = View.around(np.array([low, high, place]), margin=0.025)
        axes.set_xlim(*scale.inverted().transform(np.array([view.low, view.high])))


def shade(canvas: Canvas, axes: Axes, tracks: Sequence[Track]) -> None:
    """An area is named inside itself where there is room, and otherwise in the key."""
    variants = canvas.results.curves.levels("variant")
    for i, area in enumerate(canvas.spec.shade):
        place = QUANTITIES.get(area.label or "", _SHADES[i % len(_SHADES)])
        colour = (grey_pen(0) if area.label == "noise" else pen(place)).colour
        label = canvas.words(area.label or "")
        own = {side: _of_variant(tracks, side) for side in area.between if side in variants}
        for track in [max(own.values(), key=lambda one: len(one.x))] if own else tracks:
            sides = (_side(canvas, side, track, own.get(side)) for side in area.between)
            low, high = (_in_reach(axes, values) for values in sides)
            patch = axes.fill_between(track.x, low, high, color=colour, alpha=0.2, lw=0, zorder=0.8)
            if label and not _name_inside(axes, label, track.x, low, high):
                canvas.explain(label, patch)


def _of_variant(tracks: Sequence[Track], variant: str) -> Track:
    for track in tracks:
        if track.y is not None and track.rows.levels("variant") == [variant]:
            return track
    raise InputError(f"A panel has no curve of '{variant}'. Shade between curves of one panel.")


def _side(canvas: Canvas, text: str, track: Track, other: Track | None) -> Array:
    """The heights of a formula, or of another variant's curve, at this track's x."""
    if other is None or other.y is None:
        return canvas.results.measure(text, track.rows)
    if len(other.y) == 1:
        return np.full(len(track.x), other.y[0])
    order = np.argsort(other.x)
    return np.interp(track.x, other.x[order], other.y[order], left=np.nan, right=np.nan)


def _in_reach(axes: Axes, values: Array) -> Array:
    return View(*axes.get_ylim(), axes.get_yscale() == "log").near(values)


def _name_inside(axes: Axes, label: str, x: Array, low: Array, high: Array) -> bool:
    """Where the tallest box of the label's width fits between the two sides and clear of lines."""
    across, (wide, tall) = np.linspace(0, 1, 101), room(axes)
    sides = [Line2D(x, y, transform=axes.transData, axes=axes) for y in (low, high)]
    points = [own for line in (*sides, *axes.lines) if len(own := in_panel(line)) > 1]
    steps = int(100 * (width(label, "medium") + em()) / wide) + 2
    if min(len(in_panel(side)) for side in sides) < 2 or steps > 100:
        return False
    levels = np.clip([np.interp(across, p[:, 0], p[:, 1], np.nan, np.nan) for p in points], 0, 1)
    inside = np.sort(np.clip(levels, levels[:2].min(0), levels[:2].max(0)), axis=0)
    windows = np.lib.stride_tricks.sliding_window_view(inside, steps, axis=1)
    floors, ceilings = windows[:-1].max(-1), windows[1:].min(-1)
    gaps = np.nan_to_num(ceilings - floors)
    best = np.unravel_index(gaps.argmax(), gaps.shape)
    if fits := bool(gaps[best] * tall > 1.3 * em()):
        middle = across[best[1] + steps // 2], floors[best] + gaps[best] / 2
        axes.text(*middle, label, transform=axes.transAxes, ha="center", va="center")
    return fits
