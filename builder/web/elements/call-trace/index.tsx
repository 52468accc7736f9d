// patchbridge-agent-call-trace.js

import type { CallTraceSource } from "../../api/types";
import { define, ShellElement, styleSheet, variables } from "../../common/element";
import { languageOf } from "../../common/language";
import panel from "../../common/panel.css";
import { TracePanel } from "./panel";
import styles from "./styles.css";
import { TEXTS } from "./texts";

const sheet = styleSheet(
  variables(":host", "--patchbridge-agent-trace-", {
    color: ["#1f2329", "#e5e7eb"],
    font: "14px/1.5 system-ui, sans-serif",
    monospace: "ui-monospace, SFMono-Regular, Menlo, monospace",
    padding: "20px",
    background: ["#fff", "#111827"],
    "title-size": "16px",
    "muted-color": ["#667085", "#9ca3af"],
    gap: "14px",
    "card-padding": "14px",
    "card-background": ["#fff", "#1f2937"],
    "border-color": ["#e4e7ec", "#374151"],
    radius: "8px",
    "accent-color": ["#1e3a8a", "#93c5fd"],
    "accent-background": ["#eef2ff", "#1e3560"],
    "warning-color": ["#b54708", "#fcd34d"],
    "warning-background": ["#fef0c7", "#3b2f14"],
    "error-color": ["#b42318", "#fca5a5"],
    "error-background": ["#fee4e2", "#451a1f"],
    "row-background": ["#f8fafc", "#111827"],
    "row-hover-background": ["#eef2f6", "#263244"],
    "detail-background": ["#f2f4f7", "#111827"],
    "empty-background": ["#f8fafc", "#1f2937"],
  }),
  panel,
  styles,
);

/**
 * @property traceSource - Set it to the `callTraceSource` of the widget's ready event.
 */
class CallTraceElement extends ShellElement {
  #source: CallTraceSource | null = null;
  #unsubscribe: (() => void) | undefined;

  constructor() {
    super(sheet);
    this.upgrade("traceSource");
  }

  get traceSource() {
    return this.#source;
  }

  set traceSource(source: CallTraceSource | null) {
    this.#source = source ?? null;
    this.restart();
  }

  protected override start(): void {
    this.#unsubscribe = this.#source?.subscribe(() => this.redraw());
  }

  protected override stop(): void {
    this.#unsubscribe?.();
    this.#unsubscribe = undefined;
  }

  protected override view() {
    return <TracePanel source={this.#source} texts={TEXTS[languageOf(this)]} />;
  }
}

define("patchbridge-agent-call-trace", CallTraceElement);
