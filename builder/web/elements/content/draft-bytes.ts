// Keeps the bytes of what is attached to a tab's drafts, in IndexedDB:
//
//     [scope, "drafts", 1, "bytes", id, n]   a piece of an image or a file
//     [scope, "drafts", 1, "claim", tab]     the ids that a tab's drafts name
//
// A duplicated tab names the same ids, so bytes are deleted when no claim is left for them.

import type { Scope } from "../../api/storage";
import type { Bytes } from "../../common/packet";
import { DRAFT_ROWS } from "../../generated/constants";
import { beginWriting, openDatabase, under } from "../../worker/database";
import type { KeptSource } from "../chat/drafts";
import { attachedIds } from "./stored-drafts";

const FORMAT_VERSION = 1;
/** Storing a piece holds up the page for a few milliseconds. */
const PIECE_BYTES = 2 ** 21;
/** A browser does not say when a tab has closed. */
const CLAIM_MS = 7 * 24 * 3600 * 1000;

interface Claim {
  tab: string;
  ids: string[];
  author?: string;
  renewedMs: number;
}

export const randomId = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

export class DraftBytes {
  readonly #scope: Scope;
  #tab = randomId();
  #claimed: string | undefined;
  #author: string | undefined;
  #queue: Promise<unknown> = Promise.resolve();

  constructor(scope: Scope) {
    this.#scope = scope;
    // The tab's name is in storage only between two pages, so that a duplicate gets another.
    const item = scope.tabItem("claim");
    const take = () => {
      this.#tab = item.get() ?? this.#tab;
      item.set(null);
    };
    take();
    addEventListener("pageshow", take);
    addEventListener("pagehide", () => attachedIds(this.#scope).length && item.set(this.#tab));
    addEventListener("visibilitychange", () => {
      if (!document.hidden && attachedIds(this.#scope).length) this.#renew();
    });
  }

  /** Call it whenever the drafts may have changed. `author` is who is logged in, if that is sure. */
  follow(author?: string): void {
    this.#author = author ?? this.#author;
    const claimed = JSON.stringify([attachedIds(this.#scope), this.#author]);
    if (claimed !== this.#claimed) this.#renew(author);
    this.#claimed = claimed;
  }

  /** Rejects if storage is blocked or full. A draft must already name the id. */
  keep(id: string, bytes: Blob, removed: AbortSignal): Promise<void> {
    return this.#inTurn(async () => {
      if (!(await this.#claim()).includes(id)) throw new Error("The draft is not stored.");
      const records = await openDatabase();
      try {
        for (let at = 0; at < bytes.size && !removed.aborted; at += PIECE_BYTES) {
          const piece = new Uint8Array(await bytes.slice(at, at + PIECE_BYTES).arrayBuffer());
          const key = this.#key("bytes", id, at / PIECE_BYTES);
          await records.write({ guard: null, remove: [], put: [[key, piece]] });
        }
      } catch (cause) {
        // Conversations need the room that half a file would take.
        await records.write({ guard: null, remove: [this.#key("bytes", id)], put: [] });
        throw cause;
      }
    });
  }

  /** Null unless all of it is there. */
  find({ id, size, mediaType }: KeptSource): Promise<Blob | null> {
    return this.#inTurn(async () => {
      const records = await openDatabase();
      const pieces: Blob[] = [];
      for (;;) {
        const [[piece] = []] = await records.read([this.#key("bytes", id, pieces.length)]);
        if (!piece) break;
        pieces.push(new Blob([piece as Bytes]));
      }
      const whole = new Blob(pieces, { type: mediaType });
      return whole.size === size ? whole : null;
    }).catch(() => null);
  }

  #key(...rest: (string | number)[]) {
    return [this.#scope.name, DRAFT_ROWS, FORMAT_VERSION, ...rest];
  }

  #inTurn<T>(work: () => Promise<T>): Promise<T> {
    const done = this.#queue.then(work);
    this.#queue = done.catch(() => {});
    return done;
  }

  #renew(author?: string): void {
    // Where storage is blocked there is nothing to delete, and `keep` tells the visitor.
    void this.#inTurn(() => this.#claim(author));
  }

  /** Also deletes what has been sent or removed, another user's, and that of tabs long gone. */
  async #claim(user?: string): Promise<string[]> {
    const { store, done } = await beginWriting();
    const [tab, ids, now] = [this.#tab, attachedIds(this.#scope), Date.now()];
    const apply = async () => {
      const texts: string[] = await store.getAll(under(this.#key("claim")));
      const claims = texts.map((text): Claim => JSON.parse(text));
      const author = user ?? claims.find((each) => each.tab === tab)?.author;
      const wanted = new Set<unknown>(ids);
      for (const claim of claims) {
        const anothers = user && claim.author && claim.author !== user;
        if (claim.tab === tab || anothers || now - claim.renewedMs > CLAIM_MS) {
          await store.delete(this.#key("claim", claim.tab));
        } else for (const id of claim.ids) wanted.add(id);
      }
      const own: Claim = { tab, ids, author, renewedMs: now };
      if (ids.length) await store.put(JSON.stringify(own), this.#key("claim", tab));
      for (const key of await store.getAllKeys(under(this.#key("bytes")))) {
        if (!wanted.has((key as unknown[]).at(-2))) await store.delete(key);
      }
    };
    await Promise.all([apply(), done]);
    return ids;
  }
}

const ofScope = new Map<string, DraftBytes>();

/** One for all the widgets of a scope, as the tab has one claim. */
export function draftBytes(scope: Scope): DraftBytes {
  const bytes = ofScope.get(scope.name) ?? new DraftBytes(scope);
  ofScope.set(scope.name, bytes);
  return bytes;
}
