"""The JSON Schema of a config file, for editors."""

from typing import Any

from overfit.config import keys
from overfit.config.schema import Config
from overfit.config.values import Span
from overfit.core.block import Block

_NULL = {"type": "null"}


def json_schema() -> dict[str, Any]:
    schema = Config.model_json_schema()
    axis = [{"type": ["array", "string", "number"]}, Span.model_json_schema()]
    schema["properties"]["sweep"]["additionalProperties"] = {"anyOf": axis}
    schema["properties"]["error"] = _choice("error")
    for name in keys.BLOCKS:
        kinds = [_kind(name, kind) for kind in keys.kinds(name).values()]
        schema["properties"][name] = {"anyOf": [*kinds, _NULL]}
    head = {"$schema": "https://json-schema.org/draft/2020-12/schema", "title": "An overfit config"}
    return head | {key: value for key, value in schema.items() if key not in head}


def _choice(key: str) -> dict[str, Any]:
    info = keys.every_key()[key]
    return {"enum": [*keys.words(info.annotation), None], "description": info.description}


def _kind(block: str, kind: type[Block]) -> dict[str, Any]:
    """No key is required, not even `type`: any may come from `sweep` or `compare` instead."""
    schema = kind.model_json_schema()
    schema.pop("required", None)
    if block in keys.FAMILIES:
        chosen = _choice(f"{block}.type") | {"enum": [kind.type]}  # type: ignore[attr-defined]
        schema["properties"] = {"type": chosen, **schema["properties"]}
    return schema
