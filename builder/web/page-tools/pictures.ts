// How opaque a picture is at a point: an image, a video, a canvas, an SVG shape or a CSS image.

import type { Box } from "./boxes";
import { gradientOf, lengthOf, splitList } from "./gradients";

/** From 0 to 1, in the window's coordinates. */
export type AlphaAt = (x: number, y: number) => number;

interface Size {
  width: number;
  height: number;
}

export const PICTURE = /^(canvas|img|svg|video)$/;
/** A picture is scaled to this many pixels a side before it is looked at. */
const SAMPLES = 64;
const MOST_SHAPES = 20;

const loadedImages = new Map<string, HTMLImageElement>();
const imageSamples = new WeakMap<Element, [url: string, alpha: AlphaAt | null]>();

/** At a point given in fractions of its size. Null if the browser keeps its pixels from scripts. */
function sample(source: CanvasImageSource): AlphaAt | null {
  const pen = new OffscreenCanvas(SAMPLES, SAMPLES).getContext("2d", { willReadFrequently: true });
  try {
    pen?.drawImage(source, 0, 0, SAMPLES, SAMPLES);
    const data = pen?.getImageData(0, 0, SAMPLES, SAMPLES).data;
    const index = (x: number, y: number) =>
      (Math.floor(y * SAMPLES) * SAMPLES + Math.floor(x * SAMPLES)) * 4 + 3;
    return data ? (x, y) => (data[index(x, y)] ?? 0) / 255 : null;
  } catch {
    return null;
  }
}

function sampleImage(image: HTMLImageElement): AlphaAt | null {
  let known = imageSamples.get(image);
  if (known?.[0] !== image.currentSrc) {
    known = [image.currentSrc, sample(image)];
    imageSamples.set(image, known);
  }
  return known[1];
}

/** `size` and `position` are as `background-size` and `background-position` have them. */
function placed(area: DOMRect, natural: Size, size: string, position: string): Box & Size {
  const [across, down] = [area.width / natural.width, area.height / natural.height];
  const [wide = "auto", high = "auto"] = splitList(size, " ");
  const given = [lengthOf(wide, area.width), lengthOf(high, area.height)];
  const fitted = { cover: Math.max(across, down), contain: Math.min(across, down) }[size];
  const scale = fitted ?? (given[0] ?? 0) / natural.width + (given[1] ?? 0) / natural.height;
  const isAuto = fitted === undefined && given.every((each) => each === undefined);
  const width = given[0] ?? natural.width * (isAuto ? 1 : scale);
  const height = given[1] ?? natural.height * (isAuto ? 1 : scale);
  const [x = "0%", y = "0%"] = splitList(position, " ");
  const left = area.left + (lengthOf(x, area.width - width) ?? 0);
  const top = area.top + (lengthOf(y, area.height - height) ?? 0);
  return { left, top, right: left + width, bottom: top + height, width, height };
}

function tiled(tile: Box & Size, repeat: string, alpha: AlphaAt): AlphaAt {
  const [across = repeat, down = across] = repeat.split(" ");
  const within = (part: number, repeats: boolean) => (repeats ? part - Math.floor(part) : part);
  return (x, y) => {
    const u = within((x - tile.left) / tile.width, !/no-repeat|repeat-y/.test(across));
    const v = within((y - tile.top) / tile.height, !/no-repeat|repeat-x/.test(down));
    return u >= 0 && u < 1 && v >= 0 && v < 1 ? alpha(u, v) : 0;
  };
}

/** One for each layer of a background or a mask. `unknown` stands for pixels that cannot be read. */
export function cssImagesOf(
  style: CSSStyleDeclaration,
  property: "background" | "mask",
  area: DOMRect,
  unknown: number,
): AlphaAt[] {
  const list = (part: string) => splitList(style.getPropertyValue(`${property}-${part}`), ",");
  return list("image").map((css, at) => {
    if (css === "none") return () => 0;
    const [size = "", position = "", repeat = ""] = ["size", "position", "repeat"]
      .map(list)
      .map((values) => values[at % values.length]);
    const image = imageAt(/^url\("(.*)"\)$/.exec(css)?.[1]);
    const natural = image ? { width: image.naturalWidth, height: image.naturalHeight } : area;
    const tile = placed(area, natural, size, position);
    const alpha = image ? sampleImage(image) : gradientOf(css, tile.width, tile.height);
    return tiled(tile, repeat, alpha ?? (() => unknown));
  });
}

/** The page has fetched it for its style, so the browser mostly has it at once. */
function imageAt(url: string | undefined): HTMLImageElement | undefined {
  if (!url || url.startsWith("#")) return undefined;
  const src = url.replaceAll('\\"', '"');
  const image = loadedImages.get(url) ?? Object.assign(new Image(), { src });
  loadedImages.set(url, image);
  return image.complete && image.naturalWidth ? image : undefined;
}

/** One whose pixels cannot be read, being of another origin, is taken to be opaque. */
export function pictureOf(element: Element, style: CSSStyleDeclaration): AlphaAt {
  if (element.localName === "svg") return shapesOf(element);
  const source = element as HTMLImageElement & HTMLVideoElement;
  const isVideo = element.localName === "video";
  const width = source.naturalWidth ?? source.videoWidth ?? source.width;
  const height = source.naturalHeight ?? source.videoHeight ?? source.height;
  if (!(width && height)) return () => Number(isVideo && source.poster !== "");
  const sizes: Record<string, string> = { fill: "100% 100%", "scale-down": "contain", none: "" };
  const size = sizes[style.objectFit] ?? style.objectFit;
  const tile = placed(
    element.getBoundingClientRect(),
    { width, height },
    size,
    style.objectPosition,
  );
  const alpha = element.localName === "img" ? sampleImage(source) : isVideo ? null : sample(source);
  return tiled(tile, "no-repeat", alpha ?? (() => 1));
}

function shapesOf(svg: Element): AlphaAt {
  const shapes = [
    ...svg.querySelectorAll<SVGGeometryElement>("rect, path, circle, ellipse, polygon"),
  ]
    .slice(0, MOST_SHAPES)
    .filter((shape) => {
      const { fill, fillOpacity, opacity } = getComputedStyle(shape);
      const solid = /^rgb\(|^url/.test(fill) && fillOpacity === "1" && opacity === "1";
      return solid && !shape.closest("defs, clipPath, mask, symbol");
    });
  const isIn = (shape: SVGGeometryElement, x: number, y: number) =>
    shape.isPointInFill(new DOMPoint(x, y).matrixTransform(shape.getScreenCTM()?.inverse()));
  return (x, y) => Number(shapes.some((shape) => isIn(shape, x, y)));
}

/** What an element's `mask` lets through. A mask whose pixels cannot be read hides everything. */
export function maskOf(element: Element, style: CSSStyleDeclaration): AlphaAt {
  const box = element.getBoundingClientRect();
  const layers = cssImagesOf(style, "mask", box, 0);
  const operators = splitList(style.maskComposite, ",");
  const clips = !style.maskClip.includes("no-clip");
  return (x, y) => {
    if (clips && (x < box.left || x > box.right || y < box.top || y > box.bottom)) return 0;
    return layers
      .map((layer) => layer(x, y))
      .reduceRight((lower, upper, at) => {
        const both = upper * lower;
        const mixes: Record<string, number> = {
          subtract: upper - both,
          intersect: both,
          exclude: upper + lower - 2 * both,
        };
        return mixes[operators[at % operators.length] ?? ""] ?? upper + lower - both;
      });
  };
}

/** Whether the test holds at points spread over the box, about a letter apart. */
export function holdsAllOver(box: Box, test: (x: number, y: number) => boolean): boolean {
  const spread = (from: number, to: number) => {
    const count = Math.min(Math.ceil((to - from) / 12), 24) || 1;
    return Array.from({ length: count }, (_, at) => from + ((to - from) * (at + 0.5)) / count);
  };
  const rows = spread(box.top, box.bottom);
  return spread(box.left, box.right).every((x) => rows.every((y) => test(x, y)));
}
