// Posts messages from the worker to the page.

import { buffersOf, type Packet } from "../common/packet";
import type { WorkerNotice } from "../common/startup";

export const post = (message: Packet | WorkerNotice) =>
  postMessage(message, { transfer: buffersOf(message) });

const batch: string[] = [];

function flush(): void {
  if (batch.length) post(batch.splice(0).join("\n"));
}

/** Sends the texts of one task as the lines of one message, because waking the page is slow. */
export function postBatched(packet: Packet): void {
  if (typeof packet !== "string") {
    flush();
    post(packet);
  } else if (batch.push(packet) === 1) queueMicrotask(flush);
}
