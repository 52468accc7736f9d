// How an element is drawn, given how its ancestors are: where it can show, and how clearly.

import {
  type Box,
  breadthOf,
  clipOf,
  EVERYWHERE,
  encloses,
  followsScrolling,
  isLifted,
  overlap,
  reachInside,
  reachOfPage,
  scrollsPage,
  shapeOf,
  viewportOf,
} from "./boxes";
import type { Cover, Layer } from "./covers";
import type { Colour } from "./ink";
import type { AlphaAt } from "./pictures";
import { is } from "./tree";

export interface Look {
  element: Element;
  style: CSSStyleDeclaration;
  display: string;
  /** Null at the root of a page or a frame. */
  parent: Look | null;
  /** Nothing inside it can be seen, wherever that is placed. */
  gone: boolean;
  /** It is clear until it is hovered or focused, and is measured as it will be then. */
  awaitsHover: boolean;
  positioned: boolean;
  lifted: boolean;
  /** Where its own box can be seen, now or after scrolling. */
  reach: Box;
  /** The same for what flows inside it. */
  inside: Box;
  /** What its own `clip` and `clip-path` leave, which nothing inside escapes. */
  cut: Box;
  /** The nearest of it and its ancestors that has a CSS mask. */
  masked: Look | null;
  opacity: number;
  /** In pixels. */
  blur: number;
  /** These are worked out when they are first needed. */
  ground?: Colour | null;
  legible?: boolean;
  mask?: AlphaAt;
  covers?: Cover[];
  contexts?: Layer[];
}

type ShowsOnHover = (element: Element) => boolean;

const FAINTEST_OPACITY = 0.05;
/** Neither `overflow` nor `contain` applies to these. */
const NEVER_CLIPS = /^(inline$|contents|table-(row|header|footer))/;

export function lookAt(element: Element, parent: Look | null, showsOnHover?: ShowsOnHover): Look {
  const style = getComputedStyle(element);
  const { display } = style;
  const reach = parent?.inside ?? reachOfPage(element.ownerDocument);
  const look: Look = {
    element,
    style,
    display,
    parent,
    gone: display === "none" || Boolean(parent?.gone),
    awaitsHover: Boolean(parent?.awaitsHover),
    positioned: false,
    lifted: false,
    reach,
    inside: reach,
    cut: EVERYWHERE,
    masked: parent?.masked ?? null,
    opacity: parent?.opacity ?? 1,
    blur: parent?.blur ?? 0,
  };
  if (display === "none" || display === "contents") return look;
  if (style.maskImage !== "none") look.masked = look;
  look.positioned = style.position !== "static";
  look.lifted = look.positioned && isLifted(style);
  if (look.lifted) lift(look);
  fade(look, showsOnHover);
  cut(look);
  look.inside = look.reach;
  const contained = () => display !== "table-cell" && /paint|strict|content/.test(style.contain);
  const limits = () => style.overflow !== "visible" || contained();
  if (!NEVER_CLIPS.test(display) && limits() && !scrollsPage(element)) {
    look.inside = reachInside(element, style, look.reach);
  }
  if (look.lifted && style.position === "fixed" && followsScrolling(element)) {
    look.inside = { ...look.inside, top: EVERYWHERE.top, bottom: EVERYWHERE.bottom };
  }
  // Until it is scrolled to, its height is a guess, and so is that of the page.
  if (look.inside === look.reach && style.contentVisibility === "auto") {
    const whole = encloses(look.reach, element.getBoundingClientRect());
    if (whole) look.inside = { ...look.reach, bottom: EVERYWHERE.bottom };
  }
  return look;
}

/** Whether it is a clear block below the window, as one is that fades in when it is scrolled to. */
export function mayFadeIn({ element, style, display, parent, lifted, reach }: Look): boolean {
  if (display === "none" || parent?.gone || lifted || style.opacity !== "0") return false;
  const box = element.getBoundingClientRect();
  const below = box.bottom > viewportOf(element.ownerDocument).bottom;
  return below && breadthOf(overlap(box, reach)) > 1 && element.textContent.trim() !== "";
}

/** A positioned box escapes the overflow of the ancestors below its containing block. */
function lift(look: Look): void {
  const { element, style } = look;
  const fixed = style.position === "fixed";
  const onTop = is(element, ":modal, :popover-open");
  if (onTop)
    Object.assign(look, { opacity: 1, blur: 0, masked: look.masked === look ? look : null });
  let cuts = EVERYWHERE;
  for (let outer = onTop ? null : look.parent; outer; outer = outer.parent) {
    if (outer.display === "contents") continue;
    if ((!fixed && outer.style.position !== "static") || holdsFixed(outer.style)) {
      look.reach = overlap(cuts, outer.inside);
      return;
    }
    cuts = overlap(cuts, outer.cut);
  }
  look.reach = overlap(cuts, (fixed ? viewportOf : reachOfPage)(element.ownerDocument));
}

const holdsFixed = (style: CSSStyleDeclaration) =>
  ["transform", "translate", "scale", "rotate", "perspective", "filter", "backdrop-filter"].some(
    (name) => (style.getPropertyValue(name) || "none") !== "none",
  ) || /transform|layout|paint|strict|content\b/.test(style.willChange + style.contain);

function fade(look: Look, showsOnHover?: ShowsOnHover): void {
  const { opacity, filter } = look.style;
  if (opacity === "0" && !look.gone && showsOnHover?.(look.element)) look.awaitsHover = true;
  else look.opacity *= Number(opacity);
  if (filter !== "none") {
    for (const [, name, amount] of filter.matchAll(/(blur|opacity)\(([\d.]+)/g)) {
      if (name === "blur") look.blur += Number(amount);
      else look.opacity *= Number(amount);
    }
  }
  look.gone ||= look.opacity < FAINTEST_OPACITY || (look.lifted && facesAway(look));
}

/** As the back of a card does, until the card is turned over. */
function facesAway(look: Look): boolean {
  if (look.style.backfaceVisibility !== "hidden") return false;
  let matrix = new DOMMatrix(look.style.transform);
  for (
    let outer = look.parent;
    outer?.style.transformStyle === "preserve-3d";
    outer = outer.parent
  ) {
    matrix = new DOMMatrix(outer.style.transform).multiply(matrix);
  }
  return matrix.m33 < 0;
}

function cut(look: Look): void {
  const { element, style } = look;
  const { clipPath } = style;
  const clip = look.lifted ? style.clip : "auto";
  if (clip === "auto" && clipPath === "none") return;
  const box = element.getBoundingClientRect();
  look.cut = overlap(shapeOf(box, clipPath), clip === "auto" ? EVERYWHERE : clipOf(box, clip));
  look.reach = overlap(look.reach, look.cut);
  look.gone ||= breadthOf(look.cut) <= 1;
}
