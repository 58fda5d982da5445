"""Reading and writing YAML.

PyYAML follows YAML 1.1, where 1e-3 is text, 010 is eight, 1:10:5 is 4205 and `no` is false. So it
only parses, and `scalar` says what an unquoted word means.
"""

import re
from pathlib import Path
from typing import Any

import yaml

from overfit.config.document import Document, scalar
from overfit.core import limits
from overfit.core.errors import InputError

# Text that is copied from a slide or a web page has them. They look like spaces, but not to YAML.
_ODD_SPACE = re.compile(r"(?:^[ -]*|[:,])[\xa0\u2000-\u200a\u202f\u3000]")
_RETYPE = "This line has a no-break or other unusual space. Retype it as a plain one."


def load_yaml(path: Path) -> Document:
    try:
        with path.open("rb") as file:
            text = file.read(limits.CONFIG_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    if len(text) > limits.CONFIG_BYTES:
        message = f"A config may have {limits.CONFIG_BYTES:,} bytes. Move rows to a table file."
        raise InputError(message, place=str(path))
    reader = _Reader(text, str(path))
    values = reader.read()
    if not isinstance(values, dict):
        found = "is empty" if values is None else "is not a mapping of keys to values"
        message = f"The file {found}. `overfit new optimal-lambda` gives a config to start from."
        raise InputError(message, place=str(path))
    return Document(values, path.stem, path, reader.places)


def parse_value(text: str) -> Any:
    """A value typed on the command line: YAML if it is bracketed or quoted, else one word."""
    text = text.strip()
    return _Reader(text, text).read() if text.startswith(("[", "{", "'", '"')) else scalar(text)


def dump_yaml(values: dict[str, Any]) -> str:
    return yaml.dump(
        values, Dumper=_Dumper, sort_keys=False, allow_unicode=True, default_flow_style=None
    )


class _Reader:
    """Builds values from the parser's events, so that it can count them and note their lines."""

    def __init__(self, text: bytes | str, source: str) -> None:
        self.places: dict[str, str] = {}
        self._events = yaml.parse(text, yaml.SafeLoader)
        self._source = source
        self._text = text if isinstance(text, str) else text.decode(errors="replace")
        self._anchors: dict[str, tuple[Any, int]] = {}
        self._count = 0

    def read(self) -> Any:
        try:
            starts = (e for e in self._events if isinstance(e, yaml.DocumentStartEvent))
            value = self._value(next(self._events), ()) if next(starts, None) else None
            if second := next(starts, None):
                raise self._error(second, "A second document starts here. Give it its own file.")
        except yaml.MarkedYAMLError as error:
            mark = error.problem_mark
            self._refuse_odd_spaces(mark.line + 1 if mark else 0)
            opened = f", after line {error.context_mark.line + 1}" if error.context_mark else ""
            raise InputError(
                f"This is not valid YAML ({error.problem}{opened}). Indent with spaces, close "
                "every bracket, and put text that contains # ? : or a comma in quotes.",
                place=f"{self._source}:{mark.line + 1}" if mark else self._source,
            ) from None
        except (yaml.YAMLError, ValueError, OverflowError) as error:
            if isinstance(error, InputError):
                raise
            message = "This is not readable text. Save the file as UTF-8."
            raise InputError(message, place=self._source) from None
        return value

    def _value(self, event: Any, path: tuple[str, ...]) -> Any:
        if len(path) > limits.CONFIG_DEPTH:
            raise self._error(event, f"This is nested over {limits.CONFIG_DEPTH} deep. Flatten it.")
        before = self._count
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise self._error(event, f"Define &{event.anchor} first, or put this in quotes.")
            value, size = self._anchors[event.anchor]
            self._spend(event, size)
            return value
        if event.tag is not None:
            raise self._error(event, f"A config has no use for the tag {event.tag}. Remove it.")
        self._spend(event, 1)
        if isinstance(event, yaml.ScalarEvent):
            value = event.value if event.style else scalar(event.value)
        elif isinstance(event, yaml.SequenceStartEvent):
            value = self._sequence(path)
        else:
            value = self._mapping(path)
        if event.anchor:
            self._anchors[event.anchor] = value, self._count - before
        return value

    def _sequence(self, path: tuple[str, ...]) -> list[Any]:
        items: list[Any] = []
        while not isinstance(event := next(self._events), yaml.SequenceEndEvent):
            items.append(self._value(event, self._note(event, (*path, str(len(items))))))
        return items

    def _mapping(self, path: tuple[str, ...]) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        while not isinstance(event := next(self._events), yaml.MappingEndEvent):
            if not isinstance(event, yaml.ScalarEvent):
                raise self._error(event, "A key must be a word. Put it in quotes.")
            if not event.style and _ODD_SPACE.search(event.value):
                raise self._error(event, _RETYPE)
            here = (*path, event.value)
            if event.value in mapping:
                first = self.places[".".join(here)].rpartition(":")[2]
                message = f"This key is repeated from line {first}. Keep one of the two."
                raise self._error(event, message, ".".join(here))
            mapping[event.value] = self._value(next(self._events), self._note(event, here))
        merged = mapping.pop("<<") if isinstance(mapping.get("<<"), dict) else {}
        return merged | mapping

    def _refuse_odd_spaces(self, lines: int) -> None:
        """In the first so many lines. The parser stumbles some way after one."""
        for number, line in enumerate(self._text.splitlines()[:lines], 1):
            if _ODD_SPACE.search(line):
                raise InputError(_RETYPE, place=f"{self._source}:{number}") from None

    def _note(self, event: Any, path: tuple[str, ...]) -> tuple[str, ...]:
        self.places[".".join(path)] = f"{self._source}:{event.start_mark.line + 1}"
        return path

    def _spend(self, event: Any, values: int) -> None:
        self._count += values
        if self._count > limits.CONFIG_VALUES:
            message = f"A config may hold {limits.CONFIG_VALUES:,} values. Move rows to a file."
            raise self._error(event, message)

    def _error(self, event: Any, message: str, key: str | None = None) -> InputError:
        return InputError(message, key, f"{self._source}:{event.start_mark.line + 1}")


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_text(self, text: str) -> yaml.ScalarNode:
        """Quote what would be read back as something else, and escape unusual line breaks."""
        plain = scalar(text) is text and text.isprintable()
        return self.represent_scalar("tag:yaml.org,2002:str", text, None if plain else '"')


_Dumper.add_representer(str, _Dumper.represent_text)
