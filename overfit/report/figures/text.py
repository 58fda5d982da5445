"""Text for matplotlib: our symbols, the user's words as typed, wrapped to fit and set in place."""

import re
from collections.abc import Mapping
from functools import lru_cache
from itertools import product
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.text import Annotation, Text
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Bbox

from overfit.core.batch import Array
from overfit.report.figures.style import Colour, Look, fonts_for, large, thick

_SYMBOL = re.compile(r"\b([A-Z])_([a-z]+)\b")
# What must stay on one line: an escaped dollar sign, mathematics, or else one character.
_ATOM = re.compile(r"\\\$|\$[^$]*\$|.")
_WORD = re.compile(r"(?:\\\$|\$[^$]*\$| = |[^ ])+")
_CONTROL = re.compile(r"[\x00-\x1f\x7f\ud800-\udfff]")
_POWER = re.compile(r"\^([0-9]+)(?![0-9.])")
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
# Around a point, in units of the distance at which a text just clears its mark.
_SHIFTS: list[tuple[float, float]] = sorted(
    product((0, 0.3, -0.3, 0.6, -0.6, 1, -1), (1, -1, 1.3, -1.3, 1.7, -1.7)),
    key=lambda shift: abs(shift[0]) + 2 * abs(shift[1]),
)
_SHIFTS += [(1, 0), (-1, 0)]


def literal(text: str, *, math: bool = False) -> str:
    """The user's words. Unless `math`, they are safe from matplotlib's reading of $...$."""
    text = _CONTROL.sub(" ", text)
    return text if math else text.replace("$", r"\$")


def notation(text: str) -> str:
    """Our own words, in which E_out and its kin get real subscripts."""
    return _SYMBOL.sub(r"$\1_\\mathrm{\2}$", literal(text))


def mend_mathematics(figure: Figure) -> None:
    """A line with mathematics uses only its first font, so that must have the rarest letters."""
    for text in figure.findobj(Text):
        if "$" in text.get_text() and (fonts := fonts_for(frozenset(text.get_text()))):
            text.set_fontfamily(list(dict.fromkeys([*fonts, *text.get_fontfamily()])))


def powers(term: str) -> str:
    """The name of a weight, with x^2 as x²."""
    return _POWER.sub(lambda power: power[1].translate(_SUPERSCRIPTS), term)


def number(value: float, _place: int | None = None) -> str:
    """Three digits, and a power of ten where that is shorter. Counts are given in full."""
    rounded = round(value) if 100 <= abs(value) < 1e5 else f"{value + 0.0:.3g}"
    digits, _, power = str(rounded).partition("e")
    if power:
        digits = f"{digits}×".removeprefix("1×") + "10" + str(int(power)).translate(_SUPERSCRIPTS)
    return digits.replace("-", "−")


def room(axes: Axes) -> Array:
    """A panel's width and height. Lengths are in points; before the layout, this is a guess."""
    return np.array(axes.bbox.size) * 72 / axes.figure.dpi


def em(size: Any = "medium") -> float:
    return FontProperties(size=size).get_size_in_points()


def width(text: str, size: Any) -> float:
    """Of the longest line."""
    font, lines = FontProperties(size=size), text.split("\n")
    return max(sum(_advance(atom, font) for atom in _ATOM.findall(line)) for line in lines)


@lru_cache(maxsize=4096)
def _advance(atom: str, font: FontProperties) -> float:
    # Measured between two bars, since a space or an accent has no ink of its own.
    measure = text_to_path.get_text_width_height_descent
    return measure(f"|{atom}|", font, len(atom) > 1)[0] - measure("||", font, False)[0]


def wrap(text: str, wide: float, size: Any, most: int = 4) -> str:
    """At most so many lines. Names often differ at their ends, so a long one loses its middle."""
    if width(text, size) <= wide:
        return text
    head, comma, tail = text.rpartition(", ")
    if most > 1 and comma and "$" not in text and width(f"{head},\n{tail}", size) <= wide:
        return f"{head},\n{tail}"
    lines = [""]
    for word in _WORD.findall(text):
        if lines[-1] and width(f"{lines[-1]} {word}", size) > wide:
            lines.append("")
        elif lines[-1]:
            lines[-1] += " "
        for atom in _ATOM.findall(word):
            if lines[-1] and width(lines[-1] + atom, size) > wide:
                lines.append("")
            lines[-1] += atom
    if len(lines) > most:
        atoms = _ATOM.findall(text if most == 1 else " ".join(lines[most - 1 :]))
        half = max(1, int(len(atoms) * wide / width("".join(atoms), size) / 2))
        lines[most - 1 :] = ["".join([*atoms[:half], "…", *atoms[-half:]])]
    return "\n".join(lines)


def wrap_apart(texts: list[str], wide: float, size: Any, most: int) -> list[str]:
    """As `wrap`, in as much more width as it takes for different names to stay different."""
    wrapped = [wrap(text, wide, size, most) for text in texts]
    alike = len(set(wrapped)) < len(set(texts))
    return wrap_apart(texts, 1.2 * wide, size, most) if alike else wrapped


def in_panel(line: Line2D) -> Array:
    """Its points from left to right, (points, 2), where the panel is the unit square."""
    assert line.axes
    points = (line.get_transform() - line.axes.transAxes).transform(line.get_xydata())
    points = points[np.isfinite(points).all(1) & (np.abs(points[:, 0] - 0.5) < 0.501)]
    return points[np.argsort(points[:, 0])]


def name_ends(axes: Axes, lines: Mapping[str, Line2D], *, left: bool = False) -> list[Annotation]:
    """Names beside the panel, each with a thread to where its line was last seen."""
    wide, high = room(axes)
    size = "medium" if len(lines) <= 6 and wide > 28 * em() else "small"
    most = int(np.clip(high // (1.35 * em(size) * max(len(lines), 1)), 1, 3))
    texts = wrap_apart(list(lines), min(14 * em(), 0.33 * wide), size, most)
    edge, side, names = (0, -1, []) if left else (1, 1, [])
    for text, line in zip(texts, lines.values(), strict=True):
        points = in_panel(line)[::side]
        seen = points[np.abs(points[:, 1] - 0.5) <= 0.5]
        arrow = " ↑" if points[-1, 1] > 1 else " ↓" if points[-1, 1] < 0 else ""
        end = seen[-1, 0] if arrow and len(seen) else edge, np.clip(points[-1, 1], 0, 1)
        thread: Look = {"arrowstyle": "-", "color": line.get_color(), "linewidth": thick(0.3)}
        look: Look = {"color": line.get_color(), "size": size, "va": "center"}
        look |= {"arrowprops": thread | {"relpos": (1 - edge, 0.5), "patchA": None, "shrinkB": 0}}
        look |= {"xycoords": "axes fraction", "textcoords": ("offset points", "axes fraction")}
        ha = "right" if left else "left"
        names.append(axes.annotate(text + arrow, end, (side * em(), 0.5), ha=ha, **look))
    if left and names:
        taken = max(width(name.get_text(), size) for name in names) + 1.5 * em()
        axes.spines["left"].set_position(("outward", taken))
    return names


def space_names(axes: Axes, names: list[Annotation]) -> None:
    """Once the panel has its height: each name as near its line's end as the others allow."""
    names = sorted(names, key=lambda name: name.xy[1])
    lines = np.array([name.get_text().count("\n") + 1.1 for name in names])
    sizes = 1.2 * lines * [em(name.get_fontsize()) for name in names] / room(axes)[1]
    for name, y in zip(names, spread_out(np.array([n.xy[1] for n in names]), sizes), strict=True):
        name.set_y(y)


def spread_out(wanted: Array, sizes: Array) -> Array:
    """The centres nearest to `wanted`, which rise, at which boxes in [0, 1] do not overlap."""
    packed = sizes.cumsum() - sizes / 2
    # With the packed positions taken off, "no overlap" means "never falling". Meet halfway
    # between pushing every box up and pushing every box down.
    slack = wanted - packed
    halfway = (np.maximum.accumulate(slack) + np.minimum.accumulate(slack[::-1])[::-1]) / 2
    return packed + np.clip(halfway, 0, max(0, 1 - sizes.sum()))


def write_near(axes: Axes, text: str, at: tuple[float, float], colour: Colour) -> None:
    """Once the panel is laid out: beside a point, if no line, mark or text is in the way."""
    pixels = axes.figure.dpi / 72
    look: Look = {"color": colour, "size": "small", "ha": "center", "va": "center"}
    note = axes.annotate(text, at, (0, 0), textcoords="offset points", in_layout=False, **look)
    box = note.get_window_extent()
    texts = [other.get_window_extent().padded(pixels) for other in axes.texts if other is not note]
    for shift in np.array(_SHIFTS) * (np.array(box.size) / 2 + large(2) * pixels):
        moved = box.translated(*shift)
        clear = axes.bbox.count_contains(moved.corners()) == 4 and not moved.count_overlaps(texts)
        if clear and not any(_crosses(line, moved, pixels) for line in axes.lines):
            note.set_position(tuple(shift / pixels))
            return
    note.remove()


def _crosses(line: Line2D, box: Bbox, pixels: float) -> bool:
    path = line.get_transform().transform_path(line.get_path())
    if line.get_linestyle() == "None":
        return box.padded(line.get_markersize() / 2.2 * pixels).count_contains(path.vertices) > 0
    return path.intersects_bbox(box.padded(thick(0.7) * pixels), filled=False)
