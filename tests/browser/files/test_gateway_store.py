"""Attached files with the gateway as the conversation's store."""

import sqlite3
from contextlib import closing

from playwright.sync_api import expect
from starlette.responses import HTMLResponse
from starlette.routing import Mount, Route, Router
from support.files import SALES, THE_TOTALS, TOTALS, file
from support.gateway import serving_asgi
from support.hosting import ELEMENT, SCRIPT

from pywidget.gateway import GatewayLimits, Provider, create_app

PAGE = f'<!doctype html><link rel="icon" href="data:,">{SCRIPT}{ELEMENT}'


def test_another_device_gets_the_files_and_this_one_keeps_what_did_not_fit(
    chat_at, browser, model, files_build, tmp_path
):
    def stored():
        with closing(sqlite3.connect(tmp_path / "gateway.db")) as database:
            return [size for [size] in database.execute("select size from pywidget_blobs")]

    gateway = create_app(
        user=lambda _: "alice",
        provider=Provider(model.url, "small"),
        assets=files_build / "assets",
        folder=tmp_path,
        database=f"sqlite:///{tmp_path}/gateway.db",
        limits=GatewayLimits(max_stored_bytes_per_user=200_000),
    )
    site = Router([Mount("/ai", gateway), Route("/", HTMLResponse(PAGE))])
    size = "import os\nos.path.getsize('long.txt')"
    with serving_asgi(site, lifespan="off") as url, browser.new_page() as phone:
        chat = chat_at(url)
        chat.attach(file("sales.csv", SALES), file("long.txt", "word " * 60_000))
        model.will("Seen.")
        chat.ask("Look")
        expect(chat.root.get_by_text("could not be saved")).to_be_visible()
        assert stored() == [len(SALES)]

        chat.reload()
        assert chat.run(size) == ["300000"]

        other = chat_at(url, phone)
        expect(other.part("file")).to_contain_text(["sales.csv", "long.txt"])
        [told] = other.run(TOTALS)
        assert "long.txt is not kept in this browser" in told
        assert told.endswith(THE_TOTALS)

        chat.delete("Look")
        assert (stored(), chat.stored_blobs()) == ([], [])
