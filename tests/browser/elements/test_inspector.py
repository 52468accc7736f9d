"""The tool inspector."""

import pytest
from playwright.sync_api import expect
from support.http import Gate
from support.widget import Viewer, Widget, show

NAME = "patchbridge-agent-tool-inspector"


def tool(name, source="LOCAL", **fields):
    definition = {"name": name, "title": None, "description": f"The tool {name}."}
    return definition | {"source": source, "inputSchema": {}, "annotations": None} | fields


def listing(*tools, revision=1):
    return {"revision": revision, "tools": list(tools), "scope": "current-registry"}


@pytest.fixture
def inspector(stage):
    show(stage, f'<{NAME} style="height: 400px"></{NAME}>')
    return Viewer(stage, NAME)


def test_having_no_source_and_having_no_tools_read_differently(inspector):
    expect(inspector.part("empty")).to_have_text("Not connected to an agent.")
    inspector.bind("toolSource", listing())
    expect(inspector.part("empty")).to_have_text("The agent has no tools.")
    expect(inspector.part("panel")).to_have_attribute("aria-live", "polite")
    assert inspector.calls == ["refresh"]


def test_each_tool_shows_its_source_its_schema_and_whether_it_asks(inspector):
    schema = {"type": "object", "required": ["order"]}
    ship = tool("ship", "PYTHON", title="<b>Ship</b>", inputSchema=schema)
    stock = tool("stock", "FRONTEND_LOCAL", annotations={"readOnlyHint": True})
    inspector.bind("toolSource", listing(ship, stock, tool("new", "FUTURE"), revision=7))
    expect(inspector.part("header").locator('[part="meta"]')).to_have_text(
        "3 tools · revision 7 · registry"
    )
    expect(inspector.part("list").get_by_role("heading")).to_have_text(
        ["<b>Ship</b>", "stock", "new"]
    )
    expect(inspector.part("name")).to_have_text(["ship", "stock", "new"])
    expect(inspector.part("source")).to_have_text(["Python", "Page", "FUTURE"])
    expect(inspector.part("tool").first).to_have_attribute("data-source", "PYTHON")
    expect(inspector.part("tool").first).to_contain_text("The tool ship.")
    asking, silent, _ = inspector.part("schema").all()
    expect(silent).not_to_contain_text("needs approval")
    expect(asking.get_by_text('"required"')).to_be_hidden()
    asking.get_by_text("needs approval").click()
    expect(asking.get_by_text('"required"')).to_be_visible()


def test_the_filter_matches_every_word_in_name_title_description_or_source(inspector):
    ship = tool("ship", "PYTHON", title="Send a parcel")
    inspector.bind("toolSource", listing(ship, tool("stock", description="Parcels left.")))
    box = inspector.root.get_by_role("searchbox")
    for words, names in {"PARCEL": ["ship", "stock"], "python parcel": ["ship"], "x": []}.items():
        box.fill(words)
        expect(inspector.part("name")).to_have_text(names)
    expect(inspector.part("empty")).to_have_text("No tool matches the filter.")


def test_an_update_keeps_the_focus_the_scroll_and_the_open_schema(inspector):
    tools = [tool(f"tool_{number:02}") for number in range(20)]
    inspector.bind("toolSource", listing(*tools))
    inspector.root.get_by_role("searchbox").fill("tool")
    schema = inspector.part("tool").filter(has_text="tool_12").locator('[part="schema"]')
    schema.get_by_text("Input schema").click()
    place = schema.bounding_box()["y"]
    inspector.publish(listing(tool("tool_"), *tools, revision=2))
    expect(inspector.part("tool")).to_have_count(21)
    expect(schema).to_have_js_property("open", True)
    expect(schema.locator("summary")).to_be_focused()
    expect(inspector.root.get_by_role("searchbox")).to_have_value("tool")
    assert schema.bounding_box()["y"] == pytest.approx(place, abs=1)


def test_a_failed_refresh_shows_above_the_last_good_list_until_the_next_one(inspector):
    inspector.bind("toolSource", listing(tool("stock")), refusal="Catalogue is down.")
    expect(inspector.part("error")).to_contain_text("Catalogue is down.")
    expect(inspector.part("name")).to_have_text(["stock"])
    inspector.publish(listing(tool("stock"), revision=2))
    expect(inspector.part("error")).to_be_hidden()


def test_a_new_source_or_removal_lets_go_of_the_old_source(inspector):
    inspector.bind("toolSource", listing(tool("old")))
    inspector.evaluate("element => { element.old = element.stub }")
    inspector.bind("toolSource", listing(tool("new")))
    expect(inspector.part("name")).to_have_text(["new"])
    left = inspector.evaluate("""async element => {
        element.remove();
        await new Promise(resolve => setTimeout(resolve));
        return [element.old.listeners.size, element.stub.listeners.size, element.toolSource];
    }""")
    assert left == [0, 0, None]


def test_it_picks_up_a_source_that_was_set_before_its_script_loaded(site, open_tab):
    page = open_tab(site.page(f"<{NAME}></{NAME}>"))
    inspector = Viewer(page, NAME)
    inspector.bind("toolSource", listing(tool("stock")))
    page.add_script_tag(url=f"/ai/assets/{NAME}.js")
    expect(inspector.part("name")).to_have_text(["stock"])


def test_it_shows_a_widgets_registry_and_during_a_run_that_runs_tools(stage, markup, api):
    api.add_tool("stock", lambda: "4")
    show(stage, f"{markup()}<{NAME}></{NAME}>")
    widget, inspector = Widget(stage), Viewer(stage, NAME)
    inspector.evaluate("""element => {
        element.toolSource = element.previousSibling.controller.getToolInspectionSource();
    }""")
    expect(inspector.part("source")).to_have_text(["Server"])
    api.model.will(["One", gate := Gate()])
    widget.send("Go")
    expect(inspector.part("meta")).to_contain_text("this run")
    widget.add_tool("mark")
    expect(inspector.part("name")).to_have_text(["stock"])
    gate.open()
    expect(inspector.part("meta")).to_contain_text("registry")
    expect(inspector.part("source")).to_have_text(["Page", "Server"])
