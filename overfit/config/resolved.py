"""The config with its defaults filled in, written so that it runs to the same tables."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from overfit.config import keys
from overfit.config.document import to_plain
from overfit.config.schema import Config, is_style_file
from overfit.config.variants import Variant, nest
from overfit.core.block import as_list
from overfit.models.model import Setup

_Flat = dict[str, Any]  # by dotted key


def flatten(setup: Setup) -> _Flat:
    """The setup's values, for the keys that apply."""
    flat: _Flat = {"error": setup.error}
    for name in keys.BLOCKS:
        if block := getattr(setup, name):
            kind = {"type": block.type} if name in keys.FAMILIES else {}
            flat |= {f"{name}.{key}": value for key, value in (kind | block.written()).items()}
    flat |= {keys.PARAMS + name: value for name, value in flat.pop("model.params", {}).items()}
    return {key: value for key, value in flat.items() if key not in setup.idle}


def resolved(config: Config, setups: Mapping[Variant, Sequence[Setup]]) -> dict[str, Any]:
    """What the variants share goes to the top, and the rest under `compare`."""
    values = {variant.name: _fixed_values(variant, own) for variant, own in setups.items()}
    sweeps = {v.name: {_spelt(key): axis for key, axis in v.axes.items()} for v in setups}
    common, (first, *others) = _shared(list(values.values())), sweeps.values()
    sweep = first if all(list(other.items()) == list(first.items()) for other in others) else {}
    compare = {
        name: {key: value for key, value in values[name].items() if key not in common}
        | ({"sweep": sweeps[name]} if sweeps[name] != sweep else {})
        for name in filter(None, values)
    }
    run = config.model_dump(by_alias=True, exclude_defaults=True, exclude={"sweep", "compare"})
    head: _Flat = {key: run.pop(key) for key in ("title", "topic", "about") if key in run}
    head |= {"seed": config.seed, "trials": config.trials, "bias_variance": config.bias_variance}
    axes = {key: value for key, value in (("sweep", sweep), ("compare", compare)) if value}
    return to_plain(head | nest(common) | axes | run)


def with_files(config: Mapping[str, Any], rename: Callable[[str], str]) -> dict[str, Any]:
    """A resolved config with the files that it reads named otherwise."""
    spellings = {*keys.FILES, *map(keys.short, keys.FILES)}

    def within(block: Any) -> Any:
        if not isinstance(block, dict):
            return block
        return {k: renamed(v) if k in spellings else within(v) for k, v in block.items()}

    def renamed(value: Any) -> Any:
        if isinstance(value, list):
            return [renamed(item) for item in value]
        return rename(value) if isinstance(value, str) else value

    named = {k: within(v) if k in ("data", "sweep", "compare") else v for k, v in config.items()}
    if styles := config.get("style"):
        named["style"] = [renamed(s) if is_style_file(s) else s for s in as_list(styles)]
    return named


def _fixed_values(variant: Variant, setups: Sequence[Setup]) -> _Flat:
    """A default that varies along the sweep stays open; what the user wrote stays written."""
    values = _shared([flatten(setup) for setup in setups])
    for key, value in variant.values.items():
        if value is not None and key not in keys.BLOCKS:
            values.setdefault(key, value)
    return {key: value for key, value in values.items() if key not in variant.axes}


def _spelt(key: str) -> str:
    return key if key.startswith(keys.PARAMS) else keys.column(key)


def _shared(mappings: list[_Flat]) -> _Flat:
    first, *others = mappings
    return {k: v for k, v in first.items() if all(k in other and other[k] == v for other in others)}
