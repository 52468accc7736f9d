"""The gateway's tables. Their prefix lets them share a database with the host's own."""

from sqlalchemy import (
    BigInteger,
    Column,
    DateTime,
    Double,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
)

VERSION = 2

metadata = MetaData()

installation = Table(
    "pywidget_installation",
    metadata,
    Column("schema_version", Integer, primary_key=True, autoincrement=False),
    Column("secret", Text, nullable=False),
)

# Titles, contexts and results are JSON. A NUL or half a surrogate pair, which a model can write,
# fits neither PostgreSQL's text nor its jsonb.
conversations = Table(
    "pywidget_conversations",
    metadata,
    Column("id", Text, primary_key=True),
    Column("owner", Text, nullable=False),
    Column("title", Text, nullable=False),
    Column("revision", BigInteger, nullable=False),
    Column("created_at", DateTime, nullable=False),
    Column("updated_at", DateTime, nullable=False),
    Column("size", BigInteger, nullable=False),
    # Last, because SQLite reads through a long value to reach the columns after it.
    Column("context", LargeBinary, nullable=False),
    Index("pywidget_conversations_by_owner", "owner", "updated_at"),
)

# How much of an allowance was used at a moment, which is in seconds since 1970.
allowances = Table(
    "pywidget_allowances",
    metadata,
    Column("spender", Text, primary_key=True),
    Column("used_tokens", Double, nullable=False),
    Column("counted_at", Double, nullable=False),
)

streams = Table(
    "pywidget_streams",
    metadata,
    Column("id", Text, primary_key=True),
    Column("spender", Text, nullable=False),
    Column("expires_at", DateTime, nullable=False),
)

# Calls of tools that write. One is running if it has no result and `alive_until` has not passed.
calls = Table(
    "pywidget_calls",
    metadata,
    Column("key", Text, primary_key=True),
    Column("owner", Text, nullable=False, index=True),
    Column("conversation", Text, nullable=False),
    Column("alive_until", DateTime, nullable=False, index=True),
    Column("size", Integer, nullable=False),
    Column("result", Text),
)
