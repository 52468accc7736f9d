"""Tables of earlier versions, in SQLite and in PostgreSQL, become today's."""

import re
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import ExitStack, closing
from datetime import UTC, datetime

import psycopg
import pytest
from support.gateway import (
    Client,
    context,
    entry,
    record_of,
    refused,
    until,
    uvicorn_process,
    variables,
)
from support.stored import STORED, read_json

OWNER = "用户-17"
APP = f"from pywidget.gateway import create_app\napp = create_app(user=lambda request: {OWNER!r})"
DIES = """
import os, signal, sqlalchemy, sys

@sqlalchemy.event.listens_for(sqlalchemy.Engine, "after_cursor_execute")
def die(connection, cursor, statement, *rest):
    if statement.lstrip().startswith(sys.argv[1]):
        os.kill(os.getpid(), signal.SIGKILL)
"""


def for_postgresql(script):
    types = {"DATETIME": "TIMESTAMP", "BLOB": "BYTEA", "DOUBLE": "DOUBLE PRECISION"}
    script = re.sub(rf" ({'|'.join(types)})\b", lambda found: f" {types[found[1]]}", script)
    # A dump has its tables in the order of their names, and others refer to this one.
    first = re.compile(r'BEGIN|(CREATE TABLE|INSERT INTO) "?pywidget_conversations')
    statements = sorted(script.split(";\n"), key=lambda each: not first.match(each))
    return ";\n".join(statements).replace(",X'", ",'\\x")


class Old:
    """A recording, as if it had been made today, when its user had spent 200 tokens."""

    def __init__(self, url, folder, version):
        self.version, recorded = version, STORED / f"gateway-{version}"
        self.context = read_json(recorded / "shown.json")
        self.conversation = self.context.pop("conversation")
        self.route = f"/conversations/{self.conversation['conversationId']}"
        self.url = url or f"sqlite:///{folder}/old.db"
        self.connect = lambda: psycopg.connect(url) if url else sqlite3.connect(folder / "old.db")
        script = (recorded / "sqlite.sql").read_text(encoding="utf-8")
        with closing(self.connect()) as connection:
            if url:
                connection.autocommit = True
                connection.execute(for_postgresql(script))
            else:
                connection.executescript(script)
        if version == 1:
            self.run(f"UPDATE pywidget_usage SET day = '{datetime.now(UTC).date()}'")
            self.run("INSERT INTO pywidget_usage VALUES ('2020-01-01', '*', 900)")
        else:
            self.run(
                f"UPDATE pywidget_allowances SET used_tokens = 200, counted_at = {time.time()}"
            )

    def run(self, statement):
        with closing(self.connect()) as connection:
            cursor = connection.execute(statement)
            rows = cursor.description and cursor.fetchall()
            connection.commit()
            return rows

    def rows(self):
        tables = ("installation", "conversations", "usage" if self.version == 1 else "allowances")
        return [self.run(f"SELECT * FROM pywidget_{name}") for name in tables]


@pytest.fixture(params=[1, 2])
def old(database, tmp_path, request):
    return Old(database, tmp_path, request.param)


def assert_it_is_whole(client, old):
    whole = {"conversation": old.conversation, "context": old.context}
    assert client.get(old.route).json() == whole
    assert client.get(record_of(old.route)).json() == whole | {"tip": None, "entries": []}


@pytest.mark.parametrize("limit", ["max_daily_tokens_per_user", "max_daily_tokens"])
def test_what_was_used_today_and_what_is_stored_still_count(start, old, model, limit):
    limits = {limit: 1000, "max_stored_bytes_per_user": 1000}
    client = start(limits, database=old.url, user=lambda request: OWNER)
    assert_it_is_whole(client, old)
    model.will("Fine")
    client.ask()
    assert model.requests[0].json["max_tokens"] == pytest.approx(1000 - 200 - 60, abs=15)
    saved = client.put(client.create(), json={"revision": 0, "context": context("Hi")})
    assert refused(saved) == (429, "QUOTA_EXCEEDED")


@pytest.mark.parametrize("version", [1, 2, 3])
def test_each_version_takes_ratings_and_counts_usage(start, database, tmp_path, model, version):
    old = Old(database, tmp_path, version)
    client = start(database=old.url, user=lambda request: OWNER)
    whole = {"conversation": old.conversation, "context": old.context}
    assert client.get(old.route).json() == whole
    model.will("Fine")
    client.ask()
    assert client.rate(conversationId=old.conversation["conversationId"]).status_code == 204
    assert old.run("SELECT owner, comment FROM pywidget_feedback") == [(OWNER, "Wrong pump.")]
    assert until(lambda: old.run("SELECT model, calls FROM pywidget_daily_usage")) == [("small", 1)]
    client.delete(old.route)
    assert old.run("SELECT * FROM pywidget_feedback") == []


def test_an_owner_whose_id_is_now_held_in_another_form_keeps_everything(start, database, tmp_path):
    old = Old(database, tmp_path, 1)
    old.run("UPDATE pywidget_conversations SET owner = 'a\tb'")
    assert_it_is_whole(start(database=old.url, user=lambda request: "a\tb"), old)


def test_gateways_that_start_at_once_all_come_up(old, tmp_path):
    (tmp_path / "main.py").write_text(APP)
    with ExitStack() as stack:
        starting = (
            uvicorn_process("main:app", tmp_path, GATEWAY_DATABASE_URL=old.url) for _ in "ab"
        )
        for server in [stack.enter_context(each) for each in starting]:
            assert_it_is_whole(stack.enter_context(Client(server.url)), old)


def test_an_interrupted_migration_changes_nothing(start, old, tmp_path):
    before, given = old.rows(), variables(GATEWAY_DATABASE_URL=old.url)
    for statement in (
        "ALTER TABLE",
        "CREATE TABLE pywidget_chunks",
        "UPDATE pywidget_installation",
        "CREATE TABLE pywidget_daily_usage",
    ):
        command = [sys.executable, "-c", DIES + APP, statement]
        ended = subprocess.run(command, cwd=tmp_path, env=given, check=False)
        assert (ended.returncode, old.rows()) == (-signal.SIGKILL, before)
    assert_it_is_whole(start(database=old.url, user=lambda request: OWNER), old)


def test_ten_thousand_conversations_come_through_and_take_changes(start, old):
    copied = "owner, title, revision, created_at, updated_at, context"
    copied += ", size" if old.version == 2 else ""
    old.run(
        "WITH RECURSIVE copies(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM copies WHERE n < 9999) "
        f"INSERT INTO pywidget_conversations (id, {copied}) "
        f"SELECT 'copy-' || n, {copied} FROM copies, pywidget_conversations"
    )
    client = start(database=old.url, user=lambda request: OWNER)
    assert_it_is_whole(client, old)
    assert client.change(route := "/conversations/copy-9999", title="Renamed").is_success
    assert client.put_blob(route, "b", b"x").is_success
    assert (client.get(route).json()["context"], client.titles()[0]) == (old.context, "Renamed")
    assert client.gateway.delete_conversations(OWNER) == 10_000
    assert old.run("SELECT count(*) FROM pywidget_entries") == [(0,)]


def test_an_older_gateway_that_is_still_running_can_neither_read_nor_write(start, old):
    """It would show a conversation without its entries, save over them, or leave them behind."""
    theirs = f"WHERE pywidget_conversations.owner = '{OWNER}'"
    statements = (
        f"SELECT context FROM pywidget_conversations {theirs}",
        f"UPDATE pywidget_conversations SET revision = revision + 1 {theirs}",
        f"DELETE FROM pywidget_conversations {theirs}",
    )
    with closing(old.connect()) as running:
        for statement in statements:
            running.execute(statement).close()
            running.rollback()
        client = start(database=old.url, user=lambda request: OWNER)
        saved = client.change(old.route, entry("q")).json()["conversation"]
        for statement in statements:
            with pytest.raises((sqlite3.Error, psycopg.Error), match="owner"):
                running.execute(statement)
            running.rollback()
    assert client.get(old.route).json() == {"conversation": saved, "context": old.context}
