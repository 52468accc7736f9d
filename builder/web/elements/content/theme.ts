// The variables that nothing uses before Python runs, each "--patchbridge-agent-" and a name.

import type { Defaults } from "../../common/element";
import { declared, tint } from "../chat/theme";

const CONTENT: Defaults = {
  "color-surface-active": tint(11, "accent"),
  "color-danger-hover": ["#dc2626", "#f87171"],
  "color-reasoning": "var(--_color-text-muted)",
  "color-reasoning-strong": "var(--_color-text-muted)",
  "color-reasoning-background": "transparent",
  "color-code-background": ["#ececee", "#38383d"],
  "color-code-block-background": ["#f7f7f8", "#151517"],
  "color-remove-button": "rgba(17,24,39,.65)",
  "color-remove-button-hover": "rgba(17,24,39,.85)",
  "spacing-4xl": "24px",
  "radius-sm": "4px",
};

export const contentVariables = () => declared(CONTENT, { "image-max-size": "220px" });
