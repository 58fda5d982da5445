"""The process that computes, so that no fit can hold up the server, and any can be ended.

Work that is cancelled stops at its next report of progress. Compiled code and other people's
estimators make none, so if it goes on for long the process is replaced.

The server writes a line of JSON for each order: its serial number and a request, or null to
cancel. Each line that comes back has a serial number, and a message for the page or one word.
"""

import asyncio
import json
import os
import pickle
import signal
import sys
import threading
from asyncio.subprocess import PIPE, Process
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import count

import cloudpickle

from overfit.config import keys
from overfit.engine.metrics import Metric
from overfit.engine.plan import Plan
from overfit.explore.answer import Answer, Request
from overfit.models.losses import ErrorMeasure
from overfit.parallel.local import Pool

SECONDS_TO_STOP = 3.0
_AT_ONCE = 6  # answers that may be under way, of all open pages and with the cancelled ones
_BEGUN, _ENDED = "begun", "ended"
_LONGEST_LINE = 2**28
_DIED = "The process that fits has died, perhaps for lack of memory. Use fewer rows or features."


@dataclass
class _Order:
    request: Request
    reply: Callable[[str], object]
    begun: bool = False
    cancelled: bool = False


class Backend:
    """The server's side. It works while `run` does."""

    def __init__(self, origin: Plan, jobs: int | None) -> None:
        families = (*keys.FAMILIES.values(), Metric, ErrorMeasure)
        plugins = [kind for f in families for kind in f.registry.values() if not kind.is_ours()]
        self._opening = cloudpickle.dumps((origin, jobs, plugins))
        self._orders: dict[int, _Order] = {}
        self._serials = count()
        self._process: Process | None = None
        self._ordered, self._replacing = asyncio.Event(), False

    def order(self, request: Request, reply: Callable[[str], object]) -> int:
        serial = next(self._serials)
        self._orders[serial] = _Order(request, reply)
        self._write(serial, request)
        self._ordered.set()
        return serial

    def cancel(self, serial: int) -> None:
        if order := self._orders.get(serial):
            order.cancelled = True
            self._write(serial, None)
            asyncio.get_running_loop().call_later(SECONDS_TO_STOP, self._enforce, serial)

    async def run(self) -> None:
        while True:
            self._replacing = False
            await self._run_process()
            self._orders = {n: order for n, order in self._orders.items() if not order.cancelled}
            if not self._replacing:
                await self._report_death()

    async def _report_death(self) -> None:
        """And wait for a new order, as the same work would only end the next process too."""
        while self._orders:
            _, order = self._orders.popitem()
            order.reply(
                json.dumps({"number": order.request.number, "kind": "fault", "message": _DIED})
            )
        self._ordered.clear()
        await self._ordered.wait()

    async def _run_process(self) -> None:
        """In a session of its own, so that Ctrl-C is the server's alone."""
        command = [sys.executable, "-P", "-c", f"from {__name__} import work; work()"]
        environment = os.environ | {
            "PYTHONPATH": os.pathsep.join(sys.path),
            "PYTHONWARNINGS": "ignore:resource_tracker",  # its tidying after a kill is no news
        }
        process = await asyncio.create_subprocess_exec(
            *command,
            stdin=PIPE,
            stdout=PIPE,
            env=environment,
            limit=_LONGEST_LINE,
            start_new_session=True,
        )
        assert process.stdin and process.stdout
        try:
            self._process = process
            process.stdin.write(self._opening)
            for serial, order in self._orders.items():
                order.begun = False
                self._write(serial, order.request)
                if order.cancelled:
                    self._write(serial, None)
            # A line that is cut short was the last of a process that died.
            while (line := await process.stdout.readline()).endswith(b"\n"):
                serial_text, text = line.decode().rstrip().split(" ", 1)
                self._receive(int(serial_text), text)
        finally:
            self._kill()
            await process.wait()

    def _receive(self, serial: int, text: str) -> None:
        order = self._orders[serial]
        if text == _BEGUN:
            order.begun = True
        elif text == _ENDED:
            del self._orders[serial]
        elif not order.cancelled:
            order.reply(text)

    def _write(self, serial: int, request: Request | None) -> None:
        if self._process and self._process.stdin:
            line = json.dumps([serial, request and request.model_dump()])
            self._process.stdin.write(f"{line}\n".encode())

    def _enforce(self, serial: int) -> None:
        if serial in self._orders and self._orders[serial].begun:
            self._replacing = True
            self._kill()

    def _kill(self) -> None:
        """With its workers, as one that is just starting would print a traceback."""
        process, self._process = self._process, None
        if process:
            if sys.platform != "win32":
                with suppress(OSError):  # the pool's tracker ignores this signal, and tidies up
                    os.killpg(process.pid, signal.SIGTERM)
            with suppress(ProcessLookupError):
                process.kill()


def work() -> None:
    """The process's side: a thread for each order, until the server is gone."""
    lines, writing = os.fdopen(os.dup(1), "w"), threading.Lock()
    os.dup2(2, 1)  # a plugin may print
    origin, jobs, plugins = pickle.load(sys.stdin.buffer)
    for kind in plugins:
        kind.registry[kind.type] = kind
    executor, seats = Pool(jobs), threading.Semaphore(_AT_ONCE)
    answers: dict[int, Answer] = {}

    def write(serial: int, text: str) -> None:
        with writing, suppress(BrokenPipeError):
            print(serial, text, file=lines, flush=True)

    def give(serial: int) -> None:
        with seats:
            write(serial, _BEGUN)
            answers[serial].give()
        del answers[serial]
        write(serial, _ENDED)

    for serial, request in map(json.loads, sys.stdin.buffer):
        if request:
            answers[serial] = Answer(origin, Request(**request), executor, partial(write, serial))
            threading.Thread(target=give, args=[serial]).start()
        elif answer := answers.get(serial):
            answer.cancel()
    os._exit(0)  # without waiting for the fits
