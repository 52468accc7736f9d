// Keeps what a start has made, for later visits: the unpacked WebAssembly, and a snapshot of
// Python's memory with the agent imported. Whatever fails here only costs an ordinary start.

import type { PyodideAPI } from "pyodide";
import type { Bytes } from "../common/packet";
import type { Parts, Snapshots } from "./pyodide";

type Start = (parts: Parts) => Promise<PyodideAPI>;

const cacheName = "pywidget-start-v1";
/** A question that waited for Python is on its way by then. */
const DELAY_MS = 500;
const PAGE_BYTES = 2 ** 16;
/** Over half of a snapshot is zeros. This header has the offsets of the pages that are not. */
const PAGES = "Pages";

export const WASM_TYPE = "application/wasm";

const nothing = () => undefined;

/** Only a secure context has Cache Storage. */
export const hasStartCache = () => "caches" in self;

export class StartCache {
  readonly #folder: string;
  readonly #snapshots: Snapshots | undefined;
  readonly #unsaved: [name: string, make: () => Response][] = [];

  /** `files` are the URLs that Python starts from, which are named by their contents. */
  constructor(files: string[], withSnapshot: boolean) {
    // A snapshot also depends on which features of WebAssembly the browser has.
    const parts = [...files.map((url) => url.split("/").at(-1)), navigator.userAgent];
    this.#folder = `${self.origin}/${encodeURIComponent(parts.join())}/`;
    if (!withSnapshot) return;
    this.#snapshots = {
      found: this.#read("snapshot", withZeros).catch(nothing),
      keep: (snapshot) => this.#unsaved.push(["snapshot", () => withoutZeros(snapshot)]),
    };
  }

  wasm(): Promise<WebAssembly.Module | undefined> {
    return this.#read("wasm", (kept) => WebAssembly.compileStreaming(kept)).catch(nothing);
  }

  keepWasm(wasm: Bytes): void {
    const headers = { "Content-Type": WASM_TYPE };
    this.#unsaved.push(["wasm", () => new Response(wasm, { headers })]);
  }

  /** Starts Python with this cache's snapshot, and then saves what the cache lacked. */
  async start(startPyodide: Start, parts: Parts): Promise<PyodideAPI> {
    const python = await startPyodide({
      ...parts,
      snapshots: this.#snapshots,
      onFatal(cause) {
        // Or a bad snapshot would crash every later start too.
        caches.delete(cacheName).catch(nothing);
        parts.onFatal(cause);
      },
    });
    setTimeout(() => this.#save().catch(nothing), DELAY_MS);
    return python;
  }

  async #read<T>(name: string, read: (kept: Response) => Promise<T>): Promise<T | undefined> {
    const kept = await caches.match(this.#folder + name, { cacheName });
    return kept && read(kept);
  }

  /** An origin keeps one build's, so that old ones do not pile up. */
  async #save(): Promise<void> {
    for (const [name, make] of this.#unsaved.splice(0)) {
      const cache = await caches.open(cacheName);
      for (const { url } of await cache.keys()) {
        if (!url.startsWith(this.#folder)) await cache.delete(url);
      }
      await cache.put(this.#folder + name, make());
    }
  }
}

function withoutZeros(snapshot: Bytes): Response {
  const pages: Bytes[] = [];
  for (let at = 0; at < snapshot.length; at += PAGE_BYTES) {
    const page = snapshot.subarray(at, at + PAGE_BYTES);
    if (new Int32Array(page.buffer, at, page.length / 4).some((word) => word)) pages.push(page);
  }
  const offsets = pages.map((page) => page.byteOffset);
  return new Response(new Blob(pages), { headers: { [PAGES]: JSON.stringify(offsets) } });
}

/** It ends with the last page that was kept, since Python's new memory is zeros anyway. */
async function withZeros(kept: Response): Promise<Bytes> {
  const offsets: number[] = JSON.parse(kept.headers.get(PAGES) ?? "");
  const snapshot = new Uint8Array(Math.max(...offsets) + PAGE_BYTES);
  // Each page goes straight to its place, because touching new memory is most of the cost.
  const reader = (kept.body as ReadableStream<Bytes>).getReader();
  let chunk: Bytes = new Uint8Array();
  for (const offset of offsets) {
    for (let filled = 0; filled < PAGE_BYTES; ) {
      if (!chunk.length) chunk = (await reader.read()).value as Bytes;
      const part = chunk.subarray(0, PAGE_BYTES - filled);
      snapshot.set(part, offset + filled);
      filled += part.length;
      chunk = chunk.subarray(part.length);
    }
  }
  return snapshot;
}
