"""The page's WebMCP tools in the agent's registry."""

import pytest
from playwright.sync_api import Error, expect
from support.model import Call
from support.widget import Widget, show, tag

without_webmcp = pytest.mark.parametrize("stage", ["absent"], indirect=True)

# For what neither implementation can be made to do.
STUB = """
    const context = Object.assign(new EventTarget(), {
        tools: [{name: "find", description: "Finds."}],
        async getTools(options) { ran.push(options); return this.tools; },
    });
    const connectStub = options => PatchBridgeAgentWebMcp.connectDocumentWebMcp(
        registry, {modelContext: context}, {onRefreshError() {}, ...options});
"""
INVOKE = "registry.snapshot().invoke('find', {}, {toolCallId: 'c1'}, window.stopper?.signal)"


@pytest.fixture
def widget(stage, api):
    show(stage, tag(endpoint=api.path, storage_key=api.path))
    stage.evaluate("registry = document.querySelector('patchbridge-agent').toolRegistry")
    return Widget(stage).until_idle()


@without_webmcp
def test_a_browser_without_webmcp_is_told_apart_by_the_errors_name(run):
    assert run("return connect().catch(error => error.name)") == "WebMcpUnavailableError"


@without_webmcp
def test_the_global_is_frozen_and_the_first_copy_of_the_bundle_wins(stage):
    stage.evaluate("first = PatchBridgeAgentWebMcp")
    stage.add_script_tag(url="/ai/assets/patchbridge-agent-webmcp-adapter.js")
    assert stage.evaluate("first === PatchBridgeAgentWebMcp && Object.isFrozen(first)")


def test_tools_arrive_with_their_hints_and_ask_unless_they_only_read(run):
    read, write = run("""
        const annotations = {readOnlyHint: true, untrustedContentHint: true};
        await offer("read", {title: "Read", annotations, inputSchema: {required: ["id"]}});
        await offer("write", {inputSchema: undefined});
        await connect();
        return registry.snapshot().tools;
    """)
    assert write == {
        "name": "write",
        "title": None,
        "description": "The tool write.",
        "inputSchema": write["inputSchema"] | {"type": "object"},
        "annotations": {
            "readOnlyHint": False,
            "destructiveHint": True,
            "idempotentHint": False,
            "untrustedContentHint": False,
            "requireConfirmation": True,
        },
        "source": "WEBMCP",
        "permissions": [],
    }
    assert (read["title"], read["inputSchema"]["required"]) == ("Read", ["id"])
    hints = {name for name, value in read["annotations"].items() if value}
    assert hints == {"readOnlyHint", "untrustedContentHint"}


def test_the_agent_runs_an_imported_tool_once_and_only_after_approval(widget, run, api):
    run("await offer('book', {execute: ({seat}) => ({booked: seat})}); await connect()")
    api.model.will(Call("book", {"seat": "4A"}), "Booked")
    widget.send("Book 4A")
    expect(widget.button("Approve")).to_be_visible()
    expect(widget.part("approval")).to_contain_text("This may not be reversible.")
    expect(widget.button("Allow for this conversation")).to_have_count(0)
    assert run("return ran") == []
    widget.until_turn_ends(widget.button("Approve").click)
    assert run("return ran") == [["book", {"seat": "4A"}]]
    expect(widget.part("tool-result-block")).to_contain_text('{"booked":"4A"}')


def test_an_imported_tool_that_throws_gives_the_model_an_error_result(widget, run, api):
    run("""
        await offer("find", {annotations: {readOnlyHint: true}, execute() { throw "Gone"; }});
        await connect();
    """)
    api.model.will(Call("find"), "It failed")
    widget.ask("Find it")
    [result] = api.model.requests[1].json["request"]["messages"][-1]["blocks"]
    assert result["status"] == "error"
    expect(widget.texts.last).to_have_text("It failed")


def test_a_tool_that_writes_and_gives_no_answer_ends_the_turn(widget, run, api):
    run("await offer('book', {execute() { throw new Error('Lost'); }}); await connect()")
    api.model.will(Call("book"))
    widget.send("Book it")
    widget.until_turn_ends(widget.button("Approve").click)
    expect(widget.part("error")).to_contain_text("may or may not have happened")
    assert (len(api.model.requests), len(run("return ran"))) == (1, 1)


@pytest.mark.parametrize(
    ("answer", "content", "failed"),
    [
        ("{content: [{type: 'text', text: 'Full'}], isError: true}", "Full", True),
        ("{isError: true, why: 4}", '{"isError":true,"why":4}', True),
        ("{isError: false}", '{"isError":false}', False),
        ("null", "null", False),
    ],
)
def test_a_result_that_says_it_is_an_error_is_one(run, answer, content, failed):
    result = run(f"""
        await offer("find", {{execute: () => ({answer})}});
        await connect();
        return {INVOKE};
    """)
    assert (result["content"], result["isError"]) == (content, failed)


# The polyfill drops both annotations.
@pytest.mark.parametrize("stage", ["native"], indirect=True)
def test_a_consequential_tool_always_asks_and_one_for_debugging_is_not_offered(run):
    [tool] = run("""
        await offer("pay", {annotations: {readOnlyHint: true, consequentialHint: true}});
        await offer("dump", {annotations: {readOnlyHint: true, debugging: true}});
        await connect();
        return registry.snapshot().tools;
    """)
    hints = {name for name, value in tool["annotations"].items() if value}
    assert (tool["name"], hints) == ("pay", {"destructiveHint", "requireConfirmation"})


@without_webmcp
@pytest.mark.parametrize("schema", ["null", "'null'"])
def test_a_null_schema_is_no_schema(run, schema):
    [tool] = run(f"""{STUB}
        Object.assign(context.tools[0], {{inputSchema: {schema}, annotations: null}});
        await connectStub();
        return registry.snapshot().tools;
    """)
    assert tool["inputSchema"] == {"type": "object"}


def test_the_callers_signal_ends_a_call(run):
    name = run(f"""
        window.stopper = new AbortController();
        const execute = () => new Promise(() => setTimeout(() => stopper.abort()));
        await offer("find", {{execute}});
        await connect();
        return {INVOKE}.catch(error => error.name).finally(() => delete window.stopper);
    """)
    assert name == "AbortError"


def test_the_registry_follows_the_page_until_the_adapter_stops(stage, run):
    run("window.brief = new AbortController(); await connect(); await offer('a', {}, brief.signal)")
    stage.wait_for_function("registered().join() === 'a WEBMCP'")
    run("brief.abort(); await offer('b')")
    stage.wait_for_function("registered().join() === 'b WEBMCP'")
    assert (
        run(
            "adapter.stop(); adapter.stop(); await offer('c'); await offered(); return registered()"
        )
        == []
    )
    with pytest.raises(Error, match="not started"):
        run("adapter.refresh()")
    assert run("await adapter.start(); return registered()") == ["b WEBMCP", "c WEBMCP"]
    with pytest.raises(Error, match="already started"):
        run("await adapter.start()")


def test_a_change_that_cannot_be_loaded_is_reported_and_the_old_tools_stay(stage, run):
    run("register('taken'); await offer('a'); await connect(); await offer('taken')")
    stage.wait_for_function("reported.length")
    assert run("return reported[0]") == "A tool named taken is already registered."
    assert run("return registered()") == ["a WEBMCP", "taken FRONTEND_LOCAL"]


@without_webmcp
def test_a_schema_given_as_text_is_parsed(run):
    [tool] = run(f"""{STUB}
        context.tools[0].inputSchema = '{{"required": ["id"]}}';
        await connectStub();
        return registry.snapshot().tools;
    """)
    assert tool["inputSchema"] == {"required": ["id"]}


@without_webmcp
@pytest.mark.parametrize("schema", ["{oops", "[]"])
def test_a_malformed_schema_fails_the_start_and_leaves_nothing_behind(run, schema):
    message, after_failure, after_repair = run(f"""{STUB}
        context.tools.push({{name: "bad", description: "Bad.", inputSchema: "{schema}"}});
        const failure = [await connectStub().catch(error => error.message), registered()];
        context.tools.pop();
        await connectStub();
        return [...failure, registered()];
    """)
    assert "bad is not a JSON object" in message
    assert (after_failure, after_repair) == ([], ["find WEBMCP"])


@without_webmcp
def test_options_name_the_provider_and_the_origins(run):
    origins = {"fromOrigins": ["https://shop.test"]}
    assert run(f"{STUB} await connectStub({origins}); return ran") == [origins]
    with pytest.raises(Error, match="id webmcp is already"):
        run(f"{STUB} await connectStub()")
    run(f"{STUB} context.tools = []; await connectStub({{providerId: 'second'}})")
    with pytest.raises(Error, match="needs an onRefreshError"):
        run(f"{STUB} await connectStub({{onRefreshError: undefined}})")


@without_webmcp
def test_a_result_that_is_not_text_is_a_failure(run):
    with pytest.raises(Error, match="not text"):
        run(f"{STUB} context.executeTool = async () => 4; await connectStub(); await {INVOKE}")
