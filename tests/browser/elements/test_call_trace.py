"""The call trace."""

import json
from datetime import datetime

import pytest
from playwright.sync_api import expect
from support.model import Call
from support.widget import Viewer, Widget, show

NAME = "patchbridge-agent-call-trace"
START = datetime(2030, 1, 15, 9, 5, 7).timestamp() * 1000


def model_call(start, end, **fields):
    return {
        "type": "model-call",
        "startedAt": START + start,
        "endedAt": end and START + end,
        "text": "",
        "reasoning": "",
        "toolCallIds": [],
        **dict.fromkeys(["stopReason", "usage", "firstTokenLatencyMs", "outputDurationMs"]),
        **fields,
    }


def run(trace_id, *steps, **fields):
    question = {"type": "user-input", "at": START, "text": "Ship <b>7</b>", "imageCount": 0}
    return {
        "traceId": trace_id,
        "startedAt": START,
        "endedAt": START + 4000,
        "outcome": {"type": "completed"},
        "failed": None,
        "records": [question, *steps],
        **fields,
    }


def traces(*runs, error=None):
    return {"conversationId": "c1", "traces": list(runs), "persistenceError": error}


USAGE = {"inputTokens": 120, "outputTokens": 30}
CALL = {"callId": "a", "toolName": "ship"}
SHIPPING = run(
    "t1",
    model_call(
        0, 1000, toolCallIds=["a"], usage=USAGE, firstTokenLatencyMs=400, outputDurationMs=600
    ),
    {"type": "tool-call", **CALL, "startedAt": START + 1000, "endedAt": START + 3000}
    | {"argumentsText": '{\n  "order": 7\n}', "resultText": "No such order", "isError": True},
    {"type": "confirmation", **CALL, "approved": True}
    | {"requestedAt": START + 1000, "resolvedAt": START + 2000},
    model_call(3000, 4000, text="Sorry", usage=USAGE, firstTokenLatencyMs=0, outputDurationMs=0),
)


@pytest.fixture
def trace(stage):
    show(stage, f'<{NAME} style="height: 400px"></{NAME}>')
    return Viewer(stage, NAME)


def test_with_nothing_to_show_there_is_nothing_to_export_or_clear(trace):
    expect(trace.part("empty")).to_have_text("Not connected to an agent.")
    trace.bind("traceSource", traces())
    expect(trace.part("empty")).to_contain_text("No traces")
    expect(trace.part("clear-button")).to_be_disabled()
    expect(trace.button("Export")).to_be_disabled()


def test_a_run_shows_its_totals_and_each_step_its_figures(trace):
    trace.bind("traceSource", traces(SHIPPING))
    expect(trace.part("header").locator('[part="meta"]')).to_have_text("1 run")
    expect(trace.part("trace-heading")).to_contain_text(
        "09:05:07 · 2 model calls · 1 tool call · 240 tokens in, 60 out · 4.0 s"
    )
    question, asking, call, approval, answer = trace.part("record").all()
    expect(question).to_contain_text("Ship <b>7</b>")
    expect(asking).to_contain_text("120 in, 30 out · first token 400 ms · 50.0 tokens/s")
    expect(asking).to_have_attribute("data-error", "false")
    expect(call).to_have_attribute("data-kind", "tool-call")
    expect(call).to_have_attribute("data-error", "true")
    expect(call).to_contain_text("2.0 s")
    expect(approval).to_contain_text("Approved")
    expect(answer).to_contain_text("first token 0 ms")
    expect(answer).not_to_contain_text("tokens/s")


def test_each_step_has_its_place_on_the_runs_timeline(trace):
    trace.bind("traceSource", traces(SHIPPING))
    spans = (
        trace.part("record")
        .locator("line")
        .evaluate_all("""lines => lines.map(line =>
        [line.x1, line.x2].map(x => x.baseVal.value / line.parentNode.clientWidth))""")
    )
    expected = [[0, 0.25], [0.25, 0.75], [0.25, 0.5], [0.75, 1]]
    assert spans == [pytest.approx(span, abs=0.01) for span in expected]
    expect(trace.root.locator("[style]")).to_have_count(0)


def test_the_step_that_a_run_failed_in_is_marked(trace):
    failed = {"code": "MODEL_FAILED", "message": "Overloaded"}
    steps = model_call(0, 1000), model_call(1000, None)
    trace.bind("traceSource", traces(run("a", *steps, outcome=None, failed=failed)))
    expect(trace.part("record").nth(2)).to_have_attribute("data-error", "true")
    expect(trace.root.locator('[data-error="true"]')).to_have_count(1)


def test_each_run_says_how_it_ended(trace):
    failed = {"code": "MODEL_FAILED", "message": "Overloaded"}
    trace.bind(
        "traceSource",
        traces(
            run("a"),
            run("b", outcome={"type": "max-tokens"}),
            run("c", outcome={"type": "cancelled"}),
            run("d", outcome=None, failed=failed),
            run("e", model_call(0, None), outcome=None, endedAt=None),
            error="Quota exceeded",
        ),
    )
    expect(trace.part("status")).to_have_text(
        ["Completed", "Truncated", "Cancelled", "Failed · MODEL_FAILED", "Running"]
    )
    expect(trace.part("trace").nth(3)).to_contain_text("Overloaded")
    expect(trace.part("list").get_by_role("heading").last).to_have_text("Run 5")
    expect(trace.part("warning")).to_contain_text("Quota exceeded")


def test_one_row_is_open_at_a_time(trace):
    trace.bind("traceSource", traces(SHIPPING))
    question, _, call, *_ = trace.part("record").all()
    question.click()
    call.click()
    expect(question).to_have_attribute("aria-expanded", "false")
    expect(call).to_have_attribute("aria-expanded", "true")
    expect(trace.part("detail").get_by_role("definition")).to_have_text(
        ['{ "order": 7 }', "No such order"]
    )
    call.click()
    expect(trace.part("detail")).to_have_count(0)


def test_an_update_keeps_the_focus_the_scroll_and_the_open_row(trace):
    runs = [SHIPPING | {"traceId": f"t{number}"} for number in range(6)]
    trace.bind("traceSource", traces(*runs[:5]))
    trace.part("record").nth(17).click()
    expect(trace.part("detail")).to_be_visible()
    place = trace.part("detail").bounding_box()["y"]
    trace.publish(traces(*runs[1:]))
    row = trace.part("record").nth(12)
    expect(row).to_be_focused()
    expect(row).to_have_attribute("aria-expanded", "true")
    assert trace.part("detail").bounding_box()["y"] == pytest.approx(place, abs=1)


def test_export_downloads_the_traces_as_json(trace):
    trace.bind("traceSource", traces(SHIPPING))
    with trace.page.expect_download() as download:
        trace.button("Export").click()
    assert download.value.suggested_filename == "call-trace.json"
    exported = json.loads(download.value.path().read_text())
    assert exported == {"conversationId": "c1", "traces": [SHIPPING]}


def test_clear_asks_first(trace):
    trace.bind("traceSource", traces(SHIPPING))
    trace.page.once("dialog", lambda dialog: dialog.dismiss())
    trace.part("clear-button").click()
    assert trace.calls == []
    trace.page.once("dialog", lambda dialog: dialog.accept())
    trace.part("clear-button").click()
    assert trace.calls == ["clear"]


def test_the_note_on_storage_is_a_modal_that_outlives_an_update(trace):
    trace.bind("traceSource", traces())
    trace.part("info-button").click()
    trace.publish(traces(SHIPPING))
    expect(trace.part("info-dialog")).to_contain_text("never uploaded")
    assert trace.part("info-dialog").evaluate("dialog => dialog.matches(':modal')")
    trace.button("Close").click()
    expect(trace.part("info-dialog")).to_be_hidden()
    expect(trace.part("info-button")).to_be_focused()


def test_it_listens_only_while_connected_and_keeps_its_source(trace):
    trace.bind("traceSource", traces(SHIPPING))
    listeners = trace.evaluate("""async element => {
        const counts = [element.stub.listeners.size];
        element.remove();
        await new Promise(resolve => setTimeout(resolve));
        counts.push(element.stub.listeners.size);
        document.body.append(element);
        return [...counts, element.stub.listeners.size];
    }""")
    assert listeners == [1, 0, 1]
    expect(trace.part("trace")).to_have_count(1)


def test_it_picks_up_a_source_that_was_set_before_its_script_loaded(site, open_tab):
    page = open_tab(site.page(f"<{NAME}></{NAME}>"))
    trace = Viewer(page, NAME)
    trace.bind("traceSource", traces(SHIPPING))
    page.add_script_tag(url=f"/ai/assets/{NAME}.js")
    expect(trace.part("record")).to_have_count(5)


@pytest.mark.parametrize(("mode", "kept"), [("memory", 0), ("persistent", 1)])
def test_it_follows_a_widgets_run_which_only_persistent_mode_keeps(stage, markup, api, mode, kept):
    def open_page():
        show(stage, f"{markup(call_trace=mode)}<{NAME}></{NAME}>")
        trace.evaluate("""element => {
            element.traceSource = element.previousSibling.controller.getCallTraceSource();
        }""")
        widget.until_idle()

    widget, trace = Widget(stage), Viewer(stage, NAME)
    api.add_tool("ship", lambda: "On its way")
    api.model.will(Call("ship"), "Shipped", "Again")
    open_page()
    widget.send("Ship it")
    expect(trace.part("record")).to_contain_text(["Ship it", "31 in, 9 out", "ship", "No answer"])
    expect(trace.part("status")).to_have_text("Running")
    widget.until_turn_ends(widget.button("Approve").click)
    expect(trace.part("record")).to_contain_text(["Approved", "Shipped"])
    expect(trace.part("status")).to_have_text("Completed")
    open_page()
    widget.ask("Once more")
    expect(trace.part("status")).to_have_text(["Completed"] * (kept + 1))
    stage.once("dialog", lambda dialog: dialog.accept())
    trace.part("clear-button").click()
    expect(trace.part("empty")).to_be_visible()
