// One model in wllama, which answers as a server of Chat Completions would.

import { messageOf, onAbort } from "../common/values";

interface Chunk {
  choices: { finish_reason: string | null }[];
}

/** What is used of wllama, which only a project with a model downloads. */
interface Wllama {
  setCompat(compat: { wasm: string; worker: { code: string } } | null): void;
  loadModel(files: Blob[], settings: object): Promise<void>;
  getLoadedContextInfo(): { n_vocab: number };
  createChatCompletion(request: { onData(chunk: Chunk): void }): Promise<void>;
}

export interface WllamaModule {
  Wllama: new (paths: { default: string }, settings: object) => Wllama;
}

export interface Files {
  wasm: Blob;
  /** The compatible engine has one of its own. */
  script: string | undefined;
  weights: Blob;
}

const encoder = new TextEncoder();

let newest: AbortController | undefined;

type Policy = { createScriptURL(url: string): string };
const { trustedTypes } = globalThis as {
  trustedTypes?: { createPolicy(name: string, rules: Policy): Policy };
};
let policy: Policy = { createScriptURL: (url) => url };
try {
  policy = trustedTypes?.createPolicy("pywidget", policy) ?? policy;
} catch {
  // The page allows only other policies. Unless it also requires one, a string will do.
}

// wllama knows nothing of Trusted Types, and waits for ever for a worker that has failed.
self.Worker = class extends Worker {
  constructor(url: string | URL, options?: WorkerOptions) {
    super(policy.createScriptURL(String(url)), options);
    const lifetime = newest;
    onAbort(lifetime?.signal, () => this.terminate());
    this.addEventListener("error", (event) => {
      // Or it would go on to end Python's worker.
      event.preventDefault();
      lifetime?.abort(new Error(event.message ?? "Its worker needs blob: in worker-src."));
    });
  }
};

export class Llama {
  readonly #lifetime = new AbortController();
  /** llama.cpp gives its reasons only in its log, where the first error is the cause. */
  #logged: string | undefined;
  #wllama: Wllama | undefined;

  get stopped(): boolean {
    return this.#lifetime.signal.aborted;
  }

  /** Ends the worker, since nothing else interrupts it while it reads a question. */
  stop(): void {
    this.#lifetime.abort(new Error("The model was unloaded."));
  }

  async load({ Wllama }: WllamaModule, files: Files, contextTokens: number, onGpu: boolean) {
    const wasm = URL.createObjectURL(files.wasm);
    const ignore = () => {};
    const error = (line: unknown) => {
      this.#logged ??= messageOf(line).split("\n")[0];
    };
    // Its own managers would download and store, and refuse to exist on plain HTTP.
    const managers = { cacheManager: {}, modelManager: {} };
    const logger = { debug: ignore, log: ignore, warn: ignore, error };
    const wllama = new Wllama({ default: wasm }, { ...managers, logger });
    // Its default is on a CDN.
    wllama.setCompat(files.script ? { wasm, worker: { code: files.script } } : null);
    const settings = { n_ctx: contextTokens, n_parallel: 1, jinja: true, warmup: false };
    newest = this.#lifetime;
    try {
      const layers = onGpu ? {} : { n_gpu_layers: 0 };
      await this.#unlessStopped(wllama.loadModel([files.weights], { ...settings, ...layers }));
      // A file that llama.cpp cannot load is no error to wllama.
      if (!wllama.getLoadedContextInfo().n_vocab) throw new Error("llama.cpp cannot load it.");
    } catch (cause) {
      throw new Error(this.#explained(cause));
    } finally {
      URL.revokeObjectURL(wasm);
    }
    this.#wllama = wllama;
  }

  respond(body: string): Response {
    let finished = false;
    let open = true;
    this.#logged = undefined;
    const events = new ReadableStream<Uint8Array>({
      start: async (stream) => {
        const send = (data: string) => open && stream.enqueue(encoder.encode(`data: ${data}\n\n`));
        const onData = (chunk: Chunk) => {
          finished ||= Boolean(chunk.choices[0]?.finish_reason);
          send(JSON.stringify(chunk));
        };
        try {
          const request = { ...JSON.parse(body), onData };
          await this.#unlessStopped((this.#wllama as Wllama).createChatCompletion(request));
          send("[DONE]");
        } catch (cause) {
          // A refusal, such as of a question that is too long, leaves the engine sound.
          finished = (cause as { type?: string }).type === "inference_error";
          const message = finished ? messageOf(cause) : this.#explained(cause);
          send(JSON.stringify({ error: { message } }));
          if (!finished) this.stop();
        }
        if (open) stream.close();
      },
      cancel: () => {
        open = false;
        if (!finished) this.stop();
      },
    });
    return new Response(events);
  }

  #unlessStopped(work: Promise<void>): Promise<void> {
    const { signal } = this.#lifetime;
    return new Promise((resolve, reject) => {
      const forget = onAbort(signal, () => reject(signal.reason));
      work.then(resolve, reject).finally(forget);
    });
  }

  #explained(cause: unknown): string {
    return `${messageOf(cause)} ${this.#logged ?? ""}`.trim();
  }
}
