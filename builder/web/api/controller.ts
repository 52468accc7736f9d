// The controller as the page sees it: a copy of Python's state, and intents to send there.

import { ROOT } from "../common/bridge";
import { languageOf } from "../common/language";
import { contained, Observable } from "../common/values";
import { BUILD } from "../generated/build";
import { BUSY_STATUSES, FIRST_STATE, FIRST_TRACES, FIRST_VIEW } from "../generated/constants";
import { forOneUser, HttpToolClient } from "./http";
import { Inspection } from "./inspection";
import { checkLimits, readOptions } from "./options";
import { pythonTools, warmTools } from "./project";
import { BackendToolProvider, DefaultToolRegistry } from "./registry";
import { Session, type Setup, type View } from "./session";
import { Scope } from "./storage";
import type * as Api from "./types";
import { agentWorker } from "./workers";

/** What the widget needs beyond the public API. */
export interface WidgetLink {
  element: Element;
  onQuestionSaved(): void;
  onErased(): void;
  /** The server has said, with an opaque tag, who is logged in. */
  onUser(tag: string): void;
}

export function createAgentController(
  options: Api.CreateAgentControllerOptions,
): Api.PatchBridgeAgentController {
  if ((options?.endpoint ?? options?.provider ?? null) === null) {
    throw new Error("Give an endpoint, such as /ai, or a provider: {url, model}.");
  }
  return new Controller(options);
}

function defaultRegistry({ endpoint, transport, toolClient }: Api.CreateAgentControllerOptions) {
  const client = toolClient ?? (endpoint !== undefined && new HttpToolClient(endpoint, transport));
  return new DefaultToolRegistry([
    ...(BUILD.tools.length ? [pythonTools({ endpoint, transport })] : []),
    ...(client ? [new BackendToolProvider(client)] : []),
  ]);
}

export class Controller implements Api.PatchBridgeAgentController {
  readonly scope: Scope;
  /** Always that of the current state. */
  view: View = FIRST_VIEW;
  readonly #state = new Observable<Api.AgentState>(FIRST_STATE);
  readonly #traces = new Observable<Api.CallTraceSnapshot>(FIRST_TRACES);
  readonly #traceSource: Api.CallTraceSource;
  readonly #disposed = new AbortController();
  readonly #setup: Setup;
  readonly #link: WidgetLink | undefined;
  #session: Session | undefined;
  #closed: Promise<void> | undefined;
  #recovering = false;
  #apiKey: string | null = null;
  #answered: string | undefined;

  constructor(given: Api.CreateAgentControllerOptions, link?: WidgetLink) {
    let options = readOptions(given);
    if (options.endpoint !== undefined)
      options = { ...options, transport: forOneUser(options.transport, link?.onUser) };
    const limits = checkLimits({ ...BUILD.limits, ...options.runtime?.limits });
    const registry = options.toolRegistry ?? defaultRegistry(options);
    const chinese = languageOf(link?.element ?? document.documentElement) === "zh";
    this.scope = new Scope(options);
    this.#link = link;
    this.setApiKey(options.provider?.apiKey ?? null);
    this.#setup = {
      options,
      limits,
      registry,
      inspection: new Inspection(registry, this.#disposed.signal),
      scope: this.scope,
      withView: Boolean(link),
      imageTitle: chinese ? "[图片]" : "[Image]",
      onState: (state, view) => this.#publish(state, view),
      onTraces: (traces) => this.#traces.publish(traces),
      onEvent: contained((event) => {
        if (event.type === "question-saved") link?.onQuestionSaved();
        else if (!this.#disposed.signal.aborted) options.onEvent?.(event);
      }),
      onLost: (error, wasUp) => this.#recover(error, wasUp),
    };
    this.#traceSource = Object.freeze<Api.CallTraceSource>({
      snapshot: () => this.#traces.value,
      subscribe: (listener) => this.#traces.subscribe(listener),
      clear: () => this.#session?.notify("clearTraces"),
    });
  }

  /** Whether any intent has been sent, and Python therefore fetched. */
  get inUse(): boolean {
    return Boolean(this.#session);
  }

  /** Whether a turn waits to go on here. */
  get arriving(): boolean {
    const wanted = this.#link?.element.hasAttribute("page-tools") ?? true;
    return wanted && Boolean(this.scope.handover.get());
  }

  getState = () => this.#state.value;
  subscribe = (listener: (state: Api.AgentState) => void) => this.#state.subscribe(listener);
  getToolRegistry = () => this.#setup.registry;
  getToolInspectionSource = () => this.#setup.inspection.source;
  getCallTraceSource = () => this.#traceSource;

  registerTool = (tool: Api.BrowserTool) => {
    this.#disposed.signal.throwIfAborted();
    return this.#setup.registry.register(tool);
  };

  initialize = (preferredId?: string) => {
    const note = this.arriving && this.scope.handover.get();
    if (!note) return this.#navigate("initialize", preferredId ?? null);
    this.scope.handover.set(null);
    // A page that only says "Processing…" may move on before the turn has been taken up here.
    const passOn = () => {
      const early = /^(idle|loading)/.test(this.getState().status);
      if (early && !navigator.userActivation?.isActive) this.scope.handover.set(note);
    };
    addEventListener("pagehide", passOn);
    const arrival = this.#navigate("arrive", preferredId ?? null, note);
    return arrival.finally(() => removeEventListener("pagehide", passOn));
  };

  loadConversation = (id: string) => this.#navigate("loadConversation", id);
  refreshConversations = () => this.#intend("refreshConversations");
  retry = () => this.#intend("retry");
  editMessage = (messageId: string, text: string) => this.#intend("editMessage", messageId, text);
  regenerate = () => this.#intend("regenerate");
  // As a click handler, this is given an event.
  continueAnswer = (request?: string) =>
    this.#intend("continueAnswer", typeof request === "string" ? request : null);
  revokeTool = (name: string) => this.#session?.notify("revokeTool", name);
  dropImages = () => this.#intend("dropImages");
  saveAsNewConversation = ({ lastTurnOnly = false } = {}) =>
    this.#intend("saveAsNewConversation", lastTurnOnly);
  startNewConversation = () => this.#interrupt("startNewConversation");
  abort = () => this.#interrupt("abort");
  approveTool = (interruptId?: string) => this.#answer("approveTool", interruptId);
  rejectTool = (interruptId?: string) => this.#answer("rejectTool", interruptId);

  allowTool = (interruptId?: string) => {
    if (this.getState().pendingConfirmation?.canAllow === false) {
      throw new Error("Each call to this tool needs its own approval.");
    }
    this.#answer("allowTool", interruptId);
  };

  renameConversation = async (id: string, title: string) => {
    await this.#open()?.call("renameConversation", id, title);
  };

  exportConversation = (id: string, headings?: Api.ExportHeadings) =>
    this.#ask<string>("exportConversation", [id, headings ?? null]);

  searchConversations = (query: string, signal?: AbortSignal) =>
    this.#ask<string[]>("searchConversations", [query], signal);

  deleteConversation = async (id: string) => {
    await this.#open()?.call("deleteConversation", id);
  };

  sendMessage = async (text: string, images: readonly Api.ImageAttachment[] = []) => {
    // A navigation that this caller cannot have seen yet must not cost them their message.
    const queue = Boolean(this.#link) || !BUSY_STATUSES.includes(this.getState().status);
    const sent = this.#intend("sendMessage", text ?? "", images ?? [], queue);
    if (!this.#disposed.signal.aborted) warmTools();
    await sent;
  };

  setApiKey = (key: string | null) => {
    this.#apiKey = key?.trim() || null;
    this.#session?.notify("setApiKey", this.#apiKey);
  };

  eraseLocalData = async () => {
    this.setApiKey(null);
    const erased = this.#open()?.call("erase") ?? this.#eraseAfterDisposal();
    this.#stopRun();
    try {
      await erased;
    } finally {
      this.scope.erase();
      this.#link?.onErased();
    }
  };

  dispose = () => {
    if (this.#disposed.signal.aborted) return;
    this.#disposed.abort(new Error("This controller has been disposed."));
    this.#state.dropListeners();
    this.#traces.dropListeners();
    this.#closed = this.#session?.close();
    this.#setup.options.engine?.dispose();
  };

  #open(): Session | undefined {
    if (this.#disposed.signal.aborted) return undefined;
    const old = this.#session;
    if (old && !old.lost) return old;
    this.#session = new Session(this.#setup, this.#apiKey);
    // A session sends only changes to the first state, so nothing else would clear the old error.
    if (old && !this.#recovering) this.#publish(FIRST_STATE, FIRST_VIEW);
    return this.#session;
  }

  /** Code that logs a user out may well dispose first and erase second. */
  async #eraseAfterDisposal(): Promise<void> {
    await this.#closed;
    await agentWorker().bridge.call(ROOT, "eraseScope", [this.scope.name]);
  }

  #stopRun(): void {
    this.#answered = this.getState().pendingConfirmation?.interruptId;
    this.#session?.stopRun();
  }

  async #intend(intent: string, ...args: unknown[]): Promise<void> {
    const session = this.#open();
    await session?.call(intent, ...args).catch((cause) => {
      // The loss of the worker is already in the state.
      if (!session.lost) throw cause;
    });
  }

  async #ask<T>(question: string, args: unknown[], signal?: AbortSignal): Promise<T> {
    this.#disposed.signal.throwIfAborted();
    return (this.#open() as Session).ask(question, args, signal);
  }

  #navigate(intent: string, ...args: unknown[]): Promise<void> {
    const done = this.#intend(intent, ...args);
    this.#stopRun();
    return done;
  }

  #interrupt(intent: string): void {
    this.#session?.notify(intent);
    this.#stopRun();
  }

  #answer(intent: string, interruptId: unknown): void {
    const pending = this.getState().pendingConfirmation?.interruptId;
    // As a click handler, this is given an event.
    const meant = typeof interruptId === "string" ? interruptId : pending;
    if (!pending || pending !== meant || pending === this.#answered) {
      throw new Error("No tool call is waiting for an answer.");
    }
    this.#disposed.signal.throwIfAborted();
    this.#answered = pending;
    this.#session?.notify(intent, pending);
  }

  #publish(state: Api.AgentState, view: View): void {
    if (this.#disposed.signal.aborted) return;
    if (!state.pendingConfirmation) this.#answered = undefined;
    this.view = view;
    this.#state.publish(state);
  }

  #recover(error: Api.AgentError, wasUp: boolean): void {
    const last = this.getState();
    const stopped = { streamingAssistant: null, pendingConfirmation: null, runOutcome: null };
    this.#publish(Object.freeze({ ...last, ...stopped, status: "error", error }), this.view);
    // What kills the worker while it recovers would kill every later one too.
    if (!wasUp || this.#recovering) return;
    this.#recovering = true;
    const settled = () => {
      this.#recovering = false;
    };
    this.#open()
      ?.recover(last.conversation?.conversationId ?? null, error)
      .then(settled, settled);
  }
}
