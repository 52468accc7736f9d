"""A conversation as a Markdown document."""

import json
import re
from collections.abc import Iterator, Mapping

from ..memory import is_summary
from ..messages import (
    ImageBlock,
    Message,
    TextBlock,
    ToolCallBlock,
    ToolResultBlock,
)

HEADINGS: Mapping[str, str] = {"user": "You", "assistant": "Assistant"}


def as_markdown(
    title: str | None, messages: tuple[Message, ...], headings: Mapping[str, str]
) -> str:
    parts = [f"# {' '.join(title.split())}"] if title else []
    speaker = None
    for message in messages:
        if is_summary(message):
            continue
        if (heading := headings["user" if message.role == "user" else "assistant"]) != speaker:
            parts.append(f"## {heading}")
            speaker = heading
        parts += _parts(message)
    return "\n\n".join(parts) + "\n"


def _parts(message: Message) -> Iterator[str]:
    for block in message.blocks:
        match block:
            case TextBlock(text) if text.strip():
                yield text.strip("\n")
            case ImageBlock(source):
                yield f"![](<{source.url}>)"
            case ToolCallBlock(_, name, arguments):
                yield _fenced(f"{name}({json.dumps(arguments, indent=2, ensure_ascii=False)})")
            case ToolResultBlock(_, name, status):
                yield _fenced(f"{name} → {status}\n{block.text}")


def _fenced(text: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}\n{text}\n{fence}"
