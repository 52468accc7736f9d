// One HTTP request as a stream for Python: its status and headers, then the body in pieces.

import type { HttpTransport } from "../api/types";
import type { Bytes } from "./packet";
import { onAbort } from "./values";

export interface WireRequest {
  method: string;
  url: string;
  headers: Record<string, string>;
  body: string | Bytes | null;
  wantsBytes: boolean;
}

export async function* exchange(
  transport: HttpTransport,
  { method, url, headers, body, wantsBytes }: WireRequest,
  signal: AbortSignal,
): AsyncGenerator<[number, Record<string, string>] | string | Bytes> {
  const init = body === null ? { method, signal } : { method, headers, body, signal };
  const response = await transport.request(url, init);
  const reader = response.body?.getReader();
  // A host's transport may ignore the signal, so the body is cancelled here. Its `cancel` may
  // never settle, so that is not awaited.
  const close = () => void reader?.cancel().catch(() => {});
  const forget = onAbort(signal, close);
  try {
    // Asked for now, so that it is on its way while Python looks at the status.
    const first = reader?.read();
    first?.catch(() => {});
    yield [response.status, Object.fromEntries(response.headers ?? [])];
    const decoder = new TextDecoder();
    for (let read = await first; read && !read.done; read = await reader?.read()) {
      // A copy, because the bridge takes the buffer away and a host's transport may still use it.
      yield wantsBytes ? read.value.slice() : decoder.decode(read.value, { stream: true });
    }
  } finally {
    forget();
    close();
  }
}
