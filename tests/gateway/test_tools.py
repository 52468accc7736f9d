"""Server tools: functions and MCP servers."""

import json
import logging
from asyncio import CancelledError
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import mcp_server
from support.gateway import events, refused
from support.http import Gate

from pywidget import ToolError, tool
from pywidget.gateway import HttpServer, StdioServer, User


@tool(read_only=True)
def greet(user: User, greeting: str) -> str:
    """Greet the user."""
    return f"{greeting}, {user.id}"


@tool(permissions=["orders:write"])
async def ship(order: int) -> str:
    """Ship an order."""
    if order == 0:
        raise ToolError("There is no order 0.")
    raise RuntimeError("password=hush")


@pytest.fixture
def client(start):
    return start(tools=[greet, ship])


@pytest.fixture
def shipper(client):
    return client.as_user("b", **{"X-May": "orders:write"})


def test_a_tool_gets_the_user_and_the_model_can_neither_see_nor_set_it(client):
    assert client.tools()["local.greet"] == {
        "name": "local.greet",
        "title": None,
        "description": "Greet the user.",
        "inputSchema": {
            "type": "object",
            "properties": {"greeting": {"type": "string"}},
            "required": ["greeting"],
            "additionalProperties": False,
        },
        "annotations": {
            "readOnlyHint": True,
            "destructiveHint": False,
            "idempotentHint": True,
            "requireConfirmation": False,
        },
        "source": "LOCAL",
        "permissions": [],
    }
    call = {"name": "local.greet", "arguments": {"greeting": "Hi"}, "toolCallId": "c1"}
    result = client.post("/tools/call", json=call).json()
    assert result == {"toolCallId": "c1", "content": "Hi, a", "isError": False}
    forged = client.call("local.greet", greeting="Hi", user="b").json()
    assert (forged["isError"], "'user' was unexpected" in forged["content"]) == (True, True)


def test_permission_is_checked_on_listing_and_again_on_each_call(client, shipper):
    assert list(client.tools()) == ["local.greet"]
    assert list(shipper.tools()) == ["local.greet", "local.ship"]
    del shipper.headers["X-May"]
    assert refused(shipper.call("local.ship", order=1)) == (403, "TOOL_FORBIDDEN")
    assert refused(shipper.call("ship", order=1)) == (404, "TOOL_FAILED")


def test_only_a_tool_errors_own_text_reaches_the_model(shipper, caplog):
    assert shipper.call("local.ship", order=0).json()["content"] == "There is no order 0."
    crashed = shipper.call("local.ship", order=1)
    assert refused(crashed) == (502, "TOOL_OUTCOME_UNKNOWN")
    assert crashed.json()["error"]["message"] == "local.ship failed with an error on the server."
    assert "RuntimeError: password=hush" in caplog.text


@pytest.mark.parametrize("error", [TimeoutError, SystemExit, KeyboardInterrupt, CancelledError])
def test_a_crash_is_an_error_result_only_if_the_tool_cannot_have_written(start, error):
    @tool(read_only=True)
    async def look() -> None:
        """Look."""
        raise error("hush")

    @tool
    async def change() -> None:
        """Change."""
        raise error("hush")

    client = start(tools=[look, change])
    result = client.call("local.look").json()
    assert result["content"] == "local.look failed with an error on the server."
    assert result["isError"]
    assert refused(client.call("local.change")) == (502, "TOOL_OUTCOME_UNKNOWN")


def test_each_call_logs_one_line_without_its_arguments_or_result(client, caplog):
    caplog.set_level(logging.INFO, "pywidget.gateway")
    client.call("local.greet", greeting="Secret")
    client.call("local.ship", order=1)
    lines = [json.loads(line) for line in caplog.messages]
    assert [(line["user"], line["tool"], line["outcome"]) for line in lines] == [
        ("a", "local.greet", "ok"),
        ("a", "local.ship", "TOOL_FORBIDDEN"),
    ]
    assert "Secret" not in caplog.text


def test_a_blocking_tool_stalls_no_stream_and_is_given_up_in_the_end(start, model):
    gate = Gate()

    @tool
    def block() -> None:
        """Wait."""
        gate.hold()

    client = start(tools=[block])
    model.will("Fine")
    with ThreadPoolExecutor() as threads:
        call = threads.submit(client.call, "local.block")
        gate.wait_until_reached()
        assert events(client.ask())[-1]["type"] == "message-stop"
        assert not call.done()
        impatient = start({"max_call_seconds": 1}, tools=[block])
        assert refused(impatient.call("local.block")) == (504, "TOOL_FAILED")
        gate.open()


def test_an_mcp_servers_tools_are_offered_checked_and_survive_its_crash(start):
    program, *arguments = mcp_server.command("stdio")
    client = start(
        mcp={"stock": StdioServer(program, tuple(arguments)), "gone": StdioServer("/no/such")},
        allow=lambda user, definition: definition.read_only or user.id == "a",
    )
    # It has no annotations, so no visitor may allow it for a whole conversation.
    hints = client.tools()["mcp.stock.ship"]["annotations"]
    assert (hints["requireConfirmation"], hints["destructiveHint"]) == (True, True)
    other = client.as_user("b")
    assert {"mcp.stock.depth", "mcp.stock.ship"} & other.tools().keys() == {"mcp.stock.depth"}
    assert refused(other.call("mcp.stock.ship", order=7)) == (403, "TOOL_FORBIDDEN")
    assert refused(client.call("mcp.gone.ship")) == (502, "MCP_FAILED")
    assert refused(client.call("mcp.stock.crash")) == (502, "MCP_FAILED")
    assert client.call("mcp.stock.ship", order=7).json()["content"] == "Shipped 7."


def test_an_mcp_server_over_http_gets_its_token_from_the_environment(start, tmp_path):
    (tmp_path / ".env").write_text(f"TOKEN={mcp_server.TOKEN}")
    with mcp_server.over_http() as url:
        client = start(mcp={"stock": HttpServer(url, {"Authorization": "Bearer ${TOKEN}"})})
        assert client.call("mcp.stock.ship", order=7).json()["content"] == "Shipped 7."


def shipping_words(user, order):
    if order == 0:
        raise ToolError("There is no order 0.")
    return f"Ship {user.id}'s order {100 // order}?" if order > 0 else str(1 / 0)


@tool(permissions=["orders:write"], confirm=shipping_words)
def send(user: User, order: int) -> str:
    """Ship an order."""
    raise AssertionError("Asking for its words must not run it.")


def test_a_tools_words_are_for_those_who_may_call_it_and_hide_its_exceptions(start):
    client = start(tools=[send])
    shipper = client.as_user("b", **{"X-May": "orders:write"})

    def words(client, order):
        return client.post(
            "/tools/words", json={"name": "local.send", "arguments": {"order": order}}
        )

    assert "words" in shipper.get("/tools").headers["X-Agent-Tool-Results"]
    assert refused(words(client, 1)) == (403, "TOOL_FORBIDDEN")
    assert words(shipper, 4).json() == {"text": "Ship b's order 25?", "objection": None}
    assert words(shipper, 0).json() == {"text": "There is no order 0.", "objection": "refuse"}
    assert words(shipper, -1).json()["text"] == "local.send failed with an error on the server."
    assert "Invalid arguments" in words(shipper, "x").json()["text"]
