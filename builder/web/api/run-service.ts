// The page's parts of a run, as Python calls them: tools, model, hooks and interceptors.

import type { Bridge, Service, WireError } from "../common/bridge";
import { deepFreeze, onAbort } from "../common/values";
import { BUILD } from "../generated/build";
import type { RuntimeConfig } from "../generated/internal";
import { argumentsText, checked, parseArguments } from "./arguments";
import { type Caller, calledBy } from "./caller";
import {
  type BuiltInCall,
  callBuiltIn,
  callProject,
  type ProjectCall,
  untilReady,
} from "./project";
import type * as Api from "./types";

export interface Run {
  readonly tools: Api.ToolRegistrySnapshot;
  /** Fires when the run is cancelled or fails. */
  readonly signal: AbortSignal;
  readonly caller: Caller;
}

/** Not a spread: a host's own snapshot may keep these behind getters. */
export const listing = ({ revision, tools }: Api.ToolRegistrySnapshot) => ({ revision, tools });

/** Tells Python which of the runtime's parts the page has. */
export function runtimeConfig(
  options: Api.RuntimeOptions,
  limits: Api.AgentExecutionLimits,
): RuntimeConfig {
  return {
    limits,
    hooks: options.hooks?.length ?? 0,
    modelInterceptors: options.modelInterceptors?.length ?? 0,
    toolInterceptors: options.toolInterceptors?.length ?? 0,
    now: Boolean(options.now),
    createId: Boolean(options.createId),
    onHookError: Boolean(options.onHookError),
    ...((HAS_PYTHON || HAS_BUILT_IN) && { code: BUILD.code }),
  };
}

/**
 * Python hears of a stop a message later than the page. Until then, a stopped run starts nothing
 * and answers nothing, so that its own AbortError cannot pass for a failure.
 */
async function unlessStopped<T>(run: Run, work: () => T | Promise<T>): Promise<T> {
  const never = new Promise<T>(() => {});
  if (run.signal.aborted) return never;
  const result = (async () => work())();
  await result.catch(() => {});
  return run.signal.aborted ? never : result;
}

/** Not a generator, whose `return` would wait behind a `next` that never settles. */
function streamUnlessStopped<T>(run: Run, open: () => AsyncIterable<T>): AsyncIterable<T> {
  let items: AsyncIterator<T> | undefined;
  return {
    [Symbol.asyncIterator]: () => ({
      next: () =>
        unlessStopped(run, () => {
          items ??= open()[Symbol.asyncIterator]();
          return items.next();
        }),
      return: async () => (await items?.return?.()) ?? { done: true, value: undefined },
    }),
  };
}

export function runService(
  bridge: Bridge,
  parts: Api.RuntimeOptions & { model?: Api.Model | undefined },
  currentRun: () => Run,
): Service {
  const { model, hooks = [], modelInterceptors = [], toolInterceptors = [] } = parts;
  // An interceptor can cancel the call inside it while the run goes on.
  const signalFor = (run: Run, call: AbortSignal, interceptors: readonly unknown[]) =>
    interceptors.length ? AbortSignal.any([run.signal, call]) : run.signal;

  return {
    untilReady,
    ...(HAS_PYTHON && {
      callProject(...[method, name, json, context]: ProjectCall) {
        const run = currentRun();
        const given: ProjectCall = [method, name, json, context];
        return unlessStopped(run, () => callProject(run.caller, true, given, run.signal));
      },
    }),
    ...(HAS_BUILT_IN && {
      wordBuiltIn(...call: BuiltInCall) {
        const run = currentRun();
        return unlessStopped(run, () => callBuiltIn(run.caller, call, true, run.signal));
      },
    }),
    now: () => parts.now?.(),
    createId: (kind: Api.RuntimeIdKind) => parts.createId?.(kind),
    hook(index: number, event: Api.AgentLifecycleEvent, context: Api.AgentHookContext) {
      hooks[index]?.onEvent(deepFreeze(event), deepFreeze(context));
    },
    hookError({ cause, ...failure }: Api.AgentHookFailure) {
      const thrown = bridge.fromWire(cause as WireError);
      parts.onHookError?.(Object.freeze({ ...deepFreeze(failure), cause: thrown }));
    },
    invoke(name: string, args: string, context: Api.ToolCallContext, call: AbortSignal) {
      const run = currentRun();
      const signal = signalFor(run, call, toolInterceptors);
      return unlessStopped(run, () =>
        run.tools.invoke(
          name,
          parseArguments(args),
          calledBy(run.caller, checked(context)),
          signal,
        ),
      );
    },
    stream(request: Api.ModelRequest, context: Api.ModelCallContext, call: AbortSignal) {
      const run = currentRun();
      const signal = signalFor(run, call, modelInterceptors);
      return streamUnlessStopped(run, () =>
        (model as Api.Model).stream(deepFreeze(request), deepFreeze(context), signal),
      );
    },
    interceptModel(
      index: number,
      request: Api.ModelRequest,
      context: Api.ModelCallContext,
      ref: number,
      call: AbortSignal,
    ) {
      const run = currentRun();
      const signal = signalFor(run, call, modelInterceptors);
      let calls = 0;
      const next: Api.ModelCallNext = (changed, changedContext = context, stop = signal) => {
        // Python checks too, but hears of a stream only once it is read.
        if (calls++) throw new Error("An interceptor called next() twice.");
        return bridge.stream(ref, "next", [changed, changedContext], stop);
      };
      const interceptor = modelInterceptors[index] as Api.ModelInterceptor;
      return streamUnlessStopped(run, () =>
        interceptor.intercept(deepFreeze(request), deepFreeze(context), signal, next),
      );
    },
    interceptTool(
      index: number,
      tool: Api.ToolDefinition,
      args: string,
      context: Api.ToolCallContext,
      ref: number,
      call: AbortSignal,
    ) {
      const run = currentRun();
      const invocation = Object.freeze({
        ...deepFreeze({ tool, context }),
        arguments: parseArguments(args),
        signal: signalFor(run, call, toolInterceptors),
      });
      const next: Api.ToolCallNext = (to) =>
        bridge.call(ref, "next", [to.tool, argumentsText(to.arguments), to.context], to.signal);
      return unlessStopped(run, () => toolInterceptors[index]?.intercept(invocation, next));
    },
  };
}

/** Runs a host's own engine for Python's controller, which is served as `ref`. */
export function runEngine(
  bridge: Bridge,
  engine: Api.AgentEngine,
  run: Run,
  input: Omit<Api.AgentRunInput, "toolSnapshot">,
  ref: number,
): Promise<Api.AgentRunResult> {
  const start = (resolve: (result: Api.AgentRunResult) => void, reject: (e: unknown) => void) => {
    const toolSnapshot = Object.freeze<Api.ToolRegistrySnapshot>({
      ...listing(run.tools),
      async invoke(name, args, context, signal) {
        // A write runs only once it is saved. If that fails, the run does, whatever the engine.
        await untilReady(name)
          .then(() => bridge.call(ref, "beforeCall", [name, context.toolCallId], run.signal))
          .catch((e) => {
            reject(e);
            return new Promise(() => {});
          });
        return unlessStopped(run, () =>
          run.tools.invoke(name, args, calledBy(run.caller, context), signal),
        );
      },
    });
    const execution = engine.start({ ...deepFreeze(input), toolSnapshot }, (event) => {
      if (run.signal.aborted) return;
      if (event.type !== "interrupt") return bridge.notify(ref, "notify", [event]);
      bridge
        .call<boolean>(ref, "confirm", [event.interrupt], run.signal)
        .then((value) => execution.respond({ interruptId: event.interrupt.id, value }))
        .catch(reject);
    });
    onAbort(run.signal, () => execution.cancel());
    execution.result.then(resolve, reject);
  };
  return unlessStopped(run, () => new Promise(start));
}
