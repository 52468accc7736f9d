// The widget's colours and font as plain values, since a canvas knows nothing of CSS variables.

const SERIES = [
  "#2563eb,#60a5fa",
  "#ea580c,#fb923c",
  "#0d9488,#2dd4bf",
  "#9333ea,#c084fc",
  "#b58105,#facc15",
  "#db2777,#f472b6",
  "#4d9a0f,#a3e635",
  "#1e3a8a,#c7d2fe",
  "#92400e,#c08457",
  "#0499c9,#0ea5c9",
  "#b91c1c,#ef4444",
  "#64748b,#94a3b8",
].map((pair, at) => `var(--patchbridge-agent-color-chart-${at + 1},light-dark(${pair}))`);

const COLORS = [
  "var(--_color-text,currentcolor)",
  "var(--_color-text-muted,currentcolor)",
  "var(--_color-border,#8884)",
  "var(--_color-background,Canvas)",
  ...SERIES,
];

export interface Theme {
  text: string;
  muted: string;
  grid: string;
  background: string;
  series: string[];
  font: { family: string; size: number };
}

/** Gives a function that reads the theme. No event says that a page has gone dark, but a colour
 * with a transition does, whatever changed it. */
export function watchTheme(place: HTMLElement, onChange: () => void): () => Theme {
  const probes = COLORS.map((color) => {
    const probe = document.createElement("span");
    Object.assign(probe.style, { color, transition: "color 1ms", forcedColorAdjust: "none" });
    probe.addEventListener("transitionend", onChange);
    return probe;
  });
  place.append(...probes);
  return () => {
    const colors = probes.map((probe) => getComputedStyle(probe).color);
    const [text = "", muted = "", grid = "", background = "", ...series] = colors;
    const { fontFamily, fontSize } = getComputedStyle(place);
    const font = { family: fontFamily, size: Number.parseFloat(fontSize) };
    return { text, muted, grid, background, series, font };
  };
}
