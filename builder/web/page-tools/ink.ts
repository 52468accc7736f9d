// Whether letters stand out from what is behind them.

import { breadthOf, encloses, isLifted, overlap, viewportOf } from "./boxes";
import type { Look } from "./looks";

export type Colour = [red: number, green: number, blue: number, alpha: number];

/** The least difference in one channel, of 255, at which letters can be made out. */
const FAINTEST = 12;
/** Letters run together when blurred by more than this part of their size. */
const BLURRIEST = 1 / 6;
const MOST_NEIGHBOURS = 200;
const WHITE: Colour = [255, 255, 255, 1];

const colours = new Map<string, Colour>();

export function colourOf(css: string): Colour {
  let colour = colours.get(css);
  if (!colour) {
    const [red = 0, green = 0, blue = 0, alpha = 1] = css.startsWith("rgb")
      ? (css.match(/[\d.]+/g) ?? []).map(Number)
      : painted(css);
    colour = [red, green, blue, alpha];
    colours.set(css, colour);
  }
  return colour;
}

/** Only the browser knows every colour space. */
function painted(css: string): number[] {
  const pen = document.createElement("canvas").getContext("2d", { willReadFrequently: true });
  if (!pen) return [];
  pen.fillStyle = css;
  pen.fillRect(0, 0, 1, 1);
  return [...pen.getImageData(0, 0, 1, 1).data].map((part, at) => (at < 3 ? part : part / 255));
}

/** The colour behind an element's text, or null where it is a picture or cannot be known. */
function groundOf(look: Look): Colour | null {
  if (look.ground !== undefined) return look.ground;
  const { style, parent } = look;
  const own = colourOf(style.backgroundColor);
  const under = parent ? groundOf(parent) : canvasOf(look);
  const [, , , alpha] = own;
  if (alpha === 0) look.ground = under;
  else if (alpha === 1) look.ground = own;
  else {
    const mixed = under?.map((part, at) => part + ((own[at] ?? 0) - part) * alpha);
    look.ground = (mixed as Colour | undefined) ?? null;
  }
  return look.ground;
}

/** A frame shows the page around it, and a dark scheme has the browser's own colour. */
function canvasOf({ element: { ownerDocument: page }, style }: Look): Colour | null {
  const scheme = page.head?.querySelector<HTMLMetaElement>("meta[name=color-scheme]")?.content;
  const offered = style.colorScheme === "normal" ? (scheme ?? "") : style.colorScheme;
  const dark =
    offered.includes("dark") &&
    (!offered.includes("light") || matchMedia("(prefers-color-scheme: dark)").matches);
  return page !== document || dark ? null : WHITE;
}

/** Whether its box shows anything but text, such as an icon or a border. */
export function isDecorated(look: Look): boolean {
  return look.style.borderStyle !== "none" || isFilled(look) || hasPicture(look);
}

function isFilled({ style, parent }: Look): boolean {
  const own = colourOf(style.backgroundColor);
  return own[3] > 0 && String(own) !== String(parent && groundOf(parent));
}

const hasPicture = ({ element, style }: Look) =>
  style.backgroundImage !== "none" ||
  style.maskImage !== "none" ||
  ["::before", "::after"].some((part) => getComputedStyle(element, part).content !== "none");

/** Whether it is on a plain bar of colour, as a spoiler is, and not on an icon that it names. */
export const isOnBar = (look: Look | null): boolean =>
  look !== null &&
  !hasPicture(look) &&
  !look.element.querySelector("svg, img") &&
  (isFilled(look) || (look.display === "inline" && isOnBar(look.parent)));

export function isLegible(look: Look): boolean {
  const { style, element } = look;
  if (look.blur && look.blur > Number.parseFloat(style.fontSize) * BLURRIEST) return false;
  const drawn = element.namespaceURI?.endsWith("svg");
  const css = drawn ? style.fill.replace("none", "transparent") : style.webkitTextFillColor;
  const ink = colourOf(css);
  const strength = ink[3] * look.opacity;
  if (strength * 255 < FAINTEST) return isOutlined(look) || showsBackground(look);
  const ground = groundOf(look);
  const differs = (at: number) => Math.abs((ink[at] ?? 0) - (ground?.[at] ?? 0)) * strength;
  if (!ground || [0, 1, 2].some((at) => differs(at) >= FAINTEST)) return true;
  return isOutlined(look) || style.textShadow !== "none" || hasOtherGround(look);
}

function isOutlined({ style, element }: Look): boolean {
  if (element.namespaceURI?.endsWith("svg")) return style.stroke !== "none";
  const sharpShadow = / [01]px(,|$)/.test(style.textShadow);
  return sharpShadow || Number.parseFloat(style.webkitTextStrokeWidth) > 0;
}

/** As a heading does that is filled with a gradient. */
const showsBackground = (look: Look | null): boolean =>
  look !== null && (look.style.backgroundClip.includes("text") || showsBackground(look.parent));

/** Whether something other than an ancestor's colour may lie behind it, such as a photograph. */
function hasOtherGround(look: Look): boolean {
  const box = look.element.getBoundingClientRect();
  const viewport = viewportOf(look.element.ownerDocument);
  const paints = (style: CSSStyleDeclaration) =>
    style.backgroundImage !== "none" || colourOf(style.backgroundColor)[3] > 0;
  for (
    let inner: Look | null = look, from: Element | null = null;
    inner;
    from = inner.element, inner = inner.parent
  ) {
    const { element, style } = inner;
    if (style.backgroundImage !== "none" || style.boxShadow.includes("inset")) return true;
    if (style.mixBlendMode !== "normal") return true;
    const added = ["::before", "::after"].map((part) => getComputedStyle(element, part));
    if (added.some((part) => part.content !== "none" && paints(part))) return true;
    const isUnder = (other: Element) => {
      if (other === from) return false;
      const area = other.getBoundingClientRect();
      // A fixed backdrop is behind whatever is scrolled into the window.
      if (breadthOf(overlap(box, area)) <= 2)
        return encloses(area, viewport, 20) && getComputedStyle(other).position === "fixed";
      const its = getComputedStyle(other);
      // The words around it in a paragraph have boxes that overlap its own.
      return isLifted(its) || (from !== null && (its.display !== "inline" || !other.textContent));
    };
    if (element.childElementCount <= MOST_NEIGHBOURS && [...element.children].some(isUnder))
      return true;
    // Letters that hang out of their box are not on its colour.
    if (colourOf(style.backgroundColor)[3] === 1)
      return !encloses(element.getBoundingClientRect(), box);
  }
  return false;
}
