"""The steps from each earlier version of the tables to the next."""

import time
from collections.abc import Callable
from datetime import UTC, datetime

from sqlalchemy import Connection, Date, column, literal, select, table

from . import schema


def _from_version_1(connection: Connection, owner: Callable[[str], str]) -> None:
    conversations = table("pywidget_conversations", column("owner"))
    run = connection.exec_driver_sql
    if connection.dialect.name == "sqlite":
        # SQLite can change neither a column's type nor its place.
        run("DROP INDEX pywidget_conversations_by_owner")
        run("ALTER TABLE pywidget_conversations RENAME TO pywidget_conversations_1")
        run(
            "CREATE TABLE pywidget_conversations (id TEXT NOT NULL PRIMARY KEY, "
            "owner TEXT NOT NULL, title TEXT NOT NULL, revision BIGINT NOT NULL, "
            "created_at DATETIME NOT NULL, updated_at DATETIME NOT NULL, size BIGINT NOT NULL, "
            "context BLOB NOT NULL)"
        )
        run(
            "CREATE INDEX pywidget_conversations_by_owner "
            "ON pywidget_conversations (owner, updated_at)"
        )
        run(
            "INSERT INTO pywidget_conversations SELECT id, owner, title, revision, created_at, "
            "updated_at, length(context), CAST(context AS BLOB) FROM pywidget_conversations_1"
        )
        run("DROP TABLE pywidget_conversations_1")
    else:
        run("ALTER TABLE pywidget_conversations ADD size BIGINT")
        run(
            "ALTER TABLE pywidget_conversations ALTER size TYPE BIGINT USING length(context), "
            "ALTER size SET NOT NULL, ALTER context TYPE bytea USING convert_to(context, 'UTF8')"
        )
    for user_id in connection.scalars(select(conversations.c.owner).distinct()).all():
        if owner(user_id) != user_id:
            theirs = conversations.update().filter_by(owner=user_id)
            connection.execute(theirs.values(owner=owner(user_id)))
    schema.allowances.create(connection)
    schema.calls.create(connection)

    usage = table("pywidget_usage", column("day", Date), column("spender"), column("tokens"))
    used = select(usage.c.spender, usage.c.tokens, literal(time.time()))
    today = used.where(usage.c.day == datetime.now(UTC).date())
    connection.execute(schema.allowances.insert().from_select(schema.allowances.c.keys(), today))
    run("DROP TABLE pywidget_usage")


def _from_version_2(connection: Connection, owner: Callable[[str], str]) -> None:
    """No row is rewritten. A context becomes entries when a client first sends a change to it."""
    binary = schema.conversations.c.tip.type.compile(connection.dialect)
    connection.exec_driver_sql("ALTER TABLE pywidget_conversations RENAME owner TO owner_id")
    connection.exec_driver_sql(f"ALTER TABLE pywidget_conversations ADD tip {binary}")
    for added in (schema.entries, schema.blobs, schema.chunks):
        added.create(connection)


def _from_version_3(connection: Connection, owner: Callable[[str], str]) -> None:
    for added in (schema.feedback, schema.daily_usage):
        added.create(connection)


MIGRATIONS = {1: _from_version_1, 2: _from_version_2, 3: _from_version_3}
"""By the version that they start from."""
