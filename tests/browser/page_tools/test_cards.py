"""A card says enough to decide on, and afterwards what came of it."""

import pytest
from playwright.sync_api import expect
from support.manual import example
from support.model import Call
from support.outline import click, fill, follow, locate
from support.page_tasks import show_scene
from support.widget import BUNDLES, Widget

from .test_other_pages import states

CARDS = """<h1>Shop</h1><div><div><b>Kettle</b><div>£20 <button>Buy</button></div></div>
<div id="card" data-id="2"><div><button onclick="log.push(1)">Buy</button></div><p id="what">Toaster
</p><input type="hidden" name="product_id" value="2"></div></div>"""
PANE = """<h2>Invoices</h2><section><h3 id="what">Invoice 17</h3><p id="who">Ada</p>
<div><button onclick="log.push(1)">Buy</button></div></section>"""
DAY = """<form onsubmit="log.push(1); return false"><h2>About you</h2>
<label>Birthday <input value="01/01/2000" onblur="value = '19/12/2026'"></label>
<button>Save</button></form>"""


def buy_the_last(model):
    def task():
        outline = yield Call("page.read")
        number = int(outline.rpartition(" button Buy")[0].rpartition("[")[2])
        yield (yield Call("page.click", {"ref": number})).splitlines()[0]

    follow(model, task())


def test_a_field_is_named_with_its_group_and_its_old_value(beside, model):
    def task():
        outline = yield Call("page.read")
        town = locate(outline, "Town", "Delivery")
        yield Call("page.fill", {"fields": [{"ref": town, "value": "Leeds"}]})
        yield "Set."

    group = '<fieldset><legend>{}</legend><label>Town <input value="York"></label></fieldset>'
    widget = beside(group.format("Billing") + group.format("Delivery"))
    follow(model, task())
    widget.send("Deliver to Leeds")
    words = "DeliverySet the field Town to LeedsBefore: York"
    # The style sheet draws the quotation marks.
    manual = example("page-tools", "Before: York").translate(str.maketrans("", "", "“”\n"))
    manual = manual.replace("?", "? ")
    expect(widget.part("approval")).to_contain_text(manual)
    widget.until_turn_ends(widget.button("Approve").click)
    expect(widget.part("tool-output")).to_have_text(words)
    expect(widget.part("tool-call-block").last.locator("summary")).not_to_contain_text("ref")


@pytest.mark.parametrize(
    ("markup", "words", "change"),
    [
        (CARDS, "ShopClick the button BuyNext to: Toaster", "what.textContent = 'Oven'"),
        (CARDS, "Toaster", "card.dataset.id = 3"),
        (CARDS, "Toaster", "card.lastChild.value = 3"),
        (PANE, "Invoice 17Click the button BuyNext to: Ada", "what.textContent = 'Invoice 18'"),
        (PANE, "Ada", "who.textContent = 'Bo'"),
    ],
    ids=["text", "attribute", "hidden input", "heading", "pane"],
)
def test_a_record_is_named_and_must_stay_the_same(tools, beside, model, markup, words, change):
    widget = beside(markup)
    buy_the_last(model)
    widget.send("Buy it")
    expect(widget.part("approval")).to_contain_text(words)
    tools.page.evaluate(change)
    widget.until_turn_ends(widget.button("Approve").click)
    expect(widget.texts.last).to_contain_text("so nothing was done")
    assert tools.log == []


def test_a_countdown_does_not_make_a_record_another(tools, beside, model):
    widget = beside(PANE.replace("Ada", "Held for 4:59"))
    buy_the_last(model)
    widget.send("Buy it")
    expect(widget.part("approval")).to_contain_text("4:59")
    tools.page.evaluate("who.textContent = 'Held for 4:57'")
    widget.until_turn_ends(widget.button("Approve").click)
    assert tools.log == [1]


def test_approve_comes_only_after_the_last_of_many_steps(beside, model):
    def task():
        yield fill((yield Call("page.read")), {f"textbox F{n}": n for n in range(30)})
        yield "Left."

    widget = beside("".join(f'<input aria-label="F{n}">' for n in range(30)))
    follow(model, task())
    widget.send("Fill it in")
    steps = widget.root.locator("dialog:modal").get_by_role("listitem")
    expect(steps.nth(15)).to_be_in_viewport()
    expect(steps.first).to_be_in_viewport()
    widget.button("Approve").scroll_into_view_if_needed()
    expect(steps.last).to_be_in_viewport()
    widget.until_turn_ends(widget.button("Reject").click)


def test_a_difference_is_shown_before_anything_is_submitted_and_after_a_reload(
    tab, site, agent_tag, model
):
    def task():
        form = yield Call("page.read")
        refusal = yield [fill(form, {"textbox Birthday": "1990-03-04"}), click(form, "button Save")]
        assert "Not run, because" in refusal
        yield click(form, "button Save")
        yield "Left."

    tab.goto(site.page(DAY + agent_tag() + BUNDLES))
    follow(model, task())
    (widget := Widget(tab)).send("Save my birthday")
    widget.button("Approve").click()
    expect(widget.part("approval")).to_contain_text("Birthday holds 19/12/2026, which is not what")
    widget.until_turn_ends(widget.button("Reject").click)
    widget.reload()
    expect(states(widget)).to_have_text(["Done", "Failed", "Not as approved", "Declined"])
    expect(widget.part("tool-output").first).to_contain_text(
        "Birthday to 1990-03-04Before: 01/01/2000The page holds 19/12/2026 instead."
    )
    assert model.faults == []
    widget.evaluate(
        "({controller: it}) => it.deleteConversation(it.getState().conversation.conversationId)"
    )
    assert "Birthday" not in tab.evaluate("JSON.stringify(sessionStorage)")


def test_a_cancelled_confirm_is_on_the_card(tools, beside, model):
    widget = beside("<button onclick=\"confirm('Really?')\">Buy</button>")
    buy_the_last(model)
    widget.send("Buy it")
    tools.page.once("dialog", lambda dialog: dialog.dismiss())
    widget.until_turn_ends(widget.button("Approve").click)
    expect(states(widget).last).to_have_text("Declined")
    expect(widget.part("tool-output")).to_contain_text("You cancelled when the page asked: Really?")


@pytest.mark.parametrize(("library", "width"), [("bootstrap", 375), ("mui", 1000)])
def test_the_visitor_can_answer_while_a_dialog_lies_over_the_chat(
    tab, site, agent_tag, model, library, width
):
    def task():
        dialog = yield click((yield Call("page.read")), "button Rename")
        name = yield "Which name?"
        yield fill(dialog, {"textbox New name": name})
        yield "Press Save if you agree."

    tab.set_viewport_size({"width": width, "height": 700})
    tab.goto(site.page(agent_tag() + BUNDLES))
    show_scene(tab, library, "modal")
    follow(model, task())
    (widget := Widget(tab)).send("Rename it")
    widget.button("Approve").click()
    expect(widget.part("reply")).to_contain_text("Which name?")
    widget.part("reply").get_by_role("textbox").click()
    tab.keyboard.type("final\n")
    widget.button("Approve").click()
    widget.button("Back to the page").click()
    with tab.expect_request("**/received") as sent:
        tab.get_by_role("button", name="Save").click()
    assert sent.value.post_data_json == {"name": "final"}
