"""The page and its socket. Only this machine's browser can reach them, and only from this page."""

import asyncio
import threading
import webbrowser
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from pydantic import ValidationError
from tornado.httpserver import HTTPServer
from tornado.netutil import bind_sockets
from tornado.web import Application, RequestHandler
from tornado.websocket import WebSocketClosedError, WebSocketHandler

from overfit.config.demos import lecture
from overfit.core import limits
from overfit.core.errors import InputError
from overfit.engine.plan import Plan
from overfit.explore.answer import Request
from overfit.explore.backend import Backend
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

    def announce(address: str) -> None:
        print(f"The page is at {address}\nCtrl-C ends it.", flush=True)
        if browse:  # some browsers do not return until they are closed
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()

    origin = origin_of(config, overrides)
    with suppress(KeyboardInterrupt):
        asyncio.run(_serve(origin, port, jobs, announce))


def origin_of(config: ConfigLike | None, overrides: Mapping[str, Any]) -> Plan:
    """The plan that the page starts from. Its `trials` stay open unless somebody set them."""
    if config is None:
        config = lecture(["noise_variance", "lambda"])
        config = replace(config, name="lecture", values=config.values | _LECTURE)
    plan = prepare(config, overrides)
    if "trials" in overrides or plan.document.values.get("trials"):
        return plan
    return replace(plan, config=plan.config.model_copy(update={"trials": None}))


async def _serve(
    origin: Plan, port: int, jobs: int | None, announce: Callable[[str], None]
) -> None:
    try:
        sockets = bind_sockets(port, LOOPBACK)
    except OSError as error:
        message = f"Cannot use port {port}: {error.strerror}. Give another --port, or 0 for any."
        raise InputError(message) from None
    page = render_live(origin.config.title or origin.document.name, origin.config.about)
    backend = Backend(origin, jobs)
    routes: Any = [
        ("/", PageHandler, {"page": page}),
        ("/engine", EngineHandler, {"backend": backend}),
    ]
    application = Application(
        websocket_max_message_size=limits.CONFIG_BYTES, log_function=lambda _: None
    )
    application.add_handlers(_HOSTS, routes)
    HTTPServer(application).add_sockets(sockets)
    announce(f"http://{LOOPBACK}:{sockets[0].getsockname()[1]}/")
    await backend.run()


class PageHandler(RequestHandler):
    def initialize(self, page: bytes) -> None:
        self._page = page

    def get(self) -> None:
        self.set_header("Content-Security-Policy", "frame-ancestors 'none'")
        self.write(self._page)


class EngineHandler(WebSocketHandler):
    """One open page. Tornado refuses a socket whose Origin is not its Host."""

    def initialize(self, backend: Backend) -> None:
        self._backend, self._newest = backend, -1

    def open(self, *args: str, **kwargs: str) -> None:
        self.set_nodelay(True)

    def on_message(self, message: str | bytes) -> None:
        try:
            request = Request.model_validate_json(message)
        except ValidationError:
            self.close(1003, "This is not a state of the page.")
            return
        if request.save:
            self._backend.order(request, self._reply)
        else:
            self._backend.cancel(self._newest)
            self._newest = self._backend.order(request, self._reply)

    def on_close(self) -> None:
        self._backend.cancel(self._newest)

    def _reply(self, text: str) -> None:
        """The page may have been closed meanwhile, which is no error."""
        with suppress(WebSocketClosedError):
            sending = self.write_message(text)
            sending.add_done_callback(lambda sent: sent.cancelled() or sent.exception())
