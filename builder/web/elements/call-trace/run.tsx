// One run as a card, with a row and a bar on its timeline for each step.

import { useMemo } from "preact/hooks";
import type { ExecutionTrace } from "../../api/types";
import { clock, describe, duration } from "./steps";
import type { Texts } from "./texts";

interface Props {
  trace: ExecutionTrace;
  number: number;
  texts: Texts;
  openRow: string | null;
  toggle(row: string): void;
}

/** A line breaks between two figures, never inside one. */
const listed = (figures: string[]) =>
  figures.map((figure) => figure.replaceAll(" ", "\u00a0")).join("\u00a0· ");

/** Each step of a run publishes all the runs, and only one of them has changed. */
export function Run(props: Props) {
  const { trace, number, texts, openRow } = props;
  const ownRow = openRow?.startsWith(trace.traceId) && openRow;
  return useMemo(() => <Card {...props} />, [trace, number, texts, ownRow]);
}

function Card({ trace, number, texts, openRow, toggle }: Props) {
  const { traceId, startedAt, endedAt, failed, records } = trace;
  const state = failed ? "failed" : (trace.outcome?.type ?? "running");
  const steps = records.map((record) => ({ kind: record.type, ...describe(record, texts) }));
  // The step that a run failed in is the last one that did not end.
  const failedAt = failed ? steps.findLastIndex((step) => step.end === null) : 0;
  const latest = endedAt ?? Math.max(...steps.map((step) => step.end ?? step.start));
  const place = (time: number) =>
    `${(100 * (time - startedAt)) / Math.max(latest - startedAt, 1)}%`;
  const count = (kind: string) => records.filter((record) => record.type === kind).length;
  const usages = records.flatMap((record) => (record.type === "model-call" && record.usage) || []);
  const sum = (kind: "inputTokens" | "outputTokens") =>
    usages.reduce((total, usage) => total + usage[kind], 0);
  const totals = [
    clock(startedAt),
    texts.modelCalls(count("model-call")),
    texts.toolCalls(count("tool-call")),
    ...(usages.length ? [texts.totalTokens(sum("inputTokens"), sum("outputTokens"))] : []),
    ...(endedAt === null ? [] : [duration(endedAt - startedAt)]),
  ];
  return (
    <li part="trace">
      <div part="trace-heading">
        <h3>{texts.run(number)}</h3>
        <span part="status" class={`badge ${state}`}>
          {texts[state]}
          {failed && ` · ${failed.code}`}
        </span>
        <span class="figures">{listed(totals)}</span>
      </div>
      {failed && <p class="failure">{failed.message}</p>}
      {steps.map(({ kind, start, end, ...step }, at) => {
        const row = `${traceId} ${at}`;
        return (
          <div key={row}>
            <button
              type="button"
              part="record"
              data-kind={kind}
              data-error={Boolean(step.failed) || (at > 0 && at === failedAt)}
              aria-expanded={row === openRow}
              onClick={() => toggle(row)}
            >
              <span class="kind">{texts[kind]}</span>
              <span class="summary">{step.summary}</span>
              <span class="figures">{end === null ? "" : duration(end - start)}</span>
              <span class="figures more">{listed([clock(start), ...(step.figures ?? [])])}</span>
              {kind !== "user-input" && (
                <svg class="bar" aria-hidden="true">
                  <line x1={place(start)} x2={place(end ?? latest)} y1="50%" y2="50%" />
                </svg>
              )}
            </button>
            {row === openRow && (
              <dl part="detail">
                {step.details
                  .filter(([, text]) => text)
                  .flatMap(([heading, text]) => [
                    <dt key={`${heading} term`}>{heading}</dt>,
                    <dd key={heading}>
                      <pre>{text}</pre>
                    </dd>,
                  ])}
              </dl>
            )}
          </div>
        );
      })}
    </li>
  );
}
