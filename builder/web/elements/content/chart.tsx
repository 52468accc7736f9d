// A tool's chart. The library that draws it is fetched when the first one comes near the view.

import type { ComponentChild } from "preact";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { fill, languageOf } from "../../common/language";
import type { ChartLayout } from "../../generated/public";
import type { Drawing } from "../charts";
import type { Props } from "../chat/chat";
import { IconButton } from "./buttons";
import { download } from "./download";

const HEIGHT_PX = 260;
const MAX_HEIGHT_PX = 4000;

let load: (() => Promise<typeof import("../charts")>) | undefined;

/** Known before the library is here, so that nothing moves when it arrives. */
function heightOf({ horizontal, stacked, legend, series, x }: ChartLayout): number {
  const entries = legend ? (series.length > 1 ? series : x.labels).length : 0;
  const around = Math.ceil(entries / 4) * 22;
  if (!horizontal) return HEIGHT_PX + around;
  const row = Math.max(x.labels.length > 20 ? 19 : 26, stacked ? 0 : series.length * 9 + 8);
  return Math.min(MAX_HEIGHT_PX, x.labels.length * row + 56 + around);
}

interface ChartProps extends Props {
  layout: string;
  name: string;
  children: ComponentChild[];
}

export function Chart({ chat, texts, layout: written, name, children }: ChartProps) {
  const layout = useMemo<ChartLayout>(() => JSON.parse(written), [written]);
  const canvas = useRef<HTMLCanvasElement>(null);
  const [drawing, setDrawing] = useState<Drawing | "failed">();
  const [attempts, setAttempts] = useState(0);
  useEffect(() => {
    const element = canvas.current as HTMLCanvasElement;
    const words = {
      language: languageOf(element),
      other: texts.chartOther,
      count: texts.chartCount,
    };
    let own: Drawing | undefined;
    let gone = false;
    const start = async () => {
      load ??= chat.lazily("charts");
      const { draw } = await load();
      if (gone) return;
      own = draw(element, layout, words);
      setDrawing(own);
    };
    const nearness = new IntersectionObserver((changes) => {
      if (!changes.some((change) => change.isIntersecting)) return;
      nearness.disconnect();
      start().catch(() => setDrawing("failed"));
    });
    setDrawing(undefined);
    nearness.observe(element.closest(".chart") as Element);
    return () => {
      gone = true;
      nearness.disconnect();
      own?.erase();
    };
  }, [layout, texts, attempts]);
  const save = async (from: Drawing) => download(`${name}.png`, await from.picture(), "image/png");
  return (
    <div class="chart" part="chart">
      <div class="plot" tabindex={layout.horizontal ? 0 : undefined} hidden={drawing === "failed"}>
        <div style={{ height: `${heightOf(layout)}px` }}>
          <canvas ref={canvas} role="img" aria-label={fill(texts.chartImage, { name })} />
        </div>
      </div>
      {drawing === "failed" ? (
        <p class="caption" role="status">
          {texts.chartFailed}{" "}
          <button type="button" class="plain" onClick={() => setAttempts(attempts + 1)}>
            {texts.retry}
          </button>
        </p>
      ) : (
        drawing && (
          <IconButton
            icon="download"
            label={texts.chartPicture}
            onClick={() => chat.attempt(save(drawing))}
          />
        )
      )}
      {children}
    </div>
  );
}
