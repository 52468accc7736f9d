"""Thumbs up and down: kept in the record, and told to the page and the server."""

from ..conversation.continuation import with_parts_joined
from ..conversation.entries import Rated, Rating, call_entry_id, is_asked
from ..conversation.writer import ConversationWriter
from ..errors import AgentError, Code
from ..protocol.feedback import MAX_COMMENT_CHARACTERS, MAX_QUOTED_CHARACTERS, Feedback


def rate(
    writer: ConversationWriter, message_id: str, rating: Rating | None, comment: str
) -> Feedback:
    """Puts it in the record, and gives what the site is to be told. The rating of an answer in
    several parts belongs to the first."""
    record, comment = writer.record, comment.strip() if rating else ""
    if len(comment) > MAX_COMMENT_CHARACTERS:
        problem = f"A comment can have at most {MAX_COMMENT_CHARACTERS} characters."
        raise AgentError(Code.INVALID_ARGUMENT, problem)
    path = record.path(record.tip)
    answers = (
        (parts.start, shown)
        for parts, shown in with_parts_joined([node.message for node in path])
        if shown.role == "assistant" and any(path[n].message.id == message_id for n in parts)
    )
    if not (found := next(answers, None)):
        problem = f"No answer with the id {message_id!r} is on screen."
        raise AgentError(Code.INVALID_ARGUMENT, problem)
    first, shown = path[found[0]], found[1]
    # The time is its version, so that the later of two tabs' ratings wins.
    now = record.now()
    writer.put(Rated(call_entry_id(first.id, "rating"), first.id, now, now, rating, comment))
    question = next(filter(is_asked, reversed(path[: found[0]])), None)
    texts = (question.text if question else "", shown.text) if rating else ("", "")
    quoted = texts[0][:MAX_QUOTED_CHARACTERS], texts[1][:MAX_QUOTED_CHARACTERS]
    return Feedback(writer.id, first.message.id, rating, comment, *quoted)
