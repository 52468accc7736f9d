// Handles on Python's clients for an /ai endpoint.

import { ROOT } from "../common/bridge";
import { exchange, type WireRequest } from "../common/exchange";
import { USER_HEADER } from "../generated/constants";
import { argumentsText } from "./arguments";
import type * as Api from "./types";
import { agentWorker } from "./workers";

export class FetchHttpTransport implements Api.HttpTransport {
  request(url: string, init: RequestInit): Promise<Response> {
    return fetch(url, { ...init, credentials: init?.credentials ?? "same-origin" });
  }
}

/**
 * Repeats the first user tag that the server sent, so that it can refuse this controller for good
 * once someone else has logged in. It is here because all of a controller's clients share it.
 */
export function forOneUser(
  inner: Api.HttpTransport = new FetchHttpTransport(),
  onUser?: (tag: string) => void,
): Api.HttpTransport {
  let tag: string | null | undefined;
  return {
    async request(url, init) {
      const tagged = tag ? { ...init, headers: { ...init.headers, [USER_HEADER]: tag } } : init;
      const response = await inner.request(url, tagged);
      if (!tag) {
        tag = response.headers?.get(USER_HEADER);
        if (tag) onUser?.(tag);
      }
      return response;
    },
  };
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

  protected connect() {
    const { bridge } = agentWorker();
    const { ref, release } = bridge.lend(transportService(this.#transport));
    return { bridge, release, address: [ref, this.#url] };
  }

  protected ask<T>(args: unknown[], signal?: AbortSignal): Promise<T> {
    const { bridge, release, address } = this.connect();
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
    return this.ask<Api.ToolCallResult>(["callTool", name, argumentsText(args), context], signal);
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
