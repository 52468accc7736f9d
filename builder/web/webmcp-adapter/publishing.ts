// Chosen tools of the registry as WebMCP tools, for an agent outside the page.

import type { JsonObject, ToolDefinition, ToolRegistry } from "../api/types";
import { needsApproval } from "../common/approval";
import { languageOf } from "../common/language";
import { deepFreeze, messageOf } from "../common/values";
import type { ModelContext } from "./model-context";

export interface PublishOptions {
  /** Names, or a test. Without it nothing is published. */
  publish?: readonly string[] | ((tool: ToolDefinition) => boolean);
  /** Asks the user about a call that needs approval. The default is `window.confirm`. */
  confirm?: (tool: ToolDefinition, args: JsonObject) => boolean | Promise<boolean>;
}

function askInDialog(tool: ToolDefinition, args: JsonObject): boolean {
  const name = tool.title || tool.name;
  const question =
    languageOf(document.documentElement) === "zh"
      ? `页面之外的 AI 助手想要运行“${name}”。允许吗？`
      : `An AI agent outside this page wants to run ${name}. Allow it?`;
  const shown = JSON.stringify(args, null, 2).replace(
    /[\p{Cf}\p{Default_Ignorable_Code_Point}]/gu,
    (invisible) => `\\u{${invisible.codePointAt(0)?.toString(16)}}`,
  );
  return confirm(`${question}\n\n${shown}`);
}

/** Those of every adapter, so that two agents on one page do not import each other's tools. */
const publications = new Set<{ name: string }>();

export const publishedNames = () => [...publications].map(({ name }) => name);

export class Publications {
  readonly #registry: ToolRegistry;
  readonly #context: ModelContext;
  readonly #options: PublishOptions;
  readonly #published = new Map<string, { json: string; withdrawal: AbortController }>();
  #calls = 0;

  constructor(registry: ToolRegistry, context: ModelContext, options: PublishOptions) {
    this.#registry = registry;
    this.#context = context;
    this.#options = options;
  }

  /** Makes the published tools the chosen ones among `tools`. */
  async sync(tools: readonly ToolDefinition[]): Promise<void> {
    const { publish = [] } = this.#options;
    const chosen = tools.filter(
      (tool) =>
        tool.source !== "WEBMCP" &&
        // Another agent would get them without the card that names the control.
        tool.source !== "PAGE" &&
        (typeof publish === "function" ? publish(tool) : publish.includes(tool.name)),
    );
    const wanted = new Map(chosen.map((tool) => [tool.name, JSON.stringify(tool)]));
    for (const [name, { json, withdrawal }] of this.#published) {
      if (wanted.get(name) === json) continue;
      this.#published.delete(name);
      withdrawal.abort();
    }
    const added = chosen.filter(({ name }) => !this.#published.has(name));
    await Promise.all(added.map((tool) => this.#publish(tool)));
  }

  async #publish(tool: ToolDefinition): Promise<void> {
    const { name, title, description, inputSchema } = tool;
    const { readOnlyHint = false, untrustedContentHint = false } = tool.annotations ?? {};
    const withdrawal = new AbortController();
    this.#published.set(name, { json: JSON.stringify(tool), withdrawal });
    const publication = { name };
    publications.add(publication);
    withdrawal.signal.addEventListener("abort", () => publications.delete(publication));
    try {
      await this.#context.registerTool(
        {
          name,
          title: title ?? undefined,
          description,
          inputSchema,
          annotations: { readOnlyHint, untrustedContentHint },
          execute: (input, call) => this.#execute(tool, input, withdrawal.signal, call?.signal),
        },
        { signal: withdrawal.signal },
      );
    } catch (cause) {
      if (withdrawal.signal.aborted) return;
      this.#published.delete(name);
      withdrawal.abort();
      throw cause;
    }
  }

  /** Errors are returned, because Chromium drops the message of one that is thrown. */
  async #execute(
    tool: ToolDefinition,
    input: JsonObject,
    withdrawn: AbortSignal,
    signal?: AbortSignal,
  ): Promise<string> {
    // Both are fixed before the user is asked, so what runs is what they approved.
    const snapshot = this.#registry.snapshot();
    const args = deepFreeze(structuredClone(input ?? {}));
    const { confirm = askInDialog } = this.#options;
    try {
      if (needsApproval(tool)) {
        const fault = await snapshot.check?.(tool.name, args, signal);
        if (fault) return `Error: ${fault}`;
        if ((await confirm(tool, args)) !== true) {
          return `Error: The user declined to run ${tool.name}.`;
        }
      }
      if (withdrawn.aborted) return `Error: ${tool.name} is no longer offered.`;
      signal?.throwIfAborted();
      const id = `webmcp-${Date.now()}-${++this.#calls}`;
      const context = { traceId: id, conversationId: null, toolCallId: id };
      const { content, isError } = await snapshot.invoke(tool.name, args, context, signal);
      return isError ? `Error: ${content}` : content;
    } catch (cause) {
      return `Error: ${messageOf(cause)}`;
    }
  }
}
