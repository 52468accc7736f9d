"""The React example, built as its README says."""

import json
import shutil
import subprocess
import sys

import pytest
from playwright.sync_api import expect
from support.builds import REPOSITORY, build
from support.http import Gate, static_host
from support.model import Call
from support.widget import Widget


@pytest.fixture
def url(model, tmp_path):
    built = shutil.ignore_patterns("node_modules", "dist")
    project = shutil.copytree(REPOSITORY / "examples/react_site", tmp_path / "app", ignore=built)
    settings = project / "pywidget.toml"
    settings.write_text(settings.read_text().replace("http://localhost:11434/v1", model.url))
    for command in (["ci", "--ignore-scripts", "--no-audit", "--no-fund"], ["run", "build"]):
        subprocess.run(
            [sys.executable, "-m", "pywidget_builder.toolchain.npm", *command],
            cwd=project,
            check=True,
        )
    with static_host(build(project, project / "dist")) as url:
        yield url


def test_a_turn_a_draft_and_the_page_tool_survive_re_renders(page, model, url):
    def render_for(people):
        page.get_by_label("People").fill(str(people))
        expect(widget.part("title")).to_have_text(f"Cooking for {people}")

    model.will(
        Call("pancake_ingredients", {"people": 4}),
        lambda body: Call(
            next(name for tool in body["tools"] if "add_to" in (name := tool["function"]["name"])),
            {"items": [f"{json.loads(body['messages'][-1]['content'])['flour']} g flour"]},
        ),
        ["It is on ", gate := Gate(), "the list."],
        "You are welcome.",
    )
    page.goto(url)
    widget = Widget(page)
    render_for(4)
    widget.button("Add what I need for pancakes").click()
    expect(widget.button("Approve")).to_be_visible()
    render_for(5)
    widget.button("Approve").click()
    expect(page.get_by_role("list", name="Shopping list")).to_have_text("240 g flour")
    expect(widget.messages).to_contain_text("It is on")
    widget.input.fill("Thanks")
    render_for(6)
    widget.until_turn_ends(gate.open)
    expect(widget.texts.last).to_have_text("It is on the list.")
    expect(widget.input).to_have_value("Thanks")

    widget.until_turn_ends(lambda: widget.input.press("Enter"))
    last = model.requests[-1].json
    assert '{"people":"6","list":["240 g flour"]}' in last["messages"][-1]["content"]
    assert len(last["tools"]) == 2
