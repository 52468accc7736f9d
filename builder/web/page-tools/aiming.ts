// Brings an element under the pointer, and finds what is in the way.

import { contains, windowOf } from "./tree";

export function bringIntoView(element: Element): void {
  element.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
}

/** What lies on top of an element, in its own document or over one of its frames. */
export function coverOf(surface: Element, ownParts: Element[]): Element | null {
  const covering = () => {
    const boxes = [...surface.getClientRects()];
    const covers = boxes.map((box) => coverAt(surface, ownParts, ...centreOf(box, surface)));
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

function coverAt(surface: Element, ownParts: Element[], x: number, y: number): Element | null {
  const owner = surface.ownerDocument;
  // The visitor can move the chat out of the way, so it covers nothing.
  const top = (surface.getRootNode() as Document)
    .elementsFromPoint(x, y)
    .find((each) => each.localName !== "patchbridge-agent");
  if (!top || ![surface, ...ownParts].some((each) => contains(each, top))) {
    return owner.querySelector("dialog:modal") ?? top ?? owner.body;
  }
  const frame = owner === document ? null : windowOf(surface).frameElement;
  if (!frame) return null;
  const { left, top: above } = frame.getBoundingClientRect();
  return coverAt(frame, [], left + frame.clientLeft + x, above + frame.clientTop + y);
}
