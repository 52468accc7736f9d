"""A static host on loopback that caches, and can compress and be slow."""

import asyncio
import mimetypes
import time
from collections.abc import AsyncIterator
from pathlib import Path

from starlette.requests import Request
from starlette.responses import Response, StreamingResponse

_FOR_EVER = "max-age=31536000, immutable"
_CHUNK_BYTES = 32_768


class Host:
    def __init__(self, folder: Path) -> None:
        self.compresses = True
        self.bits_per_second: int | None = None
        """Shared by all responses, as on one line, so it holds for workers too."""
        self.latency_seconds = 0.0
        """Before each response."""
        self.sent_bytes = 0
        """Of the bodies of all responses that have begun, apart from pages."""
        self.missing: list[str] = []
        self._folder = folder
        self._free_at = 0.0

    async def serve(self, request: Request) -> Response:
        if self.latency_seconds:
            await asyncio.sleep(self.latency_seconds)
        path = self._folder / request.path_params["path"]
        if not (path.resolve().is_relative_to(self._folder) and path.is_file()):
            self.missing.append(request.url.path)
            return Response(status_code=404)
        lasting = "runtime" in path.parts
        headers = {"Cache-Control": _FOR_EVER if lasting else "no-cache", "ETag": '"0"'}
        if "if-none-match" in request.headers:
            return Response(status_code=304, headers=headers)
        kind = mimetypes.guess_type(path)[0] or "application/octet-stream"
        if self.compresses and (zipped := Path(f"{path}.gz")).exists():
            path, headers["Content-Encoding"] = zipped, "gzip"
        body = path.read_bytes()
        if kind != "text/html":
            self.sent_bytes += len(body)
        if not self.bits_per_second:
            return Response(body, 200, headers, kind)
        headers["Content-Length"] = str(len(body))
        return StreamingResponse(self._throttled(body, self.bits_per_second), 200, headers, kind)

    async def _throttled(self, body: bytes, bits_per_second: int) -> AsyncIterator[bytes]:
        self._free_at = max(self._free_at, time.monotonic())
        for start in range(0, len(body), _CHUNK_BYTES):
            chunk = body[start : start + _CHUNK_BYTES]
            self._free_at += len(chunk) * 8 / bits_per_second
            await asyncio.sleep(self._free_at - time.monotonic())
            yield chunk
