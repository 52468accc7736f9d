// A handle on Python's runtime, for a host that drives runs without a controller.

import { ROOT } from "../common/bridge";
import { contained, deepFreeze } from "../common/values";
import { checkLimits, copyRuntimeOptions } from "./options";
import { listing, runService, runtimeConfig } from "./run-service";
import type * as Api from "./types";
import { agentWorker } from "./workers";

export class DefaultAgentRuntime implements Api.AgentEngine {
  readonly #parts: Api.RuntimeOptions & { model: Api.Model };
  readonly #limits: Api.AgentExecutionLimits;
  readonly #executions = new Set<Api.AgentExecution>();
  #disposed = false;

  constructor(model: Api.Model, options: Api.DefaultAgentRuntimeOptions) {
    this.#limits = checkLimits(options?.limits ?? {});
    this.#parts = { ...copyRuntimeOptions(options), model };
  }

  start(
    input: Api.AgentRunInput,
    listener: (event: Api.AgentExecutionEvent) => void,
  ): Api.AgentExecution {
    if (this.#disposed) throw new Error("This runtime has been disposed.");
    const worker = agentWorker();
    const { bridge } = worker;
    const stop = new AbortController();
    const run = { tools: input.toolSnapshot, signal: stop.signal, caller: {} };
    let pending: { id: string; answer(value: boolean): void } | undefined;
    const emit = contained((event: Api.AgentExecutionEvent) => {
      if (!stop.signal.aborted) listener(deepFreeze(event));
    });
    const { ref, release } = bridge.lend({
      ...runService(bridge, this.#parts, () => run),
      emit,
      confirm: (interrupt: Api.AgentInterrupt) =>
        new Promise((answer) => {
          pending = { id: interrupt.id, answer };
          emit({ type: "interrupt", interrupt });
        }),
    });
    const config = runtimeConfig(this.#parts, this.#limits);
    const result = bridge
      .call<Api.AgentRunResult>(ROOT, "execute", [
        ref,
        config,
        { ...input, toolSnapshot: listing(run.tools) },
      ])
      .then(deepFreeze, (cause) => {
        stop.abort();
        throw cause;
      })
      .finally(() => {
        release();
        this.#executions.delete(execution);
      });
    const running = () => this.#executions.has(execution) && !stop.signal.aborted;
    const execution: Api.AgentExecution = Object.freeze<Api.AgentExecution>({
      result,
      cancel() {
        if (!running()) return;
        bridge.notify(-ref, "cancel");
        worker.endUnlessItAnswers();
        stop.abort();
      },
      respond({ interruptId, value }) {
        if (!running() || !pending || pending.id !== interruptId) {
          throw new Error(`The confirmation ${interruptId} is not waiting for an answer.`);
        }
        if (typeof value !== "boolean") throw new Error("The answer must be true or false.");
        pending.answer(value);
        pending = undefined;
      },
    });
    this.#executions.add(execution);
    return execution;
  }

  dispose(): void {
    this.#disposed = true;
    for (const execution of this.#executions) execution.cancel();
  }
}
