// Starts the workers, and notices when one is gone.

import { BUILD } from "../generated/build";
import { Bridge, type Service, type WireError } from "../shared/bridge";
import type { Startup, WorkerNews } from "../shared/startup";
import { messageOf } from "../shared/values";
import { runtimeFileUrl } from "./build";
import type { AgentError } from "./types";

interface TrustedTypes {
  createPolicy(name: string, rules: Policy): Policy;
}
interface Policy {
  createScriptURL(url: string): string;
}

let policy: Policy | undefined;

function createPolicy(): Policy {
  const rules: Policy = { createScriptURL: (url) => url };
  const { trustedTypes } = globalThis as { trustedTypes?: TrustedTypes };
  try {
    return trustedTypes?.createPolicy("pywidget", rules) ?? rules;
  } catch {
    // The page allows only other policies. Unless it also requires one, a string will do.
    return rules;
  }
}

function startWorker(url: string, name: string): Worker {
  policy ??= createPolicy();
  // A worker's script must have the page's origin, but it may import one that does not.
  const shim = new Blob([`import ${JSON.stringify(url)};`], { type: "text/javascript" });
  const script = new URL(url).origin === location.origin ? url : URL.createObjectURL(shim);
  return new Worker(policy.createScriptURL(script), { type: "module", name });
}

export const urlOf = (role: string) => runtimeFileUrl(BUILD.files[role] ?? role);

export class PythonWorker {
  readonly bridge: Bridge;
  #worker: Worker | undefined;
  #ready = false;

  constructor(role: Startup["role"], packs: string[]) {
    const root: Service = {
      report: (message: string, cause: WireError | null) =>
        console.error(`pywidget: ${message}`, cause && this.bridge.fromWire(cause)),
    };
    this.bridge = new Bridge((text) => this.#worker?.postMessage(text), root);
    const script = urlOf("worker");
    const notLoaded = `${script} could not be loaded.`;
    try {
      this.#worker = startWorker(script, `pywidget-${role}`);
    } catch (cause) {
      queueMicrotask(() => this.stop(`${notLoaded} ${messageOf(cause)}`));
      return;
    }
    this.#worker.onerror = (event) => this.stop(event.message ?? notLoaded);
    this.#worker.onmessage = ({ data }: MessageEvent<string | WorkerNews>) => {
      if (this.stopped) return;
      if (typeof data === "string") this.bridge.receive(data);
      else if ("ready" in data) this.#ready = true;
      else this.stop(data.failed);
    };
    this.#worker.postMessage({
      role,
      pyodide: urlOf("pyodide"),
      wasm: urlOf("wasm"),
      library: urlOf(role),
      packs: Object.fromEntries(packs.filter((p) => p in BUILD.files).map((p) => [p, urlOf(p)])),
    } satisfies Startup);
  }

  get ready(): boolean {
    return this.#ready;
  }

  get stopped(): boolean {
    return this.bridge.closed.aborted;
  }

  stop(reason: string): void {
    this.#worker?.terminate();
    const error: AgentError = this.#ready
      ? { code: "WORKER_STOPPED", message: `Python stopped: ${reason}`, retryable: true }
      : { code: "RUNTIME_UNAVAILABLE", message: `Python cannot start: ${reason}`, retryable: true };
    this.bridge.close(Object.freeze(error));
  }
}

/** A function that gives the page's one worker of a role, and replaces it if it has stopped. */
function shared(role: Startup["role"], packs: string[]): () => PythonWorker {
  let worker: PythonWorker | undefined;
  return () => {
    if (!worker || worker.stopped) worker = new PythonWorker(role, packs);
    return worker;
  };
}

export const agentWorker = shared("agent", ["validation", "highlighting", "mathml"]);
export const toolsWorker = shared("tools", ["project", "requirements"]);
