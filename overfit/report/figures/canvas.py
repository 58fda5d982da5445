"""One image: a title, panels, and a key to the marks. matplotlib lays them out."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from io import BytesIO
from typing import Any

import matplotlib.figure
from matplotlib import rcParams
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.lines import Line2D

from overfit.config.schema import MARKS, Figure
from overfit.core.errors import InputError
from overfit.core.table import show
from overfit.report.figures import text
from overfit.report.figures.style import Look, ink, styled
from overfit.report.figures.text import em, literal, notation, room, width, wrap
from overfit.results.results import Results

MOST_PANELS = 12
_HEIGHTS = (1, 1.23, 1.53)  # of the style's, by the number of rows
_TRIMMINGS = 0.24  # of the height: what title and key may take before the image grows


class StyledFigure(matplotlib.figure.Figure):
    """It is saved under the settings that it was drawn in, and a notebook shows it."""

    def __init__(self, settings: Look) -> None:
        super().__init__(layout="constrained")
        FigureCanvasAgg(self)
        self.add_subfigure(self.add_gridspec()[0])  # for the panels; its heading is the notes
        self.settings = settings

    def savefig(self, *arguments: Any, **options: Any) -> None:
        with styled(self.settings):
            super().savefig(*arguments, **options)

    def _repr_png_(self) -> bytes:
        self.savefig(file := BytesIO(), format="png", dpi=96)
        return file.getvalue()


@dataclass(frozen=True)
class Canvas:
    """Every text that it takes is ready for matplotlib, as those that it gives are."""

    results: Results
    spec: Figure
    figure: matplotlib.figure.Figure
    given: Sequence[Axes] = ()  # the user's own
    notes: list[str] = field(default_factory=list)
    key: dict[str, Artist] = field(default_factory=dict)
    later: list[Callable[[], None]] = field(default_factory=list)  # what waits for the layout
    frames: list[Callable[[], None]] = field(default_factory=list)  # each draws one, of a GIF

    def aside(self, **keys: Any) -> "Canvas":
        """For a panel beside the main one, to which the figure's limits and lines do not apply."""
        return replace(self, spec=Figure(labels=self.spec.names, math=self.spec.math, **keys))

    def words(self, typed: str) -> str:
        return literal(typed, math=self.spec.math)

    def name(self, name: str, default: str | None = None) -> str:
        """What `labels` calls a column, a formula or anything else."""
        if name in self.spec.names:
            return self.words(self.spec.names[name])
        return notation(self.results.label(name)) if default is None else default

    def axis_name(self, name: str) -> str:
        return self.name(name, notation(self.results.axis_label(name)))

    def term(self, name: str) -> str:
        return self.name(name, literal(text.powers(name)))

    def describe(self, values: Mapping[str, Any], *, renamed: bool = True) -> str:
        """The settings that apply. `renamed` lets `labels` name the values of any key."""
        parts = []
        for name, value in values.items():
            shown = literal(show(value))
            whole = shown if name == "variant" else f"{self.name(name)} = {shown}"
            if value is not None:
                own = renamed or name == "variant"
                parts.append(self.name(show(value), whole) if own else whole)
        return ", ".join(parts)

    def note(self, remark: str) -> None:
        """Add to the line under the title."""
        if remark and remark not in self.notes:
            self.notes.append(remark)

    def explain(self, meaning: str, mark: Artist) -> None:
        """Add to the key."""
        self.key.setdefault(self.name(meaning) if meaning in MARKS else meaning, mark)

    def name_lines(self, axes: Axes, lines: Mapping[str, Line2D], *, left: bool = False) -> None:
        self.later.append(partial(text.space_names, axes, text.name_ends(axes, lines, left=left)))

    def panels(self, count: int, *, share_y: bool = False, tall: int = 0) -> list[Axes]:
        """`tall` is for narrow panels that each hold so many lines of text."""
        if len(self.given) == count:
            return list(self.given)
        if len(self.given) > 1:
            raise InputError(f"This figure has {count} panels. Give as many axes, or one.", "ax")
        rows = 1 if count <= (5 if tall else 3) else 2 if count <= 8 else 3
        columns = -(-count // rows)
        if self.given:
            self.given[0].set_axis_off()
            self.given[0].set_zorder(1)  # its legend goes over the panels
            place: Any = self.given[0].get_subplotspec()
            parent, grid = self.given[0].figure, place.subgridspec(rows, columns)
        else:
            usual = _HEIGHTS[rows - 1] * self.figure.get_figheight()
            self.figure.set_figheight(max(usual, em() * (6 + rows * (4 + 1.15 * tall)) / 72))
            parent = self.figure.subfigs[0]
            grid = parent.add_gridspec(rows, columns)
        panels = [parent.add_subplot(grid[divmod(i, columns)]) for i in range(count)]
        for i, axes in enumerate(panels):
            axes.tick_params(labelleft=not share_y or i % columns == 0)
        return panels

    def beside(self, count: int, ratio: float) -> list[Axes]:
        """A panel that is `ratio` times as wide as the column of so many small ones beside it."""
        parent = self.figure.subfigs[0]
        grid = parent.add_gridspec(count, 2, width_ratios=[ratio, 1])
        return [parent.add_subplot(at) for at in (grid[:, 0], *(grid[i, 1] for i in range(count)))]

    def label(self, axes: Axes, x: str, y: str, *heading: str, outer: bool = False) -> None:
        """With `outer`, axes are labelled only at the left and at the bottom of the grid."""
        wide, high = room(axes)
        size = rcParams["axes.titlesize"]
        size = size if all(width(line, size) <= wide for line in heading) else "small"
        if any(heading):
            axes.set_title("\n".join(wrap(line, wide, size) for line in heading if line), size=size)
        first = last = True
        if outer and axes not in self.given:
            place: Any = axes.get_subplotspec()
            cells: list[Any] = [other.get_subplotspec() for other in axes.figure.axes]
            below = place.num2 + place.get_gridspec().ncols
            first, last = place.is_first_col(), all(not at or at.num1 != below for at in cells)
        size = rcParams["axes.labelsize"]
        if last:
            x = x if self.spec.xlabel is None else self.words(self.spec.xlabel)
            across = size if width(x, size) <= wide else "small"
            axes.set_xlabel(wrap(x, wide, across, 3), size=across)
        if first:
            y = y if self.spec.ylabel is None else self.words(self.spec.ylabel)
            axes.set_ylabel(wrap(y, high + 3 * em(), size, 3))

    def finish(self) -> None:
        title = self.results.summary["title"] if self.spec.title is None else self.spec.title
        if not self.given:
            self._trim(self.words(title))
            text.mend_mathematics(self.figure)
            self.figure.get_layout_engine().execute(self.figure)  # type: ignore[union-attr]
        else:
            if self.spec.title is not None:
                self.given[0].set_title(self.words(title))
            if self.key or self.notes:
                notes = wrap("; ".join(self.notes), room(self.given[-1])[0] / 2, "small")
                self.given[-1].legend(self.key.values(), self.key, title=notes, fontsize="small")
        for step in self.later:
            step()

    def _trim(self, title: str) -> None:
        """A long title or key makes the image taller, so that the panels keep their room."""
        figure, tall = self.figure, self.figure.get_figheight()
        wide = 72 * figure.get_figwidth() - 2 * em()
        left: Look = {"x": 0.016, "ha": "left"}
        parts: list[Artist] = []
        if title:
            parts += [figure.suptitle(wrap(title, wide, rcParams["figure.titlesize"]), **left)]
        if self.notes:
            notes = wrap("; ".join(self.notes), wide, "small")
            parts += [figure.subfigs[0].suptitle(notes, size="small", color=ink(0.67), **left)]
        entries = [wrap(entry, wide / 2 - 3 * em(), "small") for entry in self.key]
        for rows in range(1, len(entries) + 1):
            place: Look = {"loc": "outside lower center", "ncols": -(-len(entries) // rows)}
            legend = figure.legend(self.key.values(), entries, **place)
            if legend.get_window_extent().width < figure.bbox.width or rows == len(entries):
                parts.append(legend)
                break
            legend.remove()
        taken = sum(part.get_window_extent().height for part in parts) / figure.dpi
        figure.set_figheight(max(0, taken - _TRIMMINGS * tall) + tall)
        for axes in figure.axes:
            axes.title.set_fontsize(min(other.title.get_fontsize() for other in figure.axes))
