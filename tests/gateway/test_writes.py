"""A server tool that writes runs once for one call, whatever becomes of the request."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing, asynccontextmanager
from datetime import timedelta

import pytest
from playwright.sync_api import expect
from starlette.responses import HTMLResponse
from starlette.routing import Mount, Route, Router
from support.debian import free_port, nginx
from support.gateway import refused, serving_asgi, until, uvicorn_process
from support.hosting import ELEMENT, SCRIPT
from support.http import Gate
from support.model import Call
from support.widget import Widget

from pywidget import AgentError, tool
from pywidget.gateway import call_records
from pywidget.hosts.cpython.transport import HttpTransport
from pywidget.protocol.wire import Endpoint, HttpTools
from pywidget.tools import ToolCallContext

UNKNOWN = 502, "TOOL_OUTCOME_UNKNOWN"
CALL = {
    "name": "local.refund",
    "arguments": {"order": 7, "note": ""},
    "traceId": "t",
    "conversationId": "c",
    "toolCallId": "call_0",
}
APP = '''
import threading
from pathlib import Path
from pywidget import tool
from pywidget.gateway import create_app

@tool
def refund() -> str:
    """Refund."""
    with open("ledger", "a") as ledger:
        ledger.write("refund")
    while not Path("finish").exists():
        threading.Event().wait(0.02)
    return "Refunded."

app = create_app(user=lambda request: "a", tools=[refund])
'''


@pytest.fixture
def refund():
    @tool
    def refund(order: int, note: str = "") -> str:
        """Refund an order."""
        refund.orders.append(order)
        if order == 0:
            raise ConnectionError
        if refund.gate:
            refund.gate.hold()
        return f"Refund {len(refund.orders)}{note}"

    refund.orders, refund.gate = [], None
    return refund


def call(client, route="call", **changes):
    return client.post(f"/tools/{route}", json=CALL | changes)


def test_a_repeated_request_gets_the_first_ones_answer_from_any_gateway(start, database, refund):
    one, two = (start(tools=[refund], database=database) for _ in range(2))
    assert refused(call(two, "result")) == UNKNOWN
    refund.gate = Gate()
    with ThreadPoolExecutor() as threads:
        answers = [threads.submit(call, each) for each in (one, two) * 2]
        refund.gate.wait_until_reached()
        assert call(two, "result").status_code == 202
        refund.gate.open()
    answers = [each.result() for each in answers]
    answers += [call(two, "result"), call(one, arguments={"note": "", "order": 7})]
    expected = {"toolCallId": "call_0", "content": "Refund 1", "isError": False}
    assert ([each.json() for each in answers], refund.orders) == ([expected] * 6, [7])
    assert refused(call(one.as_user("b"), "result")) == UNKNOWN


def test_another_call_with_the_same_id_runs(start, refund):
    client = start(tools=[refund])
    nameless = {"traceId": None, "conversationId": None}
    others = [{"traceId": "u"}, {"conversationId": "d\0"}, {"arguments": {"order": 8}}]
    for changes in [{}, *others, nameless, nameless]:
        call(client, **changes)
    assert call(client.as_user("b")).json()["content"] == "Refund 7"


def test_a_call_that_crashed_is_not_run_again(start, refund):
    client = start(tools=[refund])
    assert {refused(call(client, arguments={"order": 0})) for _ in range(2)} == {UNKNOWN}
    assert refund.orders == [0]


def test_a_call_whose_result_there_is_no_room_for_is_not_run_again(start, refund):
    client = start(tools=[refund])
    large, too_large = ({"order": 7, "note": "x" * size} for size in (900_000, 1_000_000))
    assert call(client, arguments=too_large).is_success
    assert refused(call(client, arguments=too_large)) == UNKNOWN
    for n in range(18):
        call(client, traceId=str(n), arguments=large)
    assert refused(call(client, traceId="0", arguments=large)) == UNKNOWN
    assert call(client, traceId="17", arguments=large).is_success
    assert len(refund.orders) == 19


def test_a_result_goes_with_its_conversation_its_user_or_the_hour(
    start, database, refund, monkeypatch
):
    def kept():
        return [call(user, "result", conversationId=id).is_success for user, id in calls]

    client = start(tools=[refund], database=database)
    route = client.create()
    calls = [(client, route.rpartition("/")[2]), (client, None), (client.as_user("b"), None)]
    for user, conversation_id in calls:
        call(user, conversationId=conversation_id)
    assert kept() == [True, True, True]
    client.delete(route)
    assert kept() == [False, True, True]
    client.gateway.delete_conversations("a")
    assert kept() == [False, False, True]
    with monkeypatch.context() as later:
        then = call_records.now() + timedelta(minutes=61)
        later.setattr(call_records, "now", lambda: then)
        assert kept() == [False, False, False]
        call(client)
    assert kept() == [False, False, False]


class Watched(HttpTransport):
    def __init__(self):
        super().__init__(https=False)
        self.statuses = []

    @asynccontextmanager
    async def send(self, request):
        async with super().send(request) as response:
            self.statuses.append(response.status)
            yield response


async def call_through(url, transport):
    async with aclosing(transport):
        await (tools := HttpTools(Endpoint(url, transport))).list()
        try:
            return (await tools.call("local.refund", {}, ToolCallContext("t", None, "c"))).content
        except AgentError as error:
            return error.code


@pytest.mark.parametrize(
    ("ending", "status", "outcome"),
    [("terminate", 500, "Refunded."), ("kill", 502, "TOOL_OUTCOME_UNKNOWN")],
)
def test_a_restart_behind_nginx_in_mid_write_does_not_repeat_it(tmp_path, ending, status, outcome):
    def server():
        options = {"port": port, "HEARTBEAT_SECONDS": "1"}
        return uvicorn_process("main:app", tmp_path, "--timeout-graceful-shutdown=1", **options)

    (tmp_path / "main.py").write_text(APP)
    port, transport, ledger = free_port(), Watched(), tmp_path / "ledger"
    settings = f"location / {{ proxy_pass http://127.0.0.1:{port}; }}"
    with nginx(settings) as url, ThreadPoolExecutor() as threads:
        with server() as first:
            answer = threads.submit(asyncio.run, call_through(url, transport))
            until(lambda: ledger.exists() and ledger.read_text())
            getattr(first, ending)()
            until(lambda: len(transport.statuses) > 1)
            (tmp_path / "finish").touch()
            first.wait()
        with server():
            assert answer.result() == outcome
    assert (transport.statuses[:2], ledger.read_text()) == ([200, status], "refund")


def test_the_widget_gets_the_answer_of_a_write_that_outlasts_the_proxy(
    start, model, refund, page, plain_build
):
    gateway = start(tools=[refund], user=lambda _: "a", assets=plain_build / "assets").gateway
    site = Router([Mount("/ai", gateway), Route("/", lambda _: HTMLResponse(SCRIPT + ELEMENT))])
    settings = """location / {{ proxy_pass {0}; }}
        location /ai/tools/call {{ proxy_pass {0}; proxy_read_timeout 1s; }}"""
    refund.gate = Gate()
    model.will(Call("local.refund", {"order": 7}), "Done.", Call("local.refund", {"order": 0}))
    with serving_asgi(site) as inner, nginx(settings.format(inner)) as url:
        page.goto(url)
        widget = Widget(page).until_idle()
        widget.send("Refund 7")
        with page.expect_response(lambda response: response.status == 202):
            widget.button("Approve").click()
        widget.until_turn_ends(refund.gate.open)
        expect(widget.texts).to_have_text(["Refund 7", "Done."])
        widget.send("Refund 0")
        widget.until_turn_ends(widget.button("Approve").click)
        expect(widget.part("error")).to_contain_text("TOOL_OUTCOME_UNKNOWN")
    assert model.requests[1].json["messages"][-1]["content"] == "Refund 1"
    assert (refund.orders, len(model.requests)) == ([7, 0], 3)
