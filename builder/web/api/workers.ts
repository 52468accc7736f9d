// Starts the workers, and notices when one is gone.

import { Bridge, ROOT, type Service, type WireError } from "../common/bridge";
import { notLoaded, runScript, scriptUrl, unavailable } from "../common/download";
import { buffersOf, type Packet } from "../common/packet";
import type { PageNotice, Startup, WorkerNotice } from "../common/startup";
import { Observable } from "../common/values";
import { BUILD } from "../generated/build";
import { entryUrl, runtimeFileUrl } from "./build";
import type { AgentError } from "./types";

/** How long loading may go without any progress. */
export const PATIENCE_MS = 60_000;
export const STALLED = `nothing has arrived for ${PATIENCE_MS / 1000} seconds.`;

/** A worker that takes longer than this to answer a ping is taken to hang. */
const ANSWER_SECONDS = 4;

/** Why conversations are held only in memory, once that is known. */
export const storageBlocked = new Observable<string | null>(null);

interface TrustedTypes {
  createPolicy(name: string, rules: Policy): Policy;
}
interface Policy {
  createScriptURL(url: string): string;
  createHTML?(html: string): string;
}

let policy: Policy | undefined;
let afterStall = false;

function createPolicy(): Policy {
  const rules: Policy = { createScriptURL: (url) => url };
  if (HAS_FILES) rules.createHTML = (html) => html;
  const { trustedTypes } = globalThis as { trustedTypes?: TrustedTypes };
  try {
    return trustedTypes?.createPolicy("pywidget", rules) ?? rules;
  } catch {
    // The page allows only other policies. Unless it also requires one, a string will do.
    return rules;
  }
}

export function trusted(url: string): string {
  policy ??= createPolicy();
  return policy.createScriptURL(url);
}

function startWorker(url: string, name: string): Worker {
  // A worker's script must have the page's origin, but it may import one that does not.
  const own = url.startsWith("blob:") || new URL(url).origin === location.origin;
  const script = own ? url : scriptUrl(`import ${JSON.stringify(url)};`);
  return new Worker(trusted(script), { type: "module", name });
}

export const urlOf = (role: string) => runtimeFileUrl(BUILD.files[role] ?? role);

export class PythonWorker {
  readonly bridge: Bridge;
  #worker: Worker | undefined;
  #ready = false;
  #timer: number | undefined;
  readonly #unsent: Packet[] = [];

  constructor(role: Startup["role"]) {
    const root: Service = {
      report: (message: string, cause: WireError | null) =>
        console.error(`pywidget: ${message}`, cause && this.bridge.fromWire(cause)),
    };
    const send = (packet: Packet) => (this.#ready ? this.post(packet) : this.#unsent.push(packet));
    this.bridge = new Bridge(send, root);
    const files = Object.fromEntries(Object.keys(BUILD.files).map((each) => [each, urlOf(each)]));
    const startup: Startup = { role, entry: entryUrl, files, afterStall };
    const source = { url: urlOf("worker"), entry: entryUrl, signal: this.bridge.closed };
    const load = () => {
      this.#restartTimeout(source.url);
      runScript(source, (script) => this.#start(script, startup)).catch((error: AgentError) =>
        this.stop(error.message, error.retryable),
      );
    };
    // Chrome 156 crashes the tab if it freezes a worker that is reading a stream, and then drops
    // the page from the back/forward cache. So one that is still loading starts again on return.
    const { signal } = source;
    const endIfLoading = () => {
      if (this.#ready) return;
      this.#worker?.terminate();
      addEventListener("pageshow", load, { once: true, signal });
    };
    addEventListener("pagehide", endIfLoading, { signal });
    load();
  }

  get ready(): boolean {
    return this.#ready;
  }

  get stopped(): boolean {
    return this.bridge.closed.aborted;
  }

  stop(reason: string, retryable = true): void {
    clearTimeout(this.#timer);
    this.#worker?.terminate();
    this.bridge.close(
      this.#ready
        ? Object.freeze({ code: "WORKER_STOPPED", message: `Python stopped: ${reason}`, retryable })
        : unavailable(`Python cannot start: ${reason}`, retryable),
    );
  }

  /** Even if Python is not ready, which no packet may be sent before. */
  post(message: Packet | PageNotice, moved: Transferable[] = buffersOf(message)): void {
    this.#worker?.postMessage(message, moved);
  }

  /** Resolves once Python runs, and has handled every earlier message. */
  ping(): Promise<void> {
    return this.bridge.call(ROOT, "ping", []);
  }

  /** Ends a worker that hangs or has died silently, since it would never act on a Stop. */
  endUnlessItAnswers(): void {
    if (!this.#ready) return;
    // Counted in ticks, so that time for which the whole page was frozen is not held against it.
    let ticks = 0;
    const timer = setInterval(() => ++ticks < ANSWER_SECONDS || this.stop("it hung."), 1000);
    const done = () => clearInterval(timer);
    this.ping().then(done, done);
  }

  /** Resolves once the script runs. */
  #start(script: string, startup: Startup): Promise<void> {
    return new Promise((resolve, reject) => {
      this.bridge.closed.throwIfAborted();
      this.#worker?.terminate();
      const worker = startWorker(script, `pywidget-${startup.role}`);
      this.#worker = worker;
      worker.onerror = (event) => {
        event.preventDefault();
        reject(event.message ?? "worker-src needs 'self', and blob: for another origin");
      };
      worker.onmessage = ({ data }) => {
        resolve();
        worker.onerror = (event) => this.stop(event.message);
        if (!this.stopped) this.#receive(data);
      };
      this.post(startup);
    });
  }

  #receive(message: Packet | WorkerNotice): void {
    if (typeof message === "string")
      for (const text of message.split("\n")) this.bridge.receive(text);
    else if (Array.isArray(message)) this.bridge.receive(message);
    else if ("awaiting" in message) this.#restartTimeout(message.awaiting);
    else if ("failed" in message) this.stop(message.failed, message.retryable);
    else if (HAS_FILES && "frame" in message) {
      const { frame: ports } = message;
      runScript({ url: urlOf("sandboxes"), entry: entryUrl }, (script) => import(script)).then(
        (loaded) => loaded.openFrame(ports, urlOf("frame"), policy, this.bridge.closed),
        (error) => ports[0]?.postMessage(error.message),
      );
    } else if ("outdated" in message) {
      // Chrome keeps the page's scripts in a cache of their own, which no worker can refresh.
      fetch(entryUrl, { cache: "reload" }).catch(() => {});
    } else if ("storageBlocked" in message) {
      storageBlocked.publish(message.storageBlocked);
    } else {
      this.#ready = true;
      this.#restartTimeout(null);
      for (const packet of this.#unsent.splice(0)) this.post(packet);
    }
  }

  /** Restarts the timeout for loading. It runs in the page, since a hung worker runs no timers. */
  #restartTimeout(url: string | null): void {
    clearTimeout(this.#timer);
    if (this.#ready && !url) return;
    this.#timer = setTimeout(() => {
      if (url) afterStall = true;
      if (this.#ready) this.post({ abortDownloads: STALLED });
      else if (url) this.stop(notLoaded(url, STALLED).message);
      else this.stop(`it was not ready ${PATIENCE_MS / 1000} seconds after its files arrived.`);
    }, PATIENCE_MS);
  }
}

/** A function that gives the page's one worker of a role, and replaces it if it has stopped. */
function shared(role: Startup["role"]): () => PythonWorker {
  let worker: PythonWorker | undefined;
  return () => {
    if (!worker || worker.stopped) worker = new PythonWorker(role);
    return worker;
  };
}

export const agentWorker = shared("agent");
export const toolsWorker = shared("tools");
