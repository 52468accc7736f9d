// The element's attributes, and the project's settings, as a controller's options.

import { defaultScope, entryUrl } from "../../api/build";
import { checkChoice } from "../../api/options";
import { scriptedModel } from "../../api/project";
import type { CreateAgentControllerOptions, ModelProvider } from "../../api/types";
import { BUILD } from "../../generated/build";
import { BACKEND } from "../../generated/constants";
import type { ModelRule } from "../../generated/internal";

export const CONTROLLER_ATTRIBUTES = [
  "endpoint",
  "model-url",
  "model",
  "model-api",
  "instructions",
  "storage-key",
  "history",
  "call-trace",
  "page-tools",
];

/** A gateway that serves this script writes in its path, and "local" if it keeps no history. */
const [gatewayPath, gatewayHistory] = BACKEND.split(" ");

/** The options that say where answers come from, by the build's rules (`model_choice.py`). */
function modelOptions(element: Element): CreateAgentControllerOptions {
  const attribute = (name: string) => element.getAttribute(name) ?? undefined;
  const facts = {
    "model-url": attribute("model-url"),
    model: element.hasAttribute("model"),
    endpoint: element.hasAttribute("endpoint"),
    gateway: gatewayPath,
  };
  const rule = BUILD.modelRules.find(({ when }) => when.every((fact) => facts[fact])) as ModelRule;
  // With neither an endpoint nor a model, each question gets search results.
  if (HAS_SEARCH && rule.use === "search") return {};
  switch (rule.use) {
    case "provider": {
      const url = rule.url ?? facts["model-url"];
      const model = attribute("model") ?? rule.model ?? "";
      return { provider: { url, model, api: attribute("model-api") ?? rule.api } as ModelProvider };
    }
    case "endpoint":
      return { endpoint: attribute("endpoint") ?? "/ai" };
    case "gateway": {
      const history = (attribute("history") ?? gatewayHistory) as "local" | undefined;
      return { endpoint: new URL(gatewayPath as string, entryUrl).href, history };
    }
    default: {
      // Stored apart, so that a scripted answer never shows up later as that of a real model.
      const storageKey = `${attribute("storage-key") ?? defaultScope}:script`;
      return { model: scriptedModel, storageKey };
    }
  }
}

export function modelOrigin(element: Element): string | undefined {
  const { provider } = modelOptions(element);
  return provider && new URL(provider.url, document.baseURI).origin;
}

export function optionsFor(element: Element): CreateAgentControllerOptions {
  const attribute = (name: string) => element.getAttribute(name) ?? undefined;
  const mode = attribute("call-trace") ?? "off";
  checkChoice("call-trace", mode, ["off", "memory", "persistent"]);
  return {
    instructions: attribute("instructions"),
    storageKey: attribute("storage-key"),
    history: attribute("history") as "local" | undefined,
    callTrace: mode === "off" ? undefined : { mode: mode as "memory" | "persistent" },
    ...modelOptions(element),
  };
}
