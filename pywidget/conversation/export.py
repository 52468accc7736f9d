"""A conversation as a Markdown document."""

import json
import re
from binascii import b2a_base64
from collections.abc import Iterator, Mapping, Sequence

from ..limits import MAX_BLOB_BYTES
from ..protocol.messages import (
    Block,
    ImageBlock,
    ReminderMessage,
    SummaryMessage,
    TextBlock,
    ToolCallBlock,
    ToolResultBlock,
)
from .branch import Branch
from .continuation import with_parts_joined
from .entries import MessageWithFiles, Output
from .export_text import contained, joined
from .writer import ConversationWriter

HEADINGS: Mapping[str, str] = {"user": "You", "assistant": "Assistant"}

_IMAGE_TYPE = re.compile(r"image/[\w.+-]+")
_MARKUP = re.compile(r"[\\`*_\[\]<>|!#&~$]")


async def as_markdown(writer: ConversationWriter, headings: Mapping[str, str]) -> str:
    """The active branch. Tables, images and files are in it whole, as `data:` addresses."""
    title = writer.conversation.title if writer.conversation else None
    branch = Branch(writer.record).end_at(writer.record.tip)
    outputs = {call.message.id: call.outputs for call in branch.calls}
    parts = [f"# {' '.join(title.split())}"] if title else []
    # Outputs have this limit already. A document is one string, and a worker's memory is finite.
    speaker, room = None, MAX_BLOB_BYTES
    for _, message in with_parts_joined(branch.messages):
        if isinstance(message, SummaryMessage | ReminderMessage):
            continue
        if (heading := headings["user" if message.role == "user" else "assistant"]) != speaker:
            parts.append(f"## {heading}")
            speaker = heading
        files = message.files if isinstance(message, MessageWithFiles) else ()
        for file in files:
            if file.size > room:
                parts.append(f"{_plain(file.name)} (too large to include)")
            else:
                room -= file.size
                parts.append(_link(file.name, await writer.blob(file.blob)))
        parts += _parts(message.blocks[len(files) :])
        for output in outputs.get(message.id) or ():
            parts += _output(output, await writer.blob(output.blob))
    return joined(parts)


def _parts(blocks: Sequence[Block]) -> Iterator[str]:
    for block in blocks:
        match block:
            case TextBlock(text) if text.strip():
                yield contained(text.strip("\n"))
            case ImageBlock(source):
                yield f"![](<{source.url}>)"
            case ToolCallBlock(_, name, arguments):
                yield _fenced(f"{name}({json.dumps(arguments, indent=2, ensure_ascii=False)})")
            case ToolResultBlock(_, name, status):
                yield _fenced(f"{name} → {status}\n{block.text}")


def _output(output: Output, data: bytes | None) -> Iterator[str]:
    if output.chart:
        yield f"**{_plain(output.chart.title)}**"
    if output.description:
        yield _plain(output.description)
    if output.cells:
        headings, *rows = (list(map(_plain, row)) for row in output.cells)
        lines = (" | ".join(cells) for cells in [headings, ["---"] * len(headings), *rows])
        yield "\n".join(f"| {line} |" for line in lines)
    is_image = output.kind == "image" and _IMAGE_TYPE.fullmatch(output.media_type)
    yield _link(output.name, data, output.media_type if is_image else None)


def _link(name: str, data: bytes | None, image_type: str | None = None) -> str:
    if data is None:
        return f"{_plain(name)} (not saved)"
    # Any other type is one that a viewer would download, and never open as a page.
    media_type = image_type or "application/octet-stream"
    address = f"data:{media_type};base64,{b2a_base64(data, newline=False).decode()}"
    return f"{'!' if image_type else ''}[{_plain(name)}]({address})"


def _plain(text: str) -> str:
    """On one line, and with no character that Markdown would act on."""
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))


def _fenced(text: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}\n{text}\n{fence}"
