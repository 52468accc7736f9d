"""The connection to SQLite or PostgreSQL, and the threads that wait for it."""

import asyncio
import hmac
import secrets
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal, TypeVar
from zlib import crc32

from filelock import FileLock
from sqlalchemy import URL, Connection, Engine, Table, create_engine, event, func, make_url, select
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import ArgumentError, DBAPIError, OperationalError

from ..errors import Code, ConfigError
from . import schema
from .audit import logger
from .large_work import without_rests
from .migrations import MIGRATIONS
from .postgresql import timed_transaction
from .refusal import RefusedError

T = TypeVar("T")

STATE_FOLDER = ".pywidget"
DEFAULT_FILE = Path(STATE_FOLDER, "gateway.db")
URL_VARIABLE = "GATEWAY_DATABASE_URL"

_POSTGRESQL_SCHEMES = ("postgres", "postgresql", "postgresql+psycopg", "postgresql+psycopg2")
_POSTGRESQL_CONNECTIONS = 8
# PostgreSQL indexes at most 2,704 bytes.
_MAX_OWNER_CHARACTERS = 500


def now() -> datetime:
    """In UTC, without the zone, which SQLite would not keep."""
    return datetime.now(UTC).replace(tzinfo=None)


def state_folder(folder: Path) -> Path:
    """Makes a hidden folder, which neither a build nor git picks up."""
    (state := folder / STATE_FOLDER).mkdir(mode=0o700, exist_ok=True)
    (state / ".gitignore").write_text("*\n")
    return state


def default_url(folder: Path) -> str:
    return sqlite_url(state_folder(folder).resolve() / DEFAULT_FILE.name)


def sqlite_url(file: Path) -> str:
    return URL.create("sqlite", database=str(file)).render_as_string()


class Database:
    def __init__(self, url: str, max_seconds: int) -> None:
        self._max_seconds = max_seconds
        self._engine = make_engine(url, max_seconds)
        self._is_sqlite = self._engine.name == "sqlite"
        # SQLite has one writer at a time, and makes the others poll for their turn.
        workers = 1 if self._is_sqlite else _POSTGRESQL_CONNECTIONS
        self._threads = ThreadPoolExecutor(workers, "pywidget-database")
        try:
            self._install()
        except DBAPIError as error:
            raise ConfigError(f"The database cannot be used: {error.orig}") from None
        finally:
            # A server that forks its workers must not hand them a connection to share.
            self._engine.dispose()

    @contextmanager
    def transaction(self, locking: Literal["read", "write"] | None = None) -> Iterator[Connection]:
        """Pass `locking` if it selects FOR SHARE or FOR UPDATE. SQLite has neither, and gets the
        same effect from how the transaction begins."""
        engine, seconds = self._engine, self._max_seconds
        keeps_others_out = self._is_sqlite and locking == "write"
        try:
            with (
                without_rests() if keeps_others_out else nullcontext(),
                engine.begin() if self._is_sqlite else timed_transaction(engine, seconds) as begun,
            ):
                if locking and self._is_sqlite:
                    begun.exec_driver_sql("BEGIN IMMEDIATE" if locking == "write" else "BEGIN")
                yield begun
        except DBAPIError as error:
            if not (isinstance(error, OperationalError) or error.connection_invalidated):
                raise
            logger.warning("The database failed: %s", error.orig)
            raise _unavailable() from None

    def sign(self, purpose: str, text: str) -> str:
        """The same in every process, and opaque to anyone who cannot read the database."""
        message = f"{purpose}:{text}".encode(errors="surrogatepass")
        return hmac.digest(self._secret, message, "sha256")[:16].hex()

    def owner(self, user_id: str) -> str:
        """A user's id as the tables hold it: itself, unless a database could refuse it."""
        if user_id.isprintable() and len(user_id) <= _MAX_OWNER_CHARACTERS:
            return user_id
        return f"\x01{self.sign('owner', user_id)}"

    def upsert(self, table: Table) -> sqlite.Insert | postgresql.Insert:
        return sqlite.insert(table) if self._is_sqlite else postgresql.insert(table)

    def start(
        self, work: Callable[..., T], *arguments: Any, threads: Executor | None = None
    ) -> Future[T]:
        latest = time.monotonic() + self._max_seconds

        def unless_late() -> T:
            # Otherwise a queue that built up in an outage would outlast it, and the shutdown too.
            if time.monotonic() > latest:
                raise _unavailable()
            return work(*arguments)

        return (threads or self._threads).submit(unless_late)

    async def run(
        self, work: Callable[..., T], *arguments: Any, threads: Executor | None = None
    ) -> T:
        return await asyncio.wrap_future(self.start(work, *arguments, threads=threads))

    def close(self) -> None:
        """It connects again if it is used again."""
        self._engine.dispose()

    def _install(self) -> None:
        """In one transaction, so an interruption leaves the database as it was."""
        installation = schema.installation
        with self._installation_lock() as connection:
            installation.create(connection, checkfirst=True)
            if not connection.execute(select(installation)).first():
                schema.metadata.create_all(connection)
                new = schema.VERSION, secrets.token_hex(32)
                connection.execute(installation.insert().values(new))
            version, secret = connection.execute(select(installation)).one()
            self._secret: bytes = secret.encode()
            while version in MIGRATIONS:
                MIGRATIONS[version](connection, self.owner)
                version += 1
                connection.execute(installation.update().values(schema_version=version))
        schema.refuse_later(version)

    @contextmanager
    def _installation_lock(self) -> Iterator[Connection]:
        """A server's workers all start at once, and each would create the tables."""
        if self._is_sqlite:
            with FileLock(f"{self._engine.url.database}.lock"), self._engine.begin() as connection:
                connection.exec_driver_sql("PRAGMA journal_mode=WAL")
                # The driver begins no transaction for a change to a table's definition.
                connection.exec_driver_sql("BEGIN IMMEDIATE")
                yield connection
        else:
            with self._engine.begin() as connection:
                connection.execute(select(func.pg_advisory_xact_lock(crc32(b"pywidget"))))
                yield connection


def _unavailable() -> RefusedError:
    message = "The server's database is not available. Try again in a moment."
    return RefusedError(503, Code.SERVER_FAILED, message)


def make_engine(text: str, max_seconds: int) -> Engine:
    """It does not connect yet."""
    # Errors must show neither the URL, with its password, nor parameters, with users' messages.
    try:
        url = make_url(text)
    except (ArgumentError, ValueError):
        url = URL.create("unknown")
    if url.drivername == "sqlite" and url.database not in (None, "", ":memory:"):
        engine = create_engine(url, hide_parameters=True, connect_args={"timeout": max_seconds})
        # Deleting a conversation relies on them, and SQLite ignores them unless it is told.
        event.listen(engine, "connect", lambda made, _: made.execute("PRAGMA foreign_keys=ON"))
        return engine
    if url.drivername not in _POSTGRESQL_SCHEMES:
        raise ConfigError("The database's URL must be sqlite:///FILE or postgresql://….")
    try:
        return create_engine(
            url if "+" in url.drivername else url.set(drivername="postgresql+psycopg"),
            hide_parameters=True,
            pool_size=_POSTGRESQL_CONNECTIONS,
            connect_args={"connect_timeout": url.query.get("connect_timeout", max_seconds)},
            # The checks of revisions and quotas rely on seeing what the last writer left.
            isolation_level="READ COMMITTED",
        )
    except ImportError as error:
        raise ConfigError("PostgreSQL needs a driver: install pywidget[postgresql].") from error
