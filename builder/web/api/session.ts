// A controller's link to its Python half, for the life of one worker.

import { ROOT, type Service, type WireError } from "../common/bridge";
import { applyPatch, type Patch } from "../common/patches";
import { deepFreeze, onAbort } from "../common/values";
import { BUILD } from "../generated/build";
import { FIRST_STATE, FIRST_TRACES, FIRST_VIEW, RUNNING_STATUSES } from "../generated/constants";
import type { SessionConfig, View, WorkerIntents } from "../generated/internal";
import { transportService } from "./http";
import type { Inspection } from "./inspection";
import { toolsForTurn } from "./registry";
import { listing, type Run, runEngine, runService, runtimeConfig } from "./run-service";
import { type Scope, storageService } from "./storage";
import { joinTabs } from "./tabs";
import type * as Api from "./types";
import { agentWorker } from "./workers";

export type IntentName = keyof WorkerIntents;
/** An intent's name, and then its arguments. */
export type Intent = { [K in IntentName]: [K, ...Parameters<WorkerIntents[K]>] }[IntentName];

/** What a widget adds to its controller. */
export interface WidgetLink {
  element: Element;
  /** The conversation whose draft is in the composer, or "" if that is not known. */
  draftOwner(): string;
  /** Python calls these. */
  service: {
    openDraft(owner: string, carry: boolean): void;
    deleteDraft(owner: string): void;
    useBrowserStorage(): void;
    openRelay(): unknown;
    showFileProgress?(fraction: number): void;
  };
  onQuestionSaved(): void;
  onErased(): void;
  /** The server has said, with an opaque tag, who is logged in. */
  onUser(tag: string): void;
}

export interface Setup {
  options: Api.CreateAgentControllerOptions;
  limits: Api.AgentExecutionLimits;
  registry: Api.ToolRegistry;
  inspection: Inspection;
  scope: Scope;
  link: WidgetLink | undefined;
  imageTitle: string;
  hasTag(): boolean;
  onState(state: Api.AgentState, view: View): void;
  onTraces(traces: Api.CallTraceSnapshot): void;
  onEvent(
    event: Api.ToolResultEvent | Api.TurnEndEvent | Api.FeedbackEvent | { type: "question-saved" },
  ): void;
  /** `wasUp` tells a crash from a failure to start. */
  onLost(error: Api.AgentError, wasUp: boolean): void;
}

export class Session {
  readonly #setup: Setup;
  readonly #worker = agentWorker();
  readonly #bridge = this.#worker.bridge;
  readonly #ref: number;
  /** Fires when Python needs nothing more of the page. */
  readonly #ended = new AbortController();
  #wireState: Api.AgentState = FIRST_STATE;
  #error: Api.AgentError | null = null;
  #view: View = FIRST_VIEW;
  #traces: Api.CallTraceSnapshot = FIRST_TRACES;
  #stop = new AbortController();
  #run: Run | undefined;
  #running = false;

  constructor(setup: Setup, apiKey: string | null) {
    this.#setup = setup;
    const { ref, release } = this.#bridge.lend(this.#service());
    const forget = onAbort(this.#bridge.closed, () => {
      const error: Api.AgentError = this.#bridge.closed.reason;
      this.stopRun();
      this.#ended.abort();
      setup.inspection.pin(null);
      setup.onLost(error, this.#worker.ready);
      if (!this.#running) return;
      const conversationId = this.#wireState.conversation?.conversationId ?? null;
      setup.onEvent(Object.freeze({ type: "turn-end", conversationId, outcome: null, error }));
    });
    this.#ref = ref;
    onAbort(this.#ended.signal, () => {
      release();
      forget();
    });
    this.#bridge.notify(ROOT, "openController", [ref, this.#config(apiKey)]);
  }

  get lost(): boolean {
    return this.#worker.stopped;
  }

  notify([name, ...args]: Intent): void {
    this.#bridge.notify(-this.#ref, name, args);
  }

  call([name, ...args]: Intent, signal?: AbortSignal): Promise<unknown> {
    return this.#bridge.call(-this.#ref, name, args, signal);
  }

  recover(conversationId: string | null, cause: Api.AgentError): Promise<unknown> {
    return this.call(["recover", conversationId, this.#bridge.toWire(cause)]);
  }

  lockOut(cause: Api.AgentError): void {
    this.notify(["lockOut", this.#bridge.toWire(cause)]);
    this.stopRun();
  }

  /** Also ends the worker if it is stuck, so that Stop always works. */
  interrupt(intent: Intent): void {
    this.notify(intent);
    this.#worker.endUnlessItAnswers();
  }

  /** Fires the signal of the page's tools now, without waiting for Python to agree. */
  stopRun(): void {
    if (this.#running) this.#stop.abort();
  }

  /** Resolves when nothing more will be saved, to the account that it was saved for. */
  close(): Promise<unknown> {
    // Python still needs the page's transport to save a turn that this stops.
    const closed = this.call(["dispose"])
      .catch(() => null)
      .finally(() => this.#ended.abort());
    this.stopRun();
    return closed;
  }

  #config(apiKey: string | null): SessionConfig {
    const { options, limits, scope, link, imageTitle } = this.#setup;
    const { provider, endpoint, callTrace } = options;
    return {
      endpoint: endpoint ?? null,
      // The worker has a base URL of its own.
      provider: provider
        ? {
            url: new URL(provider.url, document.baseURI).href,
            model: provider.model,
            api: provider.api,
            apiKey,
            settings: BUILD.modelSettings,
          }
        : null,
      runtime: options.engine ? null : runtimeConfig(options.runtime ?? {}, limits),
      ownModel: Boolean(options.model),
      ownTransport: Boolean(options.transport),
      ownConversations: Boolean(options.conversationClient),
      history: options.history ?? null,
      instructions: options.instructions ?? BUILD.instructions,
      memory: (options.memory as Api.MemorySettings | false) || null,
      scope: scope.name,
      bookmarkKey: scope.bookmarkKey,
      handoverKey: scope.handover.key,
      tracing: Boolean(callTrace),
      tracePrefix: callTrace?.mode === "persistent" ? scope.tracePrefix : null,
      withView: Boolean(link),
      draftOwner: link?.draftOwner() || null,
      imageTitle,
      modelChoices: BUILD.modelChoices,
      ...(HAS_SEARCH && { search: BUILD.builtIn.search as Api.JsonObject }),
    };
  }

  #service(): Service {
    const { options, onTraces, onEvent, hasTag, link } = this.#setup;
    const bridge = this.#bridge;
    const store = options.conversationClient;
    const run = () => this.#run as Run;
    return {
      ...link?.service,
      ...storageService,
      ...transportService(options.transport),
      ...runService(bridge, { ...options.runtime, model: options.model }, run),
      runEngine: (input: Api.AgentRunInput, ref: number) =>
        runEngine(bridge, options.engine as Api.AgentEngine, run(), input, ref),
      list: (signal: AbortSignal) => store?.list(signal),
      create: (title: string, signal: AbortSignal) => store?.create(title, signal),
      get: (id: string, signal: AbortSignal) => store?.get(id, signal),
      save: (id: string, body: Api.ConversationSaveBody, signal: AbortSignal) =>
        store?.save(id, body, signal),
      delete: async (id: string, signal: AbortSignal) => void (await store?.delete(id, signal)),
      // A browser that has no such permission needs none.
      permission: async (name: PermissionName) => {
        const status = await navigator.permissions?.query({ name }).catch(() => undefined);
        return [status?.state ?? null, location.hostname];
      },
      hasTag,
      announce: joinTabs(
        this.#setup.scope.name,
        this.#ended.signal,
        (news) => this.notify(["hear", news]),
        () => this.notify(["catchUp"]),
      ),
      prepare: () => this.#prepare(),
      publish: (state: Patch | null, view: Patch | null) => this.#publish(state, view),
      publishTraces: (patch: Patch) => {
        this.#traces = applyPatch(this.#traces, patch);
        onTraces(this.#traces);
      },
      event: (event: Api.TurnEndEvent) => {
        const error = event.error && { error: this.#toError(event.error) };
        onEvent(Object.freeze({ ...deepFreeze(event), ...error }));
      },
    };
  }

  async #prepare() {
    const { options, registry, inspection } = this.#setup;
    const { signal } = this.#stop;
    // First, because if it throws at once, nobody would be left to await the tools.
    const asked = options.context?.();
    const [{ snapshot, failures }, context] = await Promise.all([
      toolsForTurn(registry, signal),
      asked,
    ]);
    signal.throwIfAborted();
    const { transport, endpoint } = options;
    const show = (...shown: unknown[]) => this.notify(["showOnCard", ...shown] as Intent);
    this.#run = { tools: snapshot, signal, caller: { transport, endpoint, show } };
    inspection.pin(snapshot);
    return {
      ...listing(snapshot),
      failures: failures.map((cause) => this.#bridge.toWire(cause)),
      context: typeof context === "string" ? context : context ? JSON.stringify(context) : null,
    };
  }

  #publish(statePatch: Patch | null, viewPatch: Patch | null): void {
    const before = this.#wireState;
    const state = statePatch ? applyPatch(before, statePatch) : before;
    this.#wireState = state;
    if (viewPatch) this.#view = applyPatch(this.#view, viewPatch);
    if (state.error !== before.error) this.#error = state.error && this.#toError(state.error);
    const running = RUNNING_STATUSES.includes(state.status);
    if (running && !this.#running) this.#stop = new AbortController();
    if (!running && this.#running) {
      if (state.status !== "saving") this.stopRun();
      this.#setup.inspection.pin(null);
    }
    this.#running = running;
    this.#setup.onState(Object.freeze({ ...state, error: this.#error }), this.#view);
  }

  #toError(wire: WireError): Api.AgentError {
    return this.#bridge.fromWire(wire) as Api.AgentError;
  }
}
