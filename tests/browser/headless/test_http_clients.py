"""The Http* handles: Python's clients over the page's fetch."""

import json

import pytest
from support.endpoint import LoseResponse
from support.http import TIMEOUT_SECONDS, Drop, Gate, json_response

TEXT = "é 中文 😀"
CRLF_STREAM = "".join(
    f": heartbeat\r\n\r\nevent: model\r\ndata:{json.dumps(event, ensure_ascii=False)}\r\n\r\n"
    for event in [
        {"type": "block-start", "index": 0, "block": {"type": "text"}},
        {"type": "block-delta", "index": 0, "delta": {"type": "text", "text": TEXT}},
        {"type": "block-stop", "index": 0},
        {"type": "message-stop", "stopReason": "end-turn", "usage": None, "modelState": None},
    ]
).encode()


def one_by_one(data):
    return [bytes([byte]) for byte in data]


def test_the_default_transport_sends_same_origin_credentials_to_the_trimmed_endpoint(js, server):
    assert js("""
        const seen = [];
        replace(window, "fetch", fetch => (url, init) => {
          seen.push([url, init.credentials]);
          return fetch(url, init);
        });
        await new HttpToolClient(endpoint + "///").list();
        await new FetchHttpTransport().request(endpoint + "/tools", {credentials: "omit"});
        return seen;
    """) == [[f"{server.path}/tools", "same-origin"], [f"{server.path}/tools", "omit"]]


def test_a_get_is_repeated_after_a_network_failure_and_a_call_is_not(js, server):
    server.add_tool("local.stock", lambda: "4")
    server.disturb("GET /tools", Drop)
    server.disturb("POST /tools/call", LoseResponse)
    assert js("""
        const client = new HttpToolClient(endpoint), tools = await client.list();
        const error = await rejection(client.call("local.stock", {}, callContext));
        return [names({tools}), error.code, error.retryable, error instanceof Error];
    """) == [["local.stock"], "TOOL_OUTCOME_UNKNOWN", False, False]
    assert [route for route, _ in server.log] == ["GET /tools", "GET /tools", "POST /tools/call"]


def test_a_conversation_can_be_created_saved_read_listed_and_deleted(js, server):
    assert js("""
        const client = new HttpConversationClient(endpoint);
        const {conversationId: id} = await client.create("Hi");
        const body = {revision: 0, context: {messages: [question], modelState: null}};
        return [
          (await client.save(id, body)).revision,
          (await rejection(client.save(id, body))).code,
          texts((await client.get(id)).context),
          (await client.list()).map(({title}) => title),
          await client.delete(id) === undefined,
        ];
    """) == [1, "CONVERSATION_CONFLICT", ["Hi"], ["Hi"], True]
    assert server.conversations == {}


@pytest.mark.parametrize("client", ["HttpToolClient", "HttpConversationClient"])
def test_a_list_without_its_array_is_an_invalid_state(js, server, client):
    for route in ("GET /tools", "GET /conversations"):
        server.disturb(route, json_response({}))
    assert js(f"return rejection(new {client}(endpoint).list())")["code"] == "INVALID_STATE"


def test_aborting_a_request_rejects_with_the_reason_and_stops_the_transport(js):
    assert js("""
        const stop = new AbortController(), reason = new Error("Enough.");
        const transport = answering(() => (stop.abort(reason), never()));
        const client = new HttpToolClient(endpoint, transport);
        const list = () => rejection(client.list(stop.signal));
        const errors = [await list(), await list()];
        await aborted(transport.requests[0].signal);
        return [errors.map(error => error === reason), transport.requests.length];
    """) == [[True, True], 1]


@pytest.mark.parametrize(
    "broken", [Drop, [b'data: {"type": "blo', Drop]], ids=["after-headers", "in-first-frame"]
)
def test_a_stream_that_breaks_before_its_first_event_is_requested_once_more(js, server, broken):
    server.model.will(broken, "Hello", broken, broken)
    assert js("return (await collect(streamFrom())).map(({type}) => type)") == [
        *["block-start", "block-delta", "block-stop", "message-stop"]
    ]
    assert js("return rejection(collect(streamFrom()))")["code"] == "NETWORK_ERROR"
    assert len({request.body for request in server.model.requests}) == 1
    assert len(server.model.requests) == 4


def test_a_stream_that_gets_no_headers_is_requested_once_more(js, server):
    server.disturb("POST /model/stream", Drop)
    server.model.will("Hello")
    assert js("return (await collect(streamFrom()))[1].delta.text") == "Hello"


def test_a_stream_that_breaks_after_an_event_is_not_requested_again(js, server):
    server.model.will(["Half", gate := Gate(), Drop], "Whole")
    js("window.events = streamFrom(); await events.next()")
    gate.open()
    assert js("return rejection(collect(events))")["code"] == "NETWORK_ERROR"
    assert len(server.model.requests) == 1


@pytest.mark.parametrize("answer", ["{ throw fault; }", "streaming([fault])"])
def test_a_transports_abort_error_passes_through_without_a_retry(js, answer):
    assert js(f"""
        const fault = new DOMException("Stopped.", "AbortError");
        const transport = answering(() => {answer});
        const error = await rejection(collect(streamFrom(transport)));
        return [error === fault, transport.requests.length];
    """) == [True, 1]


def test_aborting_between_two_events_closes_the_connection(js, server):
    server.model.will(["Half", gate := Gate()])
    js("""
        const stop = new AbortController();
        await streamFrom(undefined, stop.signal).next();
        stop.abort();
    """)
    assert server.model.requests[0].hung_up.wait(TIMEOUT_SECONDS)
    gate.open()


@pytest.mark.parametrize("cancelling", ["undefined", "never()", "Promise.reject(new Error())"])
def test_the_last_event_ends_a_stream_whose_connection_stays_open(js, cancelling):
    assert js(f"""
        let cancels = 0;
        const cancel = () => (cancels++, {cancelling});
        const transport = answering(() => streaming([sse(says("Hello")), never], cancel));
        const events = await collect(streamFrom(transport));
        await roundTrip();
        return [events.length, cancels];
    """) == [4, 1]


def test_an_error_frame_is_thrown_as_it_is_and_never_retried(js, server):
    error = {"code": "NETWORK_ERROR", "message": "The vendor is down.", "retryable": True}
    server.model.will(f"data: {json.dumps({'type': 'error', 'error': error})}\n\n".encode())
    assert js("return rejection(collect(streamFrom()))") == error
    assert len(server.model.requests) == 1


def test_utf8_and_crlf_survive_being_read_one_byte_at_a_time(js):
    script = """
        const transport = answering(() => streaming(given.map(byte => Uint8Array.of(byte))));
        return (await collect(streamFrom(transport)))[1].delta.text;
    """
    assert js(script, list(CRLF_STREAM)) == TEXT


def test_utf8_and_crlf_survive_being_sent_one_byte_at_a_time(js, server, model):
    chunk = {"choices": [{"delta": {"content": TEXT}}]}
    server.model.will(one_by_one(CRLF_STREAM))
    model.will(one_by_one(f"data: {json.dumps(chunk, ensure_ascii=False)}\r\n\r\n".encode()))
    script = """
        const both = [create(), create({provider: {url: given, model: "small"}})];
        await Promise.all(both.map(controller => controller.sendMessage("Hi")));
        return both.map(controller => texts(controller.getState())[1]);
    """
    assert js(script, model.url) == [TEXT, TEXT]


def test_a_write_that_meets_a_gateway_timeout_ends_the_turn_as_unknown(js, server):
    server.add_tool("local.reboot", lambda: "Rebooted", requireConfirmation=False)
    server.disturb("POST /tools/call", json_response({}, 504))
    assert (
        js("""
        const controller = create({model: scripted(calls("local.reboot"), says("Again?"))});
        await controller.sendMessage("Reboot");
        return controller.getState().error.code;
    """)
        == "TOOL_OUTCOME_UNKNOWN"
    )
