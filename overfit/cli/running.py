"""What `run`, `sweep` and `tune` do around the functions that Python users call."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import typer

from overfit import api
from overfit.cli import view
from overfit.cli.terminal import progress_bar, warn
from overfit.config.demos import find_config, lecture
from overfit.config.yaml import parse_value
from overfit.core.errors import InputError
from overfit.results.results import Results
from overfit.results.store import summary_text
from overfit.workflows.plugins import import_plugin
from overfit.workflows.saving import ROOT, folder_name
from overfit.workflows.tune import tuning_name


@dataclass(frozen=True)
class Running:
    """The options that these commands share."""

    assignments: Sequence[str] | None
    trials: int | None
    seed: int | None
    out: Path | None
    jobs: int | None
    scheduler: str | None
    plots: bool
    json: bool
    plugins: Sequence[Path] | None

    def __post_init__(self) -> None:
        import_plugins(self.plugins)

    def overrides(self, axes: Sequence[str] = ()) -> dict[str, Any]:
        values = pairs(self.assignments or (), "--set")
        return api.overrides(values, pairs(axes, "--over"), self.trials, self.seed)

    def run(self, config: str | None, axes: Sequence[str] = ()) -> None:
        overrides = self.overrides(axes)
        if config is None:
            document = lecture([key.removeprefix("sweep.") for key in overrides])
            self._show(partial(api.run, document, set=overrides), document.name, overrides)
        else:
            self._show(partial(api.run, config, set=overrides), find_config(config).stem, overrides)

    def tune(self, table: Path, columns: dict[str, Any]) -> None:
        # The columns name the question, so two targets of one table get a folder each.
        named = {key: value for key, value in columns.items() if value is not None}
        tune = partial(api.tune, table, **columns, set=self.overrides())
        self._show(tune, tuning_name(table), named | self.overrides())

    def export(self, config: str, trials: int) -> None:
        name, overrides = f"{find_config(config).stem}-export", self.overrides()
        out = self.out or ROOT / folder_name(name, overrides)
        with progress_bar(name) as progress:
            key = api.export(
                config, out=out, trials=trials, set=overrides, jobs=self.jobs, progress=progress
            )
        view.show_export(out, key["trial"].max())

    def _show(self, run: Callable[..., Results], name: str, overrides: dict[str, Any]) -> None:
        out = self.out or ROOT / folder_name(name, overrides)
        with progress_bar(name) as progress:
            results = run(
                out=out,
                plots=self.plots,
                jobs=self.jobs,
                scheduler=self.scheduler,
                progress=progress,
            )
        if self.json:
            print(summary_text(results), end="")
        else:
            view.show_results(results)
        for warning in results.summary["warnings"]:
            warn(warning)
        if not self.json:
            view.show_files(results)
        if not all(check["passed"] for check in results.summary["checks"]):
            raise typer.Exit(1)


def import_plugins(files: Sequence[Path] | None) -> None:
    for file in files or ():
        import_plugin(file)


def pairs(assignments: Sequence[str], option: str) -> dict[str, Any]:
    values = {}
    for assignment in assignments:
        key, equals, value = assignment.partition("=")
        if not (equals and key.strip() and value.strip()):
            raise InputError(f"'{assignment}' is not KEY=VALUE. Write, say, {option} n=50.")
        values[key.strip()] = parse_value(value)
    return values
