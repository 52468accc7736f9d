// A controller, with what the widget adds to it: a draft, a key and the code that draws it.

import { lazily } from "../../api/bundles";
import { Controller } from "../../api/controller";
import { scriptedModel } from "../../api/project";
import type {
  AgentError,
  AgentStatus,
  CreateAgentControllerOptions,
  HttpTransport,
  MessageAttachment,
  ToolRenderers,
} from "../../api/types";
import { agentWorker, storageBlocked, trusted, urlOf } from "../../api/workers";
import { anyLanguageOf } from "../../common/language";
import { unlessBlocked } from "../../common/storage";
import { messageOf } from "../../common/values";
import { BUILD } from "../../generated/build";
import { BUSY_STATUSES, FIRST_STATE, NEW_CHAT, RUNNING_STATUSES } from "../../generated/constants";
import type { Texts } from "../texts/frame";
import { type Attached, Drafts, type Message } from "./drafts";

/** What every component of the widget is given. */
export interface Props {
  chat: Chat;
  texts: Texts;
  /** Called when the visitor has chosen a conversation. */
  onChosen?(event: Event): void;
}

/** The places that the frame leaves for the content bundle to draw in. */
export type IslandName =
  | "AllowedTools"
  | "Announcer"
  | "ComposerButtons"
  | "Conversations"
  | "InPage"
  | "Key"
  | "Notices"
  | "Overlays"
  | "Thumbnails"
  | "Transcript";

export type RemedyButton = [label: string, act: () => unknown];

/** Null if the question must not go. */
type Sendable = MessageAttachment[] | null;

/** What Python needs to send requests through the widget's relay. */
export interface RelayLink {
  name: string;
  base: string;
  headers: Record<string, string>;
}

/** The bundle that shows Python's output. It loads beside Python, after the entry script. */
export interface Content {
  texts: Partial<Texts>;
  draw(place: Element, name: IslandName, props: Props): void;
  erase(place: Element): void;
  attach(files: File[], props: Props): Promise<void>;
  toSend(chat: Chat, meant: Attached[], attaching?: Promise<void>): Promise<Sendable>;
  showFileProgress(chat: Chat, fraction: number): void;
  queue(
    chat: Chat,
    message: Message,
    ready: MessageAttachment[],
    giveBack: () => void,
  ): Promise<void>;
  openRelay(chat: Chat): Promise<RelayLink | null>;
  remedies(props: Props, error: AgentError): RemedyButton[];
}

const loadBundle = lazily<{ default: Content }>("content");
const loadContent = async () => (await loadBundle()).default;

/** Tells apart the widgets of one storage scope, and is the same after a reload. */
function placeOf(element: Element): string | number {
  const widgets = (element.getRootNode() as ParentNode).querySelectorAll(element.localName);
  return element.id || [...widgets].indexOf(element);
}

export class Chat {
  /** For the content bundle, which does not know where the others are. */
  readonly lazily = lazily;
  readonly workers = { agentWorker, trusted, urlOf };
  readonly controller: Controller;
  /** The questions that it can answer, when the model is a script. */
  readonly script: string[] | null;
  readonly modelHost: string | undefined;
  /** The project's Python tools, which the registry lists only from the first turn on. */
  readonly projectTools = BUILD.tools;
  readonly modelChoices = BUILD.modelChoices;
  readonly drafts: Drafts;
  /** The endings of the files that it takes beside images. An empty list means any. */
  declare readonly accept?: string[];
  /** A question that waits for Python to take it. */
  queued: string | null = null;
  /** While an answer that the last page began waits for Python, this is how to stop it. */
  declare stopArriving?: () => void;
  /** The code that draws what Python sends, or why it is missing. */
  content: Content | undefined;
  contentError: AgentError | null = null;
  /** Whether a conversation is about to open, so that the chat is not truly empty. */
  opening: boolean;
  usesBrowserStorage = false;
  /** What the visitor has opened or is doing: the list, a drag of files, the key's form. */
  readonly panel = { listOpen: false, dropping: false, editingKey: false, tryingLogin: false };
  /** Not read from storage, which may be blocked. */
  hasVisitorKey = false;
  /** Counts the times that the drafts were erased, after which no older text may return. */
  erasures = 0;
  #language: string | undefined;
  #translation: Partial<Texts> | undefined;
  #hostKey: string | undefined;
  #awake = false;
  #unwatchStorage: (() => void) | undefined;
  #listed = false;
  #attaching: Promise<void> | undefined;
  readonly #place: string | number;
  readonly #visitorKey;

  constructor(
    readonly element: Element & { renderers?: ToolRenderers; httpTransport?: HttpTransport },
    readonly redraw: () => void,
    options: CreateAgentControllerOptions,
  ) {
    this.controller = new Controller(options, {
      element,
      draftOwner: () => this.drafts.owner,
      service: {
        openDraft: (owner, carry) => this.drafts.open(owner, carry),
        deleteDraft: (owner) => this.drafts.delete(owner),
        useBrowserStorage: () => {
          this.usesBrowserStorage = true;
        },
        openRelay: () => this.content?.openRelay(this),
        ...(HAS_FILES && {
          showFileProgress: (fraction) => this.content?.showFileProgress(this, fraction),
        }),
      },
      onQuestionSaved: () => this.drafts.markSaved(),
      onUser: (tag) => this.drafts.setAuthor(tag),
      onErased: () => {
        this.hasVisitorKey = false;
        this.forgetDrafts();
      },
    });
    const { scope } = this.controller;
    const modelUrl = options.provider && new URL(options.provider.url, document.baseURI);
    this.script = options.model === scriptedModel ? BUILD.script : null;
    this.modelHost = modelUrl?.host;
    if (HAS_FILES) this.accept = BUILD.builtIn.files as string[];
    this.#place = placeOf(element);
    this.drafts = new Drafts(scope, this.#place, options.endpoint !== undefined, redraw);
    this.opening =
      this.drafts.owner !== NEW_CHAT &&
      Boolean(this.item("shown").get() ?? unlessBlocked(() => localStorage[scope.bookmarkKey]));
    this.#visitorKey = scope.tabItem(`key:${modelUrl?.origin}`);
  }

  /** What this widget keeps for the tab's next page. */
  item(name: string) {
    return this.controller.scope.tabItem(`${name}:${this.#place}`);
  }

  get starting(): boolean {
    // An empty list of conversations does not change the first state.
    const running = this.#listed || this.controller.getState() !== FIRST_STATE;
    return !(running && (this.content || this.contentError));
  }

  get storageBlocked(): boolean {
    return this.usesBrowserStorage && storageBlocked.value !== null;
  }

  /** Whether the visitor is asked for a key, in place of the error. */
  get wantsKey(): boolean {
    const { error } = this.controller.getState();
    return Boolean(error?.code === "API_KEY_REQUIRED" && this.modelHost && this.content);
  }

  get inTurn(): boolean {
    const { status } = this.controller.getState();
    return RUNNING_STATUSES.includes(status) || status === "saving" || !!this.stopArriving;
  }

  /** Not while another question waits for Python, nor in a turn that cannot be drawn yet. */
  get canSend(): boolean {
    return this.queued === null && Boolean(this.content || !this.inTurn);
  }

  get busy(): boolean {
    return this.queued !== null || BUSY_STATUSES.includes(this.controller.getState().status);
  }

  /** The texts in the page's language, once they have come. Until then they are English. */
  translation(): Partial<Texts> | undefined {
    const role = `texts-${anyLanguageOf(this.element)}`;
    if (this.#awake && role !== this.#language) {
      this.#language = role;
      this.#translation = undefined;
      const show = (loaded: { default: Partial<Texts> }) => {
        if (role === this.#language) this.#translation = loaded.default;
        this.redraw();
      };
      if (BUILD.files[role]) lazily<{ default: Texts }>(role)().then(show, () => {});
    }
    return this.#translation;
  }

  start(): void {
    this.#unwatchStorage = storageBlocked.subscribe(this.redraw);
    let before: AgentStatus | undefined;
    this.controller.subscribe(({ status, error }) => {
      // A turn that goes on from the last page is part of the opening, and may take minutes.
      if (status === "loading-tools") [this.queued, this.opening] = [null, false];
      // A remedy saves the question outside any turn.
      if (before === "saving" && status === "done") this.drafts.markSaved();
      // The new worker has only what was saved, so the rest returns to the composer.
      if (error?.code === "WORKER_STOPPED" && this.queued === null) this.drafts.takeBackUnsaved();
      before = status;
      this.redraw();
    });
    const { login } = this.controller;
    login.doubt.subscribe((doubt) => {
      if (login.tag && !doubt) this.drafts.setAuthor(login.tag);
      this.redraw();
    });
  }

  /** Until this is called, nothing is fetched. */
  wake = (): void => {
    if (this.#awake) return;
    this.#awake = true;
    // The page may already have begun a turn, which opening a conversation would end.
    void this.resume(this.controller.inUse);
    void this.fetchContent();
    this.translation();
  };

  /** Lists the conversations and, unless `listOnly`, opens the one that the tab had open. */
  async resume(listOnly?: boolean): Promise<void> {
    const { controller } = this;
    const owner = controller.arriving ? "" : this.drafts.owner || this.item("shown").get();
    // A controller starts with a new chat, so that one needs no opening. After a logout it does.
    if (listOnly || owner === NEW_CHAT) {
      if (!listOnly && controller.inUse) controller.intents.startNewConversation();
      await controller.intents.refreshConversations();
    } else await controller.initialize(owner || undefined);
    this.#listed = true;
    this.opening = false;
    this.redraw();
  }

  async fetchContent(): Promise<void> {
    try {
      this.content = await loadContent();
      this.contentError = null;
    } catch (error) {
      this.contentError = error as AgentError;
    }
    this.redraw();
  }

  /** One batch at a time, so that two cannot both take the last free place. */
  attach(files: File[], texts: Texts): void {
    const attaching = Promise.resolve(this.#attaching).then(async () => {
      await this.attempt(
        loadContent().then((content) => content.attach(files, { chat: this, texts })),
      );
      if (this.#attaching === attaching) this.#attaching = undefined;
    });
    this.#attaching = attaching;
  }

  /** Shows above the composer why `work` failed, since the state will not say. */
  async attempt(work: Promise<unknown>): Promise<void> {
    await work.catch((cause) => this.drafts.edit({ hint: messageOf(cause) }));
  }

  /** A question that still waits is left in storage, for the next chat to take back. */
  stop(): void {
    this.queued = null;
    this.#unwatchStorage?.();
    this.controller.dispose();
  }

  /** Sends the composer's contents, or else `suggestion`. */
  async send(suggestion?: string): Promise<void> {
    const { drafts } = this;
    const [meant, attaching] = [drafts.typed.images, this.#attaching];
    let ready: Sendable = attaching || meant.length ? null : [];
    if (!ready) {
      await this.attempt(
        loadContent().then(async (content) => {
          ready = await content.toSend(this, meant, attaching);
        }),
      );
    }
    if (!ready) return;
    const { typed } = drafts;
    // A suggested question is about whatever has been attached.
    const bare = HAS_FILES ? false : suggestion;
    const [text, images] = [suggestion || typed.text.trim(), bare ? [] : typed.images];
    if (!(text || images.length)) return;
    const during = this.inTurn && this.content;
    if (!during) this.queued = text;
    drafts.edit(bare ? {} : { text: HAS_FILES && suggestion ? typed.text : "", images: [] });
    const question = { text, images };
    const giveBack = drafts.holdUntilSaved(question);
    const attachments = images.length ? ready : [];
    if (during) return during.queue(this, question, attachments, giveBack);
    const sent = this.controller.sendMessage(text, attachments);
    await (HAS_FILES ? this.attempt(sent) : sent);
    if (this.queued !== text) return;
    this.queued = null;
    giveBack();
  }

  forgetDrafts(): void {
    this.queued = null;
    this.erasures += 1;
    this.drafts.deleteAll();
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
  }

  setPanel(change: Partial<Chat["panel"]>): void {
    Object.assign(this.panel, change);
    this.redraw();
  }
}
