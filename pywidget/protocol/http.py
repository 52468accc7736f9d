"""An HTTP request, its response, and the port that sends one."""

import codecs
import io
from collections.abc import AsyncIterator, Mapping
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field
from typing import Protocol


@dataclass(frozen=True, slots=True)
class HttpRequest:
    method: str
    url: str
    headers: Mapping[str, str]
    body: str | bytes | None = None
    wants_bytes: bool = False
    """Whether the response is to have `content` and `byte_chunks` as well as text."""


@dataclass(frozen=True, slots=True)
class HttpResponse:
    status: int
    chunks: AsyncIterator[str]
    headers: Mapping[str, str] = field(default_factory=dict)
    """By lower-case name."""
    _bytes: AsyncIterator[bytes] | None = None

    @classmethod
    def of_bytes(
        cls, status: int, body: AsyncIterator[bytes], headers: Mapping[str, str]
    ) -> "HttpResponse":
        """For a request that `wants_bytes`. The body can be read once, as bytes or as text."""
        return cls(status, _decoded(body), headers, body)

    @property
    def byte_chunks(self) -> AsyncIterator[bytes]:
        if self._bytes is None:
            raise TypeError("This response is text, because its request did not set wants_bytes.")
        return self._bytes

    @property
    def ok(self) -> bool:
        return 200 <= self.status < 300

    async def text(self, max_characters: int) -> str:
        """Stops one character past the limit, by which the caller can tell that there is more."""
        pieces, room = [], max_characters + 1
        async for chunk in self.chunks:
            pieces.append(chunk[:room])
            if (room := room - len(chunk)) <= 0:
                break
        return "".join(pieces)

    async def content(self, max_bytes: int) -> bytes:
        """Stops one byte past the limit, as `text` does."""
        # Unlike joining the pieces, this never holds the body twice.
        body = io.BytesIO()
        async for chunk in self.byte_chunks:
            body.write(chunk[: max_bytes + 1 - body.tell()])
            if body.tell() > max_bytes:
                break
        return body.getvalue()


async def _decoded(body: AsyncIterator[bytes]) -> AsyncIterator[str]:
    decoder = codecs.getincrementaldecoder("utf-8")("replace")
    async for chunk in body:
        yield decoder.decode(chunk)


class Transport(Protocol):
    def send(self, request: HttpRequest) -> AbstractAsyncContextManager[HttpResponse]:
        """Raises NETWORK_ERROR when there is no response, or when its body breaks off."""
