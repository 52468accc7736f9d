// The headless API: patchbridge-agent.mjs, and window.PatchBridgeAgent in the main bundle.

export { DEFAULT_LIMITS as DEFAULT_AGENT_EXECUTION_LIMITS } from "../generated/constants";
export { setRuntimeUrl } from "./build";
export { createAgentController } from "./controller";
export { FetchHttpTransport, HttpConversationClient, HttpModel, HttpToolClient } from "./http";
export { PageToolProvider } from "./page-tools";
export { BackendToolProvider, DefaultToolRegistry, ToolAlreadyRegisteredError } from "./registry";
export { DefaultAgentRuntime } from "./runtime";
