"""The ceiling on the bill. Two gateways share each database."""

import pytest
from support.gateway import events, refused, until
from support.http import Gate, json_response

# A short question then reserves about 1,060 tokens, and the scripted model reports 40.
SMALL = {"max_output_tokens": 1000}


@pytest.mark.parametrize(
    ("limit", "others_status"), [("max_daily_tokens_per_user", 200), ("max_daily_tokens", 429)]
)
def test_the_days_tokens_run_out(start, model, database, limit, others_status):
    one, two = (start(SMALL | {limit: 1200}, database=database) for _ in range(2))
    model.will(*["Fine"] * 20)
    until(lambda: one.ask().status_code == 429 and len(model.requests) == 4)
    assert refused(two.ask()) == (429, "QUOTA_EXCEEDED")
    assert two.as_user("b").ask().status_code == others_status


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


def test_stopping_before_the_usage_is_reported_is_not_free(start, model):
    client = start(SMALL | {"max_daily_tokens": 1500})
    model.will(["So far", Gate()])
    with client.asking() as lines:
        next(lines)
    until(model.requests[0].hung_up.is_set)
    assert refused(client.ask()) == (429, "QUOTA_EXCEEDED")


def test_a_call_that_the_provider_refuses_costs_nothing(start, model):
    client = start(SMALL | {"max_daily_tokens": 1100})
    model.will(json_response({"error": "No."}, 400), "Fine")
    assert events(client.ask())[-1]["type"] == "error"
    until(lambda: client.ask().status_code == 200)
