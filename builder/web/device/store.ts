// The pieces of a model in IndexedDB, by checksum. As blobs they stay on disk until they are read.

import { type IDBPObjectStore, openDB } from "idb";
import type { Bytes } from "../common/packet";

const FORMAT_VERSION = 1;
const STORE = "pieces";

type Key = [site: string, checksum: string];
type Store = IDBPObjectStore<unknown, [typeof STORE], typeof STORE, "readwrite">;

/** `site` keeps two sites on one origin from deleting each other's model. */
export function pieceStore(site: string) {
  async function using<T>(mode: "readonly" | "readwrite", work: (store: Store) => Promise<T>) {
    const database = await openDB("pywidget-models", FORMAT_VERSION, {
      upgrade: (created) => void created.createObjectStore(STORE),
    });
    const transaction = database.transaction(STORE, mode as "readwrite");
    try {
      return (await Promise.all([work(transaction.store), transaction.done]))[0];
    } catch (cause) {
      // The requests of a transaction that ran out of room can fail with a mere AbortError.
      throw transaction.error ?? cause;
    } finally {
      database.close();
    }
  }
  const all = () => IDBKeyRange.bound([site], [site, []]);
  return {
    kept: async () =>
      (await using("readonly", (store) => store.getAllKeys(all()))).map((key) => (key as Key)[1]),
    async keep(checksum: string, content: Bytes) {
      const put = (value: BlobPart) =>
        using("readwrite", (store) => store.put(value, [site, checksum]));
      // In a private window, WebKit stores bytes but no blobs.
      await put(new Blob([content])).catch(() => put(content));
    },
    async remove(checksums: string[]) {
      const keys = checksums.map((checksum) => [site, checksum]);
      await using("readwrite", (store) => Promise.all(keys.map((key) => store.delete(key))));
    },
    read: (checksums: string[]): Promise<BlobPart[]> =>
      using("readonly", (store) => Promise.all(checksums.map((each) => store.get([site, each])))),
  };
}
