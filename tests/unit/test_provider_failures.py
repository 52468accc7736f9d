"""What happens when a provider is busy, or is set up wrongly."""

import time
from email.utils import formatdate

import pytest
from support.agent import failure, sse
from support.provider import capture, served

OK = 200, capture("openai-text.sse")
OVERLOADED = {"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}}


def refused(status, message="Busy.", **headers):
    return (status, {k.replace("_", "-"): v for k, v in headers.items()}), {"error": message}


@pytest.mark.parametrize("status", [429, 500, 503, 529])
async def test_a_busy_provider_is_asked_again_after_growing_pauses(status):
    agent = await served(*[refused(status)] * 3, OK).ask()
    assert (agent.texts[-1], agent.waits) == ("The capital of France is Paris.", [0.5, 1, 2])
    assert len({request.body for request in agent.transport.requests}) == 1


async def test_a_provider_that_stays_busy_fails_the_turn_after_four_attempts():
    agent = await served(*[refused(503)] * 5).ask()
    assert len(agent.transport.requests) == 4
    assert (agent.code, agent.state.error.retryable) == ("MODEL_FAILED", True)


@pytest.mark.parametrize(
    ("header", "wait"),
    [("7", 7), ("0.25", 0.25), ("soon", 0.5), ("nan", 0.5), ("Sun, 06 Nov 1994 08:49:37 GMT", 0)],
)
async def test_retry_after_sets_the_pause(header, wait):
    assert (await served(refused(429, retry_after=header), OK).ask()).waits == [wait]


async def test_a_long_retry_after_is_reported_and_not_waited_for():
    tomorrow = formatdate(time.time() + 86_400, usegmt=True)
    agent = await served(refused(429, retry_after=tomorrow)).ask()
    assert agent.waits == []
    assert "It asks to be left for 86" in agent.state.error.message


@pytest.mark.parametrize(
    "response",
    [refused(400), refused(429, {"code": "insufficient_quota"}), failure("NETWORK_ERROR")],
)
async def test_a_failure_that_would_only_recur_is_not_retried(response):
    agent = await served(response, OK).ask()
    assert (len(agent.transport.requests), agent.state.status) == (1, "error")


async def test_overload_inside_a_stream_is_retried_only_before_any_output():
    text = capture("anthropic-text.sse")
    events = text.split("\n\n")
    early, late = ("\n\n".join([*events[:count], sse(OVERLOADED)]) for count in (1, 3))
    agent = await served((200, early), (200, text), api="anthropic").ask()
    assert agent.texts == ["Hi", "The capital of France is Paris."]
    agent = await served((200, late), (200, text), api="anthropic").ask()
    assert (agent.texts, agent.code, agent.waits) == (["Hi", "The"], "MODEL_FAILED", [])


@pytest.mark.parametrize(
    ("response", "code", "fix"),
    [
        (refused(401, "Bad key sk-hush"), "API_KEY_REQUIRED", "did not accept the API key"),
        (refused(400, "API key not valid."), "API_KEY_REQUIRED", "did not accept the API key"),
        (refused(404, "model 'smol' not found"), "MODEL_FAILED", "no model named 'smol'"),
        (refused(400, "Model Not Exist"), "MODEL_FAILED", "no model named 'smol'"),
        ((404, "<html>Not here</html>"), "MODEL_FAILED", "check the URL"),
        ((200, "<html>Welcome</html>"), "MODEL_PROTOCOL_ERROR", "check that the URL"),
        (failure("NETWORK_ERROR"), "NETWORK_ERROR", "allows this page's origin (CORS)"),
    ],
)
@pytest.mark.parametrize("api", ["openai", "anthropic"])
async def test_a_mistake_in_the_set_up_names_its_fix_and_never_the_key(api, response, code, fix):
    error = (await served(response, api=api, key="sk-hush").ask()).state.error
    assert error.code == code
    assert fix in error.message
    assert "sk-hush" not in error.message
