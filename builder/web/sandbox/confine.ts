// Takes from a sandbox's worker whatever makes a request or turns text into code.
//
// The frame's policy blocks all of that already. But the frame also has the page's policy, and if
// that one has a `report-uri`, the browser sends it each blocked address and a piece of each
// blocked script, into which a model's code could put a file's contents.

const REQUESTING = [
  ...["fetch", "importScripts", "XMLHttpRequest", "EventSource", "FontFace", "Notification"],
  ...["WebSocket", "WebSocketStream", "WebTransport", "Worker", "SharedWorker", "caches"],
];
const EVALUATING = ["eval", "trustedTypes"];

// The policy that blocks every server blocks this too, and trying it sends nothing anywhere.
export const isIsolated = fetch("data:,").then(
  () => false,
  () => origin === "null",
);

function remove(name: string): void {
  for (let scope: object | null = self; scope; scope = Object.getPrototypeOf(scope)) {
    Reflect.deleteProperty(scope, name);
  }
}

for (const name of [...REQUESTING, ...EVALUATING]) remove(name);

for (const kind of [() => {}, async () => {}, function* () {}, async function* () {}]) {
  const prototype = Object.getPrototypeOf(kind);
  function refuse(): never {
    throw new EvalError("JavaScript cannot be evaluated here.");
  }
  refuse.prototype = prototype;
  if (prototype.constructor === Function) Object.assign(self, { Function: refuse });
  Object.defineProperty(prototype, "constructor", { value: refuse });
}

// A timer takes text in place of a function.
for (const name of ["setTimeout", "setInterval"] as const) {
  const original = self[name].bind(self);
  remove(name);
  const timer = (run: (...given: unknown[]) => void, ms?: number, ...given: unknown[]) =>
    original(() => run(...given), ms);
  Object.assign(self, { [name]: timer });
}
