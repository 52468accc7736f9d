// Keys and focus, wherever the visitor types.

// Safari ends a composition before the keydown that confirms it, and marks that key only so.
const IME_KEY_CODE = 229;

const composing = (event: KeyboardEvent) => event.isComposing || event.keyCode === IME_KEY_CODE;

export const onEnter = (act: (event: Event) => void) => (event: KeyboardEvent) => {
  if (event.key !== "Enter" || event.shiftKey || composing(event)) return;
  event.preventDefault();
  act(event);
};

/** One press closes one thing: the innermost. */
export const onEscape = (act: () => void) => (event: KeyboardEvent) => {
  if (event.key !== "Escape" || composing(event)) return;
  event.stopPropagation();
  act();
};

/** For a control that is about to go, and would take a keyboard user's place in the page with it. */
export function focusComposer(event: Event): void {
  // After a tap, this would bring up a keyboard over the answer.
  if ((event as PointerEvent).pointerType === "touch") return;
  const root = (event.target as Node).getRootNode() as ParentNode;
  // Later, because the composer may be behind the list that this event closes.
  setTimeout(() => root.querySelector<HTMLElement>('[part="input"]')?.focus());
}
