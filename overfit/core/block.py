"""Blocks of a config, and the types of their keys."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    InstanceOf,
    PydanticUserError,
    WithJsonSchema,
)
from pydantic.fields import FieldInfo
from pydantic.json_schema import SkipJsonSchema

from overfit.core.formula import Formula

Faults = Iterator[tuple[str, str]]  # dotted keys, each with what is wrong and how to mend it


def key(
    meaning: str,
    default: Any = ...,
    *,
    symbol: str | None = None,
    simpler: Literal["larger", "smaller"] | None = None,
    **bounds: Any,
) -> Any:
    """A key of a block. Figures call it `symbol`, and `one_se` leans to its `simpler` end."""
    extra: Any = {name: v for name, v in (("symbol", symbol), ("simpler", simpler)) if v}
    return Field(default, description=meaning, json_schema_extra=extra, **bounds)


def trait(key: FieldInfo, name: Literal["symbol", "simpler"]) -> Any:
    extra = key.json_schema_extra
    return extra.get(name) if isinstance(extra, dict) else None


class Block(BaseModel):
    """Checked keys. A default of None that depends on other keys is filled in later."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        defer_build=True,
    )

    @classmethod
    def __pydantic_init_subclass__(cls, **kwargs: Any) -> None:
        """A user's class is sent to workers whole, and one that is not built may not unpickle."""
        if not cls.__module__.startswith("overfit."):
            with suppress(PydanticUserError):  # it is reported when a config uses the class
                cls.model_rebuild(raise_errors=False)

    @classmethod
    def key_fields(cls) -> dict[str, FieldInfo]:
        """The keys as users write them."""
        return {info.alias or name: info for name, info in cls.model_fields.items()}

    def written(self) -> dict[str, Any]:
        """The keys that have a value, as users write them."""
        values = {info.alias or name: getattr(self, name) for name, info in _fields(self)}
        return {name: value for name, value in values.items() if value is not None}

    def filled(self, **defaults: Any) -> Self:
        """With these values for the keys that have none."""
        missing = {name: value for name, value in defaults.items() if getattr(self, name) is None}
        return self.model_copy(update=missing)

    def without(self, *keys: str) -> Self:
        """With these keys at their defaults."""
        own = {name: info.default for name, info in _fields(self) if (info.alias or name) in keys}
        return self.model_copy(update=own) if own else self


def _fields(block: Block) -> list[tuple[str, FieldInfo]]:
    return list(type(block).model_fields.items())


@dataclass(frozen=True, eq=False)
class PythonObject:
    """A function, a DataFrame or an estimator in a config. Files hold only its `name`."""

    name: str
    value: Any = field(repr=False)

    PREFIX = "<python "

    def __str__(self) -> str:
        return f"{self.PREFIX}{self.name}>"


def _not_boolean(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("Give a number, not true or false.")
    return value


def as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def _parsed(text: str) -> str:
    return Formula(text).text


def _increasing(ends: tuple[float, float]) -> tuple[float, float]:
    if ends[0] >= ends[1]:
        raise ValueError("Give two different numbers, the lower one first.")
    return ends


Number = Annotated[float, Field(ge=-1e100, le=1e100), BeforeValidator(_not_boolean)]
Size = Annotated[float, Field(ge=0, le=1e100), BeforeValidator(_not_boolean)]
Positive = Annotated[float, Field(gt=0, le=1e100), BeforeValidator(_not_boolean)]
Share = Annotated[float, Field(ge=0, le=1), BeforeValidator(_not_boolean)]
Chance = Annotated[float, Field(ge=0, lt=1), BeforeValidator(_not_boolean)]
# A bound in a type overrides a key's own, so a key with other bounds starts from Integer.
Integer = Annotated[int, BeforeValidator(_not_boolean)]
Whole = Annotated[int, Field(ge=0, le=10**15), BeforeValidator(_not_boolean)]
Count = Annotated[int, Field(ge=1, le=10**15), BeforeValidator(_not_boolean)]
Interval = Annotated[tuple[Number, Number], AfterValidator(_increasing)]
Names = Annotated[
    list[str],
    Field(min_length=1),
    BeforeValidator(as_list),
    WithJsonSchema(
        {"type": ["array", "string", "number"], "items": {"type": ["string", "number"]}}
    ),
]
FormulaText = Annotated[
    str, AfterValidator(_parsed), WithJsonSchema({"type": ["string", "number"]})
]
FromPython = SkipJsonSchema[InstanceOf[PythonObject]]
