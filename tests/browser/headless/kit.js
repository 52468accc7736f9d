// What a host page would write for itself, as short as the tests need it.

import * as agent from "@patchbridge-agent/agent";

const PATIENCE_MS = 30_000;
const cleanUps = [];
const logged = [];
let lastId = 0;

console.error = (...parts) => logged.push(parts);

/** Playwright would wait for ever for a promise that never settles. */
function finishing(work) {
  let timer;
  const late = new Promise((_, reject) => {
    timer = setTimeout(reject, PATIENCE_MS, new Error("The test's script never finished."));
  });
  return Promise.race([work(), late]).finally(() => clearTimeout(timer));
}

function cleanUp() {
  for (const undo of cleanUps.splice(0).reverse()) undo();
  return logged.splice(0).map((parts) => parts.map((part) => part?.message ?? String(part)));
}

function replace(owner, name, wrap) {
  const original = owner[name];
  owner[name] = wrap(original);
  cleanUps.push(() => (owner[name] = original));
}

function create(options = {}) {
  const place = options.provider ? {} : { endpoint };
  const controller = agent.createAgentController({ ...place, storageKey: scope, ...options });
  cleanUps.push(controller.dispose);
  return controller;
}

/** Resolves with the first value of a controller or a source that meets the condition. */
function until(source, condition) {
  return new Promise((resolve) => {
    const unsubscribe = source.subscribe((value) => {
      if (!condition(value)) return;
      queueMicrotask(() => unsubscribe());
      resolve(value);
    });
  });
}

const asked = async (controller) =>
  (await until(controller, (state) => state.pendingConfirmation)).pendingConfirmation;

function watch(source) {
  const values = [];
  source.subscribe((value) => values.push(value));
  return values;
}

const statuses = (states) => states.map((s) => s.status).filter((s, at, all) => s !== all[at - 1]);
const textOf = (block) => block.text ?? block.content?.[0].text ?? block.name ?? block.type;
const texts = ({ messages }) => messages.map((message) => message.blocks.map(textOf).join("|"));
const results = ({ messages }) =>
  messages.filter(({ role }) => role === "tool").map(({ blocks: [b] }) => [b.status, textOf(b)]);

const deeplyFrozen = (value) =>
  Object(value) !== value || (Object.isFrozen(value) && Object.values(value).every(deeplyFrozen));

function thrown(work) {
  try {
    work();
  } catch (cause) {
    return cause;
  }
  return null;
}

const rejection = (promise) => promise.then(() => null, (cause) => cause);
const signal = () => Promise.withResolvers();
const never = () => new Promise(() => {});
const aborted = (stop) =>
  stop.aborted || new Promise((done) => stop.addEventListener("abort", done));

/** Resolves once Python has handled everything that the page has sent so far. */
async function roundTrip() {
  const request = async () => Response.json({ tools: [] });
  await new agent.HttpToolClient("/unused", { request }).list();
}

async function collect(items) {
  const all = [];
  for await (const item of items) all.push(item);
  return all;
}

const start = (index, block) => ({ type: "block-start", index, block });
const delta = (text, index = 0) => ({ type: "block-delta", index, delta: { type: "text", text } });
const end = (index) => ({ type: "block-stop", index });
const stop = (stopReason, modelState = null) =>
  ({ type: "message-stop", stopReason, usage: null, modelState });
const begins = (...pieces) => [start(0, { type: "text" }), ...pieces.map((piece) => delta(piece))];
const says = (...pieces) => [...begins(...pieces), end(0), stop("end-turn")];

/** Each call is a name, or a name and then its arguments as an object or as pieces of text. */
function calls(...batch) {
  const events = batch.flatMap((call, index) => {
    const [name, ...pieces] = typeof call === "string" ? [call, {}] : call;
    const deltas = pieces.map((piece) => ({
      type: "tool-call",
      argumentsDelta: typeof piece === "string" ? piece : JSON.stringify(piece),
    }));
    return [
      start(index, { type: "tool-call", callId: `call-${++lastId}`, name }),
      ...deltas.map((each) => ({ type: "block-delta", index, delta: each })),
      end(index),
    ];
  });
  return [...events, stop("tool-use")];
}

/** Plays one reply for each request. A function in a reply is awaited where it stands. */
function scripted(...replies) {
  return {
    requests: [],
    async *stream(request, context, stopped) {
      this.requests.push(request);
      for (const step of replies.shift()) {
        if (typeof step === "function") await step(stopped, context);
        else yield step;
      }
    },
  };
}

const tool = (name, execute = () => "ok", more = {}) => ({
  name,
  description: `The tool ${name}.`,
  inputSchema: { type: "object" },
  annotations: { readOnlyHint: true },
  execute,
  ...more,
});
const writingTool = (name, execute) => tool(name, execute, { annotations: undefined });

function provided(name) {
  const { execute, ...described } = tool(name);
  return {
    definition: { ...described, title: null, source: "MCP", permissions: [] },
    invoke: async (_, { toolCallId }) => ({ toolCallId, content: name, isError: false }),
  };
}

const names = ({ tools }) => tools.map(({ name }) => name);
const callContext = { traceId: "trace", conversationId: null, toolCallId: "call" };
const question = { id: "question", role: "user", blocks: [{ type: "text", text: "Hi" }] };

/** Starts one run of a runtime that has no controller. */
function execute(model, { limits, tools = [], listener, ...options } = {}) {
  const registry = new agent.DefaultToolRegistry();
  for (const each of tools) registry.register(each);
  const runtime = new agent.DefaultAgentRuntime(model, {
    ...options,
    limits: { ...agent.DEFAULT_AGENT_EXECUTION_LIMITS, ...limits },
  });
  cleanUps.push(() => runtime.dispose());
  const input = {
    conversation: { messages: [question], modelState: null },
    toolSnapshot: registry.snapshot(),
    traceId: "trace",
    conversationId: null,
  };
  const events = [];
  const execution = runtime.start(input, (event) => {
    events.push(event);
    listener?.(event, execution);
  });
  return { ...execution, events, runtime, input };
}

function recordingHook(react) {
  const events = [];
  return {
    events,
    onEvent(event, context) {
      events.push({ ...event, ...context });
      react?.(event);
    },
  };
}

/** A ConversationClient over a Map. */
function memoryStore(newId = () => `conversation-${++lastId}`) {
  const saved = new Map();
  const put = (conversationId, title, revision, context) => {
    const times = { createdAt: "2020-01-01", updatedAt: "2020-01-01" };
    const conversation = { conversationId, title, revision, status: "ACTIVE", ...times };
    saved.set(conversationId, { conversation, context });
    return conversation;
  };
  return {
    saved,
    list: async () => [...saved.values()].map((entry) => entry.conversation),
    create: async (title) => put(newId(), title, 0, { messages: [], modelState: null }),
    get: async (id) => saved.get(id),
    save: async (id, { title, revision, context }) => put(id, title, revision + 1, context),
    delete: async (id) => saved.delete(id),
  };
}

/** A transport that answers each request with the next function's result. */
function answering(...answers) {
  const requests = [];
  return {
    requests,
    async request(url, init) {
      requests.push({ url, ...init });
      return answers.shift()(init);
    },
  };
}

const sse = (events) => events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join("");

/** A response that gives one piece for each read. An error breaks it, a function stalls it. */
function streaming(pieces, cancel) {
  async function pull(body) {
    const piece = pieces.shift();
    if (piece === undefined) body.close();
    else if (piece instanceof Error) body.error(piece);
    else if (typeof piece === "function") await piece();
    else body.enqueue(typeof piece === "string" ? new TextEncoder().encode(piece) : piece);
  }
  return new Response(new ReadableStream({ pull, cancel }, { highWaterMark: 0 }));
}

function streamFrom(transport, stopped) {
  const request = { responseMessageId: "reply", messages: [question], modelState: null, tools: [] };
  const context = { traceId: "trace", conversationId: null };
  return new agent.HttpModel(endpoint, transport).stream(request, context, stopped);
}

Object.assign(window, agent, {
  ...{ finishing, cleanUp, logged, replace, create, until, asked, watch, roundTrip, collect },
  ...{ statuses, texts, results, deeplyFrozen, thrown, rejection, signal, never, aborted },
  ...{ start, delta, end, stop, begins, says, calls, scripted, execute, recordingHook },
  ...{ tool, writingTool, provided, names, callContext, question, memoryStore },
  ...{ answering, sse, streaming, streamFrom },
});
