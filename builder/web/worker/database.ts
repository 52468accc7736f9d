// Records in IndexedDB.

import { type IDBPDatabase, openDB } from "idb";
import type { Change, Key, Records } from "./records";

const FORMAT_VERSION = 1;
const STORE = "records";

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
const under = (prefix: Key) => IDBKeyRange.bound(prefix, [...prefix, []]);

async function read(prefixes: Key[]): Promise<string[][]> {
  const { store } = (await database()).transaction(STORE);
  return Promise.all(prefixes.map((prefix) => store.getAll(under(prefix))));
}

async function write({ guard, remove, put }: Change): Promise<boolean> {
  const { store, done } = (await database()).transaction(STORE, "readwrite");
  const apply = async () => {
    if (guard && ((await store.get(guard[0])) ?? null) !== guard[1]) return false;
    await Promise.all([
      ...remove.map((prefix) => store.delete(under(prefix))),
      ...put.map(([key, value]) => store.put(value, key)),
    ]);
    return true;
  };
  return (await Promise.all([apply(), done]))[0];
}

export async function openDatabase(): Promise<Records> {
  await database();
  return { read, write };
}
