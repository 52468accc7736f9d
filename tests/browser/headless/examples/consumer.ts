// Compiled, never run. Each expected error shows that a type has not decayed to `any`.

import {
  type AgentHook,
  type AgentState,
  BackendToolProvider,
  createAgentController,
  DEFAULT_AGENT_EXECUTION_LIMITS,
  DefaultAgentRuntime,
  DefaultToolRegistry,
  FetchHttpTransport,
  HttpConversationClient,
  HttpModel,
  HttpToolClient,
  type HttpTransport,
  type Model,
  type ModelInterceptor,
  ToolAlreadyRegisteredError,
  type ToolInterceptor,
} from "@patchbridge-agent/agent";

const transport: HttpTransport = {
  request: (url, init) => new FetchHttpTransport().request(url, { ...init, cache: "no-store" }),
};
const model: Model = {
  async *stream() {
    yield { type: "message-stop", stopReason: "end-turn", usage: null, modelState: null };
  },
};
const hook: AgentHook = {
  onEvent(event, { traceId }) {
    if (event.type === "execution-failed") console.log(traceId, event.errorCode);
  },
};
const cooler: ModelInterceptor = {
  intercept: (request, context, signal, next) =>
    next({ ...request, temperature: 0 }, context, signal),
};
const audited: ToolInterceptor = { intercept: (invocation, next) => next(invocation) };

const registry: DefaultToolRegistry = new DefaultToolRegistry([
  new BackendToolProvider(new HttpToolClient("/ai", transport)),
]);
const controller = createAgentController({
  endpoint: "/ai",
  engine: new DefaultAgentRuntime(new HttpModel("/ai", transport), {
    limits: { ...DEFAULT_AGENT_EXECUTION_LIMITS, maxModelCalls: 8 },
    hooks: [hook],
    modelInterceptors: [cooler],
    toolInterceptors: [audited],
  }),
  toolRegistry: registry,
  conversationClient: new HttpConversationClient("/ai"),
  callTrace: { mode: "memory" },
});

controller.subscribe((state: AgentState) => {
  for (const block of state.messages.flatMap((message) => message.blocks)) {
    if (block.type === "tool-call") console.log(block.input);
  }
  // @ts-expect-error: snapshots are immutable.
  state.messages.pop();
});

try {
  controller.registerTool({
    name: "frontend.open",
    description: "Opens a record.",
    inputSchema: { type: "object", properties: { id: { type: "string" } }, required: ["id"] },
    execute: async (args, { signal }) => (await fetch(`/records/${args.id}`, { signal })).json(),
  });
} catch (cause) {
  if (cause instanceof ToolAlreadyRegisteredError) console.log(cause.toolName);
}

await controller.sendMessage("Hi", [{ source: { type: "url", url: "/pump.png" } }]);

createAgentController({ endpoint: "/ai", model, runtime: { limits: { maxToolCalls: 1 } } });
createAgentController({ provider: { url: "/v1", model: "small" }, context: () => ({ id: 7 }) });
// @ts-expect-error: a runtime of one's own needs all five limits.
new DefaultAgentRuntime(model, { limits: { maxToolCalls: 1 } });
// @ts-expect-error: there is no such mode.
createAgentController({ endpoint: "/ai", callTrace: { mode: "always" } });
// @ts-expect-error: an intent's arguments have the types that Python gives them.
controller.renameConversation("id", 7);
// @ts-expect-error: the widget's own intents are not published.
controller.applyRemedy("retry");
