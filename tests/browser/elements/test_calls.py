"""How a turn's calls are shown: folded reads, approvals in their cards, and a page's own views."""

from playwright.sync_api import expect
from support.http import Gate
from support.manual import example
from support.model import Call, Think
from support.widget import take_errors


def results(api):
    messages = api.model.requests[-1].json["request"]["messages"]
    return [m["blocks"][0]["content"][0]["text"] for m in messages if m["role"] == "tool"]


def test_the_reads_of_a_turn_fold_into_one_line_and_its_writes_stay_in_view(widget, api):
    widget.add_tool("get_customer", readOnlyHint=True)
    widget.add_tool("note", requireConfirmation=False)
    rounds = [[Think("Next"), Call("get_customer", {"id": n})] for n in range(3)]
    api.model.will(*rounds[:2], Call("note"), [Call("gone"), gate := Gate()], rounds[2], "Done")
    widget.send("Go")
    fold, cards = widget.part("tool-calls"), widget.part("tool-call-block")
    line = fold.locator("> summary")
    gate.wait_until_reached()
    expect(line).to_have_text("Used “get customer” 2 times")
    expect(cards.filter(visible=True)).to_contain_text(["note"])
    expect(widget.part("reasoning-block").filter(visible=True)).to_have_count(0)
    line.click()
    widget.until_turn_ends(gate.open)
    expect(line).to_have_text("Used “get customer” 3 times · A tool call failed")
    expect(cards.filter(visible=True)).to_have_count(5)


def test_a_tool_or_the_page_gives_the_line_its_words(widget, api):
    widget.evaluate("""element => void element.registerTool({
        name: "customer", description: "Gets one.", inputSchema: {type: "object"},
        summary: ["Looked up a customer", "Looked up {count} customers"],
        annotations: {readOnlyHint: true}, execute: () => "Found",
    })""")
    api.model.will([Call("customer", {"id": n}) for n in range(12)], "Done")
    widget.ask("Go")
    line = widget.part("tool-calls").locator("> summary")
    expect(line).to_have_text("Looked up 12 customers")
    widget.evaluate("element => { element.texts = {'usedMany:customer': '{count} clients'} }")
    expect(line).to_have_text("12 clients")


def test_an_approval_is_in_its_card_as_fields_and_a_rejection_can_say_why(widget, api):
    widget.add_tool("refund")
    api.model.will(Call("refund", {"order_id": 7, "notify": True}), "Left it.")
    widget.send("Go")
    approval = widget.part("tool-call-block").locator("[part=approval]")
    expect(approval.get_by_role("term")).to_have_text(["Order ID", "Notify"])
    expect(approval.get_by_role("definition")).to_have_text(["7", "Yes"])
    expect(approval.locator("pre")).to_be_hidden()
    approval.get_by_text("Exact arguments").click()
    expect(approval.locator("pre")).to_be_visible()
    widget.button("Reject with a reason").click()
    widget.page.keyboard.type("Wrong order")
    widget.until_turn_ends(lambda: widget.page.keyboard.press("Enter"))
    assert results(api) == ["The user declined to run refund. Their reason: Wrong order"]
    expect(widget.part("tool-call-block")).to_contain_text("Declined")
    expect(widget.input).to_be_focused()


def test_waiting_calls_of_one_tool_are_reviewed_together(widget, api):
    widget.add_tool("refund")
    api.model.will([Call("refund", {"order": n}) for n in range(4)], "Done")
    widget.send("Go")
    expect(widget.part("approval").get_by_role("definition")).to_have_text(["0", "1", "2", "3"])
    widget.button("Reject").click()
    widget.until_turn_ends(widget.button("Approve all 3").click)
    assert widget.calls == [{"order": n} for n in (1, 2, 3)]
    expect(widget.part("tool-call-block")).to_contain_text(["Declined", "Done", "Done", "Done"])


def test_an_approval_comes_into_view_for_a_visitor_who_has_scrolled_up(widget, api):
    widget.add_tool("refund")
    api.model.will(["Line\n\n" * 80, gate := Gate(), Call("refund")])
    widget.send("Go")
    expect(widget.part("streaming-message").locator("p").last).to_be_in_viewport()
    widget.messages.evaluate("messages => messages.scrollTo(0, 0)")
    gate.open()
    expect(widget.button("Approve")).to_be_in_viewport()


def test_the_page_draws_a_result_with_an_element_of_its_own(visit, api):
    widget = visit()
    script = example("embedding", "renderers")
    api.add_tool("orders.get", lambda id: f'{{"status": "<b>{id}"}}', readOnlyHint=True)
    api.model.will(Call("orders.get", {"id": 7}), "Here it is.")
    widget.ask("Go")
    for _ in ("set late", "after a reload"):
        widget.evaluate(f"agent => {{ {script} }}")
        widget.page.add_style_tag(content=".order { color: rgb(1, 2, 3) }")
        order = widget.page.locator("patchbridge-agent > div > .order")
        expect(order).to_have_text("Order 7: <b>7")
        expect(order).to_have_css("color", "rgb(1, 2, 3)")
        expect(order).to_be_visible()
        widget.reload()
    widget.evaluate(f"agent => {{ {script} }}")
    expect(order).to_be_visible()
    widget.part("new-conversation-button").click()
    expect(order).to_have_count(0)


def test_a_renderer_that_throws_is_reported_and_the_answer_goes_on(widget, api):
    widget.add_tool("stock", readOnlyHint=True)
    widget.evaluate("element => { element.renderers = {stock() { throw new Error('Oops') }} }")
    api.model.will(Call("stock"), "Four")
    widget.ask("Go")
    expect(widget.texts.last).to_have_text("Four")
    assert take_errors(widget.page) == ["Oops"]
