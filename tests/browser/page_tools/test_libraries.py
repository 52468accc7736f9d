"""Real Bootstrap and MUI: what is closed is not read, and what is open is."""

import re

import pytest
from support.http import Response
from support.outline import content, ref
from support.sites import SITES, bundled
from support.widget import BUNDLES

from .conftest import Tools

BOOTSTRAP = SITES / "node_modules/bootstrap/dist"


@pytest.fixture(scope="module")
def pages(site):
    for path, kind, body in [
        ("/bootstrap.css", "css", (BOOTSTRAP / "css/bootstrap.min.css").read_bytes()),
        ("/bootstrap.js", "javascript", (BOOTSTRAP / "js/bootstrap.bundle.min.js").read_bytes()),
        ("/mui.js", "javascript", bundled("mui_parts.jsx")),
    ]:
        site.overrides[path] = Response(200, body, {"Content-Type": f"text/{kind}"})
    return {
        "Bootstrap": site.page((SITES / "bootstrap_parts.html").read_text() + BUNDLES),
        "MUI": site.page('<div id="app"></div><script src="/mui.js"></script>' + BUNDLES),
    }


def opened(outline):
    return re.findall(r"In the (\w+)", outline)


def open_and_close_overlays(tools, outline):
    for part in ("drawer", "dialog"):
        tools("click", ref=ref(outline, f"button Open {part}"))
        lines = content(tools("read"))
        assert lines[1:4] == [f"In the {part}", "(The rest of the page, under that:)", "Shop"]
        tools.page.mouse.click(5, 790)
        tools.page.get_by_text(f"In the {part}").wait_for(state="hidden")
        tools.page.locator("[class*=backdrop i]:visible").wait_for(state="hidden")
        assert opened(tools("read")) == []


def test_bootstrap(tab, pages):
    tab.goto(pages["Bootstrap"])
    tools = Tools(tab)
    outline = tools("read")
    assert content(outline) == [
        "Shop",
        "[button Open drawer] [button Open dialog]",
        "[button Open menu]",
        "[button Delivery]",
        "[tab One (selected)] [tab Two]",
        "First tab",
        "First slide",
        "[button Next]",
        "[checkbox Gift (checked)]",
        '[textbox City="Lyon"]',
        "[table (1 rows)]",
        "|Near|Far",
    ]
    open_and_close_overlays(tools, outline)
    for control in ("button Delivery", "tab Two", "button Next", "button Open menu"):
        tools("click", ref=ref(outline, control))
    after = tools("read")
    assert opened(after) == ["menu", "accordion", "tab", "carousel"]
    assert "First" not in after


def test_mui(tab, pages):
    tab.goto(pages["MUI"])
    tools = Tools(tab)
    outline = tools("read")
    assert opened(outline) == []
    for control in ("checkbox Gift", "switch Dark", "radio Post", "slider Volume", "tab Six"):
        assert ref(outline, control)
    assert 'textbox City="Lyon"' in outline
    assert 'combobox Size="Medium"' in outline
    open_and_close_overlays(tools, outline)
    for control in ("button Delivery", "tab Two", "button Open panel"):
        tools("click", ref=ref(outline, control))
    assert opened(tools("read")) == ["accordion", "tab", "panel"]
