"""Our client reaches every conversation, though revision A's list is cut."""

import asyncio
from contextlib import aclosing

import pytest
from support.gateway import entry, refused
from support.http import Response, serving

from pywidget.conversation.record import Record
from pywidget.errors import AgentError
from pywidget.gateway.database import now
from pywidget.gateway.schema import conversations
from pywidget.hosts.cpython.transport import HttpTransport
from pywidget.protocol.wire import Endpoint, HttpConversations
from pywidget.protocol.wire.records import HttpRecords


def list_all(url, on_request=lambda request: None, work=HttpRecords.list):
    class AsUser(HttpTransport):
        def send(self, request):
            on_request(request)
            request.headers["X-User"] = "a"
            return super().send(request)

    async def run():
        async with aclosing(AsUser(https=False)) as transport:
            endpoint = Endpoint(url, transport)
            return await work(HttpRecords(endpoint, HttpConversations(endpoint)))

    return asyncio.run(run())


def fill(client, count):
    """Copies of one conversation, all from the same moment. Requests would take a minute."""
    client.create("Old")
    with client.gateway.conversations._transaction() as connection:
        stored = connection.execute(conversations.select()).one()
        row = dict(zip(conversations.c.keys(), stored, strict=True)) | {"updated_at": now()}
        copies = [row | {"id": f"{n:x} &#"} for n in range(count - 1)]
        connection.execute(conversations.insert(), copies)


def test_ten_thousand_are_all_listed_while_another_tab_saves(start, database):
    fill(client := start(database=database), 10_000)
    client.as_user("b").create("Theirs")
    saved = []

    def save_an_old_one(request):
        saved.append(name := f"ff{len(saved):x}")
        assert client.change(f"/conversations/{name}%20&%23").is_success

    listed = list_all(client.url, save_an_old_one)
    assert len({each.conversation_id for each in listed}) == len(listed) == 10_000
    assert {each.title for each in listed} == {"Old"}
    assert listed[0].conversation_id == f"{saved[-1]} &#"
    assert len(saved) == 11
    answer = client.get("/conversations").json()
    assert (list(answer), len(answer["conversations"])) == (["conversations"], 500)


@pytest.mark.parametrize(("titles", "requests"), [("", 1), ("12", 1), ("123", 2)])
def test_only_a_list_that_is_cut_costs_another_request(start, titles, requests):
    client, sent = start({"max_listed_conversations": 2}), []
    for title in titles:
        client.create(title)
    assert [each.title for each in list_all(client.url, sent.append)] == list(reversed(titles))
    assert len(sent) == requests


def test_pages_of_other_origins_can_tell_that_the_list_is_cut(start):
    page = start(origins=["https://listed.test"]).as_user("a", Origin="https://listed.test")
    assert "X-Agent-More" in page.get("/conversations").headers["Access-Control-Expose-Headers"]


def test_a_place_in_the_list_that_no_page_gave_is_refused(start, database):
    assert refused(start(database=database).get("/records?after=%00")) == (400, "INVALID_ARGUMENT")


def test_another_server_gets_no_other_request():
    sent = []
    with serving(lambda _: Response(200, b'{"conversations": []}', {"X-Agent-More": "1"})) as url:
        assert list_all(url, sent.append) == ()
    assert [request.url for request in sent] == [f"{url}/conversations"]


def test_a_list_that_never_ends_is_given_up():
    body = b'{"conversations": [], "next": "a"}'
    endless = Response(200, body, {"X-Agent-More": "1", "X-Agent-Record": "1"})
    with serving(lambda _: endless) as url, pytest.raises(AgentError, match="over 1000 pages"):
        list_all(url)


def test_a_conversation_opens_however_many_values_its_saves_add_up_to(client):
    call = {"type": "tool-call", "callId": "c", "name": "sum", "input": {"of": [0] * 600_000}}
    route, record = client.create(), Record()
    for name, parent in [("a", None), ("b", "a")]:
        assert client.change(route, entry(name, parent, kind="answer", blocks=[call])).is_success
    name = route.rpartition("/")[2]
    list_all(client.url, work=lambda store: store.read(name, record, has_unsaved=False))
    assert list(record.nodes) == ["a", "b"]
