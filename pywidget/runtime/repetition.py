"""Notices a model that goes round in circles, as small ones do, and asks it to answer."""

import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from ..protocol.messages import Message, TextBlock, results_in
from ..tools import ToolDefinition

_MAX_REPEATS = 3
_ANSWER_NOW = TextBlock(
    "[You have made this call three times, with the same result. There are no more tools for "
    "this question. Answer it now with what you have, and say what you could not do.]"
)


def is_stuck(turn: tuple[Message, ...], tools: Iterable[ToolDefinition]) -> bool:
    """Whether one call has had the same result in three replies, with nothing new in between.
    A write that succeeds is always new: "press Next five times" is five equal calls."""
    results = {result.call_id: result for result in results_in(turn)}
    texts = [result.text for result in results.values()]
    if not texts or texts.count(texts[-1]) == 1:
        return False
    reads = {tool.name for tool in tools if tool.read_only}
    seen: set[object] = set()
    repeats: Counter[object] = Counter()
    for message in turn:
        step = {
            (call.name, json.dumps(call.input, sort_keys=True), result.text)
            if call.name in reads or result.status == "error"
            else call.call_id
            for call in message.calls
            if (result := results.get(call.call_id))
        }
        if not step <= seen:
            repeats.clear()
        seen |= step
        repeats.update(step)
    return max(repeats.values(), default=0) >= _MAX_REPEATS


def asked_to_answer(messages: tuple[Message, ...]) -> tuple[Message, ...]:
    """The request goes in the last result, because some servers take no question after one."""
    *earlier, last = messages
    if not last.results:
        return messages
    *others, result = last.results
    last = replace(last, blocks=(*others, replace(result, content=(*result.content, _ANSWER_NOW))))
    return (*earlier, last)
