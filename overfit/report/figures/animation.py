"""A figure that moves: a marker on the curve, and beside it the hypothesis at that point."""

from dataclasses import replace
from functools import partial
from io import BytesIO
from typing import Any

import numpy as np
from PIL import Image

from overfit.core.batch import Array
from overfit.core.errors import InputError
from overfit.core.table import Table
from overfit.report.figures.canvas import Canvas
from overfit.report.figures.curve import draw_panels
from overfit.report.figures.fits import fit_painter, saved_fits
from overfit.report.figures.hypotheses import Hypothesis, SavedPoints
from overfit.report.figures.series import Curve, find_series, last_epoch
from overfit.report.figures.style import ink, large, paper, thick
from overfit.report.figures.text import mend_mathematics
from overfit.report.figures.weights import bar_painter, largest_terms, saved_weights
from overfit.report.numbers import evenly

_MOST_FRAMES = 40
_MOST_BARS = 12
_DURATION = 6000  # milliseconds, without the pause on the last frame
_PAUSE = 1500


def draw_animation(canvas: Canvas) -> None:
    """It is left at the best point."""
    results, spec = canvas.results, canvas.spec
    trial = find_series(replace(_sides(canvas)[0], notes=[]))
    # Along another key the fits are those at the end of training, so the curve must be too.
    if trial.key not in (None, "epoch") and not trial.from_selection and "epoch" not in spec.apart:
        canvas = replace(canvas, spec=spec.model_copy(update={"at": last_epoch(results) | spec.at}))
    left, right = _sides(canvas)
    series = find_series(left)
    if not series.one_unit:
        raise InputError("A GIF has one vertical axis. Give `limits`, or `y` in one unit.")
    fits = spec.type == "fits" or (spec.type == "curve" and results.fits.size)
    saved, column = (saved_fits(right), "") if fits else saved_weights(right)
    points = saved.thinned(_path(canvas, saved, series.key), _MOST_FRAMES)
    shown, (axes, side) = saved.named(points), canvas.beside(1, 1.1)
    # Of several panels, the one that the marker is in.
    panel = max(series.panels, key=lambda own: len(_places(canvas, own[1], shown[0])))
    draw_panels(left, replace(series, panels=[panel]), [axes])
    if fits:
        paint = fit_painter(right, [side], shown, brief=True)
    else:
        rows = saved.rows_of(points)
        terms, every = largest_terms(canvas, rows, column, _MOST_BARS), len(rows.levels("term"))
        canvas.note(f"the {len(terms)} largest of {every:,} weights" if len(terms) < every else "")
        shown = [replace(h, rows=h.rows.take(np.isin(h.rows["term"], terms))) for h in shown]
        paint = bar_painter(right, shown, column, shared=True)
    rule = axes.axvline(np.nan, color=ink(0.5), linewidth=thick(0.5))
    (dots,) = axes.plot([], [], "o", ms=large(1.7), color=ink(), mec=paper(), zorder=5, label="now")

    def show(one: Hypothesis) -> None:
        places = _places(canvas, panel[1], one)
        dots.set_data(places.T)
        rule.set_xdata([places[0, 0] if len(places) else np.nan] * 2)
        side.clear()
        paint(side, one)

    canvas.frames.extend(partial(show, one) for one in shown)
    show(shown[results.lowest(points)])


def as_gif(canvas: Canvas) -> bytes:
    images = []
    for show in canvas.frames:
        show()
        mend_mathematics(canvas.figure)
        canvas.figure.canvas.draw()
        pixels = np.asarray(canvas.figure.canvas.buffer_rgba())  # type: ignore[attr-defined]
        images.append(Image.fromarray(pixels).convert("RGB"))
    first, *others = in_256_colours(images)
    durations = [min(_DURATION // len(images), _PAUSE)] * len(others) + [_PAUSE]
    options: Any = {"save_all": True, "append_images": others, "duration": durations, "loop": 0}
    first.save(file := BytesIO(), "gif", **options)
    return file.getvalue()


def in_256_colours(images: list[Image.Image]) -> list[Image.Image]:
    """The eye does not tell them from all. With one palette, a GIF stores only what moves."""
    sample = np.vstack([np.asarray(image)[::2, ::2] for image in evenly(images, 3)])
    look: Any = {"dither": Image.Dither.NONE, "method": Image.Quantize.MAXCOVERAGE}
    look["palette"] = Image.fromarray(sample).quantize(**look)
    # Each colour becomes the mean of the pixels that it stands for, so backgrounds stay exact.
    places = np.asarray(Image.fromarray(sample).quantize(**look)).ravel()
    counts, palette = np.bincount(places), np.reshape(look["palette"].getpalette(), (-1, 3))
    sums = np.column_stack([np.bincount(places, sample[..., i].ravel()) for i in range(3)])
    palette[np.flatnonzero(counts)] = (sums[counts > 0] / counts[counts > 0, None]).round()
    for image in (reduced := [image.quantize(**look) for image in images]):
        image.putpalette(palette.ravel().tolist())
    return reduced


def _sides(canvas: Canvas) -> tuple[Canvas, Canvas]:
    """The curve's and the hypothesis's. The keys of the entry go to the one that `type` names."""
    spec = canvas.spec
    other = canvas.aside(x=spec.x, by=spec.by, at={n: v for n, v in spec.at.items() if n != "term"})
    return (canvas, other) if spec.type == "curve" else (other, canvas)


def _places(canvas: Canvas, curves: list[Curve], one: Hypothesis) -> Array:
    """Where the curves pass through this point of the sweep, (curves, 2)."""
    swept = canvas.results.swept
    at = {name: swept(one.point).row(0)[name] for name in canvas.results.axes}
    return np.vstack([np.c_[curve.x, curve.y][swept(curve.rows).matches(at)] for curve in curves])


def _path(canvas: Canvas, saved: SavedPoints, key: str | None) -> Table:
    """The saved points along the key, of the variant that has most of them."""
    points = saved.allowed()
    key = key or canvas.results.longest_axis(points)
    if not key or not points.has_numbers(key) or not points.varying([key]):
        raise InputError("A GIF moves along a number, such as λ or the epoch. Sweep one, as `x`.")
    points = points.take(np.isfinite(points[key]))
    variants = [own for _, own in points.split(points.varying(["variant"]))]
    return saved.along(max(variants, key=lambda own: own.size), key)
