// The numbers by which the model names elements.

import { setItem, unlessBlocked } from "../common/storage";

// Numbers go on from the tab's last page, so one from there never names something here.
const LAST_REF = "pywidget:tab-v1:last-ref";

let last = Number(unlessBlocked(() => sessionStorage.getItem(LAST_REF))) || 0;
const numbers = new WeakMap<Element, number>();
const elements = new Map<number, WeakRef<Element>>();
const collected = new FinalizationRegistry((ref: number) => elements.delete(ref));

const keepLast = () => {
  last = Math.max(last, Number(unlessBlocked(() => sessionStorage.getItem(LAST_REF))) || 0);
  unlessBlocked(() => setItem(sessionStorage, LAST_REF, String(last)));
};
addEventListener("pagehide", keepLast);
addEventListener("pageshow", keepLast);

export function refOf(element: Element): number {
  let ref = numbers.get(element);
  if (ref === undefined) {
    ref = ++last;
    numbers.set(element, ref);
    elements.set(ref, new WeakRef(element));
    collected.register(element, ref);
  }
  return ref;
}

export function elementOf(ref: number): HTMLElement | undefined {
  const element = elements.get(ref)?.deref();
  // What was in a frame stays connected to its old document after the frame has moved on.
  return element?.isConnected && element.ownerDocument.defaultView
    ? (element as HTMLElement)
    : undefined;
}
