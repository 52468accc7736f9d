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
  type Plugin,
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

type Steps = Generator<void, void>;

let drawn: Promise<unknown> = Promise.resolve();

/** Each step in a task of its own, so that neither a large chart nor ten hold up the page. */
function inTurn(steps: Steps): void {
  const work = async () => {
    do await new Promise((resolve) => setTimeout(resolve));
    while (!steps.next().done);
  };
  drawn = drawn.then(work).catch(reportError);
}

function finish(steps: Steps): void {
  while (!steps.next().done);
}

function copyOf(canvas: HTMLCanvasElement): HTMLCanvasElement {
  const { width, height } = canvas;
  const copy = Object.assign(document.createElement("canvas"), { width, height });
  copy.getContext("2d")?.drawImage(canvas, 0, 0);
  return copy;
}

/** The chart fills the canvas's parent, and follows its size and its colours. */
export function draw(canvas: HTMLCanvasElement, layout: ChartLayout, words: Words): Drawing {
  const place = canvas.parentElement as HTMLElement;
  const ruler = document.createElement("canvas").getContext("2d") as CanvasRenderingContext2D;
  let chart: Chart | undefined;
  let look: Look;
  /** Of the painting that is under way. */
  let steps: Steps | undefined;
  let isWaiting = false;
  let isErased = false;

  /** The library does all its work in one call, unless a plugin holds back the later stages. */
  function* paint(): Steps {
    const { clientWidth: width, clientHeight: height } = place;
    if (isErased || !width) return;
    const theme = readTheme();
    ruler.font = `${theme.font.size}px ${theme.font.family}`;
    look = { ...words, theme, width, measure: (text) => ruler.measureText(text).width };
    let stage: "axes" | "marks" | "pixels" = "axes";
    const stages: Plugin = {
      id: "stages",
      beforeDatasetsUpdate: () => stage !== "axes",
      beforeRender: () => stage === "pixels",
      beforeEvent: () => stage === "pixels",
    };
    const { data, ...config } = configuration(layout, look);
    const empty = { ...data, datasets: data.datasets.map((each) => ({ ...each, data: [] })) };
    const before = copyOf(canvas);
    chart?.destroy();
    Object.assign(canvas, { width, height });
    chart = new Chart(canvas, { ...config, data: empty, plugins: [stages] }) as Chart;
    // Or it would flicker when its size or its colours change.
    chart.ctx.drawImage(before, 0, 0, width, height);
    yield;
    chart.data = data;
    chart.update();
    yield;
    stage = "marks";
    chart.update();
    yield;
    stage = "pixels";
    chart.render();
    canvas.ariaBusy = "false";
  }
  const repaint = () => {
    if (isWaiting || isErased) return;
    isWaiting = true;
    inTurn(
      (function* () {
        isWaiting = false;
        steps = paint();
        yield* steps;
      })(),
    );
  };
  const readTheme = watchTheme(place, repaint);
  const resizes = new ResizeObserver(repaint);
  resizes.observe(place);
  canvas.ariaBusy = "true";

  return {
    picture() {
      if (steps) finish(steps);
      if (!chart) finish(paint());
      return picture(canvas, layout.title, look);
    },
    erase() {
      isErased = true;
      steps?.return();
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
