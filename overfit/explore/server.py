"""The page and its socket. Only this machine's browser can reach them, and only from this page."""

import asyncio
import json
import threading
import webbrowser
from collections.abc import Mapping
from contextlib import closing, suppress
from dataclasses import replace
from typing import Any

from pydantic import BaseModel, ValidationError
from tornado.httpserver import HTTPServer
from tornado.netutil import bind_sockets
from tornado.web import Application, RequestHandler
from tornado.websocket import WebSocketClosedError, WebSocketHandler

from overfit.config.demos import lecture
from overfit.core import limits
from overfit.core.errors import InputError
from overfit.engine.plan import Plan
from overfit.explore.session import Session
from overfit.parallel.batches import Executor
from overfit.parallel.local import Pool
from overfit.report.page import render_live
from overfit.workflows.experiment import ConfigLike, prepare

LOOPBACK = "127.0.0.1"
# Another site's name may be made to point here, so any other Host finds nothing.
_HOSTS = r"(127\.0\.0\.1|localhost)$"
_LECTURE = {
    "title": "Overfitting, and what regularization does about it",
    "sweep": {"noise_variance": [0.25], "lambda": "0,1e-3:100:51"},
    "validation": {"method": "loo"},
}


def explore(
    config: str | None, overrides: Mapping[str, Any], port: int, jobs: int | None, *, browse: bool
) -> None:
    """Serve the page until Ctrl-C."""
    origin = origin_of(config, overrides)
    with closing(Pool(jobs)) as executor, suppress(KeyboardInterrupt):
        asyncio.run(_serve(origin, executor, port, browse))


def origin_of(config: ConfigLike | None, overrides: Mapping[str, Any]) -> Plan:
    """The plan that the page starts from. Its `trials` stay open unless somebody set them."""
    if config is None:
        config = lecture(["noise_variance", "lambda"])
        config = replace(config, name="lecture", values=config.values | _LECTURE)
    plan = prepare(config, overrides)
    if "trials" in overrides or plan.document.values.get("trials"):
        return plan
    return replace(plan, config=plan.config.model_copy(update={"trials": None}))


def listen(origin: Plan, executor: Executor, port: int) -> tuple[HTTPServer, str]:
    """A server on the running event loop, and its address."""
    try:
        sockets = bind_sockets(port, LOOPBACK)
    except OSError as error:
        message = f"Cannot use port {port}: {error.strerror}. Give another --port, or 0 for any."
        raise InputError(message) from None
    page = render_live(origin.config.title or origin.document.name, origin.config.about)
    application = Application(
        websocket_max_message_size=limits.CONFIG_BYTES, log_function=lambda _: None
    )
    routes: Any = [
        ("/", PageHandler, {"page": page}),
        ("/engine", EngineHandler, {"origin": origin, "executor": executor}),
    ]
    application.add_handlers(_HOSTS, routes)
    server = HTTPServer(application)
    server.add_sockets(sockets)
    return server, f"http://{LOOPBACK}:{sockets[0].getsockname()[1]}/"


async def _serve(origin: Plan, executor: Executor, port: int, browse: bool) -> None:
    _, address = listen(origin, executor, port)
    print(f"The page is at {address}\nCtrl-C ends it.", flush=True)
    if browse:  # some browsers do not return until they are closed
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
    await asyncio.Event().wait()


class PageHandler(RequestHandler):
    def initialize(self, page: bytes) -> None:
        self._page = page

    def get(self) -> None:
        self.set_header("Content-Security-Policy", "frame-ancestors 'none'")
        self.write(self._page)


class Request(BaseModel):
    number: int
    state: dict[str, str]
    save: bool = False


class EngineHandler(WebSocketHandler):
    """Tornado refuses a socket whose Origin is not its Host."""

    def initialize(self, origin: Plan, executor: Executor) -> None:
        self._loop = asyncio.get_running_loop()
        self._session = Session(origin, executor, self._send)

    def open(self, *args: str, **kwargs: str) -> None:
        self.set_nodelay(True)

    def on_message(self, message: str | bytes) -> None:
        try:
            request = Request.model_validate_json(message)
        except ValidationError:
            return self.close(1003, "This is not a state of the page.")
        answer = self._session.save if request.save else self._session.change
        return answer(request.number, request.state)

    def on_close(self) -> None:
        self._session.cancel()

    def _send(self, message: dict[str, Any]) -> None:
        """From any thread, and to nobody if the page or the program has ended."""
        text = json.dumps(message, separators=(",", ":"), allow_nan=False)
        with suppress(RuntimeError):
            asyncio.run_coroutine_threadsafe(self._write(text), self._loop)

    async def _write(self, text: str) -> None:
        with suppress(WebSocketClosedError):
            await self.write_message(text)
