"""The `weights` figure: paths along a key, bars for each term, or sizes in falling order."""

from collections import defaultdict

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D

from overfit.core.batch import Array
from overfit.core.errors import InputError
from overfit.core.table import Table
from overfit.report.figures.canvas import Canvas
from overfit.report.figures.fits import Painter
from overfit.report.figures.hypotheses import Hypothesis, SavedPoints
from overfit.report.figures.overlays import Track, draw_overlays
from overfit.report.figures.scales import Scale, View, signed_log
from overfit.report.figures.series import key_behind, positions
from overfit.report.figures.style import Look, ink, paper, pen, thick
from overfit.report.figures.text import em, in_panel, number, room, width, wrap_apart
from overfit.report.numbers import evenly

_MOST_BARS = 24
_SHORTEST_PATH = 5
_MOST_PANELS = 4
_MOST_PATHS = 500
_WILD = 50  # times the usual size of a weight, beyond which the axis turns logarithmic


def draw_weights(canvas: Canvas) -> None:
    saved, column = saved_weights(canvas)
    if x := _path_axis(canvas, saved.allowed()):
        _draw_paths(canvas, saved, x, column)
    else:
        shown = saved.few()
        many = max(one.rows.size for one in shown) > _MOST_BARS
        (_draw_sizes if many else _draw_bars)(canvas, shown, column)


def saved_weights(canvas: Canvas) -> tuple[SavedPoints, str]:
    """With the column to draw. Scaled weights can be compared, and a bias is not one of them."""
    results, spec, table = canvas.results, canvas.spec, canvas.results.weights
    if not table.size:
        raise InputError("This model has no weights to draw. Draw a `curve` or `fits`.")
    named = "term" in spec.at
    if named and not (table := table.take(table.matches_any("term", spec.at["term"]))).size:
        known = ", ".join(results.weights.levels("term")[:12])
        raise InputError(f"No weight has the term {spec.at['term']}. Use one of: {known}.")
    saved = SavedPoints(canvas, table)
    rows = saved.rows_of(saved.allowed())
    if spec.y and not np.isfinite(results.measure(spec.y[0], rows)).any():
        raise InputError(f"This run has no values of {spec.y[0]}. Choose another `y`.")
    rows = rows.take(~_biases(rows) & np.isfinite(rows["weight"]))
    scaled = rows.has_numbers("weight_scaled") and np.isfinite(rows["weight_scaled"]).all()
    if rows.size and not named and (scaled or len(results.summary["classes"]) > 2):
        saved = SavedPoints(canvas, table.take(~_biases(table)))
    return saved, spec.y[0] if spec.y else "weight_scaled" if scaled else "weight"


def largest_terms(canvas: Canvas, rows: Table, column: str, most: int) -> list[str]:
    """Those of these rows of the weights that are largest on the whole, in the model's order."""
    values = np.abs(canvas.results.measure(column, rows))
    sizes = {term: np.nansum(values[own]) for (term,), own in rows.groups(["term"]).items()}
    largest = sorted(sizes, key=lambda term: -sizes[term])[:most]
    return [term for term in sizes if term in largest]


def bar_painter(canvas: Canvas, shown: list[Hypothesis], column: str, *, shared: bool) -> Painter:
    """The numbers stand in a column at the right, so the bars need no axis."""
    spec, terms = canvas.spec, _terms(shown)
    if "log" in (spec.xscale, spec.yscale):
        raise InputError("Bars have no scale. Remove it, or give a numeric `x` for paths.")
    names = wrap_apart([canvas.term(term) for term in terms], 14 * em(), "small", 1)
    everything = np.concatenate([canvas.results.measure(column, one.rows) for one in shown])

    def paint(axes: Axes, one: Hypothesis) -> None:
        places = np.array([terms.index(term) for term in one.rows["term"]])
        values = canvas.results.measure(column, one.rows)
        axes.barh(places, values, 0.7, color=[pen(int(value < 0)).colour for value in values])
        axes.axvline(0, color=ink(0.67), linewidth=thick(0.33))
        _mark_zeros(canvas, axes, "exactly 0", values[values == 0], places[values == 0])
        look: Look = {"transform": axes.get_yaxis_transform(), "ha": "right", "va": "center"}
        for place, value in zip(places, values, strict=True):
            axes.text(0.97, place, number(value), size="small", c=ink(1 if value else 0.67), **look)
        reach = everything if shared else values
        taken = max(width(number(value), "small") for value in reach) + 2 * em()
        view = View.around(np.r_[0, spec.xlimits or spec.limits or reach])
        right = view.low + (view.high - view.low) / max(0.4, 1 - 1.2 * taken / room(axes)[0])
        axes.set(xlim=(view.low, right), xticks=[], ylim=(len(terms) - 0.4, -0.6))
        axes.set_yticks(range(len(terms)), names)
        axes.set_facecolor(ink(0.05))
        axes.grid(False)
        axes.spines[:].set_visible(False)
        axes.tick_params(left=False)
        canvas.label(axes, canvas.axis_name(column), "", one.name, outer=True)
        draw_overlays(canvas, axes, [Track(values, one.point)])

    return paint


def _path_axis(canvas: Canvas, points: Table) -> str | None:
    """A network's weights have no names worth following, so they get paths only on request."""
    results, spec = canvas.results, canvas.spec
    if spec.x:
        return spec.x if Table(x=positions(results, spec.x, points)).has_numbers("x") else None
    x = results.longest_axis(points, [*(spec.by or ()), *spec.at])
    network = results.config.get("model", {}).get("type") == "network"
    return x if x and not network and len(points.levels(x)) >= _SHORTEST_PATH else None


def _draw_bars(canvas: Canvas, shown: list[Hypothesis], column: str) -> None:
    """Panels share a scale, unless one would make the others' bars too short to see."""
    sizes = [np.nanmax(abs(canvas.results.measure(column, one.rows)), initial=0) for one in shown]
    shared = bool(canvas.spec.limits) or max(sizes) <= 12 * min(filter(None, sizes), default=0)
    canvas.note("" if shared or len(shown) == 1 else "each panel has its own scale")
    panels = canvas.panels(len(shown), share_y=True, tall=len(_terms(shown)))
    paint = bar_painter(canvas, shown, column, shared=shared)
    for axes, one in zip(panels, shown, strict=True):
        paint(axes, one)


def _terms(shown: list[Hypothesis]) -> list[str]:
    return list(dict.fromkeys(term for one in shown for term in one.rows["term"]))


def _biases(rows: Table) -> Array:
    """A mask. Among many classes each has its own, as in `1 → setosa`."""
    return np.array([str(term).partition(" → ")[0] == "1" for term in rows["term"]], bool)


def _mark_zeros(canvas: Canvas, axes: Axes, meaning: str, x: Array, y: Array) -> None:
    if len(x):
        canvas.explain(meaning, *axes.plot(x, y, "o", mfc=paper(), mec=ink(), zorder=3))


def _set_height(canvas: Canvas, axes: Axes, values: Array, small: float, *, wild: bool) -> None:
    spec = canvas.spec
    if spec.limits:
        View.given(spec.limits, spec.yscale or "linear").up(axes)
    elif spec.yscale == "log" or (wild and not spec.yscale):
        signed_log(canvas, axes, values, small)
    else:
        View.around(np.r_[0, values]).up(axes)


def _draw_sizes(canvas: Canvas, shown: list[Hypothesis], column: str) -> None:
    (axes,) = canvas.panels(1)
    sizes = [np.sort(np.abs(canvas.results.measure(column, one.rows)))[::-1] for one in shown]
    values, ranks = np.concatenate(sizes), np.arange(max(map(len, sizes))) + 1
    nonzero = values[np.isfinite(values) & (values > 0)]
    top = nonzero.max() if len(nonzero) else 1.0
    _set_height(canvas, axes, values, top / 100, wild=top > 15 * np.median(np.r_[nonzero, top]))
    Scale.of(ranks, canvas.spec.xscale or "linear").along(canvas, axes)
    for i, (one, own) in enumerate(zip(shown, sizes, strict=True)):
        name, zeros = one.name or "weights", np.count_nonzero(own == 0)
        name += f" ({zeros} of {len(own)} are 0)" if zeros else ""
        look: Look = pen(i).line | {"marker": pen(i).marker if len(own) <= 100 else ""}
        canvas.explain(name, *axes.plot(ranks[: len(own)], own, label=name, **look))
    canvas.label(axes, "Weights, from the largest to the smallest", f"|{canvas.name(column)}|")
    draw_overlays(canvas, axes, [Track(ranks, one.point) for one in shown])


def _draw_paths(canvas: Canvas, saved: SavedPoints, x: str, column: str) -> None:
    results, points = canvas.results, saved.allowed()
    points = points.take(np.isfinite(positions(results, x, points)))
    key = key_behind(results, x, points, canvas.spec.by or ())
    by = [name for name in points.varying(["variant", *canvas.spec.apart]) if name != key]
    groups = [(at, own) for at, own in points.split(by) if own.size > 1] or points.split(by)
    groups = evenly(groups, _MOST_PANELS)
    keys = [key or results.longest_axis(own) or results.summary["ranked_by"] for _, own in groups]
    tracks = [saved.along(own, along) for (_, own), along in zip(groups, keys, strict=True)]
    paths = [_paths(canvas, saved, track, column) for track in tracks]
    panels, every = canvas.panels(len(groups)), Table.concatenate(tracks)
    fixed = [n for n in results.axes if n not in (key, *by) and len(every.levels(n)) == 1]
    canvas.note(canvas.describe({name: every.levels(name)[0] for name in fixed}, renamed=False))
    rows, most = saved.rows_of(every), int(np.clip(room(panels[0])[1] // (1.15 * em()), 4, 14))
    rows = rows if any("1" in own for own in paths) else rows.take(rows["term"] != "1")
    named = largest_terms(canvas, rows, column, most)
    # Weights at λ = 0, or of a column in small units, may be far larger than the rest.
    values = np.concatenate([path for own in paths for path in own.values()])
    sizes = [np.abs(path[np.abs(path) > 0]) for own in paths for path in own.values()]
    medians = [np.median(size) for size in sizes if len(size)] or [1.0]
    # Scaled weights are in one unit, and the large ones should stand out.
    usual = max(medians) if column == "weight_scaled" else np.median(medians)
    wild = np.nanmax(np.abs(values), initial=0) >= _WILD * usual
    for axes, (at, _), track, own in zip(panels, groups, tracks, paths, strict=True):
        places = positions(results, x, track)
        Scale.of(places, canvas.spec.xscale).along(canvas, axes)
        _set_height(canvas, axes, values, usual, wild=wild)
        _draw_panel(canvas, axes, places, own, named, crowded=len(panels) > 1)
        if (chosen := results.chosen(track)).sum() == 1:
            line = axes.axvline(places[chosen][0], color=ink(), linewidth=thick(0.5), linestyle=":")
            canvas.explain("validation's choice", line)
        labels = canvas.axis_name(x), canvas.axis_name(column)
        canvas.label(axes, *labels, canvas.describe(at), outer=True)
        draw_overlays(canvas, axes, [Track(places, track)])


def _paths(canvas: Canvas, saved: SavedPoints, track: Table, column: str) -> dict[str, Array]:
    """By term; NaN where a model lacks it. The bias is on another scale, and comes if asked for."""
    paths: dict[str, Array] = defaultdict(lambda: np.full(track.size, np.nan))
    for i in range(track.size):
        rows = saved.rows_of(track.take([i]))
        for term, value in zip(rows["term"], canvas.results.measure(column, rows), strict=True):
            paths[term][i] = value
    if "term" not in canvas.spec.at and len(paths) > 2:
        paths.pop("1", None)
    return paths


def _draw_panel(
    canvas: Canvas, axes: Axes, x: Array, paths: dict[str, Array], named: list[str], crowded: bool
) -> None:
    axes.axhline(0, color=ink(0.67), linewidth=thick(0.33))
    others = [np.c_[x, path] for term, path in paths.items() if term not in named]
    look: Look = {"color": ink(0.3), "linewidth": thick(0.38), "zorder": 1}
    axes.add_collection(LineCollection(evenly(others, _MOST_PATHS), **look))
    lines: dict[str, Line2D] = {}
    for i, term in enumerate(named):
        if term in paths:
            (line,) = axes.plot(x, paths[term], label=term, linewidth=thick(0.83), **pen(i).line)
            lines |= {canvas.term(term): line} if len(in_panel(line)) else {}
    # They are named at the end where they are farthest apart, if the names leave room.
    everything = np.array(list(paths.values()))
    sizes = np.nansum(np.abs(everything), axis=0)
    if crowded and any(width(canvas.term(term), "small") > room(axes)[0] / 3 for term in named):
        canvas.key.update(lines)
    else:
        canvas.name_lines(axes, lines, left=sizes[x.argmin()] > sizes[x.argmax()])
    zero = everything == 0
    padded = np.pad(zero, ((0, 0), (1, 1)), mode="edge")
    meets = (zero & ~(padded[:, :-2] & padded[:, 2:])).any(0)
    _mark_zeros(canvas, axes, "a weight becomes exactly 0", x[meets], 0 * x[meets])
