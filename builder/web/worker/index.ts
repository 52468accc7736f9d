// The script of both workers: starts Python, and then only passes its messages on.

import type { PyodideAPI } from "pyodide";
import type { PyProxy } from "pyodide/ffi";
import { Bridge, isAgentError } from "../common/bridge";
import { exchange, type WireRequest } from "../common/exchange";
import type { Packet } from "../common/packet";
import type { PageNotice, Startup } from "../common/startup";
import { messageOf } from "../common/values";
import type { Sandboxes } from "../sandbox/index";
import { Downloads } from "./download";
import { post, postBatched } from "./page";
import { fetchPiece } from "./pieces";
import { records } from "./records";
import { connectRelay, relayService } from "./relays";

type SandboxesModule = typeof import("../sandbox/index");
type EngineModule = typeof import("../device/engine");
type Channel = (packet: Packet) => void;

/** Copies a packet's bytes out of Python's memory, during the call for which its proxy is valid. */
const forPython = (send: Channel) => (packet: string | PyProxy) =>
  send(typeof packet === "string" ? packet : packet.toJs());

const fail = (cause: unknown) =>
  post({ failed: messageOf(cause), retryable: !isAgentError(cause) || cause.retryable });

// The page shows the failure and starts another worker, so it is no uncaught error of the site's.
self.addEventListener("error", (event) => {
  event.preventDefault();
  fail(event.error ?? event.message);
});

let downloads: Downloads;
let deliver: Channel;
let sandboxes: Sandboxes | undefined;

// A redirect could carry an API key to an origin that it was not given for.
const direct = {
  request: (url: string, init: RequestInit) => fetch(url, { ...init, redirect: "error" }),
};

function writePack(python: PyodideAPI, name: string, pack: Uint8Array): string {
  const path = `/tmp/${name}.zip`;
  python.FS.writeFile(path, pack, { canOwn: true });
  return path;
}

async function loadPython(startup: Startup): Promise<PyodideAPI> {
  // Pyodide tries this to learn what kind of worker it is in, which Trusted Types would report.
  Object.defineProperty(self, "importScripts", { value: undefined });
  const [[wasm, { startPyodide }], library, overlay] = await Promise.all([
    downloads.pyodide(),
    downloads.pack("agent"),
    startup.role === "tools" ? downloads.pack("tools") : undefined,
  ]);
  const indexURL = new URL(".", downloads.urlOf("wasm")).href;
  const onFatal = (cause: unknown) => {
    // Pyodide goes on to throw it, into whichever promise was running.
    self.addEventListener("unhandledrejection", (event) => event.preventDefault());
    fail(cause);
  };
  return startPyodide({ wasm, library, overlay, indexURL, onFatal });
}

async function startAgent(startup: Startup): Promise<Channel> {
  const python = await loadPython(startup);
  const bridge: Bridge = new Bridge((packet) => fromWorker(packet), {
    ...records,
    ...relayService,
    exchange: (request: WireRequest, signal: AbortSignal) => exchange(direct, request, signal),
    addresses: () => [self.origin, startup.entry],
    readFile: (role: string) => downloads.pack(role),
    has: (role: string) => role in startup.files,
    async sandbox(method: keyof Sandboxes, given: never[]) {
      if (!sandboxes) {
        const loaded = await downloads.module<SandboxesModule>("sandboxes");
        // Two sandboxes can be opening at once.
        sandboxes ??= loaded.sandboxes(downloads);
      }
      return Reflect.apply(sandboxes[method], sandboxes, given);
    },
    openService: async (role: string) =>
      bridge.lend((await downloads.module<EngineModule>(role)).service(downloads)).ref,
    download: async (name: string) => writePack(python, name, await downloads.pack(name)),
  });
  // Not at once, or the answer could arrive while Python is in the middle of asking.
  const toWorker = (packet: Packet) => queueMicrotask(() => bridge.receive(packet));
  const [fromPage, fromWorker]: [Channel, Channel] = python
    .pyimport("pywidget.hosts.browser.agent_worker")
    .start(forPython(postBatched), forPython(toWorker));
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
      forPython(post),
      (name: string, size: number) => fetchPiece(startup, name, size),
      writePack(python, "project", projectPack),
      requirementsPack && writePack(python, "requirements", requirementsPack),
    );
}

self.onmessage = ({ data, ports }: MessageEvent<PageNotice | Packet>) => {
  if (typeof data === "string" || Array.isArray(data)) return deliver(data);
  if ("abortDownloads" in data) return downloads.abort(data.abortDownloads);
  if ("relay" in data) return connectRelay(data.relay, ports[0]);
  downloads = new Downloads(data);
  (data.role === "agent" ? startAgent : startTools)(data).then((receive) => {
    deliver = receive;
    post({ ready: true });
  }, fail);
};
