"""A project's Python tools, running in their own worker."""

import re

import pytest
from playwright.sync_api import expect
from support.builds import A_TOOL, build
from support.model import Call
from support.static import ask, hosted, record_requests


@pytest.fixture(scope="module")
def toolkit_url(toolkit_build, tmp_path_factory):
    with hosted(toolkit_build, tmp_path_factory.mktemp("host")) as (url, folder):
        (folder / "bare.html").write_text(
            '<html lang="en"><link rel="icon" href="data:,">'
            '<script src="assets/patchbridge-agent.js"></script>'
        )
        yield url


@pytest.fixture
def chat(page, toolkit_url, model):
    page.goto(toolkit_url + "bare.html")
    page.evaluate(
        """(url) => {
          const agent = document.createElement("patchbridge-agent");
          agent.setAttribute("model-url", url);
          document.body.append(agent);
        }""",
        model.url,
    )
    return page


def results(page, model, *calls):
    """What the model is told after it makes these calls."""
    model.will(list(calls), answer := f"Answer {len(model.requests)}.")
    ask(page, "Go")
    expect(page.locator("[part=messages]").get_by_text(answer)).to_be_visible()
    expect(page.locator("patchbridge-agent [part=status]")).to_be_hidden()
    return [message["content"] for message in model.requests[-1].json["messages"][-len(calls) :]]


def test_tools_run_in_the_browser_and_their_faults_go_back_to_the_model(chat, model):
    found, platform, declined, crashed, invalid = results(
        chat,
        model,
        Call("stock", {"sku": "K-9"}),
        Call("platform"),
        Call("stock", {"sku": "Z-0"}),
        Call("crash"),
        Call("stock", {"sku": 9}),
    )
    assert (found, platform) == ("4", "emscripten 42 bfe2b4e6")
    assert declined == "Error: There is no SKU Z-0."
    assert re.fullmatch(
        r"Error: crash failed with KeyError: 'no such bin' \(\w+.py, line \d+\)", crashed
    )
    assert invalid == "Error: Invalid arguments for stock. arguments.sku: 9 is not of type 'string'"
    request = model.requests[0].json
    assert request["messages"][0] == {"role": "system", "content": "You help the warehouse team."}
    assert {
        "name": "stock",
        "description": "Units left for a SKU.",
        "parameters": {
            "type": "object",
            "properties": {"sku": {"type": "string"}},
            "required": ["sku"],
            "additionalProperties": False,
        },
    } in [tool["function"] for tool in request["tools"]]


def test_nulls_and_long_integers_cross_the_page_unchanged(chat, model):
    value = '{"note":null,"xs":[null],"id":9007199254740993,"text":"库存🙂"}'
    python = "{'note': None, 'xs': [None], 'id': 9007199254740993, 'text': '库存🙂'}"
    [echoed] = results(chat, model, Call("echo", f'{{"value":{value}}}'))
    assert echoed == f'{{"python":"{python}","json":{value}}}'


def test_a_tool_that_is_not_read_only_runs_exactly_what_was_approved(chat, model):
    order = 9007199254740993
    model.will([Call("ship", {"order": 1}), Call("ship", {"order": order})], "Shipped.")
    ask(chat, "Ship both")
    card = chat.get_by_role("group", name="Allow this action?")
    expect(card).to_contain_text("Ship an order")
    card.get_by_role("button", name="Reject", exact=True).click()
    expect(card.get_by_role("definition")).to_have_text([str(order)])
    card.get_by_role("button", name="Approve").click()
    expect(chat.locator("[part=messages]").get_by_text("Shipped.")).to_be_visible()
    assert model.requests[-1].json["messages"][-1]["content"] == f"[{order}]"


def test_stop_ends_a_tool_that_never_returns_and_the_next_message_works(chat, model):
    model.will(Call("spin"))
    with chat.expect_console_message(lambda message: message.text == "spinning"):
        ask(chat, "Spin")
    chat.get_by_role("button", name="Stop").click()
    expect(chat.locator("[part~=tool-result-block]")).to_contain_text("Outcome unknown")
    assert results(chat, model, Call("stock", {"sku": "K-9"})) == ["4"]


def test_the_tools_worker_waits_until_the_visitor_starts_to_chat(page, toolkit_url, model):
    urls = record_requests(page.context)
    page.goto(toolkit_url + "bare.html")
    start = "(url) => PatchBridgeAgent.createAgentController({provider: {url, model: 'm'}})"
    controller = page.evaluate_handle(start, model.url)
    assert [url for url in urls if "/runtime/" in url] == []
    controller.evaluate("(controller) => controller.initialize()")
    assert [url for url in urls if "/tools-" in url or "/validation-" in url] == []
    model.will("Hello.")
    with page.context.expect_event("request", lambda request: "/tools-" in request.url):
        controller.evaluate("(controller) => controller.sendMessage('Hi')")


def test_a_project_names_its_model_and_a_reload_picks_up_a_rebuild(page, model, tmp_path):
    project = tmp_path / "project"
    project.mkdir()
    (project / "pywidget.toml").write_text(
        'tools = ["tools.py"]\nrequirements = ["six"]\n'
        f'[model]\nurl = "{model.url}/"\nname = "mine"'
    )
    (project / "tools.py").write_text(A_TOOL)
    with hosted(build(project, tmp_path / "dist"), tmp_path / "host") as (url, folder):
        page.goto(url)
        assert results(page, model, Call("answer")) == ["42"]
        (project / "tools.py").write_text("import six" + A_TOOL.replace("42", "six.PY3 + 42"))
        build(project, folder)
        page.reload()
        assert results(page, model, Call("answer")) == ["43"]
    assert model.requests[0].json["model"] == "mine"


WITHOUT_REQUIREMENTS = """
from datetime import datetime
from typing import Annotated
from annotated_types import Interval, MaxLen
from pywidget import tool

type Hour = Annotated[int, Interval(ge=0, lt=24), "In UTC"]

@tool(read_only=True)
def in_tokyo(hours: Annotated[list[Hour], MaxLen(1)]) -> int:
    "The hour in Tokyo."
    from zoneinfo import ZoneInfo
    there = datetime.fromisoformat(f"2026-03-01T{hours[0]:02}Z").astimezone(ZoneInfo("Asia/Tokyo"))
    return there.hour
"""


def test_limits_and_time_zones_need_no_requirements(page, model, tmp_path):
    (tmp_path / "pywidget.toml").write_text(
        f'tools = ["tools.py"]\n[model]\nurl = "{model.url}"\nname = "mine"'
    )
    (tmp_path / "tools.py").write_text(WITHOUT_REQUIREMENTS)
    with hosted(build(tmp_path, tmp_path / "dist"), tmp_path / "host") as (url, _):
        page.goto(url)
        calls = (Call("in_tokyo", {"hours": hours}) for hours in ([1], [24], [1, 2]))
        hour, late, many = results(page, model, *calls)
    assert hour == "10"
    assert ("maximum of 24" in late, "is too long" in many) == (True, True)
    assert "In UTC" in str(model.requests[0].json["tools"])
