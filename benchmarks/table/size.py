"""The script that a page has to load."""

import gzip

from ..harness import OURS, Figure, Lab, Readings, Target
from ..harness.published import PACKAGES

SIZE = Figure("Entry script, gzipped", "KB", Target("at most 30 KB", value=30))


def measure(lab: Lab) -> Readings:
    with lab.browser() as browser:
        tab = browser.new_tab()
        # The script counts as the whole only if it draws the widget with nothing else.
        tab.page.route("**/runtime/**", lambda route: route.abort())
        tab.page.goto(lab.element_page)
        tab.call("draw")
    for side, path in {
        OURS: lab.published.plain() / "assets/patchbridge-agent.js",
        "deep-chat": PACKAGES / "deep-chat/dist/deepChat.bundle.js",
        "page-agent": PACKAGES / "page-agent/dist/iife/page-agent.demo.js",
    }.items():
        yield SIZE.of(side, len(gzip.compress(path.read_bytes())) / 1000)
