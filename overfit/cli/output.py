"""Standard output and error, made unable to stop a command."""

import codecs
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

_SPELT_OUT = {"λ": "lambda", "Ω": "Omega", "Σ": "sum", "σ": "sigma", "γ": "gamma", "β": "beta"}
_SPELT_OUT |= {"Γ": "Gamma", "φ": "phi", "±": "+/-", "²": "^2", "≤": "<=", "−": "-", "×": "x"}
_SPELT_OUT |= {"·": "*", "→": "->", "‖": "||"}


@contextmanager
def guarded_output() -> Iterator[None]:
    """A reader that has left is no error. A full disk is one, but only once the work is saved."""
    codecs.register_error("overfit", _spell_out)
    originals = sys.stdout, sys.stderr
    sys.stdout, sys.stderr = out, err = _Guarded(sys.stdout), _Guarded(sys.stderr)
    try:
        yield
    finally:
        out.flush()
        sys.stdout, sys.stderr = originals
        if out.error and not isinstance(out.error, BrokenPipeError):
            err.write(
                f"Error: Cannot write the output ({out.error.strerror}). Send it elsewhere.\n"
            )
            sys.exit(2)


class _Guarded:
    """A stream that remembers its first error, and from then on writes to nowhere."""

    def __init__(self, stream: Any) -> None:
        stream.reconfigure(errors="overfit")
        self._stream = stream
        self.error: OSError | None = None

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        with self._guard():
            self._stream.write(text)
        return len(text)

    def flush(self) -> None:
        with self._guard():
            self._stream.flush()

    @contextmanager
    def _guard(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self.error = self.error or error
            with suppress(OSError):
                os.dup2(os.open(os.devnull, os.O_WRONLY), self._stream.fileno())


def _spell_out(error: UnicodeError) -> tuple[str, int]:
    """For a terminal that has no λ."""
    assert isinstance(error, UnicodeEncodeError)
    return "".join(_SPELT_OUT.get(c, "?") for c in error.object[error.start : error.end]), error.end
