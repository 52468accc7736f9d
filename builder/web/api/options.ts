// Mistakes in options throw at once, long before Python is up to find them.

import { BUILD } from "../generated/build";
import { DEFAULT_LIMITS, LIMIT_MAXIMA, MEMORY_MAXIMA, MODEL_APIS } from "../generated/constants";
import type {
  AgentExecutionLimits,
  CreateAgentControllerOptions,
  MemorySettings,
  RuntimeOptions,
} from "./types";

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
  return checkSettings("limits", limits, DEFAULT_LIMITS, LIMIT_MAXIMA);
}

/** The project's settings, with the host's changes. Null if memory is off. */
function memorySettings({ memory }: Options): MemorySettings | null {
  if (memory === false) return null;
  return checkSettings("memory", { ...BUILD.memory, ...memory }, BUILD.memory, MEMORY_MAXIMA);
}

/** `given` must have the keys of `defaults`: positive integers where that has numbers, else text. */
function checkSettings<T extends object>(
  group: string,
  given: Partial<T>,
  defaults: T,
  maxima: Partial<Record<keyof T, number>>,
): T {
  const names = Object.keys(defaults) as (keyof T & string)[];
  const unknown = Object.keys(given).find((name) => !(name in defaults));
  if (unknown) throw new Error(`${group}.${unknown} is not a setting; use ${names.join(", ")}.`);
  for (const name of names) {
    const value = given[name];
    const max = maxima[name] ?? Number.MAX_SAFE_INTEGER;
    if (typeof defaults[name] !== "number") {
      if (typeof (value ?? "") !== "string") throw new Error(`${group}.${name} must be a string.`);
    } else if (typeof value !== "number" || !Number.isInteger(value) || value < 1 || value > max) {
      throw new Error(`${group}.${name} is ${value}; use an integer from 1 to ${max}.`);
    }
  }
  return { ...given } as T;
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
  if (HAS_PYTHON && options.engine && BUILD.code.hooks?.length) {
    throw new Error("This build's agent has hooks, which an engine would skip; give `runtime`.");
  }
  const { provider, callTrace } = options;
  if (provider && !(typeof provider.model === "string" && provider.url?.trim())) {
    throw new Error("provider needs a url and a model.");
  }
  if (provider && !URL.canParse(provider.url, document.baseURI)) {
    throw new Error(`provider.url is ${JSON.stringify(provider.url)}, which is not a URL.`);
  }
  checkChoice("provider.api", provider?.api, MODEL_APIS);
  checkChoice("history", options.history, ["local"]);
  checkChoice("callTrace.mode", callTrace && (callTrace.mode ?? null), ["memory", "persistent"]);
  return {
    ...options,
    memory: memorySettings(options) ?? false,
    runtime: copyRuntimeOptions(options.runtime),
  };
}
