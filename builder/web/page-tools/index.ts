// The page's side of the page tools: a bundle of its own, which `PageToolProvider` loads.
// It looks and acts when Python says so, and `pywidget/tools/page` decides when that is.

import type { ExecutableTool, ToolDefinition } from "../api/types";
import { type Bridge, ROOT, type Service } from "../common/bridge";
import { bringIntoView } from "./aiming";
import { takeDialogs } from "./dialogs";
import { accepts, choose, click, dismiss, leave, press, scroll, slide, type } from "./gestures";
import { asAction, keepNote, takeLastDialogs } from "./handover";
import { listState, scrollOptions } from "./lists";
import { isPrivate, secretFields } from "./privacy";
import { elementOf } from "./refs";
import { settled, type Wait } from "./settling";
import { Sight } from "./sight";
import { type Line, Survey } from "./survey";
import { highlight, inspect, unchanged } from "./targets";

/** A walk yields the main thread this often. */
const SLICE_MS = 12;

const navigate = (_: Element, url: string) => location.assign(url);
/** These change no value, so they may run on an element that has changed since it was inspected. */
const AFTERWARDS = { leave, dismiss, scrollOptions, wait() {} };
const SETTING = { click, type, choose, slide, press };
const GESTURES = { ...SETTING, ...AFTERWARDS, scroll, navigate, reveal: bringIntoView };
type Gesture = keyof typeof GESTURES;

/** Roughly how many characters a part takes up in the outline. */
const lengthOf = (part: Line[number]) =>
  typeof part === "string"
    ? part.trim().length
    : part && typeof part === "object"
      ? part.role.length + part.name.length + 4
      : 1;

/** In batches, so that Python can stop asking once it has enough. The last one says so. */
function* batchesOf(ref: number | null, enough: number, inPlace: boolean) {
  const root = ref === null ? document.body : elementOf(ref);
  const sight = new Sight();
  const readable = root && !isPrivate(root) && (ref === null || sight.sees(root));
  const page = {
    url: location.href,
    title: readable ? document.title : "",
    found: Boolean(readable),
  };
  let [lines, size, began]: [Line[], number, number] = [[], 0, performance.now()];
  const walk = inPlace ? "linesUpTo" : "lines";
  for (const line of readable ? new Survey(sight)[walk](root) : []) {
    lines.push(line);
    for (const part of line) size += lengthOf(part);
    if (size < enough && performance.now() - began < SLICE_MS) continue;
    yield { ...page, lines, last: false, full: size >= enough };
    sight.forget();
    [lines, size, began] = [[], 0, performance.now()];
  }
  yield { ...page, lines, last: true, full: true };
}

/** Where Python is sure to want more, the page walks on while Python reads the last batch. */
async function* survey(ref: number | null, enough: number, inPlace: boolean) {
  const batches = batchesOf(ref, enough, inPlace);
  const next = async () => batches.next().value;
  for (let batch = await next(); batch; ) {
    let ahead: ReturnType<typeof next> | undefined;
    const walkOn = () => {
      ahead = next();
      ahead.catch(() => {});
    };
    const timer = batch.full ? undefined : setTimeout(walkOn);
    try {
      yield batch;
    } finally {
      clearTimeout(timer);
    }
    batch = await (ahead ?? next());
  }
}

/** `run` fires as soon as the visitor stops the turn, which Python hears of a little later. */
function service(run: AbortSignal): Service {
  return {
    survey,
    inspect,
    listState,
    accepts,
    keepNote,
    keepSecret(refs: number[]) {
      for (const field of refs.map(elementOf)) if (field) secretFields.add(field);
    },
    /** The page that an action has loaded may move on by itself, and that is the action's too. */
    arrive: (call: AbortSignal) =>
      asAction(async () => {
        const earlier = takeLastDialogs();
        await settled(call, "full");
        return [...earlier, ...takeDialogs()];
      }),
    resolve: (url: string) => URL.parse(url, document.baseURI)?.href ?? null,
    highlight: (refs: number[], call: AbortSignal) =>
      new Promise(() => highlight(refs, AbortSignal.any([call, run]))),
    act(name: Gesture, ref: number | null, given: never, wait: Wait, call: AbortSignal) {
      run.throwIfAborted();
      const find = name in AFTERWARDS ? elementOf : unchanged;
      const element = ref === null ? document.documentElement : find(ref);
      if (!element) return null;
      return asAction(async () => {
        takeDialogs();
        const settling = settled(call, wait);
        const value = await GESTURES[name](element, given, AbortSignal.any([call, run]));
        return { value, page: await settling, dialogs: takeDialogs() };
      });
    },
  };
}

const opened = new WeakMap<Bridge, Promise<ToolDefinition[]>>();

function open(bridge: Bridge): Promise<ToolDefinition[]> {
  const { ref, release } = bridge.lend(service(bridge.closed));
  const definitions = bridge.call<ToolDefinition[]>(ROOT, "openPageTools", [ref]);
  definitions.catch(() => {
    release();
    opened.delete(bridge);
  });
  opened.set(bridge, definitions);
  return definitions;
}

/** `connect` gives the bridge to the agent's worker, which may have been replaced. */
export async function loadTools(connect: () => Bridge): Promise<ExecutableTool[]> {
  const ready = (bridge: Bridge) => opened.get(bridge) ?? open(bridge);
  return (await ready(connect())).map((definition) => ({
    definition,
    async invoke(args, context, signal = new AbortController().signal) {
      const bridge = connect();
      await ready(bridge);
      const { ref, release } = bridge.lend(service(signal));
      const given = [ref, definition.name, args, context];
      return bridge.call<never>(ROOT, "usePageTool", given, signal).finally(release);
    },
  }));
}
