"""Tasks on real libraries: how many end with the server holding something else than was asked.

Each side finds a control only in its own outline. Each corrects a value only if its own output has
shown what the field holds instead.
"""

import json
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from playwright.sync_api import Error, Page, Route

from tests.support.outline import carry_out
from tests.support.page_tasks import ADMIN_TASKS, TASKS, Click, Set, Task, django_admin, show_scene

from ..harness import OURS, Browser, Figure, Lab, Readings, Target
from ..harness.published import BENCHMARKS, bundle
from .page_read import publish

_PEER = "page-controller"
# Its agent asks a model between two actions, which gives the page at least this long.
_PAUSE_MS = 500
_MOST_SCROLLS = 15
_LINE = re.compile(r"\[(\d+)\]<(\w+) ?([^>]*?)(?:>(.*?))? ?/>", re.DOTALL)
_FIELD = re.compile(r"^(input|select|textarea)|role=(combobox|slider|checkbox|radio)")


class _StuckError(Exception):
    """The outline has nothing to go on with."""


def measure(lab: Lab) -> Readings:
    total = len(TASKS) + len(ADMIN_TASKS)
    figure = Figure(f"Tasks that failed, of {total}", "tasks", Target("half", ratio=0.5))
    sides = [(OURS, "pages/page-read.js", _as_ours), (_PEER, "peers/page-actions.js", _as_peer)]
    for _ in lab.runs:
        for side, script, drive in sides:
            with lab.browser() as browser:
                code = bundle(BENCHMARKS / script, "--global-name=bench")
                failed = _failures(lab, browser, code, drive)
            print(*(f"{side} failed {task}" for task in failed), sep="\n", file=sys.stderr)
            yield figure.of(side, len(failed))


def _failures(lab: Lab, browser: Browser, code: str, drive: Callable[..., None]) -> list[Task]:
    received: list[Any] = []

    def receive(route: Route) -> None:
        received.append(json.loads(route.request.post_data or ""))
        route.fulfill(status=204)

    def attempt(page: Page, task: Task) -> None:
        with suppress(_StuckError, AssertionError):
            drive(page, task)
        page.wait_for_timeout(_PAUSE_MS)

    failed = []
    page = browser.new_tab().page
    page.add_init_script(f"{code};window.bench = bench")
    page.route("**/received", receive)
    page.goto(publish(lab, "tasks", ""))
    for task in TASKS:
        show_scene(page, task.library, task.scene)
        received.clear()
        attempt(page, task)
        failed += [task] if received != [task.received] else []
    given = lab.environment(folder := lab.new_folder()) | {"API_KEY": "unused"}
    with django_admin(folder, lab.published.plain(), **given) as admin:
        for task in ADMIN_TASKS:
            admin.open(page, task.scene)
            attempt(page, task)
            query, rows = task.received
            failed += [task] if admin.rows(query) != rows else []
    return failed


def _as_ours(page: Page, task: Task) -> None:
    model, result = carry_out(task.steps), None
    while not isinstance(call := model.send(result), str):
        given = [call.name, json.loads(call.arguments)]
        page.wait_for_function("document.readyState === 'complete' && window.PatchBridgeAgent")
        try:
            result = page.evaluate("given => bench.invoke(...given)", given)
        except Error as error:
            if "context was destroyed" not in error.message:
                raise
            # The action has loaded another page. In a turn, this is what the model is told.
            result = "It ran"


def _as_peer(page: Page, task: Task) -> None:
    peer = _Peer(page)
    for step in task.steps:
        if isinstance(step, Click):
            peer.act("clickElement", peer.named(step.name, step.after)[0][0])
            continue
        for field in step:
            peer.set(field, field.value)
        for field in step:
            if field.retry and field.retry[0] in peer.read():
                peer.set(field, field.retry[1])


_Element = tuple[int, str, str]
"""Its index, its tag with its attributes, and its text."""


class _Peer:
    """What a model that makes no mistake could do with the peer's actions."""

    def __init__(self, page: Page) -> None:
        self._page = page

    def read(self) -> str:
        return str(self._page.evaluate("bench.read()"))

    def act(self, name: str, *given: object) -> None:
        # It may load another page.
        with suppress(Error):
            self._page.evaluate("given => bench.act(...given)", [name, *given])
        self._page.wait_for_timeout(_PAUSE_MS)

    def elements(self, after: str = "") -> list[_Element]:
        outline = self.read()
        found = _LINE.findall(outline, max(outline.find(after), 0))
        return [(int(index), f"{tag} {more}", text.strip()) for index, tag, more, text in found]

    def named(self, name: str, after: str = "") -> list[_Element]:
        """The first element of that name, and all that follow it."""
        # A record's words may stand before its control, or be its control's value.
        for elements in ([e for e in self.elements() if after in e[1]], self.elements(after)):
            found = [
                elements[at:]
                for at, (_, tag, text) in enumerate(elements)
                if name and (text.split("\n")[0].rstrip(":") == name or f"={name[:20]}" in tag)
            ]
            # It cuts an attribute at 20 characters, so the link beside it has to tell the rest.
            told = [each for each in found if each[1:] and each[1][2] and each[1][2] in name[20:]]
            if found:
                return (told or found)[0]
        raise _StuckError

    def labelled(self, field: Set) -> list[_Element]:
        """A label that is not an element of its own is plain text before its control."""
        with suppress(_StuckError):
            return self.named(field.name, field.after)
        if field.name and field.name in self.read() and (found := self.elements(field.name)):
            return found
        raise _StuckError

    def set(self, field: Set, value: object) -> None:
        first, *rest = self.labelled(field)
        if isinstance(value, bool):
            self._tick(first, rest, value)
            return
        near = [first, *rest[:4]]
        lists = [e for e in near if isinstance(value, list) and e[1].startswith("select")]
        index, tag, _ = (lists or [e for e in near if _FIELD.search(e[1])] or near[:2][-1:])[0]
        shown = self.read()
        for text in value if isinstance(value, list) else [str(value)]:
            if tag.startswith("select"):
                self.act("selectOption", index, text)
            elif isinstance(value, list) and text in shown:
                continue
            elif isinstance(value, list) or ("combobox" in tag and "=dialog" not in tag):
                self._choose(index, text)
                self._finish_choosing(text, again=not isinstance(value, list))
            else:
                self.act("inputText", index, text)

    def _tick(self, first: _Element, rest: list[_Element], wanted: bool) -> None:
        # A switch may be drawn beside a label that does nothing.
        target = rest[0] if rest and rest[0][1].strip() == "span" else first
        if ("checked=true" in first[1]) != wanted:
            self.act("clickElement", target[0])

    def _choose(self, index: int, text: str) -> None:
        # It takes the focus from what it clicked last, which closes a list opened by its input.
        openers = [each[0] for each in self.elements() if "aria-label=Open" in each[1]]
        self.act("clickElement", index + 1 if index + 1 in openers else index)
        if self._click_option(text):
            return
        boxes = [e for e in self.elements() if re.match(r"input.*role=(combo|search)box", e[1])]
        if boxes:
            self.act("inputText", boxes[-1][0], text)
        for _ in range(_MOST_SCROLLS):
            if self._click_option(text):
                return
            last = self.elements()[-1][0]
            self.act("scroll", {"down": True, "pixels": 200, "index": last})
        raise _StuckError

    def _finish_choosing(self, text: str, *, again: bool) -> None:
        """A list may ignore the first click, or stay open over a backdrop."""
        if again and any("role=option" in tag for _, tag, _ in self.elements()):
            self._click_option(text)
        if (elements := self.elements()) and "Save" not in self.read():
            self.act("clickElement", elements[0][0])

    def _click_option(self, text: str) -> bool:
        if options := [each for each in self.elements() if each[2] == text]:
            self.act("clickElement", options[-1][0])
        return bool(options)
