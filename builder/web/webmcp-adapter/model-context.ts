// `document.modelContext`, as far as Chromium and the polyfill agree on it.

import type { JsonObject } from "../api/types";

export interface WebMcpTool {
  name: string;
  title?: string;
  description: string;
  inputSchema?: JsonObject | string;
  annotations?: { readOnlyHint?: boolean; untrustedContentHint?: boolean };
  window?: Window;
}

export interface ModelContext extends EventTarget {
  getTools(options?: { fromOrigins: string[] }): Promise<WebMcpTool[]>;
  executeTool(
    tool: WebMcpTool,
    input: unknown,
    options?: { signal: AbortSignal },
  ): Promise<unknown>;
  registerTool(
    tool: WebMcpTool & { execute(input: JsonObject, call?: { signal?: AbortSignal }): unknown },
    options: { signal: AbortSignal },
  ): Promise<void>;
}
