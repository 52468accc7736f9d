"""PostgreSQL behind a relay that can go silent, as a failover or a firewall makes it."""

import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from urllib.parse import urlsplit

import psycopg
import pytest
from support.gateway import Client, events, refused, until, uvicorn_process
from support.http import TIMEOUT_SECONDS, Gate

QUICK = {"max_database_seconds": 1}
DOWN = 503, "SERVER_FAILED"


class Link:
    """A connection that has gone silent stays so, and stays open at both ends."""

    def __init__(self, url):
        self._port = urlsplit(url).port
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.url = url.replace(f":{self._port}/", f":{self._listener.getsockname()[1]}/")
        self.is_down, self.cut_at = False, None
        self._sockets, self._silent = [self._listener], set()
        threading.Thread(target=self._accept, daemon=True).start()

    def silence_open_connections(self):
        self._silent.update(self._sockets)

    def close(self):
        for each in self._sockets:
            with each, suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)

    def _accept(self):
        with suppress(OSError):
            while client := self._listener.accept()[0]:
                server = socket.create_connection(("127.0.0.1", self._port))
                self._sockets += [client, server]
                for ends in ((client, server), (server, client)):
                    threading.Thread(target=self._pump, args=ends, daemon=True).start()

    def _pump(self, source, target):
        with suppress(OSError):
            while data := source.recv(65536):
                if self.is_down or (self.cut_at and self.cut_at in data):
                    self._silent.update((source, target))
                if source not in self._silent:
                    target.sendall(data)


@pytest.fixture
def link(postgresql):
    yield (link := Link(postgresql))
    link.close()


def test_connections_that_went_silent_are_replaced_within_the_request(start, link):
    client = start(QUICK, database=link.url)
    with ThreadPoolExecutor(12) as threads:
        list(threads.map(client.create, "abcdefghijkl"))
        link.silence_open_connections()
        assert [len(each) for each in threads.map(lambda _: client.titles(), range(6))] == [12] * 6


def test_an_answer_that_ends_in_an_outage_arrives_and_gives_its_place_back(
    start, link, postgresql, model
):
    limits = QUICK | {"max_streams_per_user": 1, "max_daily_tokens_per_user": 8000}
    client, elsewhere = start(limits, database=link.url), start(limits, database=postgresql)
    model.will(["So far", gate := Gate()], "Fine")
    with client.asking() as lines:
        next(lines)
        link.is_down = True
        gate.open()
        assert "message-stop" in "".join(lines)
    assert refused(client.get("/conversations")) == DOWN
    assert refused(elsewhere.ask()) == (429, "RATE_LIMITED")
    link.is_down = False
    until(lambda: elsewhere.ask().is_success)
    assert model.requests[-1].json["max_tokens"] > 7800
    assert client.titles() == []


def test_a_transaction_that_was_cut_off_leaves_no_lock_behind(start, link, postgresql, model):
    client = start(QUICK, database=link.url)
    link.cut_at = b"INSERT INTO pywidget_streams"
    assert refused(client.ask()) == DOWN
    link.cut_at = None
    model.will("Fine")
    assert events(start(database=postgresql).ask())[-1]["type"] == "message-stop"


def test_a_lock_that_is_never_released_holds_no_request_for_good(start, postgresql):
    client = start(QUICK, database=postgresql)
    with psycopg.connect(postgresql) as blocker:
        blocker.execute("LOCK pywidget_conversations")
        assert refused(client.get("/conversations")) == DOWN
    assert client.titles() == []


def test_the_server_stops_when_told_to_in_an_outage(link, tmp_path):
    app = "from pywidget.gateway import create_app\napp = create_app(user=lambda request: 'a')"
    (tmp_path / "main.py").write_text(app)
    given = {"GATEWAY_DATABASE_URL": link.url, "MAX_DATABASE_SECONDS": "1"}
    with (
        uvicorn_process("main:app", tmp_path, **given) as server,
        Client(server.url) as client,
        ThreadPoolExecutor(40) as threads,
    ):
        assert client.titles() == []
        link.is_down = True
        answers = [threads.submit(client.get, "/conversations") for _ in range(40)]
        until(lambda: any(each.done() for each in answers))
        server.terminate()
        server.wait(TIMEOUT_SECONDS)
        assert {refused(each.result()) for each in answers} == {DOWN}
