"""Checking, before anything is computed, that `baseline`, `figures` and `expect` can be met."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import Any, TypeVar

import numpy as np

from overfit.config import keys
from overfit.config.resolved import flatten
from overfit.config.schema import BEST, MARKS, Check, Config, Figure, Shade
from overfit.core.block import as_list
from overfit.core.errors import InputError, suggest
from overfit.core.formula import Formula
from overfit.core.table import Table, as_text, show
from overfit.engine.job import Job
from overfit.engine.metrics import Metric, counts_mistakes
from overfit.models.contours import has_contours

_Item = TypeVar("_Item")
_Metrics = Mapping[Job, Sequence[Metric]]

# The columns that are not metrics, with the one that each is made from.
_DERIVED = {
    "curves": {
        **dict.fromkeys(["eout_diff", "eout_median", "eout_q10", "eout_q90"], "eout"),
        **dict.fromkeys(["eval_diff", "eval_sd", "eval_bar"], "eval"),
        "unstable": "ein",
    },
    "selection": {
        **dict.fromkeys(["ein", "eval", "at_edge", "chosen", "unstable"], "eval"),
        **dict.fromkeys(["eout", "eout_median", "eout_best"], "eout"),
        **dict.fromkeys(["nested", "nested_diff"], "nested"),
        "misclassified": "misclassified",
    },
    "weights": dict.fromkeys(["term", "weight", "weight_scaled", "weight_mean"], "ein"),
    "fits": dict.fromkeys(["x", "x1", "x2", "target", "mean", "sd", "spread", "fit_1"], "ein"),
}
NEEDS = {
    "selection": "This run has no selection table. It needs `validation`.",
    "weights": "This run has no weights table. It needs a model with weights.",
    "fits": "Fits can be drawn only for one or two numeric inputs. Draw a `curve`.",
    "contours": "Contours need an exact fit under squared loss with just two penalised weights, "
    "and an `l1`, `l2` or `elastic_net` penalty. Use such a model, or draw `weights`.",
}


class _Missing(InputError):
    """A reference to something that another sweep could have, but this one has not."""


def column_names(table: str) -> list[str]:
    """All that a table can have, apart from swept keys and standard errors."""
    return [*(Metric.registry if table == "curves" else ()), *_DERIVED[table]]


def checked_references(
    config: Config,
    points: Table,
    metrics: _Metrics,
    candidates: Collection[str],
    overrides: Collection[str],
) -> tuple[Config, list[str]]:
    """The config with keys spelt as columns, and notes on what was left out of it."""
    references = References(points, _offered(config, metrics), candidates, overrides)
    baselines = references.each(
        "baseline", [config.baseline] if config.baseline else [], references.at
    )
    config = config.model_copy(update={"baseline": baselines[0] if baselines else None})
    references.offered = _offered(config, metrics)
    references.terms = dict.fromkeys(term for job in metrics for term in job.learner.terms)
    layout = next(iter(metrics)).source.layout
    references.words = [*references.terms, layout.target, *layout.names, *layout.classes]
    values = (item for job in metrics for item in flatten(job.setup).items())
    references.fixed = set(map(keys.column, {key for key, v in values if type(v) in (int, float)}))
    figures = references.figures(config.figures or [])
    checked = {
        "figures": figures if figures or config.figures == [] else None,
        "expect": references.each("expect", config.expect, references.check),
    }
    return config.model_copy(update=checked), references.notes


def _offered(config: Config, metrics: _Metrics) -> dict[str, list[str]]:
    """The tables that the run will have, each with the columns that will have values."""
    jobs = list(metrics)
    measured = {metric.type for own in metrics.values() for metric in own}
    nested = [job for job in jobs if job.outer_folds]
    made = measured | ({"nested"} if nested else set())
    made |= {"misclassified"} if any(map(counts_mistakes, nested)) else set()
    offered = {
        table: [
            name
            for name, source in derived.items()
            if source in made and (config.baseline or not name.endswith("_diff"))
        ]
        for table, derived in _DERIVED.items()
    }
    offered |= {"curves": [*measured, *offered["curves"]], "contours": []}
    exists = {
        "curves": True,
        "selection": "eval" in measured,
        "weights": any(job.learner.terms for job in jobs),
        "fits": any(job.grid is not None for job in jobs),
        "contours": any(has_contours(job.learner) for job in jobs),
    }
    return {table: columns for table, columns in offered.items() if exists[table]}


class References:
    """What the tables will have, or have.

    Overrides may remove what a figure or a check speaks of. It is then left out, unless it is
    itself one of the overrides.
    """

    def __init__(
        self,
        points: Table,
        offered: Mapping[str, Sequence[str]],
        candidates: Collection[str],
        overrides: Collection[str] = (),
    ) -> None:
        self.points, self.offered, self.candidates = points, offered, candidates
        self.terms: Collection[str] = ()  # the names of all weights
        self.words: list[str] = []  # what else a figure may name: terms, inputs and classes
        self.fixed: Collection[str] = ()  # the keys that are numbers, swept or not
        self.notes: list[str] = []
        self._overrides, self._lenient = overrides, False

    def each(self, key: str, items: list[_Item], check: Callable[[_Item], _Item]) -> list[_Item]:
        reshaped = bool(
            set(self._overrides) - {"seed", "trials", "memory", "title", "about", "style"}
        )
        self._lenient, kept = reshaped and key not in self._overrides, []
        for i, item in enumerate(items):
            place = key if key == "baseline" else f"{key}.{i}"
            try:
                kept.append(check(item))
            except InputError as error:
                if not (self._lenient and isinstance(error, _Missing)):
                    raise InputError(error.message, place) from None
                cause = error.message.partition(". ")[0]
                self.notes.append(f"Under these overrides, {place} is left out. {cause}.")
        return kept

    def figures(self, figures: list[Figure]) -> list[Figure]:
        figures = self.each("figures", figures, self.figure)
        files = [figure.file.lower() for figure in figures if figure.file]
        if len(set(files)) < len(files):
            raise InputError("Two figures have the same file. Rename one.", "figures")
        return figures

    def at(self, at: dict[str, Any], table: str = "curves") -> dict[str, Any]:
        own = {"term"} if table == "weights" else set()
        for term in as_list(at["term"]) if own & at.keys() and self.terms else ():
            if as_text(term) not in self.terms:
                raise _Missing(f"No weight has the term {term}. {suggest(str(term), self.terms)}")
        named = {name if name in own else self._axis(name): value for name, value in at.items()}
        for name in named.keys() - own:
            for value in named[name] if isinstance(named[name], list) else [named[name]]:
                self._require(name, value, named[name])
        return named

    def check(self, check: Check) -> Check:
        if check.value is None and check.above is None and check.below is None:
            raise InputError("A check needs `value` and `within`, or `above` or `below`. Add one.")
        if (check.value is None) != (check.within is None):
            raise InputError("`value` and `within` go together. Add the other.")
        self._formula(check.metric, [check.in_])
        places = {name: getattr(check, name) for name in ("at", "above", "below")}
        ats = {name: self.at(at, check.in_) for name, at in places.items() if isinstance(at, dict)}
        for at in ats.values():
            self._one_row(ats["at"] | at, check.in_, at)
        return check.model_copy(update=ats)

    def figure(self, figure: Figure) -> Figure:
        tables = [figure.in_] if figure.in_ else ["curves", "selection"]
        self._table(figure.type if figure.type in NEEDS else figure.in_ or "curves")
        if figure.type in ("curve", "heatmap") and len(self.points) < 1 + (
            figure.type == "heatmap"
        ):
            wanted = "two swept keys" if figure.type == "heatmap" else "a swept key"
            raise _Missing(f"A {figure.type} needs {wanted}. Add a `sweep` or a `compare`.")
        heatmap = figure.type == "heatmap"
        update: dict[str, Any] = {"x": figure.x and self._position(figure.x, tables)}
        keyed, measured = ("y", "by") if heatmap else ("by", "y")
        names = self._still_swept(getattr(figure, keyed))
        update[keyed] = [
            self._position(n, tables) if heatmap else self._axis(n) for n in names
        ] or None
        for text in getattr(figure, measured) or []:
            self._formula(text, ["weights"] if figure.type == "weights" else tables)
        at = {name: figure.at[name] for name in self._still_swept(figure.at)}
        update["at"] = self.at(at, figure.type)
        update["shade"] = self._overlays(figure, ["fits"] if figure.type == "fits" else tables)
        figure = figure.model_copy(update=update)
        self._labels(figure)
        if figure.animated:
            self._movement(figure)
        return figure

    def _overlays(self, figure: Figure, tables: Sequence[str]) -> list[Shade]:
        """The shaded areas, with the formula of a line in place of its label."""
        for line in figure.lines:
            used = self._formula(line.y or line.x or "", tables)
            moving = [n for n in used if n == figure.x or n not in (*self.points, *self.fixed)]
            if line.x and moving:
                raise InputError(f"A vertical line cannot follow {moving[0]}. Give it a fixed `x`.")
        formulas, areas = {line.label: line.y for line in figure.lines}, []
        for area in figure.shade:
            sides = [formulas.get(side) or side for side in area.between]
            for side in sides:
                if side not in self.points.levels("variant"):
                    self._formula(side, tables)
            areas.append(area.model_copy(update={"between": sides}))
        return areas

    def _labels(self, figure: Figure) -> None:
        """Under overrides a label may have lost what it named, and is then idle."""
        known = [figure.x or "", *(figure.y or ()), *(figure.by or ()), *self.points]
        known += [name for columns in self.offered.values() for name in columns]
        known += [show(value) for name in self.points for value in self.points.levels(name)]
        known += [*MARKS, *self.words, *(line.y or line.x or "" for line in figure.lines)]
        for name in () if self._lenient else figure.names.keys() - known:
            hint = suggest(name, filter(None, known))
            raise InputError(f"`labels` names '{name}', which no figure of this run has. {hint}")

    def _movement(self, figure: Figure) -> None:
        if not self.offered.keys() & {"fits", "weights"}:
            raise _Missing("A GIF shows a fit or weights, and this run has none. Name a .png file.")
        free = [n for n in self.points if isinstance(figure.at.get(n, []), list)]
        free = [name for name in free if name == figure.x or figure.x not in self.points]
        if not any(map(self.points.has_numbers, self.points.varying(free))):
            raise _Missing("A GIF moves along a number, such as λ or the epoch. Sweep one, as `x`.")

    def _still_swept(self, names: Collection[str] | None) -> Iterator[str]:
        for name in names or ():
            if not (self._lenient and self._is_key(name) and not self._is_axis(name)):
                yield name

    def _table(self, table: str) -> None:
        if table not in self.offered:
            raise _Missing(NEEDS[table])

    def _require(self, name: str, value: Any, whole: Any) -> None:
        for one in (value, whole):
            if str(one).startswith(BEST) or self.points.matches({name: one}).any():
                return
        if name == "lambda" and "budget" in self.points:
            return
        known = list(dict.fromkeys(as_text(v) for v in self.points[name].tolist() if v == v))
        listed = ", ".join(known if len(known) <= 8 else [*known[:4], "...", *known[-2:]])
        raise _Missing(f"No row has {name} = {value}. Use one of: {listed}.")

    def _one_row(self, at: dict[str, Any], table: str, own: dict[str, Any]) -> None:
        """What `best` and validation will settle counts as settled."""
        best = {name for name, value in at.items() if str(value).startswith(BEST)}
        fixed = [name for name in at.keys() - best if name in self.points]
        # Another variant need not have the axes of the check's own.
        rows = self.points.where(variant=at["variant"]) if "variant" in fixed else self.points
        fixed = [name for name in fixed if name in own or len(rows.groups([name])) > 1]
        masks = [rows.matches_any(name, at[name]) for name in fixed]
        rows = rows.take(np.all([np.ones(rows.size, bool), *masks], axis=0))
        if self.points and not rows.size and "budget" not in self.points:
            raise _Missing("No row has all these values together. Change `at`.")
        settled = best | (
            set(self.candidates) - set(fixed) if best or table == "selection" else set()
        )
        open_keys = [name for name in rows if name not in settled and len(rows.groups([name])) > 1]
        if table == "weights" and "term" not in at and len(self.terms) > 1:
            open_keys.append("term")
        if open_keys:
            raise _Missing(f"Several rows match. Add {' and '.join(open_keys)} to `at`.")

    def _formula(self, text: str, tables: Sequence[str]) -> list[str]:
        """The names that it uses."""
        self._table(tables[0])
        every = [name for table in tables for name in column_names(table)]
        here = [*_with_errors([n for t in tables for n in self.offered.get(t, ())]), *self.points]
        here += self.fixed
        known = dict.fromkeys([*here, *_with_errors(every), *map(keys.column, keys.every_key())])
        for name in (used := Formula(text).uses(known)):
            if name not in here:
                fix = "Use another column, or add what this one needs."
                raise _Missing(f"This run has no values of {name}. {fix}")
        return used

    def _position(self, name: str, tables: Sequence[str]) -> str:
        """A swept key, a column, or a formula of them."""
        if name in self.offered["curves"]:
            return name
        if name.replace(".", "_").isidentifier():
            return self._axis(name)
        self._formula(name, tables)
        return name

    def _is_axis(self, name: str) -> bool:
        return name in self.points or keys.column(name) in self.points

    def _is_key(self, name: str) -> bool:
        """Whether some sweep could have it, so that it is no slip of the pen."""
        known = {*keys.every_key(), *map(keys.short, keys.every_key()), *column_names("curves")}
        known |= {"variant", "epoch", *map(keys.short, self._overrides)}
        return name in known or "params." in name

    def _axis(self, name: str) -> str:
        if self._is_axis(name):
            return name if name in self.points else keys.column(name)
        hint = suggest(name, self.points) if self.points else "Sweep it, or remove it here."
        raise (_Missing if self._is_key(name) else InputError)(
            f"'{name}' is not a swept key. {hint}"
        )


def _with_errors(names: Sequence[str]) -> list[str]:
    return [each for name in names for each in (name, f"{name}_se")]
