// patchbridge-agent-webmcp-adapter.js: keeps a registry and `document.modelContext` in step.

import type { ToolProviderRegistration, ToolRegistry } from "../api/types";
import { imported } from "./importing";
import type { ModelContext } from "./model-context";
import { Publications, type PublishOptions, publishedNames } from "./publishing";

interface Options extends PublishOptions {
  /** Gets each failure that no caller is waiting for. The last good tools stay. */
  onRefreshError(cause: unknown): void;
  providerId?: string;
  fromOrigins?: string[];
}

class WebMcpAdapter {
  readonly #registry: ToolRegistry;
  readonly #context: ModelContext;
  readonly #options: Options;
  readonly #publications: Publications;
  #started: { provider: ToolProviderRegistration; life: AbortController } | undefined;

  constructor(registry: ToolRegistry, context: ModelContext, options: Options) {
    if (typeof options?.onRefreshError !== "function") {
      throw new Error("The WebMCP adapter needs an onRefreshError function.");
    }
    this.#registry = registry;
    this.#context = context;
    this.#options = options;
    this.#publications = new Publications(registry, context, options);
  }

  async start(signal?: AbortSignal) {
    if (this.#started) throw new Error("The WebMCP adapter is already started.");
    const { providerId: id = "webmcp", onRefreshError } = this.#options;
    const provider = this.#registry.addProvider({ id, load: () => this.#load() });
    const life = new AbortController();
    const report = (cause: unknown) => life.signal.aborted || onRefreshError(cause);
    this.#started = { provider, life };
    this.#context.addEventListener("toolchange", () => provider.refresh().catch(report), life);
    try {
      await provider.refresh(signal);
      if (this.#options.publish) {
        // Python and server tools are in the registry only once their providers have loaded.
        await this.#registry.refresh(signal).catch((cause) => {
          signal?.throwIfAborted();
          report(cause);
        });
        life.signal.throwIfAborted();
        await this.#publications.sync(this.#registry.snapshot().tools);
        life.signal.throwIfAborted();
        const follow = this.#registry.subscribe((s) =>
          this.#publications.sync(s.tools).catch(report),
        );
        life.signal.addEventListener("abort", follow);
      }
      return this.#registry.snapshot();
    } catch (cause) {
      if (!life.signal.aborted) this.stop();
      throw cause;
    }
  }

  refresh(signal?: AbortSignal) {
    if (!this.#started) throw new Error("The WebMCP adapter is not started.");
    return this.#started.provider.refresh(signal);
  }

  stop(): void {
    this.#started?.life.abort();
    this.#started?.provider.dispose();
    this.#started = undefined;
    void this.#publications.sync([]);
  }

  async #load() {
    const { fromOrigins } = this.#options;
    const context = this.#context;
    // Asked before and after: a tool can be published or withdrawn while the list is on its way.
    const ours = new Set(publishedNames());
    const tools = await (fromOrigins ? context.getTools({ fromOrigins }) : context.getTools());
    for (const name of publishedNames()) ours.add(name);
    return tools
      .filter((tool) => !(ours.has(tool.name) && (tool.window ?? window) === window))
      .filter((tool) => !tool.annotations?.debugging)
      .map((tool) => imported(context, tool));
  }
}

async function connectDocumentWebMcp(
  registry: ToolRegistry,
  page: Document & { modelContext?: ModelContext },
  options: Options,
  signal?: AbortSignal,
): Promise<WebMcpAdapter> {
  if (!page.modelContext) {
    const error = new Error("This browser has no document.modelContext. Load a WebMCP polyfill.");
    throw Object.assign(error, { name: "WebMcpUnavailableError" });
  }
  const adapter = new WebMcpAdapter(registry, page.modelContext, options);
  await adapter.start(signal);
  return adapter;
}

(globalThis as { PatchBridgeAgentWebMcp?: unknown }).PatchBridgeAgentWebMcp ??= Object.freeze({
  connectDocumentWebMcp,
});
