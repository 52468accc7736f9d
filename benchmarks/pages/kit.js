// What every page measures with.

export const MODEL_URL = `${location.origin}/v1`;
export const MODEL = "scripted";
export const QUESTION = "Where is my order?";

const PATIENCE_MS = 30_000;

const frame = () => new Promise(requestAnimationFrame);

/** After a frame's callbacks, the next task comes when its layout and paint are done. */
const task = () => scheduler.postTask(() => {}, { priority: "user-blocking" });

/** Resolves once a frame in which `condition` holds has been painted. */
export async function until(condition) {
  const deadline = performance.now() + PATIENCE_MS;
  for (await frame(); !condition(); await frame()) {
    if (performance.now() > deadline) throw new Error(`This never held: ${condition}`);
  }
  await task();
}

export async function timed(work) {
  const begin = performance.mark("begin");
  await work();
  const end = performance.mark("end");
  // A trace has them already, and in the page they would look like a leak.
  performance.clearMarks();
  return end.startTime - begin.startTime;
}

export function check(condition, problem) {
  if (!condition) throw new Error(problem);
}

export const endsOnScreen = (element) =>
  until(() => element.getBoundingClientRect().bottom <= innerHeight + 1);

export const markersIn = (node) => node.textContent.replace(/\s/g, "").match(/m\d+x/g) ?? [];

/** Notes when each marker is first painted. It costs time, so no traced run uses it. */
export function watchMarkers(root) {
  const stale = new Set(markersIn(root));
  const paintedAt = {};
  let waiting = false;
  const look = async () => {
    if (waiting) return;
    waiting = true;
    await frame();
    waiting = false;
    const fresh = markersIn(root).filter((marker) => !stale.has(marker));
    await task();
    for (const marker of fresh) paintedAt[marker] ??= performance.timeOrigin + performance.now();
  };
  new MutationObserver(look).observe(root, { subtree: true, childList: true, characterData: true });
  window.paintedAt = paintedAt;
}
