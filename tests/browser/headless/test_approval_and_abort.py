"""The page learns of a decision before Python does, and must act on it at once."""

import pytest
from support.http import TIMEOUT_SECONDS, Gate
from support.model import Call


@pytest.fixture
def waiting(js):
    """A controller that has asked about the first of two calls."""
    js("""
        window.ran = [];
        const batch = calls(["reboot", {pump: 1}], ["reboot", {pump: 2}]);
        window.controller = create({model: scripted(batch, says("Done"))});
        controller.registerTool(writingTool("reboot", ({pump}) => `Rebooted ${ran.push(pump)}`));
        window.sent = controller.sendMessage("Reboot");
        window.first = await asked(controller);
        window.second = async () => {
          const another = s => s.pendingConfirmation?.arguments.pump === 2;
          return (await until(controller, another)).pendingConfirmation;
        };
    """)
    return js


def test_an_approved_call_runs_once_and_a_rejected_one_never(waiting):
    state = waiting("return controller.getState()")
    assert state["status"] == "waiting-confirmation"
    assert state["pendingConfirmation"]["tool"]["name"] == "reboot"
    assert state["pendingConfirmation"]["arguments"] == {"pump": 1}
    assert waiting("""
        controller.approveTool(new MouseEvent("click"));
        await second();
        controller.rejectTool();
        await sent;
        return [ran, results(controller.getState()).map(([status]) => status)];
    """) == [[1], ["success", "error"]]


def test_an_answer_uses_up_its_confirmation(waiting):
    assert waiting("""
        controller.approveTool();
        const again = [thrown(controller.approveTool), thrown(controller.rejectTool)];
        const {interruptId} = await second();
        again.push(thrown(() => controller.approveTool(first.interruptId)));
        controller.rejectTool(interruptId);
        await sent;
        return [again.map(Boolean), ran];
    """) == [[True, True, True], [1]]


@pytest.mark.parametrize(
    "leave", ["abort()", "startNewConversation()", "initialize()", "dispose()"]
)
def test_a_confirmation_cannot_be_answered_once_its_run_is_left(waiting, leave):
    assert waiting(f"""
        controller.{leave};
        const refused = thrown(controller.approveTool);
        await sent;
        return [Boolean(refused), ran];
    """) == [True, []]


def test_an_approved_call_does_not_run_if_abort_follows_in_the_same_task(waiting):
    assert waiting("""
        controller.approveTool();
        controller.abort();
        await sent;
        return [ran, controller.getState().runOutcome];
    """) == [[], {"type": "cancelled"}]


def test_abort_fires_a_running_tools_signal_at_once_and_runs_no_more_tools(js):
    assert js("""
        const ran = [], controller = create({model: scripted(calls("first", "second"))});
        controller.registerTool(tool("first", (_, {signal}) => {
          controller.abort();
          ran.push(signal.aborted);
          throw signal.reason;
        }));
        controller.registerTool(tool("second", () => ran.push("second")));
        await controller.sendMessage("Go");
        const {status, runOutcome, error} = controller.getState();
        return [ran, status, runOutcome.type, error];
    """) == [[True], "done", "cancelled", None]


def test_a_call_already_on_its_way_to_the_page_does_not_run_after_abort(js):
    assert js("""
        const ran = [], controller = create({model: scripted(calls("look"))});
        controller.registerTool(tool("look", () => ran.push("look")));
        // Python sends the call right behind this state, without waiting for the page.
        controller.subscribe(state => state.status === "calling-tool" && controller.abort());
        await controller.sendMessage("Go");
        return [ran, controller.getState().runOutcome];
    """) == [[], {"type": "cancelled"}]


def test_a_send_straight_after_abort_gets_a_run_and_a_signal_of_its_own(js):
    assert js("""
        const model = scripted([...begins("Half"), never], calls("look"), says("Whole"));
        const controller = create({model});
        controller.registerTool(tool("look", (_, {signal}) => signal.aborted));
        controller.sendMessage("One");
        await until(controller, state => state.streamingAssistant);
        controller.abort();
        await controller.sendMessage("Two");
        return texts(controller.getState());
    """) == ["One", "Half", "Two", "look", "false", "Whole"]


def test_abort_closes_the_models_connection_and_keeps_the_partial_text(js, server):
    server.model.will(["Half", gate := Gate()])
    state = js("""
        const controller = create(), sent = controller.sendMessage("Hi");
        await until(controller, state => state.streamingAssistant);
        controller.abort();
        await sent;
        return texts(controller.getState());
    """)
    assert server.model.requests[0].hung_up.wait(TIMEOUT_SECONDS)
    gate.open()
    assert state == ["Hi", "Half"]


def test_a_server_tool_that_changes_things_is_called_only_after_approval(js, server):
    server.add_tool("local.reboot", lambda pump: f"Rebooted {pump}")
    server.model.will(Call("local.reboot", {"pump": 2**70}), "Done")
    js("window.c = create(); window.sent = c.sendMessage('Reboot'); await asked(c)")
    assert server.requests("POST /tools/call") == []
    assert js("c.approveTool(); await sent; return results(c.getState())") == [
        ["success", f"Rebooted {2**70}"]
    ]
