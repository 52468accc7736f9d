"""A conversation as a Markdown document."""

import json
import re
from collections.abc import Iterator, Mapping

from ..memory import is_summary
from ..protocol.messages import (
    ImageBlock,
    Message,
    TextBlock,
    ToolCallBlock,
    ToolResultBlock,
)

HEADINGS: Mapping[str, str] = {"user": "You", "assistant": "Assistant"}

_FENCE = re.compile(r"( *)(`{3,}+(?!.*`)|~{3,})(.*)")
# The first group is what stays as it is: an escape, code, or a link in angle brackets.
_ACTIVE = re.compile(r"(\\.|(`++).*?\2|<https?://[^ <>]*>)|!(?=\[)|<(?=[A-Za-z/!?])")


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
                yield "\n".join(_contained(text.strip("\n")))
            case ImageBlock(source):
                yield f"![](<{source.url}>)"
            case ToolCallBlock(_, name, arguments):
                yield _fenced(f"{name}({json.dumps(arguments, indent=2, ensure_ascii=False)})")
            case ToolResultBlock(_, name, status):
                yield _fenced(f"{name} → {status}\n{block.text}")


def _contained(text: str) -> Iterator[str]:
    """The lines of a text that can neither swallow the next one nor make a viewer load anything."""
    opener = None
    for line in text.split("\n"):
        fence = _FENCE.fullmatch(line)
        if opener:
            opener = (
                None
                if fence and fence[2].startswith(opener[2]) and not fence[3].strip()
                else opener
            )
            yield line
        elif opener := fence:
            yield line
        else:
            yield _ACTIVE.sub(lambda found: found[1] or f"\\{found[0]}", line)
    if opener:
        yield opener[1] + opener[2]


def _fenced(text: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}\n{text}\n{fence}"
