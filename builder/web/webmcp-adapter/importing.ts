// The page's WebMCP tools as tools of the registry.

import type { ExecutableTool, JsonObject } from "../api/types";
import { needsApproval } from "../common/approval";
import { isObject, messageOf } from "../common/values";
import type { ModelContext, WebMcpTool } from "./model-context";

function schemaOf({ name, inputSchema }: WebMcpTool): JsonObject {
  try {
    const schema = typeof inputSchema === "string" ? JSON.parse(inputSchema) : inputSchema;
    if (schema === null || schema === undefined) return { type: "object" };
    if (isObject(schema)) return schema as JsonObject;
  } catch {
    // Reported below, with the tool's name.
  }
  throw new Error(`The inputSchema of the WebMCP tool ${name} is not a JSON object.`);
}

/** WebMCP encodes whatever a tool returns, so a failure in MCP's form arrives as JSON text. */
function failureIn(content: string): string | undefined {
  try {
    const result = JSON.parse(content);
    if (result.isError !== true) return undefined;
    const parts: unknown[] = Array.isArray(result.content) ? result.content : [];
    const texts = parts.map((part) => isObject(part) && part.text);
    return texts.filter((text) => typeof text === "string").join("\n") || content;
  } catch {
    return undefined;
  }
}

export function imported(context: ModelContext, tool: WebMcpTool): ExecutableTool {
  const hints = tool.annotations ?? {};
  const consequential = hints.consequentialHint === true;
  const readOnlyHint = hints.readOnlyHint === true && !consequential;
  return {
    definition: {
      name: tool.name,
      title: tool.title || null,
      description: tool.description,
      inputSchema: schemaOf(tool),
      annotations: {
        readOnlyHint,
        destructiveHint: consequential || (!readOnlyHint && hints.destructiveHint !== false),
        idempotentHint: false,
        untrustedContentHint: hints.untrustedContentHint === true,
        requireConfirmation: needsApproval({ annotations: { readOnlyHint } }),
      },
      source: "WEBMCP",
      permissions: [],
    },
    async invoke(args, { toolCallId }, signal) {
      // Where the input is an object it is optional; where it is JSON text it is not. Trying one
      // form and then the other could run the tool twice.
      const input = context.executeTool.length === 1 ? args : JSON.stringify(args);
      try {
        const content = await context.executeTool(tool, input, signal && { signal });
        if (typeof content !== "string") throw new Error("It ran, but its result is not text.");
        const failure = failureIn(content);
        return { toolCallId, content: failure ?? content, isError: failure !== undefined };
      } catch (cause) {
        if (readOnlyHint || signal?.aborted) throw cause;
        // A tool that throws looks the same as one whose result was lost after it had written.
        const unknown = { code: "TOOL_OUTCOME_UNKNOWN", retryable: false };
        throw Object.assign(new Error(messageOf(cause), { cause }), unknown);
      }
    },
  };
}
