"""The caps on streams and daily tokens, which all processes share through the database.

A call reserves the most that it can cost before it starts, and gives back what it did not use.
So calls that start together cannot pass a cap together, and a crash cannot lose a cost.
"""

import asyncio
from collections.abc import AsyncIterator
from concurrent.futures import Future
from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import date, timedelta
from uuid import uuid4

from sqlalchemy import Connection, bindparam, func, select

from ..errors import Code
from .audit import logger
from .database import Database, now
from .limits import GatewayLimits
from .refusal import RefusedError
from .schema import streams, usage

_EVERYONE = "*"
_KEPT_DAYS = timedelta(days=31)

_COUNT_STREAMS = select(
    func.count(), func.count().filter(streams.c.spender == bindparam("spender"))
).where(streams.c.expires_at > bindparam("now"))
_END_STREAM = streams.delete().where(streams.c.id == bindparam("id"))


@dataclass(slots=True)
class Reservation:
    id: str
    spender: str
    day: date
    reserved_tokens: int
    spent_tokens: int = 0


class Quota:
    def __init__(self, database: Database, limits: GatewayLimits) -> None:
        self._database = database
        self._limits = limits
        self._swept: date | None = None
        insert = database.upsert(usage)
        self._add = insert.on_conflict_do_update(
            index_elements=usage.primary_key,
            set_={"tokens": usage.c.tokens + insert.excluded.tokens},
        ).returning(usage.c.tokens)

    @asynccontextmanager
    async def reserve(self, user_id: str, tokens: int) -> AsyncIterator[Reservation]:
        """Set the reservation's `spent_tokens` before leaving."""
        spender = self._database.sign("spender", user_id)
        reservation = Reservation(uuid4().hex, spender, now().date(), tokens)
        admission = self._database.start(self._admit, reservation)
        # The threads finish both steps whatever is cancelled, so the place always comes back.
        try:
            await asyncio.shield(asyncio.wrap_future(admission))
            yield reservation
        finally:
            release = self._database.start(self._release, admission, reservation)
            await asyncio.shield(asyncio.wrap_future(release))

    def _release(self, admission: Future[None], reservation: Reservation) -> None:
        if not admission.exception():
            try:
                self._settle(reservation)
            except Exception:
                logger.exception("A model call stays charged at the most that it could cost")

    def _admit(self, reservation: Reservation) -> None:
        limits, tokens = self._limits, reservation.reserved_tokens
        with self._database.transaction() as connection:
            all_tokens, own_tokens = self._charge(connection, reservation, tokens)
            if own_tokens > limits.max_daily_tokens_per_user:
                raise _used_up("Your")
            if all_tokens > limits.max_daily_tokens:
                raise _used_up("This site's")
            asking = {"spender": reservation.spender, "now": now()}
            all_streams, own_streams = connection.execute(_COUNT_STREAMS, asking).one()
            if own_streams >= limits.max_streams_per_user:
                raise _busy(f"You have {own_streams} answers under way, which is the limit.")
            if all_streams >= limits.max_streams:
                raise _busy("This site has as many answers under way as it allows.")
            # No call lasts longer, so the places of a process that was killed come free.
            expires_at = now() + timedelta(seconds=limits.max_call_seconds)
            place = {"id": reservation.id, "spender": reservation.spender, "expires_at": expires_at}
            connection.execute(streams.insert(), place)
            if self._swept != reservation.day:
                self._swept = reservation.day
                connection.execute(streams.delete().where(streams.c.expires_at < now()))
                connection.execute(usage.delete().where(usage.c.day < self._swept - _KEPT_DAYS))

    def _settle(self, reservation: Reservation) -> None:
        correction = reservation.spent_tokens - reservation.reserved_tokens
        with self._database.transaction() as connection:
            self._charge(connection, reservation, correction)
            connection.execute(_END_STREAM, {"id": reservation.id})

    def _charge(self, connection: Connection, reservation: Reservation, tokens: int) -> list[int]:
        """Everyone's row comes first: its lock makes the rest of the transaction exclusive."""
        charge = {"day": reservation.day, "tokens": tokens}
        return [
            connection.execute(self._add, charge | {"spender": spender}).scalar_one()
            for spender in (_EVERYONE, reservation.spender)
        ]


def _used_up(whose: str) -> RefusedError:
    message = f"{whose} allowance for today does not cover this request. It renews at 00:00 UTC."
    return RefusedError(429, Code.QUOTA_EXCEEDED, message)


def _busy(message: str) -> RefusedError:
    return RefusedError(429, Code.RATE_LIMITED, f"{message} Ask again in a moment.")
