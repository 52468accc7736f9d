// Starts Pyodide from files that are already here. This is a bundle of its own, so that the
// worker's small script can fetch it, the WebAssembly and the library at the same time.

import { loadPyodide, type PyodideAPI, type PyodideConfig } from "pyodide";
import createPyodideModule from "pyodide/pyodide.asm.mjs";
import { info } from "pyodide/pyodide-lock.json";
import type { Bytes } from "../common/packet";

export interface Snapshots {
  found: Promise<Bytes | undefined>;
  keep(snapshot: Bytes): void;
}

export interface Parts {
  wasm: WebAssembly.Module;
  /** A zip, in place of the standard library. */
  library: Uint8Array<ArrayBuffer>;
  /** A zip that Python searches before the library. */
  overlay?: Uint8Array<ArrayBuffer>;
  indexURL: string;
  /** With these, Python starts with the agent imported. */
  snapshots?: Snapshots;
  /** Called when Python has crashed, and can run nothing more. */
  onFatal(cause: unknown): void;
}

const OVERLAY = "/lib/overlay.zip";
const AGENT = "pywidget.hosts.browser.agent_worker";

export async function startPyodide(parts: Parts): Promise<PyodideAPI> {
  const python = await (parts.snapshots ? loadAgent(parts, parts.snapshots) : load(parts));
  (python as unknown as { _api: { on_fatal: unknown } })._api.on_fatal = parts.onFatal;
  return python;
}

/** The snapshot is made before the agent has heard from the page, so it has nothing of a visitor's. */
async function loadAgent(parts: Parts, snapshots: Snapshots): Promise<PyodideAPI> {
  const found = await snapshots.found;
  const restored = found && (await load(parts, { _loadSnapshot: found }).catch(() => {}));
  if (restored) return restored;
  const python = await load(parts, { _makeSnapshot: true });
  python.pyimport(AGENT).destroy();
  snapshots.keep(python.makeMemorySnapshot() as Bytes);
  return python;
}

async function load(parts: Parts, options?: PyodideConfig): Promise<PyodideAPI> {
  const { wasm, library, overlay, indexURL } = parts;
  const { fetch } = globalThis;
  const { instantiateStreaming } = WebAssembly;
  // Pyodide takes these two files only as URLs, and hangs if either fails. So it is given
  // stand-ins for the two functions that it loads them with.
  globalThis.fetch = async (url) => new Response(String(url).endsWith(".zip") ? library : null);
  try {
    return await new Promise((resolve, reject) => {
      WebAssembly.instantiateStreaming = async (_, imports) => {
        const instance = WebAssembly.instantiate(wasm, imports);
        instance.catch(reject);
        return { module: wasm, instance: await instance };
      };
      loadPyodide({
        ...options,
        createPyodideModule,
        indexURL,
        // Visitors never contact a package index: everything was resolved by the build.
        lockFileContents: JSON.stringify({ info, packages: {} }),
        ...(overlay && {
          env: { PYTHONPATH: OVERLAY },
          async fsInit(files) {
            files.mkdirTree("/lib");
            files.writeFile(OVERLAY, overlay, { canOwn: true });
          },
        }),
      }).then(resolve, reject);
    });
  } finally {
    globalThis.fetch = fetch;
    WebAssembly.instantiateStreaming = instantiateStreaming;
  }
}
