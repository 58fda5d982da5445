"""Results as the files of a folder, and back."""

import json
import math
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from overfit.config.resolved import with_files
from overfit.config.yaml import dump_yaml, load_yaml
from overfit.core.errors import InputError
from overfit.core.table import Table
from overfit.results.assemble import naming
from overfit.results.csv_files import column_kinds, csv_bytes, read_csv
from overfit.results.folder import settled
from overfit.results.results import FORMAT, TABLES, Results

CONFIG, SUMMARY, MODEL = "config.yaml", "summary.json", "model.json"
NAMES = (CONFIG, *(f"{name}.csv" for name in TABLES), MODEL, SUMMARY)


def contents(results: Results, folder: Path = Path()) -> dict[str, bytes]:
    """The files that hold `results` in `folder`, by name."""
    files = {CONFIG: config_bytes(results.config, folder)}
    files |= {f"{name}.csv": csv_bytes(table) for name, table in _tables(results).items()}
    if results.model is not None:
        files[MODEL] = _json_text(results.model).encode()
    return files | {SUMMARY: summary_text(results).encode()}


def config_bytes(config: Mapping[str, Any], folder: Path) -> bytes:
    """It names tables relative to its folder, so that both can move together."""

    def relative(name: str) -> str:
        same_drive = Path(name).anchor == folder.resolve().anchor
        return Path(os.path.relpath(name, folder.resolve())).as_posix() if same_drive else name

    return dump_yaml(with_files(config, relative)).encode(errors="backslashreplace")


def summary_text(results: Results) -> str:
    # The summary lists what was saved, so that a user's own points.csv is not taken for ours.
    layouts = {name: _layout(table) for name, table in _tables(results).items()}
    saved = {"tables": layouts, "model": results.model is not None}
    return _json_text({**results.summary, "saved": saved})


def load(folder: Path) -> Results:
    """The results that a run left in `folder`."""
    with _reading(folder):
        _require_folder(folder)
        with settled(folder):
            return _read_results(folder)


def load_model(folder: Path) -> dict[str, Any]:
    """The model that a run left in `folder`, which needs none of the other files."""
    file = folder if folder.name == MODEL and folder.is_file() else folder / MODEL
    _require_folder(file.parent)
    with _reading(file.parent), settled(file.parent):
        if file.exists():
            return _read_json(file)
        reason = _read_summary(folder).get("no_model")
    raise InputError(reason or f"{MODEL} is gone. Run it again.", place=str(folder))


def _tables(results: Results) -> dict[str, Table]:
    return {name: table for name in TABLES if (table := getattr(results, name)).size}


def _layout(table: Table) -> dict[str, Any]:
    return {"rows": table.size, "columns": column_kinds(table)}


def _json_text(document: Mapping[str, Any]) -> str:
    return json.dumps(_strict({"format": FORMAT, **document}), indent=2, allow_nan=False) + "\n"


def _strict(value: Any) -> Any:
    """`value` in JSON's own types, with null for a number that is not finite."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {key: _strict(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_strict(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _require_folder(folder: Path) -> None:
    if not folder.is_dir():
        problem = "This is a file, not a folder" if folder.exists() else "There is no such folder"
        raise InputError(f"{problem}. Give the folder that a run wrote.", place=str(folder))


def _read_summary(folder: Path) -> dict[str, Any]:
    if not (folder / SUMMARY).exists():
        message = f"There is no {SUMMARY} here. Give the folder that a run wrote."
        raise InputError(message, place=str(folder))
    summary = _read_json(folder / SUMMARY)
    with _reading(folder / SUMMARY):
        return _from_format_1(summary) if summary["format"] == 1 else summary


def _from_format_1(summary: dict[str, Any]) -> dict[str, Any]:
    """It did not yet say what its columns are called, and took only a larger λ for simpler."""
    simpler = {name: "larger" if name == "lambda" else None for name in summary["candidates"]}
    return summary | naming() | {"simpler": simpler}


def _read_results(folder: Path) -> Results:
    summary = _read_summary(folder)
    with _reading(folder / SUMMARY):
        saved = summary.pop("saved")
        tables: Any = {
            name: _read_table(folder, name, saved["tables"].get(name)) for name in TABLES
        }
        model = _read_json(folder / MODEL) if saved["model"] else None
    return Results(_read_config(folder / CONFIG), summary, **tables, model=model, folder=folder)


def _read_config(path: Path) -> dict[str, Any]:
    with _reading(path):
        path.stat()  # If it is missing, the results are damaged: the user mistyped nothing.
        return with_files(load_yaml(path).values, lambda name: str((path.parent / name).resolve()))


def _read_table(folder: Path, name: str, layout: Mapping[str, Any] | None) -> Table:
    if layout is None:
        return Table()
    path, rows, kinds = folder / f"{name}.csv", layout["rows"], layout["columns"]
    with _reading(path):
        table = read_csv(path, kinds)
        if table.size != rows:
            raise ValueError(f"it has {table.size} rows, not {rows}")
    return table


def _read_json(path: Path) -> dict[str, Any]:
    with _reading(path):
        document = json.loads(path.read_bytes())
    version = document.get("format") if isinstance(document, dict) else None
    if not isinstance(version, int):
        message = "overfit did not write this file. Give the folder that a run wrote."
        raise InputError(message, place=str(path))
    if version > FORMAT:
        message = f"This file has format {version}, and this overfit reads up to format {FORMAT}."
        raise InputError(f"{message} Upgrade overfit to open it.", place=str(path))
    return document


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    """Blames `path` for whatever goes wrong with its contents."""
    try:
        yield
    except InputError:
        raise
    except OSError as error:
        message = f"Cannot read this ({error.strerror}). Restore it, or run the experiment again."
        raise InputError(message, place=str(path)) from error
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        message = f"This file is damaged ({cause}). Restore it, or run the experiment again."
        raise InputError(message, place=str(path)) from error
