"""A turn as the visitor sees it: the composer, the stream, approval and stop."""

from playwright.sync_api import expect
from support.endpoint import failure
from support.http import TIMEOUT_SECONDS, Gate
from support.model import Call, Finish, Think
from support.widget import message

LINES = "".join(f"Line {number}\n\n" for number in range(60))
NEXT_FRAMES = "() => new Promise(r => requestAnimationFrame(() => requestAnimationFrame(r)))"


def test_enter_sends_and_shift_enter_adds_a_line(widget, api):
    api.model.will("Noted")
    widget.input.fill("**One**")
    widget.input.press("Shift+Enter")
    widget.input.press_sequentially("<i>two</i>")
    widget.until_turn_ends(lambda: widget.input.press("Enter"))
    assert widget.part("user-message").inner_text() == "**One**\n<i>two</i>"
    expect(widget.input).to_have_value("")
    expect(widget.input).to_be_focused()


def test_blank_text_and_the_enter_that_ends_a_composition_send_nothing(widget, api):
    api.model.will("Noted")
    widget.send("   ")
    widget.input.fill("库存")
    widget.input.dispatch_event("keydown", {"key": "Enter", "keyCode": 229})
    widget.input.dispatch_event("keydown", {"key": "Enter", "isComposing": True})
    expect(widget.input).to_have_value("库存")
    widget.until_turn_ends(widget.button("Send").click)
    expect(widget.texts).to_have_text(["库存", "Noted"])


def test_typing_does_not_reach_the_pages_shortcuts(widget):
    widget.evaluate("""element => {
        element.keys = 0;
        for (const name of ["keydown", "keypress", "keyup"]) {
            element.parentNode.addEventListener(name, () => element.keys++);
        }
    }""")
    widget.input.press_sequentially("n/a")
    expect(widget.input).to_have_value("n/a")
    assert widget.evaluate("element => element.keys") == 0


def test_reasoning_is_open_until_the_answer_begins(widget, api):
    thinking, writing = Gate(), Gate()
    api.model.will([Think("Let me see"), thinking, "It is **four**", writing, "."])
    widget.send("Stock?")
    expect(widget.part("reasoning").get_by_text("Let me see")).to_be_visible()
    expect(widget.part("status")).to_have_text("Answering…")
    thinking.open()
    expect(widget.part("streaming-message").get_by_role("strong")).to_have_text("four")
    expect(widget.part("reasoning").get_by_text("Let me see")).to_be_hidden()
    widget.until_turn_ends(writing.open)
    expect(widget.part("streaming-message")).to_have_count(0)
    expect(widget.texts).to_have_text(["Stock?", "It is four."])
    finished = widget.part("reasoning-block")
    expect(finished.get_by_text("Let me see")).to_be_hidden()
    finished.get_by_text("Reasoning").click()
    expect(finished.get_by_text("Let me see")).to_be_visible()


def test_a_selection_outlives_the_stream(widget, api):
    api.model.will(["First words\n\nSecond", gate := Gate(), " and more\n\nThird"])
    widget.send("Write")
    widget.messages.get_by_text("First words").select_text()
    widget.until_turn_ends(gate.open)
    assert widget.page.evaluate("getSelection().toString().trim()") == "First words"


def test_the_view_follows_the_stream_until_the_visitor_scrolls_up(widget, api):
    api.model.will([LINES + "Middle", gate := Gate(), "\n\n" + LINES + "End"])
    widget.send("Write")
    expect(widget.messages.get_by_text("Middle")).to_be_in_viewport()
    widget.part("messages").evaluate("list => { list.scrollTop = 100 }")
    widget.until_turn_ends(gate.open)
    widget.page.evaluate(NEXT_FRAMES)
    assert widget.part("messages").evaluate("list => list.scrollTop") == 100
    api.model.will("The newest")
    widget.ask("More")
    expect(widget.messages.get_by_text("The newest")).to_be_in_viewport()


def test_the_end_stays_in_view_when_the_widget_gets_shorter(mount, api):
    api.add_conversation("Old", [message("assistant", LINES + "End")])
    widget = mount(style="height: 750px")
    expect(widget.messages.get_by_text("End", exact=True)).to_be_in_viewport()
    widget.set("style", "height: 420px")
    expect(widget.messages.get_by_text("End", exact=True)).to_be_in_viewport()


def test_a_question_that_is_sent_while_the_answer_is_saved_follows_it(widget, api):
    api.model.will(["One", writing := Gate()], "Two")
    widget.send("First")
    api.wait_until(lambda: api.requests("PUT /conversations/{id}"))
    api.disturb("PUT /conversations/{id}", saving := Gate())
    writing.open()
    expect(widget.part("status")).to_have_text("Saving…")
    widget.input.fill("Second")
    widget.button("Send").click()
    expect(widget.part("queued-message")).to_be_visible()
    saving.open()
    expect(widget.texts).to_have_text(["First", "One", "Second", "Two"])


def test_a_double_click_on_send_does_not_stop_the_run(widget, api):
    api.model.will("Whole")
    widget.input.fill("Go")
    widget.until_turn_ends(widget.part("send-button").dblclick)
    expect(widget.texts).to_have_text(["Go", "Whole"])


def test_stop_hangs_up_and_keeps_what_was_written(widget, api):
    api.model.will(["So far", Gate()])
    widget.send("Go")
    expect(widget.part("streaming-message")).to_have_text("So far")
    widget.until_turn_ends(widget.button("Stop").click)
    assert api.model.requests[0].hung_up.wait(TIMEOUT_SECONDS)
    expect(widget.texts).to_have_text(["Go", "So far"])
    expect(widget.part("error")).to_be_hidden()


def test_a_cut_answer_gets_a_notice_until_the_next_turn(widget, api):
    api.model.will(["Half", Finish()], "Whole")
    widget.ask("Go")
    notice = widget.part("max-tokens-notice")
    expect(notice).to_be_visible()
    expect(notice).to_have_role("status")
    expect(widget.part("error")).to_be_hidden()
    widget.ask("Go on")
    expect(notice).to_be_hidden()


def test_an_approved_call_runs_with_the_arguments_on_the_card(widget, api):
    widget.add_tool("ship", "() => 'On its way'")
    api.model.will(Call("ship", {"order": 7}), "Shipped")
    widget.send("Ship it")
    card = widget.part("approval")
    expect(card).to_contain_text("ship")
    card.get_by_text("Exact arguments").click()
    assert '{\n  "order": 7\n}' in card.inner_text()
    assert widget.calls == []
    widget.until_turn_ends(widget.button("Approve").click)
    assert widget.calls == [{"order": 7}]
    expect(widget.part("tool-call-block")).to_contain_text("ship")
    expect(widget.part("tool-result-block")).to_contain_text("On its way")
    expect(widget.part("tool-call-block")).to_have_js_property("open", False)


def test_long_arguments_leave_the_answers_in_view_in_the_smallest_widget(mount, api):
    widget = mount(style="width: 320px")
    widget.add_tool("ship")
    api.disturb("GET /tools", failure(500, "TOOL_FAILED"))
    api.model.will(Call("ship", {"orders": list(range(200))}))
    widget.send("Ship them")
    for name in ("Approve", "Reject", "Stop"):
        expect(widget.button(name)).to_be_in_viewport(ratio=1)


def test_a_rejected_call_never_runs_and_the_turn_goes_on(widget, api):
    widget.add_tool("ship")
    api.model.will(Call("ship"), "Left it")
    widget.send("Ship it")
    widget.until_turn_ends(widget.button("Reject").click)
    assert widget.calls == []
    expect(widget.part("tool-result-block")).to_contain_text("declined")
    expect(widget.texts.last).to_have_text("Left it")


def test_the_second_click_of_a_double_click_cannot_approve_the_next_call(widget, api):
    widget.add_tool("ship")
    api.model.will([Call("ship", {"order": 1}), Call("ship", {"order": 2})], "One shipped")
    widget.send("Ship both")
    widget.button("Approve").click()
    expect(widget.part("approval").get_by_role("definition")).to_have_text(["2"])
    widget.button("Approve").hover()
    widget.page.mouse.down(click_count=2)
    widget.page.mouse.up(click_count=2)
    widget.until_turn_ends(widget.button("Reject").click)
    assert widget.calls == [{"order": 1}]


def test_answering_by_keyboard_leaves_the_focus_in_the_composer(widget, api):
    widget.add_tool("ship")
    api.model.will(Call("ship"), "Shipped")
    widget.send("Ship it")
    widget.until_turn_ends(lambda: widget.button("Approve").press("Enter"))
    expect(widget.input).to_be_focused()


def test_a_stored_system_message_is_shown_as_it_was_written(api, mount):
    api.add_conversation("Old", [message("system", "# Not a heading")])
    expect(mount().part("assistant-message")).to_have_text("# Not a heading")


def test_rich_markdown_renders_in_the_browsers_python(widget, api):
    api.model.will(
        "## Stock &amp; more &copy;\n\n"
        "| SKU | Left |\n|---|--:|\n| K-9 | 4 |\n\n"
        "3. ~~old~~ `**raw**`\n4. [商店](https://例子.test/路?q=值)\n\n"
        "> <https://xn--fsqu00a.test/>\n\n---\n\n```python\nprint('<b>')\n```\n\n"
        + "*" * 3000
        + "deep"
        + "*" * 3000
    )
    widget.ask("Report")
    answer = widget.part("assistant-message")
    expect(answer.get_by_role("heading", level=2)).to_have_text("Stock & more ©")
    expect(answer.get_by_role("cell", name="4")).to_have_css("text-align", "right")
    expect(answer.get_by_role("list")).to_have_attribute("start", "3")
    expect(answer.get_by_text("old")).to_have_css("text-decoration-line", "line-through")
    expect(answer.get_by_role("code")).to_have_text(["**raw**", "print('<b>')"])
    expect(answer.get_by_role("link", name="商店")).to_have_attribute(
        "href", "https://xn--fsqu00a.test/%E8%B7%AF?q=%E5%80%BC"
    )
    expect(answer.get_by_role("blockquote")).to_have_text("https://例子.test/ (xn--fsqu00a.test)")
    expect(answer.get_by_role("separator")).to_be_visible()
    expect(answer.get_by_text("deep")).to_be_visible()
    expect(widget.root.locator("[style]")).to_have_count(0)


def test_html_script_links_and_images_from_a_model_do_nothing(mount, api, site):
    text = (
        '<img src="/seen/raw" onerror="window.hit=1"> [go](JaVaScRiPt:window.hit=1) '
        f"![chart]({site.url}/seen/inline) ![][ref]\n\n[ref]: {site.url}/seen/reference"
    )
    api.model.will(text)
    mount().ask(text)
    reopened = mount()
    answer = reopened.part("assistant-message")
    expect(answer).to_contain_text('<img src="/seen/raw"')
    expect(answer.get_by_role("link")).to_have_count(0)
    expect(answer.get_by_role("button", name="Load image from 127.0.0.1")).to_have_count(2)
    answer.get_by_text("[go]").click(position={"x": 2, "y": 2})
    expect(reopened.root.locator("img")).to_have_count(0)
    assert reopened.page.evaluate("window.hit") is None
    assert [path for path in site.paths if path.startswith("/seen/")] == []
