"""An HTTP request, its response, and the port that sends one."""

from collections.abc import AsyncIterator, Mapping
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field
from typing import Protocol


@dataclass(frozen=True, slots=True)
class HttpRequest:
    method: str
    url: str
    headers: Mapping[str, str]
    body: str | None = None


@dataclass(frozen=True, slots=True)
class HttpResponse:
    status: int
    chunks: AsyncIterator[str]
    headers: Mapping[str, str] = field(default_factory=dict)
    """By lower-case name."""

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


class Transport(Protocol):
    def send(self, request: HttpRequest) -> AbstractAsyncContextManager[HttpResponse]:
        """Raises NETWORK_ERROR when there is no response, or when its body breaks off."""
