// Fetches a piece of the tools' library. It blocks the worker, because an `import` cannot wait.

import type { AgentError } from "../api/types";
import { notLoaded } from "../common/download";
import type { Bytes } from "../common/packet";
import type { Startup } from "../common/startup";
import { post } from "./page";

const PATIENCE_MS = 60_000;

/** The file, or else why there is none. */
function get(url: string): Bytes | string {
  const request = new XMLHttpRequest();
  request.open("GET", url, false);
  request.responseType = "arraybuffer";
  request.timeout = PATIENCE_MS;
  try {
    request.send();
  } catch (cause) {
    return (cause as Error).name === "TimeoutError"
      ? `it has not arrived in ${PATIENCE_MS / 1000} seconds.`
      : "the request failed. Check the connection, CORS and connect-src.";
  }
  if (request.status !== 200) return `the server answered with status ${request.status}.`;
  const file = new Uint8Array(request.response);
  const isPage = /^\s*</.test(new TextDecoder().decode(file.subarray(0, 256)));
  return isPage ? "the server sent a web page in its place." : file;
}

/** Such a request has no other way past the cache, where a bad copy would stay for good. */
const fresh = (url: string) => `${url}${url.includes("?") ? "&" : "?"}${Date.now()}`;

export function fetchPiece(startup: Startup, name: string, size: number): Bytes | AgentError {
  const pack = startup.files.tools ?? "";
  const digest = pack.replace(/.*([\da-f]{16}).*/, "$1");
  const url = new URL(`library-${digest}/${name}`, pack).href;
  let why = "";
  for (const each of [url, fresh(url)]) {
    const file = get(each);
    if (typeof file !== "string" && file.length === size) return file;
    why = typeof file === "string" ? file : "the file is incomplete or damaged.";
  }
  const entry = get(fresh(startup.entry));
  if (typeof entry === "string" || new TextDecoder().decode(entry).includes(digest)) {
    return notLoaded(url, why);
  }
  post({ outdated: true });
  return notLoaded(url, "the site has been updated. Reload the page.", false);
}
