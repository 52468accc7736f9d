// Starts a widget's relay, or finds the one that the tab's last page has left.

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

export function endRelay(name: string): void {
  const channel = new BroadcastChannel(name);
  channel.postMessage(null);
  channel.close();
}

export class Relay {
  /** Null if it does not start. */
  readonly greeting: Promise<Report | null>;
  /** The worker that it serves. */
  readonly agent;
  hasReply = false;
  readonly #port: MessagePort;

  /** No other tab knows a new one's name. */
  static start(chat: Chat, name?: string): Relay | undefined {
    const url = chat.workers.urlOf("relay");
    canOutlivePage ??= hasExtendedLifetime(chat.workers);
    // The next page could not find a worker that was started from a blob.
    if (!canOutlivePage || new URL(url).origin !== location.origin) return undefined;
    try {
      const random = crypto.getRandomValues(new Uint32Array(4)).join("-");
      return new Relay(chat, url, name ?? `pywidget-relay-${random}`);
    } catch {
      // Storage is blocked, and shared workers along with it.
      return undefined;
    }
  }

  private constructor(
    { workers }: Chat,
    url: string,
    readonly name: string,
  ) {
    const options = { name, type: "module", extendedLifetime: true } as WorkerOptions;
    const worker = new SharedWorker(workers.trusted(url), options);
    const { port1, port2 } = new MessageChannel();
    this.#port = worker.port;
    this.#port.postMessage("connect" satisfies ToRelay, [port1]);
    this.agent = workers.agentWorker();
    this.greeting = new Promise<Report | null>((resolve) => {
      this.#port.onmessage = ({ data }: MessageEvent<Report>) => {
        this.hasReply = data.hasReply;
        resolve(data);
      };
      worker.onerror = () => resolve(null);
      setTimeout(resolve, PATIENCE_MS, null);
    });
    this.agent.post({ relay: name }, [port2]);
    // Or a reply would go on after Stop has ended a worker that hung.
    this.agent.bridge.closed.addEventListener("abort", this.end);
  }

  /** It goes on with its reply, and has `text` for the next page. */
  leave(text: string | null): void {
    this.#port.postMessage({ leave: text } satisfies ToRelay);
    this.#letGo();
  }

  /** The agent's worker then fails what it has asked of it. */
  disconnect(): void {
    this.agent.post({ relay: this.name }, []);
  }

  end = (): void => {
    endRelay(this.name);
    this.#letGo();
    this.disconnect();
  };

  #letGo(): void {
    this.#port.close();
    this.agent.bridge.closed.removeEventListener("abort", this.end);
  }
}
