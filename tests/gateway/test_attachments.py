"""A server tool's tables, images and files, on their way to the visitor."""

import asyncio
import json
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing

import pytest
from playwright.sync_api import expect
from starlette.responses import HTMLResponse
from starlette.routing import Mount, Route, Router
from support.gateway import serving_asgi
from support.hosting import ELEMENT, SCRIPT
from support.http import TIMEOUT_SECONDS
from support.model import Call
from support.widget import Widget

from pywidget import AgentError, File, Image, Table, fetch, progress, tool
from pywidget.hosts.cpython.transport import HttpTransport
from pywidget.limits import MAX_BLOB_BYTES
from pywidget.protocol.wire import Endpoint, HttpTools
from pywidget.tools import ToolCallContext

CHART = """<svg xmlns="http://www.w3.org/2000/svg" width="90" height="30">
<rect width="90" height="30" fill="teal"/></svg>"""
CALL = {"name": "local.export", "arguments": {}, "traceId": "t", "toolCallId": "c"}


@tool(read_only=True)
def report() -> list:
    """The orders."""
    progress("Counting")
    rows = ({"order": number, "note": "x" * 40} for number in range(2200))
    return [Table("orders", rows), Image("chart.svg", CHART, "A chart")]


@tool(read_only=True)
async def look_up() -> str:
    """Asks the site."""
    return (await fetch("/api")).text


@pytest.fixture
def export():
    @tool
    def export() -> File:
        """Close the books."""
        export.runs += 1
        return File("books.bin", bytes(range(250)) * 20_000)

    export.runs = 0
    return export


def call_with_card(client, name, *, call_id="c", on_show=lambda: None):
    """Through the widget's own client. Gives the result, the progress and the attachments."""
    reports, attachments = [], []

    def show(report, attached):
        reports.extend([report.text] if report else [])
        attachments.extend(attached)
        on_show()

    async def call():
        async with aclosing(HttpTransport()) as transport:
            tools = HttpTools(Endpoint(client.url, transport))
            await tools.list()
            return await tools.call(name, {}, ToolCallContext("t", None, call_id), show)

    # In a thread, since Playwright may have an event loop running in this one.
    with ThreadPoolExecutor() as pool:
        return pool.submit(asyncio.run, call()).result(), reports, attachments


def anyone(request):
    return "a"


def test_only_a_client_that_asks_gets_attachments(start, export):
    client = start(tools=[report, export, look_up], user=anyone)
    plain = client.call("local.report").json()
    assert set(plain) == {"toolCallId", "content", "isError"}
    assert '"total_rows":2200' in plain["content"]

    first = client.post("/tools/call", json=CALL | {"attachments": True}).content
    line, _, data = first.partition(b"\n")
    assert [each["name"] for each in json.loads(line)["attachments"]] == ["books.bin"]
    assert data == bytes(range(250)) * 20_000
    for route in ("/tools/call", "/tools/result"):
        assert client.post(route, json=CALL | {"attachments": True}).content == first
        assert set(client.post(route, json=CALL).json()) == set(plain)
    assert export.runs == 1
    assert "only from a page" in client.call("local.look_up").json()["content"]


def test_the_largest_result_arrives_and_a_repeat_says_that_its_files_are_gone(start):
    large = b"\n\xff" * (MAX_BLOB_BYTES // 2 - 1)

    @tool
    def archive() -> list:
        """Archive the year."""
        return [File("a", b"1"), File("empty", b""), File("b", large), File("c", b"2")]

    client = start(tools=[archive], user=anyone)
    first, _, files = call_with_card(client, "local.archive")
    assert [each.data for each in files] == [b"1", b"", large, b"2"]
    again, _, files = call_with_card(client, "local.archive")
    assert files == []
    assert "The user has not received them" in again.content.removeprefix(first.content)


def test_progress_arrives_while_the_tool_runs_and_a_later_failure_is_still_reported(start):
    heard = threading.Semaphore(0)

    @tool
    def close() -> None:
        """Close the year."""
        for step in ("Adding", "Signing"):
            progress(step)
            assert heard.acquire(timeout=TIMEOUT_SECONDS)
        if closed:
            raise RuntimeError("secret")
        closed.append(True)

    closed, client = [], start(tools=[close], user=anyone)
    result, reports, _ = call_with_card(client, "local.close", on_show=heard.release)
    assert (result.is_error, reports) == (False, ["Adding", "Signing"])
    with pytest.raises(AgentError, match="failed with an error on the server") as failure:
        call_with_card(client, "local.close", call_id="d", on_show=heard.release)
    assert (failure.value.code, failure.value.status) == ("TOOL_OUTCOME_UNKNOWN", 502)


@pytest.mark.parametrize("is_async", [False, True])
def test_read_only_calls_overlap_and_each_has_its_own_outputs(start, is_async):
    in_threads, in_loop = threading.Barrier(5, timeout=TIMEOUT_SECONDS), asyncio.Barrier(5)

    def plain() -> File:
        """Wait for the others."""
        return File("n", str(in_threads.wait()))

    async def waiting() -> File:
        """Wait for the others."""
        return File("n", str(await in_loop.wait()))

    meet = tool(name="meet", read_only=True)(waiting if is_async else plain)
    client = start(tools=[meet], user=anyone)
    with ThreadPoolExecutor(5) as pool:
        calls = pool.map(lambda _: call_with_card(client, "local.meet"), range(5))
    assert sorted(int(file.data) for _, _, [file] in calls) == [0, 1, 2, 3, 4]


def test_the_visitor_gets_them_also_from_a_write_whose_answer_was_lost(
    start, model, page, plain_build, export
):
    def downloaded(name):
        with page.expect_download() as download:
            widget.button(f"Download {name}").click()
        return download.value.path().read_bytes()

    def lose_the_answer(route):
        route.fetch()
        route.abort()

    options = {"user": lambda _: "a", "assets": plain_build / "assets"}
    gateway = start(tools=[report, export], **options).gateway
    site = Router([Mount("/ai", gateway), Route("/", HTMLResponse(SCRIPT + ELEMENT))])
    model.will(Call("local.report"), "There.", Call("local.export"), "Closed.")
    with serving_asgi(site) as url:
        page.goto(url)
        widget = Widget(page).until_idle()
        widget.ask("Report")
        shown = widget.part("tool-output")
        expect(shown.get_by_role("row")).to_have_count(51)
        expect(shown.first).to_contain_text("1–50 of 2,200")
        expect(shown.get_by_role("img", name="A chart")).to_have_js_property("naturalWidth", 90)
        assert len(downloaded("orders.csv").splitlines()) == 2201
        assert "orders.csv, 2200 rows" in model.requests[1].json["messages"][-1]["content"]

        page.route("**/tools/call", lose_the_answer)
        widget.send("Close the books")
        widget.until_turn_ends(widget.button("Approve").click)
        assert (downloaded("books.bin"), export.runs) == (bytes(range(250)) * 20_000, 1)
