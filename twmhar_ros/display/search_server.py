"""Serves the commander's page, on a thread of its own."""

import asyncio
import contextlib
import functools
import hmac
import ipaddress
import socket
import threading
import time
from collections.abc import Callable
from urllib.parse import quote

from aiohttp import web
from aiohttp.typedefs import Handler
from pydantic import Field, ValidationError
from pydantic_core import to_json

from twmhar_ros.display.search_documents import view_document
from twmhar_ros.display.search_exports import EXPORTS
from twmhar_ros.display.search_page import page
from twmhar_ros.errors import InputError
from twmhar_ros.search.building import Snapshot
from twmhar_ros.settings import Settings

MAX_REQUEST_BYTES = 16 * 1024
MIN_TOKEN_CHARACTERS = 12
_HEADERS = {
    "Cache-Control": "no-store",
    # The token is in the address.
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
}
_TYPES = {"json": "application/json", "csv": "text/csv", "html": "text/html"}
MarkEntry = Callable[[int, str | None, str | None], object]


class MarkRequest(Settings):
    id: int = Field(strict=True)
    # Of the list that the operator was looking at, since its ids mean nothing in the other.
    simulated: bool | None = None
    mark: str | None = None
    note: str | None = None


def is_loopback(host: str) -> bool:
    with contextlib.suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost"


@functools.lru_cache(maxsize=1)
def _view(snapshot: Snapshot) -> bytes:
    """Made once however many tablets ask, and not at all when none does."""
    return to_json(view_document(snapshot))


class PageServer:
    def __init__(
        self,
        snapshot: Snapshot,
        mark: MarkEntry,
        host: str = "127.0.0.1",
        port: int = 0,
        token: str = "",
    ) -> None:
        """`mark` is called on another thread, and is to `show` the outcome. Port 0 is any port."""
        if (token or not is_loopback(host)) and len(token) < MIN_TOKEN_CHARACTERS:
            raise InputError(f"the page needs a token of {MIN_TOKEN_CHARACTERS} characters or more")
        self._mark, self._token = mark, token
        self.show(snapshot)
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        try:
            listener = socket.create_server((host, port), family=family)
        except (OSError, OverflowError) as error:
            raise InputError(f"the page cannot listen on {host}, port {port}: {error}") from error
        self.port = listener.getsockname()[1]
        name = socket.gethostname() if host in ("", "0.0.0.0", "::") else host
        self.address = f"http://{f'[{name}]' if ':' in name else name}:{self.port}/"
        self.address += f"?token={quote(token, safe='')}" * bool(token)

        application = web.Application(middlewares=[self._guard], client_max_size=MAX_REQUEST_BYTES)
        application.add_routes(
            [
                web.get("/", self._page),
                web.get("/view", self._send_view),
                web.post("/mark", self._take_mark),
                *(web.get(f"/{name}", self._export) for name in EXPORTS),
            ]
        )
        self._runner = web.AppRunner(application, access_log=None, shutdown_timeout=0.5)
        self._loop = asyncio.new_event_loop()
        self._loop.run_until_complete(self._listen(listener))
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()

    async def _listen(self, listener: socket.socket) -> None:
        await self._runner.setup()
        await web.SockSite(self._runner, listener).start()

    def show(self, snapshot: Snapshot) -> None:
        self._shown = snapshot, time.monotonic()

    def close(self) -> None:
        if self._loop.is_closed():
            return
        asyncio.run_coroutine_threadsafe(self._runner.cleanup(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    @web.middleware
    async def _guard(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        if self._token:
            given = request.query.get("token", "")
            if not hmac.compare_digest(given.encode(errors="replace"), self._token.encode()):
                raise web.HTTPUnauthorized(text="Open the whole address that the search printed.")
        # A foreign site can point a name of its own at this machine's loopback.
        elif not is_loopback(request.url.host or ""):
            raise web.HTTPForbidden(text="With no token, the page answers only as localhost.")
        response = await handler(request)
        response.headers.update(_HEADERS)
        return response

    async def _page(self, _: web.Request) -> web.Response:
        return web.Response(text=page(), content_type="text/html")

    async def _send_view(self, _: web.Request) -> web.Response:
        snapshot, shown_s = self._shown
        age = {"X-Age-S": f"{time.monotonic() - shown_s:.1f}"}
        return web.Response(body=_view(snapshot), content_type="application/json", headers=age)

    async def _export(self, request: web.Request) -> web.Response:
        name = request.path[1:]
        return web.Response(
            body=EXPORTS[name](self._shown[0]),
            content_type=_TYPES[name.partition(".")[2]],
            charset="utf-8",
            headers={"Content-Disposition": f'attachment; filename="{name}"'},
        )

    async def _take_mark(self, request: web.Request) -> web.Response:
        # A browser lets another site send JSON only with a consent that this server never gives.
        foreign = request.headers.get("Sec-Fetch-Site", "same-origin") != "same-origin"
        origin = request.headers.get("Origin", f"//{request.host}").partition("//")[2]
        if foreign or origin != request.host or request.content_type != "application/json":
            raise web.HTTPForbidden(text="Only the search's own page can change marks, with JSON.")
        try:
            wish = MarkRequest.model_validate_json(await request.read())
            if wish.simulated not in (None, self._shown[0].simulated):
                raise InputError("the list has changed from a simulated one to a real one")
            await asyncio.to_thread(self._mark, wish.id, wish.mark, wish.note)
        except ValidationError as error:
            raise web.HTTPBadRequest(text="Expected JSON with id, and mark or note.") from error
        except InputError as error:
            raise web.HTTPBadRequest(text=str(error)) from error
        return await self._send_view(request)
