"""Where a run's results go, and putting them there with their figures."""

import hashlib
import re
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from overfit.config import keys
from overfit.config.document import to_plain
from overfit.config.schema import Figure
from overfit.config.yaml import load_yaml
from overfit.core.errors import InputError
from overfit.core.table import as_text
from overfit.engine.plan import Plan
from overfit.report.file_names import file_names
from overfit.results import store
from overfit.results.folder import check_writable, publish, read_manifest
from overfit.results.results import Results

ROOT = Path("results")
PAGE, INDEX = "report.html", "index.html"
_LONGEST_SUFFIX = 40


def folder_name(name: str, overrides: Mapping[str, Any]) -> str:
    """The config's name, with a short suffix that tells these overrides from any others."""
    axes = {k.removeprefix("sweep."): v for k, v in overrides.items() if k.startswith("sweep.")}
    values = {key: overrides[key] for key in sorted(overrides) if not key.startswith("sweep.")}
    typed = "_".join(f"{key}={as_text(value)}" for key, value in (values | axes).items())
    shown = typed if len(typed) <= _LONGEST_SUFFIX else "_".join(values | axes)
    suffix = re.sub(r"[^A-Za-z0-9=._-]+", "-", shown)[:_LONGEST_SUFFIX].rstrip(".-")
    if suffix != typed:
        suffix += f"_{hashlib.sha256(typed.encode(errors='replace')).hexdigest()[:6]}"
    name = name.strip(". ") or "experiment"
    return f"{name}_{suffix}" if overrides else name


def check_folder(folder: Path, plan: Plan, *, plots: bool, extra: Sequence[str] = ()) -> None:
    """Fail before the computing if the results could not be written afterwards."""
    names = [*store.NAMES, *extra]
    if plots:
        kinds = keys.words(Figure.model_fields["type"].annotation)
        figures = plan.config.figures or [Figure.model_validate({"type": kind}) for kind in kinds]
        names += [PAGE, *file_names(figures)]
    check_writable(folder, names)


def save_tables(results: Results, folder: Path, extra: Mapping[str, Any] | None = None) -> None:
    """Make these the folder's results. `extra` are more configs, by file name.

    If the folder has become unusable during the run, they go to a temporary one.
    """

    def save(to: Path) -> None:
        configs = {name: store.config_bytes(config, to) for name, config in (extra or {}).items()}
        publish(to, store.contents(results, to) | configs)
        results.folder, results.files = to, list(configs)

    try:
        save(folder)
    except InputError as error:
        try:
            save(Path(tempfile.mkdtemp(prefix="overfit-")))
        except (InputError, OSError):
            raise error from None
        message = f"{error.message} This run's tables are in {results.folder}."
        raise InputError(message, place=error.place) from error


def save_drawings(results: Results, folder: Path) -> None:
    """Add the figures and the page to the folder that has the tables."""
    try:
        drawn = drawings(results)
    except InputError as error:
        fix = f"The tables are saved: mend {folder / store.CONFIG}, then `overfit plot {folder}`."
        raise InputError(f"{error.message} {fix}", error.key, error.place) from None
    publish(folder, drawn, keep=True)
    results.files = [*drawn, *results.files]


def redraw(folder: Path) -> Results:
    """Draw again from the saved tables and the folder's config.yaml."""
    from overfit.report.figures import checked

    results = store.load(folder)
    with load_yaml(folder / store.CONFIG).blame():
        # The user may have edited the figures since they were checked.
        config = checked(results, results.config.get("figures"), results.config.get("style"))
        edited = config.model_dump(by_alias=True, exclude_defaults=True, exclude={"title"})
        results.config |= to_plain(edited)
        drawn = drawings(results, in_batch=INDEX in read_manifest(folder.resolve().parent))
    publish(folder, drawn, keep=True)
    results.files = list(drawn)
    return results


def drawings(results: Results, *, in_batch: bool = False) -> dict[str, bytes]:
    # matplotlib takes longer to import than most runs take to compute.
    from overfit.report.figures import draw_figures
    from overfit.report.page import render_page

    figures = draw_figures(results)
    return figures | {PAGE: render_page(results, figures, f"../{INDEX}" if in_batch else None)}
