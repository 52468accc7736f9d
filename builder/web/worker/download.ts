// The worker's downloads. Their progress goes to the page, which times out those that stall.

import type { AgentError } from "../api/types";
import { download, runScript } from "../common/download";
import type { Startup } from "../common/startup";
import { messageOf } from "../common/values";
import { post } from "./page";

const EMPTY_MODULE = new Uint8Array([0, 0x61, 0x73, 0x6d, 1, 0, 0, 0]);
const WASM_TYPE = "application/wasm";

const unzipped = ({ body }: Response) =>
  new Response(body?.pipeThrough(new DecompressionStream("gzip")), {
    headers: { "Content-Type": WASM_TYPE },
  });

export class Downloads {
  readonly #entry: string;
  readonly #files: Startup["files"];
  readonly #pending = new Map<AbortController, string>();
  #afterStall: boolean;

  constructor({ entry, files, afterStall }: Startup) {
    this.#entry = entry;
    this.#files = files;
    this.#afterStall = afterStall;
  }

  /** Gives up the downloads that have stalled. */
  abort(reason: string): void {
    this.#afterStall = true;
    for (const each of this.#pending.keys()) each.abort(reason);
  }

  /** Packs are gzipped by the build, because many static hosts compress only text. */
  pack(role: string): Promise<Uint8Array<ArrayBuffer>> {
    return this.#get(role, async (file) => new Uint8Array(await unzipped(file).arrayBuffer()));
  }

  /** Takes the plain file if the host compresses it, or else ours: `builder/packs/wasm.py`. */
  async wasm<T>(read: (file: Response) => Promise<T>): Promise<T> {
    requireWebAssembly();
    const compresses = await this.#get("probe", async (file) => {
      const { byteLength } = await file.arrayBuffer();
      // The length first, because another origin hides Content-Encoding.
      const length = file.headers.get("Content-Length");
      const asIs = length ? Number(length) === byteLength : !file.headers.has("Content-Encoding");
      return !asIs && file.headers.get("Content-Type") === WASM_TYPE;
    });
    return compresses
      ? this.#get("wasm", read)
      : this.#get("zipped", (file) => read(unzipped(file)));
  }

  async module<T>(role: string): Promise<T> {
    // An import shows no progress, so this brings the file into the cache first.
    await this.#get(role, (response) => response.arrayBuffer());
    return runScript({ url: this.urlOf(role), entry: this.#entry }, (script) => import(script));
  }

  /** A name that is no role is a path in the runtime folder. */
  urlOf(role: string): string {
    return this.#files[role] ?? new URL(role, this.#files.worker).href;
  }

  async #get<T>(role: string, read: (file: Response) => Promise<T>): Promise<T> {
    const url = this.urlOf(role);
    const abort = new AbortController();
    const onProgress = () => post({ awaiting: [...this.#pending.values()][0] ?? null });
    this.#pending.set(abort, url);
    onProgress();
    try {
      const source = { url, entry: this.#entry, afterStall: this.#afterStall };
      return await download({ ...source, signal: abort.signal, onProgress }, read);
    } catch (error) {
      if (!(error as AgentError).retryable) post({ outdated: true });
      throw error;
    } finally {
      this.#pending.delete(abort);
      onProgress();
    }
  }
}

/** Tries an empty module, because a policy that blocks the real one looks like a damaged file. */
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
