// Leaves a note for the tab's next page when an action, and not the visitor, loads that page.

import { setItem, unlessBlocked } from "../common/storage";

/** A page may show "Saved" for a while before it moves on. */
const LATE_MS = 10_000;

/** By storage key, what Python needs to go on with a turn that has acted on the page. */
const notes = new Map<string, object>();
let acting = 0;
let actedAt = Number.NEGATIVE_INFINITY;
/** Whether the navigation that began last was an action's doing. Undefined if none was seen. */
let followed: boolean | undefined;
/** Whether the visitor has used the page since the last action began. */
let touched = false;
let handedOver = false;

export function keepNote(key: string, note: object | null): void {
  // A new note is about an action that has yet to run.
  if (note) actedAt = Number.NEGATIVE_INFINITY;
  if (note === null) notes.delete(key);
  else notes.set(key, note);
}

export async function asAction<T>(work: () => Promise<T>): Promise<T> {
  acting += 1;
  followed = undefined;
  touched = false;
  try {
    return await work();
  } finally {
    acting -= 1;
    actedAt = performance.now();
  }
}

for (const name of ["pointerdown", "keydown"]) {
  const note = (event: Event) => {
    const tags = event.composedPath().map((each) => (each as Element).localName);
    // Typing the next question takes the visitor nowhere.
    touched ||= event.isTrusted && (!tags.includes("patchbridge-agent") || tags.includes("a"));
  };
  addEventListener(name, note, { capture: true });
}

// The address bar and the Reload button fire no such event.
globalThis.navigation?.addEventListener("navigate", (event) => {
  if (event.destination.sameDocument) return;
  // Chrome calls a form's submission user-initiated, whoever clicked, and never a script's.
  const byVisitor = touched || (event.userInitiated && event.navigationType === "traverse");
  followed = !byVisitor && (acting > 0 || performance.now() - actedAt < LATE_MS);
});

addEventListener("pagehide", () => {
  if (!(followed ?? (acting > 0 && !globalThis.navigation))) return;
  for (const [key, note] of notes) {
    unlessBlocked(() => setItem(sessionStorage, key, JSON.stringify([note, Date.now()])));
    handedOver = true;
  }
});

// A page that Back brings out of the browser's cache still has the turn that went on elsewhere.
addEventListener("pageshow", () => {
  if (!handedOver) return;
  notes.clear();
  location.reload();
});
