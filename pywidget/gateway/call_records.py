"""Calls of tools that write, kept in the database so that a repeated request runs nothing."""

import asyncio
import json
from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import timedelta

from sqlalchemy import func, select

from ..errors import Code
from ..protocol.json_codec import JsonObject, dumps
from ..protocol.wire import ATTACHMENTS
from ..tasks import spawn
from ..tools import User
from .bodies import CallBody
from .database import Database, now
from .limits import GatewayLimits
from .refusal import RefusedError
from .schema import calls

_KEPT = timedelta(hours=1)
_MAX_RESULT_BYTES = 1_000_000
_MAX_BYTES_WITH_ATTACHMENTS = 16_000_000
_MAX_BYTES_PER_USER = 16_000_000
_MAX_RENEWAL_SECONDS = 5
_POLL_SECONDS = 0.5
_MAX_POLLS = 60


class CallRecords:
    """A result here is the wire's, without the call's id."""

    def __init__(self, database: Database, limits: GatewayLimits) -> None:
        self._database = database
        self._renewal_seconds = min(limits.heartbeat_seconds, _MAX_RENEWAL_SECONDS)
        # A call that misses three renewals has gone with its process.
        self._lease = timedelta(seconds=3 * self._renewal_seconds)

    async def run_once(
        self, user: User, body: CallBody, run: Callable[[], Awaitable[JsonObject]]
    ) -> JsonObject:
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

    async def result(self, user: User, body: CallBody) -> JsonObject:
        """Gives an empty object while the call is running."""
        return await self._database.run(self._result, self._key(user, body))

    def _key(self, user: User, body: CallBody) -> str:
        """Empty if the request cannot be told from a new one. Some providers number their calls
        from zero in each conversation, or in each reply, so a call's id alone says little."""
        if not (body.tool_call_id and (body.trace_id or body.conversation_id)):
            return ""
        call = body.trace_id, body.conversation_id, body.tool_call_id, body.name, body.arguments
        return self._database.sign("call", json.dumps([user.id, *call], sort_keys=True))

    async def _wait_for(self, key: str) -> JsonObject:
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

    def _finish(self, key: str, owner: str, result: JsonObject | None) -> None:
        """A call whose result there is no room for is still known, and so is not run again."""
        text = dumps(result) if result else ""
        most = _MAX_BYTES_WITH_ATTACHMENTS if ATTACHMENTS in (result or ()) else _MAX_RESULT_BYTES
        text = text if len(text) <= most else ""
        own, ended = calls.c.owner == owner, {"result": text or None, "size": len(text)}
        with self._database.transaction() as connection:
            kept = connection.scalar(select(func.sum(calls.c.size)).where(own)) or 0
            if kept + len(text) > _MAX_BYTES_PER_USER:
                earlier = calls.update().where(own, calls.c.size > 0)
                connection.execute(earlier.values(result=None, size=0))
            connection.execute(calls.update().filter_by(key=key).values(alive_until=now(), **ended))

    def _result(self, key: str) -> JsonObject:
        query = select(calls).where(calls.c.key == key, calls.c.alive_until >= now() - _KEPT)
        with self._database.transaction() as connection:
            row = connection.execute(query).first()
        if row and (row.result or row.alive_until > now()):
            return dict(json.loads(row.result or "{}"))
        raise RefusedError(502, Code.TOOL_OUTCOME_UNKNOWN, "The server has no answer to this call.")
