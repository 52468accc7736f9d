"""Opening a long conversation in a page that is already running."""

from ..harness import OURS, Figure, Lab, Readings, Target, require
from ..harness.texts import dialogue

MESSAGES = 1000
PAGE_SIZE = 50

OPEN = Figure("Opening a 1,000-message conversation", target=Target("half the time", ratio=0.5))
UNMOVED = Figure("The same, as the first release stored it")
DRAWN = Figure("Messages in the DOM once the page is at rest", "messages")
PAGED = Figure(f"Opening it, beside a host that gives deep-chat only the last {PAGE_SIZE}")


def measure(lab: Lab) -> Readings:
    peer_page = lab.published.page("peers/deep-chat.js")
    for _ in lab.runs:
        with lab.started(lab.element_page) as tab:
            tab.store("long", MESSAGES)
            tab.call("list", "long-0")
            tab.browser.settle()
            yield OPEN.of(OURS, ours := tab.call("open", "long-0", MESSAGES))
            tab.call("showsEnd")
            tab.browser.settle()
            yield DRAWN.of(OURS, tab.call("drawn"))
            yield PAGED.of(OURS, ours)
        with lab.started(lab.element_page) as tab:
            tab.store("long", MESSAGES, version=1)
            tab.call("list", "long-0")
            tab.browser.settle()
            yield UNMOVED.of(OURS, tab.call("open", "long-0", MESSAGES))
        with lab.started(peer_page) as tab:
            yield OPEN.of("deep-chat", tab.call("open", dialogue(MESSAGES)))
            tab.call("showsEnd")
            yield DRAWN.of("deep-chat", drawn := tab.call("drawn"))
            require(drawn == MESSAGES, f"deep-chat drew {drawn} messages")
            tab.call("newConversation")
            tab.browser.settle()
            yield PAGED.of("deep-chat", tab.call("open", dialogue(MESSAGES), PAGE_SIZE))
