// The headless API: first the types that only JavaScript has, then those that come from Python.

import type {
  AgentExecutionLimits,
  AgentIntents,
  AgentInterrupt,
  AgentLifecycleEvent,
  AgentProgressEvent,
  AgentRunResult,
  AgentState,
  AgentTerminalLifecycleEvent,
  CallTraceSnapshot,
  Conversation,
  ConversationContext,
  ConversationDetail,
  ConversationSaveBody,
  JsonObject,
  MemorySettings,
  ModelApi,
  ModelCallContext,
  ModelRequest,
  ModelStreamEvent,
  SpentLimits,
  TextBlock,
  ToolAnnotations,
  ToolCallContext,
  ToolCallResult,
  ToolDefinition,
  ToolResultEvent,
  TurnEndEvent,
} from "../generated/public";

export type * from "../generated/public";

export type Unsubscribe = () => void;

// Messages

export type ToolResultTextContent = TextBlock;
export type ToolResultContent = ToolResultTextContent;

// Conversations

export interface ConversationClient {
  list(signal?: AbortSignal): Promise<readonly Conversation[]>;
  create(title: string | null, signal?: AbortSignal): Promise<Conversation>;
  get(id: string, signal?: AbortSignal): Promise<ConversationDetail>;
  save(id: string, body: ConversationSaveBody, signal?: AbortSignal): Promise<Conversation>;
  delete(id: string, signal?: AbortSignal): Promise<void>;
}

// Tools

export type BrowserToolAnnotations = ToolAnnotations;
export interface BrowserToolExecutionContext extends ToolCallContext {
  readonly signal: AbortSignal;
}
export interface BrowserTool {
  readonly name: string;
  readonly title?: string | null;
  /** For a tool that only reads: what the widget says of one call, and of `{count}` of them. */
  readonly summary?: readonly [one: string, several: string];
  readonly description: string;
  readonly inputSchema: JsonObject;
  readonly annotations?: BrowserToolAnnotations;
  execute(args: JsonObject, context: BrowserToolExecutionContext): unknown;
}
/** A call that has succeeded. `result` is the text that the model got. */
export interface FinishedCall {
  readonly callId: string;
  readonly name: string;
  readonly arguments: JsonObject;
  readonly result: string;
}
/** For the element's `renderers`, by a tool's name. A string is shown as text. */
export type ToolRenderers = Record<string, (call: FinishedCall) => Node | string | null>;
export interface ExecutableTool {
  readonly definition: ToolDefinition;
  invoke(args: JsonObject, context: ToolCallContext, signal?: AbortSignal): Promise<ToolCallResult>;
}
export interface BrowserToolProvider {
  readonly id: string;
  load(signal?: AbortSignal): Promise<readonly ExecutableTool[]>;
}
export interface ToolClient {
  list(signal?: AbortSignal): Promise<readonly ToolDefinition[]>;
  call(
    name: string,
    args: JsonObject,
    context: ToolCallContext,
    signal?: AbortSignal,
  ): Promise<ToolCallResult>;
}
export interface ToolRegistrySnapshot {
  readonly revision: number;
  readonly tools: readonly ToolDefinition[];
  /** Asks for no approval. */
  readonly invoke: ToolClient["call"];
  /** What is wrong with these arguments according to the tool's schema, or null. */
  check?(name: string, args: JsonObject, signal?: AbortSignal): Promise<string | null>;
}
export interface ToolRegistration {
  readonly definition: ToolDefinition;
  dispose(): void;
}
export interface ToolProviderRegistration {
  refresh(signal?: AbortSignal): Promise<ToolRegistrySnapshot>;
  dispose(): void;
}
export interface ToolRegistry {
  snapshot(): ToolRegistrySnapshot;
  register(tool: BrowserTool): ToolRegistration;
  /** Loads every provider; if one fails, nothing changes. */
  refresh(signal?: AbortSignal): Promise<ToolRegistrySnapshot>;
  addProvider(provider: BrowserToolProvider): ToolProviderRegistration;
  subscribe(listener: (snapshot: ToolRegistrySnapshot) => void): Unsubscribe;
}
export type ToolInspectionScope = "current-registry" | "current-execution";
export interface ToolInspectionSnapshot {
  readonly revision: number;
  readonly tools: readonly ToolDefinition[];
  readonly scope: ToolInspectionScope;
}
export interface ToolInspectionSource {
  snapshot(): ToolInspectionSnapshot;
  subscribe(listener: (snapshot: ToolInspectionSnapshot) => void): Unsubscribe;
  refresh(signal?: AbortSignal): Promise<ToolInspectionSnapshot>;
}

// Models

export type ModelCallNext = (
  request: ModelRequest,
  context: ModelCallContext,
  signal: AbortSignal,
) => AsyncIterable<ModelStreamEvent>;
export interface Model {
  stream: ModelCallNext;
}
export interface HttpTransport {
  request(url: string, init: RequestInit): Promise<Response>;
}

// Runs

export interface AgentInterruptResponse {
  readonly interruptId: string;
  readonly value: boolean;
}
export interface AgentRunInput extends ModelCallContext {
  readonly conversation: ConversationContext;
  readonly toolSnapshot: ToolRegistrySnapshot;
  readonly instructions?: string | null;
  /** What the `context` option gave for this turn. */
  readonly context?: string | null;
  /** Without it, the run summarises nothing. */
  readonly memory?: Partial<MemorySettings> | null;
  /** How much of the limits the turn used before a page tool brought it to this page. */
  readonly spent?: SpentLimits;
}
export type AgentExecutionEvent =
  AgentProgressEvent | { readonly type: "interrupt"; readonly interrupt: AgentInterrupt };
export interface AgentExecution {
  readonly result: Promise<AgentRunResult>;
  cancel(): void;
  respond(response: AgentInterruptResponse): void;
}
export interface AgentEngine {
  start(input: AgentRunInput, listener: (event: AgentExecutionEvent) => void): AgentExecution;
  dispose(): void;
}
export type AgentHookContext = ModelCallContext;
export interface AgentHook {
  onEvent(event: AgentLifecycleEvent, context: AgentHookContext): void;
}
export interface AgentHookFailure {
  readonly hookIndex: number;
  readonly event: AgentTerminalLifecycleEvent;
  readonly context: AgentHookContext;
  readonly cause: unknown;
}
export interface ModelInterceptor {
  intercept(
    request: ModelRequest,
    context: ModelCallContext,
    signal: AbortSignal,
    next: ModelCallNext,
  ): AsyncIterable<ModelStreamEvent>;
}
export interface BrowserToolInvocation {
  readonly tool: ToolDefinition;
  readonly arguments: JsonObject;
  readonly context: ToolCallContext;
  readonly signal: AbortSignal;
}
export type ToolCallNext = (invocation: BrowserToolInvocation) => Promise<ToolCallResult>;
export interface ToolInterceptor {
  intercept(invocation: BrowserToolInvocation, next: ToolCallNext): Promise<ToolCallResult>;
}
export type RuntimeIdKind = "message" | "interrupt";
export interface RuntimeOptions {
  readonly limits?: Partial<AgentExecutionLimits>;
  /** A monotonic clock in milliseconds. */
  readonly now?: () => number;
  readonly createId?: (kind: RuntimeIdKind) => string;
  readonly hooks?: readonly AgentHook[];
  readonly onHookError?: (failure: AgentHookFailure) => void;
  readonly modelInterceptors?: readonly ModelInterceptor[];
  readonly toolInterceptors?: readonly ToolInterceptor[];
}
export interface DefaultAgentRuntimeOptions extends RuntimeOptions {
  readonly limits: AgentExecutionLimits;
}

// The call trace

export interface CallTraceSource {
  snapshot(): CallTraceSnapshot;
  subscribe(listener: (snapshot: CallTraceSnapshot) => void): Unsubscribe;
  /** Forgets the traces of the current conversation, in memory and in storage. */
  clear(): void;
}

// The controller

export interface ModelProvider {
  /** The API's base URL, such as `http://localhost:11434/v1`. */
  readonly url: string;
  readonly model: string;
  /** By default `openai-responses` for OpenAI's own host, and `openai` for any other. */
  readonly api?: ModelApi;
  readonly apiKey?: string;
}
export interface CreateAgentControllerOptions {
  /** The root of an /ai API. Give either this or `provider`. */
  readonly endpoint?: string;
  /** A model API that the browser calls itself. Conversations then stay in the browser. */
  readonly provider?: ModelProvider;
  /** Keeps conversations in the browser even with an `endpoint`. */
  readonly history?: "local";
  /** Replaces the project's instructions. */
  readonly instructions?: string;
  /** Changes some of the project's memory settings, or turns memory off. */
  readonly memory?: Partial<MemorySettings> | false;
  /** Called for each turn. The model gets the result with the question; it is not stored. */
  readonly context?: () => unknown;
  readonly engine?: AgentEngine;
  readonly model?: Model;
  readonly runtime?: RuntimeOptions;
  readonly transport?: HttpTransport;
  readonly toolClient?: ToolClient;
  readonly toolRegistry?: ToolRegistry;
  readonly conversationClient?: ConversationClient;
  /** Scopes everything that is kept in the browser. Make it differ for each user. */
  readonly storageKey?: string;
  readonly callTrace?: { readonly mode: "memory" | "persistent"; readonly storageKey?: string };
  readonly onEvent?: (event: ToolResultEvent | TurnEndEvent | FeedbackEvent) => void;
}
export interface PatchBridgeAgentController extends AgentIntents {
  getState(): AgentState;
  subscribe(listener: (state: AgentState) => void): Unsubscribe;
  registerTool(tool: BrowserTool): ToolRegistration;
  getToolRegistry(): ToolRegistry;
  getToolInspectionSource(): ToolInspectionSource;
  getCallTraceSource(): CallTraceSource;
  dispose(): void;
}

export function createAgentController(
  options: CreateAgentControllerOptions,
): PatchBridgeAgentController;

/** Says where the build's `assets/runtime/` folder is, if it is not beside this bundle. */
export function setRuntimeUrl(url: string): void;

export const DEFAULT_AGENT_EXECUTION_LIMITS: AgentExecutionLimits;

export class DefaultAgentRuntime implements AgentEngine {
  constructor(model: Model, options: DefaultAgentRuntimeOptions);
  start(input: AgentRunInput, listener: (event: AgentExecutionEvent) => void): AgentExecution;
  dispose(): void;
}
export class FetchHttpTransport implements HttpTransport {
  request(url: string, init: RequestInit): Promise<Response>;
}
export class HttpModel implements Model {
  constructor(endpoint: string, transport?: HttpTransport);
  stream(
    request: ModelRequest,
    context: ModelCallContext,
    signal?: AbortSignal,
  ): AsyncIterable<ModelStreamEvent>;
}
export const HttpToolClient: new (endpoint: string, transport?: HttpTransport) => ToolClient;
export const HttpConversationClient: new (
  endpoint: string,
  transport?: HttpTransport,
) => ConversationClient;
export const DefaultToolRegistry: new (providers?: readonly BrowserToolProvider[]) => ToolRegistry;
export const BackendToolProvider: new (client: ToolClient) => BrowserToolProvider;
/** Gives the tools that read and operate this page. */
export class PageToolProvider implements BrowserToolProvider {
  readonly id: string;
  load(): Promise<readonly ExecutableTool[]>;
}
export class ToolAlreadyRegisteredError extends Error {
  constructor(toolName: string);
  readonly toolName: string;
}
export type HttpToolClient = ToolClient;
export type HttpConversationClient = ConversationClient;
export type DefaultToolRegistry = ToolRegistry;
export type BackendToolProvider = BrowserToolProvider;
