"""Notices a model that goes round in circles, as small ones do, and asks it to answer."""

import json
from collections import Counter
from dataclasses import replace

from ..messages import Message, TextBlock
from ..stream import ModelRequest

_MAX_REPEATS = 3
_ANSWER_NOW = TextBlock(
    "[You have made this call three times, with the same result. There are no more tools for "
    "this question. Answer it now with what you have, and say what you could not do.]"
)


def is_stuck(turn: tuple[Message, ...]) -> bool:
    """Whether one call has had the same result in three replies, with nothing new in between."""
    results = {result.call_id: result.text for message in turn for result in message.results}
    seen: set[tuple[str, str, str | None]] = set()
    repeats: Counter[tuple[str, str, str | None]] = Counter()
    for message in turn:
        step = {
            (call.name, json.dumps(call.input, sort_keys=True), results.get(call.call_id))
            for call in message.calls
        }
        if not step <= seen:
            repeats.clear()
        seen |= step
        repeats.update(step)
    return max(repeats.values(), default=0) >= _MAX_REPEATS


def asked_to_answer(request: ModelRequest) -> ModelRequest:
    """The request goes in the last result, because some servers take no question after one.
    Words alone do not stop a small model, so the tools go too."""
    *earlier, last = request.messages
    if not last.results:
        return request
    *others, result = last.results
    last = replace(last, blocks=(*others, replace(result, content=(*result.content, _ANSWER_NOW))))
    return replace(request, messages=(*earlier, last), tools=())
