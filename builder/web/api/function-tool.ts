// A JavaScript function of the page as a tool.

import { needsApproval } from "../common/approval";
import { isObject } from "../common/values";
import { NO_RESULT } from "../generated/constants";
import { checking } from "./arguments";
import type { BrowserTool, ExecutableTool, ToolDefinition } from "./types";

export function functionTool(tool: BrowserTool): ExecutableTool {
  const { name, title = null, description, inputSchema, annotations = {} } = tool;
  if (typeof tool.execute !== "function") throw new Error(`${name} needs an execute function.`);
  if (!isObject(inputSchema) || ![inputSchema.type ?? "object"].flat().includes("object")) {
    throw new Error(`The inputSchema of ${name} must be a JSON Schema that describes an object.`);
  }
  const readOnlyHint = annotations?.readOnlyHint === true;
  const stated = annotations?.requireConfirmation;
  const requireConfirmation = typeof stated === "boolean" ? stated : undefined;
  const definition: ToolDefinition = {
    name,
    title,
    description,
    inputSchema,
    annotations: {
      readOnlyHint,
      destructiveHint: annotations?.destructiveHint === true,
      idempotentHint: annotations?.idempotentHint === true,
      untrustedContentHint: annotations?.untrustedContentHint === true,
      requireConfirmation: needsApproval({ annotations: { readOnlyHint, requireConfirmation } }),
    },
    source: "FRONTEND_LOCAL",
    permissions: [],
    summary: tool.summary,
  };
  const execute = tool.execute.bind(tool);
  return checking({
    definition,
    async invoke(args, context, signal = new AbortController().signal) {
      const value = await execute(args, Object.freeze({ ...context, signal }));
      return { toolCallId: context.toolCallId, content: asText(value), isError: false };
    },
  });
}

function asText(value: unknown): string {
  try {
    return typeof value === "string" ? value : (JSON.stringify(value) ?? NO_RESULT);
  } catch (cause) {
    // It has run, and the model must not conclude that it should run it again.
    throw new Error(`It ran, but its result cannot be written as JSON (${cause}).`);
  }
}
