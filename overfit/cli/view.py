"""What a person sees at the end of a run."""

from itertools import groupby
from pathlib import Path
from typing import Any

from overfit.cli.terminal import print_table, say, text
from overfit.config.demos import demos
from overfit.config.yaml import load_yaml
from overfit.report.digest import Digest, around_the_best, choices, headline
from overfit.report.numbers import with_error
from overfit.results.results import Results
from overfit.workflows.homework import KEY


def show_results(results: Results) -> None:
    summary = results.summary
    say(text(summary["title"], "bold"))
    say(text(headline(results), "dim"))
    for line in summary["notes"]:
        say(text(line, "dim"))
    if "verdict" not in summary:
        _show_objectives(summary["objectives"])
        _show(around_the_best(results))
    if results.selection.size:
        _show(choices(results))
    if "verdict" in summary:
        say()
        for line in summary["verdict"]:
            label, colon, rest = line.partition(":")
            say(text(label + colon, "bold"), rest)
    _show_checks(summary["checks"])
    say()


def show_files(results: Results) -> None:
    folder = results.folder or Path()
    labels = {".html": "Page", ".yaml": "Config"}
    say(text("Tables  ", "bold"), str(folder))
    for name in results.files:
        say(text(f"{labels.get(Path(name).suffix, 'Figure'):8}", "bold"), str(folder / name))


def show_export(folder: Path, trials: int) -> None:
    last = f" to trial-{trials}.csv" if trials > 1 else ""
    say(text("Rows  ", "bold"), f"{folder / 'trial-1.csv'}{last}")
    say(text("Key   ", "bold"), str(folder / KEY))


def show_demos() -> None:
    width = max(map(len, demos()))
    for folder, group in groupby(demos().items(), key=lambda item: item[1].parent.name):
        say(text(folder, "bold"))
        for name, path in group:
            say(text(f"  {name:{width}}  ", "cyan"), load_yaml(path).values["title"])


def _show_objectives(objectives: list[dict[str, Any]]) -> None:
    users: dict[str, list[str]] = {}
    for each in objectives:
        users.setdefault(each["objective"], []).append(each["variant"])
    for objective, variants in users.items():
        whose = f" ({', '.join(variants)})" if len(users) > 1 and all(variants) else ""
        say(text(f"Objective{whose}: ", "bold"), objective)


def _show(digest: Digest) -> None:
    say()
    say(text(digest.caption, "italic"))
    rows = [(cells, "bold green" if marked else "") for cells, marked in digest.rows]
    print_table(digest.headers, rows, left=digest.labels)


def _show_checks(checks: list[dict[str, Any]]) -> None:
    if checks:
        say()
        say(
            text(
                f"Checks: {sum(check['passed'] for check in checks)} of {len(checks)} passed",
                "bold",
            )
        )
    for check in checks:
        mark = text("  pass  ", "green") if check["passed"] else text("  FAIL  ", "bold red")
        ours = with_error(check["value"], check["se"]) or "no value"
        printed = "" if check["printed"] is None else f"; printed as {check['printed']:g}"
        say(mark, check["claim"], text(f": {ours}, expected {check['expected']}{printed}", "dim"))
