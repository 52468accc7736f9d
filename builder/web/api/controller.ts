// The controller as the page sees it: a copy of Python's state, and intents to send there.

import { ROOT } from "../common/bridge";
import { languageOf } from "../common/language";
import { contained, Observable } from "../common/values";
import { BUILD } from "../generated/build";
import { BUSY_STATUSES, FIRST_STATE, FIRST_TRACES, FIRST_VIEW } from "../generated/constants";
import { HttpToolClient } from "./http";
import { Inspection } from "./inspection";
import { locksOut, Viewer } from "./login-check";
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
  return new Controller(options).outward;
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
  readonly viewer: Viewer;
  /**
   * What a host gets, whose state is empty while the user is in doubt. The widget reads the real
   * state and hides what it has drawn, which keeps the visitor's place in it.
   */
  readonly outward: Api.PatchBridgeAgentController;
  readonly #state = new Observable<Api.AgentState>(FIRST_STATE);
  readonly #outwardState = new Observable<Api.AgentState>(FIRST_STATE);
  #traces: Api.CallTraceSnapshot = FIRST_TRACES;
  readonly #outwardTraces = new Observable(this.#traces);
  readonly #traceSource: Api.CallTraceSource;
  readonly #disposed = new AbortController();
  readonly #setup: Setup;
  readonly #link: WidgetLink | undefined;
  #session: Session | undefined;
  #closed: Promise<unknown> | undefined;
  #stops = 0;
  #recovering = false;
  #apiKey: string | null = null;
  #answered: string | undefined;

  constructor(given: Api.CreateAgentControllerOptions, link?: WidgetLink) {
    let options = readOptions(given);
    const limits = checkLimits({ ...BUILD.limits, ...options.runtime?.limits });
    const { signal } = this.#disposed;
    const viewer = new Viewer(options.endpoint, options.transport, signal, link?.onUser);
    this.viewer = viewer;
    if (options.endpoint !== undefined) options = { ...options, transport: viewer };
    const registry = options.toolRegistry ?? defaultRegistry(options);
    const chinese = languageOf(link?.element ?? document.documentElement) === "zh";
    this.scope = new Scope(options);
    this.#link = link;
    this.setApiKey(options.provider?.apiKey ?? null);
    this.#setup = {
      options,
      limits,
      registry,
      inspection: new Inspection(registry, signal),
      scope: this.scope,
      withView: Boolean(link),
      imageTitle: chinese ? "[图片]" : "[Image]",
      onState: (state, view) => this.#publish(state, view),
      hasTag: () => Boolean(viewer.tag),
      onTraces: (traces) => {
        this.#traces = traces;
        this.#showOutward();
      },
      onEvent: (event) => {
        if (event.type === "question-saved") return link?.onQuestionSaved();
        viewer.afterCheck(() => {
          const withheld = viewer.doubt.value && event.type === "tool-result";
          if (!(withheld || signal.aborted)) contained(() => options.onEvent?.(event))(null);
        });
      },
      onLost: (error, wasUp) => this.#recover(error, wasUp),
    };
    this.#traceSource = Object.freeze<Api.CallTraceSource>({
      snapshot: () => this.#outwardTraces.value,
      subscribe: (listener) => this.#outwardTraces.subscribe(listener),
      clear: () => this.#session?.notify("clearTraces"),
    });
    this.outward = {
      ...(this as Api.PatchBridgeAgentController),
      getState: () => this.#outwardState.value,
      subscribe: (listener) => this.#outwardState.subscribe(listener),
    };
    viewer.doubt.subscribe((doubt) => {
      if (signal.aborted) return;
      if (doubt && doubt !== "checking") this.#session?.lockOut(doubt);
      this.#showOutward();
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
    if (this.#open()) await this.#ask("renameConversation", [id, title]);
  };

  exportConversation = (id: string, headings?: Api.ExportHeadings) =>
    this.#ask<string>("exportConversation", [id, headings ?? null]);

  searchConversations = (query: string, signal?: AbortSignal) =>
    this.#ask<string[]>("searchConversations", [query], signal);

  deleteConversation = async (id: string) => {
    if (this.#open()) await this.#ask("deleteConversation", [id]);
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
    this.#outwardState.dropListeners();
    this.#outwardTraces.dropListeners();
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
    const account = await this.#closed;
    await agentWorker().bridge.call(ROOT, "eraseScope", [this.scope.name, account]);
  }

  #stopRun(): void {
    this.#answered = this.getState().pendingConfirmation?.interruptId;
    this.#session?.stopRun();
  }

  /** Nothing is done for a user who is in doubt: it waits, and is dropped if they have gone. */
  #asUser<T>(work: (gone: unknown) => Promise<T>): Promise<T> {
    const { viewer } = this;
    return new Promise((resolve) => viewer.afterAsking(() => resolve(work(viewer.doubt.value))));
  }

  #intend(intent: string, ...args: unknown[]): Promise<void> {
    const stops = this.#stops;
    return this.#asUser(async (gone) => {
      const session = gone || stops < this.#stops ? undefined : this.#open();
      await session?.call(intent, ...args).catch((cause) => {
        // The loss of the worker is already in the state.
        if (!session.lost) throw cause;
      });
    });
  }

  #ask<T>(question: string, args: unknown[], signal?: AbortSignal): Promise<T> {
    return this.#asUser(async (gone) => {
      this.#disposed.signal.throwIfAborted();
      if (gone) throw gone;
      return (this.#open() as Session).ask(question, args, signal);
    });
  }

  #navigate(intent: string, ...args: unknown[]): Promise<void> {
    const done = this.#intend(intent, ...args);
    this.viewer.afterCheck(() => this.#stopRun());
    return done;
  }

  #interrupt(intent: string): void {
    this.#stops += 1;
    this.#session?.interrupt(intent);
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
    this.viewer.afterCheck(() => this.viewer.doubt.value || this.#session?.notify(intent, pending));
  }

  #publish(state: Api.AgentState, view: View): void {
    if (this.#disposed.signal.aborted) return;
    if (!state.pendingConfirmation) this.#answered = undefined;
    const { error } = state;
    const refused = error !== this.getState().error && locksOut(error);
    this.view = view;
    this.#state.publish(state);
    if (refused) this.viewer.lock(error as Api.AgentError);
    this.#showOutward();
  }

  #showOutward(): void {
    const doubt = this.viewer.doubt.value;
    const shown = this.#outwardState.value;
    const [status, error] =
      doubt === "checking" ? ["loading-conversations", null] : ["error", doubt];
    const state = doubt ? Object.freeze({ ...FIRST_STATE, status, error }) : this.getState();
    const traces = doubt ? FIRST_TRACES : this.#traces;
    if (state !== shown) this.#outwardState.publish(state as Api.AgentState);
    if (traces !== this.#outwardTraces.value) this.#outwardTraces.publish(traces);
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
