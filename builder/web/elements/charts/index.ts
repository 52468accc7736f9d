// Draws charts on a canvas, with Chart.js. `content/chart.tsx` loads this for the first one.

import {
  ArcElement,
  BarController,
  BarElement,
  CategoryScale,
  Chart,
  Filler,
  Legend,
  LinearScale,
  LineController,
  LineElement,
  PieController,
  PointElement,
  ScatterController,
  Tooltip,
} from "chart.js";
import type { ChartLayout } from "../../generated/public";
import { configuration, type Look, type Words } from "./configuration";
import { watchTheme } from "./theme";

Chart.register(
  ArcElement,
  BarController,
  BarElement,
  CategoryScale,
  Filler,
  Legend,
  LinearScale,
  LineController,
  LineElement,
  PieController,
  PointElement,
  ScatterController,
  Tooltip,
);

const MARGIN_PX = 16;

export interface Drawing {
  /** With its title and a background, as a PNG file. */
  picture(): Promise<Blob>;
  erase(): void;
}

let drawn: Promise<unknown> = Promise.resolve();

/** Each in a task of its own, so that ten charts do not hold up the page together. */
function inTurn(work: () => void): void {
  drawn = drawn
    .then(() => new Promise((resolve) => setTimeout(resolve)))
    .then(work)
    .catch(reportError);
}

/** The chart fills the canvas's parent, and follows its size and its colours. */
export function draw(canvas: HTMLCanvasElement, layout: ChartLayout, words: Words): Drawing {
  const place = canvas.parentElement as HTMLElement;
  const ruler = document.createElement("canvas").getContext("2d") as CanvasRenderingContext2D;
  let chart: Chart | undefined;
  let look: Look;
  let state: "drawn" | "waiting" | "erased" = "drawn";

  const paint = () => {
    const { clientWidth: width, clientHeight: height } = place;
    if (state === "erased" || !width) return;
    const theme = readTheme();
    ruler.font = `${theme.font.size}px ${theme.font.family}`;
    look = { ...words, theme, width, measure: (text) => ruler.measureText(text).width };
    chart?.destroy();
    Object.assign(canvas, { width, height });
    chart = new Chart(canvas, configuration(layout, look)) as Chart;
  };
  const repaint = () => {
    if (state !== "drawn") return;
    state = "waiting";
    inTurn(() => {
      if (state === "waiting") state = "drawn";
      paint();
    });
  };
  const readTheme = watchTheme(place, repaint);
  const resizes = new ResizeObserver(repaint);
  resizes.observe(place);

  return {
    picture() {
      if (!chart) paint();
      return picture(canvas, layout.title, look);
    },
    erase() {
      state = "erased";
      resizes.disconnect();
      chart?.destroy();
      place.replaceChildren(canvas);
    },
  };
}

function picture(chart: HTMLCanvasElement, title: string, { theme, width }: Look): Promise<Blob> {
  const scale = chart.width / width;
  const margin = MARGIN_PX * scale;
  const canvas = document.createElement("canvas");
  Object.assign(canvas, { width: chart.width + 2 * margin, height: chart.height + 4 * margin });
  const context = canvas.getContext("2d") as CanvasRenderingContext2D;
  context.fillStyle = theme.background;
  context.fillRect(0, 0, canvas.width, canvas.height);
  context.fillStyle = theme.text;
  context.font = `600 ${(theme.font.size + 2) * scale}px ${theme.font.family}`;
  context.fillText(title, margin, 2 * margin, chart.width);
  context.drawImage(chart, margin, 3 * margin);
  return new Promise((resolve) => canvas.toBlob((file) => resolve(file as Blob)));
}
