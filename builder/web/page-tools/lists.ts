// Lists that a library draws itself: what one shows as chosen, and where its options are.

import { isDisabled, takesText } from "./controls";
import { isPrivate } from "./privacy";
import { elementOf, refOf } from "./refs";
import { Sight } from "./sight";
import { Survey } from "./survey";
import { childrenOf, contains, is, parentOf } from "./tree";

const MOST_WRAPPERS = 4;
const NOT_ITS_OWN =
  "label, [role=combobox], textarea, select, input:not([type=hidden], [aria-hidden=true])";

/** The box that a person takes for the list. Its input may be a sliver beside what is chosen. */
export function casingOf(list: Element, sight: Sight): Element {
  if (list.localName !== "input" || list.role !== "combobox") return list;
  let casing = list;
  for (let count = 0; count < MOST_WRAPPERS && !isOutlined(casing, sight); count++) {
    const outer = casing.parentElement;
    if (!outer || is(outer, "body, form, label, td, li")) break;
    const others = [...outer.querySelectorAll(NOT_ITS_OWN)];
    if (others.some((each) => each !== list && each.checkVisibility())) break;
    casing = outer;
  }
  return casing;
}

function isOutlined(element: Element, sight: Sight): boolean {
  const { borderBottomWidth, boxShadow } = sight.lookOf(element).style;
  return Number.parseFloat(borderBottomWidth) > 0 || boxShadow !== "none";
}

/** One text for each chip, or one for all that is chosen. A placeholder looks just the same. */
export function shownIn(list: Element, sight: Sight): string[] {
  const notShown = list.ariaExpanded === "true" ? "[role=listbox], textarea" : "textarea";
  const texts = (element: Element): string[] => {
    if (isPrivate(element) || is(element, notShown)) return [];
    const children = childrenOf(element);
    if (children.some((child) => child.nodeType === Node.TEXT_NODE && child.textContent?.trim())) {
      return [new Survey(sight).textOf(element).trim()];
    }
    return children.flatMap((each) =>
      each.nodeType === Node.ELEMENT_NODE ? texts(each as Element) : [],
    );
  };
  return texts(casingOf(list, sight)).filter((text) => /[\p{L}\p{N}]/u.test(text));
}

/** What it says that it controls. Ant Design names a hidden stand-in beside the real options. */
function popupOf(list: Element, sight: Sight): Element | undefined {
  const root = list.getRootNode() as Document;
  const ids = [list, ...list.querySelectorAll("input, textarea")].flatMap((each) =>
    ["aria-controls", "aria-owns"].flatMap((name) => each.getAttribute(name)?.split(/\s+/) ?? []),
  );
  return ids
    .flatMap((id) => root.getElementById(id) ?? [])
    .filter((named) => !contains(list, named))
    .map((named) => (named.clientHeight || !named.checkVisibility() ? named : parentOf(named)))
    .find((each): each is Element => !!each && !contains(each, list) && sight.sees(each));
}

/** `tools/page/lists.py` describes the answer. */
export function listState(ref: number) {
  const list = elementOf(ref);
  if (!list)
    return { open: false, popup: null, searchBox: null, focused: null, shown: [], text: null };
  const sight = new Sight();
  const popup = popupOf(list, sight);
  const focused = (list.getRootNode() as Document).activeElement;
  const near = [...list.querySelectorAll("input, textarea")];
  // The box of a list that has just opened takes the focus, or says that it filters that list.
  if (popup?.id) near.push(...list.ownerDocument.querySelectorAll(filtersOf(popup)));
  if (focused && popup && contains(popup, focused)) near.push(focused);
  const searchBox = [list, ...near].find(
    (each) =>
      takesText(each) && !is(each, "[readonly]") && !isDisabled(each) && sight.surfaceOf(each),
  );
  return {
    open: Boolean(popup) || list.ariaExpanded === "true",
    popup: popup ? refOf(popup) : null,
    searchBox: searchBox ? refOf(searchBox) : null,
    focused: focused && !isPrivate(focused) && focused.localName !== "body" ? refOf(focused) : null,
    shown: shownIn(list, sight),
    text: list.localName === "input" ? (list as HTMLInputElement).value : null,
  };
}

const filtersOf = ({ id }: Element) => `input[aria-controls~="${CSS.escape(id)}"]`;

/** For a list that draws only the options in view. Says whether it moved. */
export function scrollOptions(popup: HTMLElement, toTop: boolean): boolean {
  return [popup, ...popup.querySelectorAll("*"), popup.parentElement ?? popup].some((box) => {
    const before = box.scrollTop;
    if (box.clientHeight < 40) return false;
    box.scrollBy({ top: toTop ? -before : box.clientHeight * 0.9, behavior: "instant" });
    return box.scrollTop !== before;
  });
}
