// The tools as the inspector shows them: those of the run while there is one.

import { Observable } from "../common/values";
import type {
  ToolInspectionSnapshot,
  ToolInspectionSource,
  ToolRegistry,
  ToolRegistrySnapshot,
} from "./types";

export class Inspection {
  readonly source: ToolInspectionSource;
  readonly #registry: ToolRegistry;
  readonly #shown: Observable<ToolInspectionSnapshot>;
  #pinned: ToolRegistrySnapshot | null = null;

  constructor(registry: ToolRegistry, disposed: AbortSignal) {
    this.#registry = registry;
    this.#shown = new Observable(this.#current());
    const unsubscribe = registry.subscribe(() => {
      if (!this.#pinned) this.#shown.publish(this.#current());
    });
    disposed.addEventListener("abort", () => {
      unsubscribe();
      this.#shown.dropListeners();
    });
    this.source = Object.freeze<ToolInspectionSource>({
      snapshot: () => this.#shown.value,
      subscribe: (listener) => {
        disposed.throwIfAborted();
        return this.#shown.subscribe(listener);
      },
      refresh: async (signal) => {
        disposed.throwIfAborted();
        if (!this.#pinned) await registry.refresh(signal);
        return this.#shown.value;
      },
    });
  }

  pin(snapshot: ToolRegistrySnapshot | null): void {
    if (snapshot === this.#pinned) return;
    this.#pinned = snapshot;
    this.#shown.publish(this.#current());
  }

  #current(): ToolInspectionSnapshot {
    const { revision, tools } = this.#pinned ?? this.#registry.snapshot();
    const scope = this.#pinned ? "current-execution" : "current-registry";
    return Object.freeze({ revision, tools, scope });
  }
}
