"""The widget as a host page sees it: attributes, properties, events and its life in the DOM."""

import pytest
from playwright.sync_api import expect
from support.http import TIMEOUT_SECONDS, Gate
from support.model import Call
from support.widget import BUNDLES, Widget, show, take_errors

COUNT_STARTS = """element => {
    element.starts = [];
    element.parentNode.addEventListener(
        "patchbridge-agent-ready", ({detail}) => element.starts.push(detail.toolRegistry));
    element.first = element.toolRegistry;
}"""
STARTS = """element => ({
    starts: element.starts.length,
    sameRegistry: element.toolRegistry === element.first,
})"""


def test_ready_fires_once_within_connecting_and_crosses_a_shadow_root(stage, api):
    seen = stage.evaluate(
        """endpoint => {
            const host = document.body.appendChild(document.createElement("div"));
            const events = [];
            host.addEventListener("patchbridge-agent-ready", event => events.push(event));
            const element = document.createElement("patchbridge-agent");
            element.setAttribute("endpoint", endpoint);
            element.setAttribute("call-trace", "memory");
            element.runtimeOptions = {};
            const early = events.length;
            host.attachShadow({mode: "open"}).append(element);
            const [{bubbles, composed, detail}] = events;
            const {controller} = element;
            return {
                counts: [early, events.length],
                keys: Object.keys(detail),
                facts: [
                    bubbles, composed, Object.isFrozen(detail), element.shadowRoot.mode === "open",
                    detail.toolRegistry === element.toolRegistry,
                    detail.toolInspectionSource === controller.getToolInspectionSource(),
                    detail.callTraceSource === controller.getCallTraceSource(),
                ],
            };
        }""",
        api.path,
    )
    assert seen == {
        "counts": [0, 1],
        "keys": ["toolRegistry", "toolInspectionSource", "callTraceSource"],
        "facts": [True] * 7,
    }


def test_it_has_no_registry_before_it_is_connected_or_after_it_is_removed(stage, api):
    before, during, after = stage.evaluate(
        """endpoint => {
            const element = document.createElement("patchbridge-agent");
            element.setAttribute("endpoint", endpoint);
            const tool = {name: "a", description: "A.", inputSchema: {}, execute() {}};
            const probe = () => {
                const running = [element.toolRegistry, element.controller].map(x => x !== null);
                try { return [...running, element.registerTool(tool).definition.name]; }
                catch (error) { return [...running, error.message]; }
            };
            const before = probe();
            document.body.append(element);
            const during = probe();
            element.remove();
            return [before, during, probe()];
        }""",
        api.path,
    )
    assert during == [True, True, "a"]
    assert before == after
    assert after == [False, False, "<patchbridge-agent> is not running; connect it first."]


@pytest.mark.parametrize(
    "change",
    [
        "element.setAttribute('endpoint', element.getAttribute('endpoint') + '/')",
        "element.setAttribute('call-trace', 'memory')",
        "element.setAttribute('instructions', 'Be brief.')",
        "element.setAttribute('storage-key', 'someone-else')",
        "element.setAttribute('history', 'local')",
        "element.runtimeOptions = element.value ??= {}",
        "element.httpTransport = element.value ??= {request: (url, init) => fetch(url, init)}",
    ],
)
def test_a_new_dependency_rebuilds_the_controller(widget, change):
    widget.evaluate(COUNT_STARTS)
    widget.evaluate(f"element => {{ {change} }}")
    assert widget.evaluate(STARTS) == {"starts": 1, "sameRegistry": False}


def test_setting_the_same_value_again_rebuilds_nothing(widget):
    widget.evaluate("""element => {
        element.runtimeOptions = {};
        element.httpTransport = new PatchBridgeAgent.FetchHttpTransport();
    }""")
    widget.evaluate(COUNT_STARTS)
    widget.evaluate("""element => {
        element.runtimeOptions = element.runtimeOptions;
        element.httpTransport = element.httpTransport;
        element.setAttribute("endpoint", element.getAttribute("endpoint"));
    }""")
    assert widget.evaluate(STARTS) == {"starts": 0, "sameRegistry": True}


def test_title_login_url_and_theme_only_redraw(widget):
    expect(widget.part("title")).to_have_text("AI assistant")
    widget.evaluate(COUNT_STARTS)
    widget.input.fill("Half a thought")
    for name, value in {"title": "<b>Help</b>", "login-url": "/in", "theme": "none"}.items():
        widget.set(name, value)
    expect(widget.part("title")).to_have_text("<b>Help</b>")
    expect(widget.input).to_have_value("Half a thought")
    assert widget.evaluate(STARTS) == {"starts": 0, "sameRegistry": True}


def test_an_unknown_trace_mode_throws_and_a_known_one_then_starts_it(stage, markup):
    show(stage, markup(call_trace="always"))
    [error] = take_errors(stage)
    assert 'call-trace is "always"' in error
    widget = Widget(stage)
    assert widget.evaluate("element => element.toolRegistry") is None
    widget.set("call-trace", "off")
    expect(widget.input).to_be_visible()


def test_replacing_runtime_options_cancels_the_run_and_drops_the_pages_tools(widget, api):
    widget.add_tool("mark")
    api.model.will(["So far", Gate()])
    widget.send("Go")
    expect(widget.part("streaming-message")).to_have_text("So far")
    # Until the server has created it, the next controller starts with a new chat.
    expect(widget.conversations).to_have_count(1)
    widget.evaluate("element => { element.runtimeOptions = {limits: {maxModelCalls: 8}} }")
    assert api.model.requests[0].hung_up.wait(TIMEOUT_SECONDS)
    expect(widget.texts).to_have_text(["Go", "So far"])
    assert widget.evaluate("element => element.toolRegistry.snapshot().tools") == []


def test_a_move_in_mid_stream_keeps_the_controller_and_the_run(widget, api):
    api.model.will(["One", gate := Gate(), " two"])
    widget.send("Count")
    expect(widget.part("streaming-message")).to_have_text("One")
    widget.evaluate(COUNT_STARTS)
    widget.evaluate("""element => {
        element.remove();
        document.querySelector("aside").append(element);
        return new Promise(resolve => setTimeout(resolve));
    }""")
    widget.until_turn_ends(gate.open)
    expect(widget.texts).to_have_text(["Count", "One two"])
    assert widget.evaluate(STARTS) == {"starts": 0, "sameRegistry": True}


def test_connecting_again_later_starts_afresh_with_the_new_attributes(widget, api):
    api.model.will("Hello")
    widget.ask("Hi")
    widget.evaluate(COUNT_STARTS)
    widget.evaluate("""async element => {
        element.remove();
        await new Promise(resolve => setTimeout(resolve));
        element.title = "Back";
        document.querySelector("main").append(element);
    }""")
    assert widget.evaluate(STARTS) == {"starts": 1, "sameRegistry": False}
    expect(widget.part("title")).to_have_text("Back")
    expect(widget.texts).to_have_text(["Hi", "Hello"])


def test_a_change_made_during_a_move_is_announced_where_the_page_can_hear_it(widget):
    widget.evaluate(COUNT_STARTS)
    widget.evaluate("""element => {
        element.remove();
        element.setAttribute("call-trace", "memory");
        document.querySelector("main").append(element);
    }""")
    assert widget.evaluate(STARTS) == {"starts": 1, "sameRegistry": False}


def test_properties_set_before_the_script_loads_take_effect(site, open_tab, api, markup):
    early = """<script>
        const element = document.querySelector("patchbridge-agent");
        var starts = 0;
        element.addEventListener("patchbridge-agent-ready", () => starts++);
        element.runtimeOptions = {limits: {maxModelCalls: 1}};
        element.context = () => "Order 9 is open.";
        element.httpTransport = {
            request: (url, init) => fetch(url, {...init, headers: {...init.headers, csrf: "t"}}),
        };
    </script>"""
    widget = Widget(open_tab(site.page(markup() + early + BUNDLES + BUNDLES)))
    api.add_tool("stock", lambda: "4", readOnlyHint=True)
    api.model.will(Call("stock"))
    widget.ask("Stock?")
    expect(widget.part("error")).to_contain_text("[AGENT_MAX_MODEL_CALLS]")
    assert {request.headers.get("csrf") for _, request in api.log} == {"t"}
    assert b"Order 9 is open." in api.model.requests[0].body
    assert widget.page.evaluate("starts") == 1


def test_the_specifications_example_runs_against_the_default_endpoint(site, open_tab):
    page = """<script src="/ai/assets/patchbridge-agent.js"></script>
<patchbridge-agent></patchbridge-agent>
<script>
const widget = document.querySelector('patchbridge-agent');
widget.runtimeOptions = {
  limits: {maxModelCalls: 8, maxDurationMs: 120_000},
};
</script>"""
    api = site.endpoint("/ai")
    api.add_tool("stock", lambda: "4", readOnlyHint=True)
    api.model.will(*(Call("stock") for _ in range(9)))
    widget = Widget(open_tab(site.page(page)))
    widget.ask("Stock?")
    expect(widget.part("error")).to_contain_text("[AGENT_MAX_MODEL_CALLS]")
    assert (len(api.model.requests), api.violations) == (8, [])


def test_a_framework_can_tell_that_each_property_is_one(stage):
    names = ["httpTransport", "runtimeOptions", "apiKey", "context"]
    known = "names => names.filter(name => name in document.createElement('patchbridge-agent'))"
    assert stage.evaluate(known, names) == names


def test_context_is_read_for_each_turn_and_never_stored_or_shown(widget, api):
    widget.evaluate("element => { let order = 6; element.context = () => ({order: ++order}) }")
    api.model.will("One", "Two")
    widget.ask("First")
    widget.ask("Second")
    first, _, second = api.model.requests[1].json["request"]["messages"]
    assert first["blocks"][0]["text"].endswith('{"order":7}')
    assert second["blocks"][0]["text"].endswith('{"order":8}')
    assert "order" not in str(api.conversations)
    expect(widget.texts).to_have_text(["First", "One", "Second", "Two"])


def test_the_page_hears_each_tool_result_and_the_end_of_each_turn(widget, api):
    widget.evaluate("""element => {
        element.heard = [];
        for (const name of ["tool-result", "turn-end"]) {
            element.parentNode.addEventListener(`patchbridge-agent-${name}`,
                ({detail}) => element.heard.push(detail));
        }
    }""")
    api.add_tool("stock", lambda: "4", readOnlyHint=True)
    api.model.will(Call("stock", id="c1"), "Four")
    widget.ask("Stock?")
    widget.ask("And with no reply left?")
    result, completed, failed = widget.evaluate("element => element.heard")
    assert result == {
        "type": "tool-result",
        "toolCallId": "c1",
        "toolName": "stock",
        "content": "4",
        "isError": False,
    }
    assert completed == {
        "type": "turn-end",
        "conversationId": next(iter(api.conversations)),
        "outcome": {"type": "completed", "stopReason": "end-turn"},
        "error": None,
    }
    assert failed["outcome"] is None
    assert failed["error"]["code"]


def test_two_widgets_share_the_worker_and_nothing_else(stage, site, api, markup):
    other = site.endpoint()
    right_tag = markup(id="right", endpoint=other.path, storage_key=other.path)
    show(stage, markup(id="left") + right_tag)
    left, right = Widget(stage, "#left"), Widget(stage, "#right")
    left.add_tool("mark")
    api.model.will(["Left", gate := Gate(), " goes on"])
    other.model.will(["Right", Gate()])
    left.send("A")
    right.send("B")
    expect(right.part("streaming-message")).to_have_text("Right")
    right.until_turn_ends(right.button("Stop").click)
    left.until_turn_ends(gate.open)
    expect(left.texts).to_have_text(["A", "Left goes on"])
    expect(right.texts).to_have_text(["B", "Right"])
    expect(left.conversations).to_have_text(["A"])
    expect(right.conversations).to_have_text(["B"])
    assert other.model.requests[0].json["request"]["tools"] == []
    assert len(stage.workers) == 1


def test_two_widgets_in_one_storage_scope_each_keep_their_own_draft(stage, markup):
    show(stage, markup() * 2)
    inputs = Widget(stage).input
    inputs.first.fill("Left")
    inputs.last.fill("Right")
    show(stage, markup() * 2)
    expect(inputs.first).to_have_value("Left")
    expect(inputs.last).to_have_value("Right")
