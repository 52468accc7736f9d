"""The clients of an /ai endpoint."""

import pytest
from support.agent import (
    FakeTransport,
    Gate,
    as_json,
    failure,
    message,
    soon,
    sse,
    stop,
    text_events,
)

from pywidget import AgentError
from pywidget.protocol.messages import EMPTY_CONTEXT, ConversationSave
from pywidget.protocol.stream import BlockStop, ModelRequest, ModelTool, RunContext
from pywidget.protocol.wire import Endpoint, HttpConversations, HttpModel, HttpTools
from pywidget.tools import ToolCallContext, ToolResult

DOWN = failure("NETWORK_ERROR")
EVENTS = [*text_events("Hi"), BlockStop(0), stop()]
QUESTION = message("user", "Hi")
HEAD = {
    "conversationId": "a",
    "title": None,
    "revision": 1,
    "status": "ACTIVE",
    "createdAt": "",
    "updatedAt": "",
}
RESULT = {"toolCallId": "c1", "content": "ok", "isError": False}
KEEPING = ((200, {"x-agent-tool-results": "kept"}), {"tools": []})


class Server(FakeTransport):
    def __init__(self, *responses, url="/ai///", **options):
        super().__init__(*responses, **options)
        endpoint = Endpoint(url, self)
        self.model, self.tools = HttpModel(endpoint), HttpTools(endpoint, self.sleep)
        self.conversations = HttpConversations(endpoint)

    async def sleep(self, seconds):
        pass

    async def stream(self):
        request = ModelRequest("m2", (QUESTION,), None, (ModelTool("look", "Looks.", {}),))
        return [event async for event in self.model.stream(request, RunContext("t", None))]

    def list_tools(self):
        return self.tools.list()

    def call(self):
        return self.tools.call("look", {}, ToolCallContext("t", None, "c1"))

    def list(self):
        return self.conversations.list()

    def create(self):
        return self.conversations.create("Hi")

    def get(self):
        return self.conversations.get("a/b é")

    def save(self):
        return self.conversations.save("a", ConversationSave(None, 0, EMPTY_CONTEXT))

    def delete(self):
        return self.conversations.delete("a")


async def error_of(request):
    with pytest.raises(AgentError) as caught:
        await request
    return caught.value


def detail(*messages, **context):
    return {"conversation": HEAD, "context": {"messages": as_json(messages), **context}}


@pytest.mark.parametrize(
    ("intent", "response", "line", "body"),
    [
        (Server.list, {"conversations": [HEAD | {"new": 1}]}, "GET /ai/conversations", None),
        (Server.get, detail(modelState=None), "GET /ai/conversations/a%2Fb%20%C3%A9", None),
        (Server.create, {"conversation": HEAD}, "POST /ai/conversations", {"title": "Hi"}),
        (
            Server.save,
            {"conversation": HEAD},
            "PUT /ai/conversations/a",
            {"title": None, "revision": 0, "context": {"messages": [], "modelState": None}},
        ),
        (Server.delete, "", "DELETE /ai/conversations/a", None),
        (
            Server.call,
            RESULT,
            "POST /ai/tools/call",
            {
                "name": "look",
                "arguments": {},
                "traceId": "t",
                "conversationId": None,
                "toolCallId": "c1",
            },
        ),
        (
            Server.stream,
            sse(*EVENTS),
            "POST /ai/model/stream",
            {
                "traceId": "t",
                "conversationId": None,
                "request": {
                    "responseMessageId": "m2",
                    "messages": [
                        {
                            "id": QUESTION.id,
                            "role": "user",
                            "blocks": [{"type": "text", "text": "Hi"}],
                        }
                    ],
                    "modelState": None,
                    "tools": [{"name": "look", "description": "Looks.", "inputSchema": {}}],
                },
            },
        ),
    ],
)
async def test_each_request_has_exactly_the_shape_of_the_wire(intent, response, line, body):
    await intent(server := Server((200 if response else 204, response)))
    [request] = server.requests
    assert (f"{request.method} {request.url}", request.body and server.bodies[0]) == (line, body)
    assert request.headers.get("Content-Type") == (body and "application/json")


@pytest.mark.parametrize("conversation_id", ["", ".", ".."])
async def test_an_id_that_would_leave_the_route_is_never_sent(conversation_id):
    assert (
        await error_of(Server().conversations.delete(conversation_id))
    ).code == "INVALID_ARGUMENT"


async def test_a_get_is_repeated_once_after_a_network_failure():
    assert await Server(DOWN, (200, {"tools": []})).list_tools() == ()
    assert await error_of(Server(DOWN, DOWN).list_tools()) is DOWN


@pytest.mark.parametrize("intent", [Server.create, Server.save, Server.delete])
async def test_a_request_that_changes_something_is_sent_once(intent):
    assert (await error_of(intent(server := Server(DOWN))), len(server.requests)) == (DOWN, 1)


@pytest.mark.parametrize(
    ("intent", "status", "body", "code"),
    [
        (Server.stream, 500, "{}", "MODEL_FAILED"),
        (Server.stream, 401, "{}", "AUTH_REQUIRED"),
        (Server.stream, 503, {"error": {"code": "NETWORK_ERROR"}}, "NETWORK_ERROR"),
        (Server.list, 503, {"error": {"code": "NETWORK_ERROR"}}, "NETWORK_ERROR"),
        (Server.list, 403, "<html>", "AUTH_REQUIRED"),
        (Server.list, 404, "null", "CONVERSATION_FAILED"),
        (Server.get, 404, {"error": "Not Found"}, "CONVERSATION_NOT_FOUND"),
        (Server.save, 409, DOWN, "CONVERSATION_CONFLICT"),
        (Server.save, 413, {"error": {"code": "OTHER"}}, "REQUEST_TOO_LARGE"),
        (Server.call, 403, {"error": {"code": "TOOL_FORBIDDEN"}}, "TOOL_FORBIDDEN"),
        (Server.call, 404, {"error": {"code": 404}}, "TOOL_FAILED"),
        (Server.call, 429, {"error": {"code": "RATE_LIMITED"}}, "RATE_LIMITED"),
        (Server.call, 500, {"error": {"code": "TOOL_FAILED"}}, "TOOL_OUTCOME_UNKNOWN"),
        *((Server.call, n, "<html>", "TOOL_OUTCOME_UNKNOWN") for n in (302, 408, 499, 503, 524)),
    ],
)
async def test_an_error_status_gets_a_fitting_code_and_no_retry(intent, status, body, code):
    error = await error_of(intent(server := Server((status, body))))
    assert (error.code, error.status, len(server.requests)) == (code, status, 1)


@pytest.mark.parametrize(
    ("intent", "body"),
    [
        (Server.list, "<html>"),
        (Server.list, "{}"),
        (Server.list, {"conversations": [HEAD | {"revision": "1"}]}),
        (Server.list_tools, {"tools": [{"name": "a b", "description": "x", "inputSchema": {}}]}),
        (Server.list_tools, {"tools": [{"name": "a", "description": " ", "inputSchema": {}}]}),
        (Server.get, detail()),
        (Server.get, detail(QUESTION, QUESTION, modelState=None)),
        (Server.get, detail(as_json(QUESTION) | {"role": "tool"}, modelState=None)),
        (Server.save, HEAD),
    ],
)
async def test_a_response_of_the_wrong_shape_is_refused(intent, body):
    assert (await error_of(intent(Server((200, body))))).code == "INVALID_STATE"


@pytest.mark.parametrize(
    "body",
    [
        "null",
        "[]",
        "<html>",
        RESULT | {"toolCallId": None},
        RESULT | {"content": 1},
        RESULT | {"isError": 0},
    ],
)
async def test_a_malformed_tool_result_leaves_the_outcome_unknown(body):
    assert (await error_of(Server((200, body)).call())).code == "TOOL_OUTCOME_UNKNOWN"


@pytest.mark.parametrize("lost", [DOWN, (200, '{"tool', DOWN), (503, ""), OSError("Aborted")])
async def test_a_lost_answer_is_fetched_only_from_a_server_that_says_it_keeps_them(lost):
    server = Server(KEEPING, lost, DOWN, (502, ""), *[(202, "{}")] * 9, (200, RESULT), url="/kept")
    await server.list_tools()
    assert await server.call() == ToolResult("c1", "ok", False)
    assert [each.url for each in server.requests[1:]] == ["/kept/tools/call"] + [
        "/kept/tools/result"
    ] * 12
    assert len({each.body for each in server.requests[1:]}) == 1

    server = Server((200, {"tools": []}), lost, url="/kept")
    await server.list_tools()
    error = await error_of(server.call())
    assert (error.code, error.retryable, len(server.requests)) == ("TOOL_OUTCOME_UNKNOWN", False, 2)


@pytest.mark.parametrize(
    "answers",
    [[DOWN] * 7, [(401, "")], [(404, "")], [(502, {"error": {"code": "TOOL_OUTCOME_UNKNOWN"}})]],
)
async def test_an_answer_that_cannot_be_fetched_leaves_the_outcome_unknown(answers):
    server = Server(KEEPING, (500, ""), *answers, url="/kept")
    await server.list_tools()
    assert (await error_of(server.call())).code == "TOOL_OUTCOME_UNKNOWN"
    assert len(server.requests) == 2 + len(answers)


async def test_unknown_keys_in_results_and_frames_are_ignored():
    assert await Server((200, RESULT | {"new": 1})).call() == ToolResult("c1", "ok", False)
    assert await Server((200, sse(*(as_json(e) | {"new": 1} for e in EVENTS)))).stream() == EVENTS


@pytest.mark.parametrize(
    ("intent", "responses"),
    [
        (Server.get, [(200, detail(modelContext={}))]),
        (Server.save, [(400, ""), (200, {"contextWindowTokens": 64_000})]),
        (Server.stream, [(400, ""), (404, ""), (200, {"targets": []})]),
    ],
)
async def test_a_server_of_a_later_revision_is_named_as_such(intent, responses):
    assert (await error_of(intent(Server(*responses)))).code == "UNSUPPORTED_SERVER"


async def test_an_ordinary_bad_request_keeps_its_own_message():
    envelope = {"error": {"code": "INVALID_ARGUMENT", "message": "No."}}
    error = await error_of(Server((400, envelope), (404, ""), (200, "<html>")).save())
    assert (error.code, error.message) == ("INVALID_ARGUMENT", "No.")


@pytest.mark.parametrize("broken", [DOWN, (200, DOWN), (200, 'data: {"ty', DOWN)])
async def test_a_stream_that_fails_before_its_first_event_is_requested_once_more(broken):
    server = Server(broken, (200, *sse(*EVENTS)))
    assert (await server.stream(), server.requests[0]) == (EVENTS, server.requests[1])
    assert await error_of(Server(broken, broken).stream()) is DOWN


async def test_a_stream_that_breaks_after_an_event_is_not_requested_again():
    assert await error_of(Server((200, sse(EVENTS[0]), DOWN)).stream()) is DOWN


@pytest.mark.parametrize("on_close", [None, DOWN])
async def test_a_stream_ends_at_its_last_event_and_closes_the_connection(on_close):
    server = Server((200, sse(*EVENTS, "junk"), Gate()), on_close=on_close)
    assert (await soon(server.stream()), server.closed) == (EVENTS, 1)


@pytest.mark.parametrize(
    "frame",
    [
        "junk",
        "[]",
        {"type": "ping"},
        {"type": "block-stop"},
        {"type": "block-stop", "index": -1},
        {
            "type": "block-start",
            "index": 0,
            "block": {"type": "tool-call", "callId": " ", "name": "a"},
        },
        {"type": "message-stop", "stopReason": "end-turn", "usage": None},
        {"type": "error", "error": {"code": "X"}},
    ],
)
async def test_a_malformed_frame_is_a_protocol_error(frame):
    assert (await error_of(Server((200, sse(frame))).stream())).code == "MODEL_PROTOCOL_ERROR"


@pytest.mark.parametrize("code", ["QUOTA", "NETWORK_ERROR"])
async def test_an_error_frame_is_raised_as_it_is_without_a_retry(code):
    frame = {"type": "error", "error": {"code": code, "message": "No.", "retryable": True}}
    error = await error_of(Server((200, sse(frame))).stream())
    assert (error.code, error.message, error.retryable) == (code, "No.", True)
