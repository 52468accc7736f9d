"""The connection to SQLite or PostgreSQL, and the threads that wait for it."""

import asyncio
import hmac
import secrets
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, TypeVar
from zlib import crc32

from filelock import FileLock
from sqlalchemy import URL, Connection, Engine, Table, create_engine, func, make_url, select
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import ArgumentError, DBAPIError

from ..errors import ConfigError
from . import schema

T = TypeVar("T")

STATE_FOLDER = ".pywidget"

_POSTGRESQL_CONNECTIONS = 8
_SQLITE_WAIT_SECONDS = 30


def now() -> datetime:
    """In UTC, without the zone, which SQLite would not keep."""
    return datetime.now(UTC).replace(tzinfo=None)


def default_url(folder: Path) -> str:
    """In a hidden folder, which neither a build nor git picks up."""
    (state := folder / STATE_FOLDER).mkdir(mode=0o700, exist_ok=True)
    (state / ".gitignore").write_text("*\n")
    return URL.create("sqlite", database=str(state.resolve() / "gateway.db")).render_as_string()


class Database:
    def __init__(self, url: str) -> None:
        self._engine = _engine(url)
        self._is_sqlite = self._engine.name == "sqlite"
        # SQLite has one writer at a time, and makes the others poll for their turn.
        workers = 1 if self._is_sqlite else _POSTGRESQL_CONNECTIONS
        self._threads = ThreadPoolExecutor(workers, "pywidget-database")
        try:
            self._secret = self._install().encode()
        except DBAPIError as error:
            raise ConfigError(f"The database cannot be used: {error.orig}") from None
        finally:
            # A server that forks its workers must not hand them a connection to share.
            self._engine.dispose()
        self.transaction = self._engine.begin

    def sign(self, purpose: str, text: str) -> str:
        """The same in every process, and opaque to anyone who cannot read the database."""
        message = f"{purpose}:{text}".encode(errors="surrogatepass")
        return hmac.digest(self._secret, message, "sha256")[:16].hex()

    def upsert(self, table: Table) -> sqlite.Insert | postgresql.Insert:
        return sqlite.insert(table) if self._is_sqlite else postgresql.insert(table)

    def start(self, work: Callable[..., T], *arguments: Any) -> Future[T]:
        return self._threads.submit(work, *arguments)

    async def run(self, work: Callable[..., T], *arguments: Any) -> T:
        return await asyncio.wrap_future(self.start(work, *arguments))

    def close(self) -> None:
        """It connects again if it is used again."""
        self._engine.dispose()

    def _install(self) -> str:
        with self._alone() as connection:
            schema.installation.create(connection, checkfirst=True)
            if not (found := connection.execute(select(schema.installation)).first()):
                schema.metadata.create_all(connection)
                secret = secrets.token_hex(32)
                connection.execute(schema.installation.insert().values((schema.VERSION, secret)))
                return secret
        if found.schema_version != schema.VERSION:
            raise ConfigError(
                f"The database has schema version {found.schema_version}, and this pywidget "
                f"knows only version {schema.VERSION}; upgrade pywidget."
            )
        return str(found.secret)

    @contextmanager
    def _alone(self) -> Iterator[Connection]:
        """A server's workers all start at once, and each would create the tables."""
        if self._is_sqlite:
            with FileLock(f"{self._engine.url.database}.lock"), self._engine.begin() as connection:
                connection.exec_driver_sql("PRAGMA journal_mode=WAL")
                yield connection
        else:
            with self._engine.begin() as connection:
                connection.execute(select(func.pg_advisory_xact_lock(crc32(b"pywidget"))))
                yield connection


def _engine(text: str) -> Engine:
    # No message quotes the URL, which can hold a password. Parameters hold conversations.
    try:
        url = make_url(text)
    except (ArgumentError, ValueError):
        url = URL.create("unknown")
    if url.drivername == "sqlite" and url.database not in (None, "", ":memory:"):
        waiting = {"timeout": _SQLITE_WAIT_SECONDS}
        return create_engine(url, hide_parameters=True, connect_args=waiting)
    if url.get_backend_name() not in ("postgres", "postgresql"):
        raise ConfigError("The database's URL must be sqlite:///FILE or postgresql://….")
    try:
        return create_engine(
            url if "+" in url.drivername else url.set(drivername="postgresql+psycopg"),
            hide_parameters=True,
            pool_size=_POSTGRESQL_CONNECTIONS,
            pool_pre_ping=True,
            # The checks of revisions and quotas rely on seeing what the last writer left.
            isolation_level="READ COMMITTED",
        )
    except ImportError as error:
        raise ConfigError("PostgreSQL needs a driver: install pywidget[postgresql].") from error
