// An element that is about to be acted on: what stands in the way, and whether it stays the same.

import { bringIntoView, coverOf } from "./aiming";
import { isDisabled, optionsOf, roleOf, takesText } from "./controls";
import { casingOf, shownIn } from "./lists";
import { nameOf } from "./names";
import { isField, isPrivate } from "./privacy";
import { groupOf, ROW, recordFacts } from "./records";
import { elementOf, refOf } from "./refs";
import { Sight } from "./sight";

const SUGGESTING = "[role=combobox], [aria-autocomplete], [type=search], [autocomplete=off]";
const HIGHLIGHT = {
  outline: "3px solid #e8590c",
  // Inside, since a menu or a dialog clips what is outside its items.
  outlineOffset: "-3px",
  boxShadow: "0 0 0 6px rgb(232 89 12 / 0.25)",
};

/** How each inspected element looked. It may hold private text, so it stays in the page. */
const inspected = new WeakMap<Element, string>();

/** Where a click on it, or Enter in it, would take the visitor. */
function destinationOf(element: Element): string | null {
  const link = element.closest<HTMLAnchorElement>("a[href]");
  if (link) return String(link.href);
  const { form, formAction } = element as HTMLButtonElement;
  if (!form) return null;
  if (element.hasAttribute("formaction")) return formAction;
  // A field that is named "action" hides the form's own property.
  return URL.parse(form.getAttribute("action") ?? "", form.baseURI)?.href ?? null;
}

const appearance = (element: Element) =>
  JSON.stringify([
    nameOf(element, new Sight()),
    (element as HTMLInputElement).checked,
    destinationOf(element),
    (element.closest(ROW) ?? element).textContent,
  ]);

function aimedAt(element: Element, sight: Sight): Element | undefined {
  const surface = sight.surfaceOf(element);
  const casing = casingOf(element, sight);
  return surface && casing !== element ? casing : surface;
}

/** A button that takes the pointer only once it shows lets it through to the row that shows it. */
function hoveredRow(button: Element, sight: Sight): Element[] {
  let look = sight.lookOf(button).parent;
  while (look && (look.awaitsHover || look.style.pointerEvents === "none")) look = look.parent;
  const row = button.closest(ROW) ?? look?.element;
  return row && row.localName !== "body" ? [row] : [];
}

/** `tools/page/targets.py` describes the answer. With `toOperate`, it scrolls to the element. */
export function inspect(ref: number, toOperate: boolean) {
  const element = elementOf(ref);
  if (!element || isPrivate(element)) return { obstacle: "gone" };
  const sight = new Sight();
  const surface = aimedAt(element, sight);
  if (!surface) return { obstacle: "hidden" };
  if (toOperate && isDisabled(element)) return { obstacle: "disabled" };
  const { awaitsHover, style } = sight.lookOf(surface);
  const letsPointerThrough = awaitsHover && style.pointerEvents === "none";
  const ownParts = [
    element,
    ...sight.labelsOf(element),
    ...(letsPointerThrough ? hoveredRow(surface, sight) : []),
  ];
  const cover = toOperate && coverOf(surface, ownParts);
  sight.forget();
  if (cover) {
    return { obstacle: "covered", cover: isPrivate(cover) || isField(cover) ? null : refOf(cover) };
  }
  inspected.set(element, appearance(element));
  const { type, maxLength, checked, indeterminate } = element as HTMLInputElement;
  const native = element.localName === "select";
  return {
    name: nameOf(element, sight),
    group: groupOf(element, sight),
    ...recordFacts(element, sight),
    checked:
      indeterminate || element.ariaChecked === "mixed"
        ? null
        : checked === true || element.ariaChecked === "true",
    shown: roleOf(element) === "combobox" && !native ? shownIn(element, sight) : [],
    suggests: element.matches(SUGGESTING),
    inCell: element.closest("[role=gridcell]") !== null,
    searches: element.closest("[type=search]:not([role]), [role=search], search") !== null,
    destination: destinationOf(element),
    isLink: element.closest("a[href]") !== null,
    opens: element.closest("a[href][download]")
      ? "download"
      : element.closest("a[href][target=_blank]") && "tab",
    holds: native ? "options" : takesText(element) ? "text" : null,
    inputType: element.localName === "input" ? type : null,
    maxLength: maxLength >= 0 ? maxLength : null,
    options: native ? optionsOf(element).map((option) => option.label) : [],
  };
}

/** The element, if it is as it was last inspected. Act on it in the same task. */
export function unchanged(ref: number): HTMLElement | undefined {
  const element = elementOf(ref);
  return element && inspected.get(element) === appearance(element) ? element : undefined;
}

/** An animation changes nothing in the page's DOM, and no content security policy forbids it. */
export function highlight(refs: number[], signal: AbortSignal): void {
  for (const element of refs.map(elementOf).toReversed()) {
    const surface = element && aimedAt(element, new Sight());
    if (!surface) continue;
    if (refs.length > 1) bringIntoView(surface);
    // On a phone, the card lies across the bottom of the page.
    if (innerWidth <= 480) surface.scrollIntoView({ block: "center", behavior: "instant" });
    const animation = surface.animate([HIGHLIGHT, HIGHLIGHT], { fill: "forwards" });
    signal.addEventListener("abort", () => animation.cancel());
  }
}
