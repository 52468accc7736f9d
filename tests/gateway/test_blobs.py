"""The tables, images and files that a conversation keeps."""

import random
import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from hashlib import sha256
from urllib.parse import urlsplit

import pytest
import sqlalchemy
from support.gateway import Client, context, entry, record_of, refused, until, uvicorn_process

from benchmarks.gateway_bodies import peak_bytes
from pywidget.limits import MAX_BLOB_BYTES

MB = 2**20
FULL, MISSING = (429, "QUOTA_EXCEEDED"), (404, "CONVERSATION_NOT_FOUND")
APP = "from pywidget.gateway import create_app\napp = create_app(user=lambda request: 'a')"


@pytest.fixture
def url(database, tmp_path):
    return database or f"sqlite:///{tmp_path}/gateway.db"


@pytest.fixture
def client(start, url):
    return start(database=url)


@pytest.fixture
def sql(url):
    engine = sqlalchemy.create_engine(url.replace("postgresql:", "postgresql+psycopg:"))

    def sql(statement):
        with engine.begin() as connection:
            result = connection.exec_driver_sql(statement)
            return result.scalar() if result.returns_rows else None

    yield sql
    engine.dispose()


def rows(sql):
    return [sql(f"SELECT count(*) FROM pywidget_{name}") for name in ("entries", "blobs", "chunks")]


@contextmanager
def half_sent(url, route, sql):
    """An upload of 2 MB, of which one has been stored."""
    with socket.create_connection(("127.0.0.1", urlsplit(url).port)) as connection:
        head = f"PUT {record_of(route)}/blobs/b HTTP/1.1\r\nHost: a\r\nX-User: a\r\n"
        head += f"Content-Type: application/octet-stream\r\nContent-Length: {2 * MB}\r\n\r\n"
        connection.sendall(head.encode() + bytes(MB))
        until(lambda: rows(sql)[2] == 2)
        yield connection


def test_a_blob_comes_back_as_a_download_and_is_stored_once(client, sql):
    route = client.create()
    contents = {"a": b"<script>", "empty": b"", "a%2Fblobs%2F%00 😀": random.randbytes(MB + 1)}
    for name, content in contents.items():
        with ThreadPoolExecutor(3) as threads:
            sent = threads.map(client.put_blob, [route] * 3, [name] * 3, [content] * 3)
        assert [each.status_code for each in sent] == [204] * 3
        assert client.put_blob(route, name, b"Other").status_code == 204
        assert (response := client.get_blob(route, name)).content == content
        assert response.headers["Content-Type"] == "application/octet-stream"
        assert response.headers["Content-Disposition"] == "attachment"
        assert response.headers["X-Content-Type-Options"] == "nosniff"
    assert rows(sql) == [0, 3, 4]
    assert client.put(f"{record_of(route)}/blobs/b", json={}).status_code == 415


def test_a_blob_belongs_to_one_conversation_of_one_user(client):
    client.put_blob(mine := client.create(), "b", b"Mine")
    other = client.as_user("b")
    for route in (mine, "/conversations/%00"):
        assert refused(other.get_blob(route, "b")) == MISSING
        assert refused(other.put_blob(route, "b", b"x")) == MISSING
    assert refused(client.get_blob(client.create(), "b")) == MISSING
    assert refused(client.get_blob(mine, "c")) == MISSING


def test_deleting_takes_entries_and_blobs_with_it(client, sql):
    other = client.as_user("b")
    routes = [each.create() for each in (client, client, other)]
    for each, route in zip((client, client, other), routes, strict=True):
        each.change(route, entry("q"))
        each.put_blob(route, "b", b"x")
    client.create()
    other.delete(routes[0])
    assert rows(sql) == [3, 3, 3]
    client.delete(routes[0])
    assert rows(sql) == [2, 2, 2]
    assert client.gateway.delete_conversations("a") == 2
    assert (rows(sql), other.get_blob(routes[2], "b").content) == ([1, 1, 1], b"x")


def test_blobs_count_in_the_users_bytes_and_never_keep_text_out(start, url, sql):
    client = start({"max_stored_bytes_per_user": 10_000}, database=url)
    first, second = client.create(), client.create()
    client.change(first, entry("q", text="A" * 3000))
    assert client.put_blob(first, "a", bytes(6000)).status_code == 204
    for content in (bytes(1000), iter([bytes(1000)])):
        assert refused(response := client.put_blob(second, "b", content)) == FULL
        assert "10000 bytes of your conversations" in response.text
    assert client.change(first, entry("more", text="A" * 3000)).is_success
    assert client.put(second, json={"revision": 0, "context": context("A" * 3000)}).is_success
    client.delete(first)
    assert client.put_blob(second, "b", iter([bytes(1000)])).status_code == 204
    assert sql("SELECT sum(size) FROM pywidget_blobs") == 1000


def test_an_upload_that_breaks_off_leaves_nothing(client, sql):
    with half_sent(client.url, route := client.create(), sql):
        assert refused(client.get_blob(route, "b")) == MISSING
    until(lambda: rows(sql) == [0, 0, 0])
    with half_sent(client.url, route, sql) as connection:
        client.delete(route)
        connection.sendall(bytes(MB))
        assert b" 404 " in connection.recv(100)
    assert rows(sql) == [0, 0, 0]


def test_the_upload_of_a_process_that_was_killed_expires(client, url, sql, tmp_path):
    (tmp_path / "main.py").write_text(APP)
    with (
        uvicorn_process("main:app", tmp_path, GATEWAY_DATABASE_URL=url) as server,
        half_sent(server.url, route := client.create(), sql),
    ):
        server.kill()
        server.wait()
    assert refused(client.get_blob(route, "b")) == MISSING
    assert client.put_blob(route, "b", b"Again").status_code == 204
    assert client.get_blob(route, "b").content == b"Again"
    sql("UPDATE pywidget_blobs SET expires_at = '2020-01-01' WHERE expires_at IS NOT NULL")
    client.put_blob(route, "c", b"")
    assert rows(sql) == [0, 2, 1]


@pytest.mark.skipif(sys.platform != "linux", reason="It reads the peak of memory from /proc.")
def test_the_largest_blob_is_never_whole_in_memory_and_fills_its_conversation(url, tmp_path):
    (tmp_path / "main.py").write_text(APP)
    with (
        uvicorn_process("main:app", tmp_path, GATEWAY_DATABASE_URL=url) as server,
        Client(server.url) as client,
    ):
        route, content = client.create(), random.randbytes(MAX_BLOB_BYTES)
        before = peak_bytes(server.pid)
        assert client.put_blob(route, "large", content).status_code == 204
        assert sha256(client.get_blob(route, "large").content).digest() == sha256(content).digest()
        assert peak_bytes(server.pid) - before < 30 * MB
        assert refused(response := client.put_blob(route, "more", b"x")) == FULL
        assert "at most 100 MB" in response.text
        assert client.change(route, entry("q")).is_success
        assert client.put_blob(client.create(), "more", b"x").status_code == 204
