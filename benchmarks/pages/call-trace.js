// Our element beside its call trace and its tool inspector.

import { start as startAgent } from "./element.js";
import { timed, until } from "./kit.js";

export * from "./element.js";

let sources;
let trace;

addEventListener("patchbridge-agent-ready", ({ detail }) => {
  sources = detail;
});

export const start = () => startAgent({ "call-trace": "persistent" });

function show(name, properties) {
  const viewer = Object.assign(document.createElement(`patchbridge-agent-${name}`), properties);
  viewer.style.cssText = "position: fixed; inset: 0 0 0 50%";
  return document.body.appendChild(viewer);
}

export const showTrace = (runs) =>
  timed(() => {
    trace = show("call-trace", { traceSource: sources.callTraceSource });
    return until(() => trace.shadowRoot.querySelectorAll("[part=trace]").length === runs);
  });

export const openRecord = () =>
  timed(() => {
    trace.shadowRoot.querySelector("[part=record]").click();
    return until(() => trace.shadowRoot.querySelector("[part=detail]"));
  });

export const showInspector = (lastTool) =>
  timed(() => {
    const { shadowRoot } = show("tool-inspector", { toolSource: sources.toolInspectionSource });
    return until(() => shadowRoot.textContent.includes(lastTool));
  });
