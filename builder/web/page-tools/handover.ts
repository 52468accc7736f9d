// Leaves a note for the tab's next page when an action, and not the visitor, loads that page.

import { setItem, unlessBlocked } from "../common/storage";
import { type Dialog, takeDialogs } from "./dialogs";
import { awaitsAnswer } from "./settling";

/** A page may show "Saved" for a while before it moves on. */
const LATE_MS = 10_000;
const LAST_DIALOGS = "pywidget:tab-v1:last-dialogs";

/** By storage key, what Python needs to go on with a turn that has acted on the page. */
const notes = new Map<string, object>();
let acting = 0;
let actedAt = Number.NEGATIVE_INFINITY;
/** The navigation that began last, if it was an action's doing. */
let followed: { type?: NavigationType; begun: boolean } | undefined;
/** Whether the visitor has used the page since the last action began. */
let touched = false;
/** Whether the page was left with a turn that has gone on, or been closed, elsewhere. */
let outdated = false;

export function keepNote(key: string, note: object | null): void {
  // A new note is about an action that has yet to run.
  if (note) actedAt = Number.NEGATIVE_INFINITY;
  if (note === null) notes.delete(key);
  else notes.set(key, note);
  // Some browsers do not cache a page that listens for this.
  if (notes.size) addEventListener("beforeunload", onLeaving);
  else removeEventListener("beforeunload", onLeaving);
}

export async function asAction<T>(work: () => Promise<T>): Promise<T> {
  acting += 1;
  followed = undefined;
  touched = false;
  try {
    const result = await work();
    // What was stored when the page was left stands: "Outcome unknown", or the next page's result.
    return outdated ? await new Promise<T>(() => {}) : result;
  } finally {
    acting -= 1;
    actedAt = performance.now();
  }
}

/** Those that the action opened on the page that it left. */
export function takeLastDialogs(): Dialog[] {
  const kept = unlessBlocked(() => JSON.parse(sessionStorage.getItem(LAST_DIALOGS) ?? "[]"));
  unlessBlocked(() => sessionStorage.removeItem(LAST_DIALOGS));
  return kept ?? [];
}

for (const name of ["pointerdown", "keydown"]) {
  const note = (event: Event) => {
    const tags = event.composedPath().map((each) => (each as Element).localName);
    // Typing the next question takes the visitor nowhere.
    touched ||= event.isTrusted && (!tags.includes("patchbridge-agent") || tags.includes("a"));
  };
  addEventListener(name, note, { capture: true });
}

const mayBeTheAction = () => !touched && (acting > 0 || performance.now() - actedAt < LATE_MS);

// The address bar and the Reload button fire no such event.
globalThis.navigation?.addEventListener("navigate", (event) => {
  if (event.destination.sameDocument) return;
  const type = event.navigationType;
  // Chrome calls a form's submission user-initiated, whoever clicked, and never a script's.
  const byVisitor = event.userInitiated && type === "traverse";
  followed = !byVisitor && mayBeTheAction() ? { type, begun: type === "traverse" } : undefined;
});

/** `beforeunload` fires once per navigation, so a second one means the action's was interrupted. */
function onLeaving(): void {
  if (followed) followed = followed.begun ? undefined : { ...followed, begun: true };
  else if (!globalThis.navigation && acting && !touched && !awaitsAnswer()) {
    followed = { begun: true };
  }
}

// This names the navigation that won, also where `beforeunload` is not fired.
addEventListener("pageswap", ({ activation }) => {
  const won = activation?.navigationType;
  if ((won === "reload" || won === "traverse") && (followed?.type ?? won) !== won) {
    followed = undefined;
  }
});

addEventListener("pagehide", () => {
  outdated = notes.size > 0 && (acting > 0 || Boolean(followed));
  if (!(followed && outdated)) return;
  const dialogs = takeDialogs().map((each) => ({ ...each, answer: "" }));
  unlessBlocked(() => {
    for (const [key, note] of notes) {
      setItem(sessionStorage, key, JSON.stringify([note, Date.now()]));
    }
    setItem(sessionStorage, LAST_DIALOGS, JSON.stringify(dialogs));
  });
});

// A page that Back brings out of the browser's cache still has the turn as it was.
addEventListener("pageshow", () => {
  if (!outdated) return;
  notes.clear();
  location.reload();
});
