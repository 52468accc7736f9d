"""`[search]` in `pywidget chat`."""

import json

from support.manual import example
from support.model import Call
from support.terminal import tool_results


def test_the_site_is_searched_and_read_without_a_build(chat, model):
    chat.write("pywidget.toml", example("site-search", "[search]"))
    page = '<div class="document"><h1>Backups</h1><h2 id="keep">Keeping</h2>Thirty days.</div>'
    chat.write("site/guide/index.html", page)
    chat.write("site/blog/index.html", page)
    model.will(
        [Call("site.search", {"query": "backup"}), Call("site.read", {"url": "guide/"})], "30"
    )
    assert chat.run("How long?").stdout.strip() == "30"
    section = {"url": "/guide/#keep", "headings": "Backups > Keeping", "text": "Thirty days."}
    assert list(map(json.loads, tool_results(model))) == [{"sections": [section]}] * 2


def test_the_model_is_told_when_the_site_has_not_been_built(chat, model):
    chat.write("pywidget.toml", '[search]\nsite = "site"')
    model.will(Call("site.search", {"query": "backup"}), "Sorry.")
    assert chat.run("How long?").returncode == 0
    assert "Build the site first" in tool_results(model)[0]
