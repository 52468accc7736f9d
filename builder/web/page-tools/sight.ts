// Whether a person can see an element, and reach it.

import type { Names } from "./names";
import { contains, is, parentOf, windowOf } from "./tree";

/** Drawn, but in a way that shows nothing: the tricks that keep text for screen readers only. */
export function isInvisible(element: Element, style: CSSStyleDeclaration): boolean {
  if (style.opacity === "0") return true;
  const lifted = /absolute|fixed/.test(style.position);
  if (!lifted && style.overflow === "visible") return false;
  const { width, height, right, bottom } = element.getBoundingClientRect();
  if ((width <= 1 || height <= 1) && style.overflow !== "visible") return true;
  if (!lifted) return false;
  if (/^rect\((\dpx,? ?){4}\)$/.test(style.clip) || style.clipPath === "inset(50%)") return true;
  if (width === 0 && style.transform.startsWith("matrix(0, 0,")) return true;
  if (right > 0 && bottom > 0) return false;
  // What has only been scrolled past is not off the page.
  let [x, y] = [right, bottom];
  for (let outer = element.parentElement; outer; outer = outer.parentElement) {
    x += outer.scrollLeft;
    y += outer.scrollTop;
  }
  return width * height > 0 && (x <= 0 || y <= 0);
}

export function isSeen(element: Element): boolean {
  if (!element.checkVisibility({ visibilityProperty: true })) return false;
  for (let outer: Element | null = element; outer; outer = parentOf(outer)) {
    const isRoot = outer.localName === "body" || outer.localName === "html";
    if (!isRoot && isInvisible(outer, getComputedStyle(outer))) return false;
  }
  return true;
}

/** What a person aims at. A styled checkbox is an invisible one with a visible label or box. */
export function surfaceOf(element: Element, names: Names): Element | undefined {
  if (isSeen(element)) return element;
  // One that is hidden from screen readers too only mirrors another control, for its form.
  const styled = "input:is([type=checkbox], [type=radio], [type=range]):not([aria-hidden=true])";
  if (!is(element, styled)) return undefined;
  const box = element.checkVisibility({ visibilityProperty: true }) && element.parentElement;
  return (
    [...names.labelsOf(element), box || null].find((each) => each && isSeen(each)) ?? undefined
  );
}

export function bringIntoView(element: Element): void {
  element.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
}

/** What lies on top of an element, in its own document or over one of its frames. */
export function coverOf(surface: Element, friends: Element[]): Element | null {
  const covering = () => {
    const boxes = [...surface.getClientRects()];
    const covers = boxes.map((box) => coverAt(surface, friends, ...centreOf(box, surface)));
    return covers.includes(null) ? null : (covers[0] ?? surface.ownerDocument.body);
  };
  bringIntoView(surface);
  if (!covering()) return null;
  // At the edge of the window, it may only be under a sticky header.
  surface.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
  return covering();
}

/** Of the part of the box that is in its window. */
export function centreOf({ left, right, top, bottom }: DOMRect, owner: Element): [number, number] {
  const { innerWidth, innerHeight } = windowOf(owner);
  return [
    (Math.max(left, 0) + Math.min(right, innerWidth)) / 2,
    (Math.max(top, 0) + Math.min(bottom, innerHeight)) / 2,
  ];
}

function coverAt(surface: Element, friends: Element[], x: number, y: number): Element | null {
  const owner = surface.ownerDocument;
  // The visitor can move the chat out of the way, so it covers nothing.
  const top = (surface.getRootNode() as Document)
    .elementsFromPoint(x, y)
    .find((each) => each.localName !== "patchbridge-agent");
  if (!top || ![surface, ...friends].some((each) => contains(each, top))) {
    return owner.querySelector("dialog:modal") ?? top ?? owner.body;
  }
  const frame = owner === document ? null : windowOf(surface).frameElement;
  if (!frame) return null;
  const { left, top: above } = frame.getBoundingClientRect();
  return coverAt(frame, [], left + frame.clientLeft + x, above + frame.clientTop + y);
}
