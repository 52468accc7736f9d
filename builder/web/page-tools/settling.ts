// Waits until the page has finished responding to an action.

import { watchDialogs } from "./dialogs";
import { isMarkedPrivate } from "./privacy";
import { rootsIn, windowOf } from "./tree";

/** In ms: how long the page must be still, and how long one with a ticker on it is given. */
const WAITS = {
  /** Between two fields, for a framework to draw. */
  glance: { quiet: 0, restless: 200 },
  /** For a list to open or close. */
  brief: { quiet: 50, restless: 1_000 },
  /** Longer than the pause that a search box usually waits for. */
  full: { quiet: 350, restless: 3_000 },
};
export type Wait = keyof typeof WAITS;
const LONGEST_LOADING_MS = 15_000;

/** How the wait ended. `tools/page/moves.py` has the words for each. */
type Outcome = "settled" | "busy" | "leaving";
type View = Window & typeof globalThis;
type Track = (work: Promise<unknown>) => void;

const requests = new Set<Promise<unknown>>();

/** Whether a request that an action set off is still under way. */
export const awaitsAnswer = () => requests.size > 0;

/** Begin this before the action. */
export function settled(stop: AbortSignal, wait: Wait): Promise<Outcome> {
  const { quiet, restless } = WAITS[wait];
  const over = new AbortController();
  const signal = AbortSignal.any([stop, over.signal]);
  const roots = [...rootsIn(document, (host) => !isMarkedPrivate(host))];
  return new Promise<Outcome>((resolve) => {
    let began = performance.now();
    let [changed, answered, loading] = [began, began, 0];
    const track: Track = (work) => {
      loading += 1;
      const done = () => {
        loading -= 1;
        changed = answered = performance.now();
      };
      work.then(done, done);
    };
    const resume = (pausedMs: number) => {
      began += pausedMs;
      changed = answered = performance.now();
    };
    let unfinished: Outcome = "busy";
    const leaving = () => {
      unfinished = "leaving";
    };
    addEventListener("beforeunload", leaving, { signal });
    const observer = new MutationObserver(() => {
      changed = performance.now();
    });
    for (const root of roots) {
      observer.observe(root, {
        subtree: true,
        childList: true,
        characterData: true,
        attributes: true,
      });
      if (root.nodeType !== Node.DOCUMENT_NODE) continue;
      watchLoading(windowOf(root), track, signal);
      watchDialogs(windowOf(root), resume, signal);
    }
    const timer = setInterval(() => {
      const now = performance.now();
      if (now - began > LONGEST_LOADING_MS) resolve(unfinished);
      else if (loading) return;
      else if (now - answered > restless) resolve("busy");
      else if (now - changed > quiet && !(quiet && roots.some(isMoving))) resolve("settled");
    }, 25);
    signal.addEventListener("abort", () => {
      clearInterval(timer);
      observer.disconnect();
      requests.clear();
      resolve("busy");
    });
  }).finally(() => over.abort());
}

/** Something that is still fading in would be taken for hidden. Spinners never finish. */
const isMoving = (root: Document | ShadowRoot) =>
  root
    .getAnimations()
    .some(
      (each) => each.playState === "running" && each.effect?.getTiming().iterations !== Infinity,
    );

/** A browser tells a script of requests only once they have ended, so these two are wrapped. */
function watchLoading(view: View, track: Track, signal: AbortSignal): void {
  const { fetch } = view;
  const request = view.XMLHttpRequest.prototype;
  const { send } = request;
  const event = (target: EventTarget, name: string) =>
    new Promise((resolve) => target.addEventListener(name, resolve, { once: true, signal }));

  const trackRequest: Track = (work) => {
    const done = () => requests.delete(work);
    requests.add(work);
    work.then(done, done);
    track(work);
  };
  const watchedFetch: typeof fetch = (...given) => {
    const response = fetch.apply(view, given);
    if (!signal.aborted) trackRequest(response);
    return response;
  };
  function watchedSend(this: XMLHttpRequest, body?: XMLHttpRequestBodyInit | null) {
    if (!signal.aborted) trackRequest(event(this, "loadend"));
    send.call(this, body);
  }
  view.fetch = watchedFetch;
  request.send = watchedSend;
  // The top page's own leaving is never over, unless it turns out to be a download.
  const leaving = () => track(event((view !== window && view.frameElement) || view, "load"));
  view.addEventListener("beforeunload", leaving, { signal });
  signal.addEventListener("abort", () => {
    // The page may have wrapped them in its turn.
    if (view.fetch === watchedFetch) view.fetch = fetch;
    if (request.send === watchedSend) request.send = send;
  });
}
