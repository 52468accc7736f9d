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
  "send-button-width": "32px",
  "popup-width": "400px",
  "popup-height": "640px",
  "sidebar-width": "420px",
  "edge-offset": "20px",
};

/** So much of the accent, in the background. */
export const tint = (percent: number, accent = "color-primary") =>
  `color-mix(in srgb,var(--_${accent}) ${percent}%,var(--_color-background))`;

const THEME: Defaults = {
  "font-family": '-apple-system, "Segoe UI", "PingFang SC", "Microsoft YaHei", sans-serif',
  "font-size": "14px",
  "font-size-small": "12px",
  "font-size-caption": "13px",
  "font-size-title": "15px",
  "font-size-large": "16px",
  "font-weight-emphasis": "600",
  "color-primary": ["#1c1c1f", "#ededef"],
  "color-primary-hover": tint(86),
  "color-primary-disabled": tint(35),
  // White or black, whichever can be read on the accent.
  "color-on-primary": "lch(from var(--_color-primary) calc((50 - l)*999) 0 0)",
  "color-background": ["#ffffff", "#1c1c1f"],
  "color-surface": ["#f9f9fa", "#222225"],
  "color-surface-muted": ["#f3f3f4", "#2e2e32"],
  "color-surface-hover": tint(7, "accent"),
  "color-text": ["#1c1c1f", "#ededef"],
  "color-text-subtle": ["#414147", "#d0d0d5"],
  "color-text-muted": ["#63636b", "#a8a8b0"],
  "color-border": ["#e7e7ea", "#35353a"],
  "color-control-border": ["#d0d0d5", "#505057"],
  "color-danger": ["#b91c1c", "#fca5a5"],
  "color-danger-background": ["#fef6f6", "#2c1f21"],
  "color-danger-border": ["#f6d5d5", "#5c2f31"],
  "color-warning": ["#9a4a08", "#f3cf7a"],
  "color-warning-background": ["#fffbf0", "#29251c"],
  "color-warning-border": ["#f3e3b8", "#52462a"],
  "color-overlay": ["#fffffff0", "#1c1c1ff0"],
  "color-header-button-hover": "var(--_color-surface-muted)",
  "spacing-2xs": "2px",
  "spacing-xs": "4px",
  "spacing-sm": "6px",
  "spacing-md": "8px",
  "spacing-lg": "10px",
  "spacing-xl": "12px",
  "spacing-2xl": "14px",
  "spacing-3xl": "16px",
  "spacing-5xl": "32px",
  "radius-md": "8px",
  "radius-lg": "10px",
  "radius-message": "18px",
  "radius-panel": "16px",
  "border-width": "1px",
  "disabled-opacity": ".5",
};

export const declared = (theme: Defaults, sizes?: Defaults) =>
  variables(":host", PREFIX, { ...sizes, ...theme }) +
  variables(':host([theme="none"])', PREFIX, theme, true);

export const frameVariables = () => declared(THEME, SIZES);
