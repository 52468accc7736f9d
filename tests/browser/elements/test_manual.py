"""The manual's examples of the elements, as they are written."""

import re
from uuid import uuid4

import pytest
from playwright.sync_api import expect
from support.manual import example
from support.model import Call
from support.widget import Element, Widget, show


@pytest.fixture
def ours(api):
    """Gives an example's element this test's endpoint and a storage scope of its own."""
    own = f'<patchbridge-agent endpoint="{api.path}" storage-key="{uuid4().hex}"'
    return lambda markup: re.sub(r"<patchbridge-agent(?=[ >])", own, markup)


@pytest.fixture
def paste(stage, ours):
    """Shows an example on the shared page, which must have loaded the scripts that it names."""

    def paste(markup):
        show(stage, ours(markup))
        assert stage.evaluate(
            "[...document.scripts].every(({src}) => performance.getEntriesByName(src).length)"
        )
        return Widget(stage)

    return paste


def test_a_button_opens_the_popup_whose_suggestions_ask(paste, stage, api):
    api.model.will("On its way.")
    widget = paste(example("embedding", "Ask us"))
    stage.get_by_role("button", name="Ask us").click()
    widget.until_turn_ends(widget.button("Where is my order?").click)
    expect(widget.texts).to_have_text(["Where is my order?", "On its way."])


def test_the_embed_for_a_gateway_answers_and_takes_the_texts_and_the_theme(paste, stage, api):
    api.model.will("Hello.")
    style = example("embedding", "::part(header)")
    widget = paste(example("gateway", "<script") + f"<style>{style}</style>").until_idle()
    widget.ask("Hi")
    expect(widget.texts.last).to_have_text("Hello.")
    expect(widget.part("header")).to_have_css("padding", "16px")
    expect(widget.part("send-button")).to_have_css("background-color", "rgb(15, 118, 110)")
    widget.evaluate("agent => {" + example("embedding", "agent.texts") + "}")
    expect(widget.button("Envoyer")).to_be_visible()
    expect(widget.button("Options de Hi")).to_be_attached()


def test_the_embed_for_public_mode_sends_the_server_no_conversation(paste, api):
    api.model.will("Hello.")
    widget = paste(example("gateway", "history=", {"https://ai.example.com": api.path}))
    widget.until_idle().ask("Hi")
    expect(widget.conversations).to_have_count(1)
    assert api.requests("POST /conversations") == []


def test_the_embed_with_page_tools_reads_the_page(paste, api):
    api.model.will(Call("page.read"), "A workshop.")
    widget = paste("<h1>Book a workshop</h1>" + example("page-tools", "<script"))
    widget.part("launcher").click()
    widget.until_idle().ask("What is this?")
    expect(widget.part("tool-result-block")).to_contain_text("# Book a workshop")


def test_the_inspector_and_the_trace_follow_the_widget(open_tab, site, ours, api):
    api.add_tool("local.alarms", lambda: "pump-7", readOnlyHint=True)
    api.model.will(Call("local.alarms"), "Pump 7.")
    tab = open_tab(site.page(ours(example("embedding", "toolSource")), "/ai/manual"))
    Widget(tab).until_idle().ask("Any alarms?")
    inspector = Element(tab, "patchbridge-agent-tool-inspector")
    expect(inspector.part("tool")).to_contain_text("local.alarms")
    expect(Element(tab, "patchbridge-agent-call-trace").part("trace")).to_contain_text("alarms")


def test_a_fixed_bar_makes_room_for_the_sidebar(paste, stage):
    paste("<nav>Shop</nav>" + example("embedding", "pushed-width")).part("launcher").click()
    expect(stage.locator("body > nav")).to_have_css("width", "580px")


def test_the_slots_replace_the_heading_and_the_greeting_and_add_a_footer(paste, stage, api):
    api.model.will("Hello.")
    widget = paste(example("embedding", "Acme")).until_idle()
    for slot in ("header", "welcome", "footer"):
        expect(stage.locator(f"[slot={slot}]")).to_be_visible()
    expect(widget.part("welcome").locator("svg")).to_be_hidden()
    widget.ask("Hi")
    expect(stage.locator("[slot=welcome]")).to_be_hidden()
    assert stage.locator("[slot=footer]").bounding_box()["y"] > widget.input.bounding_box()["y"]
