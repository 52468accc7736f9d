"""Large and slow bodies, which must take neither the process's memory nor other users' turn."""

import json
import select
import socket
import sys
import time
from contextlib import ExitStack, contextmanager

import pytest
from support.gateway import Client, context, question, refused, until, uvicorn_process
from support.http import TIMEOUT_SECONDS, Gate, Response
from support.widget import message

from benchmarks.gateway_bodies import capped_gateway, flood
from pywidget.gateway.budget import SLOW_AFTER_SECONDS

MB = 2**20
LIMITS = {"max_body_bytes": 20 * MB, "max_buffered_bytes": 50 * MB}
JSON = {"Content-Type": "application/json"}
ORIGIN = "https://docs.test"
PUBLIC = {"public": True, "origins": [ORIGIN], "instructions": "Be kind."}
IMAGE = {"type": "base64", "mediaType": "image/png", "data": "A" * (MB * 4 // 3)}
FOUR_IMAGES = message("user", *[{"type": "image", "source": IMAGE}] * 4)
# Without the garbage collector, since a busy gateway cannot wait for it.
MEASURED_APP = """
import gc, tracemalloc
from starlette.responses import JSONResponse
from starlette.routing import Mount, Route, Router
from pywidget.gateway import create_app

def memory(request):
    return JSONResponse(tracemalloc.get_traced_memory()[0])

gateway = create_app(user=lambda request: "a")
app = Router([Route("/memory", memory, methods=["PUT"]), Mount("", gateway)])
gc.disable()
tracemalloc.start()
"""


@pytest.fixture
def begin():
    """Sends the head of a request, and gives the connection, from which nothing is read."""
    with ExitStack() as stack:

        def begin(client, user, line, size=0):
            address = "127.0.0.1", client.base_url.port
            connection = stack.enter_context(socket.create_connection(address, TIMEOUT_SECONDS))
            head = f"{line} HTTP/1.1\r\nHost: a\r\nX-User: {user}\r\nContent-Length: {size}\r\n"
            # In public mode, the user is the address that a proxy reports.
            head += f"X-Forwarded-For: {user}\r\nSec-Fetch-Site: same-origin\r\n"
            connection.sendall(f"{head}Expect: 100-continue\r\n\r\n".encode())
            return connection

        yield begin


def status(connection):
    """It is 100 once the gateway begins to read the body."""
    return int(connection.recv(1000).split()[1])


def save(client, megabytes):
    body = {"revision": 0, "context": context("A" * megabytes * MB)}
    return client.put(client.create(), json=body)


def holding(begin, client, user, size):
    """A request that has sent all but its last byte."""
    connection = begin(client, user, "POST /model/stream", size)
    assert status(connection) == 100
    connection.sendall(b" " * (size - 1))
    return connection


def is_full(begin, client, user, since):
    """Whether what was sent has arrived. Once it counts as slow, a request can no longer tell."""
    is_refused = status(begin(client, user, "POST /model/stream", MB)) == 429
    return is_refused or time.monotonic() > since + SLOW_AFTER_SECONDS


def test_one_user_can_hold_only_a_share_and_is_then_refused_unread(start, begin):
    client = start(LIMITS | {"max_stall_seconds": 600})
    large = [holding(begin, client, "a", 20 * MB) for _ in range(2)]
    until(lambda: status(begin(client, "a", "POST /model/stream", MB)) == 429)
    assert refused(save(client, 1)) == (429, "RATE_LIMITED")
    assert client.get("/conversations").is_success
    assert save(client.as_user("b"), 9).is_success
    large[0].close()
    until(lambda: save(client, 1).is_success)


def test_hundreds_of_addresses_that_only_state_a_size_keep_no_image_out(start, begin, model):
    page = start(**PUBLIC).as_user(None, Origin=ORIGIN)
    for n in range(200):
        assert status(begin(page, f"192.0.2.{n}", "POST /model/stream", 6 * MB)) == 100
    model.will("Fine")
    assert page.ask(FOUR_IMAGES).is_success


def test_bodies_that_fill_the_budget_and_never_end_give_way_oldest_first(start, begin, model):
    page = start({"max_stall_seconds": 600}, **PUBLIC).as_user(None, Origin=ORIGIN)
    began, count = time.monotonic(), 22
    slow = [holding(begin, page, f"192.0.2.{n}", 128 * MB // count) for n in range(count)]
    until(lambda: is_full(begin, page, "192.0.2.99", began))
    model.will("Without an image", "With four")
    assert page.ask().is_success
    # Stating the size first spares sending the images again and again.
    until(lambda: status(begin(page, "192.0.2.98", "POST /model/stream", 5 * MB)) == 100)
    assert page.ask(FOUR_IMAGES).is_success
    assert select.select(slow, [], [], 0)[0] == slow[:1]
    assert status(slow[0]) == 408


def test_a_body_that_only_trickles_is_given_up(start, begin):
    client = start(LIMITS | {"max_stall_seconds": 1})
    slow = begin(client, "a", "POST /model/stream", 20 * MB)
    assert status(slow) == 100
    slow.setblocking(False)

    def trickle():
        try:
            return status(slow)
        except BlockingIOError:
            slow.send(b" ")

    assert until(trickle) == 408


def test_conversations_that_are_opened_and_not_read_share_the_budget_for_a_time(start, begin):
    client = start(LIMITS | {"max_stall_seconds": 2})
    route = f"/conversations/{save(client, 12).json()['conversation']['conversationId']}"
    assert [status(begin(client, "a", f"GET {route}")) for _ in range(3)] == [200, 200, 429]
    until(lambda: client.get(route).is_success)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ({"mediaType": "image/png", "data": "A😀"}, 400),
        ({"mediaType": "image/png", "data": "A\x7f"}, 400),
        ({"mediaType": "A" * 30_000, "data": "A"}, 429),
    ],
)
def test_an_image_is_no_way_to_send_text_uncounted(start, source, expected):
    image = {"type": "image", "source": {"type": "base64"} | source}
    client = start({"max_daily_tokens_per_user": 8000})
    assert client.ask(message("user", image)).status_code == expected


@pytest.mark.parametrize("escaped", [False, True])
def test_a_text_that_would_take_too_much_memory_to_parse_is_refused(client, escaped):
    def put(*texts):
        body = json.dumps({"revision": 0, "context": context(*texts)}, ensure_ascii=escaped)
        return client.put(client.create(), content=body, headers=JSON)

    assert refused(put('"' + "A" * 16_000_000 + "😀")) == (413, "REQUEST_TOO_LARGE")
    assert put("A" * 16_000_001, "😀").is_success


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux applies the cap.")
def test_twenty_of_the_largest_bodies_at_once_are_served_or_refused_within_a_gigabyte():
    with capped_gateway() as gateway:
        for kind in ("ask with an image", "save with an emoji", "mixed"):
            result = flood(*gateway, kind, 20)
            assert result.is_sound, (kind, result)
            assert result.statuses.keys() != {429}


def test_questions_that_are_being_answered_keep_no_image_out(start, model):
    page = start({"max_buffered_bytes": 16 * MB}, **PUBLIC)
    with ExitStack() as stack:
        for n in range(6):
            visitor = page.as_user(None, Origin=ORIGIN, **{"X-Forwarded-For": f"192.0.2.{n}"})
            model.will(["Looking", gate := Gate()])
            stack.callback(gate.open)
            stack.enter_context(being_answered(visitor, question(FOUR_IMAGES)))


@contextmanager
def being_answered(client, body):
    with client.stream("POST", "/model/stream", json=body) as response:
        assert response.status_code == 200
        lines = response.iter_lines()
        assert any("block-delta" in line for line in lines)
        yield lines


@pytest.mark.parametrize(
    "first_replies", [[], [Response(503, b"", {"Retry-After": "0"})]], ids=["at once", "retry"]
)
def test_a_question_leaves_the_memory_once_its_answer_begins(model, tmp_path, first_replies):
    (tmp_path / "main.py").write_text(MEASURED_APP)
    given = {"BASE_URL": model.url, "MODEL": "small"}
    with uvicorn_process("main:app", tmp_path, **given) as server, Client(server.url) as client:
        model.will("This loads what a first call needs", *first_replies)
        model.will(["Looking", gate := Gate(), " at it"])
        client.ask()
        before = client.put("/memory").json()
        with being_answered(client, question(FOUR_IMAGES, message("user", "A " * MB))) as lines:
            assert client.put("/memory").json() - before < MB / 2
            gate.open()
            assert any("message-stop" in line for line in lines)
    assert model.requests[-1].body.count(IMAGE["data"].encode()) == 4


def test_what_an_answer_still_needs_of_its_question_stays_in_the_budget(start, model):
    client = start({"max_buffered_bytes": 10 * MB})
    body = question() | {"traceId": "A" * 5 * MB}
    model.will(["Looking", gate := Gate()])
    with being_answered(client, body):
        assert refused(client.post("/model/stream", json=body)) == (429, "RATE_LIMITED")
        gate.open()
