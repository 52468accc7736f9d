"""The ceiling on the bill. Two gateways share each database."""

import json
import logging
import time
from types import SimpleNamespace

import pytest
from support.gateway import events, refused, until
from support.http import Drop, Gate, json_response
from support.widget import message

from pywidget.gateway import cost, quota

ORIGIN = "https://site.test"
PUBLIC = {"public": True, "origins": [ORIGIN], "instructions": "Be kind."}
IMAGE = {"type": "image", "source": {"type": "base64", "mediaType": "image/png", "data": "A"}}


def costing(tokens):
    """A reply for which the provider reports this many."""
    chunks = [
        {"choices": [{"delta": {"content": "Fine"}, "finish_reason": "stop"}]},
        {"choices": [], "usage": {"prompt_tokens": tokens - 1, "completion_tokens": 1}},
    ]
    return "".join(f"data: {each}\n\n" for each in [*map(json.dumps, chunks), "[DONE]"]).encode()


@pytest.fixture
def clock(monkeypatch):
    """Its `ahead` moves the gateway's time."""
    clock = SimpleNamespace(ahead=0, sleep=time.sleep)
    clock.time = clock.monotonic = lambda: time.time() + clock.ahead
    for module in (cost, quota):
        monkeypatch.setattr(module, "time", clock)
    return clock


@pytest.fixture
def charged(caplog):
    """Waits for the first call to end, and gives its cost."""
    caplog.set_level(logging.INFO, "pywidget.gateway")
    return lambda: json.loads(until(lambda: caplog.messages)[0])["charged_tokens"]


@pytest.mark.parametrize(
    ("limit", "others_status"), [("max_daily_tokens_per_user", 200), ("max_daily_tokens", 429)]
)
def test_an_allowance_runs_out_and_comes_back_gradually(
    start, model, database, clock, limit, others_status
):
    one, two = (start({limit: 8000}, database=database) for _ in range(2))
    model.will(costing(5000), costing(2900), *["Fine"] * 4)
    one.ask()
    two.ask()
    refusal = one.ask()
    assert refused(refusal) == (429, "QUOTA_EXCEEDED")
    assert two.as_user("b").ask().status_code == others_status
    for clock.ahead in (int(refusal.headers["retry-after"]), 12 * 3600, 100 * 3600):
        two.ask()
    # The question takes about 60, and each "Fine" costs 40.
    fitted = [each.json["max_tokens"] for each in model.requests]
    assert fitted[:2] + fitted[-3:] == pytest.approx([7940, 2940, 256, 4000, 7940], abs=15)


def test_a_request_that_no_wait_would_cover_is_told_so(start):
    refusal = start({"max_daily_tokens_per_user": 8000}).ask(message("user", "Long " * 5000))
    assert (refused(refusal), "retry-after" in refusal.headers) == ((429, "QUOTA_EXCEEDED"), False)
    assert "too long" in refusal.text


def test_calls_that_run_together_do_not_share_what_is_left(start, model):
    client = start({"max_daily_tokens_per_user": 8000})
    model.will(["So far", Gate()])
    with client.asking() as lines:
        next(lines)
        assert refused(client.ask()) == (429, "RATE_LIMITED")


@pytest.mark.parametrize("daily", [{}, {"max_daily_tokens": 2_000_000}])
def test_a_hundred_addresses_cannot_use_up_a_public_site(start, model, daily):
    page = start(daily, **PUBLIC).as_user(None, Origin=ORIGIN)
    share = daily.get("max_daily_tokens", 20_000_000) // 200
    assert refused(page.ask(message("user", *[IMAGE] * 1987))) == (413, "REQUEST_TOO_LARGE")
    model.will(*[costing(share)] * 101)
    for n in range(101):
        page.headers["X-Forwarded-For"] = f"192.0.2.{n}"
        assert events(page.ask())[-1]["type"] == "message-stop"
    assert refused(page.ask()) == (429, "QUOTA_EXCEEDED")


@pytest.mark.parametrize(
    ("limit", "others_status"), [("max_streams_per_user", 200), ("max_streams", 429)]
)
def test_a_stream_holds_its_place_until_it_is_closed(start, model, database, limit, others_status):
    one, two = (start({limit: 1}, database=database) for _ in range(2))
    model.will(["So far", Gate()], "Fine", "Fine")
    with one.asking() as lines:
        next(lines)
        assert refused(two.ask()) == (429, "RATE_LIMITED")
        assert two.as_user("b").ask().status_code == others_status
    until(lambda: two.ask().status_code == 200)


def test_a_stopped_call_costs_its_input_and_the_words_so_far(start, model, charged):
    client = start({"max_daily_tokens_per_user": 8000})
    model.will(["So far", Gate()], "Fine")
    with client.asking() as lines:
        assert any("So far" in line for line in lines)
    assert 40 < charged() < 200
    assert events(client.ask())[-1]["type"] == "message-stop"


def test_a_call_that_breaks_off_costs_the_same(client, model, charged):
    model.will(["Word " * 600, Drop])
    assert events(client.ask(message("user", IMAGE)))[-1]["type"] == "error"
    assert 2000 < charged() < 2300


def test_stopping_a_model_that_reasons_unseen_is_not_free(client, model, clock, charged):
    model.will([gate := Gate()])
    with client.asking():
        gate.wait_until_reached()
        clock.ahead = 60
    assert 2900 < charged() < 3300


def test_a_call_that_the_provider_refuses_costs_nothing(client, model, charged):
    model.will(json_response({"error": "No."}, 400))
    assert events(client.ask())[-1]["type"] == "error"
    assert charged() == 0
