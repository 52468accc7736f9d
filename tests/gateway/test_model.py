"""POST /model/stream."""

import asyncio
import json
import logging

import httpx2
import pytest
from starlette.requests import Request
from support.debian import free_port
from support.gateway import KEY, Client, events, question, refused, serving_asgi, until
from support.http import TIMEOUT_SECONDS, Drop, Gate, Response, json_response, serving
from support.manual import OLLAMA, example
from support.model import Call
from support.provider import capture
from support.widget import message

from pywidget import AgentError
from pywidget.gateway import Provider, create_app
from pywidget.memory.overflow import is_overflow


def test_a_reply_comes_as_the_wires_events(client, model):
    model.will(["Looking", Call("local.stock", {"sku": "K-9"}, "c1")])
    tools = [{"name": "local.stock", "description": "", "inputSchema": {"type": "object"}}]
    response = client.ask(tools=tools)
    assert response.headers["content-type"].startswith("text/event-stream")
    *blocks, stop = events(response)
    assert [each["block"] for each in blocks if "block" in each] == [
        {"type": "text"},
        {"type": "tool-call", "callId": "c1", "name": "local.stock"},
    ]
    assert stop == {
        "type": "message-stop",
        "stopReason": "tool-use",
        "usage": {"inputTokens": 31, "outputTokens": 9, "totalTokens": 40},
        "modelState": None,
    }


def test_the_model_is_the_one_that_the_env_file_names(start, model, tmp_path):
    (tmp_path / ".env").write_text(
        f"BASE_URL={model.url}\nMODEL=big\nAPI_KEY={KEY}\nSUMMARY_MODEL=tiny\nMAX_OUTPUT_TOKENS=7"
    )
    model.will("One", "Two")
    client = start(provider=None)
    client.ask()
    client.ask(model="tiny")
    sent = [(each.json["model"], each.json["max_tokens"]) for each in model.requests]
    assert sent == [("big", 7), ("tiny", 7)]


def test_one_app_can_be_started_and_stopped_again_and_again(model, tmp_path):
    app = create_app(user=lambda _: "a", provider=Provider(model.url, "small"), folder=tmp_path)
    for _ in range(2):
        model.will("Fine")
        with serving_asgi(app) as url, Client(url) as client:
            assert events(client.ask())[-1]["type"] == "message-stop"


def test_the_messages_api_works_too(start):
    with serving(lambda _: Response(200, capture("anthropic-text.sse").encode())) as url:
        reply = events(start(provider=Provider(url, "small", api="anthropic")).ask())
    assert "Paris" in "".join(each["delta"]["text"] for each in reply if "delta" in each)


def test_a_client_can_choose_only_an_allowed_model_and_fewer_tokens(start, model):
    client = start(models=["tiny"])
    assert refused(client.ask(model="huge")) == (403, "MODEL_FORBIDDEN")
    model.will("One", "Two")
    client.ask(model="tiny", maxTokens=10**9)
    client.ask(maxTokens=5)
    sent = [(each.json["model"], each.json["max_tokens"]) for each in model.requests]
    assert sent == [("tiny", 8192), ("small", 5)]


def test_the_choices_of_the_projects_model_are_allowed(start, model, tmp_path):
    settings = example("models-and-memory", "choices", {OLLAMA: model.url})
    (tmp_path / "pywidget.toml").write_text(settings)
    client, model.key = start(provider=None), None
    model.will("One")
    client.ask(model="qwen3:32b")
    assert model.requests[0].json["model"] == "qwen3:32b"
    assert refused(client.ask(model="huge")) == (403, "MODEL_FORBIDDEN")


def test_a_provider_that_falls_silent_is_given_up(start, model):
    model.will(["So", Gate()])
    last = events(start({"max_silence_seconds": 1}).ask())[-1]
    assert (last["error"]["code"], last["error"]["retryable"]) == ("MODEL_SILENT", True)


def test_the_servers_instructions_are_the_only_system_message(start, model):
    model.will("Fine")
    theirs = [message("system", "Be kind."), message("system", "Be rude."), message("user", "Hi")]
    start(instructions="Be kind.").ask(*theirs)
    assert model.requests[0].json["messages"] == [
        {"role": "system", "content": "Be kind."},
        {"role": "user", "content": "Be rude.\n\nHi"},
    ]


def test_without_instructions_of_its_own_the_server_passes_on_the_pages(client, model):
    model.will("Fine")
    client.ask(message("system", "Be brief."), message("user", "Hi"))
    assert model.requests[0].json["messages"][0] == {"role": "system", "content": "Be brief."}


def test_an_image_url_reaches_the_model_only_if_the_host_allows_it(start, model):
    image = message("user", {"type": "image", "source": {"type": "url", "url": model.url}})
    assert refused(start().ask(image)) == (400, "INVALID_ARGUMENT")
    model.will("A dot")
    assert events(start(image_urls=True).ask(image))[-1]["type"] == "message-stop"


@pytest.mark.parametrize("debug", [False, True])
@pytest.mark.parametrize(
    "reply",
    [
        json_response({"error": {"message": f"Incorrect API key {KEY} of org-7"}}, 401),
        json_response({"error": {"message": f"No access for {KEY} of org-7"}}, 400),
        [f"data: {{{KEY} org-7\n\n".encode()],
    ],
)
def test_a_providers_failure_shows_no_key_and_asks_for_none(start, model, caplog, reply, debug):
    caplog.set_level(logging.INFO)
    model.will(reply)
    [frame] = events(response := start(debug=debug).ask())
    assert frame["error"]["code"] == "MODEL_FAILED"
    assert KEY not in response.text + caplog.text
    assert ("org-7" in response.text) == debug


def test_a_context_overflow_is_still_one_for_the_memory(client, model):
    model.will(Response(400, capture("openai-context-overflow.body.json").encode()))
    [frame] = events(client.ask())
    assert is_overflow(AgentError(**frame["error"]))


def test_a_model_that_cannot_be_reached_is_not_blamed_on_cors(start):
    provider = Provider(f"http://127.0.0.1:{free_port()}/v1", "small")
    [frame] = events(start(provider=provider, debug=True).ask())
    assert "could not be reached" in frame["error"]["message"]
    assert "CORS" not in frame["error"]["message"]


def test_a_reply_that_breaks_off_or_stalls_ends_with_an_error_frame(start, model):
    model.will(["So far", Drop], ["So far", Gate()])
    client = start({"max_call_seconds": 1})
    assert events(client.ask())[-1]["error"]["retryable"]
    assert "more than 1 seconds" in events(client.ask())[-1]["error"]["message"]


def test_a_client_that_stops_reading_is_cut_off(start, model):
    gateway = start({"max_call_seconds": 1}).gateway

    async def congested(scope, receive, send):
        async def stall(message):
            await (asyncio.Event().wait() if message.get("body") else send(message))

        await gateway(scope, receive, stall)

    model.will(["So far", Gate()])
    with serving_asgi(congested) as url, Client(url, "a") as client:
        with pytest.raises(httpx2.RemoteProtocolError):
            client.ask()
        assert model.requests[0].hung_up.wait(TIMEOUT_SECONDS)


def test_closing_the_stream_cancels_the_providers_call(client, model):
    model.will(["So far", Gate()])
    with client.asking() as lines:
        next(lines)
    assert model.requests[0].hung_up.wait(TIMEOUT_SECONDS)


def test_each_call_logs_one_line_of_json_with_no_text(client, model, caplog):
    caplog.set_level(logging.INFO)
    model.will("Secret answer")
    body = question(message("user", "Secret question")) | {"traceId": "t\n1"}
    client.post("/model/stream", json=body)
    [line] = until(lambda: [r.message for r in caplog.records if r.name == "pywidget.gateway"])
    logged = json.loads(line)
    assert logged.pop("duration_ms") >= 0
    assert logged == {
        "event": "model_call",
        "user": "a",
        "trace_id": "t\n1",
        "conversation_id": None,
        "model": "small",
        "outcome": "end-turn",
        "input_tokens": 31,
        "output_tokens": 9,
        "charged_tokens": 40,
    }
    assert "Secret" not in caplog.text


def test_the_instructions_can_depend_on_the_user_and_fail_closed(start, model):
    client = start(instructions=lambda user: {"a": "You help Sales.", "b": ""}[user.id])
    model.will("Hello.")
    assert events(client.ask())[-1]["type"] == "message-stop"
    assert model.requests[0].json["messages"][0] == {"role": "system", "content": "You help Sales."}
    for name in ("b", "c"):
        assert refused(client.as_user(name).ask()) == (500, "SERVER_FAILED")
    assert len(model.requests) == 1


WHOLE_REPLY = b'data: {"choices": [{"delta": {"content": "Hi"}}]}\n\ndata: [DONE]\n\n'


def test_one_connection_to_the_provider_serves_call_after_call(start):
    ports = []

    async def provider(scope, receive, send):
        ports.append(scope["client"][1])
        await Request(scope, receive).body()
        await send({"type": "http.response.start", "status": 200})
        await send({"type": "http.response.body", "body": WHOLE_REPLY, "more_body": True})
        await send({"type": "http.response.body"})

    with serving_asgi(provider, lifespan="off") as url:
        client = start(provider=Provider(url, "small"))
        # A busy machine can hold back the end of a response until the gateway gives it up.
        until(lambda: client.ask().is_success and len(set(ports)) < len(ports))


@pytest.mark.parametrize("afterwards", [Gate, lambda: Drop])
def test_a_reply_is_complete_whatever_its_connection_does_afterwards(client, model, afterwards):
    model.will([WHOLE_REPLY, step := afterwards()])
    assert events(client.ask())[-1]["stopReason"] == "end-turn"
    assert not getattr(step, "passed", False)
