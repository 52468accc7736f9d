// Puts what the visitor picks, pastes or drops in the draft. Python reads each file but an image.

import type { FileSource, MessageAttachment } from "../../api/types";
import { fill } from "../../common/language";
import { messageOf } from "../../common/values";
import { MAX_FILE_BYTES, MAX_FILES } from "../../generated/constants";
import type { Chat, Props } from "../chat/chat";
import { IMAGE_TYPES } from "../chat/images";
import { readImages } from "./images";

export interface FileAttachment {
  source: FileSource;
}

interface Reading {
  size: number;
  stop: AbortController;
  fraction?: number;
}

/** A file that is not here was restored with a draft, and its bytes went with the last page. */
export const readings = new WeakMap<FileAttachment, Reading>();
const beingRead = new WeakMap<Chat, Reading>();
/** For a draft that is deleted or erased, along with its files. */
const dropped = new FinalizationRegistry((detach: () => void) => detach());

export const isFile = (each: MessageAttachment): each is FileAttachment =>
  each.source.type === "file";

const redraw = (chat: Chat) => chat.setPanel({});

export function showFileProgress(chat: Chat, fraction: number): void {
  Object.assign(beingRead.get(chat) ?? {}, { fraction });
  redraw(chat);
}

export function removeFile(chat: Chat, attachment: FileAttachment, hint?: string): void {
  const { drafts, controller } = chat;
  readings.get(attachment)?.stop.abort();
  readings.delete(attachment);
  controller.intents.detachFile(attachment.source.blob);
  drafts.edit({ images: drafts.typed.images.filter((each) => each !== attachment), hint });
}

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

const detacher = (chat: Chat, blob: string) => () => chat.controller.intents.detachFile(blob);

async function read(file: File, attachment: FileAttachment, { chat, texts }: Props) {
  const reading = readings.get(attachment);
  if (!reading) return;
  beingRead.set(chat, reading);
  const { signal } = reading.stop;
  try {
    const buffer = await file.arrayBuffer().catch(() => {
      throw new Error(fill(texts.unreadable, { name: file.name }));
    });
    const { intents } = chat.controller;
    attachment.source = await intents.attachFile(file.name, new Uint8Array(buffer), signal);
    dropped.register(attachment, detacher(chat, attachment.source.blob));
    redraw(chat);
  } catch (cause) {
    if (signal.aborted) return;
    removeFile(chat, attachment, [chat.drafts.hint, messageOf(cause)].filter(Boolean).join(" "));
  }
}

/** A bad file gets a hint, and does not cost the visitor the good ones. */
export async function attach(files: File[], props: Props): Promise<void> {
  const { chat, texts } = props;
  const { drafts } = chat;
  const others = chat.accept ? files.filter(({ type }) => !IMAGE_TYPES.includes(type)) : [];
  const pictures = files.filter((file) => !others.includes(file));
  const shown = drafts.typed.images.filter((each) => !isFile(each));
  const { images, hint } = await readImages(pictures, shown.length, texts);
  const isReplaced = (each: MessageAttachment) =>
    isFile(each) && !readings.has(each) && others.some(({ name }) => name === each.source.name);
  const attachments = [...drafts.typed.images.filter((each) => !isReplaced(each)), ...images];
  const hints = new Set([hint]);
  const accepted = new Map<File, FileAttachment>();
  for (const file of others) {
    const problem = refusal(file, attachments.filter(isFile).length, props);
    hints.add(problem);
    if (problem) continue;
    const attachment: FileAttachment = {
      source: { type: "file", blob: "", name: file.name, profile: "" },
    };
    readings.set(attachment, { size: file.size, stop: new AbortController() });
    accepted.set(file, attachment);
    attachments.push(attachment);
  }
  drafts.edit({ images: attachments, hint: [...hints].filter(Boolean).join(" ") || null });
  for (const [file, attachment] of accepted) await read(file, attachment, props);
}
