// Records in IndexedDB.

import { type IDBPDatabase, openDB, unwrap } from "idb";
import type { Change, Key, Records, Value } from "./records";

const FORMAT_VERSION = 1;
const STORE = "records";
const GUARD_CHANGED = Symbol();

let opened: Promise<IDBPDatabase> | undefined;

async function database(): Promise<IDBPDatabase> {
  const reopen = () => {
    opened?.then((old) => old.close());
    opened = undefined;
  };
  try {
    opened ??= openDB("pywidget", FORMAT_VERSION, {
      upgrade: (created) => void created.createObjectStore(STORE),
      blocking: reopen,
      terminated: reopen,
    });
    return await opened;
  } catch (cause) {
    opened = undefined;
    throw cause;
  }
}

// An array sorts after every string and number.
export const under = (prefix: Key) => IDBKeyRange.bound(prefix, [...prefix, []]);

async function read(prefixes: Key[]): Promise<Value[][]> {
  const { store } = (await database()).transaction(STORE);
  return Promise.all(prefixes.map((prefix) => store.getAll(under(prefix))));
}

export const beginWriting = async () => (await database()).transaction(STORE, "readwrite");

async function write({ guard, remove, put }: Change): Promise<boolean> {
  const transaction = await beginWriting();
  const { store, done } = transaction;
  const apply = async () => {
    // All at once, and undone if the guard has changed, which saves waiting for it first.
    const found = guard && store.get(guard[0]);
    // Without a promise for each request: `done` tells whether all succeeded.
    const plain = unwrap(store);
    for (const prefix of remove) plain.delete(under(prefix));
    for (const [key, value] of put) plain.put(value, key);
    if (guard && ((await found) ?? null) !== guard[1]) throw GUARD_CHANGED;
  };
  try {
    await Promise.all([apply(), done]);
    return true;
  } catch (cause) {
    try {
      // A request that is refused at once does not abort the others, which would be committed.
      transaction.abort();
    } catch {
      // It has already ended.
    }
    if (cause === GUARD_CHANGED) return false;
    // The requests of a transaction that ran out of room can fail with a mere AbortError.
    throw transaction.error ?? cause;
  }
}

export async function openDatabase(): Promise<Records> {
  await database();
  return { read, write };
}
