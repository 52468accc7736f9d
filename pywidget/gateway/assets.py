"""A build's files, with the headers that they need."""

import os
from pathlib import Path

from starlette.middleware.cors import CORSMiddleware
from starlette.responses import Response
from starlette.routing import BaseRoute, Mount
from starlette.staticfiles import StaticFiles
from starlette.types import Scope

from ..errors import ConfigError

# Stated, because on Windows the registry often says that JavaScript is plain text.
_TYPES = {".js": "text/javascript", ".mjs": "text/javascript", ".wasm": "application/wasm"}


class _Assets(StaticFiles):
    def file_response(
        self,
        full_path: str | os.PathLike[str],
        stat_result: os.stat_result,
        scope: Scope,
        status_code: int = 200,
    ) -> Response:
        response = super().file_response(full_path, stat_result, scope, status_code)
        path = Path(full_path)
        if media_type := _TYPES.get(path.suffix):
            response.headers["Content-Type"] = media_type
        # The runtime's files are named by their contents, and the bundles are not.
        lasting = path.parent.name == "runtime"
        response.headers["Cache-Control"] = "max-age=31536000, immutable" if lasting else "no-cache"
        return response


def assets_route(folder: Path) -> BaseRoute:
    """They are public, and a page on another origin has to fetch the runtime."""
    if not (folder / "patchbridge-agent.js").is_file():
        raise ConfigError(f"{folder} has no bundles; run `pywidget build`, and name dist/assets.")
    return Mount("/assets", CORSMiddleware(_Assets(directory=folder), allow_origins=("*",)))
