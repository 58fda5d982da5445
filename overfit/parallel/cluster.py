"""The executor that uses a Dask cluster.

Work travels as our own pickles, run by functions of the standard library. So the scheduler needs
no overfit, and it can rebuild whatever a dead worker held, which it could not for scattered data.
"""

import operator
import pickle
import threading
import time
import warnings
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from functools import partial
from typing import Any

import cloudpickle

from overfit import __version__
from overfit.core.errors import InputError
from overfit.parallel.batches import Outcomes, Work, for_sending

DISTRIBUTION = "overfit-lab"
PATIENCE = 5.0  # Seconds to wait for a scheduler to answer, or for it to have a worker.
BATCHES_AHEAD = 3


@contextmanager
def open_cluster(address: str) -> Iterator["Cluster"]:
    client = _connect(address)
    try:
        yield Cluster(client, address)
    finally:
        client.close()


class Cluster:
    def __init__(self, client: Any, address: str) -> None:
        self._client, self._address = client, address
        with self._talking():
            self._count_workers()
            self._check_versions()

    def map(
        self,
        function: Callable[[Any, Any], Any],
        shared: Any,
        items: Sequence[Any],
        room: int | None = None,
    ) -> Iterator[Any]:
        with self._talking():
            pickled = cloudpickle.dumps(partial(_run, Work(function, shared)))
        work = self._submit(pickle.loads, pickled)
        pending: deque[Any] = deque()
        sent, size = 0, 1
        while pending or sent < len(items):
            while sent < len(items) and len(pending) < BATCHES_AHEAD * self.workers:
                batch = [items[index] for index in range(len(items))[sent : sent + size]]
                pending.append(self._submit(operator.call, work, pickle.dumps(batch)))
                sent += len(batch)
            outcomes = self._collect(pending.popleft())
            size = outcomes.next_size
            yield from outcomes.deliver()

    def _submit(self, function: Callable[..., Any], *arguments: Any) -> Any:
        with self._talking(), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            return self._client.submit(function, *arguments, pure=False)

    def _collect(self, future: Any) -> Outcomes:
        with self._talking():
            while True:
                try:
                    return pickle.loads(future.result(timeout=1))
                except TimeoutError:  # With no workers left, Dask would wait for ever.
                    self._count_workers()

    def _count_workers(self) -> None:
        deadline = time.monotonic() + PATIENCE
        while not (threads := self._client.nthreads()):
            if time.monotonic() > deadline:
                fix = f"Start some with `dask worker {self._address}`."
                raise InputError(f"The cluster has no workers. {fix}", place=self._address)
            time.sleep(0.1)
        self.workers: int = sum(threads.values())

    def _check_versions(self) -> None:
        from importlib.metadata import version

        ours = __version__
        for worker, theirs in self._client.run(version, DISTRIBUTION, on_error="return").items():
            if theirs != ours and not isinstance(theirs, OSError):  # That one has just died.
                has = f"overfit {theirs}" if isinstance(theirs, str) else "no overfit"
                message = f"The worker at {worker} has {has}. Install overfit {ours} on each one."
                raise InputError(message, place=self._address)

    @contextmanager
    def _talking(self) -> Iterator[None]:
        """The function's own errors travel as results, so any that Dask raises is the cluster's."""
        try:
            yield
        except InputError:
            raise
        except Exception as error:
            fix = "See the logs of its scheduler and workers, or run without --scheduler."
            message = f"The cluster failed ({type(error).__name__}: {error}). {fix}"
            raise InputError(message, place=self._address) from error


def _connect(address: str) -> Any:
    try:
        from distributed import Client
        from distributed.comm import get_address_host_port
    except ImportError as error:
        fix = "Install overfit's `cluster` extra, or `pip install distributed`."
        raise InputError(f"--scheduler needs Dask. {fix}") from error
    try:
        get_address_host_port(address)  # A Client given a malformed one hangs when it is freed.
        return _in_time(partial(Client, address, timeout=PATIENCE, set_as_default=False))
    except Exception as error:  # A malformed address raises one of many kinds.
        fix = "Give the address that `dask scheduler` prints, such as tcp://127.0.0.1:8786."
        raise InputError(f"No Dask scheduler answers here. {fix}", place=address) from error


def _in_time(connect: Callable[[], Any]) -> Any:
    """Dask's timeout leaves out the handshake, where a server of another kind would hang it."""
    outcome: Future[Any] = Future()

    def attempt() -> None:
        try:
            outcome.set_result(connect())
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=attempt, daemon=True).start()
    return outcome.result(timeout=PATIENCE + 1)


def _run(work: Work, items: bytes) -> bytes:
    return cloudpickle.dumps(for_sending(work.run(pickle.loads(items))))
