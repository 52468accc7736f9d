"""Visitors' ratings of answers: their route, and the table that keeps the latest of each."""

import re
from collections.abc import Callable
from dataclasses import replace

from sqlalchemy import ColumnElement, Connection, func, select, true
from starlette.responses import Response

from ..protocol.feedback import MAX_COMMENT_CHARACTERS, MAX_QUOTED_CHARACTERS, Feedback
from ..protocol.wire.feedback import FEEDBACK_ROUTE
from ..tools import User
from .bodies import parse
from .database import Database, now
from .hooks import Hook
from .limits import GatewayLimits
from .refusal import invalid
from .routes import Routes, Visit
from .schema import feedback as table
from .stored_json import row_key

OnFeedback = Callable[[User, Feedback], object]
"""The host's function, which may be async."""

_TEXT_LIMITS = {
    "comment": MAX_COMMENT_CHARACTERS,
    "question": MAX_QUOTED_CHARACTERS,
    "answer": MAX_QUOTED_CHARACTERS,
}
_MAX_ID_CHARACTERS = 500
# In JSON, one character can take twelve bytes.
_MAX_BODY_BYTES = 12 * (sum(_TEXT_LIMITS.values()) + 3 * _MAX_ID_CHARACTERS)
# PostgreSQL takes no NUL, and half a surrogate pair has no UTF-8.
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def feedback_routes(database: Database, hook: Hook[Feedback]) -> Routes:
    async def rate(visit: Visit) -> Response:
        feedback = await visit.body(_parse, _MAX_BODY_BYTES)
        await database.run(_store, database, visit.limits, visit.user.id, feedback)
        hook.start(visit.user, feedback)
        return Response(status_code=204)

    return {FEEDBACK_ROUTE: {"POST": rate}}


def _parse(body: bytearray) -> Feedback:
    feedback = parse(Feedback, body)
    for id_ in (feedback.message_id, feedback.conversation_id or ""):
        if len(id_) > _MAX_ID_CHARACTERS or not id_.isprintable():
            raise invalid(f"An id can have at most {_MAX_ID_CHARACTERS} printable characters.")
    texts = {}
    for name, limit in _TEXT_LIMITS.items():
        if len(text := getattr(feedback, name)) > limit:
            raise invalid(f"A rating's {name} can have at most {limit} characters.")
        texts[name] = _UNSTORABLE.sub("\ufffd", text) if feedback.rating else ""
    return replace(feedback, **texts)  # type: ignore[arg-type]


def _store(database: Database, limits: GatewayLimits, user_id: str, feedback: Feedback) -> None:
    names = {"owner": database.owner(user_id), "entry": row_key(feedback.message_id)}
    with database.transaction() as connection:
        if not feedback.rating:
            connection.execute(table.delete().filter_by(**names))
            return
        values = {name: getattr(feedback, name) for name in ("rating", *_TEXT_LIMITS)}
        values["rated_at"] = now()
        insert = database.upsert(table)
        insert = insert.values(conversation=feedback.conversation_id, **names, **values)
        # A tab that does not know the conversation must not keep the texts from going with it.
        conversation = func.coalesce(insert.excluded.conversation, table.c.conversation)
        later = {name: insert.excluded[name] for name in values} | {"conversation": conversation}
        connection.execute(insert.on_conflict_do_update(index_elements=list(names), set_=later))
        _keep_newest(connection, table.c.owner == names["owner"], limits.max_ratings_per_user)
        _keep_newest(connection, true(), limits.max_ratings)


def _keep_newest(connection: Connection, among: ColumnElement[bool], count: int) -> None:
    """Refusing new ones instead would end a site's ratings for good once it was full."""
    newest = select(table.c.rated_at).where(among).order_by(table.c.rated_at.desc())
    if first_too_many := connection.scalar(newest.offset(count).limit(1)):
        connection.execute(table.delete().where(among, table.c.rated_at <= first_too_many))
