// A controller, with what the visitor has typed and that the controller does not hold yet.

import { Controller } from "../api/controller";
import { scriptedModel } from "../api/project";
import type {
  AgentError,
  AgentStatus,
  CreateAgentControllerOptions,
  ImageAttachment,
} from "../api/types";
import { storageBlocked } from "../api/workers";
import { messageOf } from "../common/values";
import { BUILD } from "../generated/build";
import { BUSY_STATUSES, FIRST_STATE } from "../generated/constants";
import { type Content, loadContent } from "./island";
import type { Texts } from "./texts";

// A page has about five million characters of session storage, and needs some for itself.
const MAX_KEPT_CHARACTERS = 2e6;

const joined = (...texts: (string | null)[]) => texts.filter(Boolean).join("\n\n");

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
  images: ImageAttachment[] = [];
  /** Whether the draft had images on the page before, and they could not be kept. */
  imagesLost = false;
  /** A question that waits for Python to take it. */
  queued: string | null = null;
  /** Why the last thing that the visitor tried was refused. */
  hint: string | null = null;
  /** The code that draws what Python sends, or why it is missing. */
  content: Content | undefined;
  contentError: AgentError | null = null;
  /** Whether a popup or a sidebar was open on the page before. */
  readonly wasOpen;
  #awake = false;
  #unwatchStorage: (() => void) | undefined;
  readonly #local: boolean;
  #attaching: Promise<void> | undefined;
  #text = "";
  readonly #redraw: () => void;
  readonly #draft;
  readonly #unsaved;
  #unsavedImages: ImageAttachment[] = [];
  /** Those of the draft and of the unsaved question. */
  readonly #keptImages;
  #heldImages: string | null = null;
  readonly #visitorKey;
  /** The user who wrote the drafts, and the drafts that wait for the server to name them again. */
  readonly #author;
  readonly #held;

  constructor(element: Element, redraw: () => void, options: CreateAgentControllerOptions) {
    this.controller = new Controller(options, {
      element,
      onQuestionSaved: () => this.#setUnsaved(null),
      onUser: (tag) => this.#meet(tag),
      onErased: () => this.forgetDrafts(),
    });
    const { scope } = this.controller;
    const modelUrl = options.provider && new URL(options.provider.url, document.baseURI);
    this.script = options.model === scriptedModel ? BUILD.script : null;
    this.modelHost = modelUrl?.host;
    this.#local = options.history === "local" || options.endpoint === undefined;
    this.#redraw = redraw;
    this.#draft = scope.tabItem(`draft:${placeOf(element)}`);
    this.#unsaved = scope.tabItem(`unsaved:${placeOf(element)}`);
    this.#keptImages = scope.tabItem(`images:${placeOf(element)}`);
    // With local history the server is not asked until a message is sent.
    this.#author =
      options.history || !options.endpoint
        ? undefined
        : scope.tabItem(`author:${placeOf(element)}`);
    this.#held = scope.tabItem(`held:${placeOf(element)}`);
    this.wasOpen = scope.tabItem(`open:${placeOf(element)}`);
    this.#visitorKey = scope.tabItem(`key:${modelUrl?.origin}`);
  }

  get text(): string {
    return this.#text;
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
    const written = joined(this.#held.get(), this.#unsaved.get(), this.#draft.get());
    const mayBeAnothers = Boolean(this.#author?.get());
    this.#held.set(mayBeAnothers ? written : null);
    this.#heldImages = this.#keptImages.get();
    this.#unsaved.set(null);
    this.edit({});
    if (!mayBeAnothers) this.#restore(written);
    this.#unwatchStorage = storageBlocked.subscribe(this.#redraw);
    let before: AgentStatus | undefined;
    this.controller.subscribe(({ status, error }) => {
      if (status === "loading-tools") this.queued = null;
      // A remedy saves the question outside any turn.
      if (before === "saving" && status === "done") this.#setUnsaved(null);
      // The next worker knows only what was saved.
      if (error?.code === "WORKER_STOPPED" && this.queued === null) this.#takeBack();
      before = status;
      this.#redraw();
    });
  }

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
      const { images, hint } = await readImages(files, this.images.length, texts);
      this.edit({ images: [...this.images, ...images], hint });
    };
    const attaching = Promise.resolve(this.#attaching).then(async () => {
      await this.attempt(read());
      if (this.#attaching === attaching) this.#attaching = undefined;
    });
    this.#attaching = attaching;
  }

  /** For work whose failure is not part of the state. */
  async attempt(work: Promise<unknown>): Promise<void> {
    await work.catch((cause) => this.edit({ hint: messageOf(cause) }));
  }

  /** A question that still waits is left in storage, for the next chat to take back. */
  stop(): void {
    this.queued = null;
    this.#unwatchStorage?.();
    this.controller.dispose();
  }

  edit({ text = this.#text, images = this.images, hint = null as string | null }): void {
    this.#text = text;
    if (images !== this.images) {
      this.images = images;
      this.imagesLost = false;
      this.#keepImages();
    }
    this.hint = hint;
    this.#draft.set(text);
    this.#redraw();
  }

  /** Sends the composer's contents, or else `suggestion`. */
  async send(suggestion?: string): Promise<void> {
    if (this.#attaching) await this.#attaching;
    const [text, images] = suggestion ? [suggestion, []] : [this.#text.trim(), this.images];
    if (!(text || images.length)) return;
    // Until it is saved, a question that a reload or a login page interrupts comes back as a draft.
    const [earlier, earlierImages] = [this.#unsaved.get(), this.#unsavedImages];
    this.#unsaved.set(joined(earlier, text));
    this.#unsavedImages = [...earlierImages, ...images];
    this.queued = text;
    this.edit(suggestion ? {} : { text: "", images: [] });
    await this.controller.sendMessage(text, images);
    if (this.queued !== text) return;
    this.queued = null;
    this.#setUnsaved(earlier, earlierImages);
    this.#prepend(text, images);
  }

  /** Gives up what is on screen. A question that was never saved returns to the composer. */
  async loadSaved(conversationId: string): Promise<void> {
    this.#takeBack();
    await this.controller.loadConversation(conversationId);
  }

  forgetDrafts(): void {
    this.queued = this.#heldImages = null;
    this.#setUnsaved(null);
    this.edit({ text: "", images: [] });
  }

  useHostKey(key: string | undefined): void {
    this.controller.setApiKey(key ?? this.#visitorKey.get());
  }

  useVisitorKey(key: string): void {
    this.#visitorKey.set(key);
    this.controller.setApiKey(key);
    void this.controller.retry();
  }

  #meet(user: string): void {
    if (user === this.#author?.get()) this.#restore(this.#held.get());
    else if (this.#heldImages) this.#keepImages();
    this.#heldImages = null;
    this.#author?.set(user);
    this.#held.set(null);
  }

  /** Puts back what was being written on the page before. */
  #restore(text: string | null): void {
    const kept = this.#heldImages;
    this.#heldImages = null;
    this.#prepend(text, JSON.parse(kept ?? "[]"));
    if (kept !== "[]") return;
    this.imagesLost = true;
    this.#keepImages();
  }

  #takeBack(): void {
    const [text, images] = [this.#unsaved.get(), this.#unsavedImages];
    this.#setUnsaved(null);
    this.#prepend(text, images);
  }

  #prepend(text: string | null, images: ImageAttachment[]): void {
    if (!(text || images.length)) return;
    const { hint } = this;
    this.edit({ text: joined(text, this.#text), images: [...images, ...this.images], hint });
  }

  #setUnsaved(text: string | null, images: ImageAttachment[] = []): void {
    this.#unsaved.set(text);
    this.#unsavedImages = images;
    this.#keepImages();
  }

  #keepImages(): void {
    const images = [...this.#unsavedImages, ...this.images];
    const text = JSON.stringify(images);
    // An empty array stays to say that there were some, but no room for them.
    this.#keptImages.set(images.length ? "[]" : null);
    if (images.length && text.length <= MAX_KEPT_CHARACTERS) this.#keptImages.set(text);
  }
}
