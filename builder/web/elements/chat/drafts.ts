// What the visitor has written and that no conversation holds yet. It lasts as long as the tab.

import type { Scope } from "../../api/storage";
import type { ImageAttachment } from "../../api/types";

// A page has about five million characters of session storage, and needs some for itself.
const MAX_KEPT_CHARACTERS = 2e6;

const joined = (...texts: (string | null)[]) => texts.filter(Boolean).join("\n\n");

export class Draft {
  text = "";
  images: ImageAttachment[] = [];
  /** Whether it had images on the page before, and they could not be kept. */
  imagesLost = false;
  /** Why the last thing that the visitor tried was refused. */
  hint: string | null = null;
  readonly #redraw: () => void;
  readonly #draft;
  readonly #unsaved;
  #unsavedImages: ImageAttachment[] = [];
  /** Those of the draft and of the unsaved question. */
  readonly #keptImages;
  #heldImages: string | null = null;
  /** The user who wrote it, and the text that waits for the server to name them again. */
  readonly #author;
  readonly #held;

  constructor(scope: Scope, place: string | number, hasUsers: boolean, redraw: () => void) {
    const item = (name: string) => scope.tabItem(`${name}:${place}`);
    this.#redraw = redraw;
    this.#draft = item("draft");
    this.#unsaved = item("unsaved");
    this.#keptImages = item("images");
    this.#author = hasUsers ? item("author") : undefined;
    this.#held = item("held");
  }

  /** Takes up what the tab's last page has left. */
  start(): void {
    [this.text, this.images, this.#unsavedImages] = ["", [], []];
    const written = joined(this.#held.get(), this.#unsaved.get(), this.#draft.get());
    const mayBeAnothers = Boolean(this.#author?.get());
    this.#held.set(mayBeAnothers ? written : null);
    this.#heldImages = this.#keptImages.get();
    this.#unsaved.set(null);
    this.edit({});
    if (!mayBeAnothers) this.#restore(written);
  }

  edit({ text = this.text, images = this.images, hint = null as string | null }): void {
    this.text = text;
    if (images !== this.images) {
      this.images = images;
      this.imagesLost = false;
      this.#keepImages();
    }
    this.hint = hint;
    this.#draft.set(text);
    this.#redraw();
  }

  /** Until `saved`, a reload or a login page brings the question back, as does the result. */
  holdUntilSaved(text: string, images: ImageAttachment[]): () => void {
    const [earlier, earlierImages] = [this.#unsaved.get(), this.#unsavedImages];
    this.#unsaved.set(joined(earlier, text));
    this.#unsavedImages = [...earlierImages, ...images];
    return () => {
      this.#setUnsaved(earlier, earlierImages);
      this.#prepend(text, images);
    };
  }

  saved(): void {
    this.#setUnsaved(null);
  }

  forget(): void {
    this.#heldImages = null;
    this.#setUnsaved(null);
    this.edit({ text: "", images: [] });
  }

  meet(user: string): void {
    if (user === this.#author?.get()) this.#restore(this.#held.get());
    else if (this.#heldImages) this.#keepImages();
    this.#heldImages = null;
    this.#author?.set(user);
    this.#held.set(null);
  }

  /** While this page was in the back/forward cache, another user's page may have had the tab. */
  meetAgain(user: string): void {
    if (user === this.#author?.get()) return;
    this.meet(user);
    this.#setUnsaved(null);
    this.edit({});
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

  takeBack(): void {
    const [text, images] = [this.#unsaved.get(), this.#unsavedImages];
    this.#setUnsaved(null);
    this.#prepend(text, images);
  }

  #prepend(text: string | null, images: ImageAttachment[]): void {
    if (!(text || images.length)) return;
    const { hint } = this;
    this.edit({ text: joined(text, this.text), images: [...images, ...this.images], hint });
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
