"""Drives the pages' scripts. They keep the time, so that Playwright's own delays do not count."""

import json
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import psutil
from playwright.sync_api import BrowserContext, Page

from .cases import require
from .model import Model
from .texts import require_markers, stored_messages
from .tracing import CATEGORIES, Activity, read_trace

_GLANCE_SECONDS = 0.15
_MAX_GLANCES = 20


class Tab:
    def __init__(self, browser: "Browser", page: Page, model: Model) -> None:
        self.browser = browser
        self.page = page
        self._model = model
        self._errors: list[str] = []
        page.on("pageerror", lambda error: self._errors.append(error.message))

    def call(self, name: str, *arguments: Any) -> Any:
        """Calls an export of the page's script."""
        # As one string, since Playwright is slow to pass a large value.
        script = "([name, given]) => bench[name](...JSON.parse(given))"
        result = self.page.evaluate(script, [name, json.dumps(arguments)])
        require(not self._errors, f"the page threw {self._errors}")
        return result

    def ask(self, how: str = "ask") -> float:
        """Milliseconds for a turn, whose whole answer must have reached the page."""
        turn = self.call(how)
        require_markers(str(self._model.exchanges[-1].reply.content), turn["text"])
        return float(turn["ms"])

    def store(self, name: str, messages: int, copies: int = 1, version: int = 2) -> None:
        """Puts conversations into the browser's storage, as `NAME-0` and so on."""
        self.call("store", name, stored_messages(messages), copies, version)


class Browser:
    def __init__(self, context: BrowserContext, model: Model) -> None:
        self._context = context
        self._model = model

    def new_tab(self) -> Tab:
        tab = Tab(self, self._context.new_page(), self._model)
        self.settle()
        return tab

    def open(self, page: str) -> Tab:
        tab = self.new_tab()
        tab.page.goto(page)
        return tab

    def settle(self) -> None:
        """Waits for Chrome to finish what it does in the background."""
        used = _children_cpu_seconds()
        for _ in range(_MAX_GLANCES):
            # Not a plain sleep: a new worker waits until Playwright has heard of it.
            self._context.pages[0].wait_for_timeout(_GLANCE_SECONDS * 1000)
            before, used = used, _children_cpu_seconds()
            if used - before < _GLANCE_SECONDS / 5:
                return

    def trace(self, work: Callable[[], object]) -> Activity:
        browser = self._context.browser
        assert browser
        browser.start_tracing(categories=CATEGORIES)
        self.settle()
        work()
        return read_trace(json.loads(browser.stop_tracing())["traceEvents"])


def _children_cpu_seconds() -> float:
    total = 0.0
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:2])
    return total
