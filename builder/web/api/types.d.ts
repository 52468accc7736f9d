// The headless API. The build publishes this file as patchbridge-agent.d.mts.

export type JsonPrimitive = string | number | boolean | null;
export type JsonValue = JsonPrimitive | readonly JsonValue[] | JsonObject;
export interface JsonObject {
  readonly [key: string]: JsonValue;
}
export type Unsubscribe = () => void;

// Messages

export type MessageRole = "system" | "user" | "assistant" | "tool";
export interface TextBlock {
  readonly type: "text";
  readonly text: string;
}
export interface ReasoningBlock {
  readonly type: "reasoning";
  readonly text: string;
}
export interface UrlImageSource {
  readonly type: "url";
  readonly url: string;
}
export interface Base64ImageSource {
  readonly type: "base64";
  readonly mediaType: string;
  readonly data: string;
}
export type ImageSource = UrlImageSource | Base64ImageSource;
export interface ImageAttachment {
  readonly source: ImageSource;
}
export interface ImageBlock extends ImageAttachment {
  readonly type: "image";
}
export interface ToolCallBlock {
  readonly type: "tool-call";
  readonly callId: string;
  readonly name: string;
  readonly input: JsonObject;
}
export type ToolResultTextContent = TextBlock;
export type ToolResultContent = ToolResultTextContent;
export interface ToolResultBlock {
  readonly type: "tool-result";
  readonly callId: string;
  readonly name: string;
  readonly status: "success" | "error";
  readonly content: readonly ToolResultContent[];
}
export type ContentBlock =
  TextBlock | ReasoningBlock | ImageBlock | ToolCallBlock | ToolResultBlock;
export interface AgentMessage {
  readonly id: string;
  readonly role: MessageRole;
  readonly blocks: readonly ContentBlock[];
}
/** Opaque: store it and send it back. */
export interface ModelState {
  readonly format: string;
  readonly data: JsonValue;
}

// Conversations

export interface Conversation {
  readonly conversationId: string;
  readonly title: string | null;
  readonly revision: number;
  readonly status: string;
  readonly createdAt: string;
  readonly updatedAt: string;
}
export interface ConversationContext {
  readonly messages: readonly AgentMessage[];
  readonly modelState: ModelState | null;
}
export interface ConversationDetail {
  readonly conversation: Conversation;
  readonly context: ConversationContext;
}
export interface ConversationSaveBody {
  readonly title: string | null;
  readonly revision: number;
  readonly context: ConversationContext;
}
export interface ConversationClient {
  list(signal?: AbortSignal): Promise<readonly Conversation[]>;
  create(title: string | null, signal?: AbortSignal): Promise<Conversation>;
  get(id: string, signal?: AbortSignal): Promise<ConversationDetail>;
  save(id: string, body: ConversationSaveBody, signal?: AbortSignal): Promise<Conversation>;
  delete(id: string, signal?: AbortSignal): Promise<void>;
}

// Tools

export type ToolSource =
  "LOCAL" | "MCP" | "OPENAPI" | "FRONTEND_LOCAL" | "WEBMCP" | "PYTHON" | "PAGE";
export interface ToolAnnotations {
  readonly readOnlyHint?: boolean;
  readonly destructiveHint?: boolean;
  readonly idempotentHint?: boolean;
  readonly untrustedContentHint?: boolean;
  /** When absent, the user is asked unless `readOnlyHint` is true. */
  readonly requireConfirmation?: boolean;
}
export type BrowserToolAnnotations = ToolAnnotations;
export interface ToolDefinition {
  readonly name: string;
  readonly title: string | null;
  readonly description: string;
  readonly inputSchema: JsonObject;
  readonly annotations: ToolAnnotations | null;
  readonly source: ToolSource;
  readonly permissions: readonly string[];
}
export interface ToolCallContext extends ModelCallContext {
  readonly toolCallId: string;
}
export interface ToolCallResult {
  readonly toolCallId: string;
  readonly content: string;
  readonly isError: boolean;
}
export interface BrowserToolExecutionContext extends ToolCallContext {
  readonly signal: AbortSignal;
}
export interface BrowserTool {
  readonly name: string;
  readonly title?: string | null;
  readonly description: string;
  readonly inputSchema: JsonObject;
  readonly annotations?: BrowserToolAnnotations;
  execute(args: JsonObject, context: BrowserToolExecutionContext): unknown;
}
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

export interface ModelCallContext {
  readonly traceId: string;
  readonly conversationId: string | null;
}
export interface ModelToolDefinition {
  readonly name: string;
  readonly description: string;
  readonly inputSchema: JsonObject;
}
export interface ModelRequest extends ConversationContext {
  readonly responseMessageId: string;
  readonly tools: readonly ModelToolDefinition[];
  readonly model?: string | null;
  readonly temperature?: number | null;
  readonly maxTokens?: number | null;
}
export type ModelStopReason = "end-turn" | "tool-use" | "max-tokens" | "stop-sequence" | "other";
export interface ModelUsage {
  readonly inputTokens: number;
  readonly outputTokens: number;
  readonly totalTokens: number;
  /** How many of `inputTokens` came from the provider's cache. */
  readonly cachedInputTokens?: number;
}
export type ModelBlockStart =
  | { readonly type: "text" | "reasoning" }
  | { readonly type: "tool-call"; readonly callId: string; readonly name: string };
export type ModelBlockDelta =
  TextBlock | ReasoningBlock | { readonly type: "tool-call"; readonly argumentsDelta: string };
export type ModelStreamEvent =
  | { readonly type: "block-start"; readonly index: number; readonly block: ModelBlockStart }
  | { readonly type: "block-delta"; readonly index: number; readonly delta: ModelBlockDelta }
  | { readonly type: "block-stop"; readonly index: number }
  | {
      readonly type: "message-stop";
      readonly stopReason: ModelStopReason;
      readonly usage: ModelUsage | null;
      readonly modelState: ModelState | null;
    };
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

/** A plain object, not an `Error`. */
export interface AgentError {
  readonly code: string;
  readonly message: string;
  readonly retryable: boolean;
}
export type AgentRunOutcome =
  | { readonly type: "completed"; readonly stopReason: "end-turn" | "stop-sequence" | "other" }
  | { readonly type: "max-tokens" }
  | { readonly type: "cancelled" };
/** One thing that a page tool will do. Texts that do not apply are empty. */
export interface PageStep {
  readonly action:
    | "click"
    | "fill"
    | "check"
    | "uncheck"
    | "select"
    | "press"
    | "scroll"
    | "reveal"
    | "navigate";
  readonly role: string;
  readonly name: string;
  /** The text of the control's row or line. */
  readonly context: string;
  /** The text, option, key, direction or path. */
  readonly value: string;
  /** The host that the control's form is sent to, if it is not the page's. */
  readonly site: string;
  /** The legend, dialog or heading that the control comes under. */
  readonly group: string;
  /** What the control holds before the step. */
  readonly previous: string;
  /** For a click or a key: fields that an earlier action left with another value than approved. */
  readonly findings: readonly {
    readonly kind: string;
    readonly name: string;
    readonly text: string;
  }[];
}
export interface AgentInterrupt {
  readonly id: string;
  readonly type: "tool-confirmation";
  readonly tool: ToolDefinition;
  readonly arguments: JsonObject;
  readonly steps?: readonly PageStep[];
}
export interface AgentInterruptResponse {
  readonly interruptId: string;
  readonly value: boolean;
}
/** Tokens are estimated, not counted. */
export interface MemorySettings {
  readonly maxContextMessages: number;
  readonly summaryTriggerTokens: number;
  readonly maxMemoryTokens: number;
  readonly maxToolResultTokens: number;
  readonly summaryModel: string | null;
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
  readonly spent?: {
    readonly modelCalls: number;
    readonly toolCalls: number;
    readonly durationMs: number;
  };
}
export interface AgentRunResult extends ConversationContext {
  readonly outcome: AgentRunOutcome;
}
export interface ToolResultEvent extends ToolCallResult {
  readonly type: "tool-result";
  readonly toolName: string;
}
export interface TurnEndEvent {
  readonly type: "turn-end";
  readonly conversationId: string | null;
  readonly outcome: AgentRunOutcome | null;
  readonly error: AgentError | null;
}
export type AgentExecutionEvent =
  | { readonly type: "status"; readonly status: "streaming" | "calling-tool" }
  | { readonly type: "text-delta" | "reasoning-delta"; readonly text: string }
  /** The deltas of this reply do not stand, and the model is asked again. */
  | { readonly type: "reply-discarded" }
  | ({ readonly type: "messages" } & ConversationContext)
  | {
      readonly type: "tool-call";
      readonly toolCallId: string;
      readonly toolName: string;
      readonly arguments: JsonObject;
    }
  | ToolResultEvent
  | { readonly type: "summary"; readonly message: AgentMessage; readonly beforeMessageId: string }
  | { readonly type: "memory-warning"; readonly message: string }
  | { readonly type: "interrupt"; readonly interrupt: AgentInterrupt };
export interface AgentExecution {
  readonly result: Promise<AgentRunResult>;
  cancel(): void;
  respond(response: AgentInterruptResponse): void;
}
export interface AgentEngine {
  start(input: AgentRunInput, listener: (event: AgentExecutionEvent) => void): AgentExecution;
  dispose(): void;
}
export interface AgentExecutionLimits {
  readonly maxModelCalls: number;
  readonly maxToolCalls: number;
  readonly maxDurationMs: number;
  readonly maxModelOutputCharacters: number;
  readonly maxToolResultCharacters: number;
}
export type AgentTerminalLifecycleEvent =
  | {
      readonly type: "execution-completed";
      readonly outcome: AgentRunOutcome;
      readonly addedMessageCount: number;
    }
  | {
      readonly type: "execution-failed";
      readonly errorCode: string;
      readonly errorMessage: string;
    };
export type AgentLifecycleEvent =
  | {
      readonly type: "execution-started";
      readonly initialMessageCount: number;
      readonly toolRevision: number;
    }
  | {
      readonly type: "model-call-started";
      readonly callIndex: number;
      readonly responseMessageId: string;
    }
  | {
      readonly type: "model-call-completed";
      readonly callIndex: number;
      readonly responseMessageId: string;
      readonly stopReason: ModelStopReason;
      readonly usage: ModelUsage | null;
      readonly firstTokenLatencyMs: number;
      readonly outputDurationMs: number;
    }
  | {
      readonly type: "tool-call-started";
      readonly callId: string;
      readonly toolName: string;
      readonly arguments: JsonObject;
    }
  | { readonly type: "interrupt-requested"; readonly interrupt: AgentInterrupt }
  | ({ readonly type: "interrupt-resolved" } & AgentInterruptResponse)
  | {
      readonly type: "tool-call-completed";
      readonly callId: string;
      readonly toolName: string;
      readonly isError: boolean;
    }
  | AgentTerminalLifecycleEvent;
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

// The call trace. Times are epoch milliseconds, and null until that step has ended.

export interface UserInputTraceRecord {
  readonly type: "user-input";
  readonly at: number;
  readonly text: string;
  readonly imageCount: number;
}
export interface ModelCallTraceRecord {
  readonly type: "model-call";
  readonly callIndex: number;
  readonly responseMessageId: string;
  readonly startedAt: number;
  readonly text: string;
  readonly reasoning: string;
  readonly toolCallIds: readonly string[];
  readonly endedAt: number | null;
  readonly stopReason: ModelStopReason | null;
  readonly usage: ModelUsage | null;
  readonly firstTokenLatencyMs: number | null;
  readonly outputDurationMs: number | null;
}
export interface ToolCallTraceRecord {
  readonly type: "tool-call";
  readonly callId: string;
  readonly toolName: string;
  readonly startedAt: number;
  readonly argumentsText: string;
  readonly resultText: string;
  readonly endedAt: number | null;
  readonly isError: boolean | null;
}
export interface ConfirmationTraceRecord {
  readonly type: "confirmation";
  readonly callId: string;
  readonly toolName: string;
  readonly requestedAt: number;
  readonly resolvedAt: number | null;
  readonly approved: boolean | null;
}
export type CallTraceRecord =
  UserInputTraceRecord | ModelCallTraceRecord | ToolCallTraceRecord | ConfirmationTraceRecord;
export interface ExecutionTrace extends ModelCallContext {
  readonly startedAt: number;
  readonly endedAt: number | null;
  readonly outcome: AgentRunOutcome | null;
  readonly failed: { readonly code: string; readonly message: string } | null;
  readonly records: readonly CallTraceRecord[];
}
export interface CallTraceSnapshot {
  readonly conversationId: string | null;
  readonly traces: readonly ExecutionTrace[];
  readonly persistenceError: string | null;
}
export interface CallTraceSource {
  snapshot(): CallTraceSnapshot;
  subscribe(listener: (snapshot: CallTraceSnapshot) => void): Unsubscribe;
  /** Forgets the traces of the current conversation, in memory and in storage. */
  clear(): void;
}

// The controller

export type AgentStatus =
  | "idle"
  | "done"
  | "error"
  | "loading-conversations"
  | "loading-conversation"
  | "loading-tools"
  | "streaming"
  | "waiting-confirmation"
  | "calling-tool"
  | "saving";
export interface StreamingAssistant {
  readonly content: string;
  readonly reasoning: string;
}
export interface PendingConfirmation {
  readonly interruptId: string;
  readonly tool: ToolDefinition;
  readonly arguments: JsonObject;
  /** Whether `allowTool` is on offer. */
  readonly canAllow: boolean;
  /** Only for a page tool. */
  readonly steps?: readonly PageStep[];
}
/** A call that has started since its conversation was opened. None of this is stored. */
export interface ToolRun {
  readonly callId: string;
  readonly readOnly: boolean;
  readonly durationMs: number | null;
  /** What a Python tool last reported. `fraction` runs from 0 to 1. */
  readonly progress?: { readonly text: string; readonly fraction: number | null };
  readonly attachments?: readonly ToolAttachment[];
}
/** A table, an image or a file that a Python tool returned. It is not saved. */
export interface ToolAttachment {
  readonly kind: "table" | "image" | "file";
  readonly name: string;
  readonly description: string;
  /** The whole file, as base64. A table's is CSV. */
  readonly data: string;
  readonly mediaType: string;
  /** A table's headings, and then its first rows. */
  readonly cells: readonly (readonly string[])[];
  /** Whether the file has more rows or columns than `cells`. */
  readonly partial: boolean;
}
export interface ExportHeadings {
  readonly user?: string;
  readonly assistant?: string;
}
/** Something that the user should know, but that did not stop the turn. */
export interface AgentNotice {
  readonly kind:
    | "tools-unavailable"
    | "not-saved"
    | "list-unavailable"
    | "list-full"
    | "memory"
    | "approval-expired";
  readonly message: string;
}
export interface AgentState extends ConversationContext {
  readonly status: AgentStatus;
  readonly conversation: Conversation | null;
  readonly conversations: readonly Conversation[];
  readonly streamingAssistant: StreamingAssistant | null;
  readonly pendingConfirmation: PendingConfirmation | null;
  readonly error: AgentError | null;
  readonly runOutcome: AgentRunOutcome | null;
  readonly notices: readonly AgentNotice[];
  readonly toolRuns: readonly ToolRun[];
  /** The names of the tools that run without asking for as long as this conversation is open. */
  readonly allowedTools: readonly string[];
}
export interface ModelProvider {
  /** The API's base URL, such as `http://localhost:11434/v1`. */
  readonly url: string;
  readonly model: string;
  /** By default `openai-responses` for OpenAI's own host, and `openai` for any other. */
  readonly api?: "openai" | "openai-responses" | "anthropic";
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
  readonly onEvent?: (event: ToolResultEvent | TurnEndEvent) => void;
}
export interface PatchBridgeAgentController {
  getState(): AgentState;
  subscribe(listener: (state: AgentState) => void): Unsubscribe;
  initialize(preferredId?: string): Promise<void>;
  refreshConversations(): Promise<void>;
  loadConversation(id: string): Promise<void>;
  startNewConversation(): void;
  /** This and the next three reject when they fail. Other intents report failures in the state. */
  deleteConversation(id: string): Promise<void>;
  renameConversation(id: string, title: string): Promise<void>;
  /** The conversation as Markdown. */
  exportConversation(id: string, headings?: ExportHeadings): Promise<string>;
  /** The ids of the listed conversations whose title or text has every word of `query`. */
  searchConversations(query: string, signal?: AbortSignal): Promise<readonly string[]>;
  sendMessage(text: string, images?: readonly ImageAttachment[]): Promise<void>;
  /**
   * Replaces a question and what followed it. Messages up to the last call that may have changed
   * something are kept, and the new question then follows them. Rejects for an unknown id.
   */
  editMessage(messageId: string, text: string): Promise<void>;
  /** Answers the last question again, from after the last call that may have changed something. */
  regenerate(): Promise<void>;
  /** Goes on after a stop or `max-tokens`. After a partial answer, `request` is sent to ask for it. */
  continueAnswer(request?: string): Promise<void>;
  /** Tries again whatever failed last: a navigation, a turn, or the save after it. */
  retry(): Promise<void>;
  /** Throws unless that confirmation, by default the pending one, still waits for an answer. */
  approveTool(interruptId?: string): void;
  rejectTool(interruptId?: string): void;
  /** Approves the call, and later ones to its tool in this conversation. Throws unless `canAllow`. */
  allowTool(interruptId?: string): void;
  revokeTool(name: string): void;
  abort(): void;
  /** Keeps what is on screen as a new conversation, after a conflict or when it is too large. */
  saveAsNewConversation(options?: { readonly lastTurnOnly?: boolean }): Promise<void>;
  /** Removes the images from the current conversation, and saves it. */
  dropImages(): Promise<void>;
  /** The key for `provider`. */
  setApiKey(key: string | null): void;
  /** Erases the conversations, drafts, traces and keys in this controller's storage scope. */
  eraseLocalData(): Promise<void>;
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
