// What lies on top of the page: open dialogs, drawers and menus.

import { encloses, viewportOf } from "./boxes";
import type { Look } from "./looks";
import { isPrivate } from "./privacy";
import { POPUP, type Sight } from "./sight";
import { contains, is } from "./tree";

/** A popup is positioned by itself or by a wrapper close around it. */
const MOST_WRAPPERS = 4;
/** Most of a long page is these, which cannot have a shadow root. */
const MAY_HOST = ":not(td, tr, a, button, li, option)";

const floats = (look: Look | null, wrappers = MOST_WRAPPERS): boolean =>
  look !== null && wrappers >= 0 && (look.lifted || floats(look.parent, wrappers - 1));

/** The topmost first. */
export function layersOf(sight: Sight): Element[] {
  const shows = (element: Element) => !isPrivate(element) && sight.sees(element);
  const popups = popupsIn(document).filter(
    (each) => each.checkVisibility() && floats(sight.lookOf(each)) && shows(each),
  );
  const middle = sight.inTheMiddle(document)[0] ?? null;
  // Lists open from dialogs, and of two dialogs the upper is nearly always the later.
  const rank = (each: Element) =>
    is(each, "[role=menu], [role=listbox]") ? 2 : Number(contains(each, middle));
  popups.reverse().sort((a, b) => rank(b) - rank(a));
  const unnamed = middle && !popups.length ? overlaysAt(sight.lookOf(middle), sight) : [];
  return [...popups, ...unnamed.filter(shows)];
}

function popupsIn(root: Document | ShadowRoot): Element[] {
  const popups = [...root.querySelectorAll(POPUP)];
  for (const { shadowRoot } of root.querySelectorAll(MAY_HOST)) {
    if (shadowRoot) popups.push(...popupsIn(shadowRoot));
  }
  return popups;
}

/** A dialog that has no role is fixed in the middle of the window, or beside a backdrop that is. */
function overlaysAt(look: Look | null, sight: Sight): Element[] {
  if (!look?.parent || look.element === document.body) return [];
  const { element, style } = look;
  const outer = overlaysAt(look.parent, sight);
  if (outer.length || style.position !== "fixed") return outer;
  if (!encloses(element.getBoundingClientRect(), viewportOf(document), 20)) return [element];
  const above = [...(element.parentNode?.children ?? [])].filter((other) => {
    const { position, zIndex } = sight.lookOf(other).style;
    return position === "fixed" && (Number(zIndex) || 0) >= (Number(style.zIndex) || 0);
  });
  return above.reverse();
}
