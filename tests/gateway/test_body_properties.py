"""No request body makes the gateway fail: it is served, or refused as the client's fault."""

import json
import logging
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.fuzzing import damaged, with_one_change
from support.gateway import KEY, entry, events, record_of
from support.samples import CONTEXT, MODEL_TOOL
from support.widget import message

from pywidget import tool
from pywidget.gateway import Provider

IDS = {"traceId": "t", "conversationId": "a"}
REQUEST = {"responseMessageId": "r", "tools": [MODEL_TOOL], **CONTEXT}
OPTIONS = {"model": "small", "temperature": 0.5, "maxTokens": 9}
ARGUMENTS = {"text": "a", "price": 1.5, "days": ["2026-03-01"]}
ASKS = {"type": "tool-call", "callId": "c", "name": "echo", "input": {}}
STATE_CHANGE = {"set": {"format": "f"}, "within": {"data": {"extend": {"a": [1]}}}}
ANSWER = entry("a", "q", kind="answer", blocks=[ASKS], ending="tool-use", stateChange=STATE_CHANGE)
CALL = {"type": "call", "id": "a.0", "parent": "a", "at": 2, "version": 1, "outcome": "done"}
CALL |= {"callId": "c", "name": "echo", "content": [{"type": "text", "text": "Hi"}]}
BODIES = {
    "/model/stream": {"request": REQUEST | OPTIONS, **IDS},
    "/tools/call": {"name": "local.echo", "arguments": ARGUMENTS, "toolCallId": "c", **IDS},
    "/conversations": {"title": "Hi"},
    "save": {"title": "Hi", "revision": 0, "context": CONTEXT},
    "change": {"title": "Hi", "tip": "a", "entries": [entry("q"), ANSWER, CALL]},
}
# Values that have the right type somewhere get past the reader, to the code behind it.
WRONG = [None, -1, 10**400, "\0\ud83d", {}]


@tool(read_only=True)
def echo(text: str, price: float, days: set[date]) -> list[object]:
    """Repeat the arguments."""
    return [text, price, days]


def asking(*texts):
    return {"request": REQUEST | {"messages": [message("user", *texts)]}}


@pytest.fixture
def send(start, model, caplog, request):
    provider = Provider(model.url, "small", KEY, getattr(request, "param", "openai"))
    limits = {"max_requests_per_minute": 10**6}
    client = start(limits, provider=provider, tools=[echo])

    def send(route, body):
        model.replies[:] = ["Hello."]
        method, path = ("PUT", client.create()) if route == "save" else ("POST", route)
        if route == "change":
            path = record_of(conversation := client.create())
        headers = {"Content-Type": "application/json"}
        response = client.request(method, path, content=body, headers=headers)
        assert [record for record in caplog.records if record.levelno >= logging.ERROR] == []
        if not response.is_success:
            assert response.status_code < 500
            assert response.json()["error"]["message"]
        elif route == "/model/stream":
            assert events(response)[-1]["type"] in ("message-stop", "error")
        elif route == "save":
            assert client.get(path).json()["context"] == json.loads(body)["context"]
        elif route == "change":
            assert client.get(path).is_success
            assert client.get(conversation).is_success
        return response.status_code

    return send


@pytest.mark.parametrize(
    ("route", "send"),
    [*((route, "openai") for route in BODIES), ("/model/stream", "anthropic")],
    indirect=["send"],
)
def test_a_body_with_any_one_wrong_member_is_served_or_refused(send, route):
    statuses = {send(route, json.dumps(body)) for body in with_one_change(BODIES[route], WRONG)}
    assert statuses >= {200, 400}


def test_any_bytes_are_served_or_refused(send):
    @given(st.sampled_from(list(BODIES)), st.data())
    def check(route, data):
        send(route, data.draw(damaged(BODIES[route]) | st.binary()))

    check()


@pytest.mark.parametrize(
    ("route", "change", "status"),
    [
        ("/model/stream", lambda: {"request": REQUEST | {"tools": [MODEL_TOOL] * 1000}}, 200),
        ("/model/stream", lambda: {"request": REQUEST | {"tools": [MODEL_TOOL] * 1001}}, 400),
        ("/model/stream", lambda: asking(*["a"] * 20_000), 200),
        ("/model/stream", lambda: asking(*["a"] * 20_001), 413),
        ("/model/stream", lambda: asking("a" * 16_000_000), 413),
        ("/tools/call", lambda: {"arguments": ARGUMENTS | {"text": "x" * 1_900_000}}, 200),
        ("/tools/call", lambda: {"arguments": ARGUMENTS | {"text": "x" * 2_000_000}}, 413),
        # To find out whether these are unique, each would be compared with every other.
        ("/tools/call", lambda: {"arguments": {"days": [{"a": n} for n in range(10**5)]}}, 200),
        (
            "save",
            lambda: {"context": CONTEXT | {"modelState": {"format": "a", "data": [0] * 10**6}}},
            400,
        ),
    ],
)
def test_a_large_body_is_served_up_to_its_limit(send, route, change, status):
    assert send(route, json.dumps(BODIES[route] | change())) == status
