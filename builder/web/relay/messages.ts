// What a page says to its relay. `index.ts` is the relay.

/** A browser ends a worker that has no page after about this long, and we do so no later. */
export const KEPT_MS = 30_000;

export type ToRelay =
  /** It comes with the port of the agent's worker, and is answered with a `Report`. */
  | "connect"
  /** The page is going, and the tab's next one may want the reply and this text. */
  | { leave: string | null };

/** It is sent again whenever `hasReply` changes. */
export interface Report {
  hasReply: boolean;
  /** What the last page left. Only the first report has it. */
  left: string | null;
}
