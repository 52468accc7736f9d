// A controller, with what the widget adds to it: a draft, a key and the code that draws it.

import { lazily } from "../../api/bundles";
import { Controller } from "../../api/controller";
import { scriptedModel } from "../../api/project";
import type {
  AgentError,
  AgentStatus,
  CreateAgentControllerOptions,
  ImageAttachment,
} from "../../api/types";
import { storageBlocked } from "../../api/workers";
import type { Language } from "../../common/language";
import { messageOf } from "../../common/values";
import { BUILD } from "../../generated/build";
import { BUSY_STATUSES, FIRST_STATE } from "../../generated/constants";
import type { Texts } from "../texts/frame";
import { Draft } from "./drafts";

/** What every component of the widget is given. */
export interface Props {
  chat: Chat;
  texts: Texts;
  /** Called when the visitor has chosen a conversation. */
  onChosen?(event: Event): void;
}

/** The places that the frame leaves for the content bundle to draw in. */
export type IslandName =
  "AllowedTools" | "Announcer" | "Approval" | "Conversations" | "Key" | "Notices" | "Transcript";

export type RemedyButton = [label: string, act: () => unknown];

/** The bundle that shows Python's output. It loads beside Python, after the entry script. */
export interface Content {
  texts: Record<Language, Partial<Texts>>;
  draw(place: Element, name: IslandName, props: Props): void;
  erase(place: Element): void;
  readImages(
    files: File[],
    attached: number,
    texts: Texts,
  ): Promise<{ images: ImageAttachment[]; hint: string | null }>;
  remedies(props: Props, error: AgentError, retry: RemedyButton[]): RemedyButton[];
}

const loadBundle = lazily<{ default: Content }>("content");
const loadContent = async () => (await loadBundle()).default;

/** Tells apart the widgets of one storage scope, and is the same after a reload. */
function placeOf(element: Element): string | number {
  const widgets = (element.getRootNode() as ParentNode).querySelectorAll(element.localName);
  return element.id || [...widgets].indexOf(element);
}

export class Chat {
  readonly controller: Controller;
  /** The questions that it can answer, when the model is a script. */
  readonly script: string[] | null;
  readonly modelHost: string | undefined;
  /** The registry has these only from the first turn on. */
  readonly projectTools = BUILD.tools;
  readonly draft: Draft;
  /** A question that waits for Python to take it. */
  queued: string | null = null;
  /** The code that draws what Python sends, or why it is missing. */
  content: Content | undefined;
  contentError: AgentError | null = null;
  /** Whether a popup or a sidebar was open on the page before. */
  readonly wasOpen;
  /** Whether the visitor has asked for the key's form. */
  editingKey = false;
  /** Not read from storage, which may be blocked. */
  hasVisitorKey = false;
  #hostKey: string | undefined;
  #awake = false;
  #unwatchStorage: (() => void) | undefined;
  readonly #local: boolean;
  #attaching: Promise<void> | undefined;
  readonly #redraw: () => void;
  readonly #visitorKey;

  constructor(element: Element, redraw: () => void, options: CreateAgentControllerOptions) {
    this.controller = new Controller(options, {
      element,
      onQuestionSaved: () => this.draft.saved(),
      onUser: (tag) => this.draft.meet(tag),
      onErased: () => {
        this.hasVisitorKey = false;
        this.forgetDrafts();
      },
    });
    const { scope } = this.controller;
    const modelUrl = options.provider && new URL(options.provider.url, document.baseURI);
    this.script = options.model === scriptedModel ? BUILD.script : null;
    this.modelHost = modelUrl?.host;
    this.#local = options.history === "local" || options.endpoint === undefined;
    this.#redraw = redraw;
    this.draft = new Draft(scope, placeOf(element), options.endpoint !== undefined, redraw);
    this.wasOpen = scope.tabItem(`open:${placeOf(element)}`);
    this.#visitorKey = scope.tabItem(`key:${modelUrl?.origin}`);
  }

  get starting(): boolean {
    return this.controller.getState() === FIRST_STATE || !(this.content || this.contentError);
  }

  get storageBlocked(): boolean {
    return this.#local && storageBlocked.value !== null;
  }

  /** Whether the visitor is asked for a key, in place of the error. */
  get wantsKey(): boolean {
    const { error } = this.controller.getState();
    return Boolean(error?.code === "API_KEY_REQUIRED" && this.modelHost && this.content);
  }

  get busy(): boolean {
    return this.queued !== null || BUSY_STATUSES.includes(this.controller.getState().status);
  }

  start(): void {
    this.draft.start();
    this.#unwatchStorage = storageBlocked.subscribe(this.#redraw);
    let before: AgentStatus | undefined;
    this.controller.subscribe(({ status, error }) => {
      if (status === "loading-tools") this.queued = null;
      // A remedy saves the question outside any turn.
      if (before === "saving" && status === "done") this.draft.saved();
      // The next worker knows only what was saved.
      if (error?.code === "WORKER_STOPPED" && this.queued === null) this.draft.takeBack();
      before = status;
      this.#redraw();
    });
    const { viewer } = this.controller;
    viewer.doubt.subscribe((doubt) => {
      if (viewer.tag && !doubt) this.draft.meetAgain(viewer.tag);
      this.#redraw();
    });
    addEventListener("pageshow", this.#reopen);
    addEventListener("focus", this.#reopen);
  }

  /** The visitor may be back from logging in, and then gets what a reload would give. */
  readonly #reopen = (event: Event): void => {
    const { controller } = this;
    const { viewer } = controller;
    if (!(viewer.tag || (event as PageTransitionEvent).persisted)) return;
    viewer.afterCheck(() => {
      if (viewer.doubt.value || controller.getState().error?.code !== "AUTH_REQUIRED") return;
      if (viewer.tag) this.draft.takeBack();
      else this.draft.start();
      void controller.initialize();
    });
  };

  /** Until this is called, nothing is fetched. */
  wake = (): void => {
    if (this.#awake) return;
    this.#awake = true;
    const { controller } = this;
    // The page may already have begun a turn, which opening a conversation would end.
    void (controller.inUse ? controller.refreshConversations() : controller.initialize());
    void this.fetchContent();
  };

  async fetchContent(): Promise<void> {
    try {
      this.content = await loadContent();
      this.contentError = null;
    } catch (error) {
      this.contentError = error as AgentError;
    }
    this.#redraw();
  }

  /** One batch at a time, so that two cannot both take the last free place. */
  attach(files: File[], texts: Texts): void {
    const read = async () => {
      const { readImages } = await loadContent();
      const { images, hint } = await readImages(files, this.draft.images.length, texts);
      this.draft.edit({ images: [...this.draft.images, ...images], hint });
    };
    const attaching = Promise.resolve(this.#attaching).then(async () => {
      await this.attempt(read());
      if (this.#attaching === attaching) this.#attaching = undefined;
    });
    this.#attaching = attaching;
  }

  /** For work whose failure is not part of the state. */
  async attempt(work: Promise<unknown>): Promise<void> {
    await work.catch((cause) => this.draft.edit({ hint: messageOf(cause) }));
  }

  /** A question that still waits is left in storage, for the next chat to take back. */
  stop(): void {
    this.queued = null;
    this.#unwatchStorage?.();
    removeEventListener("pageshow", this.#reopen);
    removeEventListener("focus", this.#reopen);
    this.controller.dispose();
  }

  /** Sends the composer's contents, or else `suggestion`. */
  async send(suggestion?: string): Promise<void> {
    if (this.#attaching) await this.#attaching;
    const { draft } = this;
    const [text, images] = suggestion ? [suggestion, []] : [draft.text.trim(), draft.images];
    if (!(text || images.length)) return;
    const giveBack = draft.holdUntilSaved(text, images);
    this.queued = text;
    draft.edit(suggestion ? {} : { text: "", images: [] });
    await this.controller.sendMessage(text, images);
    if (this.queued !== text) return;
    this.queued = null;
    giveBack();
  }

  /** Gives up what is on screen. A question that was never saved returns to the composer. */
  async loadSaved(conversationId: string): Promise<void> {
    this.draft.takeBack();
    await this.controller.loadConversation(conversationId);
  }

  forgetDrafts(): void {
    this.queued = null;
    this.draft.forget();
  }

  useHostKey(key: string | undefined): void {
    this.#hostKey = key;
    this.hasVisitorKey = Boolean(!key && this.#visitorKey.get());
    this.controller.setApiKey(key ?? this.#visitorKey.get());
  }

  /** Null forgets it. */
  useVisitorKey(key: string | null): void {
    this.#visitorKey.set(key);
    this.hasVisitorKey = Boolean(key);
    this.controller.setApiKey(key ?? this.#hostKey ?? null);
    if (key && this.controller.getState().error) void this.controller.retry();
    this.editKey(false);
  }

  editKey(editing: boolean): void {
    this.editingKey = editing;
    this.#redraw();
  }
}
