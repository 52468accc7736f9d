// What the visitor has written and no conversation holds yet: one draft for each conversation, kept
// for as long as the tab. `views/drafts.py` decides which of them the composer shows.
// `content/draft-bytes.ts` keeps the bytes of their images and files.

import type { Scope } from "../../api/storage";
import type { MessageAttachment } from "../../api/types";

export interface KeptSource {
  type: "kept";
  id: string;
  name: string;
  size: number;
  /** Only an image has one. */
  mediaType?: string;
}

export interface Attached {
  source: KeptSource | MessageAttachment["source"];
}

export interface Message {
  text: string;
  /** And files. */
  images: Attached[];
  /** While it waits for a turn's next step, no save has it. */
  isQueued?: boolean;
}

interface Draft {
  /** A conversation's id. Empty for what was written before it was known which one is open. */
  owner: string;
  /** From an earlier page. It stays hidden until the server has confirmed its author. */
  hidden: Message[];
  /** Questions that were sent and are not saved yet. A reload returns them to the composer. */
  unsaved: Message[];
  typed: Message;
}

const joinTexts = (texts: (string | null)[]) => texts.filter(Boolean).join("\n\n");

const join = (...messages: Message[]): Message => ({
  text: joinTexts(messages.map(({ text }) => text)),
  images: messages.flatMap(({ images }) => images),
});

const whole = ({ hidden, unsaved, typed }: Draft) => join(...hidden, ...unsaved, typed);

export class Drafts {
  /** Why the last thing that the visitor tried was refused. */
  hint: string | null = null;
  readonly #scope: Scope;
  readonly #place: string | number;
  readonly #hasLogins: boolean;
  readonly #redraw: () => void;
  /** Those that this page has used. Storage may be blocked. */
  readonly #loaded = new Map<string, Draft>();
  #open!: Draft;
  #authorUnconfirmed = false;

  constructor(scope: Scope, place: string | number, hasLogins: boolean, redraw: () => void) {
    this.#scope = scope;
    this.#place = place;
    this.#hasLogins = hasLogins;
    this.#redraw = redraw;
    this.restore();
  }

  /** What the composer shows. */
  get typed(): Message {
    return this.#open.typed;
  }

  /** The conversation that a reload must open. Empty if there is nothing in the composer. */
  get owner(): string {
    const { text, images } = whole(this.#open);
    return text || images.length ? this.#open.owner : "";
  }

  /** Takes up what the tab's last page has left. */
  restore(): void {
    this.#loaded.clear();
    this.#authorUnconfirmed = this.#hasLogins && Boolean(this.#item("author").get());
    // Loaded in any case, so that it is cleared along with the others.
    this.#load("");
    this.#open = this.#load(this.#item("owner").get() ?? "");
  }

  /** Like `restore`, for a page that already shows a conversation. */
  reload(): void {
    const { owner } = this.#open;
    this.restore();
    this.#open = this.#load(owner);
    this.#redraw();
  }

  /** Shows this conversation's draft. With `carry`, the one that was shown becomes part of it. */
  open(owner: string, carry?: boolean): void {
    const from = this.#open;
    const to = this.#load(owner);
    if (from === to) return;
    this.#open = to;
    if (carry || !from.owner) {
      to.hidden.push(...from.hidden);
      to.unsaved.push(...from.unsaved);
      to.typed = join(to.typed, from.typed);
      this.delete(from.owner);
    } else this.hint = null;
    this.#store(to);
  }

  delete(owner: string): void {
    this.#store(Object.assign(this.#load(owner), { hidden: [], unsaved: [], typed: join() }));
  }

  deleteAll(): void {
    this.#eraseStored();
    for (const owner of this.#loaded.keys()) this.delete(owner);
  }

  edit({ hint = null, ...change }: Partial<Message> & { hint?: string | null }): void {
    this.#open.typed = { ...this.typed, ...change };
    this.hint = hint;
    this.#store(this.#open);
  }

  /** Gives the function that returns this question to the composer. */
  holdUntilSaved(question: Message): () => void {
    this.#open.unsaved.push(question);
    this.#store(this.#open);
    return () => {
      // By now it may have been carried to another draft.
      const drafts = [...this.#loaded.values()];
      const draft = drafts.find(({ unsaved }) => unsaved.includes(question)) ?? this.#open;
      draft.unsaved = draft.unsaved.filter((each) => each !== question);
      draft.typed = join(question, draft.typed);
      this.#store(draft);
    };
  }

  markSaved(): void {
    this.#changeAll((draft) => {
      draft.unsaved = draft.unsaved.filter((each) => each.isQueued);
    });
  }

  takeBackUnsaved(): void {
    this.#changeAll((draft) => {
      draft.typed = join(...draft.unsaved.splice(0), draft.typed);
    });
  }

  /**
   * The server has said who is logged in. What another user left in storage is deleted. That can
   * happen again later, if another page had the tab while this one was in the back/forward cache.
   */
  setAuthor(user: string): void {
    const author = this.#item("author");
    const anothers = (author.get() ?? user) !== user;
    author.set(user);
    if (!(anothers || this.#authorUnconfirmed)) return;
    this.#authorUnconfirmed = false;
    if (anothers) this.#eraseStored();
    this.#changeAll((draft) => {
      const hidden = draft.hidden.splice(0);
      if (!anothers) draft.typed = join(...hidden, draft.typed);
    });
  }

  #eraseStored(): void {
    for (const name of ["draft", "images"]) this.#scope.eraseTab(this.#prefix(name));
  }

  #changeAll(change: (draft: Draft) => void): void {
    for (const draft of this.#loaded.values()) {
      change(draft);
      this.#store(draft);
    }
  }

  /** An element's id has no space, so no other widget's keys start like this. */
  #prefix(name: string): string {
    return `${name}:${this.#place} `;
  }

  #item(name: string, owner = "") {
    return this.#scope.tabItem((this.#prefix(name) + owner).trimEnd());
  }

  #load(owner: string): Draft {
    let draft = this.#loaded.get(owner);
    if (draft) return draft;
    // Pages that had a single draft kept its text in three items.
    const parts = ["held", "unsaved", "draft"].map((name) => this.#item(name, owner));
    const images = this.#item("images", owner).get();
    const text = joinTexts(parts.map((part) => part.get()));
    const stored = { text, images: JSON.parse(images ?? "[]") };
    for (const part of parts) part.set(part === parts[2] ? text : null);
    draft = this.#authorUnconfirmed
      ? { owner, hidden: [stored], unsaved: [], typed: join() }
      : { owner, hidden: [], unsaved: [], typed: stored };
    this.#loaded.set(owner, draft);
    return draft;
  }

  #store(draft: Draft): void {
    const { text, images } = whole(draft);
    this.#item("owner").set(this.owner);
    this.#item("draft", draft.owner).set(text);
    this.#item("images", draft.owner).set(images.length ? JSON.stringify(images) : null);
    this.#redraw();
  }
}
