"""Stored conversations, in SQLite and in PostgreSQL."""

import json
import sqlite3
from contextlib import closing

import pytest
from support.gateway import context, refused
from support.widget import message

from pywidget.errors import ConfigError

AWKWARD = "a\0b '; DROP TABLE x; -- 中文 😀"


@pytest.fixture
def client(start, database):
    return start(database=database)


def test_what_was_saved_comes_back_from_another_gateway(client, start, database):
    route = client.create("First")
    assert client.get(route).json()["context"] == context()
    memory = message("system", "Notes") | {"id": "memory-1"}
    saved = {
        "messages": [memory, message("user", AWKWARD)],
        "modelState": {"format": "f", "data": 1},
    }
    client.put(route, json={"revision": 0, "title": AWKWARD, "context": context("Old")})
    conversation = client.put(route, json={"revision": 1, "context": saved}).json()["conversation"]
    assert (conversation["title"], conversation["revision"]) == (AWKWARD, 2)
    loaded = start(database=database).get(route).json()
    assert loaded == {"conversation": conversation, "context": saved}


def test_a_stale_or_malformed_save_changes_nothing(client):
    route, kept = client.create(), context("Kept")
    client.put(route, json={"revision": 0, "context": kept})
    stale = client.put(route, json={"revision": 0, "context": context("Lost")})
    assert refused(stale) == (409, "CONVERSATION_CONFLICT")
    assert stale.json()["error"]["currentRevision"] == 1
    for fault in ({"revision": 10**30}, {"revision": True}, {"title": "😀" * 129}):
        assert (
            client.put(route, json={"revision": 1, "context": context()} | fault).status_code == 400
        )
    assert client.get(route).json()["context"] == kept


def test_another_users_conversation_is_like_one_that_does_not_exist(client):
    other = client.as_user("b")
    for route in (client.create("Mine"), "/conversations/%00", "/conversations/a%2Fb"):
        save = other.put(route, json={"revision": 0, "context": context()})
        assert refused(other.get(route)) == refused(save) == (404, "CONVERSATION_NOT_FOUND")
        assert other.delete(route).status_code == 204
    assert (client.titles(), other.titles()) == (["Mine"], [])


def test_the_list_has_the_most_recently_saved_first(start, database):
    client = start({"max_listed_conversations": 2}, database=database)
    first, _, third = map(client.create, "123")
    client.put(first, json={"revision": 0, "context": context()})
    assert client.titles() == ["1", "3"]
    client.delete(third)
    assert client.titles() == ["1", "2"]


def test_a_user_at_the_limit_keeps_every_conversation_and_can_make_room(start, database):
    client = start({"max_conversations_per_user": 2}, database=database)
    first, _ = map(client.create, "12")
    third = client.post("/conversations", json={"title": "3"})
    assert refused(third) == (429, "QUOTA_EXCEEDED")
    assert "at most 2 of your conversations" in third.json()["error"]["message"]
    assert client.put(first, json={"revision": 0, "context": context()}).is_success
    assert client.as_user("b").post("/conversations", json={}).is_success
    client.delete(first)
    client.create("3")
    assert client.titles() == ["3", "2"]


@pytest.mark.parametrize("text", ["\x7f" * 3000, "я" * 1500, "😀" * 750])
def test_a_conversation_is_stored_at_its_size_up_to_the_users_limit(start, database, text):
    client = start({"max_stored_bytes_per_user": 5000}, database=database)
    first, second, save = client.create(), client.create(), {"context": context(text)}
    assert client.put(first, json=save | {"revision": 0}).is_success
    assert len(client.get(first).content) < 3500
    assert client.put(first, json=save | {"revision": 1}).is_success
    assert refused(client.put(second, json=save | {"revision": 0})) == (429, "QUOTA_EXCEEDED")
    other = client.as_user("b")
    assert other.put(other.create(), json=save | {"revision": 0}).is_success
    client.delete(first)
    assert client.put(second, json=save | {"revision": 0}).is_success
    assert client.get(second).json()["context"] == save["context"]

    stricter = start({"max_stored_bytes_per_user": 10}, database=database)
    assert stricter.put(second, json={"revision": 1, "context": context("Less")}).is_success


def test_a_large_conversation_comes_back_whole_and_the_next_request_is_served(client):
    route, large = client.create("Large"), context("Pump 泵 😀 " * 300_000)
    assert client.put(route, json={"revision": 0, "context": large}).is_success
    assert client.get(route).json()["context"] == large
    assert client.titles() == ["Large"]


def test_the_context_that_is_stored_is_the_one_that_was_checked(client):
    kept = context('}, "context": {')
    body = (
        f' {{"context": 1, "title": "\\"context\\": {{",\n"con\\u0074ext" : {json.dumps(kept)} ,'
        '"revision":0 } '
    )
    client.put(route := client.create(), content=body, headers={"Content-Type": "application/json"})
    assert client.get(route).json()["context"] == kept


def test_any_text_can_be_a_users_id(start, database):
    long = "".join(chr(0x4E00 + n * 7919 % 20_000) for n in range(3000))
    ids = ["a", "a\0", "a\0b", "a\\x00", "\ud83d", "\ud83e", "\ud83d\ude00", "😀", long]
    gateway = start(database=database, user=lambda request: ids[int(request.headers["x-user"])])
    clients = [gateway.as_user(str(n)) for n in range(len(ids))]
    for n, client in enumerate(clients):
        assert client.put(
            client.create(str(n)), json={"revision": 0, "context": context()}
        ).is_success
    assert [client.titles() for client in clients] == [[str(n)] for n in range(len(ids))]
    assert [gateway.gateway.delete_conversations(each) for each in ids] == [1] * len(ids)


def test_the_host_can_delete_one_users_conversations(client):
    other = client.as_user("b")
    for each in (client, client, other):
        each.create("Hi")
    assert client.gateway.delete_conversations("a") == 2
    assert (client.titles(), other.titles()) == ([], ["Hi"])


def test_a_database_of_a_later_version_is_refused(start, tmp_path):
    start()
    with closing(sqlite3.connect(tmp_path / ".pywidget/gateway.db")) as connection, connection:
        connection.execute("UPDATE pywidget_installation SET schema_version = 99")
    with pytest.raises(ConfigError, match="schema version 99"):
        start()
