"""Rebuild the gallery in results/, or check that it is current.

    python scripts/gallery.py                  runs every demo and rebuilds the gallery
    python scripts/gallery.py --from DIR       rebuilds it from what `overfit reproduce` wrote
    python scripts/gallery.py --check DIR      compares its demos and claims with those in DIR

The check leaves the numbers to `overfit reproduce --against results/gallery`, which knows how far
they may differ between machines.
"""

import argparse
import difflib
import re
import shutil
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from overfit.config.demos import demos
from overfit.core.errors import InputError
from overfit.report.figures import draw_figures
from overfit.report.markdown import OURS, as_markdown
from overfit.report.scorecard import Entry, Scorecard
from overfit.results import store
from overfit.results.results import Results
from overfit.workflows.against import CURVES

RESULTS = Path(__file__).resolve().parent.parent / "results"
README, GALLERY = "README.md", "gallery"
MOST_BYTES = 10_000_000
INTRODUCTION = (
    "Every bundled demo, with its claims and its main figure. `make gallery` rebuilds this page. "
    "`overfit reproduce` runs the same demos on your machine, and writes an interactive page for "
    "each."
)

_CELL_BORDER = re.compile(r"(?<!\\)\|")
# A claim that compares two points gives the other one's measured value as its bound.
_MEASURED_BOUND = re.compile(r"(?<=[<>] )\S+( ± \S+)?(?= at )")


def main() -> None:
    options = _options()
    try:
        if options.check:
            check(options.check, options.results)
        elif options.batch:
            build(options.batch, options.results)
        else:
            with tempfile.TemporaryDirectory() as batch:
                _run_demos(Path(batch))
                build(Path(batch), options.results)
    except InputError as error:
        sys.exit(str(error))


def build(batch: Path, results: Path) -> None:
    entries, files = _gallery(batch)
    if failed := [entry.name for entry in entries if entry.status]:
        sys.exit(f"These demos fail a check: {', '.join(failed)}.")
    if (size := sum(map(len, files.values()))) > MOST_BYTES:
        sys.exit(f"The gallery would take {size:,} bytes, and may take {MOST_BYTES:,}.")
    shutil.rmtree(results / GALLERY, ignore_errors=True)
    for name, content in (files | {README: _readme(entries).encode()}).items():
        (results / name).parent.mkdir(parents=True, exist_ok=True)
        (results / name).write_bytes(content)
    print(f"Wrote {len(entries)} demos to {results}, {size / 1e6:.1f} MB in all.")


def check(batch: Path, results: Path) -> None:
    entries, files = _gallery(batch)
    readme = results / README
    kept = _claims(readme.read_text(encoding="utf-8") if readme.exists() else "")
    kept += sorted(file.relative_to(results).as_posix() for file in results.glob(f"{GALLERY}/*/*"))
    current = _claims(_readme(entries)) + sorted(files)
    if changes := list(difflib.unified_diff(kept, current, "gallery", "demos", n=0, lineterm="")):
        sys.exit("\n".join([*changes, "The gallery is out of date. Run `make gallery`."]))
    print("The gallery's demos and claims are current.")


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--from", dest="batch", type=Path, metavar="DIR")
    mode.add_argument("--check", type=Path, metavar="DIR")
    parser.add_argument("--results", type=Path, default=RESULTS, help="where the gallery is")
    return parser.parse_args()


def _run_demos(batch: Path) -> None:
    command = [sys.executable, "-m", "overfit", "reproduce", "--no-plots", "--out", str(batch)]
    if status := subprocess.run(command, check=False).returncode:
        sys.exit(status)


def _gallery(batch: Path) -> tuple[list[Entry], dict[str, bytes]]:
    """An entry for each demo, and the files that they link to."""
    entries = []
    files: dict[str, bytes] = {}
    for name in demos():
        entry, results = Entry(name, name, f"{GALLERY}/{name}"), store.load(batch / name)
        entry.describe(results)
        figure = _main_figure(results)
        entry.figures = list(figure)
        own = figure | {CURVES: (batch / name / CURVES).read_bytes()}
        files |= {f"{entry.folder}/{file}": content for file, content in own.items()}
        entries.append(entry)
    return entries, files


def _main_figure(results: Results) -> dict[str, bytes]:
    """Drawn here, so that a batch without plots will do."""
    first = results.config.get("figures", [])[:1]
    trimmed = replace(results, config=results.config | {"figures": first}) if first else results
    return dict(list(draw_figures(trimmed).items())[:1])


def _readme(entries: list[Entry]) -> str:
    return as_markdown(Scorecard(entries), INTRODUCTION)


def _claims(readme: str) -> list[str]:
    """Its lines, without the numbers that were measured."""
    lines, measured = [], None
    for line in readme.splitlines():
        cells = _CELL_BORDER.split(_MEASURED_BOUND.sub("…", line))
        if f" {OURS} " in cells:
            measured = cells.index(f" {OURS} ")
        lines.append("|".join(cell for i, cell in enumerate(cells) if i != measured))
    return lines


if __name__ == "__main__":
    main()
