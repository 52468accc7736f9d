"""A controller whose engine is the host's."""

import pytest
from support.endpoint import failure
from support.model import Call

RUNTIME = """
    const limits = DEFAULT_AGENT_EXECUTION_LIMITS;
    const engine = new DefaultAgentRuntime(new HttpModel(endpoint), {limits});
"""


@pytest.fixture
def started(js):
    """A turn whose engine does only what the test tells it to."""
    js("""
        const began = signal();
        window.heard = [];
        window.ending = signal();
        window.answered = signal();
        const execution = {
          result: ending.promise, cancel: () => heard.push("cancel"), respond: answered.resolve,
        };
        const engine = {
          start: (input, emit) => (began.resolve({input, emit}), execution),
          dispose: () => heard.push("dispose"),
        };
        window.controller = create({engine});
        controller.registerTool(writingTool("change"));
        window.sent = controller.sendMessage("Hi");
        Object.assign(window, await began.promise);
    """)
    return js


def test_an_engines_events_and_result_become_the_state_and_are_saved(started, server):
    assert started("return [texts(input.conversation), names(input.toolSnapshot)]") == [
        ["Hi"],
        ["change"],
    ]
    state = started("""
        emit({type: "status", status: "streaming"});
        emit({type: "reasoning-delta", text: "Hm"});
        await until(controller, state => state.streamingAssistant?.reasoning === "Hm");
        const reply = {id: "reply", role: "assistant", blocks: [{type: "text", text: "Hello"}]};
        const modelState = {format: "own", data: null};
        ending.resolve({messages: [reply], modelState, outcome: {type: "max-tokens"}});
        await sent;
        return controller.getState();
    """)
    [saved] = server.conversations.values()
    assert (state["status"], state["runOutcome"]) == ("done", {"type": "max-tokens"})
    assert saved["context"] == {
        "messages": [state["messages"][0], state["messages"][1] | {"id": "reply"}],
        "modelState": {"format": "own", "data": None},
    }


@pytest.mark.parametrize(("intent", "value"), [("approveTool", True), ("rejectTool", False)])
def test_the_users_answer_reaches_the_execution(started, intent, value):
    assert started(f"""
        const [tool] = input.toolSnapshot.tools;
        const interrupt = {{id: "i1", type: "tool-confirmation", tool, arguments: {{}}}};
        emit({{type: "interrupt", interrupt}});
        await asked(controller);
        controller.{intent}();
        return [await answered.promise, controller.getState().pendingConfirmation];
    """) == [{"interruptId": "i1", "value": value}, None]


def test_what_an_engine_emits_after_abort_changes_nothing(started):
    assert started("""
        controller.abort();
        const atOnce = [...heard];
        emit({type: "text-delta", text: "In the same task"});
        await sent;
        const state = controller.getState();
        emit({type: "status", status: "streaming"});
        ending.reject(new Error("Late."));
        await roundTrip();
        return [atOnce, texts(state), state.runOutcome.type, controller.getState() === state];
    """) == [["cancel"], ["Hi"], "cancelled", True]


def test_an_engine_cannot_run_a_tool_after_abort(started):
    assert started("""
        const invoked = () => input.toolSnapshot.invoke("change", {}, callContext);
        const before = (await invoked()).content, after = [];
        invoked().then(result => after.push(result), () => {});
        controller.abort();
        invoked().then(result => after.push(result), () => {});
        await sent;
        await roundTrip();
        return [before, after];
    """) == ["ok", []]


def test_disposing_the_controller_disposes_its_engine_once(started):
    assert started("controller.dispose(); controller.dispose(); await sent; return heard") == [
        "cancel",
        "dispose",
    ]


def test_the_default_runtime_works_as_an_engine(js, server):
    server.add_tool("local.reboot", lambda pump: f"Rebooted {pump}")
    server.model.will(Call("local.reboot", {"pump": 7}), "Done")
    assert js(
        RUNTIME
        + """
        const controller = create({engine, instructions: "Be brief."});
        const sent = controller.sendMessage("Reboot");
        await asked(controller);
        controller.approveTool();
        await sent;
        return [controller.getState().status, texts(controller.getState())];
    """
    ) == ["done", ["Reboot", "local.reboot", "Rebooted 7", "Done"]]
    assert server.model.requests[0].json["request"]["messages"][0]["role"] == "system"


def test_an_engines_write_does_not_run_when_it_cannot_be_saved_first(js, server):
    server.add_tool("local.reboot", lambda: "Rebooted", requireConfirmation=False)
    server.model.will(Call("local.reboot"), "Done")
    server.disturb("PUT /conversations/{id}", *[failure(500, "DISK_FULL")] * 10)
    script = "const c = create({engine}); await c.sendMessage('Reboot'); return c.getState().error"
    assert js(RUNTIME + script)["code"] == "DISK_FULL"
    assert server.requests("POST /tools/call") == []
