// What must not leave the page. It is judged here, so that Python never holds any of it.

import { is, parentOf } from "./tree";

/** The agent's own elements are here so that it can never approve its own calls. */
const PRIVATE =
  "[data-agent-private], patchbridge-agent, patchbridge-agent-tool-inspector, " +
  "patchbridge-agent-call-trace";

const SECRET_AUTOCOMPLETE = /password|one-time-code|cc-(number|csc|exp)/i;
const SECRET_WORDS = new RegExp(
  [
    "pass ?(word|wort|wd|code|phrase)|mot de passe|contraseña|密码|口令|验证码|卡号|安全码",
    "\\b(pwd?|pin|t?otp|[2m]fa|cv[cv]2?|csc|secret|api ?key)\\b",
    "\\b(card|cc) ?(num|no\\b)|credit ?card|^\\W*card\\W*$",
    "(one ?time|verification|security|confirmation|auth\\w*|recovery|backup|sms|login) ?code",
  ].join("|"),
  "i",
);

/** A "show password" button changes a field's type, and nothing else need say what it holds. */
const knownSecrets = new WeakSet<Element>();

export const isMarkedPrivate = (element: Element) => is(element, PRIVATE);

export function isPrivate(element: Element | null): boolean {
  return element !== null && (isMarkedPrivate(element) || isPrivate(parentOf(element)));
}

export const isField = (element: Element) =>
  is(
    element,
    "input, textarea, select, [contenteditable]:not([contenteditable=false]), [role=textbox]",
  );

/** Whether a field with this caption holds a password, a card's number or a one-time code. */
export function holdsSecret(element: Element, caption: string): boolean {
  if (namesSecret(caption) || looksSecret(element as HTMLInputElement)) knownSecrets.add(element);
  return knownSecrets.has(element);
}

/** Whether its text is drawn as dots. */
export const isMasked = (style: CSSStyleDeclaration) =>
  /disc|circle|square/.test(style.getPropertyValue("-webkit-text-security"));

const namesSecret = (words: string) =>
  SECRET_WORDS.test(words.replace(/([a-z])([A-Z])/g, "$1 $2").replace(/[-_\s]+/g, " "));

function looksSecret(field: HTMLInputElement): boolean {
  const said = ["name", "id", "placeholder", "aria-label"].map((name) => field.getAttribute(name));
  return (
    field.type === "password" ||
    // A code is often typed into a row of boxes, one for each character.
    field.maxLength === 1 ||
    SECRET_AUTOCOMPLETE.test(field.getAttribute("autocomplete") ?? "") ||
    isMasked(getComputedStyle(field)) ||
    namesSecret(said.join(" "))
  );
}
