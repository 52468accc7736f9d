// Accessible names, with nothing private in them.

import { computeAccessibleName } from "dom-accessibility-api";
import { isField, isMasked, isPrivate } from "./privacy";
import { someInside } from "./tree";

const HIDDEN = { getPropertyValue: () => "none" } as unknown as CSSStyleDeclaration;
/** A name includes the values of fields in its label, and only a field's own line may give those. */
const isWithheld = (element: Element) =>
  isPrivate(element) || isField(element) || isMasked(getComputedStyle(element));

/** Good for as long as the page does not change. */
export class Names {
  readonly #labels = new Map<Node, Map<Element | null, HTMLLabelElement[]>>();

  /** The DOM's own `labels` searches the whole document for each control. */
  labelsOf(element: Element): HTMLLabelElement[] {
    const root = element.getRootNode() as Document;
    let byControl = this.#labels.get(root);
    if (!byControl) {
      byControl = Map.groupBy(root.querySelectorAll("label"), (label) => label.control);
      this.#labels.set(root, byControl);
    }
    return byControl.get(element) ?? [];
  }

  of(element: Element): string {
    const labels =
      element.localName !== "form" && "labels" in element ? this.labelsOf(element) : null;
    if ([element, ...(labels ?? [])].some(refersToWithheld)) return element.ariaLabel ?? "";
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
}

/** The library reads an SVG's title, and what `aria-labelledby` points to, even if that is hidden. */
function refersToWithheld(element: Element): boolean {
  const refers = (part: Element) =>
    (part.localName === "title" && isPrivate(part)) ||
    (part.getAttribute("aria-labelledby")?.split(/\s+/) ?? [])
      .map((id) => (part.getRootNode() as Document).getElementById(id))
      .some((label) => label && isWithheld(label));
  return refers(element) || someInside(element, refers);
}
