// The keys under which a controller's scope keeps things in the browser.

import { setItem, unlessBlocked } from "../common/storage";
import { DEFAULT_BOOKMARK_KEY, DEFAULT_TRACE_PREFIX } from "../generated/constants";
import { defaultScope } from "./build";
import type { CreateAgentControllerOptions } from "./types";

export class Scope {
  readonly name: string;
  readonly bookmarkKey: string;
  readonly tracePrefix: string;
  /** The note of a turn that an action on the tab's last page has brought here. */
  readonly handover;

  constructor({ storageKey, callTrace }: CreateAgentControllerOptions) {
    this.name = storageKey ?? defaultScope;
    this.bookmarkKey = storageKey ?? DEFAULT_BOOKMARK_KEY;
    this.tracePrefix =
      callTrace?.storageKey ?? (storageKey ? `${storageKey}:call-trace` : DEFAULT_TRACE_PREFIX);
    this.handover = this.tabItem("handover");
  }

  /** A text that lasts as long as this tab. Where storage is blocked, it is simply not kept. */
  tabItem(name: string) {
    const key = `${this.#tabPrefix}${name}`;
    return {
      key,
      get: () => unlessBlocked(() => sessionStorage.getItem(key)),
      set: (value: string | null) =>
        unlessBlocked(() => setItem(sessionStorage, key, value || null)),
    };
  }

  erase(): void {
    unlessBlocked(() => localStorage.removeItem(this.bookmarkKey));
    unlessBlocked(() => removeStartingWith(localStorage, `${this.tracePrefix}:`));
    this.eraseTab();
  }

  /** Removes the tab's items whose names start like this. */
  eraseTab(start = ""): void {
    unlessBlocked(() => removeStartingWith(sessionStorage, this.#tabPrefix + start));
  }

  get #tabPrefix(): string {
    return `${this.name}:tab-v1:`;
  }
}

function removeStartingWith(storage: Storage, prefix: string): void {
  for (const key of Object.keys(storage)) if (key.startsWith(prefix)) storage.removeItem(key);
}

/** Workers have no localStorage. */
export const storageService = {
  getItem: (key: string) => localStorage.getItem(key),
  setItem: (key: string, value: string | null) => setItem(localStorage, key, value),
};
