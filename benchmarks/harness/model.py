"""A scripted OpenAI-compatible model, which notes when it was asked and when it answered."""

import asyncio
import json
import time
from collections import deque
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from typing import Any
from uuid import uuid4

from starlette.requests import Request
from starlette.responses import JSONResponse, Response, StreamingResponse

from .texts import marker

MODEL = "scripted"


def now_ms() -> float:
    """On the clock of a page's `performance.timeOrigin`."""
    return time.time() * 1000


@dataclass(frozen=True)
class Call:
    name: str
    arguments: dict[str, Any]


@dataclass(frozen=True)
class Reply:
    content: str | Call | tuple[Call, ...]
    delay_seconds: float = 0
    chunk_characters: int = 16
    chunks_per_second: int | None = None
    """None sends the whole reply at once."""


@dataclass
class Exchange:
    reply: Reply
    events: list[bytes]
    body: bytes = b""
    asked_ms: float = 0
    sent_ms: list[float] = field(default_factory=list)
    """For each write: one in all, or one for each event of a paced reply."""

    @property
    def request(self) -> Any:
        return json.loads(self.body)

    @property
    def tool_results(self) -> list[str]:
        return [each["content"] for each in self.request["messages"] if each["role"] == "tool"]


class Model:
    def __init__(self) -> None:
        self.exchanges: list[Exchange] = []
        self._script: deque[Exchange] = deque()

    def will(self, *replies: Reply | Call | str) -> None:
        """Once these are used up, each request gets a short answer that no other has had."""
        self._script = deque(_prepare(r if isinstance(r, Reply) else Reply(r)) for r in replies)

    @property
    def tool_ms(self) -> float:
        """From the end of the reply that made a call to the request that brought its result."""
        call, result = self.exchanges[-2:]
        return result.asked_ms - call.sent_ms[-1]

    async def listing(self, request: Request) -> Response:
        return JSONResponse({"data": [{"id": MODEL, "max_model_len": 1_000_000}]})

    async def complete(self, request: Request) -> Response:
        asked_ms = now_ms()
        short = Reply(f"That is **answer {marker(len(self.exchanges))}**, and all is well.")
        exchange = self._script.popleft() if self._script else _prepare(short)
        exchange.asked_ms, exchange.body = asked_ms, await request.body()
        self.exchanges.append(exchange)
        await asyncio.sleep(exchange.reply.delay_seconds)
        if rate := exchange.reply.chunks_per_second:
            return StreamingResponse(_paced(exchange, rate), media_type="text/event-stream")
        exchange.sent_ms.append(now_ms())
        return Response(b"".join(exchange.events), media_type="text/event-stream")


async def _paced(exchange: Exchange, rate: int) -> AsyncIterator[bytes]:
    started = time.monotonic()
    for number, event in enumerate(exchange.events):
        await asyncio.sleep(started + number / rate - time.monotonic())
        exchange.sent_ms.append(now_ms())
        yield event


def _prepare(reply: Reply) -> Exchange:
    content, size = reply.content, reply.chunk_characters
    if not isinstance(content, str):
        calls = enumerate([content] if isinstance(content, Call) else content)
        events, reason = [_event({"tool_calls": [_call(*each)]}) for each in calls], "tool_calls"
    else:
        events = [_event({"content": content[i : i + size]}) for i in range(0, len(content), size)]
        reason = "stop"
    return Exchange(reply, [*events, _event({}, reason) + b"data: [DONE]\n\n"])


def _call(index: int, call: Call) -> dict[str, Any]:
    function = {"name": call.name, "arguments": json.dumps(call.arguments)}
    return {"index": index, "id": uuid4().hex, "type": "function", "function": function}


def _event(delta: dict[str, Any], reason: str | None = None) -> bytes:
    choice = {"index": 0, "delta": delta, "finish_reason": reason}
    return f"data: {json.dumps({'choices': [choice]})}\n\n".encode()
