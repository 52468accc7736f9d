"""A visitor follows a link while a conversation is open."""

import json
from typing import Any

from ..harness import OURS, Figure, Lab, Readings, Reply, Tab, Target, require
from ..harness.texts import answer, dialogue, require_markers

MESSAGES = 20

SHOWN = Figure(
    "The next page, from the click until the conversation is on screen",
    target=Target("100 ms", value=100),
)
BARE = Figure("The same for a page with nothing on it")
GOES_ON = Figure("From the click until an answer that is being written goes on")


def measure(lab: Lab) -> Readings:
    def page(script: str, call: str, *, ours: bool = False) -> str:
        build = lab.published.plain() if ours else None
        return lab.published.page(script, build, then=f"<script>arrival = {call}</script>")

    next_page = page("pages/element.js", f"bench.reopen({MESSAGES})", ours=True)
    history = json.dumps(dialogue(MESSAGES))
    peer = page("peers/deep-chat.js", f"bench.open({history}).then(() => performance.now())")
    bare = page("pages/kit.js", "bench.until(() => true).then(() => performance.now())")
    with lab.started(lab.element_page) as tab:
        tab.store("usual", MESSAGES)
        tab.call("list", "usual-0")
        tab.call("open", "usual-0", MESSAGES)
        for figure, side, url in [(SHOWN, OURS, next_page), (SHOWN, "deep-chat", peer)]:
            _follow(tab, url)
            yield from (figure.of(side, _follow(tab, url)) for _ in lab.runs)
        yield from (BARE.of(OURS, _follow(tab, bare)) for _ in lab.runs)
    yield from _while_answering(lab, page("pages/element.js", "bench.goOn()", ours=True))


def _while_answering(lab: Lab, url: str) -> Readings:
    text = answer(8000)
    with lab.started(lab.element_page) as tab:
        for _ in lab.runs:
            tab.call("newConversation")
            tab.browser.settle()
            lab.model.will(Reply(text, chunks_per_second=200))
            asked = len(lab.model.exchanges)
            tab.call("askUntil", "m20x")
            yield GOES_ON.of(OURS, _follow(tab, url, at_once=True))
            require_markers(text, tab.call("finished"))
            require(len(lab.model.exchanges) == asked + 1, "the model was asked again")


def _follow(tab: Tab, url: str, *, at_once: bool = False) -> float:
    """Milliseconds since the navigation began, as the new page's `arrival` gives them."""
    if not at_once:
        tab.browser.settle()
    with tab.page.expect_navigation():
        # With a new query, because following a link to the same address is a reload.
        tab.page.evaluate("url => location.assign(`${url}?${Date.now()}`)", url)
    milliseconds: Any = tab.page.evaluate("arrival")
    return float(milliseconds)
