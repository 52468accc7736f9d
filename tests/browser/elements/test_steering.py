"""What a visitor does during and after a turn: queueing, waiting, continuing and rating."""

from playwright.sync_api import expect
from support.endpoint import failure
from support.http import Gate, Response
from support.model import Call
from support.widget import image_file


def test_a_message_typed_during_a_turn_reaches_the_model_at_its_next_step(widget, api):
    widget.add_tool("stock", readOnlyHint=True)
    api.model.will(["Checking", gate := Gate(), Call("stock")], "Four, in blue.")
    widget.send("Stock?")
    expect(widget.part("streaming-message")).to_be_visible()
    widget.send("In blue")
    widget.input.fill("Size M")
    widget.button("Add to the queue").click()
    expect(widget.part("queued-message")).to_contain_text(["In blue", "Size M"])
    expect(widget.input).to_have_value("")
    gate.open()
    expect(widget.texts).to_have_text(["Stock?", "Checking", "In blue Size M", "Four, in blue."])
    messages = api.model.requests[1].json["request"]["messages"]
    assert [each["role"] for each in messages] == ["user", "assistant", "tool", "user"]
    expect(widget.until_idle().part("queued-message")).to_have_count(0)
    expect(widget.input).to_have_value("")


def test_a_queued_message_returns_to_the_composer_on_request_on_stop_and_on_reload(visit, api):
    widget = visit()
    api.model.will(["One", Gate()], ["Two", Gate()])
    for question, ending in [("First", widget.button("Stop").click), ("Second", widget.reload)]:
        widget.send(question)
        expect(widget.part("streaming-message")).to_be_visible()
        widget.send("Later")
        widget.button("Take it back to edit").click()
        expect(widget.input).to_have_value("Later")
        widget.input.press("Enter")
        expect(widget.part("queued-message")).to_be_visible()
        ending()
        expect(widget.input).to_have_value("Later")
        widget.until_idle()
    assert len(api.model.requests) == 2


def test_a_message_that_is_queued_before_the_question_is_saved_outlasts_a_reload(visit, api):
    widget = visit()
    api.disturb("POST /conversations", creating := Gate())
    api.model.will(["One", Gate()])
    widget.send("First")
    expect(widget.part("streaming-message")).to_be_visible()
    widget.attach(image_file())
    expect(widget.button("Remove the image")).to_be_visible()
    widget.send("Second")
    expect(widget.part("queued-message")).to_be_visible()
    creating.open()
    expect(widget.conversations).to_have_text(["First"])
    api.wait_until(lambda: api.requests("PUT /conversations/{id}"))
    widget.reload()
    expect(widget.input).to_have_value("Second")
    expect(widget.button("Remove the image")).to_be_visible()


def test_continue_after_a_stop_inside_code_gives_one_answer(widget, api):
    api.model.will(
        ["```python\nprint(ro", Gate()], ["```python\nprint(row)", gate := Gate(), "\n```"]
    )
    widget.send("How?")
    expect(widget.part("code-block")).to_be_visible()
    widget.until_turn_ends(widget.button("Stop").click)
    widget.button("Continue").click()
    expect(widget.part("code-block").locator("code")).to_have_text(["print(row)"])
    widget.until_turn_ends(gate.open)
    expect(widget.part("code-block").locator("code")).to_have_text(["print(row)"])
    expect(widget.part("user-message")).to_have_text(["How?"])


def test_choosing_the_open_conversation_leaves_its_answer_running(mount, api):
    widget = mount(style="width: 400px")
    api.model.will(["So", gate := Gate(), " far"])
    widget.send("Go")
    widget.button("Conversations").click()
    widget.button("Go").click()
    expect(widget.part("streaming-message")).to_be_visible()
    widget.until_turn_ends(gate.open)
    expect(widget.texts.last).to_have_text("So far")


def test_the_status_says_that_a_rate_limit_is_being_waited_out(mount, model):
    widget = mount(model_url=model.url)
    model.will(Response(429, b"{}", {"Retry-After": "0"}), [gate := Gate(), "So", Gate()])
    widget.send("Go")
    expect(widget.part("status")).to_have_text("The model is busy. Waiting to ask it again…")
    gate.open()
    expect(widget.part("status")).to_have_text("Answering…")


def test_an_error_says_what_to_do_and_keeps_its_code_under_details(widget, api):
    api.model.will(failure(502, "MODEL_FAILED", "Overloaded"))
    widget.ask("Go")
    error = widget.part("error")
    expect(error.get_by_text("Try again in a moment.")).to_be_visible()
    expect(error.get_by_text("MODEL_FAILED")).to_be_hidden()
    error.get_by_text("Details").click()
    expect(error.get_by_text("MODEL_FAILED")).to_be_visible()


def test_a_rating_is_sent_only_after_the_notice_and_lasts(visit, api):
    widget = visit()
    api.model.will("Four")
    widget.ask("Stock?")
    widget.evaluate("""element => element.addEventListener("patchbridge-agent-feedback",
        ({detail}) => (element.heard ??= []).push(detail))""")
    widget.button("Bad answer").click()
    expect(widget.part("feedback")).to_contain_text("with this question and its answer")
    widget.page.keyboard.type("It is five")
    assert widget.evaluate("element => element.heard") is None
    widget.button("Send feedback").click()
    expect(widget.root.get_by_text("Thank you")).to_be_visible()
    expect(widget.button("Bad answer")).to_be_focused()
    [heard] = widget.evaluate("element => element.heard")
    told = {"rating": "down", "comment": "It is five", "question": "Stock?", "answer": "Four"}
    assert heard.items() >= told.items()
    widget.reload()
    expect(widget.button("Bad answer")).to_have_attribute("aria-pressed", "true")
    widget.button("Bad answer").click()
    expect(widget.button("Bad answer")).to_have_attribute("aria-pressed", "false")
