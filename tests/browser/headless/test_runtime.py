"""DefaultAgentRuntime on its own, over a model that is written in JavaScript."""

import pytest


def test_a_runtime_needs_all_five_limits(js):
    assert js("""
        const {maxToolCalls, ...four} = DEFAULT_AGENT_EXECUTION_LIMITS;
        const faults = [undefined, {}, {limits: four}]
          .map(options => thrown(() => new DefaultAgentRuntime(scripted(), options)));
        return [faults.map(Boolean), faults[2].message.includes("maxToolCalls")];
    """) == [[True, True, True], True]


def test_a_tool_gets_one_frozen_object_however_its_arguments_were_split(js):
    assert js("""
        const got = [], look = tool("look", args => got.push([args, deeplyFrozen(args)]));
        const pieces = ['{"pu', 'mp": {"ids": [1, nu', 'll]}}'];
        const model = scripted(calls(["look", ...pieces]), says("Done"));
        const run = execute(model, {tools: [look]}), result = await run.result;
        return {
          got,
          roles: result.messages.map(({role}) => role),
          outcome: result.outcome,
          frozen: deeplyFrozen(result) && run.events.every(deeplyFrozen),
          events: run.events.map(event => event.status ?? event.type),
        };
    """) == {
        "got": [[{"pump": {"ids": [1, None]}}, True]],
        "roles": ["assistant", "tool", "assistant"],
        "outcome": {"type": "completed", "stopReason": "end-turn"},
        "frozen": True,
        "events": [
            *["streaming", "messages", "calling-tool", "tool-call", "messages", "tool-result"],
            *["streaming", "text-delta", "messages"],
        ],
    }


def test_a_tool_that_throws_gives_an_error_result_and_the_batch_goes_on(js):
    [broken, cyclic, silent] = js("""
        const cycle = {};
        cycle.self = cycle;
        const tools = [
          tool("broken", async () => { throw new Error("Jammed."); }),
          tool("cyclic", () => cycle),
          tool("silent", () => {}),
        ];
        const model = scripted(calls("broken", "cyclic", "silent"), says("Done"));
        return results(await execute(model, {tools}).result);
    """)
    assert broken[0] == "error" and "Jammed." in broken[1]
    assert cyclic[0] == "error" and "It ran" in cyclic[1]
    assert silent[0] == "success"


@pytest.mark.parametrize(
    "result",
    [
        *["undefined", "null", "[]", "{...good, toolCallId: 'other'}"],
        *["{...good, toolCallId: null}", "{...good, content: 4}", "{...good, isError: 0}"],
    ],
)
def test_a_malformed_tool_result_is_a_protocol_error_and_is_not_published(js, result):
    assert js(f"""
        const intercept = async (invocation, next) => {{
          const good = await next(invocation);
          return {result};
        }};
        const options = {{tools: [tool("look")], toolInterceptors: [{{intercept}}]}};
        const run = execute(scripted(calls("look")), options), error = await rejection(run.result);
        return [error.code, error.retryable, run.events.some(e => e.type === "tool-result")];
    """) == ["MODEL_PROTOCOL_ERROR", False, False]


def test_the_result_rejects_with_the_very_object_that_was_thrown(js):
    assert js("""
        const same = [];
        const faults = [new RangeError("No."), {code: "A", message: "B", retryable: false}, 0];
        for (const fault of faults) {
          const pass = {intercept: (...given) => given.pop()(...given)};
          const model = scripted([() => { throw fault; }]);
          same.push(await rejection(execute(model, {modelInterceptors: [pass]}).result) === fault);
        }
        return same;
    """) == [True, True, True]


def test_respond_takes_one_boolean_for_the_pending_confirmation(js):
    assert js("""
        const interrupted = signal();
        const run = execute(scripted(calls("change"), says("Done")), {
          tools: [writingTool("change")],
          listener: event => event.interrupt && interrupted.resolve(event.interrupt.id),
        });
        const refuses = (interruptId, value) => !!thrown(() => run.respond({interruptId, value}));
        const early = refuses("any", true), id = await interrupted.promise;
        const answers = [["other", true], [id, 1], [id, true], [id, true]];
        const refused = [early, ...answers.map(answer => refuses(...answer))];
        return [refused, results(await run.result)];
    """) == [[True, True, True, False, True], [["success", "ok"]]]


def test_after_a_cancel_while_waiting_the_tool_never_runs_and_respond_throws(js):
    assert js("""
        const seen = [];
        const run = execute(scripted(calls("change")), {
          tools: [writingTool("change", () => seen.push("ran"))],
          listener({interrupt}, {cancel, respond}) {
            if (!interrupt) return;
            cancel();
            seen.push(!!thrown(() => respond({interruptId: interrupt.id, value: true})));
          },
        });
        const result = await run.result;
        return [seen, result.outcome, texts(result)];
    """) == [[True], {"type": "cancelled"}, ["change"]]


def test_a_model_that_ignores_its_signal_cannot_hold_up_a_cancel(js):
    assert js("""
        const pulled = signal(), late = signal();
        let returns = 0;
        const stream = (request, context, stopped) => ({[Symbol.asyncIterator]: () => ({
          next: () => (pulled.resolve(stopped), late.promise),
          return: () => (returns++, never()),
        })});
        const run = execute({stream}), stopped = await pulled.promise;
        run.cancel();
        run.cancel();
        const atOnce = stopped.aborted, {outcome} = await run.result;
        late.resolve({value: start(0, {type: "text"})});
        await roundTrip();
        return [outcome.type, atOnce, returns, run.events.map(({type}) => type)];
    """) == ["cancelled", True, 1, ["status"]]


def test_a_tool_that_hangs_past_the_deadline_is_told_to_stop_and_its_result_is_dropped(js):
    assert js("""
        // The first check of arguments loads a library, which must not count against the limit.
        await execute(scripted(calls("look"), says("Done")), {tools: [tool("look")]}).result;
        const stopped = signal();
        const hang = tool("hang", async (_, {signal}) => stopped.resolve(await aborted(signal)));
        const limits = {maxDurationMs: 1500};
        const run = execute(scripted(calls("hang")), {tools: [hang], limits});
        const {code} = await rejection(run.result);
        await stopped.promise;
        await roundTrip();
        return [code, run.events.at(-1).type];
    """) == ["AGENT_EXECUTION_TIMEOUT", "tool-call"]


def test_a_model_that_yields_endlessly_still_times_out(js):
    assert (
        js("""
        async function* stream() {
          yield* begins();
          for (;;) yield delta("");
        }
        return (await rejection(execute({stream}, {limits: {maxDurationMs: 100}}).result)).code;
    """)
        == "AGENT_EXECUTION_TIMEOUT"
    )


def test_a_hook_that_moves_the_clock_to_the_deadline_keeps_the_model_from_being_called(js):
    assert js("""
        let time = 0;
        const hook = recordingHook(({type}) => type === "model-call-started" && (time = 300000));
        const model = scripted(says("Late"));
        const error = await rejection(execute(model, {now: () => time, hooks: [hook]}).result);
        return [error.code, model.requests.length];
    """) == ["AGENT_EXECUTION_TIMEOUT", 0]


@pytest.mark.parametrize("later", ["time--", "NaN", "Infinity"])
def test_a_clock_that_goes_back_or_is_not_finite_fails_the_run(js, later):
    assert js(f"""
        let time = 1000;
        const hook = recordingHook();
        const run = execute(scripted(says("Hi")), {{now: () => {later}, hooks: [hook]}});
        return [await rejection(run.result) instanceof Error, hook.events.at(-1).errorCode];
    """) == [True, "AGENT_EXECUTION_FAILED"]


def test_after_a_cancel_in_a_delta_listener_nothing_more_is_pulled(js):
    assert js("""
        let pulled = false;
        const model = scripted([...begins("A"), () => { pulled = true; }, delta("B")]);
        const run = execute(model, {listener: (event, {cancel}) => event.text && cancel()});
        return [(await run.result).outcome.type, pulled];
    """) == ["cancelled", False]


def test_after_a_cancel_in_a_hook_the_model_is_not_called(js):
    assert js("""
        const hook = recordingHook(({type}) => type === "model-call-started" && run.cancel());
        const model = scripted(says("Hi")), run = execute(model, {hooks: [hook]});
        return [(await run.result).outcome.type, model.requests.length, hook.events.at(-1).outcome];
    """) == ["cancelled", 0, {"type": "cancelled"}]


def test_a_model_whose_clean_up_throws_still_completes(js):
    assert js("""
        async function* stream() {
          try { yield* says("Hello"); } finally { throw new Error("Clean-up failed."); }
        }
        const result = await execute({stream}).result;
        return [result.outcome.type, texts(result)];
    """) == ["completed", ["Hello"]]


def test_a_model_is_closed_when_its_event_cannot_be_written_as_json(js):
    assert js("""
        let closed = false;
        async function* stream() {
          try { yield start(1n, {type: "text"}); } finally { closed = true; }
        }
        return [(await rejection(execute({stream}).result)).name, closed];
    """) == ["TypeError", True]


def test_disposing_cancels_every_run_and_refuses_new_ones(js):
    assert js("""
        const first = execute(scripted([never], [never])), {runtime, input} = first;
        const second = runtime.start(input, () => {});
        runtime.dispose();
        const ended = await Promise.all([first.result, second.result]);
        return [ended.map(r => r.outcome.type), !!thrown(() => runtime.start(input, () => {}))];
    """) == [["cancelled", "cancelled"], True]
