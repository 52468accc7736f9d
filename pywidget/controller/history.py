"""Rewrites of a conversation's history, as pure functions."""

from collections.abc import Callable, Container
from dataclasses import replace
from typing import Any

from .. import utf16
from ..memory.summary import SUMMARY_ID_KIND, is_summary
from ..protocol.messages import (
    Context,
    ImageBlock,
    Message,
    TextBlock,
    ToolCallBlock,
    ToolResultBlock,
    new_id,
    results_in,
)
from ..runtime.tool_call import declined

NEVER_RAN = "This call never ran: the turn ended before it started."
OUTCOME_UNKNOWN = (
    "Outcome unknown: this call started, but the turn ended without its result. "
    "It may have taken effect, so check before repeating it."
)
IMAGE_REMOVED = "[An image was removed.]"
UNFINISHED_ID_KIND = "unfinished"
"""A stored message has no other place to say that it was cut off."""
_TITLE_LENGTH = 30


def is_unfinished(message: Message) -> bool:
    return message.id.startswith(f"{UNFINISHED_ID_KIND}-")


def title_for(messages: tuple[Message, ...], image_title: str) -> str:
    text = next((message.text for message in messages if message.role == "user"), "")
    if utf16.length(text) > _TITLE_LENGTH:
        return utf16.prefix(text, _TITLE_LENGTH) + "…"
    return text or image_title


def close_open_calls(
    messages: tuple[Message, ...],
    started: Callable[[ToolCallBlock], bool] | None = None,
    id_for: Callable[[str], str] = lambda _: new_id("message"),
) -> tuple[Message, ...]:
    """Give every call a result, since providers refuse a history in which one has none.

    Without `started`, only the order is known: calls run one by one, so of those that a reply
    left open, only the first can have begun.
    """
    answered = {result.call_id for result in results_in(messages)}
    closed: list[Message] = []
    owed: list[Message] = []
    for message in messages:
        if message.role != "tool":
            closed += owed
            owed = []
        closed.append(message)
        for call in message.calls:
            if call.call_id not in answered:
                began = started(call) if started else not owed
                text = OUTCOME_UNKNOWN if began else NEVER_RAN
                result = ToolResultBlock.answering(call, text, is_error=True)
                owed.append(Message(id_for(call.call_id), "tool", (result,)))
    return (*closed, *owed)


def rewound(messages: tuple[Message, ...], keep: int, reads: Container[str]) -> tuple[Message, ...]:
    """The first `keep` messages, or more: up to the last call that may have changed something.

    Without its record the model would make that change again, and the user would not know of it.
    `reads` are the ids of the calls that are known to have been read-only.
    """
    end = keep
    for index, message in enumerate(messages[keep:], keep):
        wrote = any(
            result.call_id not in reads and result.text not in (NEVER_RAN, declined(result.name))
            for result in message.results
        )
        # The other results of the same reply stay too, since each call needs its own.
        if wrote or (message.role == "tool" and index == end):
            end = index + 1
    return messages[:end]


def with_new_ids(context: Context) -> Context:
    """A copy for another conversation. To a server, a message id is a key across all of them."""
    ids = {m.id: new_id(_id_kind(m)) for m in context.messages}

    def rename(value: Any) -> Any:
        if isinstance(value, dict):
            return {ids.get(key, key): rename(item) for key, item in value.items()}
        return [rename(item) for item in value] if isinstance(value, list) else value

    # The model state is opaque, except that dialects file their data under message ids.
    state = context.model_state
    return Context(
        tuple(replace(message, id=ids[message.id]) for message in context.messages),
        state and replace(state, data=rename(state.data)),
    )


def _id_kind(message: Message) -> str:
    if is_summary(message):
        return SUMMARY_ID_KIND
    return UNFINISHED_ID_KIND if is_unfinished(message) else "message"


def without_images(context: Context) -> Context:
    def strip(message: Message) -> Message:
        note = TextBlock(IMAGE_REMOVED)
        blocks = tuple(note if isinstance(b, ImageBlock) else b for b in message.blocks)
        return replace(message, blocks=blocks) if message.images else message

    return replace(context, messages=tuple(map(strip, context.messages)))
