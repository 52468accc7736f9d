"""The HTTP transport that the terminal and the gateway share."""

import socket
from contextlib import aclosing, asynccontextmanager

import pytest
from support.http import Drop, Response, json_response, serving

from pywidget.errors import AgentError
from pywidget.hosts.cpython.transport import HttpTransport
from pywidget.protocol.http import HttpRequest
from pywidget.protocol.wire import Endpoint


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


@asynccontextmanager
async def endpoint_of(app):
    with serving(app) as url:
        async with aclosing(HttpTransport()) as transport:
            yield Endpoint(url, transport)


async def test_bytes_are_uploaded_and_downloaded_as_they_are_up_to_a_limit():
    data, seen = b"\xef\xbb\xbf" + bytes(range(256)) * 1000, []
    async with endpoint_of(lambda request: seen.append(request) or Response(200, data)) as endpoint:
        await endpoint.upload("/records/a", data)
        assert await endpoint.download("/records/a", len(data)) == data
        with pytest.raises(AgentError, match=f"more than {len(data) - 1} bytes"):
            await endpoint.download("/records/a", len(data) - 1)
    put = seen[0].method, seen[0].headers["content-type"], seen[0].body
    assert put == ("PUT", "application/octet-stream", data)


def broken_off():
    yield b"half"
    raise Drop


@pytest.mark.parametrize(
    ("respond", "code"),
    [
        (lambda: Response(404), "CONVERSATION_NOT_FOUND"),
        (lambda: Response(409), "CONVERSATION_CONFLICT"),
        (lambda: Response(500, b"\xff"), "CONVERSATION_FAILED"),
        (lambda: json_response({"error": {"code": "OURS", "message": "No."}}, 507), "OURS"),
        (lambda: Response(200, broken_off()), "NETWORK_ERROR"),
    ],
)
async def test_a_failed_download_has_the_code_that_a_conversation_would(respond, code):
    async with endpoint_of(lambda _: respond()) as endpoint:
        with pytest.raises(AgentError) as failure:
            await endpoint.download("/records/a", 100)
    assert failure.value.code == code


async def test_a_server_says_with_its_conversations_whether_it_keeps_records():
    responses = [Response(500), Response(200, b"{}", {"X-Agent-Record": "1"}), json_response({})]
    async with endpoint_of(lambda _: responses.pop(0)) as endpoint:
        with pytest.raises(AgentError):
            await endpoint.json("GET", "/conversations")
        assert endpoint.keeps_records is None
        await endpoint.json("GET", "/conversations")
        assert endpoint.keeps_records is True
        await endpoint.json("POST", "/conversations", {})
        assert endpoint.keeps_records is False
