// The element's attributes, and the project's settings, as a controller's options.

import { defaultScope, entryUrl } from "../../api/build";
import { checkChoice } from "../../api/options";
import { scriptedModel } from "../../api/project";
import type { CreateAgentControllerOptions, ModelProvider } from "../../api/types";
import { BUILD } from "../../generated/build";
import { BACKEND } from "../../generated/constants";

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

/** Of the gateway that served this script, if one did. A public one keeps no conversations. */
const [gatewayPath, gatewayHistory] = BACKEND.split(" ");

function providerFor(element: Element): ModelProvider | undefined {
  const url = element.getAttribute("model-url");
  const served = gatewayPath && !element.hasAttribute("model");
  const project = url || served || element.hasAttribute("endpoint") ? null : BUILD.model;
  if (!(url || project)) return undefined;
  return {
    url: url || (project?.url ?? ""),
    model: element.getAttribute("model") ?? project?.name ?? "",
    api: (element.getAttribute("model-api") ?? project?.api) as ModelProvider["api"],
  };
}

export function modelOrigin(element: Element): string | undefined {
  const provider = providerFor(element);
  return provider && new URL(provider.url, document.baseURI).origin;
}

export function optionsFor(element: Element): CreateAgentControllerOptions {
  const attribute = (name: string) => element.getAttribute(name) ?? undefined;
  const mode = attribute("call-trace") ?? "off";
  checkChoice("call-trace", mode, ["off", "memory", "persistent"]);
  const common = {
    instructions: attribute("instructions"),
    storageKey: attribute("storage-key"),
    history: attribute("history") as "local" | undefined,
    callTrace: mode === "off" ? undefined : { mode: mode as "memory" | "persistent" },
  };
  const provider = providerFor(element);
  if (provider) return { ...common, provider };
  const named = attribute("endpoint");
  if (gatewayPath && named === undefined) {
    const history = (common.history ?? gatewayHistory) as "local" | undefined;
    return { ...common, history, endpoint: new URL(gatewayPath, entryUrl).href };
  }
  if (BUILD.script && named === undefined) {
    // Apart from real conversations, where its answers would lose their label.
    const storageKey = `${common.storageKey ?? defaultScope}:script`;
    return { ...common, model: scriptedModel, storageKey };
  }
  return { ...common, endpoint: named ?? "/ai" };
}
