// Opaque boxes that are laid over a part of the page, and the order in which CSS paints them.

import { type Box, EVERYWHERE, encloses, isLifted, overlap, viewportOf } from "./boxes";
import { colourOf } from "./ink";
import type { Look } from "./looks";
import { isPrivate } from "./privacy";
import { is } from "./tree";

/** A box that is painted as one, at its level among those around it. `part` is a pseudo-element. */
export interface Layer {
  look: Look;
  level: number;
  part?: string;
}

export interface Cover {
  look: Look;
  area: Box;
  /** The layers that it is painted in, the outermost first. */
  stack: Layer[];
}

/** In pixels. Nothing can be read through a stronger blur. */
const FROSTED = 5;
/** A computed colour that lets anything through is `rgba(…)`, or has a slash. */
const SOLID_GRADIENT = /^[\w-]+-gradient\((?!.*(rgba|\/))/;
const SCROLLBAR_WIDTH = 20;
/** What is not positioned lies between the negative levels and 0, with a grid's items on top. */
const FLOW = -0.5;
const GRID_ITEM = -0.25;
const TOP_LAYER = Number.POSITIVE_INFINITY;
const EFFECTS = ["transform", "translate", "scale", "rotate", "filter", "clip-path", "mask-image"];

const hasEffect = (style: CSSStyleDeclaration) =>
  style.opacity !== "1" || EFFECTS.some((name) => style.getPropertyValue(name) !== "none");

function isOpaque(style: CSSStyleDeclaration): boolean {
  const frosted = () => Number(/blur\(([\d.]+)/.exec(style.backdropFilter)?.[1]) >= FROSTED;
  const solid =
    colourOf(style.backgroundColor)[3] === 1 ||
    frosted() ||
    (style.backgroundSize === "auto" && SOLID_GRADIENT.test(style.backgroundImage));
  return solid && style.visibility === "visible" && style.mixBlendMode === "normal";
}

/** Only an item that is given its place can share it with another. */
export const isPlacedInGrid = ({ parent, style }: Look) =>
  Boolean(parent?.display.endsWith("grid")) && style.gridRowStart !== "auto";

/** The element's own box, if nothing shows through it. */
export function boxCover(look: Look): Cover[] {
  if (look.gone || look.unlit || look.opacity < 1 || !isOpaque(look.style)) return [];
  const area = overlap(look.element.getBoundingClientRect(), look.reach);
  return [{ look, area, stack: stackOf(look) }];
}

/** Its opaque `::before` and `::after`, which have no box to measure but the one in their style. */
export function addedCovers(look: Look, position: "absolute" | "fixed"): Cover[] {
  const { element } = look;
  return ["::before", "::after"].flatMap((part) => {
    const style = getComputedStyle(element, part);
    if (style.content === "none" || style.position !== position) return [];
    if (style.display === "none" || look.opacity < 1 || hasEffect(style) || !isOpaque(style))
      return [];
    const pixels = (name: string) => Number.parseFloat(style.getPropertyValue(name));
    const { x, y } = position === "fixed" ? { x: 0, y: 0 } : element.getBoundingClientRect();
    const left = x + element.clientLeft + pixels("left") + pixels("margin-left");
    const top = y + element.clientTop + pixels("top") + pixels("margin-top");
    const area = { left, top, right: left + pixels("width"), bottom: top + pixels("height") };
    const own = { look, part, level: Number(style.zIndex) || 0 };
    return [{ look, area, stack: [...contextsOf(look), own] }];
  });
}

/** What is drawn in the middle of the window, the topmost first. The agent's chat hides nothing. */
export function inTheMiddle(root: Document | ShadowRoot): Element[] {
  const { right, bottom } = viewportOf(root.ownerDocument ?? root);
  return root
    .elementsFromPoint(right / 2, bottom / 2)
    .filter((each) => each.getRootNode() === root && !isPrivate(each))
    .flatMap((each) => [...(each.shadowRoot ? inTheMiddle(each.shadowRoot) : []), each]);
}

/** What it has that fills the window however the page is scrolled, as a lock screen does. */
export function screensOf(look: Look): Cover[] {
  const { element, style, parent } = look;
  const fixed = style.position === "fixed" || parent?.style.position === "fixed";
  const covers = [...(fixed ? boxCover(look) : []), ...addedCovers(look, "fixed")];
  const backdrop = is(element, ":modal") && getComputedStyle(element, "::backdrop");
  if (backdrop && backdrop.opacity === "1" && isOpaque(backdrop))
    covers.push({ look, area: EVERYWHERE, stack: stackOf(look) });
  const viewport = viewportOf(element.ownerDocument);
  return covers.filter(({ area }) => encloses(area, viewport, SCROLLBAR_WIDTH));
}

/** The stacking contexts that it is in or makes. */
function contextsOf(look: Look): Layer[] {
  if (look.contexts) return look.contexts;
  const { element, style, parent } = look;
  if (!parent) return [];
  const { position, zIndex } = style;
  const ranked = zIndex !== "auto" && (position !== "static" || /flex|grid/.test(parent.display));
  const own =
    ranked || /fixed|sticky/.test(position) || style.isolation === "isolate" || hasEffect(style);
  look.contexts =
    isLifted(style) && is(element, ":modal, :popover-open")
      ? [{ look, level: TOP_LAYER }]
      : [...contextsOf(parent), ...(own ? [{ look, level: ranked ? Number(zIndex) : 0 }] : [])];
  return look.contexts;
}

function stackOf(look: Look): Layer[] {
  const contexts = contextsOf(look);
  let item: Layer[] = [];
  for (let inner = look; inner.parent && inner !== contexts.at(-1)?.look; inner = inner.parent) {
    const placed = isPlacedInGrid(inner);
    if (inner.style.position !== "static") return [...contexts, { look: inner, level: 0 }, ...item];
    if (placed) item = [{ look: inner, level: GRID_ITEM }, ...item];
  }
  return [...contexts, ...item];
}

const pathTo = (look: Look | null): Look[] => (look ? [...pathTo(look.parent), look] : []);

export const isInside = (look: Look | null, outer: Look): boolean =>
  look !== null && (look === outer || isInside(look.parent, outer));

export function liesOver({ look: its, stack }: Cover, look: Look): boolean {
  if (!stack.at(-1)?.part && isInside(look, its)) return false;
  const other = stackOf(look);
  const at = stack.findIndex((each, at) => each.part || each.look !== other[at]?.look);
  const [upper, lower] = [stack[at], other[at]];
  if (!upper) return false;
  if (!lower || upper.level !== lower.level) return upper.level > (lower?.level ?? FLOW);
  // On one level, the later in the page is the upper.
  const [ours, theirs] = [pathTo(upper.look), pathTo(lower.look)];
  const fork = ours.findIndex((each, at) => each !== theirs[at]);
  if (fork < 0) return upper.part === "::after" || upper.look === lower.look;
  const order = theirs[fork]?.element.compareDocumentPosition((ours[fork] as Look).element);
  return order === undefined || (order & Node.DOCUMENT_POSITION_FOLLOWING) !== 0;
}
