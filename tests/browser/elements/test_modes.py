"""The popup and the sidebar."""

import pytest
from playwright.sync_api import expect
from support.widget import Widget, show, take_errors

from .test_accessibility import assert_accessible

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


@pytest.mark.parametrize(("direction", "wider"), [("ltr", "ArrowLeft"), ("rtl", "ArrowRight")])
def test_a_sidebar_is_resized_pushes_the_page_and_remembers(
    site, open_tab, markup, direction, wider
):
    page = SCRIPT + "<main>" + markup(mode="sidebar", open="", push_page="") + "</main>"
    tab = open_tab(site.page(page, html=f'<html lang="en" dir="{direction}" style="width: 100%">'))
    widget = Widget(tab).until_idle()
    edge, html = widget.root.get_by_role("separator"), tab.locator("html")

    def expect_width(width):
        expect(widget.root).to_have_css("width", f"{width}px")
        expect(edge).to_have_attribute("aria-valuenow", str(width))
        expect(html).to_have_css("width", f"{1000 - width}px")
        assert html.bounding_box()["x"] == (width if direction == "rtl" else 0)

    expect_width(420)
    edge.hover()
    tab.mouse.down()
    tab.mouse.move(600 if direction == "rtl" else 400, 300)
    tab.mouse.up()
    tab.mouse.move(500, 300)
    expect_width(600)
    edge.press(wider)
    expect_width(620)
    widget.reload()
    expect_width(620)
    assert_accessible(tab)
    edge.press("End")
    expect(widget.root).to_have_css("width", "880px")
    expect(html).to_have_css("width", "1000px")
    edge.press("Home")
    expect_width(320)
    edge.dblclick()
    expect_width(420)


@pytest.mark.parametrize(
    "change",
    ["it.open = false", "it.remove()", "it.removeAttribute('push-page')", "it.hidden = true"],
)
def test_a_pushed_page_gets_its_room_back(mount, stage, change):
    widget = mount(mode="sidebar", open="", push_page="")
    expect(stage.locator("html")).to_have_css("--patchbridge-agent-pushed-width", "420px")
    widget.evaluate(f"it => {{ {change} }}")
    expect(stage.locator("html")).to_have_css("width", "1000px")
    assert stage.evaluate("document.adoptedStyleSheets.length") == 0


def test_an_enlarged_popup_stays_so_in_its_tab(visit):
    widget = visit(mode="popup", open="")
    widget.button("Enlarge").click()
    widget.reload()
    assert widget.root.bounding_box() == {"x": 20, "y": 20, "width": 960, "height": 760}
    widget.button("Close").click()
    assert widget.root.bounding_box()["width"] < 100
    widget.part("launcher").click()
    widget.button("Make smaller").click()
    expect(widget.root).to_have_css("width", "400px")


def test_a_field_in_a_slot_keeps_its_keys(stage, markup):
    field = "><input slot='footer' aria-label='Email'></"
    tag = markup().replace("></", field)
    show(stage, f"<main onkeydown='this.dataset.key = event.key'>{tag}</main>")
    stage.get_by_label("Email").press("a")
    Widget(stage).input.press("b")
    expect(stage.locator("main")).to_have_attribute("data-key", "a")
