"""Put an application on a socket."""

import contextlib
import os
import signal
import socket

import uvicorn
from fastapi import FastAPI

from unhole import api
from unhole.errors import UnholeError
from unhole.warming import warm_up


def listen(host: str, port: int) -> socket.socket:
    """Connections wait from now on, so the address can be given out at once. Port 0 is any free one."""
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        reason = error.strerror if isinstance(error, socket.gaierror) else os.strerror(error.errno or 0)
        raise UnholeError(f"Cannot listen on {host}, port {port}: {reason}.") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # connections inherit it; it saves 40 ms an answer
    return listener


def address(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = socket.gethostname() if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    return f"http://{host}:{port}/"


def server(app: FastAPI, log_level: str) -> uvicorn.Server:
    config = uvicorn.Config(app, log_level=log_level, ws="none", server_header=False, timeout_graceful_shutdown=30)
    return uvicorn.Server(config)


def run(app: FastAPI, listener: socket.socket, log_level: str) -> None:
    """Serve until interrupted or terminated, finish the requests in hand, and return."""
    app.state.work.pool.submit(warm_up, api.inpaint, 600)  # while the first request is still on its way
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # Uvicorn raises the signal again once it has stopped
    with contextlib.suppress(KeyboardInterrupt):
        server(app, log_level).run([listener])
