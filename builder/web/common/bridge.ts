// The JavaScript end of the bridge. `bridge.py` describes the messages. A `Uint8Array` in one is
// transferred, so send a copy of any that you still need.

import type { AgentError } from "../api/types";
import { type Packet, pack, unpack } from "./packet";
import { isObject, messageOf, onAbort } from "./values";

/** Each method gets the caller's arguments, and then a signal that fires if it cancels. */
export type Service = Record<string, (...args: never[]) => unknown>;

export interface WireError {
  message: string;
  name?: string;
  code?: string;
  retryable?: boolean;
  status?: number | null;
  ref?: number | null;
}

type Reply = ["return" | "yield" | "throw", number, unknown];
type Message =
  | Reply
  | ["call" | "open", number | null, number, string, unknown[]]
  | ["pull" | "cancel" | "forget", number];

interface Served {
  abort: AbortController;
  working: boolean;
  items?: AsyncIterator<unknown>;
}

export const ROOT = 0;

/** An error's HTTP status is not public, but Python needs it when the error comes back. */
const statuses = new WeakMap<object, number>();

export function isAgentError(value: unknown): value is AgentError {
  return (
    isObject(value) &&
    typeof value.code === "string" &&
    typeof value.message === "string" &&
    typeof value.retryable === "boolean"
  );
}

export class Bridge {
  readonly #send: (packet: Packet) => void;
  readonly #services = new Map<number, Service>();
  readonly #thrown = new Map<number, unknown>();
  readonly #waiting = new Map<number, (reply: Reply) => void>();
  readonly #served = new Map<number, Served>();
  readonly #closed = new AbortController();
  #lastId = 0;

  constructor(send: (packet: Packet) => void, root: Service) {
    this.#send = send;
    this.#services.set(ROOT, root);
  }

  /** Fires, with the reason, when the other end is gone. */
  get closed(): AbortSignal {
    return this.#closed.signal;
  }

  close(reason: unknown): void {
    this.#closed.abort(reason);
    for (const id of this.#served.keys()) this.#cancel(id);
  }

  lend(service: Service): { ref: number; release(): void } {
    const ref = ++this.#lastId;
    this.#services.set(ref, service);
    return { ref, release: () => void this.#services.delete(ref) };
  }

  notify(ref: number, method: string, args: unknown[] = []): void {
    this.#post("call", null, ref, method, args);
  }

  async call<T>(ref: number, method: string, args: unknown[], signal?: AbortSignal): Promise<T> {
    const id = ++this.#lastId;
    return (await this.#exchange(id, ["call", id, ref, method, args], signal))[2] as T;
  }

  async *stream<T>(ref: number, method: string, args: unknown[], signal?: AbortSignal) {
    const id = ++this.#lastId;
    let reply = await this.#exchange(id, ["open", id, ref, method, args], signal);
    const cancel = () => this.#post("cancel", id);
    // A reader that aborts between two items may never ask for another.
    const forget = onAbort(signal, cancel);
    try {
      for (; reply[0] === "yield"; reply = await this.#exchange(id, ["pull", id], signal)) {
        yield reply[2] as T;
      }
    } finally {
      forget();
      if (reply[0] === "yield") cancel();
    }
  }

  receive(packet: Packet): void {
    const message = unpack(packet) as Message;
    switch (message[0]) {
      case "call":
      case "open":
        this.#serve(...message);
        break;
      case "pull":
        void this.#answer(message[1], (served) => this.#next(served));
        break;
      case "cancel":
        this.#cancel(message[1]);
        break;
      case "forget":
        this.#thrown.delete(message[1]);
        break;
      default:
        this.#waiting.get(message[1])?.(message);
    }
  }

  toWire(cause: unknown): WireError {
    const ref = ++this.#lastId;
    this.#thrown.set(ref, cause);
    if (!isAgentError(cause)) {
      const name = isObject(cause) ? String(cause.name) : undefined;
      return { ref, message: messageOf(cause), name };
    }
    const { code, message, retryable } = cause;
    return { ref, code, message, retryable, status: statuses.get(cause) };
  }

  fromWire({ ref, code, message, retryable, status }: WireError): unknown {
    if (ref && this.#thrown.has(ref)) return this.#thrown.get(ref);
    if (code === undefined) return new Error(message);
    const error = Object.freeze({ code, message, retryable });
    if (status) statuses.set(error, status);
    return error;
  }

  #post(...message: unknown[]): void {
    if (!this.closed.aborted) this.#send(pack(message));
  }

  #exchange(id: number, message: unknown[], signal?: AbortSignal): Promise<Reply> {
    const cleanups: (() => void)[] = [];
    return new Promise<Reply>((resolve, reject) => {
      signal?.throwIfAborted();
      this.#post(...message);
      this.#waiting.set(id, (reply) =>
        reply[0] === "throw" ? reject(this.fromWire(reply[2] as WireError)) : resolve(reply),
      );
      cleanups.push(
        onAbort(this.closed, () => reject(this.closed.reason)),
        onAbort(signal, () => {
          this.#post("cancel", id);
          reject(signal?.reason);
        }),
      );
    }).finally(() => {
      this.#waiting.delete(id);
      for (const cleanup of cleanups) cleanup();
    });
  }

  #serve(kind: string, id: number | null, ref: number, name: string, args: unknown[]): void {
    const method = this.#services.get(ref)?.[name] as ((...args: unknown[]) => unknown) | undefined;
    if (id === null) {
      method?.(...args);
      return;
    }
    this.#served.set(id, { abort: new AbortController(), working: false });
    void this.#answer(id, async (served) => {
      if (!method) throw new Error(`${name} was called after its owner was disposed.`);
      const result = method(...args, served.abort.signal);
      if (kind === "call") return ["return", await result];
      served.items = (result as AsyncIterable<unknown>)[Symbol.asyncIterator]();
      return this.#next(served);
    });
  }

  async #next(served: Served): Promise<[string, unknown]> {
    const item = await served.items?.next();
    return !item || item.done ? ["return", null] : ["yield", item.value];
  }

  async #answer(id: number, work: (served: Served) => Promise<[string, unknown]>): Promise<void> {
    const served = this.#served.get(id);
    if (!served) return;
    served.working = true;
    try {
      const [kind, value] = await work(served);
      served.working = false;
      if (this.#served.has(id)) this.#post(kind, id, value);
      if (kind === "yield") return;
    } catch (cause) {
      if (this.#served.has(id)) this.#post("throw", id, this.toWire(cause));
      // The work itself succeeded, but its value cannot be sent, so a stream is still open.
      if (!served.working) this.#cancel(id);
    }
    this.#served.delete(id);
  }

  #cancel(id: number): void {
    const served = this.#served.get(id);
    this.#served.delete(id);
    // Closing a stream between two items is a normal end, so its signal does not fire.
    if (served?.working) served.abort.abort();
    (async () => served?.items?.return?.())().catch(() => {});
  }
}
