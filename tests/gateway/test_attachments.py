"""A server tool's tables, images and files, on their way to the visitor."""

import pytest
from playwright.sync_api import expect
from starlette.responses import HTMLResponse
from starlette.routing import Mount, Route, Router
from support.gateway import serving_asgi
from support.hosting import ELEMENT, SCRIPT
from support.model import Call
from support.widget import Widget

from pywidget import File, Image, Table, fetch, progress, tool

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


def test_only_a_client_that_asks_gets_a_fourth_key(start, export):
    client = start(tools=[report, export, look_up])
    plain = client.call("local.report").json()
    assert set(plain) == {"toolCallId", "content", "isError"}
    assert '"total_rows":2200' in plain["content"]

    first = client.post("/tools/call", json=CALL | {"attachments": True}).json()
    assert [each["name"] for each in first["attachments"]] == ["books.bin"]
    for route in ("/tools/call", "/tools/result"):
        assert client.post(route, json=CALL | {"attachments": True}).json() == first
        assert set(client.post(route, json=CALL).json()) == set(plain)
    assert export.runs == 1
    assert "only from a page" in client.call("local.look_up").json()["content"]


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
        expect(shown.get_by_role("row")).to_have_count(201)
        expect(shown.get_by_role("img", name="A chart")).to_have_js_property("naturalWidth", 90)
        assert len(downloaded("orders.csv").splitlines()) == 2201
        assert "orders.csv, 2200 rows" in model.requests[1].json["messages"][-1]["content"]

        page.route("**/tools/call", lose_the_answer)
        widget.send("Close the books")
        widget.until_turn_ends(widget.button("Approve").click)
        assert (downloaded("books.bin"), export.runs) == (bytes(range(250)) * 20_000, 1)
