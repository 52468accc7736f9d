// What Python needs for a model on the device: the network, the store and wllama. It runs in the
// agent's worker, and `built_in/device/` is its other half.

import type { HttpTransport } from "../api/types";
import type { Service } from "../common/bridge";
import { exchange, type WireRequest } from "../common/exchange";
import { onAbort } from "../common/values";
import type { Downloads } from "../worker/download";
import { hardware } from "./hardware";
import { Llama, type WllamaModule } from "./llama";
import { pieceStore } from "./store";

const unzipped = (file: BlobPart, type: string) =>
  new Response(new Blob([file]).stream().pipeThrough(new DecompressionStream("gzip")), {
    headers: { "Content-Type": type },
  });

export function service(downloads: Downloads): Service {
  const { read, ...store } = pieceStore(new URL(".", downloads.urlOf("worker")).href);
  let llama: Llama | undefined;

  const transport = (headers: HeadersInit): HttpTransport => ({
    async request(url, init) {
      if (url.startsWith("device:")) return (llama as Llama).respond(init.body as string);
      // The store keeps it, and the cache would hold a second copy that cannot be deleted.
      const unkept = { cache: "no-store", referrerPolicy: "no-referrer" } as const;
      return fetch(downloads.urlOf(url), { ...init, ...unkept, headers });
    },
  });

  return {
    ...store,
    hardware,
    exchange: (request: WireRequest, signal: AbortSignal) =>
      exchange(transport(request.headers), request, signal),
    stop: () => llama?.stop(),
    async start(
      program: string[],
      pieces: string[],
      contextTokens: number,
      onGpu: boolean,
      signal: AbortSignal,
    ) {
      if (llama && !llama.stopped) return;
      const own = new Llama();
      llama = own;
      const forget = onAbort(signal, () => own.stop());
      try {
        const [module, [wasm, script], weights] = await Promise.all([
          downloads.module<WllamaModule>("wllama"),
          read(program),
          read(pieces),
        ]);
        const files = {
          wasm: await unzipped(wasm as BlobPart, "application/wasm").blob(),
          script: script ? await unzipped(script, "text/javascript").text() : undefined,
          weights: new Blob(weights),
        };
        signal.throwIfAborted();
        await own.load(module, files, contextTokens, onGpu);
      } catch (cause) {
        own.stop();
        throw cause;
      } finally {
        forget();
      }
    },
  };
}
