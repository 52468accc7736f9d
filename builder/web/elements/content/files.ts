// Puts what the visitor picks, pastes or drops in the draft, and makes it ready to be sent, also on
// a later page. Python reads each file but an image.

import type { FileSource, MessageAttachment } from "../../api/types";
import { fill } from "../../common/language";
import { messageOf } from "../../common/values";
import { MAX_FILE_BYTES, MAX_FILES } from "../../generated/constants";
import type { Chat, Props } from "../chat/chat";
import type { Attached, KeptSource } from "../chat/drafts";
import { IMAGE_TYPES } from "../chat/images";
import { ENGLISH } from "../texts/content";
import type { Texts } from "../texts/frame";
import { draftBytes, randomId } from "./draft-bytes";
import { imageSource, scaledImages } from "./images";

export interface FileAttachment {
  source: KeptSource;
}

/** What this page has of an attachment. */
interface Held {
  removed: AbortController;
  bytes?: Blob | null;
  /** Settles when the bytes have been stored, or could not be. */
  kept?: Promise<void>;
  isNotKept?: boolean;
  /** While it is being made ready. */
  work?: Promise<void>;
  fraction?: number;
  source?: MessageAttachment["source"];
  /** How many workers had stopped when Python read it. A new one does not have it. */
  stops?: number;
}

/** For a draft that is deleted or erased, along with its files. */
const dropped = new FinalizationRegistry((detach: () => void) => detach());
const detacher = (chat: Chat, blob: string) => () => chat.controller.intents.detachFile(blob);

export const isFile = (each: Attached): each is FileAttachment =>
  !("mediaType" in each.source || "url" in each.source);

function refusal({ name, size }: File, attached: number, { chat, texts }: Props): string | null {
  const { accept = [] } = chat;
  if (accept.length && !accept.some((ending) => name.toLowerCase().endsWith(ending))) {
    return fill(texts.notAccepted, { name, kinds: accept.join(", ") });
  }
  if (size > MAX_FILE_BYTES) {
    return fill(texts.imageTooLarge, { name, megabytes: MAX_FILE_BYTES / 2 ** 20 });
  }
  return attached < MAX_FILES ? null : fill(texts.tooManyFiles, { limit: MAX_FILES });
}

class Attachments {
  /** Once the widget has another chat, this one must leave the stored drafts alone. */
  isClosed = false;
  readonly #chat: Chat;
  readonly #store;
  readonly #held = new WeakMap<Attached, Held>();
  #texts = ENGLISH as Texts;
  #reading: Promise<unknown> = Promise.resolve();
  #beingRead: Held | undefined;
  #attempts = 0;
  readonly #stops = new Set<unknown>();

  constructor(chat: Chat) {
    this.#chat = chat;
    this.#store = draftBytes(chat.controller.scope);
    chat.controller.subscribe(({ error }) => {
      if (error?.code === "WORKER_STOPPED") this.#stops.add(error);
    });
  }

  /** Call it before each drawing. It takes up what an earlier page has attached. */
  follow(texts: Texts): void {
    const { drafts, controller } = this.#chat;
    const { tag, doubt } = controller.login;
    this.#texts = texts;
    this.isClosed = false;
    this.#store.follow((!doubt.value && tag) || undefined);
    for (const each of drafts.typed.images) if (!this.#held.has(each)) void this.#prepare(each);
  }

  held(attachment: Attached): Held {
    const { source } = attachment;
    // The first release kept an image in the draft itself.
    const held = this.#held.get(attachment) ?? {
      removed: new AbortController(),
      source: source.type === "kept" ? undefined : source,
    };
    this.#held.set(attachment, held);
    return held;
  }

  /** A bad file gets a hint, and does not cost the visitor the good ones. */
  async add(files: File[], props: Props): Promise<void> {
    const { drafts, accept } = this.#chat;
    const others = accept ? files.filter(({ type }) => !IMAGE_TYPES.includes(type)) : [];
    const pictures = files.filter((file) => !others.includes(file));
    const shown = drafts.typed.images.filter((each) => !isFile(each));
    const { images, hint } = await scaledImages(pictures, shown.length, props.texts);
    const hints = new Set([hint]);
    const accepted: File[] = [];
    for (const file of others) {
      const attached = drafts.typed.images.filter(isFile).length + accepted.length;
      const problem = refusal(file, attached, props);
      hints.add(problem);
      if (!problem) accepted.push(file);
    }
    const added = [...images, ...accepted].map((file) => {
      const { name, size, type: mediaType } = file;
      const source = { id: randomId(), name, size, ...(images.includes(file) && { mediaType }) };
      const attachment: Attached = { source: { type: "kept", ...source } };
      const held = Object.assign(this.held(attachment), { bytes: file });
      // Later, because a draft must name it first.
      held.kept = Promise.resolve()
        .then(() => this.#store.keep(source.id, file, held.removed.signal))
        .catch(() => void Object.assign(held, { isNotKept: true }));
      return attachment;
    });
    const prepared = added.map((each) => this.#prepare(each, true));
    drafts.edit({
      images: [...drafts.typed.images, ...added],
      hint: [...hints].filter(Boolean).join(" ") || null,
    });
    await Promise.all(prepared);
  }

  remove(attachment: Attached, hint?: string): void {
    const { drafts, controller } = this.#chat;
    const { removed, source } = this.held(attachment);
    removed.abort();
    // If another draft is open by now, it stays in its own, and is looked at anew there.
    this.#held.delete(attachment);
    if (source?.type === "file") controller.intents.detachFile(source.blob);
    drafts.edit({ images: drafts.typed.images.filter((each) => each !== attachment), hint });
  }

  /** Null if the question would go without a file that it is about, or to another conversation. */
  async toSend(meant: Attached[], adding?: Promise<void>): Promise<MessageAttachment[] | null> {
    const { drafts, accept } = this.#chat;
    // A visitor who has to wait may press again, and only the last press counts.
    const attempt = ++this.#attempts;
    await adding;
    if (adding && accept && drafts.hint) return null;
    const awaited = new Set(meant);
    const isNew = (each: Attached) => !awaited.has(each);
    do {
      for (const each of drafts.typed.images) awaited.add(each);
      await Promise.all([...awaited].map((each) => this.#prepareIfShown(each)));
    } while (drafts.typed.images.some(isNew) && meant.every(this.#isShown));
    const { images } = drafts.typed;
    const isReady = (each: Attached) => this.#isShown(each) && this.#isReady(this.held(each));
    if (attempt < this.#attempts || ![...awaited, ...images].every(isReady)) return null;
    return images.map((each) => ({ source: this.held(each).source }) as MessageAttachment);
  }

  showProgress(fraction: number): void {
    Object.assign(this.#beingRead ?? {}, { fraction });
    this.#chat.setPanel({});
  }

  readonly #isShown = (attachment: Attached) => this.#chat.drafts.typed.images.includes(attachment);

  #isReady({ source, stops = this.#stops.size }: Held): boolean {
    return Boolean(source) && stops === this.#stops.size;
  }

  #prepareIfShown(attachment: Attached): Promise<void> | undefined {
    return this.#isShown(attachment) ? this.#prepare(attachment) : undefined;
  }

  /** One that `isNew` and cannot be read is refused. Any other stays, since the cause may pass. */
  async #prepare(attachment: Attached, isNew = false): Promise<void> {
    const held = this.held(attachment);
    if (this.#isReady(held)) return;
    const { drafts } = this.#chat;
    held.work ??= this.#load(attachment.source as KeptSource, held)
      .catch((cause) => {
        if (held.removed.signal.aborted || this.isClosed) return;
        const hint = [...new Set([drafts.hint, messageOf(cause)])].filter(Boolean).join(" ");
        if (isNew || !held.bytes) this.remove(attachment, hint);
        else drafts.edit({ hint });
      })
      .finally(() => {
        held.work = held.fraction = undefined;
        this.#chat.setPanel({});
      });
    await held.work;
  }

  async #load(kept: KeptSource, held: Held): Promise<void> {
    const { name, mediaType } = kept;
    held.bytes ??= await this.#store.find(kept);
    const { bytes } = held;
    if (!bytes) throw new Error(fill(this.#texts.attachmentGone, { name }));
    const source = await (mediaType
      ? imageSource(bytes).catch(() => this.#unreadable(name))
      : this.#readInTurn(name, bytes, held));
    // What shows as attached must outlast a reload.
    await held.kept;
    held.source = source;
  }

  #unreadable(name: string): never {
    throw new Error(fill(this.#texts.unreadable, { name }));
  }

  /** One at a time, since Python's progress does not say whose it is. */
  #readInTurn(name: string, bytes: Blob, held: Held): Promise<FileSource> {
    const { signal } = held.removed;
    const read = this.#reading.then(async () => {
      signal.throwIfAborted();
      this.#beingRead = held;
      const buffer = await bytes.arrayBuffer().catch(() => this.#unreadable(name));
      const { intents } = this.#chat.controller;
      const source = await intents.attachFile(name, new Uint8Array(buffer), signal);
      held.stops = this.#stops.size;
      dropped.register(held, detacher(this.#chat, source.blob));
      return source;
    });
    this.#reading = read.catch(() => {});
    return read;
  }
}

const ofChat = new WeakMap<Chat, Attachments>();

export function attachmentsOf(chat: Chat): Attachments {
  const attachments = ofChat.get(chat) ?? new Attachments(chat);
  ofChat.set(chat, attachments);
  return attachments;
}
