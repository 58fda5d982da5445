"""Everything that a run produced."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from overfit.core.errors import InputError
from overfit.core.ranking import best_row
from overfit.core.table import Table
from overfit.models.export import SavedModel
from overfit.results.predict import predict

FORMAT = 2
TABLES = ("curves", "selection", "weights", "points", "fits", "choices", "contours")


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
        ranked_by, tie = self.summary["ranked_by"], self.summary["tie"]
        return rows.row(best_row(rows, ranked_by, self.summary["simpler"], tie))

    def predict(self, table: Any) -> Table:
        """What the chosen model predicts for new rows, in a file or a DataFrame."""
        if self.model is None and self.fitted is None:
            raise InputError(self.summary["no_model"])
        return predict(self.fitted or SavedModel(self.model or {}), table)[0]

    def __repr__(self) -> str:
        sizes = (f"{name}: {size} rows" for name in TABLES if (size := getattr(self, name).size))
        return f"<Results of {self.summary['name']}; {', '.join(sizes)}>"
