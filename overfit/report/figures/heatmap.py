"""The `heatmap` figure: one measure in colour over two swept keys."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.lines import Line2D
from scipy.ndimage import distance_transform_edt

from overfit.core.batch import Array
from overfit.core.errors import InputError
from overfit.core.table import Table
from overfit.report.figures.canvas import Canvas
from overfit.report.figures.overlays import Track, draw_overlays
from overfit.report.figures.scales import Colours, Scale
from overfit.report.figures.series import key_behind, note_unseen, positions
from overfit.report.figures.style import Look, ink, large, paper, thick
from overfit.report.numbers import evenly

_MOST_MAPS = 4
_FINE = 10


def draw_heatmap(canvas: Canvas) -> None:
    results, spec = canvas.results, canvas.spec
    table = results.selection if spec.in_ == "selection" else results.curves
    if not table.size:
        raise InputError("This run has no selection table. Add `validation`, or remove `in`.")
    rows, error = results.pick(table, spec.at), results.summary["ranked_by"]
    column = (spec.by or [f"{error}_diff" if rows.has_numbers(f"{error}_diff") else error])[0]
    (x, y), keys = _sides(canvas, rows)
    rows = Table(rows | {name: positions(results, name, rows) for name in (x, y)})
    rows = rows.take(~rows.matches({x: None}) & ~rows.matches({y: None}))
    # The baseline differs from itself by 0, which would win or hide the cell.
    baseline = results.config.get("baseline") or {}
    if "_diff" in column and not baseline.keys() & keys and not rows.matches(baseline).all():
        rows = rows.take(~rows.matches(baseline))
    if not np.isfinite(results.measure(column, rows)).any():
        raise InputError(f"No point with both {x} and {y} has {column}. Choose another `by`.")
    others = [name for name in rows.varying(results.conditions) if name not in keys]
    parts = evenly(rows.split(others), _MOST_MAPS)
    maps, panels = (
        [results.best_of_each(own, [x, y]) for _, own in parts],
        canvas.panels(len(parts)),
    )
    values = np.concatenate([results.measure(column, own) for own in maps])
    colours = Colours.of(values, spec.limits, signed="_diff" in column)
    ranked = column == error and {*keys} <= {*results.candidates}
    across_label, up_label = canvas.axis_name(x), canvas.axis_name(y)
    for axes, (at, _), own in zip(panels, parts, maps, strict=True):
        across, up = _draw_map(canvas, axes, own, (x, y, column), colours)
        if ranked and not colours.signed:
            best = results.lowest(own)
            star = axes.plot(across[best], up[best], "*", ms=large(3), color=paper(), mec=ink())
            canvas.explain(f"{canvas.name('lowest')} {canvas.name(column)}", *star)
        _mark_unstable(canvas, axes, across, up, results.unstable(column, own))
        canvas.label(axes, across_label, up_label, canvas.describe(at), outer=True)
        firsts = np.unique(across, return_index=True)[1]
        draw_overlays(canvas, axes, [Track(across[firsts], own.take(firsts))])
    note_unseen(canvas, rows, [*keys, *others, *baseline], validated=spec.in_ == "selection")
    colours.explain(panels, _colour_label(canvas, rows, column))


def _sides(canvas: Canvas, rows: Table) -> tuple[list[str], list[str | None]]:
    """x and y, and their keys. By default the longest, with N across as in the lectures."""
    results, named = canvas.results, [canvas.spec.x, canvas.spec.y[0] if canvas.spec.y else None]
    taken = [key_behind(results, name, rows) for name in named if name]
    free = [name for name in rows.varying(results.axes) if name not in taken]
    free.sort(key=lambda name: (name == "epoch", -len(rows.levels(name))))
    free = sorted(free[: named.count(None)], key=lambda name: name not in ("n", "lambda"))
    sides = [name or free.pop(0) for name in named if name or free]
    keys = [key_behind(results, name, rows) for name in sides]
    if len({*keys} - {None}) < 2:
        raise InputError("A heat map needs two swept keys, as `x` and `y`. Sweep another key.")
    return sides, keys


def _draw_map(
    canvas: Canvas, axes: Axes, rows: Table, columns: tuple[str, str, str], colours: Colours
) -> tuple[Array, Array]:
    """Returns where each row stands."""
    (x, y, column), spec = columns, canvas.spec
    across, up = Scale.of(rows[x], spec.xscale), Scale.of(rows[y], spec.yscale)
    across.along(canvas, axes)
    up.along(canvas, axes, "y")
    places = across.place(rows[x]), up.place(rows[y])
    (xs, i), (ys, j) = (np.unique(own, return_inverse=True) for own in places)
    grid = np.full((len(ys), len(xs)), np.nan)
    grid[j, i] = canvas.results.measure(column, rows)
    numeric = not (across.named or up.named)
    axes.grid(False)
    if numeric and _is_fine(xs) and _is_fine(ys) and np.isfinite(grid).all():
        sides = xs, ys
        canvas.note(f"interpolated between {len(xs)} × {len(ys)} points")
        colours.fill(axes, xs, ys, grid, 64).set_rasterized(True)
    else:
        sides = _edges(axes.xaxis, xs), _edges(axes.yaxis, ys)
        axes.pcolormesh(*sides, grid, rasterized=True, **colours.look)
    axes.set(xlim=spec.xlimits or sides[0][[0, -1]], ylim=sides[1][[0, -1]])
    crosses = np.nanmin(grid, initial=0) < 0 < np.nanmax(grid, initial=0)
    if colours.signed and crosses and numeric and min(grid.shape) > 1:
        _draw_zero(canvas, axes, xs, ys, grid)
    return places


def _is_fine(values: Array) -> bool:
    """Whether to interpolate. Nothing lies between degree 4 and degree 5."""
    return len(values) >= _FINE and not (np.diff(values) == 1).all()


def _edges(axis: Axis, centres: Array) -> Array:
    """Of cells around the centres, halfway between them as the axis is scaled."""
    scale = axis.get_transform()
    places = scale.transform(centres)
    if len(places) == 1:
        return scale.inverted().transform(places + np.array([-0.5, 0.5]))
    padded = np.pad(places, 1, "reflect", reflect_type="odd")
    return scale.inverted().transform((padded[1:] + padded[:-1]) / 2)


def _draw_zero(canvas: Canvas, axes: Axes, x: Array, y: Array, grid: Array) -> None:
    """With a sign amid each side, since in greyscale both ends of the colours are dark."""
    axes.contour(x, y, grid, [0], colors=[ink()], linewidths=thick(0.75))
    canvas.explain("no difference", Line2D([], [], color=ink(), linewidth=thick(0.75)))
    disc: Look = {"boxstyle": "circle,pad=0.15", "facecolor": paper(), "edgecolor": ink()}
    for sign, side in (("+", grid > 0), ("−", grid < 0)):
        depth = distance_transform_edt(np.pad(side, 1))[1:-1, 1:-1]
        row, column = np.unravel_index(depth.argmax(), depth.shape)
        axes.annotate(sign, (x[column], y[row]), ha="center", va="center", bbox=disc)


def _mark_unstable(canvas: Canvas, axes: Axes, x: Array, y: Array, unstable: Array) -> None:
    """Dots on most of the cells would hide the picture, so then a note says it."""
    if unstable.mean() > 0.5:
        canvas.note("rare trials dominate the mean in most cells")
    elif unstable.any():
        dot: Look = {"color": ink(), "ms": large(0.67), "mew": thick(0.2), "mec": paper()}
        canvas.explain("unstable mean", *axes.plot(x[unstable], y[unstable], "o", **dot))


def _colour_label(canvas: Canvas, rows: Table, column: str) -> str:
    """A difference is spelt out, where it is between two known things."""
    baseline = canvas.results.config.get("baseline") or {}
    if column not in {"eout_diff", "eval_diff"} - {*canvas.spec.names} or rows.varying(baseline):
        return canvas.name(column)
    error, ours = canvas.name(column.removesuffix("_diff")), {n: rows.row(0)[n] for n in baseline}
    return f"{error}({canvas.describe(ours)}) − {error}({canvas.describe(baseline)})"
