"""Whatever an /ai endpoint answers, its clients give a value of the right shape or our error."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.agent import FakeTransport, as_json
from support.fuzzing import damaged, pieces_of, with_one_change
from support.samples import CONTEXT, CONVERSATION, TOOL

from pywidget import AgentError
from pywidget.protocol.json_codec import reader
from pywidget.protocol.messages import (
    EMPTY_CONTEXT,
    Conversation,
    ConversationDetail,
    ConversationSave,
)
from pywidget.protocol.wire import Endpoint, HttpConversations, HttpTools
from pywidget.tools import ToolCallContext, ToolDefinition, ToolResult

ROUTES = {
    "tools": (lambda e: HttpTools(e).list(), {"tools": [TOOL]}, tuple[ToolDefinition, ...]),
    "call": (
        lambda e: HttpTools(e).call("look", {}, ToolCallContext("t", None, "c")),
        {"toolCallId": "c", "content": "ok", "isError": False},
        ToolResult,
    ),
    "list": (
        lambda e: HttpConversations(e).list(),
        {"conversations": [CONVERSATION]},
        tuple[Conversation, ...],
    ),
    "get": (
        lambda e: HttpConversations(e).get("a"),
        {"conversation": CONVERSATION, "context": CONTEXT},
        ConversationDetail,
    ),
    "save": (
        lambda e: HttpConversations(e).save("a", ConversationSave(None, 0, EMPTY_CONTEXT)),
        {"conversation": CONVERSATION},
        Conversation,
    ),
}
ENVELOPE = {"error": {"code": "NO", "message": "No.", "currentRevision": 2}}

every_route = pytest.mark.parametrize("route", ROUTES)


async def outcome(route, pieces, status=200):
    ask, _, kind = ROUTES[route]
    try:
        value = await ask(Endpoint("/ai", FakeTransport(*[(status, *pieces)] * 3)))
    except AgentError as error:
        assert isinstance(error.code, str) and isinstance(error.message, str)
        return error.code, error.message
    assert reader(kind, exact=True)(as_json(value)) == value
    return "read", value


@every_route
async def test_a_response_with_any_one_wrong_member_is_read_or_refused(route):
    good = ROUTES[route][1]
    assert (await outcome(route, [good]))[0] == "read"
    codes = {(await outcome(route, [json.dumps(body)]))[0] for body in with_one_change(good)}
    assert codes == {"read", "TOOL_OUTCOME_UNKNOWN" if route == "call" else "INVALID_STATE"}


@given(st.sampled_from(list(ROUTES)), st.sampled_from([200, 400, 401, 409, 413, 502]), st.data())
async def test_any_response_has_one_outcome_under_any_chunking(route, status, data):
    text = data.draw(damaged(ROUTES[route][1] if status == 200 else ENVELOPE))
    pieces = data.draw(pieces_of(text))
    assert await outcome(route, pieces, status) == await outcome(route, [text], status)
