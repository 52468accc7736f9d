// A shared worker that makes one widget's requests to the model, so that a reply goes on arriving
// while the tab loads another page. It only holds text. `hosts/browser/relay.py` is its client.

import { Bridge, type Service } from "../common/bridge";
import { exchange, type WireRequest } from "../common/exchange";
import { onAbort } from "../common/values";
import { KEPT_MS, type Report, type ToRelay } from "./messages";

/** A response, kept from its start, since a page that takes it over has to read all of it. */
class Reply {
  /** The connection that may read it. There is none between two pages. */
  reader: object | undefined;
  readonly #abort = new AbortController();
  readonly #pieces: string[] = [];
  #head: unknown[] | undefined;
  #end: { error?: unknown } | undefined;
  #wake = () => {};

  constructor(
    readonly note: string,
    request: WireRequest,
    redirect: RequestRedirect,
  ) {
    void this.#receive(request, redirect);
  }

  async *read(reader: object, signal: AbortSignal) {
    const forget = onAbort(signal, () => this.drop(reader));
    let [sent, begun] = [0, false];
    try {
      while (this.reader === reader) {
        const from = sent;
        sent = this.#pieces.length;
        const text = this.#pieces.slice(from).join("");
        if (this.#head && !begun) {
          begun = true;
          yield text ? [...this.#head, text] : this.#head;
        } else if (text) yield text;
        else if (this.#end && "error" in this.#end) throw this.#end.error;
        else if (this.#end) return;
        else await new Promise<void>((resolve) => (this.#wake = resolve));
      }
      // Its page has gone. An end here would pass for that of the reply.
      await new Promise(() => {});
    } finally {
      forget();
      this.drop(reader);
    }
  }

  /** Only its reader can, so the Stop of a page that has left it does not. */
  drop(reader: object | undefined): void {
    if (this.reader !== reader) return;
    this.#abort.abort();
    if (reply !== this) return;
    reply = undefined;
    report();
  }

  async #receive(request: WireRequest, redirect: RequestRedirect): Promise<void> {
    const transport = { request: (url: string, init: object) => fetch(url, { ...init, redirect }) };
    try {
      for await (const item of exchange(transport, request, this.#abort.signal)) {
        if (Array.isArray(item)) this.#head = item.slice(0, 2);
        this.#pieces.push(...((Array.isArray(item) ? item.slice(2) : [item]) as string[]));
        this.#wake();
      }
      this.#end = {};
    } catch (error) {
      this.#end = { error };
    }
    this.#wake();
  }
}

let reply: Reply | undefined;
let left: string | null = null;
let expiry: number | undefined;
/** A message would evict a page that has left from the back/forward cache. */
let currentPage: MessagePort | undefined;

function report(): void {
  currentPage?.postMessage({ hasReply: Boolean(reply), left } satisfies Report);
  if (currentPage) left = null;
}

function serve(port: MessagePort): void {
  const service: Service = {
    send(note: string, redirect: RequestRedirect, request: WireRequest, signal: AbortSignal) {
      reply?.drop(reply.reader);
      reply = new Reply(note, request, redirect);
      reply.reader = port;
      report();
      return reply.read(port, signal);
    },
    claim() {
      if (!reply || reply.reader) return null;
      reply.reader = port;
      return reply.note;
    },
    replay(_: WireRequest, signal: AbortSignal) {
      if (reply?.reader !== port) throw new Error("The reply is no longer kept.");
      return reply.read(port, signal);
    },
    // By its note, since the same page may have begun another reply meanwhile.
    drop: (note: string) => void (reply?.note === note && reply.drop(port)),
  };
  const bridge = new Bridge((packet) => port.postMessage(packet), service);
  port.onmessage = ({ data }) => bridge.receive(data);
}

function hear({ data, ports }: MessageEvent<ToRelay>): void {
  if (data === "serve") serve(ports[0] as MessagePort);
  else if (data === "end") end();
  else {
    currentPage = undefined;
    left = data.leave;
    if (reply) reply.reader = undefined;
    expireWith(end);
  }
}

function expireWith(action: () => void): void {
  clearTimeout(expiry);
  expiry = setTimeout(action, KEPT_MS);
}

function end(): void {
  reply?.drop(reply.reader);
  close();
}

// By name, so that a page of another build, which does not know this script, can end it too.
new BroadcastChannel(self.name).onmessage = end;

addEventListener("connect", (event) => {
  currentPage = (event as MessageEvent).ports[0] as MessagePort;
  currentPage.onmessage = hear;
  report();
  // Should this page's Python never start.
  expireWith(() => reply?.drop(undefined));
});
