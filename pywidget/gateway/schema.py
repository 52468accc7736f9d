"""The gateway's tables. Their prefix lets them share a database with the host's own."""

from sqlalchemy import BigInteger, Column, Date, DateTime, Index, Integer, MetaData, Table, Text

VERSION = 1

metadata = MetaData()

installation = Table(
    "pywidget_installation",
    metadata,
    Column("schema_version", Integer, primary_key=True, autoincrement=False),
    Column("secret", Text, nullable=False),
)

# The title and the context are ASCII JSON. A NUL or half a surrogate pair, which a model can
# write, fits neither PostgreSQL's text nor its jsonb.
conversations = Table(
    "pywidget_conversations",
    metadata,
    Column("id", Text, primary_key=True),
    Column("owner", Text, nullable=False),
    Column("title", Text, nullable=False),
    Column("revision", BigInteger, nullable=False),
    Column("created_at", DateTime, nullable=False),
    Column("updated_at", DateTime, nullable=False),
    Column("context", Text, nullable=False),
    Index("pywidget_conversations_by_owner", "owner", "updated_at"),
)

usage = Table(
    "pywidget_usage",
    metadata,
    Column("day", Date, primary_key=True),
    Column("spender", Text, primary_key=True),
    Column("tokens", BigInteger, nullable=False),
)

streams = Table(
    "pywidget_streams",
    metadata,
    Column("id", Text, primary_key=True),
    Column("spender", Text, nullable=False),
    Column("expires_at", DateTime, nullable=False),
)
