// The project's own Python, which runs in the tools' worker.

import { BUILD } from "../generated/build";
import { ROOT } from "../shared/bridge";
import { onAbort } from "../shared/values";
import { argumentsText, checking } from "./arguments";
import type { BrowserToolProvider, Model, ToolCallResult } from "./types";
import { toolsWorker } from "./workers";

let previousCall: Promise<unknown> = Promise.resolve();

/** One call at a time, so that stopping one never ends a call of another widget. */
function invoke(args: unknown[], signal?: AbortSignal): Promise<ToolCallResult> {
  const call = previousCall.then(async () => {
    signal?.throwIfAborted();
    const worker = toolsWorker();
    // Python in a loop hears no message, so the only way to stop it is to end its worker.
    const forget = onAbort(signal, () => worker.stop("the call was cancelled."));
    return worker.bridge.call<ToolCallResult>(ROOT, "invoke", args).finally(forget);
  });
  previousCall = call.catch(() => {});
  return call;
}

export const pythonTools: BrowserToolProvider = {
  id: "python",
  load: async () =>
    BUILD.tools.map((definition) =>
      checking({
        definition,
        invoke: (args, context, signal) =>
          invoke([definition.name, argumentsText(args), context], signal),
      }),
    ),
};

export const scriptedModel: Model = {
  stream: (request, context, signal) =>
    toolsWorker().bridge.stream(ROOT, "play", [request, context], signal),
};

/** Call this when the visitor starts to chat, so that the first tool call need not wait. */
export function warmTools(): void {
  if (BUILD.tools.length) toolsWorker();
}
