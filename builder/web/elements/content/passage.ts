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
  /** The conversation that the last page had open. */
  #shown: string | null | undefined;
  /** Resolves to false if the answer is stopped first. */
  #takenUp = Promise.resolve(true);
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
    const isCatchingUp = isOpen && (chat.stopArriving || (chat.inTurn && isAhead(still, state)));
    if (!(chat.opening || isCatchingUp)) this.#still = undefined;
    return this.#still;
  }

  /** Whether a message that was sent while the answer waited for Python is still to follow it. */
  async mayFollow(): Promise<boolean> {
    const { getState } = this.#chat.controller;
    return (await this.#takenUp) && getState().conversation?.conversationId === this.#shown;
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
    const { element, controller, modelHost, workers } = this.#chat;
    // A worker would pass by a transport, or a `fetch`, that the page has put in the way.
    const isWrapped = !modelHost && !String(fetch).includes("[native code]");
    const relay = element.httpTransport || isWrapped ? undefined : this.#startRelay();
    if (!(await relay?.greeting) || !relay || relay.hasEnded) return null;
    relay.connect(workers.agentWorker());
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
    if (!this.#hasTriedRelay || this.#relay?.hasEnded) {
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
    const relay = endsAnswer || this.#relay?.hasEnded ? undefined : this.#relay;
    const hasTurn = Boolean(relay && (chat.stopArriving || (relay.hasReply && chat.inTurn)));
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
    chat.item("shown").set((chat.opening ? this.#shown : open?.conversationId) ?? null);
    chat.item("turn").set(hasTurn ? "arriving" : null);
    chat.item("left").set(JSON.stringify(left));
    this.#relay = this.#still = chat.stopArriving = undefined;
    this.#hasTriedRelay = false;
  }

  async #arrive(isBack: boolean): Promise<void> {
    const chat = this.#chat;
    this.#onReturn?.();
    this.#onReturn = undefined;
    this.#hasLeft = false;
    // Taken out, so that a copy of this tab gets none of it.
    const [text, hasTurn, shown] = ["left", "turn", "shown"].map((name) => {
      const value = chat.item(name).get();
      chat.item(name).set(null);
      return value;
    });
    this.#shown = shown;
    const left: Left | null = JSON.parse(text ?? "null");
    if (!left) return;
    if (left.source !== this.#source || Date.now() - left.at > KEPT_MS) {
      return left.relay ? endRelay(left.relay) : undefined;
    }
    // The panel was there all along.
    for (const animation of this.#shownPanel?.getAnimations() ?? []) animation.finish();
    const relay = left.relay ? this.#startRelay(left.relay) : undefined;
    this.#still = isBack ? undefined : left.still;
    const confirmed = relay && left.user && !isBack ? this.#confirm(relay, left.user) : undefined;
    if (relay && hasTurn) this.#takenUp = this.#takeUp(relay, confirmed, isBack);
  }

  /** The relay has that user's still, and is ended if the visitor is another. */
  async #confirm(relay: Relay, expected: string): Promise<void> {
    const [greeting, user] = await Promise.all([relay.greeting, this.#askForUser()]);
    if (user === expected) this.#still = JSON.parse(greeting?.left ?? "null") ?? undefined;
    else relay.end();
    this.#chat.redraw();
  }

  async #takeUp(relay: Relay, confirmed: unknown, isBack: boolean): Promise<boolean> {
    const chat = this.#chat;
    const { intents } = chat.controller;
    const { promise, resolve } = Promise.withResolvers<boolean>();
    const stop = () => {
      resolve(false);
      relay.end();
      intents.abort();
    };
    const goOn = async () => {
      await confirmed;
      if (relay.hasEnded) return false;
      if (isBack && this.#shown) void intents.loadConversation(this.#shown);
      await intents.takeUp();
      return true;
    };
    chat.stopArriving = stop;
    // Not at once: this runs in an effect, which a drawing inside it would run a second time.
    queueMicrotask(chat.redraw);
    const goesOn = await Promise.race([promise, goOn()]);
    if (chat.stopArriving === stop) chat.stopArriving = undefined;
    chat.redraw();
    return goesOn;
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
