// The script of a sandbox's frame. It starts the worker, and then only shows that it is alive.

interface TrustedTypes {
  createPolicy<T>(name: string, rules: T): T;
}

const REFUSED = "its worker did not start. A content security policy needs blob: in worker-src.";

function start(code: BlobPart): Worker {
  const rules = { createScriptURL: (url: string) => url };
  const { trustedTypes } = globalThis as { trustedTypes?: TrustedTypes };
  let policy = rules;
  try {
    policy = trustedTypes?.createPolicy("pywidget", rules) ?? rules;
  } catch {
    // The page allows only other policies. Unless it also requires one, a string will do.
  }
  const url = URL.createObjectURL(new Blob([code], { type: "text/javascript" }));
  return new Worker(policy.createScriptURL(url));
}

// Held, since a browser may end a worker that nothing refers to.
let worker: Worker | undefined;

self.onmessage = ({ source, ports: [watch, forWorker] }) => {
  if (source !== parent || !watch || !forWorker) return;
  self.onmessage = null;
  watch.onmessage = ({ data: code }) => {
    watch.onmessage = () => watch.postMessage(null);
    try {
      worker = start(code);
      // An error that has a message was thrown by a worker that runs.
      worker.onerror = (event) => void (event.message || watch.postMessage(REFUSED));
      worker.postMessage(null, [forWorker]);
    } catch {
      watch.postMessage(REFUSED);
    }
  };
};
// Not before, since the frame's policy follows this script, and the worker must start under it.
addEventListener("DOMContentLoaded", () => parent.postMessage("pywidget-sandbox", "*"));

export {};
