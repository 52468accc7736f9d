// What the build knows about the project, and where the files that it wrote are served.

import type { AgentCode, ModelRule, ModelSettings } from "../generated/internal";
import type { AgentExecutionLimits, MemorySettings, ToolDefinition } from "./types";

export interface Build {
  instructions: string | null;
  modelRules: ModelRule[];
  /** For whichever model the browser calls itself. */
  modelSettings: ModelSettings;
  modelChoices: string[];
  limits: AgentExecutionLimits;
  memory: MemorySettings;
  tools: ToolDefinition[];
  code: AgentCode;
  /** The settings of each kind of built-in tools that the project uses. */
  builtIn: Record<string, unknown>;
  /** The questions of the project's scripted model. */
  script: string[] | null;
  /** File names in the runtime folder, by role. */
  files: Record<string, string>;
}

declare const BUNDLE_URL: string;

// Read now: a classic script can learn its own URL only while it first runs.
const script = document.currentScript;
const bundleUrl = new URL(BUNDLE_URL, document.baseURI);
let runtimeUrl = new URL("runtime/", bundleUrl);

export function setRuntimeUrl(url: string): void {
  runtimeUrl = new URL(url.replace(/\/?$/, "/"), document.baseURI);
}

if (script?.dataset.runtimeUrl) setRuntimeUrl(script.dataset.runtimeUrl);

export const entryUrl = bundleUrl.href;
export const runtimeFileUrl = (name: string) => new URL(name, runtimeUrl).href;

/** Keeps two sites on one origin, as on GitHub Pages, out of each other's storage. */
export const defaultScope = `pywidget:${new URL(".", bundleUrl).pathname}`;
