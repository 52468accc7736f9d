// Python's layout of a chart, in the terms of Chart.js.

import type { ChartConfiguration, ChartDataset, Scale, Tick, TooltipItem } from "chart.js";
import type { ChartAxis, ChartLayout, ChartSeries } from "../../generated/public";
import { type Measure, numberText, shortened, tickText, timeText, wrapped } from "./labels";
import type { Theme } from "./theme";

export interface Words {
  language: string;
  other: string;
  count: string;
}

export interface Look extends Words {
  theme: Theme;
  width: number;
  measure: Measure;
}

type Kind = "bar" | "line" | "scatter" | "pie";

const WIDE_PX = 480;
const MAX_DOTTED_POINTS = 40;

const faded = (color: string, share: number) =>
  `color-mix(in srgb, ${color} ${share}%, transparent)`;

export function configuration(layout: ChartLayout, look: Look): ChartConfiguration<Kind> {
  const { kind, horizontal } = layout;
  const { theme } = look;
  const labels = layout.x.labels.map((label) => label ?? look.other);
  const slice = (label: string, at: number) =>
    `${inLegend(label, look)} (${share(layout.series[0] as ChartSeries, at)})`;
  const along = horizontal ? "y" : "x";
  return {
    type: kind === "histogram" ? "bar" : kind === "area" ? "line" : kind,
    data: {
      labels: kind === "pie" ? labels.map(slice) : layout.x.scale === "category" ? labels : [],
      datasets: layout.series.map((series, at) => dataset(layout, series, at, look)),
    },
    options: {
      responsive: false,
      animation: false,
      devicePixelRatio,
      indexAxis: along,
      layout: { padding: { top: 2, right: 4 } },
      interaction: {
        mode: "nearest",
        intersect: kind === "pie",
        axis: kind === "scatter" || kind === "pie" ? "xy" : along,
      },
      scales:
        kind === "pie"
          ? {}
          : {
              [along]: placeScale(layout, look),
              [horizontal ? "x" : "y"]: valueScale(layout, look),
            },
      plugins: {
        legend: {
          display: layout.legend,
          position: kind !== "pie" ? "top" : look.width > WIDE_PX ? "right" : "bottom",
          align: kind === "pie" ? "center" : "end",
          labels: { color: theme.text, font: theme.font, boxWidth: 10, boxHeight: 10 },
        },
        tooltip: tooltip(layout, labels, look),
      },
    },
  } as ChartConfiguration<Kind>;
}

const inLegend = (name: string, { width, measure }: Look) =>
  shortened(name, Math.min(180, width * 0.28), measure);

function share({ y }: ChartSeries, at: number): string {
  const part = (y[at] ?? 0) / y.reduce((sum: number, each) => sum + (each ?? 0), 0);
  if (part < 0.001) return "<0.1%";
  return part.toLocaleString("en", { style: "percent", maximumFractionDigits: 1 });
}

function dataset(layout: ChartLayout, series: ChartSeries, at: number, look: Look): ChartDataset {
  const { theme } = look;
  const { x, y } = series;
  const label = inLegend(series.name, look);
  if (layout.kind === "pie") {
    const colors = { backgroundColor: theme.series, hoverBackgroundColor: theme.series };
    const edges = { borderColor: theme.background, hoverBorderColor: theme.background };
    return { label, data: [...y], ...colors, ...edges, borderWidth: x.length > 1 ? 1 : 0 };
  }
  const color = theme.series[at] as string;
  const common = {
    label,
    data: x.map((place, n) => (layout.horizontal ? { x: y[n], y: place } : { x: place, y: y[n] })),
    parsing: false,
    backgroundColor: color,
    borderColor: color,
    hoverBackgroundColor: faded(color, 75),
    hoverBorderColor: color,
  };
  return { ...common, ...marks(layout, series, at, color, look.width) } as ChartDataset;
}

function marks(layout: ChartLayout, { x, y }: ChartSeries, at: number, color: string, px: number) {
  const points = layout.series.reduce((sum, each) => sum + each.x.length, 0);
  if (layout.kind === "scatter") {
    const few = points <= 200;
    const backgroundColor = faded(color, few ? 85 : 55);
    return { backgroundColor, borderWidth: 0, pointRadius: few ? 4 : 2, pointHoverRadius: 5 };
  }
  if (layout.kind === "histogram") {
    return { barPercentage: 0.94, categoryPercentage: 1, barThickness: "flex" };
  }
  if (layout.kind === "bar") {
    const [low, high] = layout.x.limits;
    if (low === undefined || high === undefined) return { maxBarThickness: 56, borderRadius: 2 };
    // The library fits bars to the two closest places, which can leave them too thin to see.
    const gaps = x.slice(1).map((place, n) => place - (x[n] as number));
    const tooThin = (Math.min(...gaps) / (high - low)) * px < 2 * layout.series.length;
    return tooThin ? { barThickness: 1.5 } : {};
  }
  const dotted = x.length <= MAX_DOTTED_POINTS && layout.kind === "line";
  // Without a dot, a value between two gaps would not show at all.
  const alone = (n: number) => (y[n - 1] ?? null) === null && (y[n + 1] ?? null) === null;
  const radii = x.map((_, n) => (dotted || alone(n) ? 2.5 : 0));
  return {
    borderWidth: points > 300 ? 1.25 : 2,
    borderJoinStyle: "round",
    // For a list, the library works out every option of each point anew.
    pointRadius: new Set(radii).size > 1 ? radii : radii[0],
    pointHoverRadius: 4,
    pointBackgroundColor: color,
    clip: 6,
    ...(layout.kind === "area" && {
      fill: layout.stacked && at ? "-1" : "origin",
      backgroundColor: faded(color, layout.stacked ? 45 : 22),
    }),
  };
}

function scale(title: string, { theme, width, measure }: Look) {
  return {
    title: {
      display: Boolean(title),
      text: shortened(title, Math.min(width - 60, 230), measure),
      color: theme.muted,
      font: theme.font,
    },
    border: { display: false },
    ticks: { color: theme.muted, font: theme.font },
  };
}

const numberTicks = (axis: ChartAxis, { language }: Look) => ({
  precision: axis.whole ? 0 : undefined,
  maxRotation: 0,
  maxTicksLimit: 8,
  autoSkipPadding: 12,
  includeBounds: false,
  callback(value: number, _: number, ticks: Tick[]) {
    const values = ticks.map((tick) => tick.value);
    return tickText(value, values, axis, language);
  },
});

function valueScale(layout: ChartLayout, look: Look) {
  const { y, kind, stacked, horizontal, counts } = layout;
  const base = scale(counts ? look.count : y.title, look);
  const { grid, muted } = look.theme;
  return {
    ...base,
    type: "linear",
    stacked,
    // A long list of bars scrolls, and starts at its top.
    position: horizontal ? "top" : "left",
    beginAtZero: kind !== "line" && kind !== "scatter",
    grid: {
      color: ({ tick }: { tick?: Tick }) => (tick?.value === 0 ? muted : grid),
      tickColor: "transparent",
    },
    ticks: { ...base.ticks, ...numberTicks(y, look) },
  };
}

function placeScale({ x, kind, stacked, horizontal }: ChartLayout, look: Look) {
  const base = { ...scale(horizontal ? "" : x.title, look), stacked: stacked && kind !== "area" };
  const grid = { color: look.theme.grid, drawOnChartArea: kind === "scatter", offset: false };
  if (x.scale === "category") {
    const room = horizontal ? Math.min(260, look.width * 0.42) : 96;
    const labels = x.labels.map((label) => shortened(label ?? "", room, look.measure));
    const fitting = x.ordered ? { maxRotation: 0, autoSkipPadding: 12 } : { autoSkip: false };
    return {
      ...base,
      type: "category",
      offset: kind === "bar" || kind === "scatter" || labels.length === 1,
      grid: { ...grid, tickColor: horizontal ? "transparent" : grid.color },
      ticks: { ...base.ticks, ...fitting, callback: (at: number) => labels[at] },
    };
  }
  const [min, max] = x.limits;
  const linear = { ...base, type: "linear", min, max, offset: false, beginAtZero: false, grid };
  const ticks = { ...base.ticks, ...numberTicks(x, look) };
  if (x.scale === "number") return { ...linear, ticks };
  const callback = (value: number) => x.tickLabels[x.ticks.indexOf(value)];
  return {
    ...linear,
    bounds: "data",
    ticks: { ...ticks, callback },
    afterBuildTicks(axis: Scale) {
      axis.ticks = x.ticks.map((value) => ({ value }));
    },
  };
}

function tooltip(layout: ChartLayout, labels: string[], look: Look) {
  const { kind, x } = layout;
  const { theme, measure } = look;
  const seriesOf = (item: TooltipItem<Kind>) => layout.series[item.datasetIndex] as ChartSeries;
  const placeOf = (item: TooltipItem<Kind>) => {
    const place = seriesOf(item).x[item.dataIndex] as number;
    if (labels.length) return labels[kind === "histogram" ? item.dataIndex : place] as string;
    return x.scale === "time" ? timeText(place, x) : numberText(place, x);
  };
  const title = ([item]: TooltipItem<Kind>[]) => {
    const named = kind === "scatter" && x.scale === "number" && x.title;
    const text = item ? `${named ? `${x.title}: ` : ""}${placeOf(item)}` : "";
    return wrapped(text, Math.min(280, look.width * 0.45), measure);
  };
  const label = (item: TooltipItem<Kind>) => {
    const series = seriesOf(item);
    const value = numberText(series.y[item.dataIndex] as number, layout.y);
    const own = layout.legend && kind !== "pie";
    const name = own ? series.name : layout.counts ? look.count : layout.y.title;
    const part = kind === "pie" ? ` (${share(series, item.dataIndex)})` : "";
    return `${name && `${shortened(name, look.width * 0.3, measure)}: `}${value}${part}`;
  };
  return {
    backgroundColor: theme.background,
    borderColor: theme.muted,
    borderWidth: 1,
    titleColor: theme.text,
    bodyColor: theme.text,
    titleFont: { ...theme.font, weight: "bold" },
    bodyFont: theme.font,
    multiKeyBackground: theme.background,
    displayColors: layout.legend,
    boxPadding: 4,
    // Points can lie on one another, and the title is that of the first.
    filter: (item: TooltipItem<Kind>, at: number, [first = item]: TooltipItem<Kind>[]) =>
      seriesOf(item).y[item.dataIndex] !== null &&
      (kind === "scatter" ? at === 0 : placeOf(item) === placeOf(first)),
    callbacks: { title, label },
  };
}
