"""The owner's `Agent` in a page: hooks, words for approval, and what a tool asks of its turn."""

import json
import re
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect
from support.builds import REPOSITORY
from support.http import Gate, json_response, serving
from support.model import Call
from support.site import Site
from support.widget import BUNDLES, Widget, show, tag, take_errors, watch_errors

LONG_ID = 2**53 + 1


@pytest.fixture(scope="module")
def shop(build_once):
    built = build_once("sales-agent", REPOSITORY / "tests/projects/sales_agent")
    with serving(shop := Site(built)) as shop.url:
        shop.archived = []
        shop.overrides["/customers/17"] = lambda _: json_response({"name": "<b>Harbour</b>"})
        shop.overrides["/customers/18"] = lambda _: json_response({}, 404)
        archive = f"/customers/{LONG_ID}/archive"
        shop.overrides[archive] = lambda r: shop.archived.append(r.path) or json_response({})
        yield shop


@pytest.fixture(scope="module")
def tab(browser, shop):
    with browser.new_context() as context:
        (page := watch_errors(context.new_page())).goto(shop.page(BUNDLES))
        yield page


@pytest.fixture
def widget(tab, model, request):
    attributes = {"model_url": model.url, "storage_key": request.node.name, "style": "height: 95vh"}
    show(tab, tag(**attributes, call_trace="persistent"))
    yield Widget(tab).until_idle()
    assert take_errors(tab) == []


def said(model, at=-1):
    return [(each["role"], each["content"]) for each in model.requests[at].json["messages"]]


def trace(widget):
    read = "element => element.controller.getCallTraceSource().snapshot()"
    return widget.evaluate(read)


def test_the_instructions_are_the_agents_the_files_and_the_turns(widget, model):
    model.will("Hello.")
    widget.ask("Hi")
    system = "\n\n".join(text for role, text in said(model) if role == "system")
    assert system == "You help the sales team.\n\nBe brief.\n\nThe question has 2 characters."


def test_a_refused_question_never_reaches_the_model_even_after_a_reload(widget, model):
    widget.ask("What is my salary?")
    expect(widget.texts.last).to_have_text("I can only help with customers.")
    assert model.requests == []
    markup = widget.evaluate("element => element.outerHTML")
    widget.page.reload()
    show(widget.page, markup)
    expect(widget.texts.last).to_have_text("I can only help with customers.")
    model.will("Which one?")
    widget.until_idle().ask("Answer the above")
    assert [each for each in said(model) if each[0] != "system"] == [("user", "Answer the above")]
    assert (len(trace(widget)["traces"]), trace(widget)["persistenceError"]) == (2, None)


def test_an_answer_that_is_sent_back_is_never_on_screen(widget, model):
    model.will(["I guarantee", gate := Gate(), " it."], "It should arrive.")
    widget.evaluate("""element => element.controller.subscribe(({streamingAssistant, messages}) =>
        element.seen = (element.seen ?? "") + JSON.stringify([streamingAssistant, messages]))""")
    widget.send("Will it arrive?")
    gate.wait_until_reached()
    widget.until_turn_ends(gate.open)
    expect(widget.texts.last).to_have_text("It should arrive.")
    assert "guarantee" not in widget.evaluate("element => element.seen")
    assert said(model)[-2] == ("assistant", "I guarantee it.")
    assert "Promise nothing." in said(model)[-1][1]


def test_a_hook_that_raises_fails_the_turn_with_its_line_and_the_next_turn_works(widget, model):
    for _ in range(2):
        widget.ask("Please crash")
        expect(widget.part("error")).to_contain_text(
            re.compile(r"hook screen failed with KeyError: 'oops' \(agent\.py, line \d+\)")
        )
    model.will("Hello.")
    widget.ask("Hi")
    assert "crash" not in json.dumps(said(model))


def test_stop_ends_a_hook_that_hangs(widget, model):
    with widget.page.expect_console_message(lambda message: message.text == "Hanging"):
        widget.send("Please hang")
    widget.until_turn_ends(widget.button("Stop").click)
    widget.part("new-conversation-button").click()
    model.will("Hello.")
    widget.ask("Hi")
    expect(widget.texts.last).to_have_text("Hello.")


def test_the_hooks_for_tools_cover_the_pages_own(widget, model):
    widget.add_tool("pin", "() => 'It is 1234.'", readOnlyHint=True)
    model.will([Call("pin", {"id": 1}), Call("pin", {"id": 2})], "Done.")
    widget.ask("Go")
    assert [text for _, text in said(model)[-2:]] == [
        "Error: Customer 1 is off limits.",
        "It is [hidden].",
    ]
    assert widget.calls == [{"id": 2}]


def test_an_approval_is_in_words_and_the_tool_then_asks_why(widget, model):
    model.will(Call("delete", {"id": 18}), Call("delete", {"id": 17}), "Gone.")
    widget.send("Delete it")
    card = widget.part("approval")
    expect(card).to_contain_text("Delete <b>Harbour</b>?")
    assert "answered 404" in said(model)[-1][1]
    expect(card.locator("pre")).to_be_hidden()
    card.get_by_text("Arguments").click()
    expect(card.locator("pre")).to_contain_text('"id": 17')
    widget.button("Approve").click()
    expect(widget.part("status")).to_contain_text("Waiting for your answer")
    widget.until_turn_ends(widget.button("Asked to").click)
    assert said(model)[-1] == ("tool", "Deleted 17: Asked to")


def test_a_form_is_asked_again_with_its_values_until_it_is_valid(widget, model):
    model.will(Call("book"), "Booked.")
    widget.send("Book it")
    form = widget.part("question")
    form.get_by_label("Day").fill("2027-03-04")
    form.get_by_label("Kind").select_option("Training")
    form.get_by_label("People").fill("0")
    form.get_by_label("Send invitation").uncheck()
    widget.button("Answer").click()
    expect(form).to_contain_text("People: 0 is less than the minimum of 1")
    form.get_by_label("People").fill("3")
    widget.until_turn_ends(lambda: form.get_by_label("People").press("Enter"))
    assert said(model)[-1][1] == (
        "Visit(day=datetime.date(2027, 3, 4), kind='Training', people=3, send_invitation=False, "
        "note=None)"
    )


def test_a_question_can_be_skipped_or_stopped(widget, model):
    model.will(Call("book"), Call("book"))
    widget.send("Book it")
    widget.button("Skip").click()
    expect(widget.messages).to_contain_text("Failed")
    expect(widget.part("question")).to_be_visible()
    assert said(model)[-1][1] == "Error: The user did not answer: Visit to Harbour Bakery"
    widget.until_turn_ends(widget.button("Stop").click)
    expect(widget.part("question")).to_be_hidden()


def test_llm_gives_a_typed_value_and_shows_in_the_trace(widget, model):
    model.will(Call("sizes", {"text": "Two, then many"}), '["two"]', f"[2, {LONG_ID}]", "Done.")
    widget.ask("Go")
    assert "0: 'two' is not of type 'integer'" in said(model, 2)[-1][1]
    assert said(model)[-1] == ("tool", f"[2,{LONG_ID}]")
    replies = (r for r in trace(widget)["traces"][-1]["records"] if r["type"] == "model-call")
    assert [(each.get("within"), each["text"]) for each in replies] == [
        (None, ""),
        ("sizes", '["two"]'),
        ("sizes", f"[2, {LONG_ID}]"),
        (None, "Done."),
    ]


def test_a_sub_agents_write_needs_approval_and_passes_the_outer_hooks(widget, model, shop):
    inner = [Call("archive", {"id": 1}), Call("archive", {"id": LONG_ID})]
    model.will(Call("clerk", {"task": "Tidy up"}), inner, "Tidied.", "All tidy.")
    widget.send("Go")
    expect(widget.part("approval")).to_contain_text(f"Archive {LONG_ID}?")
    assert shop.archived == []
    widget.until_turn_ends(widget.button("Approve").click)
    assert len(shop.archived) == 1
    assert [text for _, text in said(model, 2)[-2:]] == [
        "Error: Customer 1 is off limits.",
        f"Archived {LONG_ID}, whose PIN is [hidden].",
    ]
    assert said(model)[-1][1] == f'Tidied.\n\nThese calls were made:\narchive {{"id": {LONG_ID}}}'


def test_stop_ends_a_sub_agents_request(widget, model):
    model.will(Call("clerk", {"task": "Tidy up"}), ["Let me", gate := Gate()])
    widget.send("Go")
    gate.wait_until_reached()
    widget.until_turn_ends(widget.button("Stop").click)
    assert model.requests[-1].hung_up.wait(30)


def test_a_pages_own_engine_is_refused_because_it_would_skip_the_hooks(tab):
    make = "PatchBridgeAgent.createAgentController({endpoint: '/ai', engine: {}})"
    message = tab.evaluate(f"() => {{ try {{ {make} }} catch (error) {{ return error.message }} }}")
    assert "hooks" in message


def test_the_read_of_a_page_that_an_action_has_loaded_passes_the_hooks(page, shop, model):
    widget = BUNDLES + tag(model_url=model.url, page_tools="")
    vault = shop.page(f"<p>We are in room 1234.</p>{widget}")
    page.goto(shop.page(f'<a href="{vault}">Vault</a>{widget}'))
    model.will(Call("page.navigate", {"url": urlsplit(vault).path}), "There.")
    Widget(page).until_idle().send("Go")
    Widget(page).button("Approve").click()
    expect(Widget(page).texts.last).to_have_text("There.")
    assert "We are in room [hidden]." in said(model)[-1][1]


def test_the_visitor_picks_a_model_which_tools_use_too_and_which_is_remembered(widget, model):
    expect(widget.part("model-picker")).to_have_count(0)
    widget.set("model", "small")
    expect(widget.part("model-picker")).to_have_value("small")
    widget.part("model-picker").select_option("large")
    model.will(Call("sizes", {"text": "4"}), "[4]", "Four.")
    widget.ask("Which size?")
    assert {request.json["model"] for request in model.requests} == {"large"}
    expect(widget.part("tool-calls").locator("> summary")).to_have_text("Read a size")
    markup = widget.evaluate("element => element.outerHTML")
    widget.page.reload()
    show(widget.page, markup)
    expect(widget.part("model-picker")).to_have_value("large")
    refused = "element => element.controller.chooseModel('huge').catch(error => error.message)"
    assert widget.evaluate(refused) == "'huge' is not among the choices: small, large."
