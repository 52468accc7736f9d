"""The widget with servers that keep to the vendors' rules, and when an answer cannot be had."""

from contextlib import contextmanager

import pytest
from playwright.sync_api import expect
from support.http import serving
from support.model import Call, Finish, Think
from support.vendors import Claude, Gpt, Ollama, refusal
from support.widget import image_file

PROSE = "Each bin holds twelve crates of apples. " * 70


@contextmanager
def running(server):
    with serving(server) as url:
        server.url, server.summary = f"{url}/v1", "Notes"
        yield server


def test_a_page_made_for_chat_completions_works_with_a_model_that_needs_responses(visit):
    with running(Gpt()) as gpt:
        gpt.will([Think("Look it up"), Call("stock")], "Four left.", "Welcome.")
        widget = visit(model_url=gpt.url, call_trace="persistent", instructions=PROSE * 3)
        widget.add_tool("stock", readOnlyHint=True)
        widget.ask("How many?")
        expect(widget.part("reasoning-block")).to_contain_text("Look it up")
        widget.reload()
        widget.add_tool("stock", readOnlyHint=True)
        widget.ask("Thanks")
        expect(widget.texts).to_have_text(["How many?", "Four left.", "Thanks", "Welcome."])
        assert "reasoning" in [item["type"] for item in gpt.requests[-1].json["input"]]
        traces = widget.evaluate("agent => agent.controller.getCallTraceSource().snapshot().traces")
        assert traces[0]["records"][-1]["usage"]["cachedInputTokens"] > 1000


def test_claude_goes_on_through_a_changing_page_a_new_tool_and_a_reload(visit):
    with running(Claude()) as claude:
        claude.will(*[[Think("Hm"), "Yes."]] * 4)
        widget = visit(model_url=claude.url, model_api="anthropic")
        widget.evaluate("agent => { let order = 6; agent.context = () => ({order: ++order}) }")
        widget.ask("One")
        widget.ask("Two")
        widget.add_tool("stock")
        widget.ask("Three")
        widget.reload()
        widget.ask("Four")
        expect(widget.part("text-block").get_by_text("Yes.")).to_have_count(4)
        assert [request.body.count(b"signature") for request in claude.requests] == [0, 1, 0, 0]
        assert claude.refused == []


@pytest.mark.parametrize("tells", [True, False])
def test_a_conversation_outgrows_ollamas_default_window_and_no_cut_answer_stays(mount, tells):
    with running(Ollama(tells=tells)) as ollama:
        ollama.will(*[lambda _: "Lost" if ollama.requests[-1] in ollama.cut else PROSE] * 12)
        widget = mount(model_url=ollama.url)
        for number in range(9):
            widget.ask(f"Question {number}")
        expect(widget.part("summary")).to_be_attached()
        expect(widget.texts).to_have_count(18)
        expect(widget.texts.get_by_text("Lost")).to_have_count(0)
        assert len(ollama.cut) == (0 if tells else 1)


def test_an_answer_that_a_filter_cut_says_so(mount, model):
    model.will(["Take 2 tablets, but do not", Finish("content_filter")])
    widget = mount(model_url=model.url)
    widget.ask("How many?")
    expect(widget.texts.last).to_have_text("Take 2 tablets, but do not")
    expect(widget.part("error")).to_contain_text("stopped under the content policy")


@pytest.mark.parametrize("words", ["This model does not support image input.", "Bad request."])
def test_a_conversation_can_go_on_without_an_image_that_the_model_refuses(mount, model, words):
    model.will(refusal(words), "I see no picture.")
    widget = mount(model_url=model.url)
    widget.attach(image_file())
    widget.ask("What is this?")
    widget.until_turn_ends(widget.button("Remove the images").click)
    expect(widget.texts.last).to_have_text("I see no picture.")
    assert b"image_url" not in model.requests[1].body
