"""Large and slow bodies, which must take neither the process's memory nor other users' turn."""

import socket
import sys
from contextlib import ExitStack
from urllib.parse import urlsplit

import pytest
from support.gateway import context, refused, until
from support.http import TIMEOUT_SECONDS
from support.widget import message

from benchmarks.gateway_bodies import capped_gateway, flood

MB = 2**20
LIMITS = {"max_body_bytes": 20 * MB, "max_buffered_bytes": 50 * MB}


@pytest.fixture
def begin():
    """Sends the head of a request, and gives the connection, from which nothing is read."""
    with ExitStack() as stack:

        def begin(client, user, line, size=0):
            address = "127.0.0.1", urlsplit(client.url).port
            connection = stack.enter_context(socket.create_connection(address, TIMEOUT_SECONDS))
            head = f"{line} HTTP/1.1\r\nHost: a\r\nX-User: {user}\r\nContent-Length: {size}\r\n"
            connection.sendall(f"{head}Expect: 100-continue\r\n\r\n".encode())
            return connection

        yield begin


def status(connection):
    """It is 100 once the gateway begins to read the body."""
    return int(connection.recv(1000).split()[1])


def save(client, megabytes):
    body = {"revision": 0, "context": context("A" * megabytes * MB)}
    return client.put(client.create(), json=body)


def test_a_body_with_no_room_is_refused_unread_and_others_are_served(start, begin, model):
    client = start(LIMITS)
    large = [begin(client, user, "POST /model/stream", 20 * MB) for user in "bb"]
    assert list(map(status, large)) == [100, 100]
    assert status(begin(client, "b", "POST /model/stream", MB)) == 429
    assert save(client, 9).is_success
    assert status(begin(client, "c", "POST /model/stream", 10 * MB)) == 100
    assert refused(save(client, 1)) == (429, "RATE_LIMITED")
    model.will("Fine")
    assert client.ask().is_success
    large[0].close()
    until(lambda: save(client, 1).is_success)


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


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux applies the cap.")
def test_twenty_of_the_largest_bodies_at_once_are_served_or_refused_within_a_gigabyte():
    with capped_gateway() as gateway:
        for kind in ("ask with an image", "save with an emoji", "mixed"):
            result = flood(*gateway, kind, 20)
            assert result.is_sound, (kind, result)
            assert result.statuses.keys() != {429}
