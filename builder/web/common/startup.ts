// The messages between the page and a worker's script that are not packets of the bridge.

/** The URLs that a worker starts from. */
export interface Startup {
  role: "agent" | "tools";
  entry: string;
  /** By role. */
  files: Record<string, string>;
  /** Whether an earlier worker was given up because a download had stalled. */
  afterStall: boolean;
}

export type PageNotice =
  | Startup
  | { abortDownloads: string }
  /** The name of a widget's relay, with a port to it, or with none once that is closed. */
  | { relay: string };

export type WorkerNotice =
  | { ready: true }
  | { failed: string; retryable: boolean }
  /** A download has made progress. The value is the URL of one that is unfinished, if any. */
  | { awaiting: string | null }
  /** The site has a newer build than the page. */
  | { outdated: true }
  /** The agent's worker wants a sandbox, whose frame only a page can make. */
  | { frame: MessagePort[] }
  | { storageBlocked: string };
