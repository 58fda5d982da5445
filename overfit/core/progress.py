"""How far a long fit has come. Only the process that shows the progress listens."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Progress = Callable[[float], None]  # is told the share of the work that is done

_listener: ContextVar[Progress] = ContextVar("listener", default=lambda _: None)


def advance(share: float) -> None:
    """Say that this share of the current fit is done."""
    _listener.get()(share)


@contextmanager
def listening(listener: Progress) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)
