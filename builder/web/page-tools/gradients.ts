// How opaque a CSS gradient is at a point. The browser gives scripts only its computed text.

import { colourOf } from "./ink";
import type { AlphaAt } from "./pictures";

type Stop = [place: number, alpha: number];

const GRADIENT = /^(repeating-)?(linear|radial)-gradient\((.*)\)$/;
const COLOUR = /^(?:rgba?|color|(?:ok)?l(?:ab|ch))\(/;

/** At the separators that are outside all brackets. */
export function splitList(css: string, separator: "," | " "): string[] {
  const parts: string[] = [];
  let [depth, start] = [0, 0];
  for (const { 0: mark, index } of css.matchAll(/"(?:\\.|[^"])*"|[(), ]/g)) {
    depth += Number(mark === "(") - Number(mark === ")");
    if (depth || mark !== separator) continue;
    parts.push(css.slice(start, index).trim());
    start = index + 1;
  }
  return [...parts, css.slice(start).trim()];
}

/** In pixels. A computed length is pixels, a percentage, or a `calc()` that adds the two. */
export function lengthOf(css: string, whole: number): number | undefined {
  const terms = [...css.replaceAll("- ", "-").matchAll(/(-?[\d.]+)(%|px)/g)];
  const pixels = terms.map(([, amount, unit]) => Number(amount) * (unit === "%" ? whole / 100 : 1));
  return pixels.length ? pixels.reduce((a, b) => a + b) : undefined;
}

/** At a point given in fractions of its size. Null if it is of another kind, and not all solid. */
export function gradientOf(css: string, width: number, height: number): AlphaAt | null {
  const [, repeating, kind, inside = ""] = GRADIENT.exec(css) ?? [];
  if (!kind) return /gradient\((?!.*(rgba|\/))/.test(css) ? () => 1 : null;
  const parts = splitList(inside, ",");
  const shape = COLOUR.test(parts[0] ?? "") ? "" : (parts.shift() ?? "");
  const [length, placeOf] = (kind === "linear" ? lineOf : rayOf)(shape, width, height);
  const stops = stopsOf(parts, length);
  const [first = 0, last = 0] = [stops[0]?.[0], stops.at(-1)?.[0]];
  return (u, v) => {
    const place = placeOf(u * width, v * height);
    const turns = repeating && last > first ? Math.floor((place - first) / (last - first)) : 0;
    return alphaAmong(stops, place - turns * (last - first));
  };
}

/** How long the gradient is, and how far along it a point lies. */
type Axis = [length: number, placeOf: (x: number, y: number) => number];

function lineOf(shape: string, width: number, height: number): Axis {
  const towards = (one: string, other: string) =>
    Number(shape.includes(one)) - Number(shape.includes(other));
  const degrees = /(-?[\d.]+)deg/.exec(shape)?.[1] ?? 180;
  const angle = shape.startsWith("to ")
    ? Math.atan2(towards("right", "left") * height, towards("top", "bottom") * width)
    : (Number(degrees) * Math.PI) / 180;
  const [dx, dy] = [Math.sin(angle), -Math.cos(angle)];
  const length = Math.abs(width * dx) + Math.abs(height * dy);
  return [length, (x, y) => (x - width / 2) * dx + (y - height / 2) * dy + length / 2];
}

function rayOf(shape: string, width: number, height: number): Axis {
  const [size = "", centre = "50% 50%"] = shape.split(/ ?\bat /);
  const [cx = 0, cy = 0] = splitList(centre, " ").map((each, at) =>
    lengthOf(each, at ? height : width),
  );
  const pick = size.includes("closest") ? Math.min : Math.max;
  const [across, down] = [pick(cx, width - cx), pick(cy, height - cy)];
  const toCorner = !size.includes("side");
  const circle = toCorner ? Math.hypot(across, down) : pick(across, down);
  const ellipse = [across, down].map((side) => (toCorner ? side * Math.SQRT2 : side));
  const given = splitList(size, " ")
    .filter((each) => /\d/.test(each))
    .map((each, at) => lengthOf(each, at ? height : width));
  const [rx = 0, ry = rx] = given.length ? given : size.includes("circle") ? [circle] : ellipse;
  return [rx, (x, y) => Math.hypot(x - cx, (y - cy) * (ry ? rx / ry : 1))];
}

function stopsOf(parts: string[], length: number): Stop[] {
  const given = parts
    .filter((part) => COLOUR.test(part))
    .flatMap((part) => {
      const [colour = "", ...places] = splitList(part, " ");
      const alpha = colourOf(colour)[3];
      return (places.length ? places : [""]).map((css) => ({
        alpha,
        place: lengthOf(css, length),
      }));
    });
  let previous = Number.NEGATIVE_INFINITY;
  return given.map(({ alpha, place }, at) => {
    // Stops with no place of their own are spread evenly up to the next that has one.
    const next = given.findIndex((each, index) => index >= at && each.place !== undefined);
    const steps = (next < 0 ? given.length - 1 : next) - at + 1;
    const spread = at ? previous + ((given[next]?.place ?? length) - previous) / steps : 0;
    previous = Math.max(previous, place ?? spread);
    return [previous, alpha];
  });
}

function alphaAmong(stops: Stop[], place: number): number {
  const next = stops.findIndex(([at]) => at > place);
  const [before, after] = [stops[next - 1], stops[next]];
  if (!(before && after)) return (after ?? stops.at(-1))?.[1] ?? 0;
  return before[1] + ((after[1] - before[1]) * (place - before[0])) / (after[0] - before[0]);
}
