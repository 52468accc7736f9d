// The agent's end of its sandboxes. Nothing that arrives from one is trusted.

import type { Bytes } from "../common/packet";
import { isObject } from "../common/values";
import type { Downloads } from "../worker/download";
import { type Answer, type Request, type Runtime, transferred } from "./messages";

const MAX_ANSWER_CHARACTERS = 5e6;
const MAX_BUFFERS = 100;
const OPENING_SECONDS = 60;
/** Python checks five times a second. Counted, so that a frozen page is not held against it. */
const MAX_UNANSWERED_CHECKS = 50;

const isAnswer = (data: unknown): data is Answer =>
  Array.isArray(data) &&
  typeof data[0] === "string" &&
  data[0].length <= MAX_ANSWER_CHARACTERS &&
  Array.isArray(data[1]) &&
  data[1].length <= MAX_BUFFERS &&
  [...data[1]].every((each) => each instanceof Uint8Array);

class Sandbox {
  readonly #page = new MessageChannel();
  readonly #frame = new MessageChannel();
  readonly #worker = new MessageChannel();
  /** Rejects with the reason, once the sandbox has ended. */
  readonly #ended: Promise<never>;
  #reject!: (cause: unknown) => void;
  #started: Promise<void> | undefined;
  #onAnswer: ((answer: Answer) => void) | undefined;
  #progress: number | null = null;
  #unansweredChecks = 0;

  constructor() {
    this.#ended = new Promise((_, reject) => {
      this.#reject = reject;
    });
    this.#ended.catch(() => {});
  }

  /** Resolves when the worker has found that it is isolated. Python starts after that. */
  async open(downloads: Downloads): Promise<void> {
    const ports = [this.#page.port2, this.#frame.port2, this.#worker.port2];
    postMessage({ frame: ports }, { transfer: ports });
    this.#page.port1.onmessage = ({ data }) => this.end(new Error(data));
    this.#frame.port1.onmessage = ({ data }) => {
      this.#unansweredChecks = 0;
      if (data) this.end(new Error(data));
    };
    const isolated = new Promise<void>((resolve) => {
      this.#worker.port1.onmessage = ({ data }) =>
        data === "isolated" ? resolve() : this.#receive(data);
    });
    this.#frame.port1.postMessage(await downloads.pack("isolated"));
    const silent = () => this.end(new Error(`it gave no sign for ${OPENING_SECONDS} seconds.`));
    const timer = setTimeout(silent, OPENING_SECONDS * 1000);
    await Promise.race([isolated, this.#ended]).finally(() => clearTimeout(timer));
    this.#started = this.#start(downloads).catch((cause) => this.end(cause));
  }

  async ask(request: Request): Promise<Answer> {
    await this.#started;
    this.#progress = null;
    const answered = new Promise<Answer>((resolve) => {
      this.#onAnswer = resolve;
    });
    this.#worker.port1.postMessage(request, transferred(request[2]));
    const [text, buffers] = await Promise.race([answered, this.#ended]);
    // Emptied, because the race keeps its answer for as long as the sandbox lasts.
    return [text, buffers.splice(0)];
  }

  /** A browser ends a frame's process without a word when it runs out of memory. */
  check(): number | null {
    if (++this.#unansweredChecks > MAX_UNANSWERED_CHECKS) {
      this.end(new Error("the browser ended it, probably for lack of memory."));
    }
    this.#frame.port1.postMessage(null);
    return this.#progress;
  }

  end(cause: unknown): void {
    this.#reject(cause);
    this.#page.port1.postMessage(null);
    for (const { port1 } of [this.#frame, this.#worker]) {
      port1.onmessage = null;
      port1.close();
    }
  }

  async #start(downloads: Downloads): Promise<void> {
    const [wasm, library, notebook] = await Promise.all([
      downloads.wasm(async (file) => new Uint8Array(await file.arrayBuffer())),
      downloads.pack("stdlib"),
      downloads.pack("notebook"),
    ]);
    const runtime: Runtime = { wasm, library, notebook };
    this.#worker.port1.postMessage(runtime, transferred([wasm, library, notebook]));
  }

  #receive(data: unknown): void {
    if (isAnswer(data)) this.#onAnswer?.(data);
    else if (isObject(data) && Number.isFinite(data.progress))
      this.#progress = Number(data.progress);
    else {
      const said = isObject(data) && typeof data.failed === "string" && data.failed.slice(0, 500);
      this.end(new Error(said || "its answer cannot be read."));
    }
  }
}

export function sandboxes(downloads: Downloads) {
  const open = new Map<string, Sandbox>();
  return {
    open(id: string) {
      const sandbox = new Sandbox();
      open.set(id, sandbox);
      return sandbox.open(downloads);
    },
    ask(id: string, method: string, text: string, buffers: Bytes[]) {
      const sandbox = open.get(id);
      if (!sandbox) throw new Error("it has been ended.");
      return sandbox.ask([method, text, buffers]);
    },
    check: (id: string) => open.get(id)?.check(),
    end(id: string) {
      open.get(id)?.end(new Error("it has been ended."));
      open.delete(id);
    },
  };
}

export type Sandboxes = ReturnType<typeof sandboxes>;
