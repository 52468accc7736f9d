// One HTTP request as a stream for Python: its status and headers, then the body as text.

import type { HttpTransport } from "../api/types";
import { onAbort } from "./values";

export interface WireRequest {
  method: string;
  url: string;
  headers: Record<string, string>;
  body: string | null;
}

export async function* exchange(
  transport: HttpTransport,
  { method, url, headers, body }: WireRequest,
  signal: AbortSignal,
): AsyncGenerator<[number, Record<string, string>] | string> {
  const init = body === null ? { method, signal } : { method, headers, body, signal };
  const response = await transport.request(url, init);
  const reader = response.body?.getReader();
  // Not awaited, and not left to the signal: a host's transport may ignore the one and hang in
  // the other.
  const close = () => void reader?.cancel().catch(() => {});
  const forget = onAbort(signal, close);
  try {
    yield [response.status, Object.fromEntries(response.headers ?? [])];
    const decoder = new TextDecoder();
    for (let read = await reader?.read(); read && !read.done; read = await reader?.read()) {
      yield decoder.decode(read.value, { stream: true });
    }
  } finally {
    forget();
    close();
  }
}
