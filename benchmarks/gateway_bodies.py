"""Many bodies of the largest size at once, through a gateway whose memory is capped.

Each comes from a user of its own. Meanwhile one more user asks, saves and opens a conversation,
again and again. The cap is RLIMIT_DATA, which Linux applies to all writable memory, in use or not.
"""

import argparse
import json
import resource
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection, IncompleteRead
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace
from typing import Any

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route, Router
from starlette.types import ASGIApp

from pywidget.gateway import GatewayLimits, Provider, create_app

from .harness.servers import started

CAP_BYTES = 10**9
MAX_WAIT_SECONDS = 1
_BODY_BYTES = GatewayLimits().max_body_bytes
_PAUSE_SECONDS = 0.2
_STREAM = "/model/stream"
_FILL = "<fill>"
_ANSWER = 'data: {"choices": [{"delta": {"content": "Yes."}, "finish_reason": "stop"}]}\n\n'
_SERVED_OR_REFUSED = {200, 408, 413, 429}


def model_app() -> ASGIApp:
    async def complete(request: Request) -> Response:
        async for _ in request.stream():
            pass
        return Response(f"{_ANSWER}data: [DONE]\n\n", media_type="text/event-stream")

    return Router([Route("/v1/chat/completions", complete, methods=["POST"])])


def gateway_app(model_port: int, folder: str, database: str | None) -> ASGIApp:
    async def user(request: Request) -> str:
        return request.headers["x-user"]

    resource.setrlimit(resource.RLIMIT_DATA, (CAP_BYTES, CAP_BYTES))
    return create_app(
        user=user,
        provider=Provider(f"http://127.0.0.1:{model_port}/v1", "instant"),
        database=database or f"sqlite:///{folder}/gateway.db",
        # Neither has a bearing on memory. They keep the run short, and the other user unthrottled.
        limits=GatewayLimits(max_stall_seconds=3, max_requests_per_minute=10**6),
        folder=folder,
    )


def _context(*blocks: Any, data: Any = None, earlier: int = 0) -> dict[str, Any]:
    contents = [*[(_text("Hi"),)] * earlier, blocks]
    messages = [{"id": str(n), "role": "user", "blocks": each} for n, each in enumerate(contents)]
    return {"messages": messages, "modelState": data and {"format": "f", "data": data}}


def _question(*blocks: Any) -> dict[str, Any]:
    return {"request": {"responseMessageId": "r", "tools": [], **_context(*blocks)}}


def _save(*blocks: Any, **more: Any) -> dict[str, Any]:
    return {"revision": 0, "context": _context(*blocks, **more)}


def _change(*blocks: Any) -> dict[str, Any]:
    question = {"type": "question", "id": "q", "parent": None, "at": 1, "version": 0}
    return {"entries": [question | {"blocks": blocks}]}


def _text(text: str) -> dict[str, str]:
    return {"type": "text", "text": text}


def _largest(body: Any, fill: bytes = b"A", *, escaped: bool = False) -> bytes:
    text = json.dumps(body, ensure_ascii=escaped).encode()
    each = (_BODY_BYTES - len(text)) // text.count(_FILL.encode()) + len(_FILL)
    return text.replace(_FILL.encode(), fill * each)


_IMAGE = {"type": "image", "source": {"type": "base64", "mediaType": "image/png", "data": _FILL}}
# Python widens a string at the first character that needs it, and copies all that came before.
_WIDENING = _text(f"\n{_FILL}中\n😀")
# One text of the whole size is refused unparsed.
_EMOJI = [_WIDENING] * 5
BODIES: dict[str, Callable[[], bytes]] = {
    "ask with an image": lambda: _largest(_question(_IMAGE)),
    "ask with an emoji": lambda: _largest(_question(*_EMOJI)),
    "save with an emoji": lambda: _largest(_save(*_EMOJI)),
    "save with an escaped emoji": lambda: _largest(_save(*_EMOJI), escaped=True),
    "save of one long text": lambda: _largest(_save(_WIDENING)),
    "save of U+007F": lambda: _largest(_save(_text(_FILL)), b"\x7f"),
    "save of tiny values": lambda: _largest(_save(_IMAGE, data=[{}] * 490_000)),
    "save of many messages": lambda: _largest(_save(_IMAGE, earlier=110_000)),
    "save that stalls": lambda: _largest(_save(_IMAGE)),
    "open": lambda: _largest(_save(_IMAGE)),
    "change with an emoji": lambda: _largest(_change(*_EMOJI)),
    "open a record": lambda: _largest(_change(*_EMOJI), escaped=True),
    "import": lambda: _largest(_save(*_EMOJI)),
}
"""By the kind of request. To open or import a conversation, its body is stored beforehand."""
_STORED_BEFOREHAND = ("open", "open a record", "import")
KINDS = [*BODIES, "mixed"]


@dataclass(frozen=True)
class _Client:
    port: int
    user: str

    def send(self, method: str, path: str, body: bytes = b"", held_back: int = 0) -> Any:
        """Gives the response, with its `body`."""
        headers = {"X-User": self.user, "Content-Type": "application/json"}
        headers["Content-Length"] = str(len(body))
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=120)) as connection:
            sent = memoryview(body)[: len(body) - held_back]
            try:
                connection.request(method, path, sent, headers)
                response: Any = connection.getresponse()
                response.body = response.read()
            except (BrokenPipeError, ConnectionResetError, IncompleteRead):
                # The gateway hangs up on a slow transfer. A crash would fail the other user too.
                return SimpleNamespace(status=408)
        if path == _STREAM and response.status == 200 and b"message-stop" not in response.body:
            raise ConnectionError(f"a stream ended with {response.body[-200:]}")
        return response

    def create(self) -> str:
        created = json.loads(self.send("POST", "/conversations").body)
        return f"/conversations/{created['conversation']['conversationId']}"


@dataclass(frozen=True)
class Flood:
    statuses: Counter[int]
    others_statuses: Counter[int]
    longest_wait_seconds: float
    peak_mb: float

    @property
    def is_sound(self) -> bool:
        """Whether each body was served or refused, and each request of the other user served."""
        return self.statuses.keys() <= _SERVED_OR_REFUSED and self.others_statuses.keys() == {200}


@contextmanager
def capped_gateway(database: str | None = None) -> Iterator[tuple[int, Any]]:
    with (
        TemporaryDirectory() as folder,
        started(model_app) as (model_port, _),
        started(gateway_app, model_port, folder, database) as gateway,
    ):
        _Client(gateway[0], "warm-up").send("POST", _STREAM, _as_json(_question(_text("Hi"))))
        yield gateway


def flood(port: int, process: Any, kind: str, count: int, seconds: float = 0) -> Flood:
    """Each of `count` users sends one request, and then more until `seconds` have passed."""
    bodies = {name: make() for name, make in BODIES.items() if kind in (name, "mixed")}
    names = [list(bodies)[n % len(bodies)] for n in range(count)]
    clients = [_Client(port, f"{kind} {n}") for n in range(count)]
    paths = [client.create() for client in clients]
    for client, name, path in zip(clients, names, paths, strict=True):
        if name in _STORED_BEFOREHAND and _store(client, name, path, bodies[name]) != 200:
            raise ConnectionError("a save on its own was refused")
    together = threading.Barrier(count)

    def send_one(client: _Client, name: str, path: str) -> int:
        if name.startswith("open"):
            return int(client.send("GET", path).status)
        if name.startswith("ask"):
            return int(client.send("POST", _STREAM, bodies[name]).status)
        if name == "import":
            return int(client.send("POST", _record_path(path), b'{"entries":[]}').status)
        return _store(client, name, path, bodies[name])

    def send(client: _Client, name: str, path: str) -> list[int]:
        together.wait()
        end, statuses = time.monotonic() + seconds, [send_one(client, name, path)]
        while time.monotonic() < end:
            if statuses[-1] == 200 and name not in _STORED_BEFOREHAND:
                client.send("DELETE", path)
                path = client.create()
            time.sleep(_PAUSE_SECONDS)
            statuses.append(send_one(client, name, path))
        return statuses

    other = _Client(port, "other")
    waits: list[float] = []
    others_statuses: Counter[int] = Counter()
    with ThreadPoolExecutor(count) as threads:
        sent = [threads.submit(send, *each) for each in zip(clients, names, paths, strict=True)]
        requests = _ordinary_use(other)
        while not (waits and all(each.done() for each in sent)):
            began = time.monotonic()
            others_statuses[other.send(*next(requests)).status] += 1
            waits.append(time.monotonic() - began)
    statuses = Counter(status for each in sent for status in each.result())
    return Flood(statuses, others_statuses, max(waits), peak_bytes(process.pid) / 1e6)


def _store(client: _Client, name: str, path: str, body: bytes) -> int:
    route = ("POST", _record_path(path)) if body.startswith(b'{"entries"') else ("PUT", path)
    return int(client.send(*route, body, held_back="stalls" in name).status)


def _record_path(path: str) -> str:
    return path.replace("/conversations/", "/records/")


def _ordinary_use(client: _Client) -> Iterator[tuple[str, str, bytes]]:
    path, text = client.create(), _text("Is this in stock? " * 100)
    for revision in range(10**9):
        yield "POST", _STREAM, _as_json(_question(text))
        yield "PUT", path, _as_json(_save(text) | {"revision": revision})
        yield "GET", path, b""


def _as_json(value: Any) -> bytes:
    return json.dumps(value).encode()


def peak_bytes(pid: int) -> int:
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) * 1024


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("--bodies", type=int, default=20, help="sent at once")
    parser.add_argument("--kind", choices=KINDS, help="in place of all kinds")
    parser.add_argument("--seconds", type=float, default=0, help="for which to go on sending")
    parser.add_argument("--database", help="the URL of an empty database, in place of SQLite")
    given = parser.parse_args(arguments)
    if given.bodies < 1:
        parser.error("--bodies must be at least 1")
    print(f"{given.bodies} bodies of {_BODY_BYTES} bytes at once, under a cap of {CAP_BYTES} bytes")
    print(f"{'':28}{'peak MB':>8}{'other user, ms':>16}  statuses")
    failed = []
    for kind in [given.kind] if given.kind else KINDS:
        with capped_gateway(given.database) as gateway:
            result = flood(*gateway, kind, given.bodies, given.seconds)
        statuses = ", ".join(f"{n} x {status}" for status, n in sorted(result.statuses.items()))
        wait = result.longest_wait_seconds
        print(f"{kind:28}{result.peak_mb:8.0f}{wait * 1000:16.0f}  {statuses}", flush=True)
        if not result.is_sound or wait >= MAX_WAIT_SECONDS:
            failed.append(f"{kind} (the other user's statuses: {dict(result.others_statuses)})")
    if failed:
        raise SystemExit(f"A request failed, or the other user waited too long: {failed}")
