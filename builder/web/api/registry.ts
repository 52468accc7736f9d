// The one list of tools: the page's own, and those of each provider.

import { deepFreeze, isObject, Observable } from "../common/values";
import { TOOL_NAME_PATTERN } from "../generated/constants";
import { argumentsText, findFault } from "./arguments";
import { functionTool } from "./function-tool";
import type {
  BrowserTool,
  BrowserToolProvider,
  ExecutableTool,
  ToolClient,
  ToolProviderRegistration,
  ToolRegistration,
  ToolRegistry,
  ToolRegistrySnapshot,
} from "./types";

export class ToolAlreadyRegisteredError extends Error {
  override readonly name = "ToolAlreadyRegisteredError";

  constructor(readonly toolName: string) {
    super(`A tool named ${toolName} is already registered.`);
  }
}

interface Source {
  provider?: BrowserToolProvider;
  tools: readonly ExecutableTool[];
  /** Counts the loads begun, so that one which was overtaken can be told from the newest. */
  loads: number;
}

/** A frozen copy, so that nobody can change a tool after the user has approved a call to it. */
function admit(tool: ExecutableTool): ExecutableTool {
  const { name, description, inputSchema, title, annotations } = tool.definition;
  if (typeof name !== "string" || !TOOL_NAME_PATTERN.test(name)) {
    throw new Error(`The tool name ${JSON.stringify(name)} must match ${TOOL_NAME_PATTERN}.`);
  }
  if (typeof description !== "string" || !description.trim()) {
    throw new Error(`The tool ${name} needs a description.`);
  }
  if (!isObject(inputSchema)) throw new Error(`The inputSchema of ${name} must be an object.`);
  if (typeof (title ?? "") !== "string") throw new Error(`The title of ${name} must be a string.`);
  if (!isObject(annotations ?? {}))
    throw new Error(`The annotations of ${name} must be an object.`);
  const definition = deepFreeze(JSON.parse(JSON.stringify(tool.definition)));
  return { definition, invoke: tool.invoke.bind(tool) };
}

function index(lists: Iterable<readonly ExecutableTool[]>): Map<string, ExecutableTool> {
  const byName = new Map<string, ExecutableTool>();
  for (const tool of [...lists].flat()) {
    const { name } = tool.definition;
    if (byName.has(name)) throw new ToolAlreadyRegisteredError(name);
    byName.set(name, tool);
  }
  return byName;
}

function snapshotOf(revision: number, byName: Map<string, ExecutableTool>): ToolRegistrySnapshot {
  const tools = [...byName.values()].map((tool) => tool.definition);
  const named = (name: string) => {
    const tool = byName.get(name);
    if (!tool) throw new Error(`There is no tool named ${name}.`);
    return tool;
  };
  return Object.freeze<ToolRegistrySnapshot>({
    revision,
    tools: Object.freeze(tools.sort((a, b) => a.name.localeCompare(b.name))),
    invoke: async (name, args, context, signal) => named(name).invoke(args, context, signal),
    check: async (name, args, signal) =>
      findFault(named(name).definition, argumentsText(args), signal),
  });
}

export class DefaultToolRegistry implements ToolRegistry {
  readonly #sources = new Set<Source>();
  readonly #snapshot = new Observable(snapshotOf(0, new Map()));

  constructor(providers: readonly BrowserToolProvider[] = []) {
    for (const provider of providers) this.addProvider(provider);
  }

  snapshot(): ToolRegistrySnapshot {
    return this.#snapshot.value;
  }

  subscribe(listener: (snapshot: ToolRegistrySnapshot) => void): () => void {
    return this.#snapshot.subscribe(listener);
  }

  register(browserTool: BrowserTool): ToolRegistration {
    const tool = admit(functionTool(browserTool));
    const source: Source = { tools: [tool], loads: 0 };
    const byName = index([...this.#lists(), source.tools]);
    this.#sources.add(source);
    this.#publish(byName);
    return Object.freeze({ definition: tool.definition, dispose: () => this.#remove(source) });
  }

  addProvider(provider: BrowserToolProvider): ToolProviderRegistration {
    const { id } = provider;
    if (typeof id !== "string" || !id.trim()) throw new Error("A tool provider needs an id.");
    if (this.#providers().some((source) => source.provider?.id === id)) {
      throw new Error(`A tool provider with the id ${id} is already registered.`);
    }
    const source: Source = { provider, tools: [], loads: 0 };
    this.#sources.add(source);
    return Object.freeze({
      refresh: async (signal?: AbortSignal) => {
        if (!this.#sources.has(source)) throw new Error(`The provider ${id} has been disposed.`);
        return this.#refresh([source], signal);
      },
      dispose: () => this.#remove(source),
    });
  }

  refresh(signal?: AbortSignal): Promise<ToolRegistrySnapshot> {
    return this.#refresh(this.#providers(), signal);
  }

  /** For a turn, which goes on without the tools of a provider that fails. */
  async refreshAvailable(signal: AbortSignal) {
    const sources = this.#providers();
    const loads = sources.map((source) => this.#load(source, signal));
    const tickets = sources.map((source) => source.loads);
    const results = await Promise.allSettled(loads);
    signal.throwIfAborted();
    const failures: unknown[] = [];
    const loaded = new Map<Source, readonly ExecutableTool[]>(sources.map((each) => [each, []]));
    const current = sources.filter((source, at) => source.loads === tickets[at]);
    for (const [at, result] of results.entries()) {
      try {
        if (result.status === "rejected") throw result.reason;
        index([...this.#lists(loaded), result.value]);
        loaded.set(sources[at] as Source, result.value);
      } catch (cause) {
        failures.push(cause);
      }
    }
    // A newer refresh owns the registry, but this turn still needs the tools that it loaded.
    const snapshot =
      current.length === sources.length
        ? this.#commit(loaded)
        : snapshotOf(this.snapshot().revision, index(this.#lists(loaded)));
    return { snapshot, failures };
  }

  #providers(): Source[] {
    return [...this.#sources].filter((source) => source.provider);
  }

  #lists(loaded?: Map<Source, readonly ExecutableTool[]>) {
    return [...this.#sources].map((source) => loaded?.get(source) ?? source.tools);
  }

  async #load(source: Source, signal?: AbortSignal): Promise<ExecutableTool[]> {
    source.loads += 1;
    return (await (source.provider as BrowserToolProvider).load(signal)).map(admit);
  }

  async #refresh(sources: Source[], signal?: AbortSignal): Promise<ToolRegistrySnapshot> {
    const loads = sources.map((source) => this.#load(source, signal));
    const tickets = sources.map((source) => source.loads);
    const lists = await Promise.all(loads);
    signal?.throwIfAborted();
    const current = sources
      .map((source, at) => [source, lists[at] ?? []] as const)
      .filter(([source], at) => source.loads === tickets[at] && this.#sources.has(source));
    return current.length || !sources.length ? this.#commit(new Map(current)) : this.snapshot();
  }

  #commit(loaded: Map<Source, readonly ExecutableTool[]>): ToolRegistrySnapshot {
    const byName = index(this.#lists(loaded));
    for (const [source, tools] of loaded) source.tools = tools;
    return this.#publish(byName);
  }

  #remove(source: Source): void {
    if (this.#sources.delete(source) && source.tools.length) this.#publish(index(this.#lists()));
  }

  #publish(byName: Map<string, ExecutableTool>): ToolRegistrySnapshot {
    const snapshot = snapshotOf(this.snapshot().revision + 1, byName);
    this.#snapshot.publish(snapshot);
    return snapshot;
  }
}

export class BackendToolProvider implements BrowserToolProvider {
  readonly id = "backend";
  readonly #client: ToolClient;

  constructor(client: ToolClient) {
    this.#client = client;
  }

  async load(signal?: AbortSignal): Promise<ExecutableTool[]> {
    return (await this.#client.list(signal)).map((definition) => ({
      definition,
      invoke: (args, context, stop) => this.#client.call(definition.name, args, context, stop),
    }));
  }
}

/** Works with a host's own registry too, whose last good tools stand in if it fails. */
export async function toolsForTurn(registry: ToolRegistry, signal: AbortSignal) {
  if (registry instanceof DefaultToolRegistry) return registry.refreshAvailable(signal);
  try {
    return { snapshot: await registry.refresh(signal), failures: [] };
  } catch (cause) {
    return { snapshot: registry.snapshot(), failures: [cause] };
  }
}
