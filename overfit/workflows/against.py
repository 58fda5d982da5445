"""The results that `--against` compares a run with."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from overfit.core.errors import InputError
from overfit.core.table import Table
from overfit.engine.plan import Plan
from overfit.parallel.batches import Executor
from overfit.report.against import Comparison
from overfit.report.tolerance import MonteCarlo, Rounding, Tolerance
from overfit.results import store
from overfit.results.csv_files import read_csv
from overfit.results.results import Results
from overfit.workflows.experiment import compute, prepare

CURVES, SELECTION = "curves.csv", "selection.csv"

# With fewer trials a standard error is itself too uncertain to judge by.
_ENOUGH_TRIALS = 10


@dataclass(frozen=True)
class SavedRun:
    curves: Table
    selection: Table
    draws: dict[str, int]  # its seed and trials, unless it is bare tables

    def changes(
        self, plan: Plan, overrides: Mapping[str, Any], results: Results, executor: Executor
    ) -> list[str]:
        """What moved, a sentence for each thing.

        Where no standard error says how far another seed may move the numbers, the config is run
        on the saved draws, and only rounding is allowed. Bare tables have the config's own.
        """
        as_saved = {k: v for k, v in overrides.items() if k not in ("seed", "trials")} | self.draws
        twin = plan if as_saved == overrides else prepare(plan.document, as_saved)
        trials = (twin.trials, plan.trials)
        trained = any(job.setup.training for job in plan.all_jobs)
        rounding = Rounding(plan.selection.tie, trained=trained)
        if not plan.given and min(trials) >= _ENOUGH_TRIALS:
            return list(self._changes(plan, results, MonteCarlo(rounding, trials)))
        if (twin.config.seed, twin.trials) != (plan.config.seed, plan.trials):
            results = compute(twin, executor)
        return list(self._changes(plan, results, rounding))

    def _changes(self, plan: Plan, results: Results, tolerance: Tolerance) -> Iterator[str]:
        shifting = plan.automatic if isinstance(tolerance, MonteCarlo) else ()
        curves = Comparison(results.axes, tolerance, shifting)
        yield from (f"{CURVES}: {line}" for line in curves.changes(self.curves, results.curves))
        if self.selection.size and results.selection.size:
            lines = Comparison(results.conditions, tolerance).changes(
                self.selection, results.selection
            )
            yield from (f"{SELECTION}: {line}" for line in lines)


def find_saved(root: Path, names: Sequence[str], *, alone: bool) -> Path | None:
    """The folder under `root` that has one of these names, or `root` if it is one run's own.

    One run's folder serves a config that runs `alone` whatever its name.
    """
    folders = [root / name for name in names]
    if alone or root.resolve().name in names:
        folders.append(root)
    return next((folder for folder in folders if _holds_a_run(folder)), None)


def read_saved(folder: Path) -> SavedRun:
    if not (folder / store.SUMMARY).exists():
        return SavedRun(_bare_table(folder / CURVES), _bare_table(folder / SELECTION), {})
    results = store.load(folder)
    draws = {key: results.summary[key] for key in ("seed", "trials")}
    return SavedRun(results.curves, results.selection, draws)


def _holds_a_run(folder: Path) -> bool:
    return any((folder / name).is_file() for name in (CURVES, store.SUMMARY))


def _bare_table(file: Path) -> Table:
    try:
        return read_csv(file) if file.exists() else Table()
    except (OSError, ValueError) as error:
        message = f"Cannot read this table ({error}). Restore it, or save the results again."
        raise InputError(message, place=str(file)) from error
