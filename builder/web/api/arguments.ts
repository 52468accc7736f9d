// Tool arguments on their way through the page.

import { ROOT } from "../common/bridge";
import { deepFreeze } from "../common/values";
import type { ExecutableTool, JsonObject, ToolCallContext, ToolDefinition } from "./types";
import { agentWorker } from "./workers";

const originals = new WeakMap<JsonObject, string>();
const checkedCalls = new WeakSet<ToolCallContext>();

export function parseArguments(text: string): JsonObject {
  const args = deepFreeze(JSON.parse(text));
  originals.set(args, text);
  return args;
}

/** The text that they came as, if they came from Python: parsing it rounded any long integer. */
export const argumentsText = (args: JsonObject) => originals.get(args) ?? JSON.stringify(args);

/** Marks a call whose arguments the runtime has already checked. */
export function checked(context: ToolCallContext): ToolCallContext {
  checkedCalls.add(context);
  return Object.freeze(context);
}

export function findFault(tool: ToolDefinition, text: string, signal?: AbortSignal) {
  return agentWorker().bridge.call<string | null>(ROOT, "checkArguments", [tool, text], signal);
}

/** For tools that run in the browser, where no server checks a call that skips the runtime. */
export function checking({ definition, invoke }: ExecutableTool): ExecutableTool {
  return {
    definition,
    async invoke(args, context, signal) {
      if (checkedCalls.has(context)) return invoke(args, context, signal);
      const text = argumentsText(args);
      const fault = await findFault(definition, text, signal);
      if (fault) return { toolCallId: context.toolCallId, content: fault, isError: true };
      return invoke(parseArguments(text), context, signal);
    },
  };
}
