"""Thumbs up and down: kept in the record, and told to the page and the server."""

from collections.abc import Sequence

from ..conversation.continuation import with_parts_joined
from ..conversation.entries import Answer, Node, Rating, is_asked
from ..conversation.record import revised
from ..conversation.writer import ConversationWriter
from ..errors import AgentError, Code
from ..protocol.feedback import MAX_COMMENT_CHARACTERS, MAX_QUOTED_CHARACTERS, Feedback


def rate(
    writer: ConversationWriter, message_id: str, rating: Rating | None, comment: str
) -> Feedback:
    """Puts it in the record, and gives what the site is to be told."""
    record, comment = writer.record, comment.strip() if rating else ""
    path = record.path(record.tip)
    place = next((n for n, node in enumerate(path) if node.message.id == message_id), None)
    if place is None or not isinstance(answer := path[place], Answer):
        problem = f"No answer with the id {message_id!r} is on screen."
        raise AgentError(Code.INVALID_ARGUMENT, problem)
    if len(comment) > MAX_COMMENT_CHARACTERS:
        problem = f"A comment can have at most {MAX_COMMENT_CHARACTERS} characters."
        raise AgentError(Code.INVALID_ARGUMENT, problem)
    tip = record.tip
    writer.put(revised(answer, rating=rating, comment=comment or None))
    writer.move_to(tip)
    question, said = _exchange(path[: place + 1]) if rating else ("", "")
    quoted = question[:MAX_QUOTED_CHARACTERS], said[:MAX_QUOTED_CHARACTERS]
    return Feedback(writer.id, message_id, rating, comment, *quoted)


def _exchange(path: Sequence[Node]) -> tuple[str, str]:
    """The last question and its answer, as they were shown."""
    question = next(filter(is_asked, reversed(path)), None)
    *_, (_, answer) = with_parts_joined([node.message for node in path])
    return question.text if question else "", answer.text
