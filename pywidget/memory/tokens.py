"""An estimate of tokens that needs no tokenizer: one for each Chinese, Japanese or Korean
character, and one for every four other characters that are not spaces."""

import json
import math
import re
from bisect import bisect_right
from collections.abc import Iterable

from ..protocol.messages import ImageBlock, Message, ToolCallBlock
from ..protocol.stream import ModelRequest, ModelTool

IMAGE_TOKENS = 1_000
"""Providers scale an image down, so what it costs has little to do with its bytes."""

# Compiled on first use, which a conversation in ASCII never makes.
_CJK = "[\u1100-\u11ff\u2e80-\u9fff\uac00-\ud7af\uf900-\ufaff\uff00-\uffef\U00020000-\U0003ffff]+"
# `json.dumps` with an option makes a new encoder each time.
_as_json = json.JSONEncoder(ensure_ascii=False).encode
_WORD = re.compile(r"\w\S*")


def estimate(text: str) -> int:
    visible = "".join(text.split())
    other = len(visible if visible.isascii() else re.sub(_CJK, "", visible))
    return len(visible) - other + math.ceil(other / 4)


def estimate_json(value: object) -> int:
    return estimate(_as_json(value))


def estimate_message(message: Message) -> int:
    """Worked out once, since each request of a conversation has the message again."""
    total: int = getattr(message, "estimated_tokens", 0)
    if total:
        return total
    for block in message.blocks:
        if isinstance(block, ImageBlock):
            total += IMAGE_TOKENS
        elif isinstance(block, ToolCallBlock):
            total += estimate(block.name) + estimate(block.input_text)
        else:
            total += estimate(block.text)
    object.__setattr__(message, "estimated_tokens", total)
    return total


def estimate_tools(tools: Iterable[ModelTool]) -> int:
    return estimate_json([[tool.name, tool.description, tool.input_schema] for tool in tools])


def estimate_request(request: ModelRequest) -> int:
    return estimate_tools(request.tools) + sum(map(estimate_message, request.messages))


def fewest_tokens(text: str) -> int:
    """What no tokenizer goes below: one for each word, and one for three CJK characters."""
    other = text if text.isascii() else re.sub(_CJK, " ", text)
    return len(_WORD.findall(other)) + (len(text) - len(other)) // 3


def clip(text: str, max_tokens: int) -> str:
    """The start of `text`, with a mark that tells the model how much it does not see."""
    if (tokens := estimate(text)) <= max_tokens:
        return text
    mark = f"\n[Clipped: the whole text has {len(text)} characters, about {tokens} tokens.]"
    room = max(max_tokens - estimate(mark), 0)
    kept = bisect_right(range(len(text)), room, key=lambda length: estimate(text[:length])) - 1
    return text[:kept].rstrip() + mark
