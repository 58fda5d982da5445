"""The bundled demos, and finding a config by its name or its path."""

from collections.abc import Collection
from pathlib import Path

from overfit.config.document import Document
from overfit.core.errors import InputError, suggest

SUFFIXES = (".yaml", ".yml")

_PACKAGE = Path(__file__).parent.parent
# A wheel carries the demos inside the package; a checkout has them beside it.
FOLDER = _PACKAGE / "demos" if (_PACKAGE / "demos").is_dir() else _PACKAGE.parent / "configs"

_SLIDE = {
    "trials": 10_000,
    "figures": [{"x": "lambda", "y": "eout", "by": "noise_variance", "limits": [-0.05, 1.6]}],
}


def demos() -> dict[str, Path]:
    """By name, ordered by folder."""
    return {path.stem: path for path in sorted(FOLDER.glob("*/*.yaml"))}


def find_config(name: str | Path) -> Path:
    """A file of that name comes before a demo."""
    path, known = Path(name), demos()
    if path.is_file():
        return path
    if str(name) in known:
        return known[str(name)]
    if path.is_dir():
        raise InputError(
            f"{name} is a folder. Name a YAML file, or use `overfit reproduce {name}`."
        )
    if path.suffix.lower() in SUFFIXES or len(path.parts) > 1:
        raise InputError(f"There is no file {name}. Check the path.")
    hint = suggest(str(name), known)
    hint = hint if hint.endswith("?") else "`overfit list` shows the demos."
    raise InputError(f"There is no file or demo named '{name}'. {hint}")


def copy_demo(name: str, file: Path | None) -> Path:
    """Never over an existing file."""
    known, file = demos(), file or Path(f"{name}.yaml")
    if name not in known:
        raise InputError(f"There is no demo named '{name}'. {suggest(name, known)}")
    try:
        with file.open("xb") as copy:
            copy.write(known[name].read_bytes())
    except FileExistsError:
        raise InputError(
            f"{file} exists already. Give another file name after the demo's."
        ) from None
    except OSError as error:
        raise InputError(f"Cannot write {file}: {error.strerror}. Choose another place.") from None
    return file


def lecture(overrides: Collection[str]) -> Document:
    """What `overfit sweep` uses without a config: Learning From Data, lecture 12, slide 21."""
    penalised = any(key.endswith(("lambda", "budget")) for key in overrides)
    config = {
        "title": "A random polynomial target, with and without noise",
        "data": {"type": "legendre", "order": 15, "n": 30},
        "model": {"type": "polynomial", "degree": 15},
        "regularizer": {"penalize_bias": True} if penalised else {},
        "sweep": {"noise_variance": [0, 0.25, 0.5]},
    }
    as_on_the_slide = set(overrides) - {"seed", "trials"} == {"lambda"}
    return Document(config | (_SLIDE if as_on_the_slide else {}), "sweep")
