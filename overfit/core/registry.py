"""Definitions: the kinds of data, model, penalty, error measure and metric that a config can name.

Each is one class that carries its keys, its mathematics and its label. The schema, the reference,
the objective line and the figures all read them from here, be they ours or a user's.
"""

import builtins
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from inspect import isabstract
from typing import Any, ClassVar, TypeVar

import numpy as np

from overfit.core.batch import Array
from overfit.core.errors import InputError


class Definition:
    """Each family, such as `Penalty`, has a registry of its kinds by name."""

    registry: ClassVar[dict[str, Any]]
    type: ClassVar[str]

    @classmethod
    def is_ours(cls) -> bool:
        return cls.__module__.startswith("overfit.")


_Kind = TypeVar("_Kind", bound=type[Definition])


def register(name: str) -> Callable[[_Kind], _Kind]:
    """A class decorator, after which configs can use `name` as they use our own."""
    if not isinstance(name, str) or not re.fullmatch("[a-z][a-z0-9_]*", name):
        raise InputError('Write @overfit.register("name"), in small letters, digits and _.')

    def add(kind: _Kind) -> _Kind:
        if not (isinstance(kind, builtins.type) and issubclass(kind, Definition)):
            raise InputError(
                f"'{name}' must be a subclass of overfit.Penalty, Basis, Sampled, Estimator, "
                "ErrorMeasure or Metric."
            )
        if isabstract(kind):
            lacking = " and ".join(sorted(kind.__abstractmethods__))  # type: ignore[attr-defined]
            raise InputError(f"{kind.__name__} cannot be registered without {lacking}. Define it.")
        # A user's own may be replaced, as happens when a notebook's cell runs again.
        if name in kind.registry and kind.registry[name].is_ours():
            raise InputError(f"overfit has a '{name}' of its own. Choose another name.")
        kind.type, kind.registry[name] = name, kind
        return kind

    return add


@contextmanager
def blamed(who: str, contract: str) -> Iterator[None]:
    """Report whatever goes wrong in a user's code as a breach of its contract."""
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:
        raise breach(who, f"raised {error!r}", contract) from error


def checked(who: str, contract: str, shape: tuple[int, ...], call: Callable[[], Any]) -> Array:
    """What a user's function returns, which must be finite numbers of this shape."""
    with blamed(who, contract):
        values = np.asarray(call(), float)
    if values.shape != shape:
        raise breach(who, f"gave the shape {values.shape}, not {shape}", contract)
    if not np.isfinite(values).all():
        raise breach(who, "gave NaN or infinity", contract)
    return values


def breach(who: str, fault: str, contract: str) -> InputError:
    return InputError(f"{who} {fault}. Its contract: {contract}.")
