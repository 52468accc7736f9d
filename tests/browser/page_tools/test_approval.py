"""Page tools in a turn: the card, the highlight, and whole tasks."""

import json
import re

import pytest
from playwright.sync_api import expect
from support.http import Response
from support.model import Call
from support.outline import click, fill, follow, ref
from support.sites import react_form, stock_row, stock_table
from support.widget import Widget, tag

ROWS = """<table><tr><td id="who">Ada<td><button id="target" onclick="log.push(1)">Delete</button>
<td><input id="box" type="checkbox" aria-label="Keep"><td><a id="link" href="#a">Open</a></table>"""


def click_on(model, control):
    def task():
        result = yield click((yield Call("page.read")), control)
        yield result.splitlines()[0]

    follow(model, task())


def test_nothing_of_the_page_tools_is_offered_or_fetched_unless_asked_for(page, site, model):
    site.paths.clear()
    script = '<script src="/ai/assets/patchbridge-agent.js"></script>'
    page.goto(site.page(script + tag(model_url=model.url, model="small")))
    model.will("No.", "Yes.")
    (widget := Widget(page)).ask("Can you see the page?")
    assert [path for path in site.paths if "/runtime/page" in path] == []
    widget.set("page-tools", "")
    widget.until_idle().ask("And now?")
    without, with_them = (request.json.get("tools", []) for request in model.requests)
    assert without == []
    names = "click fill navigate press read scroll select"
    assert [each["function"]["name"].split("_")[1] for each in with_them] == names.split()


@pytest.mark.parametrize(("answer", "clicks"), [("Approve", [1]), ("Reject", [])])
def test_the_card_names_the_control_and_the_page_highlights_it(
    tools, beside, model, answer, clicks
):
    widget = beside(ROWS)
    click_on(model, "button Delete")
    widget.send("Delete Ada")
    expect(widget.part("approval").get_by_role("listitem")).to_have_text(
        "Click the button DeleteNext to: Ada Open"
    )
    expect(widget.part("approval").get_by_role("button")).to_have_text(
        ["Approve", "Reject", "Reject with a reason"]
    )
    expect(tools.page.locator("#target")).to_have_css("outline-color", "rgb(232, 89, 12)")
    assert tools.log == []
    widget.until_turn_ends(widget.button(answer).click)
    expect(tools.page.locator("#target")).not_to_have_css("outline-color", "rgb(232, 89, 12)")
    assert tools.log == clicks


def test_stopping_takes_the_highlight_away(tools, beside, model):
    widget = beside(ROWS, lang="zh")
    click_on(model, "button Delete")
    widget.send("删除")
    expect(widget.part("approval")).to_contain_text("点击按钮 Delete")
    widget.until_turn_ends(widget.button("停止").click)
    expect(tools.page.locator("#target")).to_have_css("outline-style", "none")
    assert tools.log == []


@pytest.mark.parametrize(
    ("control", "change"),
    [
        ("button Delete", "who.textContent = 'Bo'"),
        ("button Delete", "target.textContent = 'Delete all'"),
        ("button Delete", "target.replaceWith(target.cloneNode(true))"),
        ("checkbox Keep", "box.checked = true"),
        ("link Open", "link.href = '#b'"),
    ],
)
def test_an_action_does_not_run_if_its_target_changed_after_the_card_was_shown(
    tools, beside, model, control, change
):
    widget = beside(ROWS, "document.querySelector('table').onclick = () => log.push('click')")
    click_on(model, control)
    widget.send("Do it")
    expect(widget.button("Approve")).to_be_visible()
    tools.page.evaluate(change)
    widget.until_turn_ends(widget.button("Approve").click)
    expect(widget.texts.last).to_contain_text("so nothing was done")
    assert tools.log == []


def test_nobody_is_asked_about_an_action_that_cannot_run(beside, model):
    widget = beside("<button disabled>Pay</button>")
    click_on(model, "button Pay")
    widget.ask("Pay")
    expect(widget.texts.last).to_contain_text("is disabled")


def test_the_card_says_when_a_form_goes_to_another_site(beside, model):
    widget = beside(
        '<form action="https://pay.test/x"><input name="action"><button>Pay</button></form>'
    )
    click_on(model, "button Pay")
    widget.send("Pay")
    expect(widget.part("approval")).to_contain_text("sent to another site: pay.test")
    widget.until_turn_ends(widget.button("Reject").click)


@pytest.mark.parametrize(
    ("markup", "script", "mode"),
    [
        ("<dialog>{}</dialog>", "document.querySelector('dialog').showModal()", "popup"),
        ("{}<p style='height: 3000px'></p>", "", "inline"),
    ],
    ids=["behind a modal dialog", "scrolled out of sight"],
)
def test_the_card_comes_forward_when_the_chat_is_out_of_reach(
    tools, beside, model, markup, script, mode
):
    widget = beside(markup.format(ROWS), script, mode=mode)
    click_on(model, "button Delete")
    widget.evaluate("element => void element.controller.sendMessage('Delete')")
    expect(widget.root.locator("dialog:modal")).to_be_in_viewport()
    expect(tools.page.locator("#target")).to_be_in_viewport()
    widget.until_turn_ends(widget.button("Approve").click)
    assert tools.log == [1]


def test_the_keyboard_reaches_the_card_after_an_action_has_trapped_the_focus(tools, beside, model):
    widget = beside(
        """<button onclick="trap.hidden = false; trap.focus()">Edit</button>
        <button id="trap" hidden onclick="log.push(1)">Save</button>""",
        """document.onkeydown = ({key}) => trap.hidden || key !== "Tab" """,
    )

    def task():
        opened = yield click((yield Call("page.read")), "button Edit")
        yield click(opened, "button Save")
        yield "Saved."

    follow(model, task())
    widget.send("Save it")
    widget.button("Approve").press("Enter")
    expect(widget.root.locator("dialog:modal")).to_be_focused()
    for key in ("Tab", "Enter"):
        tools.page.keyboard.press(key)
    expect(widget.texts.last).to_have_text("Saved.")
    tools.page.evaluate("document.onkeydown = null")
    assert tools.log == [1]


def test_on_a_phone_the_chat_gives_way_to_the_highlighted_control(tools, beside, model, request):
    size = tools.page.viewport_size
    request.addfinalizer(lambda: tools.page.set_viewport_size(size))
    tools.page.set_viewport_size({"width": 375, "height": 660})
    widget = beside(f"<div style='padding: 900px 0'>{ROWS}</div>")
    click_on(model, "button Delete")
    widget.send("Delete Ada")
    expect(widget.part("panel")).to_be_hidden()
    target, card = tools.page.locator("#target"), widget.part("approval")
    assert 0 < target.bounding_box()["y"] < card.bounding_box()["y"] - 30
    widget.until_turn_ends(widget.button("Approve").click)
    expect(widget.part("panel")).to_be_visible()
    assert tools.log == [1]


def test_approving_does_not_close_the_pages_open_menu(tools, beside, model):
    widget = beside(
        """<button id="opener" onclick="menu.hidden = false" onblur="menu.hidden = true">
        More</button>
        <p id="menu" hidden><b role="menuitem" onmousedown="log.push(1)">Archive</b></p>""",
        """document.body.onmousedown = ({target}) => { menu.hidden ||= target !== opener }""",
    )

    def task():
        menu = yield click((yield Call("page.read")), "button More")
        yield click(menu, "menuitem Archive")
        yield "Archived."

    follow(model, task())
    widget.send("Archive it")
    widget.button("Approve").click()
    expect(widget.part("approval")).to_contain_text("the menu item Archive")
    widget.until_turn_ends(widget.button("Approve").click)
    tools.page.evaluate("document.body.onmousedown = null")
    assert tools.log == [1]


def test_a_model_books_through_a_controlled_react_form(tools, beside, site, model):
    def task():
        form = yield Call("page.read")
        values = {"textbox Full name": "Ada", "textbox Email": "ada@example.org"}
        values |= {"combobox Country": "Japan", "date Day": "2030-05-17", "spinbutton Seats": 2}
        values |= {"radio Vegetarian": True, "textbox Notes": "Two\nlines"}
        changed = yield fill(form, values | {"checkbox I accept the terms": True})
        yield Call("page.select", {"ref": ref(changed, "combobox City"), "options": ["Osaka"]})
        booked = yield click(changed, "button Book")
        yield re.search(r"reference is (\S+)\.", booked)[1]

    bookings = []
    site.overrides["/bookings"] = lambda r: bookings.append(r.json) or Response(200, b"K-7")
    widget = beside('<div id="app"></div>')
    tools.page.add_script_tag(content=react_form().decode())
    follow(model, task())
    widget.send("Book two seats in Osaka")
    for step in ("Set the field Full name to Ada", "Choose Osaka in the list City", "button Book"):
        expect(widget.part("approval")).to_contain_text(step)
        widget.button("Approve").click()
    expect(widget.texts.last).to_have_text("K-7")
    [booking] = bookings
    assert booking == {
        **{"name": "Ada", "email": "ada@example.org", "country": "Japan", "city": "Osaka"},
        **{"day": "2030-05-17", "seats": "2", "notes": "Two\nlines"},
        **{"meal": "Vegetarian", "terms": True},
    }


def test_a_model_looks_up_one_of_5000_rows_in_bounded_output(beside, model):
    def task():
        first = yield Call("page.read")
        assert "(5001 rows)" in first
        head, row = (yield Call("page.read", {"find": "P-04711"})).splitlines()[-2:]
        yield dict(zip(head.split("|"), row.split("|"), strict=True))["In stock"]

    widget = beside(stock_table(5000))
    follow(model, task())
    widget.ask("How many of P-04711 are left?")
    expect(widget.texts.last).to_have_text(stock_row(4711)[3])
    results = [m["content"] for m in model.requests[-1].json["messages"] if m["role"] == "tool"]
    assert len(json.dumps(results)) < 7000
