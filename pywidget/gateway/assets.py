"""A build's files, with the headers that they need."""

import os
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from starlette.datastructures import Headers
from starlette.middleware.cors import CORSMiddleware
from starlette.responses import Response
from starlette.routing import BaseRoute, Mount
from starlette.staticfiles import NotModifiedResponse, StaticFiles
from starlette.types import Scope

from ..errors import ConfigError
from ..protocol.wire import NO_BACKEND

# Stated, because on Windows the registry often says that JavaScript is plain text.
_TYPES = {".js": "text/javascript", ".mjs": "text/javascript", ".wasm": "application/wasm"}
_WIDGET = "patchbridge-agent.js"


@dataclass(frozen=True, slots=True)
class Backend:
    """The gateway that an element uses unless it names a model or an endpoint of its own."""

    path: str
    """Relative to the assets' folder, since a proxy can put the two under any prefix."""
    public: bool


class _Assets(StaticFiles):
    def __init__(self, folder: Path, backend: Backend | None) -> None:
        super().__init__(directory=folder)
        self._backend = backend

    def file_response(
        self,
        full_path: str | os.PathLike[str],
        stat_result: os.stat_result,
        scope: Scope,
        status_code: int = 200,
    ) -> Response:
        path = Path(full_path)
        if self._backend and path.name == _WIDGET:
            response = self._widget(path, self._backend, scope)
        else:
            response = super().file_response(full_path, stat_result, scope, status_code)
        if media_type := _TYPES.get(path.suffix):
            response.headers["Content-Type"] = media_type
        # The runtime's files are named by their contents, and the bundles are not.
        is_hashed = path.parent.name == "runtime"
        caching = "max-age=31536000, immutable" if is_hashed else "no-cache"
        response.headers["Cache-Control"] = caching
        return response

    def _widget(self, path: Path, backend: Backend, scope: Scope) -> Response:
        named = backend.path + (" local" if backend.public else "")
        script = path.read_bytes().replace(NO_BACKEND.encode(), named.encode())
        response = Response(script, headers={"ETag": f'"{sha256(script).hexdigest()[:32]}"'})
        cached = self.is_not_modified(response.headers, Headers(scope=scope))
        return NotModifiedResponse(response.headers) if cached else response


def assets_route(folder: Path, backend: Backend | None = None) -> BaseRoute:
    """Any origin may load them, since a page on another origin has to fetch the runtime."""
    if not (folder / _WIDGET).is_file():
        raise ConfigError(f"{folder} has no bundles; run `pywidget build`, and name dist/assets.")
    return Mount("/assets", CORSMiddleware(_Assets(folder, backend), allow_origins=("*",)))
