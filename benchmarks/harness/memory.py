"""The memory that a page and its agent's worker hold after garbage collection."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from typing import Any

from playwright.sync_api import CDPSession, Page

# The worker keeps Pyodide to itself, and Chrome crashes if asked to search a worker's objects.
_CATCH_PYODIDE = """() => void Object.defineProperty(Object.prototype, "public_api", {
  configurable: true,
  set(pyodide) {
    delete Object.prototype.public_api;
    self.pyodide = this.public_api = pyodide;
  },
})"""
# The eighth field of C's `struct mallinfo` is the number of bytes in use.
_ASK_PYTHON = """() => {
  pyodide.runPython("import gc; gc.collect()");
  const c = pyodide._module;
  const info = c._malloc(40);
  c._mallinfo(info);
  const used = c.HEAPU32[info / 4 + 7];
  c._free(info);
  return [used / 1e6, c.HEAPU8.length / 1e6];
}"""


@dataclass(frozen=True)
class Memory:
    page_mb: float
    """JavaScript, the DOM, and buffers."""
    worker_mb: float
    """JavaScript, buffers, and what Python has allocated."""
    wasm_mb: float
    """All of WebAssembly's memory, which grows in steps to fit the peak and never shrinks."""


def watch_memory(page: Page) -> None:
    """Call this before the worker starts."""
    page.once("worker", lambda worker: worker.evaluate(_CATCH_PYODIDE))


def measure_memory(page: Page) -> Memory:
    python_mb, wasm_mb = page.workers[0].evaluate(_ASK_PYTHON)
    session = page.context.new_cdp_session(page)
    page_mb, worker_mb = _heap_mb(session.send), _heap_mb(_Worker(page, session).send)
    session.detach()
    return Memory(page_mb, worker_mb + python_mb, wasm_mb)


def _heap_mb(send: Callable[[str], Any]) -> float:
    # What one collection finalises is freed only by the next.
    for _ in range(3):
        send("HeapProfiler.collectGarbage")
    heap = send("Runtime.getHeapUsage")
    return float(heap["usedSize"] + heap["embedderHeapUsedSize"] + heap["backingStorageSize"]) / 1e6


class _Worker:
    """Playwright has no DevTools session for a worker, so this one goes through the page's."""

    def __init__(self, page: Page, session: CDPSession) -> None:
        self._page, self._session = page, session
        self._ids = count()
        self._answers: dict[int | None, Any] = {}
        targets = session.send("Target.getTargets")["targetInfos"]
        [target] = (each["targetId"] for each in targets if each["title"] == "pywidget-agent")
        self._attached = session.send("Target.attachToTarget", {"targetId": target})
        session.on("Target.receivedMessageFromTarget", self._hear)

    def send(self, method: str) -> Any:
        message = json.dumps({"id": (id_ := next(self._ids)), "method": method})
        self._session.send("Target.sendMessageToTarget", {**self._attached, "message": message})
        while id_ not in self._answers:
            self._page.wait_for_timeout(5)
        return self._answers.pop(id_)["result"]

    def _hear(self, event: Any) -> None:
        answer = json.loads(event["message"])
        self._answers[answer.get("id")] = answer
