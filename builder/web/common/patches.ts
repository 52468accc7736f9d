// Applies the changes that `patches.py` describes. What did not change keeps its identity.

import { deepFreeze } from "./values";

export type Patch =
  | ["set", unknown]
  | ["append", string]
  | ["fields", Record<string, Patch>]
  | ["items", number, Record<number, Patch>];

export function applyPatch<T>(old: T, patch: Patch): T {
  if (patch[0] === "set") return deepFreeze(patch[1]) as T;
  if (patch[0] === "append") return `${old}${patch[1]}` as T;
  const [copy, changes] =
    patch[0] === "fields" ? [{ ...old }, patch[1]] : [(old as []).slice(0, patch[1]), patch[2]];
  const members = copy as Record<string, unknown>;
  for (const [key, change] of Object.entries(changes)) {
    members[key] = applyPatch(members[key], change);
  }
  return Object.freeze(copy) as T;
}
