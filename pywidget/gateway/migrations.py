"""The steps from each earlier version of the tables to the next."""

import time
from collections.abc import Callable
from datetime import UTC, datetime

from sqlalchemy import Connection, Date, column, func, literal, select, table

from . import schema


def _from_version_1(connection: Connection, owner: Callable[[str], str]) -> None:
    conversations, run = schema.conversations, connection.exec_driver_sql
    run("ALTER TABLE pywidget_conversations ADD COLUMN size BIGINT NOT NULL DEFAULT 0")
    if connection.dialect.name == "sqlite":
        # A column keeps its declared type here, and holds bytes whatever that is.
        run("UPDATE pywidget_conversations SET context = CAST(context AS BLOB)")
    else:
        change = "ALTER COLUMN context TYPE bytea USING convert_to(context, 'UTF8')"
        run(f"ALTER TABLE pywidget_conversations {change}")
    connection.execute(conversations.update().values(size=func.length(conversations.c.context)))
    for user_id in connection.scalars(select(conversations.c.owner).distinct()).all():
        if owner(user_id) != user_id:
            theirs = conversations.update().filter_by(owner=user_id)
            connection.execute(theirs.values(owner=owner(user_id)))
    for new in (schema.conversation_sizes, schema.allowances, schema.calls):
        new.create(connection)

    usage = table("pywidget_usage", column("day", Date), column("spender"), column("tokens"))
    used = select(usage.c.spender, usage.c.tokens, literal(time.time()))
    today = used.where(usage.c.day == datetime.now(UTC).date())
    connection.execute(schema.allowances.insert().from_select(schema.allowances.c.keys(), today))
    run("DROP TABLE pywidget_usage")


MIGRATIONS = {1: _from_version_1}
"""By the version that they start from."""
