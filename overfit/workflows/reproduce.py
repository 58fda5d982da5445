"""Running many configs as one batch, in which no config can stop another."""

import os
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from overfit.config.demos import SUFFIXES, demos, find_config
from overfit.config.yaml import load_yaml
from overfit.core.errors import InputError, suggest
from overfit.core.progress import Progress
from overfit.engine.plan import Plan
from overfit.parallel.batches import Executor
from overfit.parallel.local import Pool
from overfit.report.markdown import as_markdown
from overfit.report.scorecard import Entry, Scorecard
from overfit.results.folder import check_writable, publish, read_manifest
from overfit.results.results import Results
from overfit.results.store import CONFIG, SUMMARY
from overfit.workflows.against import SavedRun, find_saved, read_saved
from overfit.workflows.experiment import compute, prepare
from overfit.workflows.saving import INDEX, PAGE, check_folder, drawings, folder_name, save_tables

SCORECARD = "scorecard.md"

Watch = Callable[[str], AbstractContextManager[Progress]]  # is told of each run as it starts

# Runs are drawn in groups, one on each core. Their tables are saved before that.
_RUNS_FOR_EACH_WORKER = 4


@dataclass
class _Pending:
    entry: Entry
    plan: Plan | None = None
    saved: SavedRun | None = None


@dataclass(frozen=True)
class Reproduction:
    out: Path
    overrides: Mapping[str, Any] = field(default_factory=dict)
    plots: bool = True
    against: Path | None = None

    def run(self, configs: Mapping[str, Path], executor: Executor, watch: Watch) -> Scorecard:
        check_writable(self.out, [SCORECARD, INDEX] if self.plots else [SCORECARD])
        runs = [self._prepare(name, config) for name, config in configs.items()]
        if self.against is not None:
            self._read_saved(self.against, runs)
        size = _RUNS_FOR_EACH_WORKER * executor.workers
        for start in range(0, len(runs), size):
            group = runs[start : start + size]
            computed = [(run.entry, self._compute(run, executor, watch)) for run in group]
            if self.plots:
                self._draw([(entry, results) for entry, results in computed if results], executor)
        scorecard = Scorecard([run.entry for run in runs])
        if scorecard.any_ran:
            self._publish(scorecard)
        return scorecard

    def _prepare(self, name: str, config: Path) -> _Pending:
        folder, topic = folder_name(name, self.overrides), config.resolve().parent.name
        run = _Pending(Entry(name, title=name, folder=folder, topic=topic))
        with _contained(run.entry):
            plan = prepare(replace(load_yaml(config), name=name), self.overrides)
            check_folder(self.out / run.entry.folder, plan, plots=self.plots)
            run.plan = plan
        return run

    def _read_saved(self, root: Path, runs: list[_Pending]) -> None:
        """All before the first run is saved, as they may be in the folder that is written."""
        alone = len(runs) == 1
        folders = [find_saved(root, [r.entry.name, r.entry.folder], alone=alone) for r in runs]
        if not any(folders):
            fix = "Give --against the folder that an earlier run or batch wrote."
            raise InputError(
                f"There are no saved results of these configs here. {fix}", place=str(root)
            )
        for run, folder in zip(runs, folders, strict=True):
            with _contained(run.entry):
                run.saved = read_saved(folder) if folder else None

    def _compute(self, run: _Pending, executor: Executor, watch: Watch) -> Results | None:
        entry = run.entry
        if entry.error or run.plan is None:
            return None
        with _contained(entry), watch(entry.name) as progress:
            results = compute(run.plan, executor, progress)
            save_tables(results, self.out / entry.folder)
            entry.describe(results)
            if run.saved:
                entry.moved = run.saved.changes(run.plan, self.overrides, results, executor)
            elif self.against is not None:
                entry.moved = [f"there are no saved results in {self.against.name}/{entry.name}"]
            return results
        return None

    def _draw(self, computed: list[tuple[Entry, Results]], executor: Executor) -> None:
        # A cluster's workers may be threads, and matplotlib's settings are a whole process's.
        painter = executor if isinstance(executor, Pool) else Pool(1)
        pictures = painter.map(_drawings, None, [results for _, results in computed])
        for (entry, _), drawn in zip(computed, list(pictures), strict=True):
            if isinstance(drawn, str):
                entry.error = drawn
                continue
            with _contained(entry):
                publish(self.out / entry.folder, drawn, keep=True)
                entry.figures = [name for name in drawn if name != PAGE]

    def _publish(self, scorecard: Scorecard) -> None:
        files = {SCORECARD: as_markdown(scorecard).encode(errors="replace")}
        if self.plots:
            from overfit.report.page import render_index  # It brings in matplotlib.

            files[INDEX] = render_index(scorecard, PAGE)
        # If the folder is also one run's own, that run's files stay.
        publish(self.out, files, keep=(self.out / SUMMARY).exists())


def _drawings(_: None, results: Results) -> dict[str, bytes] | str:
    """The figures and the page, or why there are none: raising would end the others' turns."""
    try:
        return drawings(results, in_batch=True)
    except Exception as error:
        return _explained(error)


@contextmanager
def _contained(entry: Entry) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        entry.error = _explained(error)


def _explained(error: Exception) -> str:
    """It goes on the scorecard, which is passed around, so it gives away no local folder."""
    text = f"{error!r} was not expected. `overfit run` on this config alone says more."
    text = str(error) if isinstance(error, InputError) else text
    for folder, short in ((Path.cwd(), ""), (Path.home(), f"~{os.sep}")):
        text = text.replace(f"{folder}{os.sep}", short)
    return text


def find_configs(targets: Sequence[str]) -> dict[str, Path]:
    """Each config once, under a name of its own. No targets stand for every demo."""
    files = [file for target in targets for file in _expand(target)] or demos().values()
    return _named(list({file.resolve(): file for file in files}.values()))


def _expand(target: str) -> list[Path]:
    """What is on the disk comes before a demo of that name."""
    path, known = Path(target), demos()
    if path.is_file():
        return [path]
    if found := list(_search(path)):
        return found
    if found := [file for name, file in known.items() if target in (name, file.parent.name)]:
        return found
    if path.is_dir():
        raise InputError(f"There are no configs in {target}. Name a folder with YAML files.")
    if (hint := suggest(target, {file.parent.name for file in known.values()})).endswith("?"):
        raise InputError(f"There is no file, folder or demo named '{target}'. {hint}")
    return [find_config(target)]


def _search(root: Path) -> Iterator[Path]:
    """Hidden files and folders hold other tools' YAML."""
    for parent, folders, names in os.walk(root):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        written = {*read_manifest(Path(parent)), *([CONFIG] if SUMMARY in names else [])}
        for name in sorted(set(names) - written):
            if name.lower().endswith(SUFFIXES) and not name.startswith("."):
                yield Path(parent, name)


def _named(files: list[Path]) -> dict[str, Path]:
    """By their stems. Namesakes get their folder's name too, and failing that a number."""
    stems = Counter(_stem(file).casefold() for file in files)
    named: dict[str, Path] = {}
    for file in files:
        name = base = _stem(file)
        if stems[name.casefold()] > 1:
            name = base = f"{file.resolve().parent.name}-{name}"
        number = 1
        while name.casefold() in map(str.casefold, named):  # Some file systems ignore case.
            name = f"{base}-{(number := number + 1)}"
        named[name] = file
    return named


def _stem(file: Path) -> str:
    return file.stem.strip(". ") or "experiment"
