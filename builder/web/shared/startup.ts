// What the page and a worker say to each other before, and beside, the bridge.

/** The URLs that a worker starts from. */
export interface Startup {
  role: "agent" | "tools";
  pyodide: string;
  wasm: string;
  library: string;
  packs: Record<string, string>;
}

/** Everything else that a worker posts is a string for the bridge. */
export type WorkerNews = { ready: true } | { failed: string };
