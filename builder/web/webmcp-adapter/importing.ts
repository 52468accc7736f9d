// The page's WebMCP tools as tools of the registry.

import type { ExecutableTool, JsonObject } from "../api/types";
import { isObject } from "../common/values";
import type { ModelContext, WebMcpTool } from "./model-context";

function schemaOf({ name, inputSchema = { type: "object" } }: WebMcpTool): JsonObject {
  try {
    const schema = typeof inputSchema === "string" ? JSON.parse(inputSchema) : inputSchema;
    if (isObject(schema)) return schema as JsonObject;
  } catch {
    // Reported below, with the tool's name.
  }
  throw new Error(`The inputSchema of the WebMCP tool ${name} is not a JSON object.`);
}

export function imported(context: ModelContext, tool: WebMcpTool): ExecutableTool {
  const readOnlyHint = tool.annotations?.readOnlyHint === true;
  return {
    definition: {
      name: tool.name,
      title: tool.title || null,
      description: tool.description,
      inputSchema: schemaOf(tool),
      annotations: {
        readOnlyHint,
        destructiveHint: false,
        idempotentHint: false,
        untrustedContentHint: tool.annotations?.untrustedContentHint === true,
        requireConfirmation: !readOnlyHint,
      },
      source: "WEBMCP",
      permissions: [],
    },
    async invoke(args, { toolCallId }, signal) {
      // Where the input is an object it is optional; where it is JSON text it is not. Trying one
      // form and then the other could run the tool twice.
      const input = context.executeTool.length === 1 ? args : JSON.stringify(args);
      const content = await context.executeTool(tool, input, signal && { signal });
      if (typeof content !== "string") throw new Error("It ran, but its result is not text.");
      return { toolCallId, content, isError: false };
    },
  };
}
