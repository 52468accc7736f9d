// The facts about an element that the model can name. `tools/page/facts.py` describes them.

import { getRole } from "dom-accessibility-api";
import type { Clues } from "./clues";
import { nameOf } from "./names";
import { holdsSecret, isMarkedPrivate, isPrivate } from "./privacy";
import { refOf } from "./refs";
import type { Sight } from "./sight";
import { is, someInside } from "./tree";

export interface Control {
  ref: number;
  role: string;
  name: string;
  states: string[];
  value?: string;
  options?: string[];
  clues?: Clues;
}

const words = (text: string) => new Set(text.split(" "));

export const CONTROL_ROLES = words(
  "button checkbox combobox link listbox menuitem menuitemcheckbox menuitemradio option " +
    "progressbar radio searchbox slider spinbutton switch tab textbox treeitem",
);
export const AREA_ROLES = words("alertdialog dialog form grid main navigation table treegrid");
export const FIELDS = "input, select, textarea";
const NOT_TYPED_IN = words("button checkbox file image radio reset submit");
const ARIA_STATES = ["checked", "selected", "pressed", "expanded", "required", "readonly"];

export function roleOf(element: Element): string | null {
  const role = getRole(element);
  // It works like one, and is set like one.
  if (role === "button" && element.ariaHasPopup === "listbox") return "combobox";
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
  is(element, ":disabled") || element.closest("[aria-disabled=true], [inert]") !== null;

export const takesText = (element: Element) =>
  element.localName === "input"
    ? !NOT_TYPED_IN.has((element as HTMLInputElement).type)
    : element.localName === "textarea" || (element as HTMLElement).isContentEditable;

const isPublic = (option: Element) => !isPrivate(option) && !someInside(option, isMarkedPrivate);

export const optionsOf = (select: Element) =>
  [...(select as HTMLSelectElement).options].filter(
    (option) =>
      !option.matches(":disabled, [hidden]") &&
      getComputedStyle(option).display !== "none" &&
      isPublic(option),
  );

/** `textOf` gives what a person sees inside an element. */
export function describe(
  element: Element,
  role: string,
  sight: Sight,
  textOf: (element: Element) => string,
  cluesOf: (field: Element) => Clues,
): Control {
  const native = is(element, FIELDS);
  const field = element as HTMLInputElement;
  const holdsValue = native || role === "textbox" || role === "combobox";
  const label = nameOf(element, sight);
  const name =
    label ||
    (holdsValue ? element.getAttribute("placeholder") : textOf(element).trim() || tipIn(element)) ||
    "";
  const control: Control = { ref: refOf(element), role, name, states: statesOf(element) };
  if (!holdsValue || (element.localName === "input" && !takesText(element))) {
    const { position = -1 } = element as Partial<HTMLProgressElement>;
    const value =
      position >= 0
        ? `${Math.round(position * 100)}%`
        : (element.ariaValueText ?? element.ariaValueNow);
    if (!value) return control;
    if (!holdsSecret(element)) return { ...control, value, clues: cluesOf(element) };
    return { ...control, states: [...control.states, "private", "filled"] };
  }
  if (holdsSecret(element)) {
    const filled = native ? field.value : element.textContent;
    control.states.push("private", filled ? "filled" : "empty");
    return control;
  }
  control.clues = cluesOf(element);
  if (takesText(element) && field.value && sight.sees(element) && !sight.reads(element)) {
    control.states.push("value not shown");
    return control;
  }
  if (is(element, ":user-invalid")) control.states.push(`invalid: ${field.validationMessage}`);
  if (element.localName !== "select") {
    return { ...control, value: native ? field.value : textOf(element) };
  }
  const chosen = [...(element as HTMLSelectElement).selectedOptions].filter(isPublic);
  const options = optionsOf(element).map((option) => option.label);
  return { ...control, value: chosen.map((option) => option.label).join(", "), options };
}

/** The tooltip of an icon, which is all that some links say. */
function tipIn(element: Element): string | undefined {
  const icon = element.querySelector<HTMLElement>("[title]");
  return icon && !isPrivate(icon) ? icon.title : undefined;
}

function statesOf(element: Element): string[] {
  const { checked, indeterminate, required, readOnly, multiple } = element as HTMLInputElement;
  const native: Record<string, unknown> = { checked, required, readonly: readOnly };
  if (element.localName === "summary") native.expanded = is(element, "[open] > *");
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
