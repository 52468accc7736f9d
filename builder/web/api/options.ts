// Mistakes in options throw at once, long before Python is up to find them.

import { DEFAULT_LIMITS, MAX_DURATION_MS } from "../generated/constants";
import type { AgentExecutionLimits, CreateAgentControllerOptions, RuntimeOptions } from "./types";

type Options = CreateAgentControllerOptions;

const EXCLUSIVE: [keyof Options, keyof Options][] = [
  ["endpoint", "provider"],
  ["engine", "model"],
  ["engine", "runtime"],
  ["engine", "provider"],
  ["model", "provider"],
  ["toolRegistry", "toolClient"],
  ["history", "conversationClient"],
];

export function checkLimits(limits: Partial<AgentExecutionLimits>): AgentExecutionLimits {
  const names = Object.keys(DEFAULT_LIMITS) as (keyof AgentExecutionLimits)[];
  const unknown = Object.keys(limits).find((name) => !(name in DEFAULT_LIMITS));
  if (unknown) throw new Error(`${unknown} is not a limit; they are ${names.join(", ")}.`);
  for (const name of names) {
    const value = limits[name] ?? Number.NaN;
    const max = name === "maxDurationMs" ? MAX_DURATION_MS : Number.MAX_SAFE_INTEGER;
    if (!Number.isInteger(value) || value < 1 || value > max) {
      throw new Error(`limits.${name} is ${limits[name]}; use an integer from 1 to ${max}.`);
    }
  }
  return { ...limits } as AgentExecutionLimits;
}

/** Python is told how many hooks there are, so a host's later change must not reach the lists. */
export function copyRuntimeOptions(options: RuntimeOptions = {}): RuntimeOptions {
  return {
    ...options,
    hooks: [...(options.hooks ?? [])],
    modelInterceptors: [...(options.modelInterceptors ?? [])],
    toolInterceptors: [...(options.toolInterceptors ?? [])],
  };
}

export function checkChoice(name: string, value: unknown, choices: string[]): void {
  if (value !== undefined && !choices.includes(value as string)) {
    throw new Error(`${name} is ${JSON.stringify(value)}; use ${choices.join(" or ")}.`);
  }
}

/** A copy without the options that are null, as an attribute that is not set would give. */
export function readOptions(given: Options | undefined): Options {
  const options: Options = Object.fromEntries(
    Object.entries(given ?? {}).filter(([, value]) => value !== null),
  );
  for (const [one, other] of EXCLUSIVE) {
    if (options[one] !== undefined && options[other] !== undefined) {
      throw new Error(`Give either ${one} or ${other}, not both.`);
    }
  }
  for (const name of ["endpoint", "instructions", "storageKey"] as const) {
    if (typeof (options[name] ?? "") !== "string") throw new Error(`${name} must be a string.`);
  }
  const { provider, callTrace } = options;
  if (provider && !(typeof provider.model === "string" && provider.url?.trim())) {
    throw new Error("provider needs a url and a model.");
  }
  if (provider && !isUrl(provider.url)) {
    throw new Error(`provider.url is ${JSON.stringify(provider.url)}, which is not a URL.`);
  }
  checkChoice("provider.api", provider?.api, ["openai"]);
  checkChoice("history", options.history, ["local"]);
  checkChoice("callTrace.mode", callTrace && (callTrace.mode ?? null), ["memory", "persistent"]);
  return { ...options, runtime: copyRuntimeOptions(options.runtime) };
}

function isUrl(text: string): boolean {
  try {
    return Boolean(new URL(text, document.baseURI));
  } catch {
    return false;
  }
}
