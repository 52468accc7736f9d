// Texts and bytes under array keys. `conversation/stores` decides what they mean.

import type { Bytes } from "../common/packet";
import { messageOf } from "../common/values";
import { openDatabase } from "./database";
import { memoryRecords } from "./memory";
import { post } from "./page";

export type Key = (string | number)[];
/** Not a Blob, which WebKit cannot store in a private window. */
export type Value = string | Bytes;

export interface Change {
  /** Nothing is changed unless this key still has this text, or for null still has none. */
  guard: [Key, string | null] | null;
  /** Each removes every key that starts with it. */
  remove: Key[];
  put: [Key, Value][];
}

export interface Records {
  /** For each prefix, the values under it, in the order of their keys. */
  read(prefixes: Key[]): Promise<Value[][]>;
  /** Makes the whole change or none of it. With no room, it throws a QuotaExceededError. */
  write(change: Change): Promise<boolean>;
}

let chosen: Promise<Records> | undefined;

/** Falls back to memory only at the start. Doing so later would hide the stored conversations. */
function choose(): Promise<Records> {
  chosen ??= openDatabase().catch((cause) => {
    if (cause.name === "VersionError") throw cause;
    console.warn("pywidget: storage is blocked, so nothing is kept.", messageOf(cause));
    post({ storageBlocked: messageOf(cause) });
    return memoryRecords();
  });
  return chosen;
}

export const records: Records = {
  read: async (prefixes) => (await choose()).read(prefixes),
  write: async (change) => (await choose()).write(change),
};
