// The keys under which a controller's scope keeps things in the browser.

import { DEFAULT_BOOKMARK_KEY, DEFAULT_TRACE_PREFIX } from "../generated/constants";
import { defaultScope } from "./build";
import type { CreateAgentControllerOptions } from "./types";

export class Scope {
  readonly name: string;
  readonly bookmarkKey: string;
  readonly tracePrefix: string;

  constructor({ storageKey, callTrace }: CreateAgentControllerOptions) {
    this.name = storageKey ?? defaultScope;
    this.bookmarkKey = storageKey ?? DEFAULT_BOOKMARK_KEY;
    this.tracePrefix =
      callTrace?.storageKey ?? (storageKey ? `${storageKey}:call-trace` : DEFAULT_TRACE_PREFIX);
  }

  /** A text that lasts as long as this tab. Where storage is blocked, it is simply not kept. */
  tabItem(name: string) {
    const key = `${this.#tabPrefix}${name}`;
    return {
      get: () => unlessBlocked(() => sessionStorage.getItem(key)),
      set: (value: string | null) =>
        unlessBlocked(() => setItem(sessionStorage, key, value || null)),
    };
  }

  erase(): void {
    unlessBlocked(() => localStorage.removeItem(this.bookmarkKey));
    unlessBlocked(() => removeStartingWith(localStorage, `${this.tracePrefix}:`));
    unlessBlocked(() => removeStartingWith(sessionStorage, this.#tabPrefix));
  }

  get #tabPrefix(): string {
    return `${this.name}:tab-v1:`;
  }
}

function unlessBlocked<T>(use: () => T): T | null {
  try {
    return use();
  } catch {
    return null;
  }
}

function setItem(storage: Storage, key: string, value: string | null): void {
  if (value === null) storage.removeItem(key);
  else storage.setItem(key, value);
}

function removeStartingWith(storage: Storage, prefix: string): void {
  for (const key of Object.keys(storage)) if (key.startsWith(prefix)) storage.removeItem(key);
}

/** Workers have no localStorage. */
export const storageService = {
  getItem: (key: string) => localStorage.getItem(key),
  setItem: (key: string, value: string | null) => setItem(localStorage, key, value),
};
