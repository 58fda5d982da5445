"""Plain loops, compiled by numba on first use and kept on disk.

Loading numba takes 0.4 s, so import a module of compiled loops only inside the function that needs
it. The machine code goes to `__pycache__`, or to the user's cache if the installation is read-only.
"""

import hashlib
import sys
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar, cast, overload

import numba
from numba.core import event

_Function = TypeVar("_Function", bound=Callable[..., Any])

# Division by 0 gives inf or NaN as in numpy, and needs no test in the loop.
_OPTIONS: dict[str, Any] = {"cache": True, "error_model": "numpy", "no_cfunc_wrapper": True}


@overload
def compiled(function: _Function, /, **options: Any) -> _Function: ...
@overload
def compiled(**options: Any) -> Callable[[_Function], _Function]: ...
def compiled(function: Any = None, /, **options: Any) -> Any:
    """`@compiled`, or `@compiled(fastmath=...)` with any options of `numba.njit`."""
    if function is None:
        return partial(compiled, **options)
    # numba watches only a function's own file, and would miss a change in one that it calls.
    function.__qualname__ += "_" + _digest(Path(function.__code__.co_filename).parent)
    options = _OPTIONS | options
    try:
        return numba.njit(**options)(function)
    except RuntimeError:  # no folder can be written, so every process compiles for itself
        options["cache"] = False
        return numba.njit(**options)(function)


@cache
def _digest(folder: Path) -> str:
    sources = [path.read_bytes() for path in sorted(folder.glob("*.py"))]
    loops = [source for source in sources if b"@compiled" in source]
    return hashlib.sha256(b"".join(loops)).hexdigest()[:8]


class _Notice(event.Listener):
    """Explains the wait. numba tells of a compilation only if its cache has missed."""

    said = False

    def on_start(self, started: event.Event) -> None:
        function = cast(Any, started).data["dispatcher"].py_func
        if not self.said and str(function.__module__).startswith("overfit."):
            self.said = True
            print("Compiling for this machine, which takes a few seconds, once.", file=sys.stderr)

    def on_end(self, ended: event.Event) -> None:
        pass


event.register("numba:compile", _Notice())  # type: ignore[no-untyped-call]
