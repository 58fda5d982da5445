"""The executor that uses this machine's cores. The calling process is one of its workers.

The others are loky's processes, each fed by a thread of the caller. Each has an executor to
itself, so that it is sent the shared work once, and its death costs only the batch in its hands.
"""

import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import cloudpickle

from overfit.core.threads import ONE_THREAD
from overfit.parallel.batches import Outcomes, Work, for_sending

# A worker takes about half a second to start, so it needs more work than that to be of any use.
SECONDS_WORTH_A_WORKER = 0.7
BATCHES_AHEAD = 5  # how far each process may run ahead of the first result that is still missing
_SECONDS_BETWEEN_LOOKS = 0.05
# A worker that grows is only holding a large job, and loky must not take it for a leak.
_ENVIRONMENT = ONE_THREAD | {"LOKY_MAX_MEMORY_LEAK_SIZE": "1e15"}


class Pool:
    """`jobs` processes in all: −1 for every core, −2 for all but one, None for those that pay."""

    def __init__(self, jobs: int | None) -> None:
        self._thrifty = not jobs
        self.workers = jobs or os.cpu_count() or 1
        if self.workers < 0:
            self.workers = max(1, usable_cores() + 1 + self.workers)
        self._helpers = [Worker() for _ in range(self.workers - 1)]
        self._seconds_spent = 0.0

    def map(
        self,
        function: Callable[[Any, Any], Any],
        shared: Any,
        items: Sequence[Any],
        room: int | None = None,
    ) -> Iterator[Any]:
        work = Work(function, shared)
        most = min(len(items), room if room and self._thrifty else self.workers)
        helpers = self._helpers[: max(most - 1, 0)]
        queue = Queue(items, processes=len(helpers) + 1)
        try:
            # What cannot be pickled is left to the caller.
            with suppress(Exception):
                pickled = cloudpickle.dumps(work) if helpers else b""
                for number, helper in enumerate(helpers, 1):
                    arguments = helper, number, pickled, queue
                    threading.Thread(target=self._feed, args=arguments, daemon=True).start()
            yield from queue.results(work)
        finally:
            queue.close()
            self._seconds_spent += queue.seconds

    def close(self) -> None:
        for helper in self._helpers:
            helper.close()

    def _feed(self, worker: "Worker", number: int, work: bytes, queue: "Queue") -> None:
        """Keep a worker busy, from when the work merits it. Earlier maps count: more may come."""
        if self._thrifty and not worker.running:
            while self._seconds_spent + queue.seconds_ahead < number * SECONDS_WORTH_A_WORKER:
                if queue.closed.wait(_SECONDS_BETWEEN_LOOKS):
                    return
            if number >= usable_cores():
                return
        with worker.in_use:
            # Claim nothing until it is ready, so that nobody waits for its start.
            ready, size = not queue.closed.is_set() and worker.call(_receive, work), 1
            while ready and (batch := queue.claim(size)):
                outcomes = worker.call(_run, queue.items_of(batch))
                queue.finish(batch, outcomes)
                ready, size = outcomes is not None, outcomes.next_size if outcomes else 1


def usable_cores() -> int:
    """Those that this process may run on, or fewer if its container has a quota."""
    import loky

    return loky.cpu_count()


@dataclass
class _Claim:
    positions: range
    outcomes: Outcomes | None = None
    lost: bool = False  # its worker has died


class Queue:
    """The items of one map, handed out in batches whose results wait for their turn."""

    def __init__(self, items: Sequence[Any], processes: int) -> None:
        self.closed = threading.Event()
        self._items, self._processes = items, processes
        self._unclaimed, self._start = range(len(items)), time.perf_counter()
        self._claims: deque[_Claim] = deque()
        self._changed = threading.Condition()

    @property
    def seconds(self) -> float:
        return time.perf_counter() - self._start

    @property
    def seconds_ahead(self) -> float:
        """The items in hand count as finished, so that a long first one tells something."""
        return self.seconds / max(self._unclaimed.start, 1) * len(self._unclaimed)

    def items_of(self, claim: _Claim) -> list[Any]:
        return [self._items[position] for position in claim.positions]

    def results(self, work: Work) -> Iterator[Any]:
        """For the caller, which works on a batch whenever no result is due."""
        size = 1
        while self._claims or self._unclaimed:
            with self._changed:
                # On Windows, Ctrl-C cannot break an endless wait.
                if not self._changed.wait_for(lambda: self._is_due() or self._has_room(), 0.1):
                    continue
                due = self._is_due()
                claim = self._claims.popleft() if due else self._take(size)
                self._changed.notify_all()
            if due:
                yield from (claim.outcomes or work.run(self.items_of(claim))).deliver()
            else:
                claim.outcomes = work.run(self.items_of(claim))
                size = claim.outcomes.next_size

    def claim(self, size: int) -> _Claim | None:
        """For a worker: a batch, once there is room for one; None when there are no more."""
        with self._changed:
            self._changed.wait_for(lambda: self._has_room() or not self._unclaimed)
            return self._take(size) if self._unclaimed else None

    def finish(self, claim: _Claim, outcomes: Outcomes | None) -> None:
        with self._changed:
            claim.outcomes, claim.lost = outcomes, outcomes is None
            self._changed.notify_all()

    def close(self) -> None:
        with self._changed:
            self._unclaimed = self._unclaimed[:0]
            self.closed.set()
            self._changed.notify_all()

    def _is_due(self) -> bool:
        return bool(self._claims) and bool(self._claims[0].outcomes or self._claims[0].lost)

    def _has_room(self) -> bool:
        return bool(self._unclaimed) and len(self._claims) < BATCHES_AHEAD * self._processes

    def _take(self, size: int) -> _Claim:
        # Batches shrink toward the end, so that everyone finishes together.
        size = min(size, max(1, len(self._unclaimed) // (2 * self._processes)))
        self._claims.append(_Claim(self._unclaimed[:size]))
        self._unclaimed = self._unclaimed[size:]
        return self._claims[-1]


class Worker:
    """A process that starts when it is first called, and again after it has died."""

    def __init__(self) -> None:
        self.in_use, self._starting = threading.Lock(), threading.Lock()
        self._executor: Any = None
        self._closed = False

    @property
    def running(self) -> bool:
        return self._executor is not None

    def call(self, function: Callable[[Any], Any], argument: Any) -> Any:
        """None if anything goes wrong, in which case the others will do its share."""
        try:
            with self._starting:
                if self._closed:
                    return None
                self._executor = self._executor or _start_process()
                future = self._executor.submit(function, argument)
            return future.result()
        except Exception:
            self._stop()
            return None

    def close(self) -> None:
        self._closed = True
        self._stop()

    def _stop(self) -> None:
        with self._starting:
            if self._executor:
                self._executor.shutdown(kill_workers=True)
            self._executor = None


def _start_process() -> Any:
    import loky

    # The process inherits this thread's mask, and so leaves Ctrl-C to the caller from its start.
    if hasattr(signal, "pthread_sigmask"):
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    return loky.ProcessPoolExecutor(
        1, initializer=_set_up, initargs=[os.getpid()], env=_ENVIRONMENT
    )


# The rest runs in a worker.
_work: Work


def _set_up(caller: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.dup2(2, 1)  # standard output may be JSON, and is the caller's alone
    threading.Thread(target=_end_with, args=[caller], daemon=True).start()


def _end_with(caller: int) -> None:
    """However the caller ends, so does this process, even in the middle of an item."""
    import psutil

    with suppress(psutil.Error):
        process = psutil.Process(caller)
        while process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.2)
    os._exit(0)


def _receive(pickled: bytes) -> bool:
    global _work
    _work = cloudpickle.loads(pickled)
    return True


def _run(items: list[Any]) -> Outcomes:
    return for_sending(_work.run(items))
