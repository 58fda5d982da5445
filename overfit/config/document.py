"""A config as it was written, in YAML or in Python, which can say where each key stands."""

import datetime
import decimal
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from overfit.core.block import PythonObject
from overfit.core.errors import InputError

_LONGEST_NAME = 80
_WORDS = {"": None, "~": None, "null": None, "true": True, "false": False}
_NOT_FINITE = re.compile(r"[-+]?\.inf|\.nan")
_WHOLE = re.compile(r"[-+]?[0-9]{1,100}")
_NUMBER = re.compile(r"[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)(e[-+]?[0-9]+)?")


@dataclass(frozen=True)
class Document:
    values: dict[str, Any]
    name: str = "experiment"
    file: Path | None = None
    places: dict[str, str] = field(default_factory=dict)  # dotted path → "file:line"

    @contextmanager
    def blame(self, variant: str | None = None) -> Iterator[None]:
        """Give any InputError the place where its key was written."""
        try:
            yield
        except InputError as error:
            if error.place is None:
                error.place = self._place(error.key, variant)
                if variant is not None and not self._shared(error.key or "", variant):
                    error.place = f"{error.place}, variant '{variant}'".removeprefix("None, ")
            raise

    def _shared(self, key: str, variant: str) -> bool:
        """Whether it is about rows that the variant only inherits, and so no fault of its own."""
        own = (self.values.get("compare") or {}).get(variant) or {}
        blocks = {name.partition(".")[0] for name in own}
        return key.startswith("data.") and not blocks & {"data", key.removeprefix("data."), "sweep"}

    def _place(self, key: str | None, variant: str | None) -> str | None:
        """The key may stand in a variant or a sweep, under a short name, or only as its block."""
        parts = key.split(".") if key else []
        names = [".".join(parts[i:]) for i in range(len(parts))]
        scopes = [f"compare.{variant}.sweep.", f"compare.{variant}."] if variant else []
        paths = [scope + name for scope in ["--set ", *scopes, "sweep."] for name in names]
        parents = [".".join(parts[:i]) for i in range(len(parts), 0, -1)]
        paths += [*parents[:1], *(f"compare.{variant}.{path}" for path in parents), *parents]
        fallback = None if self.file is None else str(self.file)
        return next((self.places[path] for path in paths if path in self.places), fallback)


def scalar(text: str) -> Any:
    """What an unquoted word means."""
    word = text.lower()
    if word in _WORDS:
        return _WORDS[word]
    if _WHOLE.fullmatch(word):
        return int(word)
    if _NUMBER.fullmatch(word):
        return float(word)
    return float(word.replace(".", "")) if _NOT_FINITE.fullmatch(word) else text


def from_python(value: Any, objects: dict[int, PythonObject] | None = None) -> Any:
    """A caller's values as those that YAML has. Any other object gets a name of its own."""
    objects = {} if objects is None else objects
    if isinstance(value, Mapping):
        return {str(key): from_python(item, objects) for key, item in value.items()}
    if isinstance(value, list | tuple | range):
        return [from_python(item, objects) for item in value]
    if hasattr(type(value), "tolist"):
        return from_python(value.tolist(), objects)
    if isinstance(value, Path | datetime.date | datetime.time | decimal.Decimal):
        return str(value)
    if isinstance(value, str | int | float | PythonObject | None):
        return value
    if id(value) not in objects:
        name, taken = _describe(value), {known.name for known in objects.values()}
        unique = name if name not in taken else f"{name} #{len(objects) + 1}"
        objects[id(value)] = PythonObject(unique, value)
    return objects[id(value)]


def to_plain(value: Any) -> Any:
    """Values that YAML can hold: tuples as lists, and objects by their names."""
    if isinstance(value, dict):
        return {key: to_plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [to_plain(item) for item in value]
    return str(value) if isinstance(value, PythonObject) else value


def _describe(value: Any) -> str:
    """The same in every run, so never with an address."""
    text = " ".join(repr(value).split()) if hasattr(value, "get_params") else ""
    if text and len(text) <= _LONGEST_NAME and " at 0x" not in text:
        return text
    return str(getattr(value, "__name__", type(value).__name__)).strip("<>")
