// What the page itself keeps from view. `tools/page/secret_fields.py` decides what else is secret.

import { is, parentOf } from "./tree";

/** The agent's own elements are here so that it can never approve its own calls. */
const PRIVATE =
  "[data-agent-private], patchbridge-agent, patchbridge-agent-tool-inspector, " +
  "patchbridge-agent-call-trace";

/** A "show password" button changes a field's type, and nothing else need say what it holds. */
export const secretFields = new WeakSet<Element>();

export const isMarkedPrivate = (element: Element) => is(element, PRIVATE);

export function isPrivate(element: Element | null): boolean {
  return element !== null && (isMarkedPrivate(element) || isPrivate(parentOf(element)));
}

export const isField = (element: Element) =>
  is(
    element,
    "input, textarea, select, [contenteditable]:not([contenteditable=false]), [role=textbox]",
  );

/** Whether its text is drawn as dots. */
export const isMasked = (style: CSSStyleDeclaration) =>
  /disc|circle|square/.test(style.getPropertyValue("-webkit-text-security"));

/** Whether a field shows dots, once did, or has been found secret. Its value stays in the page. */
export function holdsSecret(field: Element): boolean {
  const dotted =
    (field as HTMLInputElement).type === "password" || isMasked(getComputedStyle(field));
  if (dotted) secretFields.add(field);
  return secretFields.has(field);
}
