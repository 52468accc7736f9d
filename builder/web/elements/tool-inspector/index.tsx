// patchbridge-agent-tool-inspector.js

import type { ToolInspectionSnapshot, ToolInspectionSource } from "../../api/types";
import { define, ShellElement, styleSheet, variables } from "../../common/element";
import { languageOf } from "../../common/language";
import panel from "../../common/panel.css";
import { messageOf } from "../../common/values";
import { Inspector } from "./inspector";
import styles from "./styles.css";
import { TEXTS } from "./texts";

const sheet = styleSheet(
  variables(":host", "--patchbridge-agent-tools-", {
    color: ["#1f2329", "#e5e7eb"],
    font: "14px/1.5 system-ui, sans-serif",
    padding: "20px",
    background: ["#fff", "#111827"],
    "title-size": "16px",
    "muted-color": ["#667085", "#9ca3af"],
    gap: "12px",
    "card-padding": "14px",
    "card-background": ["#fff", "#1f2937"],
    "border-color": ["#e4e7ec", "#374151"],
    radius: "8px",
    "accent-color": ["#1e3a8a", "#93c5fd"],
    "code-background": ["#f2f4f7", "#111827"],
    "empty-background": ["#f8fafc", "#1f2937"],
    "error-color": ["#b42318", "#fca5a5"],
  }),
  panel,
  styles,
);

/**
 * @property toolSource - Set it to the `toolInspectionSource` of the widget's ready event.
 */
class ToolInspectorElement extends ShellElement {
  #source: ToolInspectionSource | null = null;
  #snapshot: ToolInspectionSnapshot | null = null;
  #error: string | null = null;
  #unsubscribe: (() => void) | undefined;

  constructor() {
    super(sheet);
    this.upgrade("toolSource");
  }

  get toolSource() {
    return this.#source;
  }

  set toolSource(source: ToolInspectionSource | null) {
    if (source === this.#source) return;
    this.#unsubscribe?.();
    this.#source = source ?? null;
    this.#show(null);
    this.#unsubscribe = source?.subscribe((snapshot) => this.#show(snapshot));
    source?.refresh().catch((cause) => {
      if (source === this.#source) this.#show(this.#snapshot, messageOf(cause));
    });
  }

  protected override start(): void {}

  protected override stop(): void {
    this.toolSource = null;
  }

  protected override view() {
    const texts = TEXTS[languageOf(this)];
    return <Inspector snapshot={this.#snapshot} error={this.#error} texts={texts} />;
  }

  #show(snapshot: ToolInspectionSnapshot | null, error: string | null = null): void {
    this.#snapshot = snapshot;
    this.#error = error;
    this.redraw();
  }
}

define("patchbridge-agent-tool-inspector", ToolInspectorElement);
