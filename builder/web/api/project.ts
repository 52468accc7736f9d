// The project's tools: its own Python, which runs in the tools' worker, and those built in.

import { type Bridge, ROOT } from "../common/bridge";
import { exchange, type WireRequest } from "../common/exchange";
import { BUILD } from "../generated/build";
import { argumentsText, checking } from "./arguments";
import { type Caller, callers, type Shown } from "./caller";
import { asSiteScript } from "./csrf";
import { FetchHttpTransport } from "./http";
import type * as Api from "./types";
import { agentWorker, toolsWorker } from "./workers";

export type ProjectCall = [
  method: "invoke" | "words" | "hook",
  name: string,
  json: string,
  context: Api.ToolCallContext,
];

/** Resolves when the newest call has ended, or has said that others may run beside it. */
let queue: Promise<void> | undefined;
const running = new Set<Promise<unknown>>();
let runningFor: Caller | undefined;
/** Whether the worker is to be ended as soon as no call is running in it. */
let mustRestart = false;
let warmedSandbox: boolean | undefined;

/** Refuses other sites: the transport adds the host's credentials, and a model may pick the URL. */
function siteOnly(
  { transport = new FetchHttpTransport(), endpoint }: Caller,
  headers: HeadersInit,
): Api.HttpTransport {
  const resolve = (url: string) => new URL(url, document.baseURI);
  return {
    request(url, given) {
      const init = { ...given, headers };
      const { origin, href } = resolve(url);
      if (origin === location.origin)
        return transport.request(href, { ...init, mode: "same-origin" });
      if (endpoint && origin === resolve(endpoint).origin) {
        return transport.request(href, { ...init, redirect: "error" });
      }
      throw new DOMException(href, "NotSentError");
    },
  };
}

/** What one call of a tool can ask of the page. */
const pageFor = (caller: Caller, context: Api.ToolCallContext) => ({
  exchange: (request: WireRequest, stop: AbortSignal) =>
    exchange(siteOnly(caller, request.headers), request, stop),
  show: (...shown: Shown) => caller.show?.(context.toolCallId, ...shown),
});

/** Passes `ask`, `llm` and sub-agents on to the turn, and a sub-agent's calls back. */
const scopeService = (tools: Bridge) => ({
  useScope(context: unknown, method: string, text: string, ref: number, signal: AbortSignal) {
    const { bridge } = agentWorker();
    const back = bridge.lend({
      callProject: (...given: [...ProjectCall, AbortSignal]) =>
        tools.call(ref, "callProject", given.slice(0, -1), given[4]),
    });
    const given = [context, method, text, back.ref];
    return bridge.call(ROOT, "useScope", given, signal).finally(back.release);
  },
});

/**
 * Only ending the worker stops Python in a loop, and that ends every call in it. So calls overlap
 * only if they are read-only and have the same caller: stopping one widget never affects another.
 */
export async function callProject<T>(
  caller: Caller,
  readOnly: boolean | undefined,
  given: ProjectCall,
  signal?: AbortSignal,
): Promise<T> {
  const [method, , , context] = given;
  let admitNext = () => {};
  // A call that is running may be waiting for this hook, through its sub-agent.
  const mayWait = method === "invoke" || caller !== runningFor || !running.size;
  try {
    if (mayWait) {
      const previous = queue;
      queue = new Promise<void>((resolve) => {
        admitNext = resolve;
      });
      await previous;
      while (running.size && (!readOnly || mustRestart || caller !== runningFor)) {
        await Promise.allSettled(running);
      }
    }
    signal?.throwIfAborted();
    runningFor = caller;
    const worker = toolsWorker();
    const page = worker.bridge.lend({
      ...pageFor(caller, context),
      ...scopeService(worker.bridge),
      admitNext,
      ...(HAS_FILES && {
        findUpload: (name: string) =>
          agentWorker().bridge.call(ROOT, "findUpload", [context, name]),
      }),
      outOfMemory: () => {
        mustRestart = true;
      },
    });
    const call = worker.bridge
      .call<T>(ROOT, "callProject", [...given, page.ref, Boolean(caller.show)], signal)
      .finally(() => {
        page.release();
        running.delete(call);
        if (signal?.aborted) {
          mustRestart = true;
          // The caller's other calls may finish first, unless this one blocks them.
          worker.endUnlessItAnswers();
        }
        if (mustRestart && !running.size) {
          mustRestart = false;
          worker.stop("a call was cancelled or ran out of memory.");
        }
      });
    running.add(call);
    return await call;
  } finally {
    admitNext();
  }
}

/**
 * Waits for the worker and for earlier calls, so that a call which is stopped during that wait is
 * known not to have run. A read-only call does not wait for those that it may overlap.
 */
export async function untilReady(name: string): Promise<void> {
  const tool = HAS_PYTHON && BUILD.tools.find((each) => each.name === name);
  if (!tool) return;
  await queue;
  if (!tool.annotations?.readOnlyHint) await Promise.allSettled(running);
  await toolsWorker().ping();
}

/** `owner` is the caller when a host invokes a tool itself, outside any controller's turn. */
export const pythonTools = (owner: Caller): Api.BrowserToolProvider => ({
  id: "python",
  load: async () =>
    BUILD.tools.map((definition) =>
      checking({
        definition,
        invoke: (args, context, signal) =>
          callProject(
            callers.get(context) ?? owner,
            definition.annotations?.readOnlyHint,
            ["invoke", definition.name, argumentsText(args), context],
            signal,
          ),
      }),
    ),
});

export type BuiltInCall = [kind: string, name: string, json: string, context: Api.ToolCallContext];

export function callBuiltIn<T>(
  caller: Caller,
  [kind, name, json, context]: BuiltInCall,
  onlyWords: boolean,
  signal?: AbortSignal,
): Promise<T> {
  const { bridge } = agentWorker();
  const transport = asSiteScript(caller.transport ?? new FetchHttpTransport());
  const page = bridge.lend(pageFor({ ...caller, transport }, context));
  const given = [kind, BUILD.builtIn[kind], name, json, context, page.ref, !!caller.show];
  return bridge.call<T>(ROOT, "useBuiltIn", [...given, onlyWords], signal).finally(page.release);
}

/** One provider for each kind. They run in the agent's worker. */
export const builtInTools = (owner: Caller): Api.BrowserToolProvider[] =>
  Object.entries(BUILD.builtIn).map((kind) => ({
    id: kind[0],
    async load(signal) {
      const listed = agentWorker().bridge.call<Api.ToolDefinition[]>(
        ROOT,
        "listBuiltIn",
        kind,
        signal,
      );
      return (await listed).map((definition) =>
        checking({
          definition,
          invoke(args, context, signal) {
            const caller = callers.get(context) ?? owner;
            const call: BuiltInCall = [kind[0], definition.name, argumentsText(args), context];
            return callBuiltIn(caller, call, false, signal);
          },
        }),
      );
    },
  }));

export const scriptedModel: Api.Model = {
  stream: (request, context, signal) =>
    toolsWorker().bridge.stream(ROOT, "play", [request, context], signal),
};

/** Call this when the visitor starts to chat, so that the first tool call need not wait. */
export function warmTools(): void {
  if (HAS_FILES && "sandbox" in BUILD.builtIn && !warmedSandbox) {
    warmedSandbox = true;
    // A failure is shown with the first answer.
    agentWorker()
      .bridge.call(ROOT, "listBuiltIn", ["sandbox", null])
      .catch(() => {});
  }
  if (!(HAS_PYTHON && (BUILD.tools.length || BUILD.code.hooks?.length))) return;
  // The agent's worker starts first, so that the two do not compete for network and processor.
  agentWorker()
    .ping()
    .then(toolsWorker, () => {});
}
