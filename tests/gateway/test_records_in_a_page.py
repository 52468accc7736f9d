"""The widget on the gateway's records: what a save sends, and what another device gets."""

import json

import pytest
from playwright.sync_api import expect
from starlette.responses import HTMLResponse
from starlette.routing import Mount, Route, Router
from support.agent import sse
from support.gateway import serving_asgi
from support.model import Call
from support.widget import Widget

from pywidget import File, Table, tool
from pywidget.gateway import Provider, create_app

PAGE = """<!doctype html><html lang="en"><title>Shop</title><link rel="icon" href="data:,">
<script src="/ai/assets/patchbridge-agent.js"></script><patchbridge-agent></patchbridge-agent>"""
SIGNED = sse({"choices": [{"delta": {"reasoning_details": [{"signature": "s" * 500}]}}]}).encode()
KEYS = """async () => {
  const done = request => new Promise(resolve => request.onsuccess = () => resolve(request.result));
  const database = await done(indexedDB.open("pywidget"));
  return done(database.transaction("records").objectStore("records").getAllKeys());
}"""


@tool(read_only=True)
def report() -> list:
    """Show a table and a file."""
    return [Table("orders", [{"id": 1}, {"id": 2}]), File("raw.bin", bytes(range(256)))]


@pytest.fixture
def open_widget(browser, model, plain_build, tmp_path):
    """Each is on a device of its own."""
    gateway = create_app(
        user=lambda _: "alice",
        provider=Provider(model.url, "small"),
        tools=[report],
        assets=plain_build / "assets",
        folder=tmp_path,
    )
    pages = []

    def open_widget():
        pages.append(page := browser.new_page())
        page.goto(url)
        return Widget(page).until_idle()

    site = Router([Mount("/ai", gateway), Route("/", HTMLResponse(PAGE))])
    with serving_asgi(site, lifespan="off") as url:
        yield open_widget
        for page in pages:
            page.close()


def test_a_save_sends_only_what_is_new_and_the_browser_then_keeps_nothing(open_widget, model):
    widget, saved = open_widget(), {}

    def note(request):
        for entry in request.post_data_json["entries"] if "/records/" in request.url else ():
            saved[entry["id"]] = len(json.dumps(entry))

    widget.page.on("request", note)
    sizes = []
    for _ in range(12):
        saved.clear()
        model.will([SIGNED, "An answer"])
        widget.ask("A question")
        sizes.append(sum(saved.values()))
    assert len(saved) == 2
    assert 500 < sizes[-1] < sizes[1] + 50
    assert widget.page.evaluate(KEYS) == []


def test_another_device_has_the_versions_and_a_server_tools_outputs(open_widget, model):
    model.will(Call("local_report"), "Here.", "No report.")
    (first := open_widget()).ask("Report")
    first.until_turn_ends(first.button("Regenerate").click)
    (second := open_widget()).button("Previous version").click()
    expect(second.part("tool-output").get_by_role("row")).to_have_text(["id", "1", "2"])
    with second.page.expect_download() as download:
        second.button("Download raw.bin").click()
    assert download.value.path().read_bytes() == bytes(range(256))


def test_two_devices_that_write_give_two_versions(open_widget, model):
    model.will("A1", "Theirs", "Mine")
    (mine := open_widget()).ask("Q1")
    open_widget().ask("From the phone")
    mine.ask("From the desk")
    expect(mine.texts).to_have_text(["Q1", "A1", "From the desk", "Mine"])
    mine.button("Previous version").click()
    expect(mine.texts).to_have_text(["Q1", "A1", "From the phone", "Theirs"])
