// Keeps a popup or a sidebar in the browser's top layer. There, nothing of the page covers it, and
// no ancestor's transform or overflow moves or clips it.

const floating = new Set<HTMLElement>();

/** Libraries mark a modal dialog itself, or else hide all that is around it from screen readers. */
const isUnderModal = (element: Element) =>
  element.closest("[aria-hidden=true]") ||
  [...document.querySelectorAll(":modal,[aria-modal=true]")].some(
    (modal) => modal.checkVisibility({ visibilityProperty: true }) && !modal.contains(element),
  );

export const floats = (element: Element) => element.matches('[mode="popup"],[mode="sidebar"]');

/** It leaves the layer for a page's modal dialog, and for a page that gives it a z-index. */
export function chooseLayer(element: HTMLElement): void {
  // Coming back now would put it over its own dialog.
  if (element.shadowRoot?.querySelector(":modal")) return;
  if (!(element.isConnected && floats(element))) {
    if (floating.delete(element)) element.popover = null;
    return;
  }
  floating.add(element);
  const ranked = getComputedStyle(element).getPropertyValue("--patchbridge-agent-z-index");
  element.popover = ranked ? null : "manual";
  if (!ranked) element.togglePopover(!isUnderModal(element));
}

/** Nothing announces a dialog, so this looks again after whatever tends to open or close one. */
export function watchForModals(): void {
  const look = () => setTimeout(() => floating.forEach(chooseLayer));
  new MutationObserver(look).observe(document, {
    attributeFilter: ["aria-modal", "aria-hidden", "open"],
    subtree: true,
  });
  for (const name of ["click", "keyup", "focusin", "animationend"]) {
    addEventListener(name, look, true);
  }
}
