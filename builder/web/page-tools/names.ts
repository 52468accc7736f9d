// Accessible names, with nothing private in them, and no hidden words beside those that show.

import { computeAccessibleName } from "dom-accessibility-api";
import { isField, isMasked, isPrivate } from "./privacy";
import type { Sight } from "./sight";
import { childrenOf, is, someInside } from "./tree";

const HIDDEN = { getPropertyValue: () => "none" } as unknown as CSSStyleDeclaration;
/** A name includes the values of fields in its label, and only a field's own line may give those. */
const isWithheld = (element: Element) =>
  isPrivate(element) || isField(element) || isMasked(getComputedStyle(element));

const NAMED_BY_ITS_TEXT = ":is(a, button):not([aria-label], [aria-labelledby], [role], [id])";

export function nameOf(element: Element, sight: Sight): string {
  // Most links and buttons are like this, and the library takes ten times as long over them.
  if (!element.firstElementChild && is(element, NAMED_BY_ITS_TEXT) && !element.closest("label")) {
    const text = element.textContent.trim();
    if (text && !isMasked(sight.lookOf(element).style) && !sight.isObscured(element)) return text;
  }
  const labels =
    element.localName !== "form" && "labels" in element ? sight.labelsOf(element) : null;
  if ([element, ...(labels ?? [])].some(refersToWithheld)) return element.ariaLabel ?? "";
  const name = accessibleName(element, labels);
  if (!name || name === element.ariaLabel) return name;
  const words: Words = { shown: "", hidden: [], obscured: false };
  for (const source of [...labelledBy(element), ...(labels ?? [])]) gather(source, sight, words);
  if (!words.shown.trim() && !isField(element) && !is(element, HOLDS_MORE))
    gather(element, sight, words);
  // Where no word shows, the hidden ones say what an icon does.
  const mixed =
    /[\p{L}\p{N}]/u.test(words.shown) && words.hidden.some((each) => name.includes(each));
  if (mixed || words.obscured) return words.shown.trim();
  const raised = words.shown.match(/\d+\^\d+/g) ?? [];
  return raised.reduce((said, each) => said.replace(each.replace("^", ""), each), name);
}

const HOLDS_MORE =
  "dialog, form, main, nav, table, [role$=dialog], [role$=grid], [role=combobox], [role=listbox]";

interface Words {
  shown: string;
  hidden: string[];
  obscured: boolean;
}

/** Unless they are kept apart, the raised cents of $12.99 make it $1299. */
export const isRaisedAfter = (text: string, element: Element) =>
  element.localName === "sup" && /\d/.test(text.slice(-1)) && /^\d/.test(element.textContent);

function gather(element: Element, sight: Sight, words: Words): void {
  const gap = sight.lookOf(element).display === "inline" ? "" : " ";
  words.shown += gap;
  if (isRaisedAfter(words.shown, element)) words.shown += "^";
  for (const child of childrenOf(element)) {
    if (child.nodeType === Node.TEXT_NODE) {
      const { data } = child as Text;
      const shown = sight.textOf(child as Text, element);
      words.shown += shown;
      if (shown === data) continue;
      words.hidden.push(data.trim().split(/\s/, 1)[0] ?? "");
      words.obscured ||= sight.isObscured(element);
    } else if (child.nodeType === Node.ELEMENT_NODE && !isWithheld(child as Element)) {
      gather(child as Element, sight, words);
    }
  }
  words.shown += gap;
}

const labelledBy = (element: Element) =>
  (element.getAttribute("aria-labelledby")?.split(/\s+/) ?? []).flatMap(
    (id) => (element.getRootNode() as Document).getElementById(id) ?? [],
  );

function accessibleName(element: Element, labels: Element[] | null): string {
  if (labels) Object.defineProperty(element, "labels", { value: labels, configurable: true });
  try {
    return computeAccessibleName(element, {
      getComputedStyle: (part) =>
        part !== element && isWithheld(part) ? HIDDEN : getComputedStyle(part),
      // These hold the glyphs of icon fonts far more often than words.
      computedStyleSupportsPseudoElements: false,
    });
  } finally {
    if (labels) Reflect.deleteProperty(element, "labels");
  }
}

/** The library reads an SVG's title, and what `aria-labelledby` points to, even if that is hidden. */
function refersToWithheld(element: Element): boolean {
  const refers = (part: Element) =>
    (part.localName === "title" && isPrivate(part)) || labelledBy(part).some(isWithheld);
  return refers(element) || someInside(element, refers);
}
