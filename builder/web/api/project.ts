// The project's own Python, which runs in the tools' worker.

import { ROOT } from "../common/bridge";
import { exchange, type WireRequest } from "../common/exchange";
import { onAbort } from "../common/values";
import { BUILD } from "../generated/build";
import { argumentsText, checking } from "./arguments";
import { type Caller, callers } from "./caller";
import { FetchHttpTransport } from "./http";
import type * as Api from "./types";
import { agentWorker, toolsWorker } from "./workers";

let previousCall: Promise<unknown> = Promise.resolve();

/** A transport adds the host's credentials, and a model may have chosen the address. */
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
      const name = "NotSentError";
      throw Object.assign(new Error(`${href} is not on this site, so it was not sent.`), { name });
    },
  };
}

/** One call at a time, so that stopping one never ends a call of another widget. */
function invoke(
  caller: Caller,
  name: string,
  args: Api.JsonObject,
  context: Api.ToolCallContext,
  signal?: AbortSignal,
): Promise<Api.ToolCallResult> {
  const call = previousCall.then(async () => {
    signal?.throwIfAborted();
    const worker = toolsWorker();
    let retired = false;
    const page = worker.bridge.lend({
      exchange: (request: WireRequest, stop: AbortSignal) =>
        exchange(siteOnly(caller, request.headers), request, stop),
      retire: () => {
        retired = true;
      },
      show: (progress: unknown, attachments: unknown) =>
        caller.show?.(context.toolCallId, progress, attachments),
    });
    // Python in a loop hears no message, so the only way to stop it is to end its worker.
    const forget = onAbort(signal, () => worker.stop("the call was cancelled."));
    const given = [name, argumentsText(args), context, page.ref, Boolean(caller.show)];
    return worker.bridge.call<Api.ToolCallResult>(ROOT, "invoke", given).finally(() => {
      forget();
      page.release();
      if (retired) worker.stop("it ran out of memory.");
    });
  });
  previousCall = call.catch(() => {});
  return call;
}

/** Resolves when a call of this tool would begin at once, so that no wait counts as a run. */
export async function untilReady(name: string): Promise<void> {
  if (!BUILD.tools.some((tool) => tool.name === name)) return;
  await previousCall;
  await toolsWorker().ping();
}

/** `owner` stands in for a call that no controller made. */
export const pythonTools = (owner: Caller): Api.BrowserToolProvider => ({
  id: "python",
  load: async () =>
    BUILD.tools.map((definition) =>
      checking({
        definition,
        invoke: (args, context, signal) =>
          invoke(callers.get(context) ?? owner, definition.name, args, context, signal),
      }),
    ),
});

export const scriptedModel: Api.Model = {
  stream: (request, context, signal) =>
    toolsWorker().bridge.stream(ROOT, "play", [request, context], signal),
};

/** Call this when the visitor starts to chat, so that the first tool call need not wait. */
export function warmTools(): void {
  if (!BUILD.tools.length) return;
  // After the agent's worker, which the first answer needs the line and the processor for.
  agentWorker()
    .ping()
    .then(toolsWorker, () => {});
}
