// What passes over the ports of a sandbox.

import type { Bytes } from "../common/packet";

export interface Runtime {
  wasm: Bytes;
  library: Bytes;
  notebook: Bytes;
}

export type Request = [method: string, text: string, buffers: Bytes[]];
export type Answer = [text: string, buffers: Bytes[]];

/** From the sandbox's worker. */
export type Report = "isolated" | { failed: string } | { progress: number } | Answer;

export const transferred = (buffers: Bytes[]) => buffers.map((each) => each.buffer);
