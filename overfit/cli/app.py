"""The commands."""

import atexit
import gc
import os
import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from overfit import __version__
from overfit.cli import options as o
from overfit.cli.output import guarded_output
from overfit.core.errors import InputError
from overfit.core.threads import ONE_THREAD

app = typer.Typer(
    help="Experiments on overfitting and regularization. Try: overfit run optimal-lambda",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)

_OUT_OF_MEMORY = "The machine ran out of memory. Use fewer rows, features or points, or --jobs 1."


def main() -> None:
    """Exit status: 0 done, 1 a check failed, 2 bad input or output that could not be written."""
    if "numpy" not in sys.modules:
        os.environ.update(ONE_THREAD)
        # Searching the libraries' objects for cycles would take a fifth of a short run.
        gc.set_threshold(50_000)
        atexit.register(gc.freeze)
    with guarded_output():
        try:
            app(prog_name="overfit")
        except (InputError, MemoryError) as error:
            from overfit.cli.terminal import complain

            complain(str(error) if isinstance(error, InputError) else _OUT_OF_MEMORY)
            sys.exit(2)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"overfit {__version__}")
        raise typer.Exit


@app.callback()
def _root(
    _: Annotated[
        bool, Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    pass


@app.command()
def run(
    config: o.Config,
    set_: o.Set = None,
    trials: o.Trials = None,
    seed: o.Seed = None,
    out: o.Out = None,
    jobs: o.Jobs = None,
    scheduler: o.Scheduler = None,
    no_plots: o.NoPlots = False,
    json: o.Json = False,
    plugin: o.Plugin = None,
) -> None:
    """Run one experiment."""
    from overfit.cli.running import Running

    Running(set_, trials, seed, out, jobs, scheduler, not no_plots, json, plugin).run(config)


@app.command(cls=o.OptionalLambda)
def sweep(
    config: o.ConfigOrLecture = None,
    lambda_: Annotated[
        str | None, Option("--lambda", metavar="[VALUES]", help="Values of λ. Default: auto.")
    ] = None,
    degree: Annotated[
        str | None, Option(metavar="VALUES", help="Degrees of the polynomial.")
    ] = None,
    over: Annotated[
        list[str] | None, Option(metavar="KEY=VALUES", help="Values of any key. Repeatable.")
    ] = None,
    set_: o.Set = None,
    trials: o.Trials = None,
    seed: o.Seed = None,
    out: o.Out = None,
    jobs: o.Jobs = None,
    scheduler: o.Scheduler = None,
    no_plots: o.NoPlots = False,
    json: o.Json = False,
    plugin: o.Plugin = None,
) -> None:
    """Run an experiment along axes that you give here.

    VALUES is 0,0.01,1 or FROM:TO:POINTS (log-spaced for λ) or 0..15.
    """
    from overfit.cli.running import Running

    named = (("lambda", lambda_), ("degree", degree))
    axes = [*(f"{key}={values}" for key, values in named if values is not None), *(over or [])]
    if not axes and config is None:
        raise InputError("There is nothing to sweep. Give --lambda, --degree or --over.")
    Running(set_, trials, seed, out, jobs, scheduler, not no_plots, json, plugin).run(config, axes)


@app.command()
def explore(
    config: o.ConfigOrLecture = None,
    set_: o.Set = None,
    port: Annotated[
        int, Option(metavar="N", min=0, max=65535, help="The page's port, or 0 for any free one.")
    ] = 8642,
    no_open: Annotated[bool, Option("--no-open", help="Only print the address.")] = False,
    jobs: o.Jobs = None,
    plugin: o.Plugin = None,
) -> None:
    """Open a page on which the fit and its errors follow your changes."""
    from overfit.cli.running import import_plugins, pairs
    from overfit.explore import explore

    import_plugins(plugin)
    explore(config, pairs(set_ or (), "--set"), port, jobs, browse=not no_open)


@app.command()
def reproduce(
    targets: Annotated[
        list[str] | None,
        Argument(
            metavar="[PATH or NAME]...",
            help="YAML files, folders of them, demos or folders of demos. Default: every demo.",
        ),
    ] = None,
    junit: Annotated[
        Path | None, Option(metavar="FILE", help="Also write the scorecard as JUnit XML.")
    ] = None,
    against: Annotated[
        Path | None, Option(metavar="DIR", help="Also compare with the results saved here.")
    ] = None,
    set_: o.Set = None,
    trials: o.Trials = None,
    seed: o.Seed = None,
    out: o.Out = None,
    jobs: o.Jobs = None,
    scheduler: o.Scheduler = None,
    no_plots: o.NoPlots = False,
    json: o.Json = False,
    plugin: o.Plugin = None,
) -> None:
    """Run many configs, check their claims and print a scorecard."""
    from overfit.cli.reproducing import reproduce
    from overfit.cli.running import Running

    running = Running(set_, trials, seed, out, jobs, scheduler, not no_plots, json, plugin)
    reproduce(targets or [], running, junit, against)


@app.command()
def tune(
    table: o.TableFile,
    target: Annotated[str, Option(metavar="COLUMN", help="The column to predict, or a formula.")],
    group: Annotated[
        str | None, Option(metavar="COLUMN", help="Rows with equal values here are never split.")
    ] = None,
    time: Annotated[
        str | None, Option(metavar="COLUMN", help="Held-out rows come after the training rows.")
    ] = None,
    drop: Annotated[
        list[str] | None, Option(metavar="COLUMN", help="Leave this column out. Repeatable.")
    ] = None,
    category: Annotated[
        list[str] | None,
        Option(
            metavar="COLUMN", help="Read it as categories, or the target as classes. Repeatable."
        ),
    ] = None,
    number: Annotated[
        list[str] | None, Option(metavar="COLUMN", help="Read it as numbers. Repeatable.")
    ] = None,
    set_: o.Set = None,
    trials: o.Trials = None,
    seed: o.Seed = None,
    out: o.Out = None,
    jobs: o.Jobs = None,
    scheduler: o.Scheduler = None,
    no_plots: o.NoPlots = False,
    json: o.Json = False,
    plugin: o.Plugin = None,
) -> None:
    """Say how much to regularize a table, and what error to quote."""
    from overfit.cli.running import Running

    roles = {"target": target, "group": group, "time": time}
    columns = roles | {"drop": drop, "category": category, "number": number}
    Running(set_, trials, seed, out, jobs, scheduler, not no_plots, json, plugin).tune(
        table, columns
    )


@app.command()
def export(
    config: o.Config,
    trials: Annotated[
        int, Option(metavar="N", help="Data sets to write. Default: 30.", show_default=False)
    ] = 30,
    out: o.Out = None,
    set_: o.Set = None,
    seed: o.Seed = None,
    jobs: o.Jobs = None,
    plugin: o.Plugin = None,
) -> None:
    """Write each trial's rows to a file of its own, and their answers to a key."""
    from overfit.cli.running import Running

    Running(set_, None, seed, out, jobs, None, False, False, plugin).export(config, trials)


@app.command()
def predict(results: o.Folder, table: o.TableFile, plugin: o.Plugin = None) -> None:
    """Apply a run's chosen model to new rows, and print CSV."""
    from overfit.cli.running import import_plugins
    from overfit.cli.terminal import note
    from overfit.models.export import SavedModel
    from overfit.results import predict, store
    from overfit.results.csv_files import write_csv

    import_plugins(plugin)
    predictions, notes = predict.predict(SavedModel(store.load_model(results)), table)
    for line in notes:
        note(line)
    sys.stdout.reconfigure(encoding="utf-8", newline="")  # type: ignore[union-attr]
    write_csv(predictions, sys.stdout)


@app.command()
def plot(results: o.Folder) -> None:
    """Draw the figures and the page again from saved tables."""
    from overfit.cli.view import show_files
    from overfit.workflows.saving import redraw

    show_files(redraw(results))


@app.command("list")
def list_demos() -> None:
    """List the bundled demos."""
    from overfit.cli.view import show_demos

    show_demos()


@app.command()
def new(
    name: Annotated[str, Argument(metavar="NAME", help="The demo to start from.")],
    file: Annotated[Path | None, Argument(metavar="[FILE]", help="Default: NAME.yaml.")] = None,
) -> None:
    """Copy a demo to a file for you to edit."""
    from overfit.config.demos import copy_demo

    written = copy_demo(name, file)
    print(f"Wrote {written}. Edit it, then: overfit run {written}")


@app.command()
def schema(plugin: o.Plugin = None) -> None:
    """Print the JSON Schema of a config."""
    from json import dumps

    from overfit.cli.running import import_plugins
    from overfit.config.json_schema import json_schema

    import_plugins(plugin)
    print(dumps(json_schema(), indent=2))
