"""What an executor is, and the part that all share: running a few items in this process."""

import functools
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Protocol, TypeVar

import numpy as np
from threadpoolctl import ThreadpoolController

# Long enough to hide the cost of a message, and short enough to share the work evenly.
BATCH_SECONDS = 0.1
LARGEST_BATCH = 64

Shared = TypeVar("Shared")
Item = TypeVar("Item")
Result = TypeVar("Result")


class Executor(Protocol):
    workers: int
    """The most items that it works on at once."""

    def map(
        self,
        function: Callable[[Shared, Item], Result],
        shared: Shared,
        items: Sequence[Item],
        room: int | None = None,
    ) -> Iterator[Result]:
        """`function(shared, item)` for each item, in order, computed with one BLAS thread.

        `function` is pure: an item may be done twice if a worker dies. `shared` goes to each
        worker once, and may hold lambdas and a notebook's classes. An error is raised when its
        item's turn comes. Memory has `room` for so many processes on this machine.
        """


@dataclass
class Outcomes:
    """The results of a batch's first items, and the error, if any, of the one after them."""

    results: list[Any] = field(default_factory=list)
    error: Exception | None = None
    seconds: float = 0

    @property
    def count(self) -> int:
        return len(self.results) + (self.error is not None)

    @property
    def next_size(self) -> int:
        """How many items like these make a batch. It grows by steps, as one may mislead."""
        fitting = int(BATCH_SECONDS * self.count / max(self.seconds, 1e-9))
        return max(1, min(fitting, 4 * self.count, LARGEST_BATCH))

    def deliver(self) -> Iterator[Any]:
        yield from self.results
        if self.error is not None:
            raise self.error


@dataclass(frozen=True)
class Work:
    """What all the items of one map have in common."""

    function: Callable[[Any, Any], Any]
    shared: Any

    def run(self, items: Iterable[Any]) -> Outcomes:
        """Work through `items`, until one fails."""
        outcomes, start = Outcomes(), time.perf_counter()
        _keep_freed_memory()
        with _one_thread.held():
            try:
                for item in items:
                    outcomes.results.append(self.function(self.shared, item))
            except Exception as error:
                outcomes.error = error
        outcomes.seconds = time.perf_counter() - start
        return outcomes


def for_sending(outcomes: Outcomes) -> Outcomes:
    """Pickling drops an error's traceback, so keep it as a note."""
    if error := outcomes.error:
        error.add_note("In a worker:\n" + "".join(traceback.format_tb(error.__traceback__)))
    return outcomes


class _OneThread:
    """Limits BLAS to one thread, since its sums are rounded differently when it splits them.

    The limit is the whole process's, so the last thread to leave is the one that lifts it.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._holders = 0

    @contextmanager
    def held(self) -> Iterator[None]:
        with self._lock:
            limit = _libraries(len(sys.modules)).limit(limits=1)
            if not self._holders:
                self._first_limit = limit
            self._holders += 1
        try:
            yield
        finally:
            with self._lock:
                self._holders -= 1
                if not self._holders:
                    self._first_limit.restore_original_limits()


_one_thread = _OneThread()


@functools.lru_cache(maxsize=1)
def _libraries(modules_imported: int) -> ThreadpoolController:
    """The search takes milliseconds, so it is repeated only when an import may have added one."""
    return ThreadpoolController()


@functools.cache
def _keep_freed_memory() -> None:
    """Spare numpy's temporaries their page faults.

    glibc hands large blocks back to the kernel as soon as they are freed. Freeing one of up to
    32 MiB raises its idea of large to that size: see M_MMAP_THRESHOLD in mallopt(3).
    """
    np.empty(31 * 2**20, np.uint8)
