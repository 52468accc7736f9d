// What the page and a worker say to each other before, and beside, the bridge.

/** The URLs that a worker starts from. */
export interface Startup {
  role: "agent" | "tools";
  entry: string;
  /** By role. */
  files: Record<string, string>;
  /** Whether an earlier worker was given up because a download had stalled. */
  afterStall: boolean;
}

/** Everything else that the page posts is a string for the bridge. */
export type PageNews = Startup | { abortDownloads: string };

/** Everything else that a worker posts is a string for the bridge, with a message on each line. */
export type WorkerNews =
  | { ready: true }
  | { failed: string; retryable: boolean }
  /** A sign of progress, with a file that has not fully arrived yet. */
  | { awaiting: string | null }
  /** The site has a newer build than the page. */
  | { outdated: true }
  | { storageBlocked: string };
