"""Reads a report from the gateway's database, which it neither creates nor changes."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from pathlib import Path

from sqlalchemy import Connection, Engine, RowMapping, func, inspect, select
from sqlalchemy.exc import DBAPIError

from pywidget.errors import ConfigError
from pywidget.gateway import schema
from pywidget.gateway.database import DEFAULT_FILE, URL_VARIABLE, make_engine, now, sqlite_url
from pywidget.hosts.cpython.environment import Environment

_WAIT_SECONDS = 10
_ELSEWHERE = "If the gateway uses another one, name it with --database."
_ratings = schema.feedback.c
BAD_RATING_COLUMNS = (
    _ratings.rated_at,
    _ratings.question,
    _ratings.comment,
    _ratings.answer,
    _ratings.owner.label("user"),
    _ratings.conversation,
)


@dataclass(frozen=True, slots=True)
class Report:
    first_day: date
    made_at: datetime
    usage: Sequence[RowMapping]
    """Of `daily_usage`, oldest first."""
    bad_ratings: Sequence[RowMapping]
    """With `BAD_RATING_COLUMNS`, newest first."""
    good_rating_count: int

    @property
    def is_empty(self) -> bool:
        return not (self.usage or self.bad_ratings or self.good_rating_count)


def find_database(project: Path, given: str | None) -> Engine:
    url = given or Environment.load(project).text(URL_VARIABLE) or sqlite_url(DEFAULT_FILE)
    engine = make_engine(
        sqlite_url(Path(url)) if given and "://" not in url else url, _WAIT_SECONDS
    )
    if engine.name != "sqlite":
        return engine
    # The gateway runs in the project's folder, and this command may not.
    file = ((Path() if given else project) / str(engine.url.database)).absolute()
    if not file.is_file():
        raise ConfigError(
            f"There is no database at {file}. A gateway makes it at its first start. {_ELSEWHERE}"
        )
    return make_engine(sqlite_url(file), _WAIT_SECONDS)


def read_report(engine: Engine, days: int) -> Report:
    first_day = (made_at := now()).date() - timedelta(days=days - 1)
    usage = select(schema.daily_usage).where(schema.daily_usage.c.day >= first_day)
    usage = usage.order_by(*schema.daily_usage.primary_key)
    recent = _ratings.rated_at >= datetime.combine(first_day, time())
    bad = select(*BAD_RATING_COLUMNS).where(recent, _ratings.rating == "down")
    good = select(func.count()).where(recent, _ratings.rating == "up")
    try:
        with engine.connect() as connection:
            _check_version(connection)
            return Report(
                first_day,
                made_at,
                connection.execute(usage).mappings().all(),
                connection.execute(bad.order_by(_ratings.rated_at.desc())).mappings().all(),
                connection.execute(good).scalar_one(),
            )
    except DBAPIError as error:
        raise ConfigError(f"The database cannot be read: {error.orig}") from None
    finally:
        engine.dispose()


def _check_version(connection: Connection) -> None:
    has_tables = inspect(connection).has_table(schema.installation.name)
    if not (
        version := has_tables and connection.scalar(select(schema.installation.c.schema_version))
    ):
        raise ConfigError(f"No gateway has used this database. {_ELSEWHERE}")
    if version < schema.VERSION:
        raise ConfigError(
            f"The database has schema version {version}, and a report needs {schema.VERSION}. "
            "Start the gateway with this version of pywidget, which migrates it."
        )
    schema.refuse_later(version)
