// Fetches the runtime's files. Whatever goes wrong, the error names the file and the cause.

import type { AgentError } from "../api/types";
import { isAgentError } from "./bridge";
import { messageOf } from "./values";

export interface Source {
  url: string;
  /** The entry bundle, which names the files of the build that is deployed. */
  entry: string;
  /** Chrome's cache joins a request to one that is still open, even if that one has stalled. */
  afterStall?: boolean;
  signal?: AbortSignal;
  onProgress?(): void;
}

/** It is not retryable when only a reload of the page can help. */
export const unavailable = (message: string, retryable = true): AgentError =>
  Object.freeze({ code: "RUNTIME_UNAVAILABLE", message, retryable });

export const notLoaded = (url: string, why: string, retryable = true) =>
  unavailable(`${url} could not be loaded: ${why}`, retryable);

// By content, because hosts label files wrongly. None of ours starts like this.
const isPage = (text: string) => /^\s*</.test(text);

/** Past the cache, which also makes a reload of the page get the new entry bundle. */
async function isReplaced({ url, entry, signal }: Source): Promise<boolean> {
  const response = await fetch(entry, { cache: "reload", signal });
  const code = await response.text();
  // By the digest in its name or, for the files of a site's index, in their folder's.
  return response.ok && !isPage(code) && !code.includes(url.replace(/.*([\da-f]{16}).*/, "$1"));
}

async function attempt<T>(source: Source, read: (file: Response) => Promise<T>, fresh: boolean) {
  const { url, signal, onProgress } = source;
  const missing = async (why: string) =>
    fresh && (await isReplaced(source).catch(() => false))
      ? notLoaded(url, "the site has been updated. Reload the page.", false)
      : notLoaded(url, why);
  let why = "the request failed. Check the connection, CORS and connect-src.";
  try {
    const response = await fetch(url, { cache: fresh ? "reload" : "default", signal });
    if (!response.ok) throw await missing(`the server answered with status ${response.status}.`);
    why = "the download broke off.";
    // A copy is watched, because a browser keeps compiled WebAssembly only for a real response.
    const reader = response.clone().body?.getReader();
    const result = read(response);
    result.catch(() => {});
    let chunk = await reader?.read();
    if (isPage(new TextDecoder().decode(chunk?.value?.subarray(0, 256)))) {
      throw await missing("the server sent a web page in its place.");
    }
    for (; chunk?.value; chunk = await reader?.read()) onProgress?.();
    why = "the file is incomplete or damaged.";
    return await result;
  } catch (cause) {
    if (isAgentError(cause)) throw cause;
    throw notLoaded(url, signal?.aborted ? signal.reason : `${why} (${messageOf(cause)})`);
  }
}

/** The second attempt replaces what is cached, where a bad copy would otherwise stay for good. */
export function download<T>(source: Source, read: (file: Response) => Promise<T>): Promise<T> {
  return attempt(source, read, source.afterStall ?? false).catch(() => attempt(source, read, true));
}

export const scriptUrl = (code: BlobPart) =>
  URL.createObjectURL(new Blob([code], { type: "text/javascript" }));

let repairs = 0;

/** A browser does not say why a script failed, so it is then fetched to find out and to mend it. */
export async function runScript<T>(source: Source, run: (url: string) => Promise<T>): Promise<T> {
  const { url } = source;
  try {
    return await run(url);
  } catch {
    const file = await attempt(source, (response) => response.blob(), true);
    const labelled = /(java|ecma)script/.test(file.type);
    // A browser remembers a failed import by its URL.
    return run(labelled ? `${url}#${++repairs}` : scriptUrl(file)).catch((cause) => {
      const why = labelled
        ? "the file is incomplete, or the content security policy forbids it."
        : `its type is "${file.type}", and must be text/javascript.`;
      throw notLoaded(url, `${why} (${messageOf(cause)})`);
    });
  }
}
