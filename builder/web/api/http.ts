// The public clients of an /ai endpoint. Each passes its calls to Python's client.

import { ROOT, type Service } from "../common/bridge";
import { exchange, type WireRequest } from "../common/exchange";
import { argumentsText } from "./arguments";
import { callers, type Shown } from "./caller";
import type * as Api from "./types";
import { agentWorker } from "./workers";

export class FetchHttpTransport implements Api.HttpTransport {
  request(url: string, init: RequestInit): Promise<Response> {
    return fetch(url, { ...init, credentials: init?.credentials ?? "same-origin" });
  }
}

export const transportService = (transport: Api.HttpTransport = new FetchHttpTransport()) => ({
  exchange: (request: WireRequest, signal: AbortSignal) => exchange(transport, request, signal),
});

class EndpointClient {
  readonly #url: string;
  readonly #transport: Api.HttpTransport | undefined;

  constructor(endpoint: string, transport?: Api.HttpTransport) {
    this.#url = endpoint;
    this.#transport = transport;
  }

  protected connect(service?: Service) {
    const { bridge } = agentWorker();
    const { ref, release } = bridge.lend({ ...transportService(this.#transport), ...service });
    return { bridge, release, address: [ref, this.#url] };
  }

  protected ask<T>(args: unknown[], signal?: AbortSignal, service?: Service): Promise<T> {
    const { bridge, release, address } = this.connect(service);
    return bridge.call<T>(ROOT, "askEndpoint", [...address, ...args], signal).finally(release);
  }
}

export class HttpModel extends EndpointClient implements Api.Model {
  async *stream(request: Api.ModelRequest, context: Api.ModelCallContext, signal?: AbortSignal) {
    const { bridge, release, address } = this.connect();
    try {
      const args = [...address, request, context];
      yield* bridge.stream<Api.ModelStreamEvent>(ROOT, "streamModel", args, signal);
    } finally {
      release();
    }
  }
}

export class HttpToolClient extends EndpointClient implements Api.ToolClient {
  list(signal?: AbortSignal): Promise<Api.ToolDefinition[]> {
    return this.ask(["listTools"], signal);
  }

  call(name: string, args: Api.JsonObject, context: Api.ToolCallContext, signal?: AbortSignal) {
    const show = callers.get(context)?.show;
    const call = ["callTool", name, argumentsText(args), context, Boolean(show)];
    return this.ask<Api.ToolCallResult>(call, signal, {
      show: (...shown: Shown) => show?.(context.toolCallId, ...shown),
    });
  }
}

export class HttpConversationClient extends EndpointClient implements Api.ConversationClient {
  list(signal?: AbortSignal): Promise<Api.Conversation[]> {
    return this.ask(["list"], signal);
  }

  create(title: string | null, signal?: AbortSignal): Promise<Api.Conversation> {
    return this.ask(["create", title], signal);
  }

  get(id: string, signal?: AbortSignal): Promise<Api.ConversationDetail> {
    return this.ask(["get", id], signal);
  }

  save(id: string, body: Api.ConversationSaveBody, signal?: AbortSignal) {
    return this.ask<Api.Conversation>(["save", id, { ...body, title: body.title ?? null }], signal);
  }

  async delete(id: string, signal?: AbortSignal): Promise<void> {
    await this.ask(["delete", id], signal);
  }
}
