// The texts on a chart that depend on its size, or on the point under the pointer.

import type { ChartAxis } from "../../generated/public";

export type Measure = (text: string) => number;

export function numberText(value: number, { grouped, digits }: ChartAxis): string {
  const size = Math.abs(value);
  const notation = size >= 1e16 || (size > 0 && size < 1e-6) ? "scientific" : "standard";
  const maximumSignificantDigits = Number.isInteger(value) ? 16 : digits;
  // Adding zero turns -0 into 0.
  return (value + 0).toLocaleString("en", {
    useGrouping: grouped,
    notation,
    maximumSignificantDigits,
  });
}

/** Short, as in 1.5M, only where that loses no digit of any tick. */
export function tickText(value: number, ticks: number[], axis: ChartAxis, language: string) {
  const largest = Math.max(...ticks.map(Math.abs));
  const unit = 10 ** (Math.floor(Math.log10(largest)) - 2);
  const short = axis.grouped && largest >= 1e5 && largest < 1e15;
  return short && ticks.every((tick) => tick % unit === 0)
    ? value.toLocaleString(language, { notation: "compact", maximumSignificantDigits: 3 })
    : numberText(value, { ...axis, digits: 14 });
}

export const timeText = (ms: number, { timeCharacters }: ChartAxis) =>
  new Date(ms).toISOString().slice(0, timeCharacters).replace("T", " ");

/** It loses its middle, since long names often differ only at their ends. */
export function shortened(text: string, width: number, measure: Measure): string {
  if (measure(text) <= width) return text;
  const letters = [...text];
  const keeping = (count: number) => {
    const tail = Math.floor(count / 3);
    return `${letters.slice(0, count - tail).join("")}…${tail ? letters.slice(-tail).join("") : ""}`;
  };
  let count = Math.floor((letters.length * width) / measure(text));
  while (count > 1 && measure(keeping(count)) > width) count -= 1;
  return keeping(count);
}

export function wrapped(text: string, width: number, measure: Measure): string[] {
  const lines = [""];
  for (const word of text.split(/(?<= )/)) {
    for (const piece of measure(word) > width ? [...word] : [word]) {
      const line = lines.pop() as string;
      lines.push(...(line && measure(line + piece) > width ? [line, piece] : [line + piece]));
    }
  }
  return lines;
}
