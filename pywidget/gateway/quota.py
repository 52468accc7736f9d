"""The caps on streams and tokens, which all processes share through the database.

An allowance comes back evenly over a day. A call reserves the most that it can cost before it
starts, and gives back what it did not use. So calls that start together cannot pass a cap
together, and a crash cannot lose a cost.
"""

import asyncio
import math
import threading
import time
from collections.abc import AsyncIterator
from concurrent.futures import Future
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from datetime import date, timedelta
from uuid import uuid4

from sqlalchemy import Connection, Double, bindparam, case, func, select

from ..errors import Code
from .database import Database, now
from .limits import GatewayLimits
from .refusal import RefusedError
from .schema import allowances, streams
from .usage import DailyUsage, ModelUsage

_EVERYONE = "*"
_DAY_SECONDS = 86_400
_KEPT = timedelta(days=7)
# With less than this left for the answer, a call is refused rather than cut short.
_MIN_OUTPUT_TOKENS = 256
_SETTLING_SECONDS = 1

_COUNT_STREAMS = select(
    func.count(), func.count().filter(streams.c.spender == bindparam("spender"))
).where(streams.c.expires_at > bindparam("now"))
_END_STREAM = streams.delete().where(streams.c.id == bindparam("id"))


@dataclass(slots=True)
class Reservation:
    id: str
    spender: str
    input_tokens: int
    output_tokens: int
    """What was asked for, or as much of it as is left."""
    spent_tokens: int = 0
    usage: ModelUsage | None = None
    """None until the model has been called."""
    needs_settling: bool = False

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens


class Quota:
    def __init__(self, database: Database, limits: GatewayLimits) -> None:
        self._database = database
        self._limits = limits
        self._daily_usage = DailyUsage(database)
        self._swept: date | None = None
        self._overdue: dict[str, Reservation] = {}
        """Calls that ended while the database was away."""
        self._retrying = threading.Lock()
        insert = database.upsert(allowances)
        seconds = insert.excluded.counted_at - allowances.c.counted_at
        used = allowances.c.used_tokens - seconds * bindparam("per_second", type_=Double)
        self._add = insert.on_conflict_do_update(
            index_elements=allowances.primary_key,
            set_={
                "used_tokens": case((used > 0, used), else_=0) + insert.excluded.used_tokens,
                "counted_at": insert.excluded.counted_at,
            },
        ).returning(allowances.c.used_tokens)

    @asynccontextmanager
    async def reserve(
        self, user_id: str, input_tokens: int, output_tokens: int
    ) -> AsyncIterator[Reservation]:
        """Set the reservation's `spent_tokens` and `usage` before leaving."""
        spender = self._database.sign("spender", user_id)
        reservation = Reservation(uuid4().hex, spender, input_tokens, output_tokens)
        admission = self._database.start(self._admit, reservation)
        # Admitting and settling run on in their threads if this is cancelled, so no stream leaks.
        try:
            await asyncio.shield(asyncio.wrap_future(admission))
            yield reservation
        finally:
            if admission.done():
                await self.settle(reservation)
            else:
                admission.add_done_callback(lambda _: self._start_settling(reservation))

    async def settle(self, reservation: Reservation) -> None:
        """Waits only briefly for the database. The work goes on until it has succeeded."""
        if settling := self._start_settling(reservation):
            with suppress(TimeoutError, RefusedError):
                async with asyncio.timeout(_SETTLING_SECONDS):
                    await asyncio.shield(asyncio.wrap_future(settling))

    def _start_settling(self, reservation: Reservation) -> Future[None] | None:
        def retry_if_failed(attempt: Future[None]) -> None:
            if attempt.exception():
                self._overdue[reservation.id] = reservation
                threading.Thread(target=self._retry, daemon=True).start()

        if not reservation.needs_settling:
            return None
        reservation.needs_settling = False
        settling = self._database.start(self._settle, reservation)
        settling.add_done_callback(retry_if_failed)
        return settling

    def _retry(self) -> None:
        while self._overdue and self._retrying.acquire(blocking=False):
            try:
                time.sleep(_SETTLING_SECONDS)
                with suppress(RefusedError):
                    self._settle_overdue()
            finally:
                self._retrying.release()

    def _settle_overdue(self) -> None:
        for reservation in list(self._overdue.values()):
            self._settle(reservation)
            self._overdue.pop(reservation.id, None)

    def _settle(self, reservation: Reservation) -> None:
        """Safe to repeat: only the attempt that deletes the stream's row corrects the charge."""
        with self._database.transaction() as connection:
            if connection.execute(_END_STREAM, {"id": reservation.id}).rowcount:
                self._charge(connection, reservation, reservation.spent_tokens - reservation.tokens)
                if reservation.usage:
                    self._daily_usage.add(connection, reservation.usage)

    def _admit(self, reservation: Reservation) -> None:
        limits = self._limits
        self._settle_overdue()
        with self._database.transaction() as connection:
            site_left, own_left = self._charge(connection, reservation, reservation.tokens)
            asking = {"spender": reservation.spender, "now": now()}
            all_streams, own_streams = connection.execute(_COUNT_STREAMS, asking).one()
            if own_streams >= limits.max_streams_per_user:
                raise _busy(f"You have {own_streams} answers under way, which is the limit.")
            if all_streams >= limits.max_streams:
                raise _busy("This site has as many answers under way as it allows.")
            spare = max(reservation.output_tokens - _MIN_OUTPUT_TOKENS, 0)
            least = reservation.tokens - spare
            if (lacking := -own_left - spare) > 0:
                if own_streams and least <= limits.max_daily_tokens_per_user:
                    raise _busy("The rest of your allowance is held for an answer under way.")
                raise _used_up("Your", limits.max_daily_tokens_per_user, least, lacking)
            if (lacking := -site_left - spare) > 0:
                raise _used_up("This site's", limits.max_daily_tokens, least, lacking)
            if (excess := -min(site_left, own_left)) > 0:
                reservation.output_tokens -= excess
                self._charge(connection, reservation, -excess)
            # No call lasts longer, so the streams of a process that was killed stop counting.
            expires_at = now() + timedelta(seconds=limits.max_call_seconds)
            row = {"id": reservation.id, "spender": reservation.spender, "expires_at": expires_at}
            connection.execute(streams.insert(), row)
            self._sweep(connection)
            # Set before the commit, which can take effect even if its reply is lost.
            reservation.needs_settling = True

    def _charge(self, connection: Connection, reservation: Reservation, tokens: int) -> list[int]:
        """Gives what is then left to the site and to the user. Everyone's row comes first: its
        lock makes the rest of the transaction exclusive."""

        def left(spender: str, daily: int) -> int:
            charge = {"spender": spender, "used_tokens": tokens, "counted_at": time.time()}
            added = connection.execute(self._add, charge | {"per_second": daily / _DAY_SECONDS})
            return daily - round(float(added.scalar_one()))

        return [
            left(_EVERYONE, self._limits.max_daily_tokens),
            left(reservation.spender, self._limits.max_daily_tokens_per_user),
        ]

    def _sweep(self, connection: Connection) -> None:
        if self._swept != (today := now().date()):
            self._swept, oldest = today, time.time() - _KEPT.total_seconds()
            connection.execute(streams.delete().where(streams.c.expires_at < now() - _KEPT))
            connection.execute(allowances.delete().where(allowances.c.counted_at < oldest))


def _used_up(whose: str, daily: int, needed: int, lacking: int) -> RefusedError:
    message = f"{whose} allowance for today does not cover this request."
    if needed > daily:
        message += " It is too long even for a whole day's."
        return RefusedError(429, Code.QUOTA_EXCEEDED, message)
    seconds = math.ceil(lacking * _DAY_SECONDS / daily)
    message += f" Enough of it is back in {math.ceil(seconds / 60)} min."
    return RefusedError(429, Code.QUOTA_EXCEEDED, message, {"Retry-After": str(seconds)})


def _busy(message: str) -> RefusedError:
    return RefusedError(429, Code.RATE_LIMITED, f"{message} Ask again in a moment.")
