"""The gateway's routes, on SQLite, one request at a time."""

import json
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import httpx2
from starlette.requests import Request
from starlette.types import ASGIApp

from pywidget.gateway import Provider, create_app

from ..harness import Figure, Lab, Readings, require
from ..harness.model import MODEL
from ..harness.servers import started
from ..harness.texts import answer, require_markers, stored_messages
from ..project.tools import list_orders


@dataclass(frozen=True)
class _Client:
    http: httpx2.Client
    user: str

    def send(self, method: str, path: str, body: Any = None) -> tuple[float, str]:
        """The milliseconds that it took, and the response."""
        headers = {"X-User": self.user, "Content-Type": "application/json"}
        content = body and json.dumps(body).encode()
        began = time.perf_counter()
        response = self.http.request(method, path, content=content, headers=headers)
        ms = (time.perf_counter() - began) * 1000
        require(response.is_success, f"{method} {path} gave {response.text:.200}")
        return ms, response.text

    def create(self) -> str:
        created = json.loads(self.send("POST", "/conversations", {"title": "Orders"})[1])
        return f"/conversations/{created['conversation']['conversationId']}"


def measure(lab: Lab) -> Readings:
    with (
        started(_app, lab.url, lab.new_folder()) as (port, _),
        httpx2.Client(base_url=f"http://127.0.0.1:{port}", timeout=None, trust_env=False) as http,
    ):
        list(_routes(lab, _Client(http, "warm-up"), 20))
        for conversations, size in ((10, 20), (500, 2000)):
            # A user for each, to stay within the default limit on requests.
            owner = _Client(http, f"owner of {conversations}")
            for _ in range(conversations):
                owner.create()
            for run in lab.runs:
                ms, text = owner.send("GET", "/conversations")
                require(
                    len(json.loads(text)["conversations"]) == conversations, "the list is short"
                )
                yield Figure("List").of(f"{conversations} conversations", ms)
                yield from _routes(lab, _Client(http, f"{size} in run {run}"), size)


def _routes(lab: Lab, client: _Client, size: int) -> Readings:
    path, messages, side = client.create(), stored_messages(size), f"{size:,} messages"
    context = {"messages": messages, "modelState": None}
    yield Figure("Save").of(side, client.send("PUT", path, {"revision": 0, "context": context})[0])
    ms, text = client.send("GET", path)
    require(json.loads(text)["context"] == context, "the conversation has changed")
    yield Figure("Get").of(side, ms)
    yield Figure("Delete").of(side, client.send("DELETE", path)[0])

    def stream(asked: list[Any]) -> float:
        request = {"responseMessageId": "r", "messages": asked, "modelState": None, "tools": []}
        ms, text = client.send("POST", "/model/stream", {"request": request})
        require("message-stop" in text, f"the stream ended with {text[-200:]}")
        return ms

    yield Figure("A model call with a history").of(side, stream(messages[:-1]))
    lab.model.will(answer(size * 15, "list"))
    yield Figure("Relay an answer").of(f"{size * 15:,} characters", stream(messages[:1]))

    call = {"name": "local.list_orders", "arguments": {"count": size}}
    ms, text = client.send("POST", "/tools/call", call)
    require_markers(str(list_orders(size)), text)
    yield Figure("A tool call").of(f"{size:,} rows", ms)


def _app(model_url: str, folder: Path) -> ASGIApp:
    async def user(request: Request) -> str:
        return request.headers["x-user"]

    provider, database = Provider(f"{model_url}/v1", MODEL), f"sqlite:///{folder}/gateway.db"
    return create_app(
        user=user, provider=provider, tools=[list_orders], database=database, folder=folder
    )
