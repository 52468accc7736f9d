"""Two processes on one PostgreSQL, and a gateway behind nginx."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import httpx2
import psycopg
import pytest
from support.debian import nginx
from support.gateway import Client, context, until, uvicorn_process
from support.http import TIMEOUT_SECONDS, Gate

APP = """
from pywidget.gateway import create_app

app = create_app(user=lambda request: request.headers.get("x-user"))
"""
WAITING = "SELECT count(*) FROM pg_stat_activity WHERE wait_event_type = 'Lock'"


@pytest.fixture
def pair(postgresql, model, tmp_path):
    """Both start at once, on an empty database."""
    (tmp_path / "main.py").write_text(APP)
    given = {"GATEWAY_DATABASE_URL": postgresql, "BASE_URL": model.url, "MODEL": "small"}
    with (
        uvicorn_process("main:app", tmp_path, **given) as first,
        uvicorn_process("main:app", tmp_path, **given) as second,
        Client(first.url, "a") as one,
        Client(second.url, "a") as two,
    ):
        one.process = first
        assert one.titles() == two.titles() == []
        yield one, two


def race(count, work):
    barrier = Barrier(count, timeout=TIMEOUT_SECONDS)
    with ThreadPoolExecutor(count) as threads:
        return list(threads.map(lambda n: (barrier.wait(), work(n))[1], range(count)))


def test_of_fifty_racing_saves_exactly_one_wins(pair):
    route = pair[0].create()
    saves = [{"revision": 0, "title": str(n), "context": context(str(n))} for n in range(50)]
    statuses = race(50, lambda n: pair[n % 2].put(route, json=saves[n]).status_code)
    assert Counter(statuses) == {200: 1, 409: 49}
    stored, winner = pair[1].get(route).json(), saves[statuses.index(200)]
    assert stored["context"] == winner["context"]
    assert (stored["conversation"]["title"], stored["conversation"]["revision"]) == (
        winner["title"],
        1,
    )


def test_racing_streams_do_not_pass_a_cap_together(pair, model):
    gate, statuses = Gate(), []
    model.will(*[[gate, "Fine"]] * 20)

    def ask(n):
        statuses.append(pair[n % 2].ask().status_code)
        if len(statuses) == 12:
            gate.open()

    race(20, ask)
    assert Counter(statuses) == {200: 8, 429: 12}


def test_killing_a_process_in_mid_save_leaves_each_conversation_whole(pair, postgresql):
    doomed, survivor = pair
    old = {"revision": 0, "title": "Old", "context": context(*["Old " * 1000] * 50)}
    new = {"revision": 1, "title": "New", "context": context(*["New " * 1000] * 50)}
    routes = [doomed.create() for _ in range(5)]
    for route in routes:
        doomed.put(route, json=old)
    before = [survivor.get(route).json() for route in routes]
    with (
        ThreadPoolExecutor(len(routes)) as threads,
        psycopg.connect(postgresql, autocommit=True) as watcher,
        psycopg.connect(postgresql) as blocker,
    ):
        # Each save gets as far as the database, and stays there until its process is dead.
        blocker.execute("SELECT 1 FROM pywidget_conversations FOR UPDATE")
        saves = [threads.submit(doomed.put, route, json=new) for route in routes]
        until(lambda: watcher.execute(WAITING).fetchone() == (len(routes),))
        doomed.process.kill()
        assert all(isinstance(save.exception(), httpx2.TransportError) for save in saves)
    assert [survivor.get(route).json() for route in routes] == before
    assert [survivor.put(route, json=new).status_code for route in routes] == [200] * 5


def test_behind_nginx_words_come_at_once_and_heartbeats_outlast_its_timeout(start, model):
    gateway = start({"heartbeat_seconds": 1})
    model.will(["First", gate := Gate(), "Last"])
    settings = f"""location /ai/ {{
        proxy_pass {gateway.url}/;
        proxy_read_timeout 2s;
        gzip on;
        gzip_types *;
    }}"""
    with nginx(settings) as url, Client(f"{url}/ai", "a") as client, client.asking() as lines:
        assert any("First" in line for line in lines)
        heartbeats = (line for line in lines if line.startswith(":"))
        for _ in range(3):
            next(heartbeats)
        gate.open()
        rest = "".join(lines)
    assert "Last" in rest
    assert "message-stop" in rest
