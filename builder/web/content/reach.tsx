// Keeps the card of a page action usable, whatever that action's page is doing.

import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";

/** A page closes its menus when the focus leaves them, or on a click elsewhere. */
const keepFromPage = (event: Event) => {
  event.stopPropagation();
  if (event.type === "mousedown") event.preventDefault();
};
const UNNOTICED = Object.fromEntries(
  ["PointerDown", "PointerUp", "MouseDown", "MouseUp", "Click"].map((name) => [
    `on${name}`,
    keepFromPage,
  ]),
);

function isReachable(place: Element): boolean {
  const { x, y, width, height } = (place.querySelector("button") ?? place).getBoundingClientRect();
  const root = place.getRootNode() as ShadowRoot;
  return place.contains(root.elementFromPoint(x + width / 2, y + height / 2));
}

/**
 * Showing the target may have scrolled the chat away, and a page's modal dialog disables all but
 * another one. The card then floats, until it is answered or dismissed with Escape.
 */
export function WithinReach({ children }: { children: ComponentChildren }) {
  const place = useRef<HTMLDivElement & HTMLDialogElement>(null);
  const [floats, setFloats] = useState(false);
  useLayoutEffect(() => {
    const card = place.current as Element;
    // A frame later, when the rest of the widget has made room for it.
    const frame = requestAnimationFrame(() =>
      setFloats(card.checkVisibility() && !isReachable(card)),
    );
    return () => cancelAnimationFrame(frame);
  }, []);
  useLayoutEffect(() => {
    if (!floats) return;
    place.current?.showModal();
    // Not on Approve, which a key that was meant for the page would press.
    place.current?.focus();
  }, [floats]);
  return floats ? (
    <dialog ref={place} tabindex={-1} onCancel={() => setFloats(false)} {...UNNOTICED}>
      {children}
    </dialog>
  ) : (
    <div ref={place} {...UNNOTICED}>
      {children}
    </div>
  );
}
