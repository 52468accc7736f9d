// Loads the parts of the shell that not every page needs at once.

import { notLoaded, runScript } from "../common/download";
import { entryUrl } from "./build";
import { PATIENCE_MS, STALLED, urlOf } from "./workers";

/** A function that gives the bundle of this role, and tries again after a failure. */
export function lazily<T>(role: string): () => Promise<T> {
  let loading: Promise<T> | undefined;
  let failures = 0;
  return () => {
    const url = urlOf(role);
    loading ??= new Promise<T>((resolve, reject) => {
      const timer = setTimeout(() => reject(notLoaded(url, STALLED)), PATIENCE_MS);
      // An import cannot be cancelled, and another of the same URL would only wait for it.
      const run = async (script: string) => {
        const loaded = await import(failures && script === url ? `${url}?${failures}` : script);
        // Exports come last, and a file that is cut between two statements still runs.
        if (!Object.keys(loaded).length) throw new Error("It exports nothing.");
        return loaded;
      };
      runScript({ url, entry: entryUrl }, run)
        .then(resolve, reject)
        .finally(() => clearTimeout(timer));
    }).catch((error) => {
      loading = undefined;
      failures += 1;
      throw error;
    });
    return loading;
  };
}
