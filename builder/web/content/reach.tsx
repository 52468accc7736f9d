// Keeps the card of a page action usable, whatever that action's page is doing.

import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";

/** A page closes its menus when the focus leaves them, or on a click elsewhere. */
const keepFromPage = (event: Event) => {
  event.stopPropagation();
  if (event.type === "mousedown") event.preventDefault();
};
const unnoticed = (...names: string[]) =>
  Object.fromEntries(names.map((name) => [`on${name}`, keepFromPage]));
const CLICKS = unnoticed("PointerDown", "PointerUp", "MouseDown", "MouseUp", "Click");
/** A page's menu or dialog would take Tab and Escape for its own. */
const KEYS = unnoticed("KeyDown", "KeyUp");

/** Whether the visitor answered the last card without a pointer. */
let byKeyboard = false;
const noteAnswer = (event: MouseEvent) => {
  byKeyboard = event.detail === 0;
};

/** Whether the card can stay in the chat. */
function suits(place: Element): boolean {
  const { x, y, width, height } = (place.querySelector("button") ?? place).getBoundingClientRect();
  const root = place.getRootNode() as ShadowRoot;
  // On a phone, the chat would hide the highlighted control.
  if (matchMedia("(width <= 480px)").matches && place.closest("[role=dialog]")) return false;
  // The last action took the focus, perhaps into a menu or a dialog that will not give it back.
  if (byKeyboard && !root.activeElement) return false;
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
    const frame = requestAnimationFrame(() => setFloats(card.checkVisibility() && !suits(card)));
    return () => cancelAnimationFrame(frame);
  }, []);
  useLayoutEffect(() => {
    if (!floats) return;
    place.current?.showModal();
    // Not on Approve, which a key that was meant for the page would press.
    place.current?.focus();
  }, [floats]);
  const given = { ...CLICKS, onClickCapture: noteAnswer };
  return floats ? (
    <dialog ref={place} tabindex={-1} onCancel={() => setFloats(false)} {...given} {...KEYS}>
      {children}
    </dialog>
  ) : (
    <div ref={place} {...given}>
      {children}
    </div>
  );
}
