// `document.modelContext`, as far as Chromium and the polyfill agree on it.

import type { JsonObject } from "../api/types";

export interface WebMcpTool {
  name: string;
  title?: string;
  description: string;
  inputSchema?: JsonObject | string | null;
  annotations?: {
    readOnlyHint?: boolean;
    untrustedContentHint?: boolean;
    consequentialHint?: boolean;
    destructiveHint?: boolean;
    /** For the page's developers, and not for its visitors. */
    debugging?: boolean;
  } | null;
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
