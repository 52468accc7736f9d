// Checks that the person at the screen is still the user whom a controller serves.
//
// A server with logins sends an opaque tag for its user. Whenever the page is shown again, the chat
// is hidden until the server has sent the same tag. A server that sends no tag is never asked.

import { Observable } from "../common/values";
import { USER_HEADER, USER_ROUTE } from "../generated/constants";
import { FetchHttpTransport } from "./http";
import type { AgentError, HttpTransport } from "./types";

const TIMEOUT_MS = 10_000;
const ASK_AGAIN_MS = 2000;

const refusal = (code: string, message: string) =>
  Object.freeze({ code, message, retryable: false });
const LOGGED_OUT = refusal("AUTH_REQUIRED", "Log in to continue.");
const CHANGED = refusal("USER_CHANGED", "Someone else has logged in.");

export const locksOut = (error: AgentError | null) =>
  error?.code === LOGGED_OUT.code || error?.code === CHANGED.code;

export class LoginCheck implements HttpTransport {
  /** Null while the user is confirmed. An error says that they have logged out, or are another. */
  readonly doubt = new Observable<"checking" | AgentError | null>(null);
  tag: string | null | undefined;
  readonly endpoint: string;
  readonly #transport: HttpTransport;
  readonly #disposed: AbortSignal;
  readonly #onTag: ((tag: string) => void) | undefined;
  readonly #waiting: (() => void)[] = [];
  #checks = 0;

  constructor(
    endpoint = "",
    transport: HttpTransport = new FetchHttpTransport(),
    signal: AbortSignal,
    onTag?: (tag: string) => void,
  ) {
    this.endpoint = endpoint.replace(/\/+$/, "");
    this.#transport = transport;
    this.#disposed = signal;
    this.#onTag = onTag;
    const check = () => document.hidden || this.#check();
    // Leaving counts too, so that a page in the back/forward cache has nothing to show.
    addEventListener("pagehide", () => this.#beginCheck(), { signal });
    for (const name of ["pageshow", "visibilitychange", "focus"]) {
      addEventListener(name, check, { signal });
    }
    signal.addEventListener("abort", () => this.#settle(CHANGED));
  }

  /** Repeats the first tag, so that the server can refuse a request once the user is another. */
  async request(url: string, init: RequestInit): Promise<Response> {
    const { tag } = this;
    const tagged = tag ? { ...init, headers: { ...init.headers, [USER_HEADER]: tag } } : init;
    const response = await this.#transport.request(url, tagged);
    if (!this.tag) {
      this.tag = response.headers?.get(USER_HEADER);
      if (this.tag) this.#onTag?.(this.tag);
    }
    return response;
  }

  /** Call it when the server has refused some other request because of the login. */
  lock(error: AgentError): void {
    if (this.tag) this.#settle(error);
  }

  /** Runs it at once, or else in order when the check that is under way has ended. */
  afterCheck(work: () => void): void {
    if (this.doubt.value === "checking") this.#waiting.push(work);
    else work();
  }

  /** Like `afterCheck`, but first asks whether a user who had logged out is back. */
  afterRecheck(work: () => void): void {
    if (this.doubt.value && this.doubt.value !== "checking") void this.#check();
    this.afterCheck(work);
  }

  /** Gives the number of the new check, which outdates the answers to earlier ones. */
  #beginCheck(): number {
    if (this.tag && !this.#disposed.aborted) this.doubt.publish("checking");
    return ++this.#checks;
  }

  async #check(): Promise<void> {
    const number = this.#beginCheck();
    const current = () => number === this.#checks && this.doubt.value === "checking";
    while (current()) {
      const init = {
        method: "GET",
        redirect: "manual" as const,
        signal: AbortSignal.timeout(TIMEOUT_MS),
      };
      const response = await this.request(this.endpoint + USER_ROUTE, init).catch(() => {});
      if (response && current()) {
        const tag = response.headers.get(USER_HEADER);
        if (tag) return this.#settle(tag === this.tag ? null : CHANGED);
        // A redirect to a login page has the status 0, and such a page itself has no tag.
        if (response.status < 400 || [401, 403].includes(response.status)) this.#settle(LOGGED_OUT);
      }
      // The server is down. The chat stays hidden and its turn goes on, until the server answers.
      await new Promise((resolve) => setTimeout(resolve, ASK_AGAIN_MS));
    }
  }

  #settle(doubt: AgentError | null): void {
    this.doubt.publish(doubt);
    for (const work of this.#waiting.splice(0)) work();
  }
}
