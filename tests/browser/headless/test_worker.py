"""The life of the agent's worker: a failure to start, a crash, and long use."""

from urllib.parse import urlsplit

import pytest
from support.hosting import plain_script
from support.http import Response

ROUND = """
    const fault = {code: "OURS", message: "No.", retryable: false};
    const fail = () => { throw fault; }, pass = {intercept: (...given) => given.pop()(...given)};
    const replies = [], model = {stream: (...given) => scripted(replies.shift()).stream(...given)};
    const options = {
      model,
      transport: {request: async () => Response.json({tools: []})},
      conversationClient: memoryStore(() => "only"),
      runtime: {toolInterceptors: [pass]},
    };
    const lasting = create(options);
    lasting.registerTool(tool("look", fail));
    const kinds = [
      async controller => {
        replies.push(calls("look"), says("Done"));
        await controller.sendMessage("Completes");
      },
      async controller => {
        replies.push([fail]);
        await controller.sendMessage("Fails");
      },
      async controller => {
        replies.push([controller.abort, never]);
        await controller.sendMessage("Is stopped");
      },
      async () => {
        const brief = createAgentController({endpoint, ...options});
        await brief.refreshConversations();
        brief.dispose();
      },
    ];
    window.rounds = async count => {
      for (let round = 0; round < count; round++) {
        const unsubscribe = lasting.subscribe(() => {});
        await kinds[round % kinds.length](lasting);
        unsubscribe();
        lasting.startNewConversation();
      }
      await roundTrip();
    };
"""
IN_MID_WRITE = """
    const running = signal(), model = scripted(calls("reboot"), says("Checked"));
    window.ends = [];
    const onEvent = ({type, error}) => type === "turn-end" && ends.push(error?.code ?? null);
    window.controller = create({model, onEvent});
    const hang = (_, {signal}) => (running.resolve(signal), never());
    controller.registerTool(writingTool("reboot", hang));
    window.sent = controller.sendMessage("Reboot");
    await asked(controller);
    controller.approveTool();
    window.stopped = await running.promise;
"""


def runtime_path(dist, role):
    [file] = (dist / "assets/runtime").glob(f"{role}-*")
    return f"/ai/assets/runtime/{file.name}"


def crash(tab):
    [worker] = tab.page.workers
    worker.evaluate("setTimeout(() => { throw new Error('Out of memory.'); })")


def expose_python(site, path):
    """Wraps the module that starts Pyodide, so that the worker has it as `python`."""
    wrapper = f"""
        import {{startPyodide as start}} from "{path}?unwrapped";
        export const startPyodide = async (...given) => self.python = await start(...given);
    """
    response = Response(200, wrapper.encode(), {"Content-Type": "text/javascript"})
    site.overrides[path] = lambda request: None if urlsplit(request.path).query else response


def held_by_page(devtools):
    """The bridge's tables are private, so this counts the entries of every table on the page."""
    total = 0
    for kind, size in {"Map": "it.size", "Set": "it.size", "AbortSignal": "1"}.items():
        prototype = devtools.send("Runtime.evaluate", {"expression": f"{kind}.prototype"})
        query = {"prototypeObjectId": prototype["result"]["objectId"], "objectGroup": "counted"}
        found = devtools.send("Runtime.queryObjects", query)["objects"]["objectId"]
        count = f"function () {{ return this.reduce((sum, it) => sum + {size}, 0); }}"
        call = {"objectId": found, "functionDeclaration": count}
        total += devtools.send("Runtime.callFunctionOn", call)["result"]["value"]
        devtools.send("Runtime.releaseObjectGroup", {"objectGroup": "counted"})
    return total


def test_after_a_crash_the_page_goes_on_from_the_last_saved_state(fresh, api):
    fresh(IN_MID_WRITE + "window.standalone = rejection(execute(scripted([never])).result);")
    crash(fresh)
    error, recovered, stopped, standalone = fresh("""
        await sent;
        const state = await until(controller, s => s.status === "error" && s.messages.length === 3);
        return [state.error, texts(state), stopped.aborted, (await standalone).code];
    """)
    assert (error["code"], standalone, stopped) == ("WORKER_STOPPED", "WORKER_STOPPED", True)
    assert "Out of memory." in error["message"]
    assert recovered[:2] == ["Reboot", "reboot"]
    assert "Outcome unknown" in recovered[2]
    assert fresh("""
        await controller.sendMessage("Did it work?");
        return [texts(controller.getState()).slice(3), ends];
    """) == [["Did it work?", "Checked"], ["WORKER_STOPPED", None]]
    assert (len(api.conversations), len(fresh.page.workers)) == (1, 1)


def test_a_crash_between_turns_reopens_each_controllers_own_conversation(fresh):
    fresh("""
        window.both = ["one", "two"].map(storageKey =>
          create({storageKey, history: "local", model: scripted(says("A"), says("B"))}));
        await Promise.all(both.map((controller, at) => controller.sendMessage(`From ${at}`)));
        window.lost = until(both[1], state => state.error);
    """)
    crash(fresh)
    assert fresh("""
        await lost;
        await Promise.all(both.map(controller => controller.sendMessage("More")));
        return both.map(controller => [controller.getState().error, texts(controller.getState())]);
    """) == [[None, [f"From {at}", "A", "More", "B"]] for at in (0, 1)]


@pytest.mark.parametrize("fault", ["for (;;);", "close();"], ids=["hangs", "dies silently"])
def test_stop_works_when_the_worker_no_longer_answers(fresh, fault):
    fresh(IN_MID_WRITE)
    [worker] = fresh.page.workers
    # At the next message, which is the Stop.
    worker.evaluate(f"void (self.onmessage = () => {{ {fault} }})")
    code, recovered, stopped = fresh("""
        controller.abort();
        await sent;
        const state = await until(controller, s => s.status === "error" && s.messages.length === 3);
        await controller.sendMessage("Did it work?");
        return [state.error.code, texts(controller.getState()), stopped.aborted];
    """)
    assert (code, stopped, recovered[3:]) == ("WORKER_STOPPED", True, ["Did it work?", "Checked"])
    assert "Outcome unknown" in recovered[2]


def test_a_missing_file_is_named_and_the_next_intent_tries_again(fresh, site, plain_build):
    path = runtime_path(plain_build, "agent")
    site.overrides[path] = Response(404)
    error = fresh("window.c = create(); await c.initialize(); return c.getState().error")
    assert error["code"] == "RUNTIME_UNAVAILABLE"
    assert path in error["message"]
    del site.overrides[path]
    state = fresh("await c.refreshConversations(); return c.getState()")
    assert (state["status"], state["error"]) == ("idle", None)


def test_no_tool_runs_unchecked_while_the_validator_is_missing(fresh, site, plain_build):
    path = runtime_path(plain_build, "validation")
    site.overrides[path] = Response(404)
    error, runs = fresh("""
        window.runs = 0;
        window.controller = create({model: scripted(calls("look"), calls("look"), says("Done"))});
        controller.registerTool(tool("look", () => ++runs));
        await controller.sendMessage("Go");
        return [controller.getState().error, runs];
    """)
    assert (error["code"], runs) == ("RUNTIME_UNAVAILABLE", 0)
    assert path in error["message"]
    del site.overrides[path]
    assert fresh("await controller.retry(); return [controller.getState().status, runs]") == [
        "done",
        1,
    ]


def test_five_hundred_rounds_leave_nothing_behind_on_either_side(fresh, site):
    expose_python(site, plain_script(site))
    devtools = fresh.page.context.new_cdp_session(fresh.page)
    count = "import gc; gc.collect(); gc.collect(); len(gc.get_objects())"

    def held_after(rounds):
        # A few at a time, because each script has a time limit.
        for _ in range(rounds // 20):
            fresh("await rounds(20)")
        in_python = fresh.page.workers[0].evaluate("code => python.runPython(code)", count)
        fresh("await roundTrip()")
        return in_python, held_by_page(devtools)

    fresh(ROUND)
    (python_before, page_before), (python_after, page_after) = held_after(20), held_after(500)
    # One object kept by any of the four kinds of round would add 125.
    assert python_after - python_before < 100
    assert page_after - page_before < 20
