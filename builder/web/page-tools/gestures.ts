// The events of a person's click, typing and keys, in their order.

import { centreOf } from "./aiming";
import { optionsOf, takesText } from "./controls";
import { is, windowOf } from "./tree";

const SPREADS = { bubbles: true, cancelable: true, composed: true };
const MOST_SLIDER_STEPS = 1000;
const KEY_CODES: Record<string, number> = {
  Backspace: 8,
  Tab: 9,
  Enter: 13,
  Escape: 27,
  Space: 32,
  PageUp: 33,
  PageDown: 34,
  End: 35,
  Home: 36,
  ArrowLeft: 37,
  ArrowUp: 38,
  ArrowRight: 39,
  ArrowDown: 40,
  Delete: 46,
};

/** A framework takes in one event before it can make sense of the next. */
const redrawn = () => new Promise((resolve) => setTimeout(resolve));

export function click(element: HTMLElement): void {
  const view = windowOf(element);
  const [clientX, clientY] = centreOf(element.getBoundingClientRect(), element);
  // A component may listen on something inside the element that has the role.
  const hit = (element.getRootNode() as Document).elementFromPoint(clientX, clientY);
  const inner = element.contains(hit) && hit?.closest("a, button, input, label, select, [role]");
  const target = hit && inner === element ? hit : element;
  const fire = (type: string, buttons = 0) => {
    const init = { ...SPREADS, bubbles: !type.endsWith("enter"), view, clientX, clientY, buttons };
    const pointer = { pointerId: 1, pointerType: "mouse", isPrimary: true, detail: 1 };
    const Kind = type.startsWith("mouse") ? view.MouseEvent : view.PointerEvent;
    return target.dispatchEvent(new Kind(type, { ...init, ...pointer }));
  };
  for (const motion of ["over", "enter", "move"]) {
    fire(`pointer${motion}`);
    fire(`mouse${motion}`);
  }
  const asMouse = fire("pointerdown", 1);
  if (asMouse && fire("mousedown", 1)) element.focus({ preventScroll: true });
  fire("pointerup");
  if (asMouse) fire("mouseup");
  fire("click");
}

/** Whether a date, a number or a colour would be kept. One that is not would empty the field. */
export function accepts(type: string, text: string): boolean {
  const probe = Object.assign(document.createElement("input"), { type, value: text });
  return type === "color" ? probe.value === text.toLowerCase() : !text || probe.value !== "";
}

/** A browser whose window is in the background moves the focus without saying so. */
function moveFocus(element: HTMLElement, move: "focus" | "blur"): void {
  const hasIt = () => (element.getRootNode() as Document).activeElement === element;
  const had = hasIt();
  let told = false;
  const note = () => {
    told = true;
  };
  windowOf(element).addEventListener(move, note, true);
  element[move]({ preventScroll: true });
  windowOf(element).removeEventListener(move, note, true);
  if (told || had === hasIt() || element.ownerDocument.hasFocus()) return;
  const { FocusEvent } = windowOf(element);
  element.dispatchEvent(new FocusEvent(move, { composed: true }));
  element.dispatchEvent(new FocusEvent(move === "focus" ? "focusin" : "focusout", SPREADS));
}

const popupsBefore = new WeakMap<Element, number>();
const popupsAround = ({ ownerDocument }: Element) =>
  [...ownerDocument.querySelectorAll("[role=dialog]")].filter((each) => each.checkVisibility())
    .length;

/** Many fields parse, round or drop what was typed only now. */
export function leave(element: HTMLElement): void {
  moveFocus(element, "blur");
  // A calendar stays open over the next field until the focus arrives somewhere else.
  const around = element.closest("form, dialog, [role$=dialog], body");
  const view = windowOf(element);
  around?.dispatchEvent(new view.FocusEvent("focus"));
  // Others wait for the mouse to be pressed beside them. On a dialog itself, that may close it.
  if (popupsAround(element) <= (popupsBefore.get(element) ?? Infinity)) return;
  const beside = element.closest("form, :is(dialog, [role$=dialog]) > *, body");
  for (const name of ["mousedown", "mouseup"]) {
    beside?.dispatchEvent(new view.MouseEvent(name, SPREADS));
  }
}

/** Escape, for a list only: not what the browser would do with it to a dialog around that. */
export function dismiss(element: HTMLElement): void {
  const view = windowOf(element);
  const init = { ...SPREADS, view, code: "Escape", key: "Escape", keyCode: KEY_CODES.Escape };
  for (const name of ["keydown", "keyup"]) {
    element.dispatchEvent(new view.KeyboardEvent(name, init));
  }
}

/** A slider that is no input has only its arrow keys. It stops at the nearest value that it has. */
export async function slide(element: HTMLElement, wanted: number, stop: AbortSignal) {
  const distance = () => wanted - Number(element.ariaValueNow);
  const step = async (up: boolean) => {
    press(element, up ? "ArrowUp" : "ArrowDown");
    await redrawn();
  };
  for (let count = 0; count < MOST_SLIDER_STEPS && distance() && !stop.aborted; count++) {
    const before = distance();
    await step(before > 0);
    if (Math.abs(distance()) < Math.abs(before)) continue;
    if (distance() !== before) await step(before < 0);
    return;
  }
}

/** A part of a date takes one digit at a time. Says whether it did. */
async function typeEach(element: HTMLElement, text: string): Promise<boolean> {
  for (const data of text) {
    const init = { ...SPREADS, inputType: "insertText", data };
    if (element.dispatchEvent(new (windowOf(element).InputEvent)("beforeinput", init)))
      return false;
    await redrawn();
  }
  return text !== "";
}

/** It keeps the focus, since a list of suggestions would close without it. */
export async function type(element: HTMLElement, text: string): Promise<void> {
  const view = windowOf(element);
  popupsBefore.set(element, popupsAround(element));
  moveFocus(element, "focus");
  if (element.isContentEditable) {
    if (element.role === "spinbutton" && (await typeEach(element, text))) return;
    view.getSelection()?.selectAllChildren(element);
    // Nothing else tells an editor of a change in a way that it understands.
    element.ownerDocument.execCommand(text ? "insertText" : "delete", false, text);
    return;
  }
  const key = { ...SPREADS, key: "Unidentified" };
  element.dispatchEvent(new view.KeyboardEvent("keydown", key));
  // React replaces the element's own setter, and ignores a change that was made through it.
  const Kind = element.localName === "input" ? view.HTMLInputElement : view.HTMLTextAreaElement;
  Reflect.set(Kind.prototype, "value", text, element);
  const input = { ...SPREADS, inputType: "insertText", data: text };
  element.dispatchEvent(new view.InputEvent("input", input));
  element.dispatchEvent(new view.KeyboardEvent("keyup", key));
  element.dispatchEvent(new view.Event("change", { bubbles: true }));
}

/** `places` are positions among the options that `inspect` listed last. */
export function choose(element: HTMLElement, places: number[]): void {
  const offered = optionsOf(element);
  element.focus({ preventScroll: true });
  for (const option of (element as HTMLSelectElement).options) {
    option.selected = places.some((place) => offered[place] === option);
  }
  for (const name of ["input", "change"]) {
    element.dispatchEvent(new (windowOf(element).Event)(name, SPREADS));
  }
}

export function press(element: HTMLElement, code: string): void {
  const view = windowOf(element);
  const keyCode = KEY_CODES[code] ?? 0;
  const init = { ...SPREADS, view, code, key: code === "Space" ? " " : code, keyCode };
  const fire = (name: string, charCode = 0) =>
    element.dispatchEvent(new view.KeyboardEvent(name, { ...init, charCode }));
  element.focus({ preventScroll: true });
  const types = code === "Enter" || code === "Space";
  if (fire("keydown") && (!types || fire("keypress", keyCode))) doAsTheBrowser(element, code);
  fire("keyup");
}

/** A browser does nothing of its own for a key that a script pressed. */
function doAsTheBrowser(element: HTMLElement, code: string): void {
  const { form } = element as HTMLInputElement;
  const button = "button, summary, input:is([type=button], [type=submit], [type=reset])";
  if (code === "Tab") element.blur();
  else if (code === "Escape") {
    const popover = element.closest<HTMLElement>(":popover-open");
    if (popover) popover.hidePopover();
    else element.closest("dialog")?.requestClose();
  } else if (code === "Space") {
    if (is(element, `${button}, [type=checkbox], [type=radio]`)) element.click();
  } else if (code !== "Enter") return;
  else if (is(element, `${button}, a[href]`)) element.click();
  else if (form && element.localName === "input" && takesText(element)) submit(form);
}

function submit(form: HTMLFormElement): void {
  const buttons = (form.getRootNode() as ParentNode).querySelectorAll("button, input");
  const first = ([...buttons] as HTMLButtonElement[]).find(
    (each) => each.form === form && each.type === "submit",
  );
  if (first) first.click();
  else HTMLFormElement.prototype.requestSubmit.call(form);
}

/** Returns how far down it now is, from 0 to 1, or null if it does not scroll. */
export function scroll(area: HTMLElement, direction: string): number | null {
  const page = area.localName === "html" ? document : (area as HTMLIFrameElement).contentDocument;
  const box = page?.scrollingElement ?? area;
  const range = box.scrollHeight - box.clientHeight;
  const screen = box.clientHeight * 0.9;
  const top = { up: -screen, down: screen, top: -range, bottom: range }[direction];
  box.scrollBy({ top, behavior: "instant" });
  return range > 1 ? box.scrollTop / range : null;
}
