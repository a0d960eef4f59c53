"""Serving the console."""

import asyncio
import gc
import secrets
import socket
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager

import uvicorn
from fastapi import FastAPI, Response
from fastapi.responses import PlainTextResponse
from nicegui import ui

from causal_robot_py.console.desk import Desk
from causal_robot_py.console.guard import LOOPBACK, Guard
from causal_robot_py.console.page import build_page
from causal_robot_py.core.errors import CausalRobotError
from causal_robot_py.ros.client import Client
from causal_robot_py.ros.controls import NO_ANSWER


@contextmanager
def serving(client: Client, listener: socket.socket, seed: int = 0) -> Iterator[str]:
    """Serve the console on a thread, and yield its address. NiceGUI allows one in a process.

    with connect() as client, listen() as listener, serving(client, listener) as address:
        input(f"Open {address}")
    """
    token, port = secrets.token_urlsafe(24), listener.getsockname()[1]
    with closing(Desk(client, seed)) as desk:
        guarded = Guard(_application(desk, f"/{token}"), token, port)
        # An access log would hold the token.
        config = uvicorn.Config(
            guarded, log_level="warning", access_log=False, timeout_graceful_shutdown=2
        )
        server = uvicorn.Server(config)
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        # An abort must not queue behind the thread that draws, or behind a full collection.
        sys.setswitchinterval(0.0005)
        gc.freeze()
        try:
            while not server.started:
                if not thread.is_alive():
                    raise CausalRobotError("the console's web server did not start")
                time.sleep(0.02)
            yield f"http://{LOOPBACK}:{port}/{token}/"
        finally:
            desk.controls.cancel()  # The arm stops first.
            server.should_exit = True
            thread.join()


def _application(desk: Desk, root: str) -> FastAPI:
    app = FastAPI(openapi_url=None)

    # A plain request, so that it works while the page's websocket is busy or broken.
    @app.post(f"{root}/abort")
    async def abort() -> Response:
        if await asyncio.wrap_future(desk.controls.abort()):
            return PlainTextResponse("The executor has heard the abort.")
        return PlainTextResponse(NO_ANSWER, 504)

    @app.get(f"{root}/camera/{{name}}")
    async def camera(name: str) -> Response:
        frame = desk.live.cameras[name].latest() if name in desk.live.cameras else None
        if not frame:
            return Response(status_code=404)
        return Response(frame.value, media_type="image/jpeg", headers={"Cache-Control": "no-store"})

    @ui.page("/", response_timeout=30)
    def page() -> None:
        build_page(desk)

    ui.run_with(
        app,
        mount_path=root,
        title="causal_robot console",
        tailwind=False,
        binding_refresh_interval=None,
        reconnect_timeout=30,
        show_welcome_message=False,
        gzip_middleware_factory=None,
    )
    return app
