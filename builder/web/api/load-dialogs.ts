// Hears the dialogs of a page that an action has loaded, until the page tools have arrived.

import { setItem, unlessBlocked } from "../common/storage";

/** The page before leaves this, and `page-tools/handover.ts` takes it. */
const KEY = "pywidget:tab-v1:last-dialogs";
const kept = () => unlessBlocked(() => JSON.parse(sessionStorage.getItem(KEY) ?? "null"));

for (const kind of kept() ? (["alert", "confirm", "prompt"] as const) : []) {
  const plain = window[kind];
  const watched = (...given: unknown[]) => {
    const answer: unknown = Reflect.apply(plain, window, given);
    const [earlier, accepted] = [kept(), answer !== false && answer !== null];
    const dialog = { kind, message: String(given[0] ?? ""), accepted, answer: "" };
    if (earlier)
      unlessBlocked(() => setItem(sessionStorage, KEY, JSON.stringify([...earlier, dialog])));
    return answer;
  };
  Object.assign(window, { [kind]: watched });
}
