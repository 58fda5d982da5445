"""The interface for notebooks and scripts, which the command line calls too."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from overfit.core.progress import Progress
from overfit.core.table import Table
from overfit.engine.plan import Plan
from overfit.parallel import open_executor
from overfit.results import store
from overfit.results.results import Results
from overfit.workflows import homework
from overfit.workflows.experiment import Conclusion, ConfigLike, compute, prepare
from overfit.workflows.saving import check_folder, save_drawings, save_tables
from overfit.workflows.tune import editable_config, prepare_tuning
from overfit.workflows.verdict import add_verdict


def run(
    config: ConfigLike,
    *,
    set: Mapping[str, Any] | None = None,
    sweep: Mapping[str, Any] | None = None,
    trials: int | None = None,
    seed: int | None = None,
    out: str | Path | None = None,
    plots: bool = True,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Results:
    """Run a config, given as a path, a demo's name or a dict, and return its tables.

    `set` overrides keys and `sweep` adds axes. Nothing is written unless `out` names a folder.
    `jobs` is the number of processes.
    Bad input raises `InputError`; failed checks are listed in `summary["checks"]`.
    """
    plan = prepare(config, overrides(set, sweep, trials, seed))
    return _carry_out(plan, out, plots, jobs, scheduler, progress)


def tune(
    table: Any,
    *,
    target: str,
    group: str | None = None,
    time: str | None = None,
    drop: str | Sequence[str] | None = None,
    category: str | Sequence[str] | None = None,
    number: str | Sequence[str] | None = None,
    set: Mapping[str, Any] | None = None,
    trials: int | None = None,
    seed: int | None = None,
    out: str | Path | None = None,
    plots: bool = True,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Results:
    """Say how much to regularize a table, given as a path or a DataFrame.

    `drop` leaves columns out. `category` and `number` settle how they are read, the target too.
    The results' `summary` has the `verdict` in words, and `beats_constant`.
    """
    columns: dict[str, Any] = {"target": target, "group": group, "time": time}
    columns |= {"drop": drop, "categories": category, "numbers": number}
    plan, reading = prepare_tuning(table, columns, overrides(set, None, trials, seed))
    configs = {f"{plan.document.name}.yaml": editable_config(plan)}
    conclude = partial(add_verdict, reading=reading)
    return _carry_out(plan, out, plots, jobs, scheduler, progress, configs, conclude)


def export(
    config: ConfigLike,
    *,
    out: str | Path,
    trials: int = homework.TRIALS,
    set: Mapping[str, Any] | None = None,
    seed: int | None = None,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Table:
    """Write each trial's rows to a file of its own in `out`, and return the key to them all."""
    nothing_else: dict[str, Any] = {"figures": [], "expect": []}
    plan = prepare(config, {"trials": trials} | overrides(set, None, None, seed) | nothing_else)
    with open_executor(jobs, None) as executor, plan.document.blame():
        return homework.export(plan, Path(out), executor, progress or (lambda _: None))


def load(folder: str | Path) -> Results:
    """The results that a run saved."""
    return store.load(Path(folder))


def overrides(
    values: Mapping[str, Any] | None,
    sweep: Mapping[str, Any] | None,
    trials: int | None,
    seed: int | None,
) -> dict[str, Any]:
    """All of them by key, with an axis named `sweep.KEY`."""
    given = {name: v for name, v in (("trials", trials), ("seed", seed)) if v is not None}
    axes = {f"sweep.{name}": axis for name, axis in (sweep or {}).items()}
    return {**(values or {}), **given, **axes}


def _carry_out(
    plan: Plan,
    out: str | Path | None,
    plots: bool,
    jobs: int | None,
    scheduler: str | None,
    progress: Progress | None,
    configs: Mapping[str, Any] | None = None,
    conclude: Conclusion | None = None,
) -> Results:
    """The tables are saved before anything is drawn, so that no figure can cost a run."""
    if out is not None:
        check_folder(Path(out), plan, plots=plots, extra=list(configs or {}))
    with open_executor(jobs, scheduler) as executor:
        results = compute(plan, executor, progress or (lambda _: None), conclude)
    if out is not None:
        save_tables(results, Path(out), configs)
        if plots:
            save_drawings(results, Path(out))
    return results
