// The widget's CSS variables, each `--patchbridge-agent-` and a name from here.

import { type Defaults, variables } from "../../common/element";

const PREFIX = "--patchbridge-agent-";

/** These keep their defaults under `theme="none"`. */
const SIZES: Defaults = {
  "panel-width": "100%",
  "panel-height": "100%",
  "panel-min-height": "420px",
  "conversation-list-width": "200px",
  "message-max-width": "82%",
  "input-max-height": "110px",
  "send-button-width": "64px",
  "popup-width": "400px",
  "popup-height": "640px",
  "sidebar-width": "420px",
  "edge-offset": "20px",
  "z-index": "1000",
};

const THEME: Defaults = {
  "font-family": '-apple-system, "Segoe UI", "PingFang SC", "Microsoft YaHei", sans-serif',
  "font-size": "14px",
  "font-size-small": "12px",
  "font-size-caption": "13px",
  "font-size-title": "15px",
  "font-size-large": "16px",
  "font-weight-emphasis": "600",
  "color-primary": "#2563eb",
  "color-primary-hover": "#1d4ed8",
  "color-primary-disabled": ["#93c5fd", "#1e3a8a"],
  "color-on-primary": "#ffffff",
  "color-background": ["#ffffff", "#111827"],
  "color-surface": ["#f9fafb", "#161f2f"],
  "color-surface-muted": ["#f3f4f6", "#1f2937"],
  "color-surface-hover": ["#eff6ff", "#1c2942"],
  "color-text": ["#1f2937", "#f3f4f6"],
  "color-text-subtle": ["#374151", "#d1d5db"],
  "color-text-muted": ["#6b7280", "#9ca3af"],
  "color-border": ["#e5e7eb", "#2b3648"],
  "color-control-border": ["#d1d5db", "#4b5563"],
  "color-danger": ["#b91c1c", "#fca5a5"],
  "color-danger-background": ["#fef2f2", "#341a20"],
  "color-danger-border": ["#fecaca", "#7f1d1d"],
  "color-warning": ["#b45309", "#fcd34d"],
  "color-warning-background": ["#fffbeb", "#2b2415"],
  "color-warning-border": ["#fde68a", "#6b4e16"],
  "color-overlay": ["rgba(255,255,255,.94)", "rgba(17,24,39,.94)"],
  "color-header-button-hover": "rgba(255,255,255,.2)",
  "spacing-2xs": "2px",
  "spacing-xs": "4px",
  "spacing-sm": "6px",
  "spacing-md": "8px",
  "spacing-lg": "10px",
  "spacing-xl": "12px",
  "spacing-2xl": "14px",
  "spacing-3xl": "16px",
  "spacing-5xl": "32px",
  "radius-md": "6px",
  "radius-lg": "8px",
  "radius-message": "10px",
  "radius-panel": "12px",
  "border-width": "1px",
  "disabled-opacity": ".5",
};

/** Nothing uses these before Python runs, so they load with the content. */
const CONTENT: Defaults = {
  "color-surface-active": ["#dbeafe", "#1e3560"],
  "color-danger-hover": ["#dc2626", "#f87171"],
  "color-reasoning": ["#7c3aed", "#c4b5fd"],
  "color-reasoning-strong": ["#6d28d9", "#ddd6fe"],
  "color-reasoning-background": ["#f5f3ff", "#221d3d"],
  "color-code-background": ["#e8ebf0", "#374151"],
  "color-code-block-background": ["#f6f8fa", "#0b1220"],
  "color-remove-button": "rgba(17,24,39,.65)",
  "color-remove-button-hover": "rgba(17,24,39,.85)",
  "spacing-4xl": "24px",
  "radius-sm": "4px",
};

const declared = (theme: Defaults, sizes?: Defaults) =>
  variables(":host", PREFIX, { ...sizes, ...theme }) +
  variables(':host([theme="none"])', PREFIX, theme, true);

export const frameVariables = () => declared(THEME, SIZES);

export const contentVariables = () => declared(CONTENT, { "image-max-size": "220px" });
