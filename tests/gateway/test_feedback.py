"""Visitors' ratings, and the owner's hooks."""

import asyncio
import sys
import threading

import pytest
from support.gateway import KEY, Client, entry, events, rating, refused, serving_asgi, until
from support.http import TIMEOUT_SECONDS, Drop, Gate, json_response

from pywidget.errors import ConfigError
from pywidget.gateway import Feedback, GatewayLimits, ModelUsage, Provider, create_app, hooks
from pywidget.hosts.cpython.transport import HttpTransport
from pywidget.protocol.wire import Endpoint
from pywidget.protocol.wire.feedback import send_feedback

ORIGIN = "https://site.test"
PUBLIC = {"public": True, "origins": [ORIGIN], "instructions": "Be kind."}
RATINGS = "SELECT owner, rating, comment FROM pywidget_feedback ORDER BY rated_at"
COMMENTS = "SELECT comment FROM pywidget_feedback ORDER BY rated_at"
USAGE = (
    "SELECT model, calls, stopped_calls, failed_calls, estimated_calls, input_tokens, "
    "cached_input_tokens, output_tokens FROM pywidget_daily_usage ORDER BY model"
)


class Heard(list):
    def __call__(self, user, value):
        self.append((user.id, value))

    def values(self, count):
        until(lambda: len(self) >= count)
        return [value for _, value in self]


@pytest.fixture
def heard():
    return Heard()


def id_of(route):
    return route.rpartition("/")[2]


async def test_our_client_finds_the_route_and_an_async_hook_gets_its_rating(start, heard):
    async def hook(user, feedback):
        heard(user, feedback)

    client = start(on_feedback=hook, user=lambda request: "a")
    feedback = Feedback("c", "m", "up", "好", "Which pump?", "Pump 7.")
    await send_feedback(Endpoint(client.url, transport := HttpTransport(https=False)), feedback)
    await transport.aclose()
    assert until(lambda: heard) == [("a", feedback)]


def test_a_later_rating_replaces_and_a_null_one_deletes_only_ones_own(start, database, rows, heard):
    a = start(database=database, on_feedback=heard)
    b = a.as_user("b")
    assert refused(a.as_user(None).rate()) == (401, "AUTH_REQUIRED")
    answers = [a.rate(), b.rate(), a.rate(rating="up", comment="Right after all.")]
    assert rows(RATINGS) == [("b", "down", "Wrong pump."), ("a", "up", "Right after all.")]
    answers += [a.rate(rating=None), a.rate(rating=None)]
    assert rows(RATINGS) == [("b", "down", "Wrong pump.")]
    assert [(each.status_code, each.content) for each in answers] == [(204, b"")] * 5
    heard.values(5)
    own = [(each.rating, each.question) for user, each in heard if user == "a"]
    assert own == [("down", "Which pump?"), ("up", "Which pump?"), (None, ""), (None, "")]


def test_a_public_visitor_keeps_only_their_newest_and_displaces_nobody(start, database, rows):
    client = start({"max_ratings": 400}, database=database, **PUBLIC)
    one, two = (
        client.as_user(None, Origin=ORIGIN, **{"X-Forwarded-For": f"192.0.2.{n}"}) for n in (1, 2)
    )
    assert "feedback" in one.get("/tools").headers["X-Agent-Tool-Results"]
    assert refused(client.rate()) == (403, "ORIGIN_FORBIDDEN")
    one.rate("0", comment="Mine")
    for n in range(6):
        assert two.rate(str(n), comment=str(n)).status_code == 204
    assert rows(COMMENTS) == [("Mine",), ("4",), ("5",)]
    assert "192.0.2" not in str(rows(RATINGS))


def test_a_site_keeps_only_its_newest(start, database, rows):
    client = start({"max_ratings": 2}, database=database)
    for name in "abc":
        client.as_user(name).rate(comment=name)
    assert rows(COMMENTS) == [("b",), ("c",)]


def test_the_longest_texts_and_characters_that_a_database_refuses_are_taken(start, database, rows):
    client = start(database=database, user=lambda request: "😀" * 500)
    longest = {"question": "😀" * 8000, "answer": "😀" * 8000, "conversationId": "😀" * 500}
    assert client.rate("😀" * 500, comment="a\0b\ud83d", **longest).status_code == 204
    stored = rows("SELECT comment, question FROM pywidget_feedback")
    assert stored == [("a\ufffdb\ufffd", longest["question"])]


def test_a_bad_rating_is_refused_with_its_cause(start, heard):
    client = start(on_feedback=heard)
    for fault, cause in [
        ({"rating": "meh"}, "rating must be one of up, down"),
        ({"messageId": " "}, "messageId must not be blank"),
        ({"messageId": "m" * 501}, "at most 500 printable"),
        ({"conversationId": "a\0"}, "at most 500 printable"),
        ({"comment": "x" * 2001}, "comment can have at most 2000"),
        ({"answer": "x" * 8001}, "answer can have at most 8000"),
        ({"question": None}, "question must be a string"),
        ({"user": "b"}, "user is not a known key"),
    ]:
        response = client.post("/feedback", json=rating() | fault)
        assert (refused(response), cause in response.text) == ((400, "INVALID_ARGUMENT"), True)
    assert refused(client.rate(answer="x" * 300_000)) == (413, "REQUEST_TOO_LARGE")
    assert heard == []


def test_ratings_go_with_their_conversation_or_their_user(start, database, rows):
    a = start(database=database)
    b, gone, kept = a.as_user("b"), a.create(), a.create()
    a.rate("1", conversationId=id_of(gone))
    a.rate("1", rating="up")
    a.rate("early")
    a.change(gone, entry("early"))
    a.rate("2", conversationId=id_of(kept), comment="Kept")
    a.rate("3", conversationId="in-a-browser", comment="Local")
    b.rate("early", conversationId=id_of(gone), comment="Another's")
    b.delete(f"/conversations/{id_of(kept)}")
    assert a.delete("/conversations/%00").status_code == a.delete(gone).status_code == 204
    assert rows(COMMENTS) == [("Kept",), ("Local",), ("Another's",)]
    assert a.gateway.delete_conversations("a") == 1
    assert rows(COMMENTS) == [("Another's",)]


def test_each_ending_of_a_call_is_told_and_summed(start, database, rows, model, heard):
    client = start(database=database, on_usage=heard, models=["large"])
    gemini = (
        b'data: {"choices": [{"delta": {"content": "Hm"}, "finish_reason": "stop"}], "usage": '
        b'{"prompt_tokens": 100, "completion_tokens": 1, "total_tokens": 151, '
        b'"prompt_tokens_details": {"cached_tokens": 60}}}\n\ndata: [DONE]\n\n'
    )
    model.will("Fine", gemini, json_response({"error": "No."}, 400), ["Word " * 60, Drop])
    model.will(["So far", Gate()])
    assert refused(client.ask(model="other")) == (403, "MODEL_FORBIDDEN")
    client.ask(model="large")
    client.ask(model="large")
    client.ask()
    client.ask()
    with client.asking() as lines:
        assert any("So far" in line for line in lines)
    first, *_, broken, stopped = used = heard.values(5)
    assert heard[0] == ("a", ModelUsage("large", 31, 9, 0, False, "finished", None, first.trace_id))
    assert [(each.outcome, each.is_estimate, each.input_tokens > 0) for each in used[1:]] == [
        ("finished", False, True),
        ("failed", False, False),
        ("failed", True, True),
        ("stopped", True, True),
    ]
    assert broken.output_tokens >= 100
    taken = broken.input_tokens + stopped.input_tokens
    written = broken.output_tokens + stopped.output_tokens
    until(lambda: rows(USAGE)[1][1] == 3)
    assert rows(USAGE) == [
        ("large", 2, 0, 0, 0, 131, 60, 60),
        ("small", 3, 1, 2, 2, taken, 0, written),
    ]


async def _raises(user, value):
    raise LookupError("No such account.")


@pytest.mark.parametrize("hook", [_raises, lambda user, value: sys.exit(1), lambda: None])
def test_a_hook_that_raises_is_logged_and_harms_nobody(start, model, caplog, hook):
    client = start(on_feedback=hook, on_usage=hook)
    model.will("Fine", "Fine")
    for _ in range(2):
        assert events(client.ask())[-1]["stopReason"] == "end-turn"
        assert client.rate().status_code == 204
    until(lambda: sum(text.endswith("` failed") for text in caplog.messages) == 4)


def test_hooks_that_hang_hold_up_nobody_and_do_not_pile_up(start, model, caplog, monkeypatch):
    monkeypatch.setattr(hooks, "_MAX_RUNNING", 2)
    released, entered = threading.Event(), []

    def hang(user, value):
        entered.append(user.id)
        released.wait(TIMEOUT_SECONDS)

    client = start(on_feedback=hang, on_usage=hang)
    for visitor in map(client.as_user, "abc"):
        model.will("Fine")
        assert events(visitor.ask())[-1]["stopReason"] == "end-turn"
        assert visitor.rate().status_code == 204
    until(lambda: len(entered) == 4)
    assert sorted(entered) == ["a", "a", "b", "b"]
    assert sum("is skipped" in text for text in caplog.messages) == 2
    released.set()
    until(lambda: client.as_user("d").rate().is_success and "d" in entered)


def test_an_async_hook_that_hangs_is_ended_and_the_next_call_has_waited_its_turn(start):
    steps = []

    async def hook(user, feedback):
        try:
            steps.append(feedback.rating)
            if feedback.rating:
                await asyncio.Event().wait()
        finally:
            steps.append("end")

    client = start({"max_call_seconds": 1}, on_feedback=hook)
    client.rate()
    client.rate(rating=None)
    until(lambda: len(steps) == 4)
    assert steps == ["down", "end", None, "end"]


def test_a_stopping_server_waits_for_hooks_but_not_for_ever(model, tmp_path, caplog, heard):
    async def slow(user, feedback):
        await asyncio.sleep(0.5)
        heard(user, feedback)

    gateway = create_app(
        user=lambda request: "a",
        provider=Provider(model.url, "small", KEY),
        on_feedback=slow,
        on_usage=lambda user, usage: asyncio.Event().wait(),
        limits=GatewayLimits(shutdown_seconds=2),
        folder=tmp_path,
    )
    model.will("Fine")
    with serving_asgi(gateway) as url, Client(url) as client:
        client.ask()
        client.rate()
    assert len(heard) == 1
    assert "The server stops before 1 calls of `on_usage` end" in caplog.messages


def test_a_hook_that_is_no_function_is_refused_at_the_start(start):
    with pytest.raises(ConfigError, match="`on_usage` must be a function, not str"):
        start(on_usage="hooks.py:count")
