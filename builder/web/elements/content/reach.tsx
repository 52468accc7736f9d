// Keeps the card of a page action usable, whatever that action's page is doing.

import type { ComponentChildren, JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";

/** Where an open popup or sidebar fills the screen, as in `frame/modes.css`. */
export const PHONE = "(width <= 480px)";

/** A page closes its menus when the focus leaves them, or on a click elsewhere. */
const keepFromPage = (event: Event) => {
  event.stopPropagation();
  if (event.type === "mousedown") event.preventDefault();
};
const unnoticed = (...names: string[]) =>
  Object.fromEntries(names.map((name) => [`on${name}`, keepFromPage]));
const CLICKS = unnoticed("PointerDown", "PointerUp", "MouseDown", "MouseUp", "Click");
/** A page's menu or dialog would take Tab and Escape for its own. */
const KEYS = unnoticed("KeyDown", "KeyUp", "FocusIn");

/** Whether the visitor answered the last card without a pointer. */
let byKeyboard = false;
const noteAnswer = (event: MouseEvent) => {
  byKeyboard = event.detail === 0;
};

/** A page's dialog or menu hides all else from screen readers. */
export const hiddenAround = (part: Element) =>
  (part.getRootNode() as ShadowRoot).host.closest("[aria-hidden=true]");

export const hasOpenPopup = () =>
  [...document.querySelectorAll("dialog, [role$=dialog], [role=menu], [role=listbox]")].some(
    (each) => each.checkVisibility(),
  );

/** Whether the card can stay in the chat. */
function suits(place: Element): boolean {
  const { x, y, width, height } = (place.querySelector("button") ?? place).getBoundingClientRect();
  const root = place.getRootNode() as ShadowRoot;
  // On a phone, the chat would hide the highlighted control.
  if (matchMedia(PHONE).matches && place.closest("[role=dialog]")) return false;
  if (hiddenAround(place)) return false;
  // The last action took the focus, perhaps into a menu or a dialog that will not give it back.
  if (byKeyboard && !root.activeElement) return false;
  // Every step has to be in view.
  const top = place.getBoundingClientRect().top + 20;
  if (!place.contains(root.elementFromPoint(x + width / 2, top))) return false;
  return place.contains(root.elementFromPoint(x + width / 2, y + height / 2));
}

/**
 * Showing the target may have scrolled the chat away, and a page's modal dialog disables all but
 * another one. The card then floats, until it is answered or dismissed with Escape.
 */
export function WithinReach({ children }: { children: ComponentChildren }) {
  const place = useRef<HTMLDivElement>(null);
  const [floats, setFloats] = useState(false);
  useLayoutEffect(() => {
    const card = place.current as Element;
    // A frame later, when the rest of the widget has made room for it.
    const frame = requestAnimationFrame(() => setFloats(card.checkVisibility() && !suits(card)));
    return () => cancelAnimationFrame(frame);
  }, []);
  return floats ? (
    <Floating onDismiss={() => setFloats(false)} onClickCapture={noteAnswer}>
      {children}
    </Floating>
  ) : (
    <div ref={place} {...CLICKS} onClickCapture={noteAnswer}>
      {children}
    </div>
  );
}

type FloatingProps = JSX.IntrinsicElements["dialog"] & { onDismiss(): void };

/** Modal, since nothing else lies over every dialog of a page and is safe from its focus trap. */
export function Floating({ onDismiss, ...given }: FloatingProps) {
  const own = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const dialog = own.current as HTMLDialogElement;
    dialog.showModal();
    // Not on Approve, which a key that was meant for the page would press.
    (dialog.querySelector<HTMLElement>("[autofocus]") ?? dialog).focus();
    dialog.scrollTop = 0;
    const hidden = hiddenAround(dialog);
    hidden?.removeAttribute("aria-hidden");
    return () => {
      // The page's dialog may have closed meanwhile, and would not take the mark off again.
      if (hidden && hasOpenPopup()) hidden.ariaHidden = "true";
      // This gives the focus back to where it was.
      dialog.close();
    };
  }, []);
  return <dialog {...given} ref={own} tabindex={-1} onCancel={onDismiss} {...CLICKS} {...KEYS} />;
}
