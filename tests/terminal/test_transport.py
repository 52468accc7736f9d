"""The HTTP transport that the terminal and the gateway share."""

import socket
from contextlib import aclosing

import pytest
from support.http import Response, serving

from pywidget.errors import AgentError
from pywidget.hosts.cpython.transport import HttpTransport
from pywidget.protocol.http import HttpRequest


async def get(url, **headers):
    async with (
        aclosing(HttpTransport()) as transport,
        transport.send(HttpRequest("GET", url, headers)) as response,
    ):
        return response, await response.text(1000)


async def test_a_character_survives_being_split_between_chunks():
    body = [bytes([byte]) for byte in "你好".encode()]
    with serving(lambda request: Response(200, body, {"Retry-After": "3"})) as url:
        response, text = await get(url)
    assert (text, response.headers["retry-after"]) == ("你好", "3")


async def test_a_byte_order_mark_does_not_hide_the_first_event():
    with serving(lambda request: Response(200, b"\xef\xbb\xbfdata: a")) as url:
        assert (await get(url))[1] == "data: a"


async def test_a_redirect_is_not_followed():
    with serving(lambda request: Response(307, b"", {"Location": "/elsewhere"})) as url:
        response, _ = await get(url)
    assert response.status == 307


async def test_a_refused_connection_is_a_network_error():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with pytest.raises(AgentError) as failure:
            await get(f"http://127.0.0.1:{unused.getsockname()[1]}")
    assert failure.value.connection_failed


async def test_a_header_that_cannot_be_sent_is_not_quoted():
    with serving(lambda request: Response()) as url, pytest.raises(AgentError) as failure:
        await get(url, Authorization="Bearer hush\n")
    assert failure.value.message == "A request header is not valid HTTP."
