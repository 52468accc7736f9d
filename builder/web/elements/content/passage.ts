// What a widget leaves for the tab's next page, and takes up from its last: a still of the
// conversation, and the relay with a reply that is arriving.

import { USER_HEADER, USER_ROUTE } from "../../generated/constants";
import { KEPT_MS } from "../../relay/messages";
import type { Chat, RelayLink } from "../chat/chat";
import { endRelay, Relay } from "./relay";
import { isAhead, type Still, stillOf } from "./still";

interface Left {
  /** The build and the endpoint. */
  source: string;
  at: number;
  relay?: string;
  /** The tag of the user who was logged in. Their still is in the relay, and never in storage. */
  user?: string | null;
  still?: Still;
}

class Passage {
  readonly #chat: Chat;
  #relay: Relay | undefined;
  #hasTriedRelay = false;
  #still: Still | undefined;
  #isTakingUp = false;
  #hasLeft = false;
  #onReturn: (() => void) | undefined;

  constructor(chat: Chat) {
    this.#chat = chat;
  }

  /** The last page's still, for as long as Python has less to show. */
  get still(): Still | undefined {
    const chat = this.#chat;
    const state = chat.controller.getState();
    const still = this.#still;
    const isOpen = still && state.conversation?.conversationId === still.conversationId;
    const isCatchingUp = isOpen && (this.#isTakingUp || (chat.inTurn && isAhead(still, state)));
    if (!(chat.opening || isCatchingUp)) this.#still = undefined;
    return this.#still;
  }

  begin(signal: AbortSignal): void {
    // Not only on `pagehide`, which can come after the `pageshow` of a page that Back restores.
    const onSwap = (swap: PageSwapEvent) =>
      this.#leave(swap.activation?.navigationType === "reload");
    addEventListener("pageswap", onSwap, { signal });
    addEventListener("pagehide", ({ persisted }) => this.#leave(!persisted), { signal });
    addEventListener("pageshow", ({ persisted }) => persisted && this.#arrive(true), { signal });
    signal.addEventListener("abort", () => this.#relay?.end());
    void this.#arrive(false);
  }

  /** Before it is needed, so that no question waits for it. */
  warm(): void {
    const chat = this.#chat;
    const { login, getState } = chat.controller;
    const hasUse = chat.drafts.typed.text || chat.queued || (login.tag && getState().conversation);
    if (hasUse) this.#startRelay();
  }

  async openRelay(): Promise<RelayLink | null> {
    const { element, controller, modelHost } = this.#chat;
    // A worker would pass by a transport, or a `fetch`, that the page has put in the way.
    const isWrapped = !modelHost && !String(fetch).includes("[native code]");
    const relay = element.httpTransport || isWrapped ? undefined : this.#startRelay();
    if (!(await relay?.greeting) || !relay) return null;
    const { tag } = controller.login;
    return { name: relay.name, base: document.baseURI, headers: tag ? { [USER_HEADER]: tag } : {} };
  }

  get #source(): string {
    const { workers, controller } = this.#chat;
    return [workers.urlOf("agent"), workers.urlOf("content"), controller.login.endpoint].join(" ");
  }

  get #shownPanel() {
    return this.#chat.element.shadowRoot?.querySelector('[part="panel"]:not([hidden])');
  }

  #startRelay(name?: string): Relay | undefined {
    if (this.#hasLeft) return undefined;
    if (!this.#hasTriedRelay || this.#relay?.agent.stopped) {
      this.#relay = Relay.start(this.#chat, name);
    }
    this.#hasTriedRelay = true;
    return this.#relay;
  }

  /** A reload, and closing the tab, end an answer. */
  #leave(endsAnswer: boolean): void {
    if (this.#hasLeft) return;
    this.#hasLeft = true;
    const chat = this.#chat;
    const { controller } = chat;
    const state = controller.getState();
    const user = controller.login.tag;
    const relay = endsAnswer ? undefined : this.#relay;
    const hasTurn = Boolean(relay && (this.#isTakingUp || (relay.hasReply && chat.inTurn)));
    // A server that names nobody may still have logins, so the next visitor could be another.
    const mayKeep = user ? relay : chat.usesBrowserStorage;
    const own = () => (mayKeep ? stillOf(state, controller.view) : undefined);
    const still = this.#shownPanel ? (this.still ?? own()) : undefined;
    const left: Left = { source: this.#source, at: Date.now(), user };
    if (relay && (hasTurn || (user && still))) {
      relay.leave(user && still ? JSON.stringify(still) : null);
      left.relay = relay.name;
      if (hasTurn) controller.stopRun();
      // Not now: a page that is frozen in the middle of a save is dropped from the cache.
      this.#onReturn = () => {
        if (hasTurn) controller.intents.abort();
        relay.disconnect();
      };
    } else this.#relay?.end();
    if (!user) left.still = still;
    const open = state.conversation ?? state.conversations[0];
    if (!chat.opening) chat.item("shown").set(open?.conversationId ?? null);
    chat.item("turn").set(hasTurn ? "arriving" : null);
    chat.item("left").set(JSON.stringify(left));
    this.#relay = this.#still = undefined;
    this.#hasTriedRelay = this.#isTakingUp = false;
  }

  async #arrive(isBack: boolean): Promise<void> {
    const chat = this.#chat;
    const { intents } = chat.controller;
    this.#onReturn?.();
    this.#onReturn = undefined;
    this.#hasLeft = false;
    // Taken out, so that a copy of this tab gets none of it.
    const [text, hasTurn] = ["left", "turn"].map((name) => {
      const value = chat.item(name).get();
      chat.item(name).set(null);
      return value;
    });
    const left: Left | null = JSON.parse(text ?? "null");
    if (!left) return;
    if (left.source !== this.#source || Date.now() - left.at > KEPT_MS) {
      return left.relay ? endRelay(left.relay) : undefined;
    }
    // The panel was there all along.
    for (const animation of this.#shownPanel?.getAnimations() ?? []) animation.finish();
    const relay = left.relay ? this.#startRelay(left.relay) : undefined;
    this.#isTakingUp = Boolean(relay && hasTurn);
    this.#still = isBack ? undefined : left.still;
    if (left.user && relay && !isBack) {
      const [greeting, user] = await Promise.all([relay.greeting, this.#askForUser()]);
      if (user === left.user) this.#still = JSON.parse(greeting?.left ?? "null") ?? undefined;
      else this.#forgetRelay();
      chat.redraw();
    }
    if (!this.#isTakingUp) return;
    const shown = chat.item("shown").get();
    if (isBack && shown) void intents.loadConversation(shown);
    await intents.takeUp();
    this.#isTakingUp = false;
    chat.redraw();
  }

  #forgetRelay(): void {
    this.#relay?.end();
    this.#relay = undefined;
    this.#hasTriedRelay = this.#isTakingUp = false;
  }

  async #askForUser(): Promise<string | null | undefined> {
    const { login } = this.#chat.controller;
    const init = { method: "GET", redirect: "manual" as const };
    const response = await login.request(login.endpoint + USER_ROUTE, init).catch(() => {});
    return response?.headers.get(USER_HEADER);
  }
}

const passages = new WeakMap<Chat, Passage>();

export function passageOf(chat: Chat): Passage {
  const passage = passages.get(chat) ?? new Passage(chat);
  passages.set(chat, passage);
  return passage;
}
