"""The gateway's tables. Their prefix lets them share a database with the host's own."""

from sqlalchemy import (
    BigInteger,
    Column,
    DateTime,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
)

VERSION = 3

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
    # Earlier versions call it `owner`, so one that is still running can change nothing here.
    Column("owner_id", Text, nullable=False, key="owner"),
    Column("title", Text, nullable=False),
    Column("revision", BigInteger, nullable=False),
    Column("created_at", DateTime, nullable=False),
    Column("updated_at", DateTime, nullable=False),
    # The bytes of the context, the tip and the entries together.
    Column("size", BigInteger, nullable=False),
    # Empty unless the last write was a PUT of revision A. SQLite reads through a long value to
    # reach the columns after it, so those that a list needs come before.
    Column("context", LargeBinary, nullable=False),
    Column("tip", LargeBinary),
    Index("pywidget_conversations_by_owner", "owner", "updated_at"),
)

entries = Table(
    "pywidget_entries",
    metadata,
    Column("conversation", ForeignKey(conversations.c.id, ondelete="CASCADE"), primary_key=True),
    Column("key", Text, primary_key=True),
    Column("version", BigInteger, nullable=False),
    Column("json", LargeBinary, nullable=False),
)

# Until its upload is complete, a blob has an `expires_at`, and its `size` is what it reserved.
blobs = Table(
    "pywidget_blobs",
    metadata,
    Column("id", Text, primary_key=True),
    Column("conversation", ForeignKey(conversations.c.id, ondelete="CASCADE"), nullable=False),
    Column("key", Text, nullable=False),
    Column("owner", Text, nullable=False, index=True),
    Column("size", BigInteger, nullable=False),
    Column("expires_at", DateTime, index=True),
    Index("pywidget_blobs_by_conversation", "conversation", "key"),
)

chunks = Table(
    "pywidget_chunks",
    metadata,
    Column("blob", ForeignKey(blobs.c.id, ondelete="CASCADE"), primary_key=True),
    Column("start", BigInteger, primary_key=True),
    Column("content", LargeBinary, nullable=False),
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
