// Starts a widget's relay, or finds the one that the tab's last page has left.

import type { PythonWorker } from "../../api/workers";
import { unlessBlocked } from "../../common/storage";
import type { Report, ToRelay } from "../../relay/messages";
import type { Chat } from "../chat/chat";

const PATIENCE_MS = 2000;

let canOutlivePage: boolean | undefined;

/** A browser shows that it knows the option by reading it. The address keeps it from going on. */
function hasExtendedLifetime({ trusted }: Chat["workers"]): boolean {
  let has = false;
  const options = {
    get extendedLifetime() {
      has = true;
      return true;
    },
  };
  try {
    new SharedWorker(trusted("http://["), options as WorkerOptions);
  } catch {
    // As intended.
  }
  return has;
}

/** For one that another build has left. */
export function endRelay(name: string): void {
  const channel = new BroadcastChannel(name);
  channel.postMessage(null);
  channel.close();
}

export class Relay {
  /** Null if it does not start. */
  readonly greeting: Promise<Report | null>;
  hasReply = false;
  hasEnded = false;
  readonly #port: MessagePort;
  #agent: PythonWorker | undefined;

  /** No other tab knows a new one's name. */
  static start({ workers }: Chat, name?: string): Relay | undefined {
    const url = workers.urlOf("relay");
    canOutlivePage ??= hasExtendedLifetime(workers);
    // The next page could not find a worker that was started from a blob.
    if (!canOutlivePage || new URL(url).origin !== location.origin) return undefined;
    name ??= `pywidget-relay-${crypto.getRandomValues(new Uint32Array(4)).join("-")}`;
    const options = { name, type: "module", extendedLifetime: true } as WorkerOptions;
    // A browser that blocks storage blocks shared workers too.
    const worker = unlessBlocked(() => new SharedWorker(workers.trusted(url), options));
    return worker ? new Relay(worker, name) : undefined;
  }

  private constructor(
    worker: SharedWorker,
    readonly name: string,
  ) {
    this.#port = worker.port;
    this.greeting = new Promise<Report | null>((resolve) => {
      this.#port.onmessage = ({ data }: MessageEvent<Report>) => {
        this.hasReply = data.hasReply;
        resolve(data);
      };
      worker.onerror = () => resolve(null);
      setTimeout(resolve, PATIENCE_MS, null);
    });
  }

  /** From then on the two talk without the page. */
  connect(agent: PythonWorker): void {
    if (this.#agent) return;
    this.#agent = agent;
    const { port1, port2 } = new MessageChannel();
    this.#say("serve", [port1]);
    agent.post({ relay: this.name }, [port2]);
    // Or a reply would go on after Stop has ended a worker that hung.
    agent.bridge.closed.addEventListener("abort", this.end);
  }

  /** The agent's worker then fails what it has asked of it. */
  disconnect(): void {
    this.#agent?.post({ relay: this.name }, []);
  }

  /** It goes on with its reply, and has `text` for the next page. */
  leave(text: string | null): void {
    this.#sayLast({ leave: text });
  }

  end = (): void => {
    this.#sayLast("end");
    this.disconnect();
  };

  #say(message: ToRelay, ports: MessagePort[] = []): void {
    this.#port.postMessage(message, ports);
  }

  #sayLast(message: ToRelay): void {
    this.#say(message);
    this.#port.close();
    this.hasEnded = true;
    this.#agent?.bridge.closed.removeEventListener("abort", this.end);
  }
}
