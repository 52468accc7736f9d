// The worker's downloads. Their progress goes to the page, which times out those that stall.

import type { AgentError } from "../api/types";
import { download, runScript, scriptUrl } from "../common/download";
import type { Bytes } from "../common/packet";
import type { Startup } from "../common/startup";
import { messageOf } from "../common/values";
import { post } from "./page";
import { hasStartCache, StartCache, WASM_TYPE } from "./start-cache";
import { bytesOf, gunzip, isGzip, unzstd } from "./unpack";

type PyodideScript = Pick<typeof import("./pyodide"), "startPyodide">;

const EMPTY_MODULE = new Uint8Array([0, 0x61, 0x73, 0x6d, 1, 0, 0, 0]);

/** What the probe has shown of the host, and brought. */
interface Probe {
  /** Whether to take the plain WebAssembly and script, or our pack: `builder/packs/wasm.py`. */
  takesPlain: boolean;
  hasPolicy: boolean;
  /** Whether to use the `StartCache`. */
  mayKeep: boolean;
  decoder: WebAssembly.Module;
}

export class Downloads {
  readonly #role: Startup["role"];
  readonly #entry: string;
  readonly #files: Startup["files"];
  readonly #pending = new Map<AbortController, string>();
  #afterStall: boolean;
  #probed: Promise<Probe> | undefined;

  constructor({ role, entry, files, afterStall }: Startup) {
    this.#role = role;
    this.#entry = entry;
    this.#files = files;
    this.#afterStall = afterStall;
  }

  /** Gives up the downloads that have stalled. */
  abort(reason: string): void {
    this.#afterStall = true;
    for (const each of this.#pending.keys()) each.abort(reason);
  }

  /** Packs are compressed by the build, because many static hosts compress only text. */
  pack(role: string): Promise<Bytes> {
    return this.#unpacked(role, async (content) => content);
  }

  /** The plain file or our pack, whichever Python itself starts from. */
  async wasm<T>(read: (file: Response) => Promise<T>): Promise<T> {
    if ((await this.#probe()).takesPlain) return this.#get("wasm", read);
    return this.#unpacked("zipped", (content) => read(new Response(content)));
  }

  /** Pyodide's WebAssembly and script, from the host or from what an earlier visit has kept. */
  async pyodide(): Promise<[WebAssembly.Module, PyodideScript]> {
    const { takesPlain, hasPolicy, mayKeep } = await this.#probe();
    const plainScript = () => this.module<PyodideScript>("pyodide");
    if (takesPlain) {
      const wasm = this.#get("wasm", (file) => WebAssembly.compileStreaming(file));
      return Promise.all([wasm, plainScript()]);
    }
    const underPolicy = () => Promise.all([this.#packedWasm(), plainScript()]);
    if (hasPolicy) return underPolicy();
    const files = [this.urlOf("zipped"), this.urlOf("agent")];
    const cache = mayKeep ? new StartCache(files, this.#role === "agent") : undefined;
    const wasm = (await cache?.wasm()) ?? (await this.#packedWasm(cache));
    const script = scriptUrl(sectionOf(wasm, "script"));
    const loaded: PyodideScript | undefined = await import(script).catch(() => {});
    URL.revokeObjectURL(script);
    // The host may send a policy with the worker's script alone.
    if (!loaded) return underPolicy();
    return [
      wasm,
      cache ? { startPyodide: (parts) => cache.start(loaded.startPyodide, parts) } : loaded,
    ];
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

  async #probe(): Promise<Probe> {
    requireWebAssembly();
    this.#probed ??= this.#get("probe", readProbe);
    return this.#probed;
  }

  #packedWasm(cache?: StartCache): Promise<WebAssembly.Module> {
    return this.#unpacked("zipped", async (content) => {
      const wasm = await WebAssembly.compile(content);
      cache?.keepWasm(content);
      return wasm;
    });
  }

  #unpacked<T>(role: string, read: (content: Bytes) => Promise<T>): Promise<T> {
    return this.#get(role, async (file) => {
      const pack = await bytesOf(file);
      return read(isGzip(pack) ? await gunzip(pack) : unzstd(pack, (await this.#probe()).decoder));
    });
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

const sectionOf = (module: WebAssembly.Module, name: string) =>
  new Uint8Array(WebAssembly.Module.customSections(module, name)[0] ?? new ArrayBuffer(0));

async function readProbe(file: Response): Promise<Probe> {
  const { headers } = file;
  const content = await bytesOf(file);
  // The length first, because another origin hides Content-Encoding.
  const length = headers.get("Content-Length");
  const asIs = length ? Number(length) === content.length : !headers.has("Content-Encoding");
  const policies = ["Content-Security-Policy", "Content-Security-Policy-Report-Only"];
  const decoder = await gunzip(sectionOf(await WebAssembly.compile(content), "decoder"));
  const compresses = !asIs && headers.get("Content-Type") === WASM_TYPE;
  // A worker that was started from a blob has the page's policy, which it cannot see.
  const hasPolicy = location.protocol === "blob:" || policies.some((name) => headers.has(name));
  // Any script of the origin could replace the code in that cache, and no policy would stop it.
  const mayKeep = !hasPolicy && hasStartCache();
  return {
    takesPlain: compresses && !mayKeep,
    hasPolicy,
    mayKeep,
    decoder: await WebAssembly.compile(decoder),
  };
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
