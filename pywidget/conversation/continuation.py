"""Shows an answer that was cut off, and its continuation, as one."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..protocol.messages import ContinueMessage, Message, ReasoningBlock, RefusalMessage, TextBlock

_FENCE = re.compile(r"^[ >]*(`{3,}|~{3,})([^`\n]*)$", re.MULTILINE)
_BLOCK_START = re.compile(r"(#{1,6}|[-*+>]|\d+[.)]) |\||```|~~~")
# Scripts that put no space between words begin at U+2E80, except for Thai and its neighbours.
_SPACED = "[^\\s\u0e00-\u0eff\u2e80-\uabff\uf900-\uffef]"
# Not compiled here, since such ranges would add 8 ms to every start.
_TWO_WORDS = rf"{_SPACED}(?<![-(/*_`\[])(?=\w){_SPACED}"
# Anything shorter may be the same by chance, as "}" often is.
_SHORTEST_REPETITION = 8


def with_parts_joined(messages: Sequence[Message]) -> Iterator[tuple[range, Message]]:
    """Each message as it is shown, with the indexes of those that it is made of. One that is
    made of several has the id of the last."""
    start, shown = 0, None
    for index, message in enumerate(messages):
        asks = isinstance(message, ContinueMessage)
        continued = index and isinstance(messages[index - 1], ContinueMessage)
        if (asks or continued) and shown and shown.role == "assistant" and not shown.calls:
            if asks:
                continue
            if message.role == "assistant" and type(message) is not RefusalMessage:
                shown = _joined_message(shown, message)
                continue
        if shown:
            yield range(start, index), shown
        start, shown = index, message
    if shown:
        yield range(start, len(messages)), shown


def joined_text(start: str, rest: str, *, growing: bool = False) -> str:
    """Asked to go on, a model may open the code block again, or repeat the unfinished line."""
    if not (start.strip() and rest.strip()):
        return start if start.strip() else rest
    if fence := _open_fence(start):
        first, _, others = rest.lstrip("\n").partition("\n")
        if growing and not others and first.lstrip().startswith(fence[0]):
            return start
        if (again := _FENCE.match(first)) and (again[2].strip() or _is_closed_later(others)):
            rest = others
    # It may yet turn out to be a repetition, and must not flash up twice.
    if growing and rest.strip() in start:
        return start
    if repeated := _repetition(start, rest.lstrip()):
        return start.rstrip() + rest.lstrip()[repeated:]
    if start[-1].isspace() or rest[:1].isspace():
        return start + rest
    if fence:
        return start + "\n" * bool(_FENCE.match(rest)) + rest
    in_row = rest[0] == "|" and not start.endswith("|")
    if _BLOCK_START.match(rest) and not in_row:
        return f"{start}\n{rest}"
    return start + " " * _are_two_words(start.rpartition("\n")[2], rest[0]) + rest


def _are_two_words(line: str, following: str) -> bool:
    """A model begins its reply without the space that it would have written. A space must not
    change a number, an address or code, though."""
    is_verbatim = line.count("`") % 2 or "://" in line.rpartition(" ")[2]
    in_number = following.isdigit() and re.search(r"\d[.,:]?$", line)
    return not (is_verbatim or in_number) and bool(re.match(_TWO_WORDS, line[-1] + following))


def _joined_message(start: Message, rest: Message) -> Message:
    thoughts = [b for b in start.blocks + rest.blocks if isinstance(b, ReasoningBlock)]
    text = TextBlock(joined_text(start.text, rest.text))
    return replace(rest, blocks=(*thoughts, text, *rest.calls))


def _open_fence(text: str) -> str | None:
    opened = None
    for marks, info in _FENCE.findall(text):
        if not opened:
            opened = marks
        elif marks.startswith(opened) and not info.strip():
            opened = None
    return opened


def _is_closed_later(text: str) -> bool:
    """Whether the bare fence before this text opens a block, and does not close one."""
    fences = _FENCE.findall(text)
    return len(fences) % 2 == 1 and not fences[0][1].strip()


def _repetition(start: str, rest: str) -> int:
    """How many of the first characters of `rest` are the last of `start`."""
    ended = start.rstrip()
    line_is_finished = "\n" in start[len(ended) :]
    opening = rest[:_SHORTEST_REPETITION]
    at = ended.find(opening, max(len(ended) - len(rest), 0))
    while at >= 0 and len(opening) == _SHORTEST_REPETITION:
        same = ended[at:]
        # Code and tables do repeat a whole line, and numbers a digit.
        is_meant = (line_is_finished and "\n" not in same) or len(set(same)) < 3
        if rest.startswith(same) and not is_meant:
            return len(same)
        at = ended.find(opening, at + 1)
    line = "" if line_is_finished else ended.rpartition("\n")[2].lstrip()
    return len(line) if len(set(line)) > 2 and rest.startswith(line) else 0
