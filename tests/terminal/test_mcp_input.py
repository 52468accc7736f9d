"""What an MCP server sends is outside input: too much of it, or the wrong thing, is contained."""

import asyncio
import json
from contextlib import aclosing
from itertools import chain, repeat

import pytest
from support import mcp_server
from support.agent import soon
from support.http import Response, serving
from support.terminal import wait_until

from pywidget import AgentError
from pywidget.hosts.cpython.mcp import McpClient
from pywidget.hosts.cpython.servers import HttpServer, StdioServer
from pywidget.tools import ToolCallContext

CONTEXT = ToolCallContext("t", None, "c")


def client_of(command, folder):
    return aclosing(McpClient("s", StdioServer(command[0], tuple(command[1:]), cwd=folder)))


@pytest.fixture
def offering(tmp_path):
    def start(*tools):
        listed = [{"name": "a", "inputSchema": {"type": "object"}} | each for each in tools]
        (tmp_path / "tools.json").write_text(json.dumps(listed))
        return client_of(mcp_server.command("by_hand"), tmp_path)

    return start


def giving(tools, text):
    result = json.dumps({"content": [{"type": "text", "text": text}]})
    return tools.invoke("mcp.s.a", {"result": result}, CONTEXT)


async def test_a_result_of_megabytes_arrives_and_one_past_the_limit_is_refused(tmp_path):
    async def check(client, problem):
        tools = await client.tools()
        result = await tools.invoke("mcp.s.text", {"size": 3_000_000}, CONTEXT)
        assert len(result.content) == 3_000_000
        with pytest.raises(AgentError, match=problem):
            await tools.invoke("mcp.s.text", {"size": 17_000_000}, CONTEXT)
        assert (await client.tools()).definitions

    async with client_of(mcp_server.command("stdio"), tmp_path) as client:
        await check(client, "limit of 16000000 bytes")
    with mcp_server.over_http() as url:
        server = HttpServer(url, {"Authorization": f"Bearer {mcp_server.TOKEN}"})
        async with aclosing(McpClient("s", server)) as client:
            await check(client, "16000000")


async def test_a_line_that_never_ends_is_refused(tmp_path):
    async with client_of(["cat", "/dev/zero"], tmp_path) as client:
        with pytest.raises(AgentError, match="limit of 16000000 bytes"):
            await client.tools()


@pytest.mark.parametrize(
    ("status", "kind"),
    [(200, "application/json"), (200, "text/event-stream"), (500, "text/event-stream")],
)
async def test_a_body_that_never_ends_is_refused(status, kind):
    def respond(request):
        return Response(status, chain([b"data: "], repeat(b"x" * 2**20)), {"Content-Type": kind})

    with serving(respond) as url:
        async with aclosing(McpClient("s", HttpServer(url))) as client:
            with pytest.raises(AgentError, match=r"16000000|status 500"):
                await client.tools()


async def test_only_the_end_of_a_long_log_is_kept(tmp_path):
    script = "head -c 50000000 /dev/zero | tr '\\0' x >&2; echo Last words >&2"
    async with client_of(["sh", "-c", script], tmp_path) as client:
        with pytest.raises(AgentError, match=r"\nx{1,2000}Last words$"):
            await client.tools()


@pytest.mark.parametrize(
    ("tools", "problem"),
    [
        ([{"name": f"t{number}"} for number in range(1001)], "more than 1000 tools"),
        ([{"inputSchema": {"type": "object", "maximum": float("inf")}}], "schema of mcp.s.a"),
        ([{"inputSchema": {"type": "object", "a": json.loads("[" * 70 + "]" * 70)}}], "nested"),
    ],
)
async def test_a_list_that_would_fail_every_request_is_refused(offering, tools, problem):
    async with offering(*tools) as client:
        with pytest.raises(AgentError, match=problem):
            await client.tools()


async def test_every_tool_gets_a_name_of_its_own_and_a_description(offering):
    names = ["查询", "删除", "a/b", "a_b", "x" * 200 + "1", "x" * 200 + "2"]
    async with offering(*({"name": name, "title": " "} for name in names)) as client:
        tools = (await client.tools()).definitions
    assert len({tool.name for tool in tools}) == 6
    assert tools[3].name == "mcp.s.a_b"
    assert all(tool.description.strip() and len(tool.name) <= 128 for tool in tools)


async def test_a_result_that_ends_in_half_an_emoji_arrives(offering):
    async with offering({}) as client:
        assert (await soon(giving(await client.tools(), "Hi \ud83d"))).content == "Hi \ud83d"


async def test_a_result_that_breaks_its_own_schema_leaves_the_outcome_open(offering):
    async with offering({"outputSchema": {"type": "object"}}) as client:
        with pytest.raises(AgentError, match="no usable answer") as caught:
            await giving(await client.tools(), "Shipped.")
    assert caught.value.unanswered


async def test_a_server_that_is_busy_with_a_call_is_not_ended_by_a_listing(offering, tmp_path):
    async with offering({"name": "block"}) as client:
        tools = await client.tools()
        call = asyncio.ensure_future(tools.invoke("mcp.s.block", {}, CONTEXT))
        await asyncio.to_thread(wait_until, (tmp_path / "waiting").exists)
        assert (await soon(client.tools())).definitions == tools.definitions
        assert not call.done()
        call.cancel()
