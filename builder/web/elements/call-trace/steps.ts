// A trace's records in words and numbers.

import type { CallTraceRecord, ModelCallTraceRecord } from "../../api/types";
import type { Texts } from "./texts";

export interface Step {
  summary: string;
  start: number;
  /** Null while the step goes on, and if it never ended. */
  end: number | null;
  failed?: boolean;
  figures?: string[];
  details: [heading: string, text: string][];
}

export const clock = (time: number) => new Date(time).toTimeString().slice(0, 8);

export function duration(ms: number): string {
  if (ms < 999.5) return `${Math.round(ms)} ms`;
  if (ms < 59_950) return `${(ms / 1000).toFixed(1)} s`;
  const seconds = Math.round(ms / 1000);
  return `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}

function figures(call: ModelCallTraceRecord, texts: Texts): string[] {
  const { usage, firstTokenLatencyMs: latency, outputDurationMs: writing } = call;
  return [
    call.within && texts.within(call.within),
    usage && texts.tokens(usage.inputTokens, usage.outputTokens),
    usage?.cachedInputTokens && texts.cached(usage.cachedInputTokens),
    latency !== null && texts.firstToken(duration(latency)),
    usage && writing && texts.speed(((usage.outputTokens * 1000) / writing).toFixed(1)),
  ].filter((figure) => typeof figure === "string");
}

export function describe(record: CallTraceRecord, texts: Texts): Step {
  switch (record.type) {
    case "user-input":
      return {
        summary: record.text,
        start: record.at,
        end: null,
        figures: record.imageCount ? [texts.images(record.imageCount)] : [],
        details: [[texts.text, record.text]],
      };
    case "model-call": {
      const calls = record.toolCallIds.length;
      return {
        summary: record.text.trim() || (calls ? texts.toolCalls(calls) : record.reasoning || "…"),
        start: record.startedAt,
        end: record.endedAt,
        figures: figures(record, texts),
        details: [
          [texts.reasoning, record.reasoning],
          [texts.text, record.text],
          [texts.stopReason, record.stopReason ?? texts.unfinished],
        ],
      };
    }
    case "tool-call":
      return {
        summary: record.toolName,
        start: record.startedAt,
        end: record.endedAt,
        failed: record.isError === true,
        details: [
          [texts.arguments, record.argumentsText],
          [texts.result, record.endedAt === null ? texts.unfinished : record.resultText],
        ],
      };
    case "confirmation": {
      const { approved } = record;
      const answer = approved ? texts.approved : approved === null ? texts.asked : texts.rejected;
      return {
        summary: answer,
        start: record.requestedAt,
        end: record.resolvedAt,
        details: [[record.toolName, answer]],
      };
    }
  }
}
