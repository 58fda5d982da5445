"""Checking values against the schema, with errors in the user's terms."""

import reprlib
from typing import Any, TypeVar

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from overfit.config import keys
from overfit.config.schema import Check, Figure, ReferenceLine, Shade
from overfit.core.block import Block
from overfit.core.errors import InputError, suggest

_Block = TypeVar("_Block", bound=Block)
_LISTED: dict[str, type[Block]] = {
    "figures": Figure,
    "expect": Check,
    "lines": ReferenceLine,
    "shade": Shade,
}


def parse(block: type[_Block], values: Any, prefix: str = "") -> _Block:
    try:
        return block.model_validate(values)
    except ValidationError as failure:
        # A misspelt key also makes the real one missing; the misspelling is the news.
        error = min(failure.errors(), key=_dullness)
        path = _path(error, values)
        lists = [step for step in path[:-1] if step in _LISTED]
        holder = _LISTED[lists[-1]] if lists else block
        key = ".".join([prefix, *path] if prefix else path)
        raise InputError(_explain(error, key, holder), key or None) from None


def _dullness(error: ErrorDetails) -> tuple[bool, int]:
    return error["type"] in ("missing", "is_instance_of"), -len(error["loc"])


def _path(error: ErrorDetails, values: Any) -> list[str]:
    """The error's location, without the labels that pydantic adds for the members of a union."""
    path = []
    for step in error["loc"]:
        in_list = isinstance(values, list) and isinstance(step, int) and step < len(values)
        if in_list or (isinstance(values, dict) and step in values):
            values = values[step]
            path.append(str(step))
    if error["type"] == "missing" and isinstance(error["loc"][-1], str):
        path.append(error["loc"][-1])
    return path


def _explain(error: ErrorDetails, key: str, holder: type[Block]) -> str:
    given, fields, name = error["input"], holder.key_fields(), keys.short(key)
    shown = "nothing" if given is None else reprlib.repr(given)
    match error["type"]:
        case "extra_forbidden":
            others = [*keys.BLOCKS, "error"] if "sweep" in fields else []
            home = [known for known in keys.every_key() if others and keys.short(known) == name]
            hint = f"It belongs under {keys.block_of(home[0])}." if home else None
            return f"Unknown key. {hint or suggest(name, [*fields, *others])}"
        case "missing" if name in fields:
            return f"This key is missing. Add it: {_lower_first(fields[name].description)}"
        case "literal_error" if name in fields:
            words = keys.words(fields[name].annotation)
            return f"{shown} is not allowed. {suggest(str(given), words)}"
        case "value_error":
            return str(error["ctx"]["error"])
        case _ if key in keys.every_key() and _wants_one_number(error):
            return f"Found {shown}. Give one number, or sweep the key to try several."
        case "int_from_float":
            return f"Found {shown}. It must be a whole number."
        case "string_pattern_mismatch":
            return f"{shown} is not allowed. Give a plain name ending in .png, .svg, .pdf or .gif."
        case "model_type" | "dict_type" | "model_attributes_type":
            return f"Found {shown}. Give keys and values, as in {{key: value}}."
        case kind if kind == "missing" or "tuple" in error["msg"].lower():
            return f"Found {shown}. Give two numbers, as in [0, 1]."
    return f"Found {shown}. {error['msg'].replace('Input should', 'It must').split(', unable')[0]}."


def _wants_one_number(error: ErrorDetails) -> bool:
    return error["type"] in ("float_type", "float_parsing", "int_type", "int_parsing")


def _lower_first(text: str | None) -> str:
    return text[:1].lower() + text[1:] if text else ""
