// A file that is attached and asked about, through the element's controls.

import { ask } from "./element.js";
import { timed, until } from "./kit.js";

export { ask, durations, start } from "./element.js";

const root = () => document.querySelector("patchbridge-agent").shadowRoot;

let answered;

/** Playwright chooses the file, and the time starts when the element hears of it. */
export function expectFile() {
  const chosen = new Promise((resolve) =>
    root().addEventListener("change", resolve, { capture: true, once: true }),
  );
  answered = chosen.then(() =>
    timed(async () => {
      // Not `until` alone, whose patience is for shorter work.
      await new Promise((resolve) =>
        new MutationObserver((_, observer) => {
          if (!root().querySelector("[part=file] summary, .hint:not([hidden])")) return;
          observer.disconnect();
          resolve();
        }).observe(root(), { subtree: true, childList: true }),
      );
      await until(() => root().querySelector("[part=file] summary"));
      await ask();
    }),
  );
}

export const answer = () => answered;
