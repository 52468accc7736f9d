// Texts under array keys. `local_records.py` decides what they mean.

import { messageOf } from "../common/values";
import { openDatabase } from "./database";
import { memoryRecords } from "./memory";
import { post } from "./page";

export type Key = (string | number)[];

export interface Change {
  /** Nothing is changed unless this key still has this value, or for null still has none. */
  guard: [Key, string | null] | null;
  /** Each removes every key that starts with it. */
  remove: Key[];
  put: [Key, string][];
}

export interface Records {
  /** For each prefix, the texts under it, in the order of their keys. */
  read(prefixes: Key[]): Promise<string[][]>;
  write(change: Change): Promise<boolean>;
}

let chosen: Promise<Records> | undefined;

/** Chosen once, so that a later failure of the database is an error and hides no conversation. */
function choose(): Promise<Records> {
  chosen ??= openDatabase().catch((cause) => {
    if (cause.name === "VersionError") throw cause;
    post({ storageBlocked: messageOf(cause) });
    return memoryRecords();
  });
  return chosen;
}

export const records: Records = {
  read: async (prefixes) => (await choose()).read(prefixes),
  write: async (change) => (await choose()).write(change),
};
