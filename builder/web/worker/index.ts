// The script of both workers: starts Python, and then only passes its messages on.

import type { PyodideAPI } from "pyodide";
import { Bridge } from "../shared/bridge";
import { exchange, type WireRequest } from "../shared/exchange";
import type { Startup, WorkerNews } from "../shared/startup";
import { messageOf } from "../shared/values";
import { compileWasm, downloadPack, naming } from "./download";
import { read, write } from "./records";

type Channel = (text: string) => void;

const post = (message: string | WorkerNews) => postMessage(message);
const fail = (cause: unknown) => post({ failed: messageOf(cause) });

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
  const [{ startPyodide }, wasm, library] = await Promise.all([
    naming(startup.pyodide, (): Promise<typeof import("./pyodide")> => import(startup.pyodide)),
    compileWasm(startup.wasm),
    downloadPack(startup.library),
  ]);
  const python = await startPyodide(wasm, library);
  (python as unknown as { _api: { on_fatal: typeof fail } })._api.on_fatal = fail;
  return python;
}

async function startAgent(startup: Startup): Promise<Channel> {
  const python = await loadPython(startup);
  // Not at once: Python may be in the middle of the call that this answers.
  const bridge: Bridge = new Bridge((text) => queueMicrotask(() => fromWorker(text)), {
    read,
    write,
    exchange: (request: WireRequest, signal: AbortSignal) => exchange(direct, request, signal),
    download: async (name: string) =>
      store(python, name, await downloadPack(startup.packs[name] ?? name)),
  });
  const [fromPage, fromWorker]: [Channel, Channel] = python
    .pyimport("pywidget.browser.agent_worker")
    .start(post, (text: string) => bridge.receive(text));
  return fromPage;
}

async function startTools(startup: Startup): Promise<Channel> {
  const { project = "", requirements } = startup.packs;
  const [python, projectPack, requirementsPack] = await Promise.all([
    loadPython(startup),
    downloadPack(project),
    requirements ? downloadPack(requirements) : undefined,
  ]);
  return python
    .pyimport("pywidget.browser.tools_worker")
    .start(
      post,
      store(python, "project", projectPack),
      requirementsPack && store(python, "requirements", requirementsPack),
    );
}

const early: string[] = [];
let deliver: Channel = (text) => early.push(text);

self.onmessage = ({ data }: MessageEvent<Startup | string>) => {
  if (typeof data === "string") return deliver(data);
  (data.role === "agent" ? startAgent : startTools)(data)
    .then((receive) => {
      post({ ready: true });
      deliver = receive;
      for (const text of early.splice(0)) receive(text);
    })
    .catch(fail);
};
