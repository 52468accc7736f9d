// Keeps the focus where the visitor works.

import { hasOpenPopup, PHONE } from "./reach";

/** In the order of Tab, with what the page has put in the slots. */
function tabStops(panel: Element): HTMLElement[] {
  const withSlotted = (element: Element) =>
    element instanceof HTMLSlotElement
      ? element.assignedElements().flatMap((each) => [each, ...each.querySelectorAll("*")])
      : [element];
  return ([...panel.querySelectorAll("*")].flatMap(withSlotted) as HTMLElement[]).filter(
    (each) =>
      each.tabIndex >= 0 &&
      !each.matches(":disabled, [inert] *, a:not([href])") &&
      each.checkVisibility({ visibilityProperty: true }),
  );
}

/** A panel that fills the screen hides the page, so Tab goes round in it. */
export function keepTabInside(panel: HTMLElement, signal: AbortSignal): void {
  const root = panel.getRootNode() as ShadowRoot;
  const phone = matchMedia(PHONE);
  const mark = () => {
    panel.ariaModal = phone.matches ? "true" : null;
  };
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key !== "Tab" || !phone.matches || root.querySelector(":modal")) return;
    const path = event.composedPath();
    const inside = path.includes(panel);
    // A dialog of the page lies over the panel, and Tab is for that.
    if (!(inside || root.host.matches(":popover-open")) && hasOpenPopup()) return;
    const stops = event.shiftKey ? tabStops(panel).reverse() : tabStops(panel);
    if (!stops.length || (inside && !path.includes(stops.at(-1) as Element))) return;
    event.preventDefault();
    stops[0]?.focus();
  };
  mark();
  phone.addEventListener("change", mark, { signal });
  addEventListener("keydown", onKeyDown, { capture: true, signal });
  signal.addEventListener("abort", () => panel.removeAttribute("aria-modal"));
}

/** A control that goes while it has the focus, as Try again does, would drop it on the page. */
export function catchDroppedFocus(root: ShadowRoot, signal: AbortSignal): void {
  let last = root.activeElement;
  let byTouch = false;
  const options = { capture: true, signal };
  const onFocus = ({ target }: Event) => {
    // A dialog gives the focus back by itself.
    last = (target as Element).closest("dialog") ? null : (target as Element);
  };
  const onPress = (event: PointerEvent) => {
    byTouch = event.pointerType === "touch";
    if (!event.composedPath().includes(root)) last = null;
  };
  const changes = new MutationObserver(() => {
    if (!last || last.isConnected) return;
    last = null;
    if (document.activeElement !== document.body) return;
    // After a tap, the composer would bring up a keyboard over the answer.
    const part = byTouch ? "messages" : "input";
    root.querySelector<HTMLElement>(`[part="${part}"]`)?.focus({ preventScroll: true });
  });
  root.addEventListener("focusin", onFocus, options);
  addEventListener("pointerdown", onPress, options);
  changes.observe(root, { childList: true, subtree: true });
  signal.addEventListener("abort", () => changes.disconnect());
}
