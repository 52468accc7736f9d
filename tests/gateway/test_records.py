"""The extension that stores a whole record and takes only what is new, beside revision A."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
import sqlalchemy
from support.gateway import Client, context, entry, events, record_of, refused, uvicorn_process
from support.stored import read_json, versions_of
from support.widget import message

from pywidget import tool
from pywidget.conversation.entries import Entry
from pywidget.conversation.importing import import_context
from pywidget.conversation.record import Record
from pywidget.protocol.json_codec import dumps, read, reader
from pywidget.protocol.messages import Context

JSON = {"Content-Type": "application/json"}
APP = "from pywidget.gateway import create_app\napp = create_app(user=lambda request: 'a')"
FULL = 429, "QUOTA_EXCEEDED"


@pytest.fixture
def client(start, database):
    return start(database=database)


def texts(client, route):
    messages = client.get(route).json()["context"]["messages"]
    return [each["blocks"][0]["text"] for each in messages]


def opened(client, route):
    """The record as a client has it after opening the conversation."""
    stored = client.get(record_of(route)).json()
    record = Record(map(reader(Entry), stored["entries"]), stored["tip"])
    if stored["context"]:
        record.tip = import_context(record, read(Context, stored["context"]))[1]
    return record


def append_as_revision_a(client, route, *messages):
    stored = client.get(route).json()
    stored["context"]["messages"] += messages
    body = {"revision": stored["conversation"]["revision"], "context": stored["context"]}
    assert client.put(route, content=json.dumps(body), headers=JSON).is_success
    return stored["context"]


def test_the_extension_is_announced_to_pages_of_other_origins_too(start):
    page = start(origins=["https://listed.test"]).as_user("a", Origin="https://listed.test")
    for response in (page.get("/conversations"), page.post("/conversations")):
        assert response.headers["X-Agent-Record"] == "1"
        assert "X-Agent-Record" in response.headers["Access-Control-Expose-Headers"]


def test_changes_add_up_and_the_higher_version_of_an_entry_is_kept(client, start, database):
    route = client.create("First")
    empty = client.get(record_of(route)).json()
    assert (empty["tip"], empty["entries"], empty["context"]) == (None, [], None)
    asked, grown = entry("q"), entry("a", "q", "Hello", "answer", version=2)
    client.change(route, grown, entry("a", "q", "H", "answer"), tip="a")
    client.change(route, asked, entry("a", "q", "Hel", "answer", version=1), title="Second")
    saved = client.change(route, entry("a", "q", "Tie", "answer", version=2)).json()
    assert (saved["conversation"]["revision"], saved["conversation"]["title"]) == (3, "Second")
    stored = start(database=database).get(record_of(route)).json()
    stored["entries"].sort(key=lambda each: each["id"])
    assert stored == saved | {"tip": "a", "entries": [grown, asked], "context": None}
    client.change(route, entry("a", "q", "Hello!", "answer", version=3))
    assert texts(client, route) == ["q", "Hello!"]


def test_any_text_can_be_an_id(client):
    long = "".join(chr(0x4E00 + n * 7919 % 20_000) for n in range(3000))
    ids = ["a", "a\0", "a\0b", "\ud83d", "\ud83e", "😀", "'; DROP TABLE x; --", '"],[', long]
    chain = [entry(name, parent) for parent, name in zip([None, *ids], ids, strict=False)]
    route = client.create()
    for each in chain:
        client.change(route, each, tip=each["id"])
        assert client.get(record_of(route)).json()["tip"] == each["id"]
    assert texts(client, route) == ids
    append_as_revision_a(client, route, message("user", "\ud83d\0") | {"id": "\udc00"})
    client.change(route)
    assert texts(client, route) == [*ids, "\ud83d\0"]


def test_the_entries_that_are_stored_are_the_ones_that_were_checked(client):
    kept = [entry("a", text='], "entries": ['), entry("b", "a")]
    body = (
        f'{{"entries": [1], "entr\\u0069es" : [\n{json.dumps(kept[0])} , {json.dumps(kept[1])} ] }}'
    )
    client.post(record_of(route := client.create()), content=body, headers=JSON)
    assert client.post(record_of(route), content='{"entries": [ ]}', headers=JSON).is_success
    stored = client.get(record_of(route)).json()["entries"]
    assert sorted(stored, key=lambda each: each["id"]) == kept


def test_a_change_with_one_fault_stores_nothing(client):
    route = client.create("Kept")
    for fault in (
        entry("b") | {"type": "other"},
        entry("b") | {"extra": 1},
        entry("b") | {"version": 2**63},
        entry(" "),
        entry("b", kind="note", role="tool"),
        entry("b", kind="answer", stateChange=1),
    ):
        response = client.change(route, entry("a"), fault, title="Lost")
        assert refused(response) == (400, "INVALID_ARGUMENT")
        assert "entries[1]" in response.text
    assert client.change(route, entry("a"), title="😀" * 129).status_code == 400
    stored = client.get(record_of(route)).json()
    assert (stored["entries"], stored["conversation"]["revision"]) == ([], 0)


def test_a_change_of_the_model_state_that_does_not_fit_keeps_no_conversation_shut(client):
    changes = {"set": 1}, {"set": {"format": "f"}}, {"extend": {"data": 1}, "within": {"format": 1}}
    route = client.create()
    for n, change in enumerate(changes):
        client.change(route, entry(f"a{n}", kind="answer", at=n, stateChange=change))
        assert texts(client, route) == [f"a{n}"]


def test_another_users_record_is_like_one_that_does_not_exist(client):
    client.change(mine := client.create(), entry("q"))
    other = client.as_user("b")
    for route in (mine, "/conversations/%00", "/conversations/a%2Fb"):
        responses = other.get(record_of(route)), other.change(route, entry("q", version=1))
        assert set(map(refused, responses)) == {(404, "CONVERSATION_NOT_FOUND")}
    assert client.get(record_of(mine)).json()["entries"] == [entry("q")]


def test_old_and_new_clients_take_turns_on_one_conversation(client):
    route = client.create()
    put = append_as_revision_a(client, route, message("user", "1"), message("assistant", "2"))
    assert client.get(record_of(route)).json()["context"] == put
    client.change(route, entry("q", opened(client, route).tip, "3", at=100), tip="q")
    assert client.get(record_of(route)).json()["context"] is None
    stale = client.put(route, json={"revision": 1, "context": put})
    assert refused(stale) == (409, "CONVERSATION_CONFLICT")

    put = append_as_revision_a(client, route, message("assistant", "4"))
    assert client.get(route).json()["context"] == put
    assert texts(client, route) == ["1", "2", "3", "4"]

    # The old client edits its first question, and the new one only renames the conversation.
    client.put(route, json={"revision": 3, "context": put})
    client.change(route)
    client.put(route, json={"revision": 5, "context": context("Edited")})
    before = opened(client, route)
    client.change(route, title="Renamed")
    assert texts(client, route) == ["Edited"]
    assert set(opened(client, route)) == set(before)
    client.change(route, tip="q")
    assert texts(client, route) == ["1", "2", "3", "4"]


@pytest.mark.parametrize("folder", versions_of("gateway"), ids=lambda folder: folder.name)
def test_the_server_imports_a_context_just_as_the_client_does(client, folder):
    shown = read_json(folder / "shown.json")
    del shown["conversation"]
    client.put(route := client.create(), json={"revision": 0, "context": shown})
    at_the_client = opened(client, route)
    client.change(route)
    at_the_server = opened(client, route)
    assert sorted(map(dumps, at_the_server)) == sorted(map(dumps, at_the_client))
    assert client.get(route).json()["context"] == shown


def test_two_processes_that_race_lose_nothing(database, tmp_path):
    (tmp_path / "main.py").write_text(APP)
    given = {"GATEWAY_DATABASE_URL": database} if database else {}
    with ExitStack() as stack, ThreadPoolExecutor(8) as threads:
        servers = [
            stack.enter_context(uvicorn_process("main:app", tmp_path, **given)) for _ in "ab"
        ]
        clients = [stack.enter_context(Client(server.url)) for server in servers]
        append_as_revision_a(clients[1], route := clients[0].create(), message("user", "Old"))

        def save(n):
            saved = clients[n % 2].change(route, entry(f"q{n}"), entry("both", version=n))
            return saved.json()["conversation"]["revision"]

        assert sorted(threads.map(save, range(40))) == list(range(2, 42))
        record = opened(clients[0], route)
        assert (len(record.nodes), record.nodes["both"].version) == (42, 39)


def test_a_save_to_a_long_conversation_is_no_more_work_for_the_database(start):
    client, steps = start(), []

    def count_steps(connection, *_):
        connection.set_progress_handler(lambda: steps.append(1), 1)

    def work_of_a_save(route):
        steps.clear()
        client.change(route, entry("new"), entry("0", version=1), tip="new")
        return len(steps)

    short, long = client.create(), client.create()
    client.change(short, entry("0"))
    client.change(long, *(entry(str(n)) for n in range(3000)))
    sqlalchemy.event.listen(sqlalchemy.Pool, "checkout", count_steps)
    try:
        assert 0 < work_of_a_save(long) < 1.2 * work_of_a_save(short)
    finally:
        sqlalchemy.event.remove(sqlalchemy.Pool, "checkout", count_steps)


@pytest.mark.parametrize("limit", ["max_stored_bytes_per_user", "max_conversation_bytes"])
def test_a_change_past_a_limit_is_refused_whole_and_repeats_take_no_room(start, database, limit):
    client = start({limit: 5000}, database=database)
    append_as_revision_a(client, route := client.create(), message("user", "я" * 700))
    for version in (0, 0, 1, 2):
        assert client.change(route, entry("a", text="A" * 3000, version=version)).is_success
    assert refused(client.change(route, entry("b"), entry("c", text="A" * 1000))) == FULL
    assert refused(client.change(route, tip="A" * 1000)) == FULL
    assert len(opened(client, route).nodes) == 2
    assert client.change(route, entry("a", version=3), entry("c", text="A" * 1000)).is_success


def test_the_default_limits_leave_room_for_a_long_turn_that_saves_every_step(start, model):
    @tool(read_only=True)
    def look() -> str:
        """Look."""
        return "Seen"

    client = start(tools=[look])
    source = {"type": "base64", "mediaType": "image/png", "data": "A" * (2**20 * 4 // 3)}
    images = [{"type": "image", "source": source}] * 4
    route, responses = client.create(), []

    def run_call(name):
        started = client.change(route, entry(name))
        called, shown = client.call("local.look"), client.put_blob(route, name, b"x" * 300_000)
        return started, called, shown, client.change(route, entry(name, version=1))

    with ThreadPoolExecutor(5) as threads:
        saving = threads.submit(client.change, route, entry("q") | {"blocks": images})
        for step in range(15):
            model.will("Next")
            asked = client.ask(message("user", *images)) if step < 2 else client.ask()
            assert events(asked)[-1]["type"] == "message-stop"
            responses += [client.change(route, entry(f"a{step}", version=n)) for n in range(3)]
            for each in threads.map(run_call, [f"a{step}.{n}" for n in range(5)]):
                responses += each
    assert {each.status_code for each in (saving.result(), *responses)} == {200, 204}


def test_saves_that_add_up_to_too_many_values_are_not_parsed_together(start):
    client = start()
    call = {"type": "tool-call", "callId": "c", "name": "sum", "input": {"of": [0] * 600_000}}
    route = client.create()
    client.change(route, entry("q", text="[{," * 600_000))
    assert client.change(route, entry("a", "q", kind="answer", blocks=[call])).is_success
    assert client.get(route).is_success
    assert client.change(route, entry("b", "a", kind="answer", blocks=[call])).is_success
    assert refused(client.get(route)) == (413, "REQUEST_TOO_LARGE")
    assert len(client.get(record_of(route)).json()["entries"]) == 3
