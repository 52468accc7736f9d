// The agent's worker as Pyodide's documentation would have it written.

import { Bridge } from "../../builder/web/common/bridge.ts";
import { exchange } from "../../builder/web/common/exchange.ts";
import { Downloads } from "../../builder/web/worker/download.ts";
import { records } from "../../builder/web/worker/records.ts";
import { connectRelay, relayService } from "../../builder/web/worker/relays.ts";
import { loadPyodide } from "./stock/pyodide.mjs";

const bytes = (body) => new Response(body).bytes();

async function start(startup) {
  const [python, source] = await Promise.all([
    loadPyodide(),
    fetch("stock/source.zip").then(({ body }) => bytes(body)),
  ]);
  python.unpackArchive(source, "zip");
  const bridge = new Bridge((text) => queueMicrotask(() => fromWorker(text)), {
    ...records,
    ...relayService,
    exchange: (request, signal) =>
      exchange({ request: (...given) => fetch(...given) }, request, signal),
    // What comes after start-up is ours as it is.
    async download(name) {
      const path = `/tmp/${name}.zip`;
      python.FS.writeFile(path, await new Downloads(startup).pack(name));
      return path;
    },
  });
  const [fromPage, fromWorker] = python.pyimport("pywidget.hosts.browser.agent_worker").start(
    (text) => postMessage(text),
    (text) => bridge.receive(text),
  );
  self.onmessage = ({ data, ports }) =>
    data.relay ? connectRelay(data.relay, ports[0]) : fromPage(data);
  postMessage({ ready: true });
}

self.onmessage = ({ data, ports }) =>
  data.relay
    ? connectRelay(data.relay, ports[0])
    : start(data).catch((error) => postMessage({ failed: `${error}` }));
