"""Calls of tools that write, kept in the database so that a repeated request runs nothing."""

import asyncio
import json
from base64 import b64decode, b64encode
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta

from sqlalchemy import func, select

from ..errors import Code
from ..protocol.json_codec import JsonObject, dumps, members, read
from ..tasks import spawn
from ..tools import Attachment, User
from .bodies import CallBody
from .database import Database, now
from .limits import GatewayLimits
from .refusal import RefusedError
from .schema import calls

_KEPT = timedelta(hours=1)
_MAX_RESULT_BYTES = 1_000_000
_MAX_ATTACHED_BYTES = 10 * 2**20
_MAX_BYTES_PER_USER = 16_000_000
_MAX_RENEWAL_SECONDS = 5
_POLL_SECONDS = 0.5
_MAX_POLLS = 60
_ATTACHMENTS_LOST = (
    "\n[The connection broke, and this result's tables, images and files were too large to keep. "
    "The user has not received them.]"
)


@dataclass(frozen=True, slots=True)
class CallResult:
    content: str
    is_error: bool
    attachments: tuple[Attachment, ...] = ()

    @property
    def attached_bytes(self) -> int:
        return sum(len(each.data) for each in self.attachments)

    def on_wire(self, call: CallBody) -> JsonObject:
        return {"toolCallId": call.tool_call_id, "content": self.content, "isError": self.is_error}


class CallRecords:
    def __init__(self, database: Database, limits: GatewayLimits) -> None:
        self._database = database
        self._renewal_seconds = min(limits.heartbeat_seconds, _MAX_RENEWAL_SECONDS)
        # A call that misses three renewals has gone with its process.
        self._lease = timedelta(seconds=3 * self._renewal_seconds)

    async def run_once(
        self, user: User, body: CallBody, run: Callable[[], Awaitable[CallResult]]
    ) -> CallResult:
        """If another request has started this call, this one gives its result."""
        if not (key := self._key(user, body)):
            return await run()
        owner = self._database.owner(user.id)
        if not await self._database.run(self._claim, key, owner, body.conversation_id):
            return await self._wait_for(key)
        renewing, result = spawn(self._keep_alive(key)), None
        try:
            return (result := await run())
        finally:
            renewing.cancel()
            # The client gets the answer even if the database cannot keep it.
            with suppress(RefusedError):
                await self._database.run(self._finish, key, owner, result)

    async def result(self, user: User, body: CallBody) -> CallResult | None:
        """Gives None while the call is running."""
        return await self._database.run(self._result, self._key(user, body))

    def _key(self, user: User, body: CallBody) -> str:
        """Empty if the request cannot be told from a new one. Some providers number their calls
        from zero in each conversation, or in each reply, so a call's id alone says little."""
        if not (body.tool_call_id and (body.trace_id or body.conversation_id)):
            return ""
        call = body.trace_id, body.conversation_id, body.tool_call_id, body.name, body.arguments
        return self._database.sign("call", json.dumps([user.id, *call], sort_keys=True))

    async def _wait_for(self, key: str) -> CallResult:
        for _ in range(_MAX_POLLS):
            if result := await self._database.run(self._result, key):
                return result
            await asyncio.sleep(_POLL_SECONDS)
        raise RefusedError(504, Code.TOOL_FAILED, "This call is still running.")

    async def _keep_alive(self, key: str) -> None:
        while True:
            await asyncio.sleep(self._renewal_seconds)
            with suppress(RefusedError):
                await self._database.run(self._renew, key)

    def _claim(self, key: str, owner: str, conversation_id: str | None) -> bool:
        conversation = self._database.sign("conversation", conversation_id or "")
        row = {"key": key, "owner": owner, "conversation": conversation, "size": 0}
        insert = self._database.upsert(calls).values(alive_until=now() + self._lease, **row)
        with self._database.transaction() as connection:
            connection.execute(calls.delete().where(calls.c.alive_until < now() - _KEPT))
            claimed = connection.scalar(insert.on_conflict_do_nothing().returning(calls.c.key))
        return claimed is not None

    def _renew(self, key: str) -> None:
        update = calls.update().where(calls.c.key == key).values(alive_until=now() + self._lease)
        with self._database.transaction() as connection:
            connection.execute(update)

    def _finish(self, key: str, owner: str, result: CallResult | None) -> None:
        """The row stays even if its result is too large to keep, so the call is not run again."""
        text = _to_text(result) if result else ""
        own, ended = calls.c.owner == owner, {"result": text or None, "size": len(text)}
        with self._database.transaction() as connection:
            kept = connection.scalar(select(func.sum(calls.c.size)).where(own)) or 0
            if kept + len(text) > _MAX_BYTES_PER_USER:
                earlier = calls.update().where(own, calls.c.size > 0)
                connection.execute(earlier.values(result=None, size=0))
            connection.execute(calls.update().filter_by(key=key).values(alive_until=now(), **ended))

    def _result(self, key: str) -> CallResult | None:
        query = select(calls).where(calls.c.key == key, calls.c.alive_until >= now() - _KEPT)
        with self._database.transaction() as connection:
            row = connection.execute(query).first()
        if row and (row.result or row.alive_until > now()):
            return _from_text(row.result) if row.result else None
        raise RefusedError(502, Code.TOOL_OUTCOME_UNKNOWN, "The server has no answer to this call.")


def _to_text(result: CallResult) -> str:
    """Empty if it is too large. The column is text, so attachments are stored as base64."""
    if len(dumps(result.content)) > _MAX_RESULT_BYTES:
        return ""
    if result.attached_bytes > _MAX_ATTACHED_BYTES:
        result = CallResult(result.content + _ATTACHMENTS_LOST, result.is_error)
    return dumps(result, _storable)


def _storable(value: object) -> object:
    return b64encode(value).decode() if isinstance(value, bytes) else members(value)


def _from_text(text: str) -> CallResult:
    stored = json.loads(text)
    for attachment in stored.get("attachments", ()):
        attachment["data"] = b64decode(attachment["data"])
    return read(CallResult, stored)
