// The way to the page.

import type { WorkerNews } from "../common/startup";

export const post = (message: string | WorkerNews) => postMessage(message);

const batch: string[] = [];

/** Waking the page costs more than a message does. JSON text has no line breaks of its own. */
export function postTogether(text: string): void {
  if (batch.push(text) === 1) queueMicrotask(() => post(batch.splice(0).join("\n")));
}
