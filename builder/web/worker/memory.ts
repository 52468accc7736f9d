// Records that last as long as this worker, for a browser that allows no storage.

import type { Key, Records, Value } from "./records";

/** Numbers before strings, as in IndexedDB. */
function compare(a: Key, b: Key): number {
  const at = a.findIndex((part, index) => part !== b[index]);
  const [left = "", right = ""] = [a[at], b[at]];
  if (typeof left !== typeof right) return typeof left === "number" ? -1 : 1;
  return left < right ? -1 : 1;
}

export function memoryRecords(): Records {
  const stored = new Map<string, [Key, Value]>();
  const id = (key: Key) => JSON.stringify(key);
  const under = (prefix: Key) =>
    [...stored.values()]
      .filter(([key]) => prefix.every((part, index) => part === key[index]))
      .sort(([a], [b]) => compare(a, b));
  return {
    read: async (prefixes) => prefixes.map((prefix) => under(prefix).map(([, value]) => value)),
    async write({ guard, remove, put }) {
      if (guard && (stored.get(id(guard[0]))?.[1] ?? null) !== guard[1]) return false;
      for (const [key] of remove.flatMap(under)) stored.delete(id(key));
      for (const record of put) stored.set(id(record[0]), record);
      return true;
    },
  };
}
