"""Gives a new conversation its title and its place in a store, once."""

from collections.abc import Container
from contextlib import suppress

from .. import utf16
from ..protocol.messages import Conversation
from .entries import Question
from .record import Record
from .stores.ports import RecordStore

_TITLE_LENGTH = 30
_MAX_NAMESAKES = 5


def title_for(record: Record, image_title: str) -> str:
    questions = (node for node in record.nodes.values() if isinstance(node, Question))
    texts = (q.text or ", ".join(file.name for file in q.files or ()) for q in questions)
    text = next(texts, "")
    if utf16.length(text) > _TITLE_LENGTH:
        return utf16.prefix(text, _TITLE_LENGTH) + "…"
    return text or image_title


async def create_once(
    store: RecordStore,
    record: Record,
    title: str,
    listed: tuple[Conversation, ...] | None,
    taken: Container[str | None],
) -> Conversation:
    """An earlier attempt may have left an empty conversation, if its response was lost or its
    page closed. Another tab may even have saved this record, from the outbox. So after a failed
    attempt `listed` is None, and the store is asked what it has."""
    with suppress(Exception):
        candidates = await store.list() if listed is None else listed
        namesakes = [
            each
            for each in candidates
            if each.title == title and each.conversation_id not in taken
            if listed is None or each.revision == 0
        ]
        for each in namesakes[:_MAX_NAMESAKES]:
            head = await store.read(each.conversation_id, theirs := Record(), has_unsaved=False)
            if not theirs.nodes:
                return head.conversation
            if theirs.nodes.keys() & record.nodes.keys():
                return (
                    await store.read(each.conversation_id, record, has_unsaved=True)
                ).conversation
    return await store.create(title)
