"""The popup and the sidebar."""

import pytest
from playwright.sync_api import expect
from support.widget import Widget, show, take_errors

SCRIPT = '<script src="/ai/assets/patchbridge-agent.js"></script>'


def test_a_popup_fetches_nothing_before_interest_and_stays_open_after_a_link(
    site, open_tab, markup, api
):
    page = SCRIPT + markup(mode="popup")
    api.model.will(f"[Next]({site.page(page, '/app/next')})")
    widget = Widget(open_tab(site.page(page)))
    expect(widget.part("launcher")).to_be_visible()
    widget.page.wait_for_load_state("networkidle")
    fetched = widget.page.evaluate("performance.getEntriesByType('resource').map(e => e.name)")
    assert [url for url in fetched if "/runtime/" in url] == widget.page.workers == api.log == []
    with widget.page.expect_worker():
        widget.part("launcher").hover()
    widget.part("launcher").click()
    widget.ask("Where?")
    widget.root.get_by_role("link").click()
    widget.page.wait_for_url("**/app/next")
    expect(widget.texts.first).to_be_visible()
    expect(widget.input).not_to_be_focused()
    widget.button("Close").click()
    widget.page.reload()
    expect(widget.part("launcher")).to_be_visible()


@pytest.mark.parametrize("mode", ["popup", "sidebar"])
def test_focus_goes_in_on_opening_and_back_to_the_opener_on_escape(stage, markup, mode):
    show(stage, f"<button>Help</button>{markup(mode=mode)}")
    widget = Widget(stage)
    widget.evaluate("""element => {
        element.heard = [];
        const hear = ({detail}) => element.heard.push(detail.open);
        element.addEventListener("patchbridge-agent-toggle", hear);
        element.previousSibling.onclick = () => { element.open = true };
    }""")
    for opener in (widget.part("launcher"), stage.get_by_role("button", name="Help")):
        opener.press("Enter")
        expect(widget.input).to_be_focused()
        stage.keyboard.press("Escape")
        expect(widget.part("panel")).to_be_hidden()
        expect(opener).to_be_focused()
    assert widget.evaluate("element => element.heard") == [True, False] * 2


@pytest.mark.parametrize(("direction", "x"), [("ltr", 580), ("rtl", 0)])
def test_a_sidebar_fills_the_height_at_the_end_of_the_line(mount, direction, x):
    box = mount(mode="sidebar", open="", dir=direction).root.bounding_box()
    assert box == {"x": x, "y": 0, "width": 420, "height": 800}


def test_opening_a_popup_keeps_a_turn_that_the_page_began(stage, markup, api):
    api.model.will("Here")
    show(stage, markup(mode="popup"))
    widget = Widget(stage)
    widget.evaluate("element => { element.controller.sendMessage('Hi'); element.open = true }")
    expect(widget.texts).to_have_text(["Hi", "Here"])


def test_an_unknown_mode_is_named(stage, markup):
    show(stage, markup(mode="floating"))
    assert take_errors(stage) == ['mode is "floating"; use inline or popup or sidebar.']
