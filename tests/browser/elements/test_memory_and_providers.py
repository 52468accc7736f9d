"""Memory and the providers' dialects, as they run inside the browser."""

import pytest
from playwright.sync_api import expect
from support.http import Response, json_response
from support.model import Call
from support.provider import capture
from support.widget import message

LONG = "word " * 3000
DIVIDER = "Earlier messages are summarised for the model"


def assert_summarised(widget, turns):
    divider = widget.part("summary")
    expect(divider).to_contain_text(DIVIDER)
    expect(divider.get_by_text("The <b>notes</b>.")).to_be_hidden()
    divider.get_by_text(DIVIDER).click()
    expect(divider.get_by_text("The <b>notes</b>.")).to_be_visible()
    expect(widget.texts).to_have_count(2 * turns)


def test_a_long_conversation_on_a_server_gets_a_divider_and_stays_readable(api, visit):
    turns = [[message("user", f"Question {n}"), message("assistant", LONG)] for n in range(8)]
    history = [each for turn in turns for each in turn]
    api.add_conversation("Long", history)
    api.model.will("The <b>notes</b>.", "Still here.")
    widget = visit()
    widget.texts.last.evaluate("node => { node.old = true }")
    widget.ask("And now?")
    assert widget.texts.nth(15).evaluate("node => node.old")
    sent = api.model.requests[1].json["request"]["messages"]
    assert "The <b>notes</b>." in sent[0]["blocks"][0]["text"]
    assert sent[1:-1] == [history[0], *history[-11:]]
    widget.reload()
    assert_summarised(widget, 9)


def test_a_model_that_finds_the_context_too_long_gets_a_summary_instead(model, visit):
    overflow = Response(400, capture("openai-context-overflow.body.json").encode())
    model.will("One.", overflow, "The <b>notes</b>.", "Two.")
    widget = visit(model_url=model.url)
    widget.ask("First")
    widget.ask("Second")
    expect(widget.texts.last).to_have_text("Two.")
    widget.reload()
    assert_summarised(widget, 2)


@pytest.mark.parametrize(
    ("memory", "clipped"), [({"maxToolResultTokens": 50}, True), (False, False)]
)
def test_the_memory_option_reaches_the_run(stage, api, memory, clipped):
    api.add_tool("local.dump", lambda: LONG * 4, readOnlyHint=True)
    api.model.will(Call("local.dump"), "Done.")
    stage.evaluate(
        """async (options) => {
          const controller = PatchBridgeAgent.createAgentController(options);
          await controller.sendMessage("Go");
          controller.dispose();
        }""",
        {"endpoint": api.path, "memory": memory},
    )
    [result] = api.model.requests[1].json["request"]["messages"][-1]["blocks"]
    assert (len(result["content"][0]["text"]) < 300) == clipped
    assert (result["content"][0]["text"] == LONG * 4) != clipped


def test_a_bad_memory_option_throws_at_once(stage):
    script = """(memory) => {
      try { PatchBridgeAgent.createAgentController({endpoint: "/ai", memory}) }
      catch (error) { return error.message }
    }"""
    assert "memory.maxMemoryTokens is 0" in stage.evaluate(script, {"maxMemoryTokens": 0})
    assert "memory.trigger is not a setting" in stage.evaluate(script, {"trigger": 9})


def test_the_messages_api_is_spoken_and_a_busy_provider_is_asked_again(site, visit):
    busy = json_response({"error": {"message": "Overloaded"}}, 529)
    busy.headers["Retry-After"] = "Sun, 06 Nov 1994 08:49:37 GMT"
    replies = [busy, Response(200, capture("anthropic-reasoning-forced.sse").encode())]
    later = json_response({"error": {"message": "Slow down."}}, 429)
    later.headers["Retry-After"] = "3600"
    requests = []
    site.overrides["/claude/v1/messages"] = lambda request: (
        requests.append(request) or [*replies, later][len(requests) - 1]
    )
    widget = visit(model_url="/claude", model_api="anthropic")
    widget.ask("Two plus two?")
    expect(widget.texts.last).to_have_text("The answer is 4.")
    assert requests[0].headers["anthropic-dangerous-direct-browser-access"] == "true"
    widget.reload()
    widget.ask("Sure?")
    assert requests[2].json["messages"][1]["content"][0]["thinking"] == "Two plus two is four."
    expect(widget.part("error")).to_contain_text("It asks to be left for 3600 seconds.")


def test_a_server_that_does_not_allow_the_pages_origin_is_explained(model, visit):
    model.will(Response(200, b"", {"Access-Control-Allow-Origin": "https://elsewhere.test"}))
    widget = visit(model_url=model.url)
    widget.ask("Hi")
    expect(widget.part("error")).to_contain_text("allows this page's origin (CORS)")
