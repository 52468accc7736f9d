"""Each option of createAgentController, supplied in JavaScript."""

import pytest
from support.http import Response
from support.model import Call


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ("undefined", "endpoint"),
        ("{}", "endpoint"),
        ("{endpoint: null}", "endpoint"),
        ("{endpoint: 7}", "endpoint"),
        ("{endpoint, provider: {url: '/v1', model: 'm'}}", "provider"),
        ("{endpoint, engine: {}, model: {}}", "model"),
        ("{endpoint, engine: {}, runtime: {}}", "runtime"),
        ("{endpoint, toolRegistry: new DefaultToolRegistry(), toolClient: {}}", "toolClient"),
        ("{endpoint, history: 'local', conversationClient: {}}", "conversationClient"),
        ("{endpoint, history: 'remote'}", "history"),
        ("{endpoint, callTrace: {mode: 'always'}}", "callTrace.mode"),
        ("{endpoint, callTrace: {}}", "callTrace.mode"),
        ("{endpoint, runtime: {limits: {maxCalls: 1}}}", "maxCalls"),
        ("{endpoint, runtime: {limits: {maxDurationMs: 2 ** 31}}}", "maxDurationMs"),
        ("{provider: {url: '/v1', model: 'm'}, model: {}}", "model"),
        ("{provider: {url: '/v1', model: 'm'}, engine: {}}", "engine"),
        ("{provider: {url: '/v1'}}", "model"),
        ("{provider: {url: 'http://', model: 'm'}}", "url"),
        ("{provider: {url: '/v1', model: 'm', api: 'other'}}", "provider.api"),
    ],
)
def test_a_mistake_in_the_options_throws_at_once_and_is_named(js, options, named):
    assert named in js(f"return thrown(() => createAgentController({options}))?.message ?? ''")


def test_every_limit_must_be_a_positive_safe_integer(js):
    assert (
        js("""
        const bad = [0, -1, 1.5, NaN, Infinity, 2 ** 53, "1", null, undefined];
        const all = DEFAULT_AGENT_EXECUTION_LIMITS;
        const limits = Object.keys(all).flatMap(name => bad.map(value => ({[name]: value})));
        return limits.filter(one => !thrown(() => create({runtime: {limits: one}}))
          || !thrown(() => new DefaultAgentRuntime(scripted(), {limits: {...all, ...one}})));
    """)
        == []
    )


def test_the_default_limits_are_exported_frozen(js):
    assert js("return Object.isFrozen(DEFAULT_AGENT_EXECUTION_LIMITS)")
    assert js("return DEFAULT_AGENT_EXECUTION_LIMITS") == {
        "maxModelCalls": 16,
        "maxToolCalls": 32,
        "maxDurationMs": 300_000,
        "maxModelOutputCharacters": 100_000,
        "maxToolResultCharacters": 100_000,
    }


@pytest.mark.parametrize(
    ("limit", "code"),
    [
        ("maxModelCalls", "AGENT_MAX_MODEL_CALLS"),
        ("maxToolCalls", "AGENT_MAX_TOOL_CALLS"),
        ("maxDurationMs", "AGENT_EXECUTION_TIMEOUT"),
        ("maxModelOutputCharacters", "MODEL_OUTPUT_LIMIT_EXCEEDED"),
        ("maxToolResultCharacters", "TOOL_RESULT_LIMIT_EXCEEDED"),
    ],
)
def test_each_limit_can_be_set_alone(js, limit, code):
    script = """
        const model = scripted(calls("look", "look"), [never]);
        const controller = create({model, runtime: {limits: {[given]: 1}}});
        controller.registerTool(tool("look"));
        await controller.sendMessage("Go");
        return controller.getState().error.code;
    """
    assert js(script, limit) == code


def test_an_option_that_is_null_counts_as_absent(js, model):
    model.will("Hello")
    script = """
        const absent = {endpoint: null, transport: null, runtime: null, history: null};
        const controller = create({provider: {url: given, model: "small"}, ...absent});
        await controller.sendMessage("Hi");
        return [texts(controller.getState()), controller.getState().notices];
    """
    assert js(script, model.url) == [["Hi", "Hello"], []]


def test_with_its_own_model_tools_and_conversations_a_host_needs_no_server(js, server):
    assert js("""
        const toolClient = {
          list: async () => [provided("remote.echo").definition],
          call: async (name, args, {toolCallId}, signal) => {
            const content = JSON.stringify([name, args, signal.aborted]);
            return {toolCallId, content, isError: true, unknown: "ignored"};
          },
        };
        const conversationClient = memoryStore(), parts = {toolClient, conversationClient};
        const model = scripted(calls(["remote.echo", {a: null}]), says("Done"));
        await create({...parts, model}).sendMessage("Go");
        const reader = create(parts);
        await reader.initialize();
        const read = results(reader.getState());
        await reader.deleteConversation(reader.getState().conversation.conversationId);
        return [read, conversationClient.saved.size];
    """) == [[["error", '["remote.echo",{"a":null},false]']], 0]
    assert server.log == []


def test_a_hosts_own_registry_replaces_the_endpoints_tools(js, server):
    assert (
        js("""
        class Snapshot {
          #tool = provided("own");
          get revision() { return 7; }
          get tools() { return [this.#tool.definition]; }
          invoke(name, ...rest) { return this.#tool.invoke(...rest); }
        }
        const snapshot = new Snapshot();
        const toolRegistry = {
          snapshot: () => snapshot, refresh: async () => snapshot, subscribe: () => () => {},
        };
        const model = scripted(calls("own"), says("Done"), calls("own"), says("Done"));
        const engine = new DefaultAgentRuntime(model, {limits: DEFAULT_AGENT_EXECUTION_LIMITS});
        const outcomes = [];
        for (const controller of [create({toolRegistry, model}), create({toolRegistry, engine})]) {
          await controller.sendMessage("Go");
          const kept = controller.getToolRegistry() === toolRegistry;
          outcomes.push(kept && results(controller.getState()));
        }
        return outcomes;
    """)
        == [[["success", "own"]]] * 2
    )
    assert server.requests("GET /tools") == []


@pytest.mark.parametrize(
    "options",
    [
        "{model: {stream: fail}}",
        "{model: scripted([...begins('A'), fail])}",
        "{engine: {start: fail, dispose() {}}}",
        "{model, context: fail}",
        "{model, runtime: {now: fail}}",
        "{model, runtime: {createId: fail}}",
        "{model, runtime: {modelInterceptors: [{intercept: fail}]}}",
        "{model, runtime: {toolInterceptors: [{intercept: fail}]}}",
        "{model, conversationClient: {create: fail}}",
        "{transport: {request: fail}}",
    ],
)
def test_what_a_hosts_part_throws_reaches_the_state(js, options):
    assert js(f"""
        const own = {{code: "OURS", message: "No.", retryable: true, detail: new Map()}};
        const errors = [];
        for (const fault of [own, new TypeError("Plain."), Object.create(null)]) {{
          const fail = () => {{ throw fault; }}, model = scripted(calls("look"), says("Done"));
          const controller = create({options});
          controller.registerTool(tool("look"));
          await controller.sendMessage("Go");
          errors.push(controller.getState().error);
        }}
        const [ours, plain, bare] = errors;
        return [ours === own, plain.message.endsWith("Plain."), plain instanceof Error, !!bare];
    """) == [True, True, False, True]


def test_create_id_names_replies_results_and_confirmations(js):
    assert js("""
        let count = 0;
        const runtime = {createId: kind => `${kind}:${++count}`};
        const controller = create({model: scripted(calls("change"), says("Done")), runtime});
        controller.registerTool(writingTool("change"));
        const sent = controller.sendMessage("Go"), {interruptId} = await asked(controller);
        controller.approveTool();
        await sent;
        return [interruptId, controller.getState().messages.slice(1).map(({id}) => id)];
    """) == ["interrupt:2", ["message:1", "message:3", "message:4"]]


def test_instructions_and_each_turns_context_go_to_the_model_and_are_not_stored(js, server):
    server.model.will("One", "Two")
    js("""
        const contexts = [{record: 7}, "Nothing is open."];
        const context = async () => contexts.shift();
        const controller = create({instructions: "Be brief.", context});
        await controller.sendMessage("First");
        await controller.sendMessage("Second");
    """)
    first, second = (request.json["request"]["messages"] for request in server.model.requests)
    assert (first[0]["role"], first[0]["blocks"][0]["text"]) == ("system", "Be brief.")
    assert first[-1]["blocks"][0]["text"].endswith('{"record":7}')
    assert second[-1]["blocks"][0]["text"].endswith("Nothing is open.")
    [saved] = server.conversations.values()
    stored = [b["text"] for message in saved["context"]["messages"] for b in message["blocks"]]
    assert stored == ["First", "One", "Second", "Two"]


def test_on_event_hears_of_each_result_and_of_the_end_of_the_turn(js, server):
    server.add_tool("local.stock", lambda: "4", readOnlyHint=True)
    server.model.will(Call("local.stock", id="c1"), "Four")
    events = js("""
        const events = [];
        await create({onEvent: event => events.push(event)}).sendMessage("Stock?");
        return events;
    """)
    assert events == [
        {"type": "tool-result", "toolCallId": "c1", "toolName": "local.stock"}
        | {"content": "4", "isError": False},
        {"type": "turn-end", "conversationId": next(iter(server.conversations)), "error": None}
        | {"outcome": {"type": "completed", "stopReason": "end-turn"}},
    ]


def test_the_open_conversation_is_remembered_under_the_storage_key(js, server):
    for name in ("older", "newer"):
        server.add_conversation(name, id=name)
    assert (
        js("""
        const opened = [];
        for (const storageKey of [scope, undefined]) {
          await create({storageKey}).loadConversation("older");
          await roundTrip();
          const key = storageKey ?? "patchbridge-agent:last-conversation";
          const controller = create({storageKey}), kept = localStorage.getItem(key);
          await controller.initialize();
          const {title} = controller.getState().conversation;
          controller.startNewConversation();
          await roundTrip();
          opened.push([kept, title, localStorage.getItem(key)]);
        }
        return opened;
    """)
        == [["older", "older", None]] * 2
    )


def test_a_provider_is_called_directly_with_the_pages_tools(js, server, model):
    model.key = "secret"
    model.will(Call("frontend.look"), "Seen")
    script = """
        const provider = {url: given, model: "small", apiKey: " secret\\n"};
        const controller = create({provider});
        controller.registerTool(tool("frontend.look"));
        await controller.sendMessage("Look");
        const later = create({provider});
        await later.initialize();
        return texts(later.getState());
    """
    assert js(script, model.url) == ["Look", "frontend.look", "ok", "Seen"]
    assert model.requests[0].json["model"] == "small"
    assert server.log == []


def test_a_key_can_be_given_after_the_provider_has_asked_for_one(js, model):
    model.key = "secret"
    model.will("Hello")
    script = """
        const controller = create({provider: {url: given, model: "small"}});
        await controller.sendMessage("Hi");
        const {code} = controller.getState().error;
        controller.setApiKey("secret");
        await controller.retry();
        const answered = texts(controller.getState());
        await controller.eraseLocalData();
        await controller.sendMessage("Again");
        return [code, answered, controller.getState().error.code];
    """
    assert js(script, model.url) == ["API_KEY_REQUIRED", ["Hi", "Hello"], "API_KEY_REQUIRED"]


def test_a_providers_redirect_is_not_followed_with_the_key(js, shared_site, model):
    elsewhere = Response(307, b"", {"Location": f"{model.url}/chat/completions"})
    shared_site.overrides["/app/moved/chat/completions"] = elsewhere
    model.will("Hello")
    assert (
        js("""
        const controller = create({provider: {url: "moved", model: "small", apiKey: "secret"}});
        await controller.sendMessage("Hi");
        return controller.getState().error.code;
    """)
        == "NETWORK_ERROR"
    )
    assert "/app/moved/chat/completions" in shared_site.paths
    assert model.requests == []


def test_a_transport_also_carries_a_providers_requests(js, model):
    model.will("Hello")
    script = """
        const request = (url, init) => fetch(url, {...init, headers: {...init.headers, Team: "a"}});
        const provider = {url: given, model: "small"};
        await create({provider, transport: {request}}).sendMessage("Hi");
    """
    js(script, model.url)
    assert model.requests[0].headers["team"] == "a"
