"""A config's variants: their keys by dotted name, and how one set of keys overrides another."""

import math
import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from overfit.config import keys
from overfit.config.document import Document
from overfit.config.parsing import parse
from overfit.config.schema import BEST, Config, is_style_file
from overfit.config.values import AUTO, axis_values, too_many_points
from overfit.core import limits
from overfit.core.errors import InputError
from overfit.data.splits import METHOD_OF
from overfit.models.penalties import BUDGET, L2, LAMBDA

_RIVALS = {LAMBDA: BUDGET, BUDGET: LAMBDA}


@dataclass(frozen=True, eq=False)
class Variant:
    """Values and axes by dotted key. A block's own name maps to {} if on, and to None if off."""

    values: dict[str, Any] = field(default_factory=dict)
    axes: dict[str, Any] = field(default_factory=dict)  # each a list, or AUTO
    name: str | None = None
    own: frozenset[str] = frozenset()  # the keys that it sets itself, and does not inherit

    @classmethod
    def read(cls, written: Mapping[str, Any], folder: Path, base: Self | None = None) -> Self:
        """From blocks, short or dotted keys, and a `sweep`. Files are relative to `folder`."""
        params = [key for key in (base.named if base else ()) if key.startswith(keys.PARAMS)]
        values: dict[str, Any] = {}
        for name, value in written.items():
            if name != "sweep":
                values |= _flatten(keys.resolve(name, params), value)
        params += [key for key in values if key.startswith(keys.PARAMS)]
        axes = _read_axes(written.get("sweep") or {}, params)
        for key in keys.FILES:
            if key in values:
                values[key] = _anchored(values[key], folder)
            if key in axes:
                axes[key] = [_anchored(name, folder) for name in axes[key]]
        return cls({key: value for key, value in values.items() if key not in axes}, axes)

    @property
    def named(self) -> list[str]:
        return [*self.values, *self.axes]

    def only(self, wanted: set[str]) -> Self:
        values = {key: value for key, value in self.values.items() if key in wanted}
        return replace(
            self, values=values, axes={k: v for k, v in self.axes.items() if k in wanted}
        )

    def overridden(self, by: "Variant") -> "Variant":
        gone = {*by.named, *(_RIVALS[key] for key in by.named if key in _RIVALS)}
        for key, value in by.values.items():
            gone |= self._outdated(key, value)
        values = {key: value for key, value in self.values.items() if key not in gone}
        # An axis that is replaced keeps its place in the order.
        axes = {key: v for key, v in self.axes.items() if key not in gone or key in by.axes}
        return Variant(values | by.values, axes | by.axes)

    def _outdated(self, key: str, value: Any) -> set[str]:
        """What goes when a block is switched off, or changes its type or method."""
        block = keys.block_of(key)
        inside = {name for name in self.named if keys.block_of(name) == block}
        if key in keys.BLOCKS:
            return inside if value is None else set()
        if key == "validation.method":
            return {name for name in inside if METHOD_OF.get(keys.short(name), value) != value}
        if self.values.get(key) == value:
            return set()
        if key == "model.estimator":
            return {name for name in inside if name.startswith(keys.PARAMS)}
        if key != f"{block}.type":
            return set()
        replaced = inside & set(self.values) if key in self.values else set()
        return replaced | {name for name in inside - {block} if not _applies(name, str(value))}


def nest(values: Mapping[str, Any]) -> dict[str, Any]:
    """Dotted keys as blocks. A key that is None is left out, but for an estimator's parameter."""
    blocks: dict[str, Any] = {}
    for key, value in values.items():
        if value is None and not key.startswith(keys.PARAMS):
            continue
        *parents, last = key.split(".", 2)
        inner = blocks
        for parent in parents:
            inner = inner.setdefault(parent, {})
        inner.setdefault(last, {} if key in keys.BLOCKS else value)
    return blocks


def read_config(document: Document, overrides: Mapping[str, Any]) -> tuple[Config, list[Variant]]:
    """What holds for the whole run, and each variant with all that it inherits.

    `overrides` are keys as `--set` takes them. Axes to add are named `sweep.KEY`.
    """
    folder = document.file.parent if document.file else Path()
    top = Config.key_fields().keys() - {"sweep"}
    blocks = {k: v for k, v in document.values.items() if k in keys.BLOCKS or k == "error"}
    whole = {key: value for key, value in document.values.items() if key not in blocks}
    whole |= {key: value for key, value in overrides.items() if key in top}
    if "sweep" in overrides and not overrides["sweep"]:
        whole.pop("sweep", None)
    with document.blame():
        config = parse(Config, {key: value for key, value in whole.items() if value is not None})
        home = Path() if "style" in overrides else folder
        if config.style:
            styles = [_anchored(s, home, "style") if is_style_file(s) else s for s in config.style]
            config = config.model_copy(update={"style": styles})
        base = Variant.read(blocks | {"sweep": config.sweep}, folder)
    layers = {}
    for name, written in config.compare.items():
        with document.blame(name):
            if name == BEST or not name.strip():
                message = f"A variant needs a name, and `{BEST}` marks the winner. Rename it."
                raise InputError(message, f"compare.{name}")
            layers[name] = Variant.read(written or {}, folder, base)
    with document.blame():
        changes = _read_overrides({k: v for k, v in overrides.items() if k not in top}, base)
        variants = _apply(changes, base, layers)
        sizes = [[len(axis) for axis in v.axes.values() if axis != AUTO] for v in variants]
        if sum(map(math.prod, sizes)) > limits.SWEEP_POINTS:
            raise too_many_points("sweep")
    return config, variants


def _read_overrides(overrides: Mapping[str, Any], base: Variant) -> Variant:
    values = {key: value for key, value in overrides.items() if not key.startswith("sweep.")}
    axes = {key.removeprefix("sweep."): overrides[key] for key in overrides if key not in values}
    sweep = values.get("sweep") or {}
    return Variant.read(values | {"sweep": sweep | axes if axes else sweep}, Path(), base)


def _apply(changes: Variant, base: Variant, layers: dict[str, Variant]) -> list[Variant]:
    """A change goes where its key is written: to the base, or else to the variants that have it."""

    def homes(key: str) -> list[str | None]:
        for same in (str, keys.block_of):
            if same(key) in map(same, base.named):
                break
            if found := [n for n, layer in layers.items() if same(key) in map(same, layer.named)]:
                return [*found]
        return [None]

    def changed(variant: Variant, name: str | None) -> Variant:
        return variant.overridden(changes.only({k for k in changes.named if name in homes(k)}))

    top, own = changed(base, None), {name: changed(layer, name) for name, layer in layers.items()}
    variants = [
        replace(top.overridden(layer), name=name, own=frozenset(layer.named))
        for name, layer in own.items()
    ] or [top]
    for key, value in (changes.values | changes.axes).items():
        taken = (value is (variant.values | variant.axes).get(key) for variant in variants)
        if value not in (None, {}) and not any(taken):
            raise InputError("Every variant replaces this. Change it under `compare`.", key)
    return variants


def _applies(key: str, kind: str) -> bool:
    """Whether a key means anything once its block has this type."""
    block, name = key.split(".")[:2]
    known = keys.kinds(block).get(kind, keys.BLOCKS[block])
    is_penalty = block == "regularizer" and kind in keys.kinds(block)
    idle = known.model_construct().idle() if is_penalty else ()  # type: ignore[attr-defined]
    return name in known.key_fields() and key not in idle


def _flatten(key: str, value: Any) -> dict[str, Any]:
    if key not in keys.BLOCKS and key != "model.params":
        return {key: keys.canonical(key, value)}
    if value is None:
        return {key: None} if key in keys.BLOCKS else {}
    if not isinstance(value, dict):
        first = next((k for k in ("type", "method") if f"{key}.{k}" in keys.every_key()), "key")
        raise InputError(f"Give keys and values, as in {{{first}: {value}}}.", key)
    if key in keys.FAMILIES and value.get("type") is not None:
        keys.kind(key, value["type"])  # before its keys, which are as unknown as it is
    flat: dict[str, Any] = {key: {}} if key in keys.BLOCKS else {}
    for name, inner in value.items():
        flat |= _flatten(keys.resolve(f"{key}.{name}"), inner)
    return flat


def _read_axes(sweep: Any, params: list[str]) -> dict[str, Any]:
    if not isinstance(sweep, dict):
        raise InputError("Give keys and their values, as in {lambda: [0, 1]}.", "sweep")
    axes: dict[str, Any] = {}
    for name, written in sweep.items():
        key = keys.resolve(name, params)
        if key in keys.BLOCKS or key == "model.params":
            raise InputError("A whole block cannot be swept. Use `compare`.", name)
        if key in axes:
            raise InputError(f"{key} is swept twice. Keep one of the two.", name)
        axes[key] = axis_values(key, written)
        if key in _RIVALS and axes[key] != AUTO:
            axes[key] = [_strength(key, value) for value in axes[key]]
    return axes


def _strength(key: str, value: Any) -> float:
    """A whole path is fitted under the setup of its first point, so the others are checked here."""
    if type(value) not in (int, float):
        raise InputError(f"Found {value!r}. Sweep over numbers.", key)
    parse(L2, {keys.short(key): value}, "regularizer")
    return float(value) if key == LAMBDA else value


def _anchored(name: Any, folder: Path, key: str = "data.file") -> Any:
    if not isinstance(name, str):
        return name
    if "\0" in name:
        raise InputError("A file name cannot contain a null character. Remove it.", key)
    return str((folder / os.path.expanduser(name)).resolve())  # noqa: PTH111
