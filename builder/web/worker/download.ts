// Fetches the runtime's files. Whatever goes wrong, the error names the file.

import { messageOf } from "../shared/values";

export async function naming<T>(url: string, load: () => Promise<T>): Promise<T> {
  try {
    return await load();
  } catch (cause) {
    const message = `${url} could not be loaded: ${messageOf(cause)}`;
    throw { code: "RUNTIME_UNAVAILABLE", message, retryable: true };
  }
}

async function get(url: string): Promise<Response> {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`the server answered with status ${response.status}.`);
  return response;
}

/** Packs are gzipped by the build, because many static hosts compress only text. */
export function downloadPack(url: string): Promise<Uint8Array<ArrayBuffer>> {
  return naming(url, async () => {
    const unzipped = (await get(url)).body?.pipeThrough(new DecompressionStream("gzip"));
    return new Uint8Array(await new Response(unzipped).arrayBuffer());
  });
}

export function compileWasm(url: string): Promise<WebAssembly.Module> {
  return naming(url, async () => {
    const response = await get(url);
    // Streaming lets the browser reuse its compiled code, but needs the right content type.
    return response.headers.get("Content-Type") === "application/wasm"
      ? WebAssembly.compileStreaming(response)
      : WebAssembly.compile(await response.arrayBuffer());
  });
}
