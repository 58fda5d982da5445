"""What the page offers: a control for each key that has an effect. controls.js has their form."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from overfit.config import keys
from overfit.config.resolved import flatten
from overfit.core.block import trait
from overfit.core.errors import InputError
from overfit.explore.scene import OF_THE_RUN, OPTIONAL, Scene, text_of
from overfit.explore.stops import accepts, is_flag

Control = dict[str, Any]

_LONGEST_TYPED = 60  # a matrix or a table's rows are for the config's file


def controls(scene: Scene) -> list[Control]:
    """In the order of the blocks."""
    values = scene.values
    with suppress(InputError):
        values = flatten(scene.setup) | values
    found = list(_of_the_page(scene))
    for block in (*keys.BLOCKS, "error", *OF_THE_RUN):
        if block in OPTIONAL:
            found.append(_switch(scene, block))
        own = [key for key in scene.fields if keys.block_of(key) == block]
        offered = (key for key in own if key not in (*scene.unused, scene.along, "data.rows"))
        found += filter(None, (_control(scene, key, values.get(key)) for key in offered))
    return found


def overruled(scene: Scene) -> dict[str, list[str]]:
    """For some controls, the parts of the state that a change to them makes out of date."""
    preset = {key for v in scene.variants.values() for key in v.own if key in v.values}
    outdated = {name_of(key): ["rows"] for key in scene.fields if keys.block_of(key) == "data"}
    outdated["along"] = ["values"]
    outdated["variant"] = ["along", "values", *map(name_of, preset)]
    if any(keys.block_of(key) == "data" for key in preset):
        outdated["variant"].append("rows")
    return outdated


def name_of(key: str) -> str:
    """What the address calls a key."""
    if key in OF_THE_RUN or key in keys.BLOCKS:
        return key
    # A fault may lie inside a value, as in regularizer.matrix.0.
    return keys.column(key if key.startswith(keys.PARAMS) else ".".join(key.split(".")[:2]))


def _of_the_page(scene: Scene) -> Iterator[Control]:
    if name := scene.variant.name:
        options = _options(scene.variants)
        yield {"name": "variant", "label": "variant", "value": name, "options": options}
    if scene.axes:
        axes = [(name_of(key), _label(scene, key).replace("_", "")) for key in scene.axes]
        yield {
            "name": "along",
            "label": "errors against",
            "value": name_of(scene.along) if scene.along else "epoch",
            "options": [("epoch", "epoch"), *axes] if scene.trained else axes,
        }
    if scene.along:
        yield {
            "name": "values",
            "label": "values on the axis",
            "help": "Such as 0,0.01,1 or 1e-3:10:50 or 0..15.",
            "value": scene.state.get("values", ""),
            "folded": True,
        }


def _switch(scene: Scene, block: str) -> Control:
    about = {"label": block, "help": keys.BLOCKS[block].__doc__}
    return {"name": block, "value": text_of(block in scene.values), "flag": True} | about


def _control(scene: Scene, key: str, value: Any) -> Control | None:
    info, choices = scene.fields[key], scene.choices(key)
    control = {
        "name": name_of(key),
        "label": _label(scene, key),
        "help": f"{key}: {info.description}",
        "value": text_of(value),
        "folded": not scene.is_prominent(key),
    }
    if choices is not None:
        chosen = next((name for name, own in choices.items() if own == value), "")
        control |= {"value": chosen, "options": _options(choices)}
        return control if len(choices) > 1 else None
    if is_flag(info, scene.own(key)):
        return control | {"flag": True}
    words = keys.words(info.annotation)
    if words and not any(accepts(info, other) for other in (2, words[:1])):
        default = [("", "default")] if info.default is None else []
        return control | {"options": default + _options(map(text_of, words))}
    if len(stops := scene.stops(key)) > 1:
        return control | {"stops": [text_of(stop) for stop in stops]}
    return control if len(text_of(scene.written.get(key))) <= _LONGEST_TYPED else None


def _options(names: Iterable[Any]) -> list[tuple[str, str]]:
    return [(name, name) for name in names]


def _label(scene: Scene, key: str) -> str:
    """Its words, and then its symbol."""
    if keys.short(key) == "type":
        return keys.block_of(key) if keys.block_of(key) in keys.FAMILIES else "its type"
    words, symbol = keys.short(key).replace("_", " "), trait(scene.fields[key], "symbol")
    if not symbol:
        return words
    return symbol if " " in symbol or len(words) == 1 or words == "lambda" else f"{words} {symbol}"
