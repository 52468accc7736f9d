// The script of a sandbox's worker: makes sure that it is isolated, and then starts Python.

// First, since Pyodide tries `importScripts` as it is imported.
import "./confine";
import type { PyProxy } from "pyodide/ffi";
import { messageOf } from "../common/values";
import { startPyodide } from "../worker/pyodide";
import { isIsolated } from "./confine";
import { type Answer, type Report, type Request, type Runtime, transferred } from "./messages";

type Serve = (...request: Request) => Promise<PyProxy>;

const OWN_PACK = "/tmp/notebook.zip";
const START = `
import pywidget.hosts.browser
for package in pywidget, pywidget.hosts.browser:
    package.__path__.append("${OWN_PACK}/" + package.__name__.replace(".", "/"))
from pywidget.hosts.browser.sandbox_worker import Server
Server`;

async function start(runtime: Runtime, report: (message: Report) => void): Promise<Serve> {
  const wasm = await WebAssembly.compile(runtime.wasm);
  const python = await startPyodide({
    wasm,
    library: runtime.library,
    indexURL: "https://sandbox.invalid/",
    onFatal: (cause) => report({ failed: messageOf(cause) }),
  });
  python.FS.writeFile(OWN_PACK, runtime.notebook, { canOwn: true });
  return python.runPython(START)((progress: number) => report({ progress })).answer;
}

self.onmessage = ({ ports: [port] }) => {
  if (!port) return;
  const report = (message: Report) => port.postMessage(message);
  const fail = (cause: unknown) => report({ failed: messageOf(cause) });
  self.onmessage = null;
  self.addEventListener("error", (event) => {
    event.preventDefault();
    fail(event.error ?? event.message);
  });
  self.addEventListener("unhandledrejection", (event) => event.preventDefault());
  port.onmessage = ({ data: runtime }: MessageEvent<Runtime>) => {
    const started = start(runtime, report);
    started.catch(fail);
    port.onmessage = async ({ data: request }: MessageEvent<Request>) => {
      try {
        const proxy = await (await started)(...request);
        const answer: Answer = proxy.toJs();
        proxy.destroy();
        port.postMessage(answer, transferred(answer[1]));
      } catch (cause) {
        fail(cause);
      }
    };
  };
  void isIsolated.then((is) =>
    report(is ? "isolated" : { failed: "this browser does not isolate its worker." }),
  );
};
