"""A draft belongs to the conversation in which it was written."""

import json

import pytest
from playwright.sync_api import expect
from support.endpoint import failure
from support.http import Gate, json_response
from support.widget import PNG, Widget, image_file, message, show


@pytest.fixture
def two_conversations(api):
    for title in ("Valves", "Pumps"):
        api.add_conversation(title, [message("user", f"About {title}")])


def open_conversation(widget, title):
    widget.button(title).click()
    expect(widget.texts).to_have_text([f"About {title}"])


def stored(widget):
    return widget.page.evaluate("JSON.stringify(sessionStorage)")


@pytest.mark.parametrize("history", [{}, {"history": "local"}], ids=["server", "browser"])
def test_a_new_chat_comes_back_with_its_draft_after_a_reload(visit, api, history):
    api.model.will("A1", "A2")
    widget = visit(**history)
    widget.ask("Q1")
    widget.button("New chat").click()
    widget.input.fill("Something else")
    widget.reload()
    expect(widget.conversations).to_have_text(["Q1"])
    expect(widget.texts).to_have_count(0)
    expect(widget.input).to_have_value("Something else")
    widget.until_turn_ends(widget.button("Send").click)
    expect(widget.conversations).to_have_text(["Something else", "Q1"])


def test_each_conversation_keeps_its_own_text_and_images(two_conversations, mount):
    widget = mount()
    images = widget.button("Remove the image")
    widget.input.fill("For pumps")
    widget.attach(image_file())
    expect(images).to_have_count(1)
    open_conversation(widget, "Valves")
    expect(widget.input).to_have_value("")
    expect(images).to_have_count(0)
    widget.input.fill("For valves")
    widget.evaluate("it => it.controller.startNewConversation()")
    expect(widget.input).to_have_value("")
    widget.input.fill("For a new one")

    mount()
    expect(widget.input).to_have_value("For a new one")
    open_conversation(widget, "Valves")
    expect(widget.input).to_have_value("For valves")
    open_conversation(widget, "Pumps")
    expect(widget.input).to_have_value("For pumps")
    expect(images).to_have_count(1)


def test_a_draft_shows_before_the_history_has_loaded(two_conversations, mount, stage, markup, api):
    mount().input.fill("Half a thought")
    api.disturb("GET /conversations", gate := Gate())
    show(stage, markup())
    widget = Widget(stage)
    expect(widget.input).to_have_value("Half a thought")
    gate.open()
    expect(widget.texts).to_have_text(["About Pumps"])
    expect(widget.input).to_have_value("Half a thought")


def test_what_is_typed_during_the_first_turn_stays_with_that_conversation(widget, api):
    api.disturb("POST /conversations", gate := Gate())
    api.model.will("A1")
    widget.send("Q1")
    widget.input.fill("And then")
    gate.open()
    expect(widget.conversations).to_have_text(["Q1"])
    expect(widget.input).to_have_value("And then")
    widget.until_idle().button("New chat").click()
    expect(widget.input).to_have_value("")
    widget.button("Q1").click()
    expect(widget.input).to_have_value("And then")


@pytest.mark.parametrize("shown", ["Valves", "Pumps"])
def test_deleting_a_conversation_deletes_its_draft(two_conversations, mount, shown):
    widget = mount()
    widget.input.fill("Doomed words")
    open_conversation(widget, shown)
    assert "Doomed words" in stored(widget)
    widget.choose("Pumps", "Delete")
    widget.button("Delete").click()
    widget.page.wait_for_function("!JSON.stringify(sessionStorage).includes('Doomed words')")
    expect(widget.input).to_have_value("")


def test_a_draft_whose_conversation_has_vanished_stays_in_reach(two_conversations, mount, api):
    mount().input.fill("Still mine")
    api.conversations.clear()
    expect(mount().input).to_have_value("Still mine")


def log_in(api, mount, user):
    conversations = [each["conversation"] for each in reversed(api.conversations.values())]
    listing = json_response({"conversations": conversations})
    listing.headers["X-Agent-User"] = user
    api.disturb("GET /conversations", listing)
    return mount()


def test_another_user_gets_none_of_the_drafts(two_conversations, mount, api):
    widget = log_in(api, mount, "alice")
    widget.input.fill("Private one")
    open_conversation(widget, "Valves")
    widget.input.fill("Private two")
    expect(log_in(api, mount, "alice").input).to_have_value("Private two")
    expect(log_in(api, mount, "bob").input).to_have_value("")
    assert "Private" not in stored(widget)


@pytest.mark.parametrize("author", [None, "alice"])
def test_the_single_draft_of_the_first_release_comes_back(
    two_conversations, mount, stage, markup, api, author
):
    scope = markup().split('storage-key="')[1].split('"')[0]
    image = {"source": {"type": "base64", "mediaType": "image/png", "data": PNG}}
    items = {"unsaved": "Sent", "draft": "Typed", "images": json.dumps([image])}
    items |= {"author": author, "held": "Held"} if author else {}
    stage.evaluate(
        "items => Object.assign(sessionStorage, items)",
        {f"{scope}:tab-v1:{name}:0": value for name, value in items.items()},
    )
    for _ in range(2):
        widget = log_in(api, mount, author) if author else mount()
        expect(widget.texts).to_have_text(["About Pumps"])
        expect(widget.input).to_have_value("Held\n\n" * bool(author) + "Sent\n\nTyped")
        expect(widget.button("Remove the image")).to_have_count(1)
    open_conversation(widget, "Valves")
    expect(widget.input).to_have_value("")


def test_a_draft_follows_its_conversation_when_that_is_saved_at_last(widget, api):
    api.model.will("An answer")
    api.disturb("POST /conversations", *[failure(500, "SERVER_FAILED")] * 100)
    widget.ask("A question")
    widget.input.fill("And then")
    widget.button("New chat").click()
    expect(widget.input).to_have_value("")
    api.stop_disturbing()
    widget.evaluate("element => element.controller.refreshConversations()")
    api.wait_until(lambda: api.requests("PUT /conversations/{id}"))
    widget.button("A question").click()
    expect(widget.input).to_have_value("And then")
