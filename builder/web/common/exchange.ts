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

/** A body that begins within this time crosses to Python together with its status. */
const TOGETHER_MS = 2;

type Piece = string | Bytes;

export async function* exchange(
  transport: HttpTransport,
  { method, url, headers, body, wantsBytes }: WireRequest,
  signal: AbortSignal,
): AsyncGenerator<[number, Record<string, string>, ...Piece[]] | Piece> {
  const init = body === null ? { method, signal } : { method, headers, body, signal };
  const response = await transport.request(url, init);
  const reader = response.body?.getReader();
  // A host's transport may ignore the signal, so the body is cancelled here. Its `cancel` may
  // never settle, so that is not awaited.
  const close = () => void reader?.cancel().catch(() => {});
  const forget = onAbort(signal, close);
  const decoder = new TextDecoder();
  async function next(): Promise<Piece | undefined> {
    const bytes = (await reader?.read())?.value;
    // A copy, because the bridge takes the buffer away and a host's transport may still use it.
    return bytes && (wantsBytes ? bytes.slice() : decoder.decode(bytes, { stream: true }));
  }
  try {
    const first = next();
    const early = await new Promise<Piece | undefined>((resolve) => {
      const timer = setTimeout(resolve, TOGETHER_MS);
      // A failure is thrown below, after the status.
      first.then(resolve, () => resolve(undefined)).then(() => clearTimeout(timer));
    });
    const received = Object.fromEntries(response.headers ?? []);
    yield early ? [response.status, received, early] : [response.status, received];
    for (let piece = await (early ? next() : first); piece !== undefined; piece = await next()) {
      yield piece;
    }
  } finally {
    forget();
    close();
  }
}
