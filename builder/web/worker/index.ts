// The script of both workers: starts Python, and then only passes its messages on.

import type { PyodideAPI } from "pyodide";
import { Bridge, isAgentError } from "../common/bridge";
import { exchange, type WireRequest } from "../common/exchange";
import type { PageNews, Startup } from "../common/startup";
import { messageOf } from "../common/values";
import { Downloads } from "./download";
import { post, postTogether } from "./page";
import { records } from "./records";

type Channel = (text: string) => void;

const fail = (cause: unknown) =>
  post({ failed: messageOf(cause), retryable: !isAgentError(cause) || cause.retryable });

// The page shows the failure and starts another worker, so it is no uncaught error of the site's.
self.addEventListener("error", (event) => {
  event.preventDefault();
  fail(event.error ?? event.message);
});

let downloads: Downloads;
let deliver: Channel;

// A redirect could carry an API key to an origin that it was not given for.
const direct = {
  request: (url: string, init: RequestInit) => fetch(url, { ...init, redirect: "error" }),
};

function store(python: PyodideAPI, name: string, pack: Uint8Array): string {
  const path = `/tmp/${name}.zip`;
  python.FS.writeFile(path, pack, { canOwn: true });
  return path;
}

async function loadPython(startup: Startup): Promise<PyodideAPI> {
  // Pyodide tries this to learn what kind of worker it is in, which Trusted Types would report.
  Object.defineProperty(self, "importScripts", { value: undefined });
  const [wasm, { startPyodide }, library] = await Promise.all([
    downloads.wasm(),
    downloads.module<typeof import("./pyodide")>("pyodide"),
    downloads.pack(startup.role),
  ]);
  const python = await startPyodide(wasm, library, new URL(".", downloads.urlOf("wasm")).href);
  (python as unknown as { _api: { on_fatal: typeof fail } })._api.on_fatal = (cause) => {
    // Pyodide goes on to throw it, into whichever promise was running.
    self.addEventListener("unhandledrejection", (event) => event.preventDefault());
    fail(cause);
  };
  return python;
}

async function startAgent(startup: Startup): Promise<Channel> {
  const python = await loadPython(startup);
  const bridge: Bridge = new Bridge((text) => fromWorker(text), {
    ...records,
    exchange: (request: WireRequest, signal: AbortSignal) => exchange(direct, request, signal),
    download: async (name: string) => store(python, name, await downloads.pack(name)),
  });
  // Not at once, or the answer could arrive while Python is in the middle of asking.
  const toWorker = (text: string) => queueMicrotask(() => bridge.receive(text));
  const [fromPage, fromWorker]: [Channel, Channel] = python
    .pyimport("pywidget.hosts.browser.agent_worker")
    .start(postTogether, toWorker);
  return fromPage;
}

async function startTools(startup: Startup): Promise<Channel> {
  const [python, projectPack, requirementsPack] = await Promise.all([
    loadPython(startup),
    downloads.pack("project"),
    startup.files.requirements ? downloads.pack("requirements") : undefined,
  ]);
  return python
    .pyimport("pywidget.hosts.browser.tools_worker")
    .start(
      post,
      store(python, "project", projectPack),
      requirementsPack && store(python, "requirements", requirementsPack),
    );
}

self.onmessage = ({ data }: MessageEvent<PageNews | string>) => {
  if (typeof data === "string") return deliver(data);
  if ("abortDownloads" in data) return downloads.abort(data.abortDownloads);
  downloads = new Downloads(data);
  (data.role === "agent" ? startAgent : startTools)(data).then((receive) => {
    deliver = receive;
    post({ ready: true });
  }, fail);
};
