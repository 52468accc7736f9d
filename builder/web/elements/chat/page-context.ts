// Tells the model which page of the site the visitor is on, and what they have selected there.

const WIDGET = "patchbridge-agent";
const PRIVATE = "[data-agent-private]";
const MAX_SELECTED_CHARACTERS = 2000;

let selected = { path: "", text: "" };

function selectedText(): string {
  const selection = getSelection();
  // What is selected in a field is collapsed here, and is the visitor's own.
  if (!selection?.rangeCount || selection.getRangeAt(0).collapsed) return "";
  const hidden = [...document.querySelectorAll(PRIVATE)];
  const range = selection.getRangeAt(0);
  if (hidden.some((each) => range.intersectsNode(each))) return "";
  return selection.toString().trim().slice(0, MAX_SELECTED_CHARACTERS);
}

/** Remembers the page's selection, which is gone by the time that the visitor has typed. */
export function watchSelection(): void {
  let inWidget = false;
  const follow = ({ target }: Event) => {
    inWidget = (target as Element).localName === WIDGET;
  };
  for (const name of ["pointerdown", "focusin", "keydown"]) addEventListener(name, follow, true);
  document.addEventListener("selectionchange", () => {
    if (!inWidget) selected = { path: location.pathname, text: selectedText() };
  });
}

/** The query is left out, and so is a fragment that names no place: either may hold a token. */
export async function withPage(own: unknown): Promise<object> {
  const { pathname, hash } = location;
  const named = [...document.querySelectorAll("[id]")].some(
    ({ id }) => hash === `#${id}` || hash === `#${encodeURI(id)}`,
  );
  const title = document.body.closest(PRIVATE) ? undefined : document.title;
  return {
    page: { url: pathname + (named ? hash : ""), title },
    selectedText: (selected.path === pathname && selected.text) || undefined,
    context: (await own) || undefined,
  };
}
