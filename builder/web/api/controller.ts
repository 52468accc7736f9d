// The controller as the page sees it: a copy of Python's state, and intents to send there.

import { ROOT } from "../common/bridge";
import { languageOf } from "../common/language";
import { contained, Observable } from "../common/values";
import { BUILD } from "../generated/build";
import {
  BUSY_STATUSES,
  FIRST_STATE,
  FIRST_TRACES,
  FIRST_VIEW,
  INTENT_STUBS,
} from "../generated/constants";
import type { IntentStubs, View } from "../generated/internal";
import { HttpToolClient } from "./http";
import { Inspection } from "./inspection";
import { LoginCheck, locksOut } from "./login-check";
import { checkLimits, readOptions } from "./options";
import { builtInTools, pythonTools, warmTools } from "./project";
import { BackendToolProvider, DefaultToolRegistry } from "./registry";
import { type Intent, Session, type Setup, type WidgetLink } from "./session";
import { Scope } from "./storage";
import type * as Api from "./types";
import { agentWorker } from "./workers";

type StubKind = (typeof INTENT_STUBS)[keyof IntentStubs][0];

export function createAgentController(
  options: Api.CreateAgentControllerOptions,
): Api.PatchBridgeAgentController {
  if ((options?.endpoint ?? options?.provider ?? null) === null) {
    throw new Error("Give an endpoint, such as /ai, or a provider: {url, model}.");
  }
  return new Controller(options).forHost;
}

function defaultRegistry({ endpoint, transport, toolClient }: Api.CreateAgentControllerOptions) {
  const client = toolClient ?? (endpoint !== undefined && new HttpToolClient(endpoint, transport));
  return new DefaultToolRegistry([
    ...(HAS_PYTHON && BUILD.tools.length ? [pythonTools({ endpoint, transport })] : []),
    ...(HAS_BUILT_IN ? builtInTools({ endpoint, transport }) : []),
    ...(client ? [new BackendToolProvider(client)] : []),
  ]);
}

export class Controller {
  readonly scope: Scope;
  /** The current state, rendered. */
  view: View = FIRST_VIEW;
  readonly login: LoginCheck;
  readonly intents = this.#stubs();
  /**
   * The controller that a host gets. Its state is empty while the login is being checked. The widget
   * reads the real state and hides what it has drawn, which keeps the scroll position.
   */
  readonly forHost: Api.PatchBridgeAgentController;
  readonly #state = new Observable<Api.AgentState>(FIRST_STATE);
  readonly #hostState = new Observable<Api.AgentState>(FIRST_STATE);
  #traces: Api.CallTraceSnapshot = FIRST_TRACES;
  readonly #hostTraces = new Observable(this.#traces);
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
    const login = new LoginCheck(options.endpoint, options.transport, signal, link?.onUser);
    this.login = login;
    if (options.endpoint !== undefined) options = { ...options, transport: login };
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
      link,
      imageTitle: chinese ? "[图片]" : "[Image]",
      onState: (state, view) => this.#publish(state, view),
      hasTag: () => Boolean(login.tag),
      onTraces: (traces) => {
        this.#traces = traces;
        this.#publishToHost();
      },
      onEvent: (event) => {
        if (event.type === "question-saved") return link?.onQuestionSaved();
        login.afterCheck(() => {
          const withheld = login.doubt.value && event.type === "tool-result";
          if (!(withheld || signal.aborted)) contained(() => options.onEvent?.(event))(null);
        });
      },
      onLost: (error, wasUp) => this.#recover(error, wasUp),
    };
    this.#traceSource = Object.freeze<Api.CallTraceSource>({
      snapshot: () => this.#hostTraces.value,
      subscribe: (listener) => this.#hostTraces.subscribe(listener),
      clear: () => this.#session?.notify(["clearTraces"]),
    });
    this.forHost = {
      ...this.intents,
      ...(this as Omit<Api.PatchBridgeAgentController, keyof IntentStubs>),
      getState: () => this.#hostState.value,
      subscribe: (listener) => this.#hostState.subscribe(listener),
    };
    login.doubt.subscribe((doubt) => {
      if (signal.aborted) return;
      if (doubt && doubt !== "checking") this.#session?.lockOut(doubt);
      this.#publishToHost();
    });
  }

  /** Whether any intent has been sent, and Python therefore fetched. */
  get inUse(): boolean {
    return Boolean(this.#session);
  }

  /** Whether a turn on the tab's last page loaded this one, and is to go on here. */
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
    if (!note) return this.#navigate(["initialize", preferredId]);
    this.scope.handover.set(null);
    // A page that only says "Processing…" may move on before the turn has been taken up here.
    const passOn = () => {
      const early = /^(idle|loading)/.test(this.getState().status);
      if (early && !navigator.userActivation?.isActive) this.scope.handover.set(note);
    };
    addEventListener("pagehide", passOn);
    const arrival = this.#navigate(["arrive", preferredId ?? null, note]);
    return arrival.finally(() => removeEventListener("pagehide", passOn));
  };

  sendMessage = async (text: string, images: readonly Api.MessageAttachment[] = []) => {
    // If Python has begun a navigation that the caller cannot see yet, the message waits for it.
    const queue = Boolean(this.#link) || !BUSY_STATUSES.includes(this.getState().status);
    const sent = this.#run(["sendMessage", text ?? "", images, queue]);
    if (!this.#disposed.signal.aborted) warmTools();
    await sent;
  };

  setApiKey = (key: string | null) => {
    this.#apiKey = key?.trim() || null;
    this.#session?.notify(["setApiKey", this.#apiKey]);
  };

  eraseLocalData = async () => {
    this.setApiKey(null);
    const erased = this.#open()?.call(["eraseLocalData"]) ?? this.#eraseAfterDisposal();
    this.stopRun();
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
    this.#hostState.dropListeners();
    this.#hostTraces.dropListeners();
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

  /** No more of the turn's tools run, whether or not Python has heard of it. */
  stopRun(): void {
    this.#answered = this.getState().pendingConfirmation?.interruptId;
    this.#session?.stopRun();
  }

  /** Runs `work` once the login is checked, and tells it why if the user has gone. */
  #asUser<T>(work: (gone: unknown) => Promise<T>): Promise<T> {
    const { login } = this;
    return new Promise((resolve) => login.afterRecheck(() => resolve(work(login.doubt.value))));
  }

  /** One function for each kind of stub. `hosts/browser/dispatch.py` says how they differ. */
  #stubs(): IntentStubs {
    const senders: Record<StubKind, (intent: Intent, signal?: AbortSignal) => unknown> = {
      run: (intent) => this.#run(intent),
      navigate: (intent) => this.#navigate(intent),
      read: (intent, signal) => this.#ask(intent, signal),
      write: async (intent) => void (this.#open() && (await this.#ask(intent))),
      notify: (intent) => this.#session?.notify(intent),
      interrupt: (intent) => this.#interrupt(intent),
      answer: (intent) => this.#answer(intent),
    };
    const stubs = Object.entries(INTENT_STUBS).map(([name, [kind, count]]) => [
      name,
      (...given: unknown[]) => {
        // A stub that is used as a click handler is given the event, or a framework's copy of it.
        const args = given.map((each) => ((each as Event)?.stopPropagation ? undefined : each));
        return senders[kind]([name, ...args.slice(0, count)] as Intent, args[count] as AbortSignal);
      },
    ]);
    return Object.fromEntries(stubs);
  }

  #run(intent: Intent): Promise<void> {
    const stops = this.#stops;
    return this.#asUser(async (gone) => {
      const session = gone || stops < this.#stops ? undefined : this.#open();
      await session?.call(intent).catch((cause) => {
        // The loss of the worker is already in the state.
        if (!session.lost) throw cause;
      });
    });
  }

  #ask(intent: Intent, signal?: AbortSignal): Promise<unknown> {
    return this.#asUser(async (gone) => {
      this.#disposed.signal.throwIfAborted();
      if (gone) throw gone;
      return (this.#open() as Session).call(intent, signal);
    });
  }

  #navigate(intent: Intent): Promise<void> {
    const done = this.#run(intent);
    this.login.afterCheck(() => this.stopRun());
    return done;
  }

  #interrupt(intent: Intent): void {
    this.#stops += 1;
    this.#session?.interrupt(intent);
    this.stopRun();
  }

  #answer([name, interruptId, options]: Intent): void {
    const { interruptId: pending, canAllow } = this.getState().pendingConfirmation ?? {};
    if (name === "allowTool" && canAllow === false) {
      throw new Error("Each call to this tool needs its own approval.");
    }
    const meant = typeof interruptId === "string" ? interruptId : pending;
    if (!pending || pending !== meant || pending === this.#answered) {
      throw new Error("No tool call is waiting for an answer.");
    }
    this.#disposed.signal.throwIfAborted();
    this.#answered = pending;
    const { login } = this;
    const answer = [name, pending, options] as Intent;
    login.afterCheck(() => login.doubt.value || this.#session?.notify(answer));
  }

  #publish(state: Api.AgentState, view: View): void {
    if (this.#disposed.signal.aborted) return;
    if (!state.pendingConfirmation) this.#answered = undefined;
    const { error } = state;
    const refused = error !== this.getState().error && locksOut(error);
    this.view = view;
    this.#state.publish(state);
    if (refused) this.login.lock(error as Api.AgentError);
    this.#publishToHost();
  }

  #publishToHost(): void {
    const doubt = this.login.doubt.value;
    const shown = this.#hostState.value;
    const [status, error] =
      doubt === "checking" ? ["loading-conversations", null] : ["error", doubt];
    const state = doubt ? Object.freeze({ ...FIRST_STATE, status, error }) : this.getState();
    const traces = doubt ? FIRST_TRACES : this.#traces;
    if (state !== shown) this.#hostState.publish(state as Api.AgentState);
    if (traces !== this.#hostTraces.value) this.#hostTraces.publish(traces);
  }

  #recover(error: Api.AgentError, wasUp: boolean): void {
    const last = this.getState();
    const stopped = {
      streamingAssistant: null,
      pendingConfirmation: null,
      pendingQuestion: null,
      runOutcome: null,
      queuedMessages: [],
      delay: null,
    };
    this.#publish(Object.freeze({ ...last, ...stopped, status: "error", error }), this.view);
    // If the worker died while it was recovering, a new one would die the same way.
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
