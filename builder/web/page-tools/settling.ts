// Waits until the page has finished responding to an action.

import { isMarkedPrivate } from "./privacy";
import { rootsIn, windowOf } from "./tree";

/** Longer than the pause that a search box usually waits for. */
const QUIET_MS = 350;
/** A page with a ticker on it never goes quiet. */
const LONGEST_RESTLESS_MS = 3_000;
const LONGEST_LOADING_MS = 15_000;

/** How the wait ended. `page_tools/moves.py` has the words for each. */
type Outcome = "settled" | "busy" | "leaving";
type View = Window & typeof globalThis;
type Track = (work: Promise<unknown>) => void;

/** Begin this before the action. */
export function settled(stop: AbortSignal): Promise<Outcome> {
  const over = new AbortController();
  const signal = AbortSignal.any([stop, over.signal]);
  const roots = [...rootsIn(document, (host) => !isMarkedPrivate(host))];
  return new Promise<Outcome>((resolve) => {
    const began = performance.now();
    let [changed, answered, loading] = [began, began, 0];
    const track: Track = (work) => {
      loading += 1;
      const done = () => {
        loading -= 1;
        changed = answered = performance.now();
      };
      work.then(done, done);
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
      if (root.nodeType === Node.DOCUMENT_NODE) watchLoading(windowOf(root), track, signal);
    }
    const timer = setInterval(() => {
      const now = performance.now();
      if (now - began > LONGEST_LOADING_MS) resolve(unfinished);
      else if (loading) return;
      else if (now - answered > LONGEST_RESTLESS_MS) resolve("busy");
      else if (now - changed > QUIET_MS && !roots.some(isMoving)) resolve("settled");
    }, 25);
    signal.addEventListener("abort", () => {
      clearInterval(timer);
      observer.disconnect();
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

  const watchedFetch: typeof fetch = (...given) => {
    const response = fetch.apply(view, given);
    if (!signal.aborted) track(response);
    return response;
  };
  function watchedSend(this: XMLHttpRequest, body?: XMLHttpRequestBodyInit | null) {
    if (!signal.aborted) track(event(this, "loadend"));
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
