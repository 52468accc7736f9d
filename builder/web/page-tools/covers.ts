// Opaque boxes and pictures that are laid over a part of the page, and the order in which CSS paints them.

import { type Box, EVERYWHERE, encloses, isLifted, overlap, viewportOf } from "./boxes";
import { colourOf } from "./ink";
import type { Look } from "./looks";
import { type AlphaAt, cssImagesOf, holdsAllOver, PICTURE, pictureOf } from "./pictures";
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
  /** For a picture, which may be clear in places. */
  alphaAt?: AlphaAt;
}

/** In pixels. Nothing can be read through a stronger blur. */
const FROSTED = 5;
/** Letters cannot be made out through a picture that is at least this opaque. */
const OPAQUE = 0.95;
const SCROLLBAR_WIDTH = 20;
/** What is not positioned lies between the negative levels and 0, with a grid's items on top. */
const FLOW = -0.5;
const GRID_ITEM = -0.25;
const TOP_LAYER = Number.POSITIVE_INFINITY;
const EFFECTS = ["transform", "translate", "scale", "rotate", "filter", "clip-path", "mask-image"];

const hasEffect = (style: CSSStyleDeclaration) =>
  style.opacity !== "1" || EFFECTS.some((name) => style.getPropertyValue(name) !== "none");

/** What a box with this style adds to a `Cover`, or null if everything shows through it. */
function paintOf(
  style: CSSStyleDeclaration,
  box: () => DOMRect,
  picture?: Element,
): Pick<Cover, "alphaAt"> | null {
  const frosted = () => Number(/blur\(([\d.]+)/.exec(style.backdropFilter)?.[1]) >= FROSTED;
  const solid = colourOf(style.backgroundColor)[3] === 1 || frosted();
  if (!(solid || picture || style.backgroundImage !== "none")) return null;
  if (style.visibility !== "visible" || style.mixBlendMode !== "normal") return null;
  if (solid) return {};
  // Most pictures lie over no text, so their pixels are read only when they are asked for.
  let images: AlphaAt[] | undefined;
  const alphaAt: AlphaAt = (x, y) => {
    images ??= [
      ...cssImagesOf(style, "background", box(), 1),
      ...(picture ? [pictureOf(picture, style)] : []),
    ];
    return Math.max(...images.map((each) => each(x, y)));
  };
  return { alphaAt };
}

/** Whether nothing in the box would show through the cover. */
export const hides = ({ area, alphaAt }: Cover, box: Box, slack?: number) =>
  encloses(area, box, slack) && (!alphaAt || holdsAllOver(box, (x, y) => alphaAt(x, y) >= OPAQUE));

export const isPicture = (element: Element) => PICTURE.test(element.localName);

/** Only an item that is given its place can share it with another. */
export const isPlacedInGrid = ({ parent, style }: Look) =>
  Boolean(parent?.display.endsWith("grid")) && style.gridRowStart !== "auto";

/** The element's own box, if it is filled or is a picture. */
export function boxCover(look: Look): Cover[] {
  const { element, style } = look;
  if (look.gone || look.awaitsHover || look.opacity < 1) return [];
  const box = () => element.getBoundingClientRect();
  const paint = paintOf(style, box, isPicture(element) ? element : undefined);
  return paint ? [{ look, area: overlap(box(), look.reach), stack: stackOf(look), ...paint }] : [];
}

/** Its opaque `::before` and `::after`, which have no box to measure but the one in their style. */
export function addedCovers(look: Look, position: "absolute" | "fixed"): Cover[] {
  const { element } = look;
  return ["::before", "::after"].flatMap((part) => {
    const style = getComputedStyle(element, part);
    if (style.content === "none" || style.position !== position) return [];
    if (style.display === "none" || look.opacity < 1 || hasEffect(style)) return [];
    const pixels = (name: string) => Number.parseFloat(style.getPropertyValue(name));
    const { x, y } = position === "fixed" ? { x: 0, y: 0 } : element.getBoundingClientRect();
    const left = x + element.clientLeft + pixels("left") + pixels("margin-left");
    const top = y + element.clientTop + pixels("top") + pixels("margin-top");
    const area = new DOMRect(left, top, pixels("width"), pixels("height"));
    const paint = paintOf(style, () => area);
    const own = { look, part, level: Number(style.zIndex) || 0 };
    return paint ? [{ look, area, stack: [...contextsOf(look), own], ...paint }] : [];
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
  const viewport = viewportOf(element.ownerDocument);
  const whole = () => new DOMRect(0, 0, viewport.right, viewport.bottom);
  const paint = backdrop && backdrop.opacity === "1" && paintOf(backdrop, whole);
  if (paint) covers.push({ look, area: EVERYWHERE, stack: stackOf(look), ...paint });
  return covers.filter((cover) => hides(cover, viewport, SCROLLBAR_WIDTH));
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

const isAfter = (one: Look, other: Look) =>
  other.element.compareDocumentPosition(one.element) === Node.DOCUMENT_POSITION_FOLLOWING;

export function liesOver({ look: its, stack }: Cover, look: Look): boolean {
  if (!stack.at(-1)?.part && isInside(look, its)) return false;
  const other = stackOf(look);
  const at = stack.findIndex((each, at) => each.part || each.look !== other[at]?.look);
  const [upper, lower] = [stack[at], other[at]];
  if (!upper) {
    // In one layer, a picture is painted over what is sunk below the flow, and over earlier text.
    const own = other[stack.length];
    if (own) return own.level < FLOW;
    return isPicture(its.element) && its.style.float === "none" && isAfter(its, look);
  }
  if (!lower || upper.level !== lower.level) return upper.level > (lower?.level ?? FLOW);
  // On one level, the later in the page is the upper.
  const [ours, theirs] = [pathTo(upper.look), pathTo(lower.look)];
  const fork = ours.findIndex((each, at) => each !== theirs[at]);
  if (fork < 0) return upper.part === "::after" || upper.look === lower.look;
  const order = theirs[fork]?.element.compareDocumentPosition((ours[fork] as Look).element);
  return order === undefined || (order & Node.DOCUMENT_POSITION_FOLLOWING) !== 0;
}
