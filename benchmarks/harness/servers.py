"""Serves an ASGI app on loopback, from a thread or from a process of its own."""

import multiprocessing
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import psutil
import uvicorn
from starlette.types import ASGIApp


def _listen() -> socket.socket:
    listener = socket.create_server(("127.0.0.1", 0), backlog=4096)
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _serve(listener: socket.socket, make: Callable[..., ASGIApp], *arguments: Any) -> None:
    uvicorn.Server(uvicorn.Config(make(*arguments), log_level="warning")).run([listener])


def serve_in_thread(app: ASGIApp) -> str:
    """Gives its URL. It lasts as long as this process."""
    listener = _listen()
    threading.Thread(target=_serve, args=(listener, lambda: app), daemon=True).start()
    return f"http://127.0.0.1:{listener.getsockname()[1]}"


@contextmanager
def started(make: Callable[..., ASGIApp], *arguments: Any) -> Iterator[tuple[int, Any]]:
    """Gives the server's port and its process."""
    with _listen() as listener:
        context = multiprocessing.get_context("spawn")
        process = context.Process(target=_serve, args=(listener, make, *arguments))
        process.start()
        try:
            yield listener.getsockname()[1], psutil.Process(process.pid)
        finally:
            process.kill()
            process.join()
