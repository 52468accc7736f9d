"""The gateway's tables. Their prefix lets them share a database with the host's own."""

from sqlalchemy import (
    BigInteger,
    Column,
    Date,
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

from ..errors import ConfigError

VERSION = 4


def refuse_later(version: int) -> None:
    if version != VERSION:
        raise ConfigError(
            f"The database has schema version {version}, and this pywidget "
            f"knows none after {VERSION}; upgrade pywidget."
        )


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

# Each user's latest rating of an answer. Its conversation may be one that only a browser holds.
feedback = Table(
    "pywidget_feedback",
    metadata,
    Column("owner", Text, primary_key=True),
    # The answer's key, as in `entries`.
    Column("entry", Text, primary_key=True),
    Column("conversation", Text),
    Column("rated_at", DateTime, nullable=False, index=True),
    Column("rating", Text, nullable=False),
    Column("comment", Text, nullable=False),
    Column("question", Text, nullable=False),
    Column("answer", Text, nullable=False),
)

# Sums over all users' calls of a model that ended on a day, in UTC.
daily_usage = Table(
    "pywidget_daily_usage",
    metadata,
    Column("day", Date, primary_key=True),
    Column("model", Text, primary_key=True),
    Column("calls", BigInteger, nullable=False),
    Column("stopped_calls", BigInteger, nullable=False),
    Column("failed_calls", BigInteger, nullable=False),
    Column("estimated_calls", BigInteger, nullable=False),
    Column("input_tokens", BigInteger, nullable=False),
    Column("cached_input_tokens", BigInteger, nullable=False),
    Column("output_tokens", BigInteger, nullable=False),
)
