"""From a run's list of figures to their files."""

import re
from collections.abc import Iterator, Sequence
from io import BytesIO
from pathlib import PurePath
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.mathtext import MathTextParser
from PIL import Image

from overfit.config.parsing import parse
from overfit.config.schema import Config, Figure
from overfit.core.errors import InputError, about
from overfit.core.table import Table
from overfit.engine.references import References
from overfit.report.figures.animation import as_gif, draw_animation, in_256_colours
from overfit.report.figures.canvas import Canvas, StyledFigure
from overfit.report.figures.contours import draw_contours
from overfit.report.figures.curve import draw_curve
from overfit.report.figures.fits import draw_fits
from overfit.report.figures.heatmap import draw_heatmap
from overfit.report.figures.series import last_epoch
from overfit.report.figures.style import settings_of, styled
from overfit.report.figures.text import literal
from overfit.report.figures.weights import draw_weights
from overfit.report.file_names import file_names
from overfit.results.results import TABLES, Results

_DRAW = {
    "curve": draw_curve,
    "heatmap": draw_heatmap,
    "fits": draw_fits,
    "weights": draw_weights,
    "contours": draw_contours,
}
_UNDATED: dict[str, dict[str, Any]] = {
    "svg": {"Date": None, "Creator": None},
    "pdf": {"CreationDate": None, "Creator": None, "Producer": None},
}
_NO_LAYOUT = {"figure.constrained_layout.use": False, "figure.autolayout": False}
_MAP_SIDE = 7  # two keys with so many values each are too many lines, and make a heat map


def draw_figures(results: Results) -> dict[str, bytes]:
    """Each figure's file name and contents, the main figure first."""
    canvases = list(drawn(results))
    names = file_names([canvas.spec for canvas in canvases])
    return {name: render(canvas, name) for name, canvas in zip(names, canvases, strict=True)}


def drawn(results: Results) -> Iterator[Canvas]:
    """The config's figures, or else those that the sweep calls for."""
    written = results.config.get("figures")
    for i, entry in enumerate(written or ()):
        with about(f"figures.{i}"):
            yield draw(results, parse(Figure, entry, f"figures.{i}"))
    for spec in _default_figures(results) if written is None else ():
        try:
            yield draw(results, spec)
        except InputError as error:
            # Nobody asked for a default figure, so one with nothing to show is left out.
            if error.key == "style":
                raise


def draw(results: Results, spec: Figure, axes: Sequence[Axes] = (), style: Any = None) -> Canvas:
    """The user's own axes keep the user's own settings, unless a `style` is asked for."""
    words = [results.config, spec, results.summary, results.weights.levels("term")]
    styles = results.config.get("style") or () if style is None else style
    settings = {} if axes and style is None else settings_of(styles, str(words))
    with styled(settings):
        figure: Any = axes[0].get_figure(root=True) if axes else StyledFigure(settings)
        canvas = Canvas(results, spec, figure, axes)
        (draw_animation if spec.animated else _DRAW[spec.type])(canvas)
        canvas.finish()
    return canvas


def render(canvas: Canvas, name: str) -> bytes:
    """The file of a figure that is ours, which keeps its layout from then on."""
    figure, suffix, file = canvas.figure, PurePath(name).suffix[1:], BytesIO()
    assert isinstance(figure, StyledFigure)
    with styled(figure.settings | _NO_LAYOUT):
        figure.set_layout_engine(None)  # it has run, and must not move the frames of a GIF
        if suffix == "gif":
            return as_gif(canvas)
        if suffix != "png":
            figure.savefig(file, format=suffix, metadata=_UNDATED[suffix])
            return file.getvalue()
        figure.savefig(plain := BytesIO(), format="png", pil_kwargs={"compress_level": 0})
    with Image.open(plain) as image:
        opaque = np.asarray(image)[..., 3].min() == 255
        (small,) = in_256_colours([image.convert("RGB")]) if opaque else [image]
        small.save(file, "png", dpi=image.info["dpi"])
    return file.getvalue()


def checked(results: Results, figures: Any, style: Any) -> Config:
    """Figures and a style that were written after the run, held to the same checks."""
    config = parse(Config, {"title": results.summary["title"], "figures": figures, "style": style})
    points = Table({name: results.curves[name] for name in results.axes})
    offered = {name: list(table) for name in TABLES if (table := getattr(results, name)).size}
    references = References(points, offered, results.candidates)
    references.fixed = results.with_keys(points).keys()
    references.words = [*results.weights.levels("term"), results.summary["target"]]
    references.words += [*results.summary["columns"], *results.summary["classes"]]
    check_looks(config)
    return config.model_copy(
        update={"figures": config.figures and references.figures(config.figures)}
    )


def check_looks(config: Config) -> None:
    """Refuse a style or mathematics that could not be drawn."""
    with styled(settings_of(config.style or ())):
        for i, spec in enumerate(config.figures or ()):
            texts = [config.title if spec.title is None else spec.title, spec.xlabel, spec.ylabel]
            texts += [*spec.names.values(), *(line.label for line in spec.lines)]
            texts += [area.label for area in spec.shade]
            for text in filter(None, texts if spec.math else ()):
                try:
                    MathTextParser("path").parse(literal(text, math=True))
                except ValueError as error:
                    cause = re.sub(r"(?s).*Exception: | *\(at char.*", "", str(error)).strip()
                    message = f"The mathematics in '{text}' cannot be read ({cause})."
                    fix = r"Correct it, and write \$ for a dollar sign."
                    raise InputError(f"{message} {fix}", f"figures.{i}") from None


def _default_figures(results: Results) -> list[Figure]:
    """The main one first."""
    x = results.longest_axis(results.curves)
    figures = _error_figures(results, x)
    # A single run of training has its fits beside the curve.
    if results.curves.varying(results.axes) != ["epoch"]:
        figures.append(Figure(type="fits"))
    # Weights always tell along a penalty; otherwise only when there is no fit to look at.
    network = results.config.get("model", {}).get("type") == "network"
    if not network and (x in ("lambda", "budget") or not results.fits.size):
        figures.append(Figure(type="weights"))
    return [*figures, Figure(type="contours")] if x == "budget" else figures


def _error_figures(results: Results, x: str | None) -> list[Figure]:
    # Without validation to stop it, training ends at the last epoch.
    curves, last = results.curves, {} if results.selection.size else last_epoch(results)
    keys = curves.varying(results.axes)
    if x is None:
        return [Figure(x=keys[0], by=keys[1:] or None)] if keys else []
    if x == "epoch" and len(keys) > 1:
        other = next(name for name in keys if name != "epoch")
        return [Figure(x=other, at=last), Figure(x=x, by=[other])]
    long = [name for name in keys if name != "epoch" and len(curves.levels(name)) >= _MAP_SIDE]
    short = [name for name in keys if name not in (x, "epoch", *long)]
    settled = results.selection.size and x in results.conditions
    by = [name for name in short if name in results.conditions or not settled]
    curve = Figure(x=x, by=by or None, at={} if x == "epoch" else last)
    if len(long) < 2 or any(curves.matches({name: None}).any() for name in long):
        return [curve]
    return [Figure(type="heatmap", at=last)] if by else [Figure(type="heatmap", at=last), curve]
