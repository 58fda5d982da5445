"""The look of figures: matplotlib's style sheets, and the pens and inks that follow from them."""

import logging
import re
import threading
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib import font_manager, rc_context, rc_params_from_file, rcParams, rcParamsDefault
from matplotlib.colors import to_rgb, to_rgba

from overfit.config.schema import is_style_file
from overfit.core.errors import InputError, suggest

Look = dict[str, Any]  # matplotlib's settings, or its keyword arguments
Colour = tuple[float, float, float, float]

_OURS = Path(__file__).parent
# The other settings can start programs, import modules or write elsewhere.
_STYLING = re.compile(
    r"(axes|font|grid|hatch|image|legend|lines|markers|mathtext|patch|scatter|[xy]tick|[xy]axis)\."
    r"|figure\.(?!hooks)|savefig\.(?!directory)|text\.(color|hinting|antialiased|kerning)"
    r"|(boxplot|contour|errorbar|hist|pcolor|pcolormesh)\.|path\.(?!effects)|svg\.hashsalt|\w+\.fonttype"
)
_MOST_PIXELS = 10_000
_LOCK = threading.RLock()  # matplotlib's settings are the whole process's

_LONG, _DOTS, _MIXED = (0, (4, 1.5)), (0, (1, 1.2)), (0, (5, 1.3, 1, 1.3))
_DASHES = ("-", _LONG, _MIXED, _DOTS, (0, (9, 1.5)), (0, (4, 1.2, 1, 1.2, 1, 1.2)))
_MARKERS = "os^DvPX<>p"
# Each quantity's place in the style's cycle of colours.
QUANTITIES = {"ein": 0, "eout": 1, "eval": 2, "variance": 3, "bias": 4, "eaug": 5, "nested": 6}
# Eout is the solid line, and so is the first formula or other column.
_OWN: dict[int, Look] = {
    0: {"dashes": _LONG, "marker": "s"},
    1: {"dashes": "-", "marker": "o"},
    6: {"dashes": _LONG},
    7: {"dashes": "-"},
}


def settings_of(styles: Sequence[str], text: str = "") -> Look:
    """Ours, with these styles on top, and with fonts for the letters of `text`."""
    settings: Look = {key: rcParamsDefault[key] for key in rcParamsDefault if key != "backend"}
    for name in (str(_OURS / "overfit.mplstyle"), *styles):
        settings |= _read(name, settings)
    for dpi in {settings["figure.dpi"], settings["savefig.dpi"]} - {"figure"}:
        if not all(100 <= dpi * inches <= _MOST_PIXELS for inches in settings["figure.figsize"]):
            sizes = f"A figure may have 100 to {_MOST_PIXELS:,} pixels a side"
            raise InputError(f"{sizes}. Change figure.figsize or the dpi.", "style")
    return settings | {"font.family": [*settings["font.family"], *fonts_for(frozenset(text))]}


@contextmanager
def styled(settings: Mapping[Any, Any]) -> Iterator[None]:
    """These settings over the user's, which come back afterwards."""
    with _LOCK, rc_context(dict(settings)), np.errstate(all="ignore"), warnings.catch_warnings():
        # A letter that no font has shows as a box, which is warning enough.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not")
        with _filtered("matplotlib.mathtext", lambda _: False):
            yield


def _read(name: str, before: Look) -> Look:
    """`matplotlib.style.use` would also fetch a URL, or import the package that a name has."""
    known: dict[str, Any] = {"default": rcParamsDefault, **matplotlib.style.library}
    if name in known:
        return {key: known[name][key] for key in known[name] if _STYLING.match(key)}
    if name != "slides" and not is_style_file(name):
        hint = suggest(name, ["slides", *matplotlib.style.available])
        raise InputError(f"'{name}' is no style, and no .mplstyle file. {hint}", "style")

    def refuse(record: logging.LogRecord) -> bool:
        raise ValueError(record.getMessage().strip().splitlines()[0])

    path = _OURS / "slides.mplstyle" if name == "slides" else Path(name)
    try:
        with _LOCK, _filtered("matplotlib", refuse):
            read: Any = rc_params_from_file(path, fail_on_error=True, use_default_template=False)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot use {name}: {error}. Correct the file.", "style") from None
    for key, value in dict.items(read):
        if not _STYLING.match(key) and value != before.get(key):
            raise InputError(f"{name} sets {key}, which is more than style. Remove it.", "style")
    return dict(read)


@contextmanager
def _filtered(logger: str, passes: Any) -> Iterator[None]:
    logging.getLogger(logger).addFilter(passes)
    try:
        yield
    finally:
        logging.getLogger(logger).removeFilter(passes)


@cache
def fonts_for(letters: frozenset[str]) -> list[str]:
    """Installed fonts for the letters that ours lacks. matplotlib falls back on them in turn."""
    installed = {font.name: font.fname for font in font_manager.fontManager.ttflist}
    missing = {ord(letter) for letter in letters if letter.isprintable()}
    found: list[str] = []
    missing -= font_manager.get_font(font_manager.findfont("DejaVu Sans")).get_charmap().keys()
    for name in sorted(installed, key=lambda name: ("Sans" not in name, name)):
        if missing and "lastresort" not in name.lower().replace(" ", ""):
            has = missing & font_manager.get_font(installed[name]).get_charmap().keys()
            missing, found = missing - has, [*found, name] if has else found
    return found


def ink(strength: float = 1.0) -> Colour:
    """The colour of text. Weakened, it is a grey that suits any background."""
    return to_rgba(rcParams["text.color"], strength)


def paper() -> Colour:
    return to_rgba(rcParams["axes.facecolor"])


def is_dark() -> bool:
    return sum(to_rgb(ink())) > 1.5


def thick(times: float) -> float:
    return times * rcParams["lines.linewidth"]


def large(times: float) -> float:
    return times * rcParams["lines.markersize"]


@dataclass(frozen=True)
class Pen:
    """Dashes and markers say again what colour says, for those who cannot see it."""

    colour: Colour
    dashes: Any = "-"
    marker: str = "o"

    @property
    def line(self) -> Look:
        # Dashes go on top, where a line that they coincide with shows through the gaps.
        zorder = 2 if self.dashes == "-" else 2.1
        return {"color": self.colour, "linestyle": self.dashes, "zorder": zorder}


def pen(index: int) -> Pen:
    colours = rcParams["axes.prop_cycle"].by_key().get("color", [ink()])
    colour = to_rgba(colours[index % len(colours)])
    return Pen(colour, _DASHES[index % len(_DASHES)], _MARKERS[index % len(_MARKERS)])


def grey_pen(index: int) -> Pen:
    return Pen(ink((0.67, 1)[index % 2]), (_DOTS, _MIXED, _LONG)[index % 3])


def quantity_pens(uses: Mapping[str, Sequence[str]]) -> dict[str, Pen]:
    """For formulas, given what each uses. A quantity keeps its pen, even as sqrt(ein)."""
    places: dict[str, int] = {}
    for text in sorted(uses, key=lambda text: text not in QUANTITIES):
        own = [QUANTITIES[name] for name in uses[text] if name in QUANTITIES]
        wishes = [*(own if len(uses[text]) == 1 else []), 7, 6, 5, 4, 3, *range(8, 8 + len(uses))]
        places[text] = next(place for place in wishes if place not in places.values())
    pens = {text: replace(pen(i), **_OWN.get(i, {})) for text, i in places.items()}
    return pens | {"noise": grey_pen(0)}
