"""A host's JavaScript inside a run that Python drives."""

import pytest


def test_hooks_see_every_step_in_order_and_none_of_the_content(js):
    events, received = js("""
        const meddler = {onEvent: event => Reflect.set(event.arguments ?? {}, "pump", 0)};
        const hook = recordingHook(), received = [];
        const answer = [...begins("SECRET"), end(0), stop("end-turn", {format: "SECRET", data: 1})];
        const model = scripted(calls(["change", {pump: 7}]), answer);
        const controller = create({model, runtime: {hooks: [meddler, hook]}});
        controller.registerTool(writingTool("change", args => (received.push(args), "SECRET")));
        const sent = controller.sendMessage("SECRET");
        await asked(controller);
        controller.approveTool();
        await sent;
        return [hook.events, received];
    """)
    model_call = ["model-call-started", "model-call-completed"]
    assert [event["type"] for event in events] == [
        *["execution-started", *model_call, "tool-call-started", "interrupt-requested"],
        *["interrupt-resolved", "tool-call-completed", *model_call, "execution-completed"],
    ]
    assert len({event["traceId"] for event in events}) == 1
    assert "SECRET" not in str(events)
    assert received == [{"pump": 7}]


@pytest.mark.parametrize("reply", ["says('', 'Hi')", "calls(['look', '', '{}'])"])
def test_latency_is_measured_on_the_hosts_clock_from_the_first_real_delta(js, reply):
    event = js(f"""
        let time = 1000;
        const at = moment => () => {{ time = moment; }}, hook = recordingHook();
        const [begin, empty, first, ...rest] = {reply};
        const timed = [begin, at(1100), empty, at(1400), first, at(1650), ...rest];
        const options = {{now: () => time, hooks: [hook], tools: [tool("look")]}};
        await execute(scripted(timed, says("Done")), options).result;
        return hook.events.find(({{type}}) => type === "model-call-completed");
    """)
    assert (event["firstTokenLatencyMs"], event["outputDurationMs"]) == (400, 250)


def test_a_hook_that_throws_at_the_start_fails_the_run_with_its_own_object(js):
    assert js("""
        const fault = {code: "QUOTA", message: "Used up.", retryable: false}, failures = [];
        const hook = recordingHook(({type}) => { if (type === "execution-started") throw fault; });
        const runtime = {hooks: [hook], onHookError: failure => failures.push(failure)};
        const controller = create({model: scripted(), runtime, callTrace: {mode: "memory"}});
        await controller.sendMessage("Hi");
        const [trace] = controller.getCallTraceSource().snapshot().traces;
        return [controller.getState().error === fault, failures, trace.failed];
    """) == [True, [], {"code": "QUOTA", "message": "Used up."}]


def test_a_hook_that_throws_at_the_end_is_reported_before_the_next_hook_runs(js):
    assert js("""
        const fault = new Error("Late."), order = [];
        const hooks = [0, 1, 2].map(index => recordingHook(({outcome}) => {
          if (outcome && order.push(index) === 2) throw fault;
        }));
        const onHookError = ({hookIndex, event, context, cause}) =>
          order.push([hookIndex, event.type, context.traceId, cause === fault]);
        const {outcome} = await execute(scripted(says("Hi")), {hooks, onHookError}).result;
        return [outcome.type, order];
    """) == ["completed", [0, 1, [1, "execution-completed", "trace", True], 2]]


@pytest.mark.parametrize("handler", ["undefined", "({cause}) => { throw cause; }"])
def test_without_a_working_handler_that_failure_goes_to_the_console(js, handler):
    assert js(f"""
        const fault = new Error("Late.");
        const hooks = [recordingHook(({{outcome}}) => {{ if (outcome) throw fault; }})];
        const runtime = {{hooks, onHookError: {handler}}};
        const controller = create({{model: scripted(says("Hi")), runtime}});
        await controller.sendMessage("Hi");
        return [controller.getState().status, logged.splice(0).map(parts => parts.includes(fault))];
    """) == ["done", [True]]


def test_the_first_model_interceptor_wraps_the_second(js, server):
    server.model.will("x")
    assert js("""
        const wrapping = (mark, change) => ({
          async *intercept(request, context, signal, next) {
            for await (const event of next({...request, ...change}, context, signal)) {
              yield event.delta ? delta(`${mark}(${event.delta.text})`) : event;
            }
          },
        });
        const modelInterceptors = [
          wrapping("outer", {model: "outer", temperature: 0}), wrapping("inner", {model: "inner"}),
        ];
        const controller = create({runtime: {modelInterceptors}});
        await controller.sendMessage("Hi");
        return texts(controller.getState());
    """) == ["Hi", "outer(inner(x))"]
    request = server.model.requests[0].json["request"]
    assert (request["model"], request["temperature"]) == ("inner", 0)


def test_the_first_tool_interceptor_wraps_the_second(js):
    assert js("""
        const wrapping = mark => ({
          async intercept(invocation, next) {
            const path = [...invocation.arguments.path, mark];
            const result = await next({...invocation, arguments: {path}});
            return {...result, content: `${mark}(${result.content})`};
          },
        });
        const run = execute(scripted(calls(["look", {path: []}]), says("Done")), {
          tools: [tool("look", ({path}) => path.join(">"))],
          toolInterceptors: [wrapping("outer"), wrapping("inner")],
        });
        return results(await run.result);
    """) == [["success", "outer(inner(outer>inner))"]]


def test_an_interceptor_may_answer_without_calling_next(js):
    assert js("""
        const replies = [calls("look"), says("Cached")];
        const run = execute(scripted(), {
          tools: [tool("look")],
          modelInterceptors: [{async *intercept() { yield* replies.shift(); }}],
          toolInterceptors: [
            {intercept: async ({context}) => ({...context, content: "No.", isError: true})},
          ],
        });
        return texts(await run.result);
    """) == ["look", "No.", "Cached"]


@pytest.mark.parametrize(
    "interceptors",
    [
        "toolInterceptors: [{intercept: async (it, next) => (await next(it), next(it))}]",
        """modelInterceptors: [{async *intercept(request, context, signal, next) {
          await collect(next(request, context, signal));
          yield* next(request, context, signal);
        }}]""",
    ],
    ids=["tool", "model"],
)
def test_calling_next_twice_fails_the_run(js, interceptors):
    message, requests, runs = js(f"""
        let runs = 0;
        const model = scripted(calls("look"), says("Done"));
        const run = execute(model, {{tools: [tool("look", () => ++runs)], {interceptors}}});
        return [(await rejection(run.result)).message, model.requests.length, runs];
    """)
    assert "twice" in message
    assert requests == 1 and runs <= 1


def test_an_interceptor_can_stop_the_tool_inside_it_while_the_run_goes_on(js):
    assert js("""
        const impatient = new AbortController(), stopped = signal();
        const hang = tool("hang", async (_, {signal}) => {
          impatient.abort();
          stopped.resolve(await aborted(signal));
        });
        const intercept = (invocation, next) => next({...invocation, signal: impatient.signal})
          .catch(() => ({...invocation.context, content: "Too slow.", isError: true}));
        const model = scripted(calls("hang"), says("Done"));
        const run = execute(model, {tools: [hang], toolInterceptors: [{intercept}]});
        await stopped.promise;
        return texts(await run.result);
    """) == ["hang", "Too slow.", "Done"]
