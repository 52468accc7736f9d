// The facts about an element that the model can name. `page_tools/survey.py` describes them.

import { getRole } from "dom-accessibility-api";
import type { Names } from "./names";
import { holdsSecret, isPrivate, namesSecret } from "./privacy";
import { refOf } from "./refs";

export interface Control {
  ref: number;
  role: string;
  name: string;
  states: string[];
  value?: string;
  options?: string[];
}

const words = (text: string) => new Set(text.split(" "));

export const CONTROL_ROLES = words(
  "button checkbox combobox link listbox menuitem menuitemcheckbox menuitemradio option radio " +
    "searchbox slider spinbutton switch tab textbox treeitem",
);
export const AREA_ROLES = words("alertdialog dialog form grid main navigation table treegrid");
export const FIELDS = "input, select, textarea";
const NOT_TYPED_IN = words("button checkbox file image radio reset submit");
const ARIA_STATES = ["checked", "selected", "pressed", "expanded", "required", "readonly"];

export function roleOf(element: Element): string | null {
  const role = getRole(element);
  if (role) return role;
  // ARIA has no role for these.
  if (element.localName === "input") {
    const { type } = element as HTMLInputElement;
    return type === "password" ? "textbox" : type;
  }
  const editable = element.hasAttribute("contenteditable");
  return editable && (element as HTMLElement).isContentEditable ? "textbox" : null;
}

export const isDisabled = (element: Element) =>
  element.matches(":disabled") || element.closest("[aria-disabled=true], [inert]") !== null;

export const takesText = (element: Element) =>
  element.localName === "input"
    ? !NOT_TYPED_IN.has((element as HTMLInputElement).type)
    : element.localName === "textarea" || (element as HTMLElement).isContentEditable;

export const optionsOf = (select: Element) =>
  [...(select as HTMLSelectElement).options].filter(
    (option) => !option.matches(":disabled, [hidden]") && !isPrivate(option),
  );

/** `textOf` gives what a person sees inside an element. */
export function describe(
  element: Element,
  role: string,
  names: Names,
  textOf: (element: Element) => string,
): Control {
  const native = element.matches(FIELDS);
  const field = element as HTMLInputElement;
  const holdsValue = native || role === "textbox" || role === "combobox";
  const name =
    names.of(element) ||
    (holdsValue ? (element.getAttribute("placeholder") ?? "") : textOf(element));
  const control: Control = { ref: refOf(element), role, name, states: statesOf(element) };
  if (!holdsValue || (element.localName === "input" && !takesText(element))) {
    const value = element.getAttribute("aria-valuetext") ?? element.getAttribute("aria-valuenow");
    return value ? { ...control, value } : control;
  }
  if (holdsSecret(element) || namesSecret(name)) {
    const filled = native ? field.value : element.textContent;
    control.states.push("private", filled ? "filled" : "empty");
    return control;
  }
  if (element.matches(":user-invalid")) control.states.push(`invalid: ${field.validationMessage}`);
  if (element.localName !== "select") {
    return { ...control, value: native ? field.value : textOf(element) };
  }
  const chosen = [...(element as HTMLSelectElement).selectedOptions].filter((o) => !isPrivate(o));
  const options = optionsOf(element).map((option) => option.label);
  return { ...control, value: chosen.map((option) => option.label).join(", "), options };
}

function statesOf(element: Element): string[] {
  const { checked, indeterminate, required, readOnly, multiple } = element as HTMLInputElement;
  const native: Record<string, unknown> = { checked, required, readonly: readOnly };
  if (element.localName === "summary") native.expanded = element.matches("[open] > *");
  const states = ARIA_STATES.filter(
    (state) => native[state] === true || element.getAttribute(`aria-${state}`) === "true",
  );
  if (native.expanded === false || element.ariaExpanded === "false") states.push("collapsed");
  if (indeterminate || element.ariaChecked === "mixed") states.push("mixed");
  if (multiple === true) states.push("multiple");
  if (element.ariaInvalid === "true") states.push("invalid");
  if ((element.ariaCurrent ?? "false") !== "false") states.push("current");
  if (isDisabled(element)) states.push("disabled");
  return states;
}
