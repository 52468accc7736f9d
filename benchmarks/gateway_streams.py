"""Many streams at once through one gateway process, beside the same streams without it.

Three processes on loopback: a model that writes at a fixed pace, the gateway, and these clients.
The model holds each stream after its first word until all are open, which proves that they are
concurrent. Each word is the time at which it was written, so a client can tell its delay.
"""

import argparse
import asyncio
import json
import re
import resource
import statistics
import time
from collections.abc import AsyncIterator, Callable
from contextlib import closing
from dataclasses import dataclass, field
from tempfile import TemporaryDirectory
from typing import Any

from starlette.requests import Request
from starlette.responses import Response, StreamingResponse
from starlette.routing import Route, Router
from starlette.types import ASGIApp

from pywidget.gateway import GatewayLimits, Provider, create_app

from .harness.servers import started

MODEL = "paced"
TIMEOUT_SECONDS = 120
_WORD = re.compile(rb"<([0-9.]+)>")


def model_app(pause_seconds: float) -> ASGIApp:
    barriers: dict[int, asyncio.Barrier] = {}

    def chunk(*choices: dict[str, Any], **more: Any) -> str:
        head = {"id": "chatcmpl-1", "object": "chat.completion.chunk", "created": 1, "model": MODEL}
        return f"data: {json.dumps({**head, 'choices': choices, **more})}\n\n"

    async def reply(together: int, words: int) -> AsyncIterator[str]:
        for word in range(words):
            delta = {"content": f"<{time.monotonic():.6f}>"}
            yield chunk({"index": 0, "delta": delta, "finish_reason": None})
            if word == 0:
                position = await barriers.setdefault(together, asyncio.Barrier(together)).wait()
                # Real streams do not all write in the same instant.
                await asyncio.sleep(pause_seconds * position / together)
            await asyncio.sleep(pause_seconds)
        ending = chunk({"index": 0, "delta": {}, "finish_reason": "stop"})
        usage = {"prompt_tokens": 9, "completion_tokens": words, "total_tokens": 9 + words}
        yield f"{ending}{chunk(usage=usage)}data: [DONE]\n\n"

    async def complete(request: Request) -> Response:
        together, words = map(int, (await request.json())["messages"][0]["content"].split())
        return StreamingResponse(reply(together, words), media_type="text/event-stream")

    return Router([Route("/v1/chat/completions", complete, methods=["POST"])])


def gateway_app(model_port: int, folder: str, streams: int) -> ASGIApp:
    async def user(request: Request) -> str:
        return request.headers["x-user"]

    return create_app(
        user=user,
        provider=Provider(f"http://127.0.0.1:{model_port}/v1", MODEL),
        database=f"sqlite:///{folder}/gateway.db",
        limits=GatewayLimits(max_streams=streams + 1),
        folder=folder,
    )


@dataclass(frozen=True)
class Server:
    port: int
    process: Any
    path: str
    body: Callable[[str], dict[str, Any]]
    ending: bytes
    key: str = "none"


def chat_server(port: int, process: Any, key: str = "none") -> Server:
    return Server(port, process, "/v1/chat/completions", _chat_body, b"[DONE]", key)


def gateway_server(port: int, process: Any) -> Server:
    return Server(port, process, "/model/stream", _gateway_body, b"message-stop")


@dataclass
class Measured:
    first_word_ms: list[float] = field(default_factory=list)
    later_word_ms: list[float] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    idle_mb: float = 0
    peak_mb: float = 0
    processor_ms: float = 0


async def stream(server: Server, user: int, together: int, words: int, into: Measured) -> None:
    """Over a bare socket, since an HTTP client would cost as much as what is being measured."""
    body = json.dumps(server.body(f"{together} {words}"))
    head = (
        f"POST {server.path} HTTP/1.1\r\nHost: 127.0.0.1\r\nX-User: {user}\r\nConnection: close\r\n"
        f"Authorization: Bearer {server.key}\r\n"
        f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n"
    )
    asked, seen, ended = time.monotonic(), 0, False
    reader, writer = await asyncio.open_connection("127.0.0.1", server.port)
    with closing(writer):
        writer.write((head + body).encode())
        if b" 200 " not in (status := await reader.readline()):
            raise ConnectionError(status.decode().strip())
        async for line in reader:
            ended = ended or server.ending in line
            if word := _WORD.search(line):
                delays = into.later_word_ms if seen else into.first_word_ms
                delays.append((time.monotonic() - (float(word[1]) if seen else asked)) * 1000)
                seen += 1
    if not (ended and seen == words):
        raise ConnectionError(f"the stream broke off after {seen} words")


async def measure(server: Server, streams: int, words: int, ramp_seconds: float) -> Measured:
    async with asyncio.timeout(TIMEOUT_SECONDS):
        await stream(server, 0, 1, 2, Measured())
    measured = Measured(idle_mb=server.process.memory_info().rss / 1e6)

    async def client(user: int) -> None:
        await asyncio.sleep(ramp_seconds * user / streams)
        try:
            async with asyncio.timeout(TIMEOUT_SECONDS):
                await stream(server, user, streams, words, measured)
        except OSError as error:
            measured.errors.append(repr(error))

    began = sum(server.process.cpu_times()[:2])
    clients = asyncio.gather(*map(client, range(streams)))
    while not clients.done():
        measured.peak_mb = max(measured.peak_mb, server.process.memory_info().rss / 1e6)
        await asyncio.wait([clients], timeout=0.1)
    measured.processor_ms = (sum(server.process.cpu_times()[:2]) - began) * 1000
    return measured


def percentile(values: list[float], which: int) -> float:
    return statistics.quantiles(values, n=100, method="inclusive")[which - 1]


def report(direct: Measured, gateway: Measured) -> None:
    print(f"{'':30}{'direct':>10}{'gateway':>10}{'added':>10}")
    for name, pair in {
        "Request to first word": (direct.first_word_ms, gateway.first_word_ms),
        "Delay of later words": (direct.later_word_ms, gateway.later_word_ms),
    }.items():
        for which in (50, 99):
            before, after = (percentile(each, which) for each in pair)
            label = f"{name}, p{which} ms"
            print(f"{label:30}{before:10.1f}{after:10.1f}{after - before:10.1f}")
    for name, each in {"model server": direct, "gateway": gateway}.items():
        print(f"Memory of the {name}: {each.idle_mb:.0f} MB idle, {each.peak_mb:.0f} MB at most")


def _chat_body(text: str) -> dict[str, Any]:
    return {"model": MODEL, "messages": [{"role": "user", "content": text}], "stream": True}


def _gateway_body(text: str) -> dict[str, Any]:
    messages = [{"id": "m", "role": "user", "blocks": [{"type": "text", "text": text}]}]
    request = {"responseMessageId": "r", "messages": messages, "modelState": None, "tools": []}
    return {"request": request}


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("--streams", type=int, default=500, help="open at once")
    parser.add_argument("--words", type=int, default=100, help="in each stream")
    parser.add_argument("--pause-ms", type=int, default=100, help="between words")
    parser.add_argument("--ramp-seconds", type=float, default=5, help="in which streams start")
    given = parser.parse_args(arguments)
    if min(given.streams, given.words) < 2:
        parser.error("--streams and --words must be at least 2")
    # The gateway holds two sockets for each stream.
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, given.streams * 2 + 256), hard))
    with (
        TemporaryDirectory() as folder,
        started(model_app, given.pause_ms / 1000) as model,
        started(gateway_app, model[0], folder, given.streams) as gateway,
    ):
        direct, through = (
            asyncio.run(measure(server, given.streams, given.words, given.ramp_seconds))
            for server in (chat_server(*model), gateway_server(*gateway))
        )
    if errors := direct.errors + through.errors:
        raise SystemExit(f"{len(errors)} streams failed, the first with {errors[0]}")
    print(f"{given.streams} concurrent streams of {given.words} words, with no error")
    report(direct, through)
