"""Serves built files to this machine only."""

from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from .errors import BuildError


class _Handler(SimpleHTTPRequestHandler):
    # Stated, because on Windows the registry often says that JavaScript is plain text.
    extensions_map = {  # noqa: RUF012 (the base class declares it so)
        ".html": "text/html; charset=utf-8",
        ".js": "text/javascript",
        ".mjs": "text/javascript",
        ".wasm": "application/wasm",
    }

    def log_message(self, format: str, *args: Any) -> None:
        pass


def preview_server(folder: Path, port: int) -> ThreadingHTTPServer:
    try:
        return ThreadingHTTPServer(("127.0.0.1", port), partial(_Handler, directory=str(folder)))
    except OSError as error:
        raise BuildError(f"Port {port} cannot be used ({error.strerror}); try --port.") from error
