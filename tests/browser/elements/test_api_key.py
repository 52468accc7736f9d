"""A key for a model that the browser calls itself."""

import json

import pytest
from playwright.sync_api import expect
from support.http import serving
from support.model import OpenAIServer
from support.vendors import refusal

KEY = "sk-visitor-123"


@pytest.fixture
def other_model():
    with serving(server := OpenAIServer()) as url:
        server.url = f"{url}/v1"
        yield server


def key_field(widget):
    return widget.root.get_by_label("API key for 127.0.0.1")


def give_key(widget, key):
    key_field(widget).fill(key)
    widget.until_turn_ends(widget.button("Use key").click)


def test_a_refusal_asks_for_a_key_until_the_right_one_answers_the_question(mount, model):
    model.key = KEY
    model.will("Hello")
    widget = mount(model_url=model.url, instructions="Be brief.")
    expect(key_field(widget)).to_have_count(0)
    widget.ask("Hi")
    expect(key_field(widget)).to_have_attribute("type", "password")
    expect(widget.part("error")).to_be_hidden()
    give_key(widget, "wrong")
    expect(widget.root.get_by_role("alert")).to_contain_text("did not accept the API key")
    give_key(widget, f" {KEY} ")
    expect(widget.texts).to_have_text(["Hi", "Hello"])
    sent = model.requests[0].json
    assert (sent["model"], sent["messages"][0]["content"]) == ("small", "Be brief.")


def test_the_key_outlives_a_reload_but_is_kept_for_that_tab_only(visit, mount, model, profile):
    model.key = KEY
    model.will("One", "Two")
    widget = visit(model_url=model.url)
    widget.ask("First")
    give_key(widget, KEY)
    widget.reload()
    widget.ask("Second")
    expect(widget.texts).to_have_text(["First", "One", "Second", "Two"])
    assert KEY not in json.dumps(profile.storage_state(indexed_db=True))
    in_another_tab = mount(model_url=model.url)
    in_another_tab.ask("Third")
    expect(key_field(in_another_tab)).to_be_visible()


@pytest.mark.parametrize("giver", ["visitor", "host"])
def test_a_key_goes_only_to_the_origin_it_was_given_for(mount, model, other_model, giver):
    model.key = KEY
    model.will("One", "Three")
    other_model.will("Two")
    widget = mount(model_url=model.url)
    if giver == "host":
        widget.evaluate("(element, key) => { element.apiKey = key }", KEY)
    widget.ask("First")
    if giver == "visitor":
        give_key(widget, KEY)
    widget.set("model-url", other_model.url)
    widget.ask("Second")
    assert "authorization" not in other_model.requests[0].headers
    widget.set("model-url", model.url)
    widget.ask("Third")
    expect(widget.part("assistant-message")).to_have_text(["One", "Two", "Three"])


def test_a_key_set_before_any_model_is_named_is_for_the_first_one_and_is_not_stored(
    widget, model, api
):
    model.key = KEY
    model.will("Hello")
    widget.evaluate("(element, key) => { element.apiKey = key }", KEY + "-host")
    model.key += "-host"
    widget.set("model", "small")
    widget.set("model-url", model.url)
    widget.ask("Hi")
    expect(widget.texts).to_have_text(["Hi", "Hello"])
    assert model.key not in widget.page.evaluate("JSON.stringify([sessionStorage, localStorage])")
    assert not any("authorization" in request.headers for _, request in api.log)


def test_erasing_the_scope_forgets_the_key_the_draft_and_the_conversations(mount, model):
    model.key = KEY
    model.will("Hello")
    widget = mount(model_url=model.url)
    widget.ask("Hi")
    give_key(widget, KEY)
    widget.input.fill("A draft")
    widget.evaluate("element => element.controller.eraseLocalData()")
    expect(widget.input).to_have_value("")
    widget = mount(model_url=model.url)
    expect(widget.conversations).to_have_count(0)
    widget.ask("Hi again")
    expect(key_field(widget)).to_be_visible()


@pytest.mark.parametrize("status", [403, 429])
def test_a_key_that_is_known_but_of_no_use_can_be_changed_and_forgotten(mount, model, status):
    model.key = KEY
    model.will(refusal("Not with this key.", status, code="insufficient_quota"), "Hello")
    widget = mount(model_url=model.url)
    widget.ask("Hi")
    give_key(widget, KEY)
    expect(widget.part("error")).to_contain_text("Not with this key.")
    model.key = "sk-another"
    widget.button("Change key").click()
    expect(key_field(widget)).to_be_focused()
    give_key(widget, model.key)
    expect(widget.texts).to_have_text(["Hi", "Hello"])
    expect(key_field(widget)).to_have_count(0)
    widget.button("Forget key").click()
    expect(widget.part("api-key")).to_have_count(0)
    assert model.key not in widget.page.evaluate("JSON.stringify(sessionStorage)")
    widget.ask("Again")
    expect(widget.root.get_by_role("alert")).to_contain_text("needs an API key")


def test_a_key_that_was_pasted_in_its_shortened_form_is_asked_for_again(mount, model):
    model.key = KEY
    model.will("Hello")
    widget = mount(model_url=model.url)
    widget.ask("Hi")
    give_key(widget, "sk-vis…123")
    expect(widget.root.get_by_role("alert")).to_contain_text("the character '…'")
    give_key(widget, KEY)
    expect(widget.texts).to_have_text(["Hi", "Hello"])


def test_changing_the_key_can_be_given_up(mount, model):
    model.key = KEY
    model.will("Hello", "Still here")
    widget = mount(model_url=model.url)
    widget.ask("Hi")
    give_key(widget, KEY)
    widget.button("Change key").click()
    key_field(widget).press("Escape")
    expect(widget.input).to_be_focused()
    widget.ask("Again")
    expect(widget.texts.last).to_have_text("Still here")
