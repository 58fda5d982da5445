"""A config with the page's changes, cut down to one line of its sweep.

The page's state is text by name, as `--set` takes it. It is also the address, so anyone who can
send a link can write one. It changes values, and can name no file and no class of its own.
"""

from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic.fields import FieldInfo

from overfit.config import keys
from overfit.config.document import Document
from overfit.config.schema import Config
from overfit.config.setups import Setups
from overfit.config.values import AUTO, axis_values
from overfit.config.variants import Variant, nest
from overfit.config.yaml import parse_value
from overfit.core.block import as_list, trait
from overfit.core.errors import InputError, about, suggest
from overfit.core.table import as_text, cell
from overfit.data.source import Drawn
from overfit.engine.plan import Plan
from overfit.explore.stops import accepts, first_value, stops, sweep_around
from overfit.models.model import Setup
from overfit.models.penalties import BUDGET, LAMBDA
from overfit.workflows.experiment import prepare

State = Mapping[str, str]

OF_THE_RUN = ("trials", "seed", "bias_variance")  # not `memory`, which is a limit
# These take only values that the config itself has.
NAMING = (*keys.FILES, "model.estimator")
OPTIONAL = [block for block in keys.BLOCKS if block not in keys.FAMILIES]
_OF_THE_PAGE = ("variant", "along", "values", "rows", "epoch")
_NESTED = "validation.nested"  # its folds cost six times as much, and the page does not show them
_STOPPING = ("training.check_every", "training.early_stopping", "training.patience")
_USUAL_ROWS = 30
_ANY_TEXT = ("a b.csv", ["a b.csv"], {"a": "a b.csv"})  # which no formula and no fixed word is


def text_of(value: Any) -> str:
    """A value as it is typed."""
    return "" if value is None else as_text(cell(value)).removesuffix(".0")


class Scene:
    """Everything but `setup` and `plan` can be asked even of settings that are impossible."""

    def __init__(self, origin: Plan, state: State) -> None:
        self.origin, self.state = origin, state
        self.variants = {variant.name: variant for variant in origin.jobs}
        # One that sweeps nothing is often only a baseline.
        name = state.get("variant", max(origin.jobs, key=lambda variant: bool(variant.axes)).name)
        if name not in self.variants:
            hint = suggest(str(name), filter(None, self.variants))
            raise InputError(f"There is no variant '{name}'. {hint}", "variant")
        self.variant: Variant = self.variants[name]

        # All by dotted key: what the config says, and then what the page makes of it.
        run = {key: getattr(origin.config, key) for key in OF_THE_RUN}
        self.written = run | _at_the_middle(self.variant)
        penalty = "l2" if any(self.written.get(k) is not None for k in (LAMBDA, BUDGET)) else "none"
        given = self.written | self._changes()
        given["regularizer.type"] = given.get("regularizer.type") or penalty
        self.kinds = {block: kind for block in keys.BLOCKS if (kind := self._kind(block, given))}
        self.fields = self._fields(given)
        self.values: dict[str, Any] = {block: {} for block in self.kinds} | self._values(given)

    def own(self, key: str) -> list[Any]:
        """The values that the config gives a key anywhere."""
        found = [v.axes.get(key, [v.values.get(key)]) for v in self.variants.values()]
        return [value for values in found for value in values if value is not None]

    def choices(self, key: str) -> dict[str, Any] | None:
        """By their names, all the values that a key may take. None if it is free."""
        if key in keys.FILES:
            return {Path(file).name: file for file in self.own(key)}
        numeric = all(isinstance(value, int | float) for value in self.own(key))
        if (
            key in NAMING
            or _is_plugins_text(key)
            or (key.startswith(keys.PARAMS) and not (numeric and self.own(key)))
        ):
            return {text_of(value): value for value in self.own(key)}
        if (block := keys.block_of(key)) in keys.FAMILIES and key == f"{block}.type":
            naming = {keys.short(name) for name in NAMING}
            kinds = keys.kinds(block).items()
            free = [name for name, kind in kinds if not naming & kind.key_fields().keys()]
            return {name: name for name, _ in kinds if name in (*free, *self.own(key))}
        return None

    def _changes(self) -> dict[str, Any]:
        params = [key for key in self.written if key.startswith(keys.PARAMS)]
        changes = {}
        for name, text in self.state.items():
            if name not in _OF_THE_PAGE:
                key = name if name in OF_THE_RUN else keys.resolve(name, params)
                with about(key):
                    changes[key] = self._read(key, text)
        return changes

    def _read(self, key: str, text: str) -> Any:
        if (choices := self.choices(key)) is not None:
            if text not in choices:
                offer = suggest(text, choices)
                raise InputError(f"The page can only use what the config names. {offer}")
            return choices[text]
        value = parse_value(text)
        if key in keys.BLOCKS:
            if key not in OPTIONAL or not isinstance(value, bool):
                raise InputError("The page cannot set a whole block. Set its keys one by one.")
            return {} if value else None
        if key == "model.params":
            raise InputError("The page cannot set these together. Set them one by one.")
        if key.startswith(keys.PARAMS) and not isinstance(value, int | float):
            raise InputError(f"Found '{text}'. Give a number.")
        return keys.canonical(key, value)

    def _fields(self, given: dict[str, Any]) -> dict[str, FieldInfo]:
        """The keys of the kinds that are chosen."""
        every = keys.every_key()
        fields = {key: Config.key_fields()[key] for key in OF_THE_RUN} | {"error": every["error"]}
        for block, kind in self.kinds.items():
            if block in keys.FAMILIES:
                fields[f"{block}.type"] = every[f"{block}.type"]
            fields |= {f"{block}.{name}": info for name, info in kind.key_fields().items()}
        if params := fields.pop("model.params", None):
            fields |= {key: params for key in given if key.startswith(keys.PARAMS)}
        if given.get(BUDGET) is not None:
            del fields[LAMBDA]
        fields.pop(_NESTED, None)
        return fields

    def _values(self, given: dict[str, Any]) -> dict[str, Any]:
        """Without the keys of other kinds, and with a first value for those that need one."""
        values = {key: given.get(key) for key in self.fields}
        for key, info in self.fields.items():
            if values[key] is None and info.is_required():
                values[key] = next(iter(self.own(key)), first_value(info))
        if LAMBDA in values and values[LAMBDA] is None:
            values[LAMBDA] = 1.0
        if issubclass(self.kinds["data"], Drawn):
            if values["data.n"] or given["data.type"] != self.written["data.type"]:
                values["data.rows"] = None
            if values["data.rows"] is None and values["data.n"] is None:
                values["data.n"] = _USUAL_ROWS
        if "validation" in self.kinds:
            values[_NESTED] = 0
        return {k: v for k, v in values.items() if v is not None or k.startswith(keys.PARAMS)}

    def _kind(self, block: str, given: dict[str, Any]) -> Any:
        """The block's class, or None if it is switched off. An average has no model of its own."""
        if block in keys.FAMILIES:
            return keys.kinds(block).get(given.get(f"{block}.type", ""))
        model = self._kind("model", given)
        if block == "training" and model and model.always_trained:
            return keys.BLOCKS[block]
        named = any(keys.block_of(k) == block and v is not None for k, v in self.written.items())
        on = given[block] is not None if block in given else named
        return keys.BLOCKS[block] if on else None

    @cached_property
    def _members(self) -> dict[str, dict[str, Any]]:
        """The variants that this one averages, each with the keys that make it what it is."""
        averaged = self.values.get("ensemble.type") == "average"
        names = as_list(self.values.get("ensemble.of")) if averaged else ()
        return {
            name: {k: v for k, v in _at_the_middle(variant).items() if keys.is_candidate(k)}
            for name, variant in self.variants.items()
            if name and name in names
        }

    @cached_property
    def setup(self) -> Setup:
        """At one point, which shows the defaults and the keys that have no effect."""
        values = {key: value for key, value in self.values.items() if key not in OF_THE_RUN}
        shared = {key: value for key, value in values.items() if not keys.is_candidate(key)}
        members = [Variant(shared | own, name=name) for name, own in self._members.items()]
        variant = Variant(values)
        return Setups(Config(), [variant, *members], Document({})).at(variant, {})

    @cached_property
    def idle(self) -> Mapping[str, str]:
        with suppress(InputError):
            return self.setup.idle
        return {}

    def is_prominent(self, key: str) -> bool:
        """Whether it says what the experiment is: it is written, needed, or has a symbol."""
        info = self.fields[key]
        symbolic = trait(info, "symbol") and (key in self.values or key.startswith("data."))
        written = self.written.get(key) is not None and key not in OF_THE_RUN
        return bool(written or symbolic or info.is_required() or keys.short(key) == "type")

    def stops(self, key: str) -> list[float]:
        """The values of a key's slider, or none if it is not a number."""
        if self.choices(key) is not None:
            return []
        if key == "data.n" and not self.own(key) and not issubclass(self.kinds["data"], Drawn):
            rows = self.origin.jobs[self.variant][0].source.rows  # a table has no more
            return [stop for stop in stops(key, self.fields[key], [rows]) if stop <= rows]
        return stops(key, self.fields[key], self.own(key))

    @cached_property
    def axes(self) -> list[str]:
        """The keys that the errors can be drawn against, the likeliest first."""

        def merit(key: str) -> tuple[bool, ...]:
            swept = self.variant.axes.get(key, [])
            return len(swept) > 3, key == LAMBDA, len(swept) > 1, keys.is_candidate(key)

        usable = [
            key
            for key in self.fields
            if key in self.values and key not in self.idle and self.choices(key) is None
            if key not in ("training.epochs", *_STOPPING)
            if key in self.variant.axes or (self.is_prominent(key) and self.stops(key))
        ]
        return sorted(usable, key=merit, reverse=True)

    @cached_property
    def along(self) -> str | None:
        """None for the epoch. That is a trained model's default, as it takes only one run."""
        wanted = (key for key in self.axes if keys.column(key) == self.state.get("along"))
        return next(wanted, None if self.trained else next(iter(self.axes), None))

    @property
    def trained(self) -> bool:
        return "training" in self.values

    @property
    def unused(self) -> set[str]:
        """Along another key than the epoch, training goes to its end."""
        return {*self.idle, *(_STOPPING if self.along else ())}

    def _axis(self, key: str) -> Any:
        if text := self.state.get("values"):
            with about("values"):
                values = axis_values(key, text)
            if values != AUTO and not all(type(value) in (int, float) for value in values):
                raise InputError("Give numbers, as in 0,0.01,1 or 1e-3:10:50 or 0..15.", "values")
            return values
        automatic = key == LAMBDA and self.variant.name in self.origin.automatic
        if key in self.variant.axes and not automatic:
            return self.variant.axes[key]
        if key == LAMBDA:
            return AUTO
        usual = self.written.get(key) or first_value(self.fields[key])
        return sweep_around(key, self.stops(key), usual)

    @cached_property
    def plan(self) -> Plan:
        sweep = {self.along: self._axis(self.along)} if self.along else {}
        unused = {*self.setup.idle, *self.unused, *sweep}
        values = {key: value for key, value in self.values.items() if key not in unused}
        if self.along and (training := self.setup.training):
            values["training.check_every"] = training.epochs
            values |= {"training.early_stopping": False} if self.setup.validation else {}
        config = self.origin.config.model_dump(include={"title", "memory"})
        if self._members:
            average = {key: values[key] for key in ("ensemble.type", "ensemble.of")}
            config["compare"] = {self.variant.name: average} | self._members
            values = {key: value for key, value in values.items() if not keys.is_candidate(key)}
        return prepare(
            Document(config | nest(values) | {"sweep": sweep}, self.origin.document.name)
        )


def _is_plugins_text(key: str) -> bool:
    """Only the plugin knows whether such a key names a file."""
    block, name = keys.block_of(key), keys.short(key)
    if block not in keys.FAMILIES or name in keys.BLOCKS[block].key_fields():
        return False
    plugins: list[Any] = [
        kind for kind in keys.FAMILIES[block].registry.values() if not kind.is_ours()
    ]
    fields = [kind.key_fields()[name] for kind in plugins if name in kind.key_fields()]
    return any(accepts(info, text) for info in fields for text in _ANY_TEXT)


def _at_the_middle(variant: Variant) -> dict[str, Any]:
    return variant.values | {key: axis[len(axis) // 2] for key, axis in variant.axes.items()}
