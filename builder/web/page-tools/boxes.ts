// Rectangles in a window's coordinates, and the parts of them that CSS cuts away.

import { is } from "./tree";

export interface Box {
  left: number;
  top: number;
  right: number;
  bottom: number;
}

const FAR = 1e9;
const PAGE_MARGINS = 40;
export const EVERYWHERE: Box = { left: -FAR, top: -FAR, right: FAR, bottom: FAR };
export const NOWHERE: Box = { left: FAR, top: FAR, right: -FAR, bottom: -FAR };

/** Libraries that draw their own scrollbars hide the overflow, and scroll it by script. */
const SCROLLBAR = "[role=scrollbar], [class*=scrollbar]:not([class*=no-scroll]), [class*=__rail]";

export const overlap = (a: Box, b: Box): Box => ({
  left: Math.max(a.left, b.left),
  top: Math.max(a.top, b.top),
  right: Math.min(a.right, b.right),
  bottom: Math.min(a.bottom, b.bottom),
});

/** The length of its shorter side, which is negative for boxes that do not overlap. */
export const breadthOf = (box: Box) => Math.min(box.right - box.left, box.bottom - box.top);

export const encloses = (outer: Box, inner: Box, slack = 1) =>
  outer.left <= inner.left + slack &&
  outer.top <= inner.top + slack &&
  outer.right >= inner.right - slack &&
  outer.bottom >= inner.bottom - slack;

export function viewportOf({ defaultView }: Document): Box {
  return {
    left: 0,
    top: 0,
    right: defaultView?.innerWidth ?? 0,
    bottom: defaultView?.innerHeight ?? 0,
  };
}

/** All that scrolling can bring into `frame`. */
function scrolledArea(scroller: Element, frame: Box, style: CSSStyleDeclaration): Box {
  const { scrollLeft, scrollTop, scrollWidth, scrollHeight } = scroller;
  const fromRight =
    scrollLeft < 0 ||
    style.direction === "rtl" ||
    style.flexDirection === "row-reverse" ||
    style.writingMode === "vertical-rl";
  const fromBottom = scrollTop < 0 || style.flexDirection === "column-reverse";
  const width = Math.max(scrollWidth, frame.right - frame.left);
  const height = Math.max(scrollHeight, frame.bottom - frame.top);
  const left = (fromRight ? frame.right - width : frame.left) - scrollLeft;
  const top = (fromBottom ? frame.bottom - height : frame.top) - scrollTop;
  return { left, top, right: left + width, bottom: top + height };
}

export function scrollsDown(element: Element, style: CSSStyleDeclaration): boolean {
  const { overflowY } = style;
  if (overflowY === "visible" || element.scrollHeight <= element.clientHeight + 1) return false;
  return overflowY === "hidden" ? hasOwnScrollbar(element) : overflowY !== "clip";
}

const hasOwnScrollbar = (element: Element) =>
  [element.lastElementChild, element.nextElementSibling].some(
    (bar) => bar && is(bar, SCROLLBAR) && !bar.textContent.trim(),
  );

function scrollsAcross(element: Element, { overflowX }: CSSStyleDeclaration): boolean {
  if (overflowX !== "hidden") return overflowX === "auto" || overflowX === "scroll";
  if (element.scrollWidth <= element.clientWidth + 1) return false;
  // A grid's head is moved by script, in step with its rows.
  const isHead = element.querySelector("th, [role=columnheader]") && !element.querySelector("td");
  return Boolean(isHead) || hasOwnScrollbar(element);
}

/** Where the content of an element that limits its overflow can be seen, if need be by scrolling. */
export function reachInside(element: Element, style: CSSStyleDeclaration, reach: Box): Box {
  const box = element.getBoundingClientRect();
  const painted = style.overflow === "visible";
  const across = painted || style.overflowX !== "visible" ? box : EVERYWHERE;
  const down = painted || style.overflowY !== "visible" ? box : EVERYWHERE;
  const shown = overlap(reach, spanning(across, down));
  const onlyBorder = down === box && !element.clientHeight && (element as HTMLElement).offsetHeight;
  if (breadthOf(shown) <= 1 || onlyBorder) return NOWHERE;
  const [x, y] = [scrollsAcross(element, style), scrollsDown(element, style)];
  const area = x || y ? scrolledArea(element, box, style) : shown;
  return spanning(x ? area : shown, y ? area : shown);
}

export function reachOfPage(page: Document): Box {
  const [root, viewport] = [page.documentElement, viewportOf(page)];
  const body = page.body ?? root;
  const area = scrolledArea(page.scrollingElement ?? root, viewport, getComputedStyle(body));
  const { overflowX, overflowY } = getComputedStyle(scrollsPage(body) ? body : root);
  const across = /hidden|clip/.test(overflowX) ? viewport : area;
  if (!/hidden|clip/.test(overflowY)) return spanning(across, area);
  // A dialog or a menu locks the page for as long as it is open, so the page's own flow stays.
  const flow = [...body.children]
    .filter((child) => !isLifted(getComputedStyle(child)))
    .map((child) => child.getBoundingClientRect().top + child.scrollHeight);
  const bottom = flow.reduce((a, b) => Math.max(a, b), viewport.bottom);
  return spanning(across, { ...area, bottom });
}

/**
 * Whether a fixed box holds the page, and a script moves it as the window scrolls. The window is
 * then given the same height to scroll through.
 */
export function followsScrolling(element: Element): boolean {
  const { scrollHeight = 0, clientHeight = 0 } = element.ownerDocument.scrollingElement ?? {};
  const fits = (each: Element | null) =>
    Math.abs(((each as HTMLElement | null)?.offsetHeight ?? 0) - scrollHeight) <= PAGE_MARGINS;
  return (
    scrollHeight > clientHeight + PAGE_MARGINS &&
    element.getBoundingClientRect().top < clientHeight / 2 &&
    (fits(element) || fits(element.firstElementChild))
  );
}

/** Whether its `overflow` is the window's and not its own. */
export function scrollsPage(element: Element): boolean {
  const { body, documentElement: root } = element.ownerDocument;
  return element === root || (element === body && getComputedStyle(root).overflow === "visible");
}

export const isLifted = ({ position }: CSSStyleDeclaration) =>
  position === "absolute" || position === "fixed";

const spanning = ({ left, right }: Box, { top, bottom }: Box): Box => ({
  left,
  top,
  right,
  bottom,
});

/** The box around what `clip` leaves. */
export function clipOf(box: DOMRect, clip: string): Box {
  const whole = [0, box.width, box.height, 0];
  const [top = 0, right = 0, bottom = 0, left = 0] = (clip.match(/auto|-?[\d.]+/g) ?? []).map(
    (edge, at) => (edge === "auto" ? whole[at] : Number(edge)),
  );
  return { left: box.x + left, top: box.y + top, right: box.x + right, bottom: box.y + bottom };
}

/** The box around what `clip-path` leaves. A shape that cannot be measured leaves everything. */
export function shapeOf(box: DOMRect, clipPath: string): Box {
  const [, shape, given = ""] = /^(\w+)\(([^()]*?)(?: round [^()]*)?\)/.exec(clipPath) ?? [];
  const lengths = given.match(/-?[\d.]+%?/g) ?? [];
  const pixels = (length = "0", whole = 0) =>
    Number.parseFloat(length) * (length.endsWith("%") ? whole / 100 : 1);
  const x = (length?: string) => pixels(length, box.width);
  const y = (length?: string) => pixels(length, box.height);
  if (shape === "inset") {
    const [top, right = top, bottom = top, left = right] = lengths;
    const [start, end] = [box.left + x(left), box.right - x(right)];
    return { left: start, right: end, top: box.top + y(top), bottom: box.bottom - y(bottom) };
  }
  if (shape === "polygon") {
    const xs = lengths.filter((_, at) => at % 2 === 0).map((each) => box.x + x(each));
    const ys = lengths.filter((_, at) => at % 2 === 1).map((each) => box.y + y(each));
    const [left, right] = [Math.min(...xs), Math.max(...xs)];
    return { left, right, top: Math.min(...ys), bottom: Math.max(...ys) };
  }
  const round = shape === "circle" || shape === "ellipse";
  return round && /^\d/.test(given) && x(lengths[0]) < 1 ? NOWHERE : EVERYWHERE;
}
