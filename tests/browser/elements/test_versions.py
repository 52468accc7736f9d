"""Versions of questions and answers, and tabs that follow each other."""

import pytest
from playwright.sync_api import expect
from support.http import Gate
from support.model import Call
from support.widget import Widget

HISTORIES = pytest.mark.parametrize(
    "history", [{}, {"history": "local"}], ids=["server", "browser"]
)


def edit(widget, text):
    widget.button("Edit").first.click()
    editor = widget.root.get_by_role("textbox", name="Your message", exact=True)
    editor.fill(text)
    widget.until_turn_ends(lambda: editor.press("Enter"))


@HISTORIES
def test_arrows_lead_to_every_version_by_keyboard_and_after_a_reload(visit, api, history):
    api.model.will("A1", "A2", "B1")
    (widget := visit(**history)).ask("First")
    widget.until_turn_ends(widget.button("Regenerate").click)
    expect(widget.part("versions")).to_have_text(["2/2"])
    edit(widget, "Second")
    widget.reload()
    expect(widget.texts).to_have_text(["Second", "B1"])
    widget.button("Previous version").press("Enter")
    expect(widget.texts).to_have_text(["First", "A2"])
    expect(widget.part("versions")).to_have_text(["1/2", "2/2"])
    expect(widget.button("Previous version").first).to_be_focused()
    widget.button("Previous version").last.click()
    expect(widget.texts).to_have_text(["First", "A1"])


def test_a_write_of_an_old_version_is_shown_and_told_to_the_model(widget, api):
    widget.add_tool("refund", "() => 'Refund 42'", requireConfirmation=False)
    api.model.will(Call("refund", {"order": 7}), "Refunded.", "Noted.")
    widget.ask("Refund order 7")
    edit(widget, "Refund order 8")
    expect(widget.texts).to_have_text(["Refund order 8", "Noted."])
    widget.part("reminder").click()
    expect(widget.part("reminder")).to_contain_text('refund({"order": 7}) → done: "Refund 42"')
    assert "Refund 42" in str(api.model.requests[-1].json)


@HISTORIES
def test_a_tab_follows_an_answer_and_a_write_of_another_as_they_happen(mount, visit, api, history):
    api.model.will("A1", ["So far", writing := Gate(), Call("ship")], "Shipped.")
    (follower := mount(**history)).ask("Q1")
    leader = visit(**history)
    leader.add_tool("ship", "() => new Promise(resolve => window.finish = resolve)")
    leader.send("Ship it")
    expect(follower.texts).to_have_text(["Q1", "A1", "Ship it", "So far"])
    expect(follower.root.get_by_text("Answering in another tab")).to_be_visible()
    expect(follower.button("Continue")).to_have_count(0)
    writing.open()
    leader.button("Approve").click()
    state = follower.part("tool-call-block").locator(".state")
    expect(state).to_have_text("Running")
    leader.page.wait_for_function("!!window.finish")
    leader.page.evaluate("finish('ok')")
    expect(state).to_have_text("Done")
    expect(follower.texts.last).to_have_text("Shipped.")
    leader.evaluate("""({controller}) => controller.renameConversation(
        controller.getState().conversation.conversationId, "Renamed")""")
    expect(follower.conversations).to_contain_text(["Renamed"])


@HISTORIES
def test_back_shows_what_was_said_on_the_next_page_and_goes_on_from_there(visit, api, history):
    api.model.will("A1", "A2", "A3")
    page = (widget := visit(**history)).page
    widget.ask("Q1")
    page.evaluate("window.isTheFirstPage = true")
    page.goto(f"{page.url}?next")
    Widget(page).until_idle().ask("Q2")
    page.go_back(wait_until="commit")
    page.wait_for_function("window.isTheFirstPage")
    expect(widget.texts).to_have_text(["Q1", "A1", "Q2", "A2"])
    widget.until_idle().ask("Q3")
    expect(widget.texts).to_have_text(["Q1", "A1", "Q2", "A2", "Q3", "A3"])
    expect(widget.part("versions")).to_have_count(0)


@HISTORIES
def test_a_reload_keeps_what_had_been_read_of_a_long_answer(mount, visit, api, history):
    gates = [Gate() for _ in range(3)]
    api.model.will("A1", ["One", gates[0], " two", gates[1], " three", gates[2]])
    (witness := mount(**history)).ask("Q1")
    (widget := visit(**history)).send("Q2")
    for gate, text in zip(gates, ["One", "One two"], strict=False):
        expect(witness.texts.last).to_have_text(text)
        gate.open()
    # Another tab hears of a text only once it is stored.
    expect(witness.texts.last).to_have_text("One two three")
    widget.reload()
    expect(widget.texts.last).to_have_text("One two three")
    expect(widget.button("Continue")).to_be_visible()
