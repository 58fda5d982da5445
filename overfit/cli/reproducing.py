"""`overfit reproduce`: run a batch, show its scorecard, and exit."""

import json
import textwrap
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path
from typing import Any

import typer

from overfit.cli.running import Running
from overfit.cli.terminal import complain, console, note, progress_bar, say, text, warn
from overfit.core.progress import Progress
from overfit.parallel import open_executor
from overfit.report.junit import check_junit, write_junit
from overfit.report.scorecard import PLUS_MINUS, Claim, Entry, Kind, Scorecard
from overfit.results.results import FORMAT
from overfit.results.store import SUMMARY
from overfit.workflows.reproduce import SCORECARD, Reproduction, find_configs
from overfit.workflows.saving import INDEX, ROOT

_GOOD, _BAD = "green", "bold red"


def reproduce(
    targets: Sequence[str],
    running: Running,
    junit: Path | None,
    against: Path | None,
) -> None:
    configs = find_configs(targets)
    batch = Reproduction(running.out or ROOT, running.overrides(), running.plots, against)
    if junit:
        check_junit(junit)
    with open_executor(running.jobs, running.scheduler) as executor:
        scorecard = batch.run(configs, executor, lambda name: _watch(name, list(configs)))
    if junit:
        write_junit(scorecard, junit)
    _show_troubles(scorecard)
    if running.json:
        print(json.dumps(_document(scorecard, batch.out), indent=2))
    else:
        _show_scorecard(scorecard)
        _show_files(scorecard, batch)
    raise typer.Exit(scorecard.status)


@contextmanager
def _watch(name: str, names: list[str]) -> Iterator[Progress]:
    note(f"[{names.index(name) + 1}/{len(names)}] {name}")
    with progress_bar(name) as progress:
        yield progress


def _document(scorecard: Scorecard, out: Path) -> dict[str, Any]:
    runs = [
        {
            "name": entry.name,
            "status": entry.status,
            "error": entry.error,
            "moved": entry.moved,
            "folder": None if entry.error else str(out / entry.folder),
            "summary": None if entry.error else _summary(out / entry.folder),
        }
        for entry in scorecard.entries
    ]
    return {"format": FORMAT, "status": scorecard.status, "runs": runs}


def _summary(folder: Path) -> Any:
    return json.loads((folder / SUMMARY).read_bytes())


def _show_troubles(scorecard: Scorecard) -> None:
    for entry in scorecard.entries:
        for warning in entry.warnings:
            warn(f"{entry.name}: {warning}")
    for entry in scorecard.broken:
        complain(f"{entry.name}: {entry.error}")


def _show_scorecard(scorecard: Scorecard) -> None:
    if scorecard.by_kind():
        say(text(PLUS_MINUS, "dim"))
    for kind, claims in scorecard.by_kind().items():
        _show_kind(kind, claims)
    if scorecard.moved:
        _heading("Moved")
    for entry in scorecard.moved:
        say(text(entry.name, "cyan"))
        for change in entry.moved or ():
            _hang("FAIL", _BAD, change)
    _show_totals(scorecard)


def _show_kind(kind: Kind, claims: list[tuple[Entry, Claim]]) -> None:
    _heading(kind.heading)
    say(text(kind.meaning, "dim"))
    for name, own in groupby(claims, key=lambda pair: pair[0].name):
        say(text(name, "cyan"))
        for _, claim in own:
            _hang(*(("pass", _GOOD) if claim.passed else ("FAIL", _BAD)), claim.claim)
            _hang("", "", claim.numbers, style="dim")
            _hang("", "", claim.source, style="dim italic")


def _show_totals(scorecard: Scorecard) -> None:
    """Last, and with the names of those at fault, as a long scorecard scrolls out of sight."""
    _heading("In all")
    totals = list(scorecard.totals())
    width = max(len(label) for label, _, _ in totals)
    for label, count, whole in totals:
        say(f"  {label:{width}}  ", text(count, _GOOD if whole else _BAD))
    _hang("FAIL", _BAD, ", ".join(entry.name for entry in scorecard.entries if entry.status))


def _show_files(scorecard: Scorecard, batch: Reproduction) -> None:
    if scorecard.any_ran:
        say()
        say(text("Scorecard  ", "bold"), str(batch.out / SCORECARD))
        if batch.plots:
            say(text("Gallery    ", "bold"), str(batch.out / INDEX))


def _heading(words: str) -> None:
    say()
    say(text(words, "bold"))


def _hang(mark: str, mark_style: str, words: str, style: str = "") -> None:
    """The words, if any, wrapped to the right of a mark."""
    for line in textwrap.wrap(words, max(console().width - 8, 20), break_on_hyphens=False):
        say(text(f"  {mark:6}", mark_style), text(line, style))
        mark = ""
