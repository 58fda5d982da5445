"""Everything that a run produced, and the questions that checks, figures and pages ask of it."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from overfit.config import keys
from overfit.config.schema import BEST
from overfit.core.batch import Array
from overfit.core.errors import InputError, suggest
from overfit.core.formula import Formula
from overfit.core.ranking import best_row
from overfit.core.table import Table, show
from overfit.engine.metrics import ERROR
from overfit.models.export import SavedModel
from overfit.results.predict import predict

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FORMAT = 2
TABLES = ("curves", "selection", "weights", "points", "fits", "choices", "contours")

_NAME = re.compile(r"(?<![\w.])[A-Za-z_][\w.]*")
_FOLLOW_EOUT = {"eout", "eout_diff", "bias", "variance"}
# The summary names the metrics and the keys. These are the columns that are made from them.
_ERRORS = {
    "eout_diff": "E_out − baseline",
    "eval_diff": "E_val − baseline",
    "eout_median": "median E_out",
    "eout_q10": "10% quantile of E_out",
    "eout_q90": "90% quantile of E_out",
    "eout_best": "E_out of the best candidate",
    "nested": "nested E_val",
    "nested_diff": "nested E_val − baseline",
    "eval_sd": "spread of E_val over runs",
    "eval_bar": "one run's error bar",
}
_LABELS = _ERRORS | {
    "at_edge": "share chosen at an edge",
    "weight_mean": "mean weight",
    "weight_scaled": "weight per standard deviation",
}
_UNITS = dict.fromkeys(_ERRORS, ERROR) | {"at_edge": "share"}
# What a symbol stands for, where it heads an axis.
_MEANINGS = {
    "lambda": "Regularization parameter",
    "budget": "Budget",
    "noise_variance": "Noise level",
    "order": "Target complexity",
    "n": "Number of data points",
    "size": "Validation set size",
}


@dataclass
class Results:
    """The tables of a run, each as in its CSV file. A table that does not apply is empty."""

    config: dict[str, Any]
    summary: dict[str, Any]
    curves: Table
    selection: Table = field(default_factory=Table)
    weights: Table = field(default_factory=Table)
    points: Table = field(default_factory=Table)
    fits: Table = field(default_factory=Table)
    choices: Table = field(default_factory=Table)
    contours: Table = field(default_factory=Table)
    model: dict[str, Any] | None = None
    folder: Path | None = None
    files: list[str] = field(default_factory=list)  # what was written there beside the tables
    fitted: Any = None  # an estimator that model.json cannot hold, with what `predict` needs

    @property
    def candidates(self) -> list[str]:
        """The swept columns that validation chooses among, `epoch` included."""
        return self.summary["candidates"]

    @property
    def conditions(self) -> list[str]:
        """The swept columns that each get a choice of their own, `variant` first."""
        return self.summary["conditions"]

    @property
    def axes(self) -> list[str]:
        return self.conditions + self.candidates

    def best(self, at: Mapping[str, Any] | None = None) -> dict[str, Any]:
        """The best row of `curves` among those that have the values `at`."""
        rows = self.curves.take(self.curves.matches(at or {}))
        if not rows.size:
            raise InputError(f"No row of `curves` has {at}. Give values that were swept.")
        return rows.row(self.lowest(rows))

    def predict(self, table: Any) -> Table:
        """What the chosen model predicts for new rows, in a file or a DataFrame."""
        if self.model is None and self.fitted is None:
            raise InputError(self.summary["no_model"])
        return predict(self.fitted or SavedModel(self.model or {}), table)[0]

    def figure(self, *, ax: Any = None, style: Any = None, **entry: Any) -> "Figure":
        """A matplotlib figure, from the keys of one entry of `figures`. Default: the main one.

        `ax` is your own axes to draw into, or one for each panel. `style` replaces the config's.
        Nothing is written unless `file` gives a path.
        """
        from overfit.report.notebook import figure

        return figure(self, entry, ax, style)

    def _repr_html_(self) -> str:
        from overfit.report.notebook import as_html

        return as_html(self)

    def __repr__(self) -> str:
        sizes = (f"{name}: {size} rows" for name in TABLES if (size := getattr(self, name).size))
        return f"<Results of {self.summary['name']}; {', '.join(sizes)}>"

    # Picking rows

    @staticmethod
    def swept(rows: Table) -> Table:
        """The rows with λ blank where it is not swept, but measured under a budget."""
        if "budget" not in rows or "lambda" not in rows:
            return rows
        return Table(rows | {"lambda": np.where(np.isnan(rows["budget"]), rows["lambda"], np.nan)})

    def lowest(self, rows: Table) -> int:
        """The number of the best of these rows."""
        summary = self.summary
        return best_row(rows, summary["ranked_by"], summary["simpler"], summary["tie"])

    def best_of_each(self, rows: Table, apart: Sequence[str]) -> Table:
        """The best row for each combination of the columns `apart`."""
        groups = rows.groups(apart).values()
        best = [own[self.lowest(rows.take(own))] if len(own) > 1 else own[0] for own in groups]
        return rows.take(best)

    def chosen(self, rows: Table) -> Array:
        """A mask of the rows that validation usually chose."""
        mask = np.zeros(rows.size, bool)
        if self.selection.size:
            choices = self.swept(self.selection).groups(self.axes)
            for point, own in self.swept(rows).groups(self.axes).items():
                mask[own] = point in choices
        return mask

    def longest_axis(self, rows: Table, taken: Iterable[str] = ()) -> str | None:
        """The numeric key with the most values. Epochs count for few, as there are always many."""
        rows = self.swept(rows)

        def merit(name: str) -> tuple[float, bool]:
            return 2.5 if name == "epoch" else len(rows.levels(name)), name in self.candidates

        free = [name for name in rows.varying(self.axes) if name not in taken]
        return max(filter(rows.has_numbers, free), key=merit, default=None)

    def select(self, table: Table, at: Mapping[str, Any]) -> Table:
        """The rows with these values. A list allows any of its items.

        `best` stands for a key's value at the best point of the curves. Conditions that `at`
        leaves open each get their own best point; the other candidates are at their best too.
        """
        for name in at.keys() - table.keys():
            raise InputError(f"This table has no column '{name}'. {suggest(name, table)}")
        # In selection.csv `best` is also the name of a variant.
        best = [name for name in at if at[name] == BEST and BEST not in table.levels(name)]
        fixed = {name: value for name, value in at.items() if name not in best}
        table = _having(table, fixed)
        if not best:
            return table
        rivals = _having(self.curves, {name: fixed[name] for name in fixed if name in self.curves})
        apart = [name for name in self.axes if name in (*self.conditions, *fixed)]
        winners = self.best_of_each(rivals, [name for name in apart if name not in best])
        shared, points = [name for name in self.axes if name in table], self.swept(table)
        mask = np.zeros(table.size, bool)
        for winner in self.swept(winners).rows():
            mask |= points.matches({name: winner[name] for name in shared})
        return table.take(mask)

    def pick(self, table: Table, at: Mapping[str, Any], by: Sequence[str] = ()) -> Table:
        """As `select`, in the order of `at`. A variant without one of its keys is not held to it.

        `best` pins only its own key, to the best value under each condition and each value of `by`.
        """
        numbered = Table(table | {"row": np.arange(table.size)})
        found = [
            row
            for part in self._variants(numbered, at)
            for wish in _wishes(part, at, by)
            for row in self.select(part, wish)["row"].tolist()
        ]
        if not found:
            where = self.describe(at)
            raise InputError(f"No saved row has {where}. Change `at`, or shorten the sweep.")
        return table.take(list(dict.fromkeys(found)))

    def _variants(self, table: Table, at: Mapping[str, Any]) -> list[Table]:
        if "variant" not in table:
            return [table]
        known = table.levels("variant")
        names = at.get("variant", known)
        names = names if isinstance(names, list) else [names]
        if BEST in names and BEST not in known:
            names = [self.best()["variant"] if name == BEST else name for name in names]
        return [part for name in names if (part := table.where(variant=name)).size]

    # Measuring them

    def measure(self, text: str, rows: Table) -> Array:
        """A column or a formula in each of these rows. It may name numeric keys, swept or not."""
        values = Formula(text)(self.with_keys(rows))
        if values.dtype.kind not in "biuf":
            raise InputError(f"'{text}' is text, not a number. Compare it, as in chosen == 'L1'.")
        return np.broadcast_to(values, rows.size).astype(float)

    def standard_error(self, text: str, rows: Table) -> Array:
        """Each column's, as the formula passes it on, summed: a bound for any correlation."""
        uncertain = [name for name in self.uses(text, rows) if f"{name}_se" in rows]
        moved = [{name: rows[name] + np.nan_to_num(rows[f"{name}_se"])} for name in uncertain]
        shifts = (self.measure(text, Table(rows | one)) - self.measure(text, rows) for one in moved)
        return sum(map(np.abs, shifts), np.zeros(rows.size))

    def unstable(self, text: str, rows: Table) -> Array:
        """A mask of the values that rare trials dominate."""
        return rows["unstable"].astype(bool) & bool(_FOLLOW_EOUT & {*self.uses(text, rows)})

    def uses(self, text: str, rows: Table) -> list[str]:
        """The columns of these rows that a formula reads."""
        return [name for name in Formula(text).uses(self.with_keys(rows)) if name in rows]

    def with_keys(self, rows: Table) -> Table:
        """The rows with a column for each number in the config, which a variant may override."""
        blocks = [(block, self.config.get(block) or {}) for block in keys.BLOCKS]
        shared = {f"{block}.{name}": own[name] for block, own in blocks for name in own}
        layers = [(np.ones(rows.size, bool), shared)]
        for variant, own in self.config.get("compare", {}).items():
            layers += [(rows["variant"] == variant, own)] if "variant" in rows else []
        fixed: dict[str, Array] = {}
        for mask, values in layers:
            for key, value in values.items():
                if type(value) in (int, float):
                    fixed.setdefault(keys.column(key), np.full(rows.size, np.nan))[mask] = value
        return Table(fixed | rows)

    # Naming them

    def label(self, text: str) -> str:
        """The short name of a column or a key, or a formula with their symbols in it."""
        if _NAME.fullmatch(text):
            return self._label(text)
        labels = {word: self._label(word) for word in _NAME.findall(text)}
        symbols = {word: label for word, label in labels.items() if " " not in label}
        named = _NAME.sub(lambda word: symbols.get(word[0], word[0]), text)
        return named.replace(" - ", " − ").replace(" * ", " × ")

    def axis_label(self, text: str) -> str:
        """A name that can stand alone: a symbol comes with its meaning."""
        name = self.label(text)
        if text in _MEANINGS:
            return f"{_MEANINGS[text]}, {name}"
        return name[0].upper() + name[1:] if name.isascii() and "(" not in name else name

    def unit(self, name: str) -> str:
        """Columns with the same unit can share an axis."""
        name = name.removesuffix("_se")
        return (_UNITS | self.summary["units"]).get(name, name)

    def describe(self, values: Mapping[str, Any]) -> str:
        """The settings that apply, such as `L1, λ = 0.1`. A variant's name speaks for itself."""
        return ", ".join(
            show(value) if name == "variant" else f"{self.label(name)} = {show(value)}"
            for name, value in values.items()
            if value is not None
        )

    def _label(self, name: str) -> str:
        if name.endswith("_se"):
            return f"standard error of {self._label(name.removesuffix('_se'))}"
        return (_LABELS | self.summary["labels"]).get(
            name, " ".join(name.replace("_", " ").split())
        )


def _having(table: Table, at: Mapping[str, Any]) -> Table:
    masks = [table.matches_any(name, value) for name, value in at.items()]
    return table.take(np.all([np.ones(table.size, bool), *masks], axis=0))


def _wishes(part: Table, at: Mapping[str, Any], by: Sequence[str]) -> list[dict[str, Any]]:
    """`at` as `select` can read it: a list that has `best` in it is taken item by item."""
    own = {name: part.levels(name) for name in ("variant", *by) if part.levels(name)}
    own |= {name: value for name, value in at.items() if name != "variant" and part.levels(name)}
    options = [
        value if name != "variant" and isinstance(value, list) and BEST in value else [value]
        for name, value in own.items()
    ]
    return [dict(zip(own, values, strict=True)) for values in product(*options)]
