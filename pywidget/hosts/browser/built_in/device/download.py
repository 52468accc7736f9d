"""Downloads pieces of files, and passes on only those that have their checksum."""

import asyncio
from collections.abc import AsyncGenerator, Callable, Sequence
from contextlib import aclosing
from hashlib import sha256
from itertools import groupby
from operator import attrgetter

from .....errors import AgentError
from .....protocol.http import HttpRequest, HttpResponse, Transport
from .facts import Piece, Problem

_STALL_SECONDS = 60

Checked = AsyncGenerator[tuple[Piece, bytes], None]


class DeviceError(Exception):
    def __init__(self, problem: Problem, detail: str) -> None:
        super().__init__(detail)
        self.problem = problem


async def download(
    pieces: Sequence[Piece], transport: Transport, on_progress: Callable[[int], None]
) -> Checked:
    """One request for each file. `on_progress` gets how much of the next piece has come."""
    for url, group in groupby(pieces, attrgetter("url")):
        wanted = list(group)
        headers = {"Range": f"bytes={wanted[0].start}-"} if wanted[0].start else {}
        request = HttpRequest("GET", url, headers, wants_bytes=True)
        try:
            async with asyncio.timeout(_STALL_SECONDS) as wait, transport.send(request) as response:
                wait.reschedule(None)
                if not response.ok:
                    raise DeviceError("network", f"{url} answered with status {response.status}.")
                async with aclosing(_cut(response, wanted, on_progress)) as checked:
                    async for each in checked:
                        yield each
        except TimeoutError as error:
            problem = f"Nothing has arrived from {url} for {_STALL_SECONDS} seconds."
            raise DeviceError("network", problem) from error
        except AgentError as error:
            problem = f"{url}: {error} Check the connection, CORS and connect-src."
            raise DeviceError("network", problem) from error


async def _cut(
    response: HttpResponse, pieces: list[Piece], on_progress: Callable[[int], None]
) -> Checked:
    # A host that does not serve ranges sends the file from its start.
    position = pieces[0].start if response.status == 206 else 0
    chunk = memoryview(b"")
    for piece in pieces:
        content, checksum = bytearray(), sha256()
        while len(content) < piece.size:
            chunk = chunk or memoryview(await _next_chunk(response, piece.url))
            end = piece.start + piece.size - position
            own = chunk[max(0, piece.start - position) : end]
            content += own
            checksum.update(own)
            position, chunk = position + min(end, len(chunk)), chunk[end:]
            on_progress(len(content))
        if checksum.hexdigest() != piece.sha256:
            raise _changed(piece.url)
        yield piece, bytes(content)


async def _next_chunk(response: HttpResponse, url: str) -> bytes:
    async with asyncio.timeout(_STALL_SECONDS):
        # A connection that breaks is an error of the transport, so this is the file's own end.
        if (chunk := await anext(response.byte_chunks, None)) is None:
            raise _changed(url)
        return chunk


def _changed(url: str) -> DeviceError:
    return DeviceError("changed", f"{url} is not the file that the site was built with.")
