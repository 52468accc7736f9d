"""Tables of version 1, in SQLite and in PostgreSQL, become today's."""

import signal
import sqlite3
import subprocess
import sys
from contextlib import ExitStack, closing
from datetime import UTC, datetime

import psycopg
import pytest
from support.gateway import Client, context, refused, uvicorn_process, variables
from support.stored import STORED, read_json

RECORDED = STORED / "gateway-1"
OWNER = "用户-17"
APP = f"from pywidget.gateway import create_app\napp = create_app(user=lambda request: {OWNER!r})"
DIES = """
import os, signal, sqlalchemy, sys

@sqlalchemy.event.listens_for(sqlalchemy.Engine, "after_cursor_execute")
def die(connection, cursor, statement, *rest):
    if statement.lstrip().startswith(sys.argv[1]):
        os.kill(os.getpid(), signal.SIGKILL)
"""


class Old:
    """The recording, as if it had been made today, when its user had spent 200 tokens."""

    def __init__(self, url, folder):
        self.url = url or f"sqlite:///{folder}/old.db"
        self._connect = lambda: psycopg.connect(url) if url else sqlite3.connect(folder / "old.db")
        script = (RECORDED / "sqlite.sql").read_text(encoding="utf-8")
        with closing(self._connect()) as connection:
            if url:
                connection.autocommit = True
                connection.execute(script.replace("DATETIME", "TIMESTAMP"))
            else:
                connection.executescript(script)
        self.run(f"UPDATE pywidget_usage SET day = '{datetime.now(UTC).date()}'")
        self.run("INSERT INTO pywidget_usage VALUES ('2020-01-01', '*', 900)")

    def run(self, statement):
        with closing(self._connect()) as connection:
            cursor = connection.execute(statement)
            rows = cursor.description and cursor.fetchall()
            connection.commit()
            return rows

    def rows(self):
        tables = ("installation", "conversations", "usage")
        return [self.run(f"SELECT * FROM pywidget_{name}") for name in tables]


@pytest.fixture
def old(database, tmp_path):
    return Old(database, tmp_path)


def assert_it_is_whole(client):
    shown = read_json(RECORDED / "shown.json")
    conversation = shown.pop("conversation")
    opened = client.get(f"/conversations/{conversation['conversationId']}").json()
    assert opened == {"conversation": conversation, "context": shown}


@pytest.mark.parametrize("limit", ["max_daily_tokens_per_user", "max_daily_tokens"])
def test_what_was_used_today_and_what_is_stored_still_count(start, old, model, limit):
    limits = {limit: 1000, "max_stored_bytes_per_user": 1000}
    client = start(limits, database=old.url, user=lambda request: OWNER)
    assert_it_is_whole(client)
    model.will("Fine")
    client.ask()
    assert model.requests[0].json["max_tokens"] == pytest.approx(1000 - 200 - 60, abs=15)
    saved = client.put(client.create(), json={"revision": 0, "context": context("Hi")})
    assert refused(saved) == (429, "QUOTA_EXCEEDED")


def test_an_owner_whose_id_is_now_held_in_another_form_keeps_everything(start, old):
    old.run("UPDATE pywidget_conversations SET owner = 'a\tb'")
    assert_it_is_whole(start(database=old.url, user=lambda request: "a\tb"))


def test_gateways_that_start_at_once_all_come_up(old, tmp_path):
    (tmp_path / "main.py").write_text(APP)
    with ExitStack() as stack:
        starting = (
            uvicorn_process("main:app", tmp_path, GATEWAY_DATABASE_URL=old.url) for _ in "ab"
        )
        for server in [stack.enter_context(each) for each in starting]:
            assert_it_is_whole(stack.enter_context(Client(server.url)))


def test_an_interrupted_migration_changes_nothing(start, old, tmp_path):
    before, given = old.rows(), variables(GATEWAY_DATABASE_URL=old.url)
    for statement in ("ALTER TABLE", "UPDATE pywidget_installation"):
        command = [sys.executable, "-c", DIES + APP, statement]
        ended = subprocess.run(command, cwd=tmp_path, env=given, check=False)
        assert (ended.returncode, old.rows()) == (-signal.SIGKILL, before)
    assert_it_is_whole(start(database=old.url, user=lambda request: OWNER))
