"""Who may reach the console. It can move a robot, so every request passes through here."""

import secrets
import socket

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from causal_robot_py.core.errors import InputError

LOOPBACK = "127.0.0.1"

_HEADERS = {
    # Vue compiles its templates in the browser. Nothing may come from another site, or frame us.
    "Content-Security-Policy": (
        "default-src 'self' 'unsafe-inline' 'unsafe-eval' data:; frame-ancestors 'none'"
    ),
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def listen(port: int = 0) -> socket.socket:
    """A socket that only this machine can reach; by default on any free port."""
    try:
        return socket.create_server((LOOPBACK, port))
    except OSError as error:
        raise InputError(f"--port: cannot listen on {port}; is it in use?") from error


class Guard:
    """Passes on only what has the token as its first folder, and comes from our own page.

    The token is in the path, since a browser would send a cookie to every port of this machine.
    """

    def __init__(self, app: ASGIApp, token: str, port: int) -> None:
        self.app = app
        self._token = token.encode()
        self._hosts = {f"{LOOPBACK}:{port}", f"localhost:{port}"}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Serve or refuse one request."""

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        app = self.app
        if scope["type"] != "lifespan" and (refusal := self._refusal(scope)):
            app = PlainTextResponse(refusal, 403) if scope["type"] == "http" else WebSocketClose()
        await app(scope, receive, send_with_headers)

    def _refusal(self, scope: Scope) -> str | None:
        headers = Headers(scope=scope)
        host = headers.get("host")
        if host not in self._hosts:  # Another site's name can be pointed at the loopback address.
            return f"The console answers only as {' or '.join(sorted(self._hosts))}."
        if headers.get("origin") not in (None, f"http://{host}"):
            return "The console answers only its own page."
        folder = scope["path"].removeprefix("/").partition("/")[0]
        if not secrets.compare_digest(folder.encode(), self._token):
            return "Open the whole address that the console printed, with its token."
        return None
