"""What a turn of 14 page reads costs, in tokens, with cached input at a tenth of the price."""

import json
import re
from collections.abc import Callable
from functools import cache
from typing import Any

from tests.support.http import serving
from tests.support.model import Call, OpenAIServer
from tests.support.sites import stock_table
from tests.support.vendors import PromptCache

from ..harness import OURS, Figure, Lab, Readings, Target, require

_STEPS = 14
_CACHED_PRICE = 0.1
_TARGET = Target("at most 78,750", value=78_750)


def _first_screen(_: Any) -> Call:
    return Call("page.read")


def _next_part(body: Any) -> Call:
    offered = re.search(r"start\W+(\d+)", body["messages"][-1]["content"])
    return Call("page.read", {"start": int(offered[1]) if offered else 1})


def measure(lab: Lab) -> Readings:
    page = lab.published.page("pages/page-task.js", lab.published.plain(), then=stock_table(5000))
    with lab.browser() as browser:
        counter, tab = browser.open(lab.published.page("peers/tokens.js")), browser.open(page)
        count = cache(lambda text: counter.call("countTokens", text))
        for what, step in (("14 first reads", _first_screen), ("14 full reads", _next_part)):
            server = OpenAIServer()
            server.summary = "The parts so far are in stock. " * 40
            server.will(*[step] * _STEPS, "Done")
            with serving(server) as url:
                tab.call("ask", f"{url}/v1")
            require(not server.replies, "the turn ended early")
            used = _usage(server, count)
            cost = used.input_tokens - used.cached_tokens * (1 - _CACHED_PRICE)
            yield Figure(f"{what}: sent", "tokens").of(OURS, used.input_tokens)
            yield Figure(f"{what}: paid for", "tokens", _TARGET).of(OURS, cost)


def _usage(server: OpenAIServer, count: Callable[[str], int]) -> PromptCache:
    def size(block: Any) -> int:
        is_text = isinstance(block, dict) and isinstance(block.get("content"), str)
        return count(block["content"] if is_text and block["content"] else json.dumps(block))

    used = PromptCache(size)
    for request in server.requests:
        blocks = [request.json.get("tools"), *request.json["messages"]]
        used.use(blocks, [len(blocks) - 1])
    return used
