// The worker's downloads. The page hears of their progress, and keeps the time.

import type { AgentError } from "../api/types";
import { download, runScript } from "../common/download";
import { messageOf } from "../common/values";
import { post } from "./page";

const EMPTY_MODULE = new Uint8Array([0, 0x61, 0x73, 0x6d, 1, 0, 0, 0]);

export class Downloads {
  readonly #entry: string;
  readonly #pending = new Map<AbortController, string>();

  constructor(entry: string) {
    this.#entry = entry;
  }

  abort(reason: string): void {
    for (const each of this.#pending.keys()) each.abort(reason);
  }

  /** Packs are gzipped by the build, because many static hosts compress only text. */
  pack(url: string): Promise<Uint8Array<ArrayBuffer>> {
    return this.#get(url, async ({ body }) => {
      const unzipped = body?.pipeThrough(new DecompressionStream("gzip"));
      return new Uint8Array(await new Response(unzipped).arrayBuffer());
    });
  }

  async wasm(url: string): Promise<WebAssembly.Module> {
    requireWebAssembly();
    // Streaming lets the browser reuse its compiled code, but needs the right content type.
    return this.#get(url, async (response) =>
      response.headers.get("Content-Type") === "application/wasm"
        ? WebAssembly.compileStreaming(response)
        : WebAssembly.compile(await response.arrayBuffer()),
    );
  }

  async module<T>(url: string): Promise<T> {
    // An import shows no progress, so this brings the file into the cache first.
    await this.#get(url, (response) => response.arrayBuffer());
    return runScript({ url, entry: this.#entry }, (script) => import(script));
  }

  async #get<T>(url: string, read: (file: Response) => Promise<T>): Promise<T> {
    const abort = new AbortController();
    const onProgress = () => post({ awaiting: [...this.#pending.values()][0] ?? null });
    this.#pending.set(abort, url);
    onProgress();
    try {
      return await download({ url, entry: this.#entry, signal: abort.signal, onProgress }, read);
    } catch (error) {
      if (!(error as AgentError).retryable) post({ outdated: true });
      throw error;
    } finally {
      this.#pending.delete(abort);
      onProgress();
    }
  }
}

/** Asked apart from the real module, whose refusal would look like a damaged file. */
function requireWebAssembly(): void {
  try {
    new WebAssembly.Module(EMPTY_MODULE);
  } catch (cause) {
    throw new Error(
      "WebAssembly is not allowed here. A content security policy needs 'wasm-unsafe-eval' in " +
        `script-src, also on the worker's script. (${messageOf(cause)})`,
    );
  }
}
