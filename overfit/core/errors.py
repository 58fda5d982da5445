"""The one exception that users are meant to read."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class InputError(ValueError):
    """A mistake the user can mend. The message gives the cause and then the fix.

    `key` is the dotted config key at fault; whoever knows the file adds `place`.
    """

    def __init__(self, message: str, key: str | None = None, place: str | None = None) -> None:
        super().__init__(message, key, place)
        self.message, self.key, self.place = message, key, place

    def __str__(self) -> str:
        return ": ".join(part for part in (self.place, self.key, self.message) if part)


@contextmanager
def about(key: str) -> Iterator[None]:
    """Give this key to any InputError that has none."""
    try:
        yield
    except InputError as error:
        error.key = error.key or key
        raise


def suggest(name: str, choices: Iterable[str]) -> str:
    """A sentence that offers the choice nearest to `name`, or else lists the choices."""
    by_lower = {choice.lower(): choice for choice in choices}
    if nearest := _close(name.lower(), by_lower):
        return f"Did you mean '{by_lower[nearest]}'?"
    if not by_lower:
        return "Remove it."
    names = list(by_lower.values())
    return f"Use one of: {', '.join(names[:40])}{', ...' if len(names) > 40 else ''}."


def _close(name: str, choices: Collection[str]) -> str | None:
    """A choice within a slip of the fingers, or within a few if it begins alike."""
    alike = [choice for choice in choices if choice[:1] == name[:1]]
    found = get_close_matches(name, choices, cutoff=0.75) or get_close_matches(name, alike)
    return found[0] if found else None
