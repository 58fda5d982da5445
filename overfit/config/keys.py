"""The names of a config's keys: dotted, short, and as columns."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any, Literal, get_args, get_origin

from pydantic.fields import FieldInfo

# Importing these registers the kinds that they define.
import overfit.data.classification
import overfit.data.regression
import overfit.data.tables.source
import overfit.models.bases
import overfit.models.estimators
import overfit.models.network
import overfit.models.splines  # noqa: F401
from overfit.config.schema import Config
from overfit.core.block import Block
from overfit.core.errors import InputError, suggest
from overfit.data.source import Data
from overfit.data.splits import Validation
from overfit.models.ensembles import Ensemble
from overfit.models.losses import ErrorMeasure
from overfit.models.model import Model
from overfit.models.penalties import Penalty
from overfit.models.training.learner import Training

# The blocks whose `type` names a registered kind, and then all blocks.
FAMILIES: dict[str, Any] = {"data": Data, "model": Model, "regularizer": Penalty}
BLOCKS: dict[str, type[Block]] = FAMILIES | {
    "training": Training,
    "ensemble": Ensemble,
    "validation": Validation,
}
CANDIDATE_BLOCKS = ("model", "regularizer", "training", "ensemble")
PARAMS = "model.params."
FILES = ("data.file", "data.test_file")

_CHOICES = {
    "error": "What is reported and selected on. Default: the loss.",
    "data.type": "Where the rows come from.",
    "model.type": "The hypotheses.",
    "regularizer.type": "Which Ω. Default: `l2` with a λ or a budget, else `none`.",
}
# Short names that the result tables use for something else.
_TAKEN = {"type", "bias", "nested", "target", "variant", "epoch", "weight", "x", "y"}


def kinds(block: str) -> Mapping[str, type[Block]]:
    """The classes that a block may be, by their `type`. Most blocks have only one."""
    return FAMILIES[block].registry if block in FAMILIES else {"": BLOCKS[block]}


def every_key() -> dict[str, FieldInfo]:
    """By dotted name, with those of all that is registered by now."""
    registries = (family.registry for family in (*FAMILIES.values(), ErrorMeasure))
    return _every_key(tuple(tuple(registry.items()) for registry in registries))


@lru_cache(maxsize=1)
def _every_key(_registered: object) -> dict[str, FieldInfo]:
    found = {"error": _choice("error", ErrorMeasure.registry)}
    for block in BLOCKS:
        if block in FAMILIES:
            found[f"{block}.type"] = _choice(f"{block}.type", kinds(block))
        for kind in kinds(block).values():
            for name, info in kind.key_fields().items():
                found.setdefault(f"{block}.{name}", info)
    return found


def _choice(key: str, names: Iterable[str]) -> FieldInfo:
    annotation: Any = Literal[*names]
    return FieldInfo(annotation=annotation, default=None, description=_CHOICES[key])


def resolve(name: str, params: Iterable[str] = ()) -> str:
    """The dotted key that `name` stands for. `params` are the estimator's keys at hand."""
    known = every_key()
    if name in known or name in BLOCKS or name.startswith(PARAMS):
        return name
    if name.startswith("params."):
        return f"model.{name}"
    found = [key for key in known if short(key) == name] or [k for k in params if short(k) == name]
    if len(found) == 1:
        return found[0]
    if found:
        raise InputError(f"This could be {' or '.join(found)}. Write the one you mean.", name)
    if name in Config.key_fields():
        raise InputError("This holds for the whole run. Set it at the top level.", name)
    siblings = [short(key) for key in known if key.startswith(f"{block_of(name)}.")]
    choices = siblings or [*map(short, known), *Config.key_fields()]
    home = [key for key in known if short(key) == short(name)]
    hint = f"Did you mean {home[0]}?" if len(home) == 1 else suggest(short(name), choices)
    raise InputError(f"Unknown key. {hint}", name)


def kind(block: str, name: Any) -> Any:
    """The registered class that a block's `type` names."""
    if str(name) not in kinds(block):
        raise InputError(unknown("type", name, kinds(block)), f"{block}.type")
    return kinds(block)[name]


def unknown(what: str, name: Any, known: Iterable[str]) -> str:
    hint = suggest(str(name), known)
    plugin = "" if hint.endswith("?") else " One of your own needs --plugin."
    return f"Unknown {what} '{name}'. {hint}{plugin}"


def short(key: str) -> str:
    return key.rpartition(".")[2]


def block_of(key: str) -> str:
    return key.partition(".")[0]


def column(key: str) -> str:
    """The column of a swept key: its short name, where that can mean nothing else."""
    name = short(key)
    namesakes = every_key().keys() & ({name, *(f"{block}.{name}" for block in BLOCKS)} - {key})
    return key if name in _TAKEN or namesakes else name


def is_candidate(key: str) -> bool:
    return block_of(key) in CANDIDATE_BLOCKS


def is_whole(key: str) -> bool:
    types = _types(info.annotation) if (info := every_key().get(key)) else set()
    return int in types and float not in types


def canonical(key: str, value: Any) -> Any:
    """One of a fixed set of words may be typed in any case and with - for _, and a count as 1e3."""
    if isinstance(value, str) and (info := every_key().get(key)):
        word = value.lower().replace("-", "_")
        return word if word in words(info.annotation) else value
    whole = isinstance(value, float) and value.is_integer() and abs(value) < 1e15
    return int(value) if whole and is_whole(key) else value


def words(annotation: Any) -> list[str]:
    """The fixed words that a key of this type takes."""
    if get_origin(annotation) is Literal:
        return list(get_args(annotation))
    return [word for inner in get_args(annotation) for word in words(inner)]


def _types(annotation: Any) -> set[Any]:
    if arguments := get_args(annotation):
        return set().union(*map(_types, arguments))
    return {annotation} if isinstance(annotation, type) else set()
