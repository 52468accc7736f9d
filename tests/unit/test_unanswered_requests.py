"""A tool whose `fetch` got no answer from the site itself."""

import asyncio
from contextlib import suppress

import pytest

from pywidget import AgentError, ToolError, fetch, tool
from pywidget.testing import Response, ScriptedModel, calls, run_agent, says

NOT_THE_SITES = [
    ConnectionResetError(),
    Response("<h1>Bad Gateway</h1>", 502),
    Response('{"message": "Service Unavailable"}', 503),
    Response('{"message": "Endpoint request timed out"}', 504),
    Response("Internal Server Error", 500),
    Response("", 524),
]
BAD_GATEWAY, FINE = Response("", 502), Response("fine")


async def post():
    return (await fetch("/refunds", method="POST")).text


async def transcript_of(body, *answers, read_only=False):
    @tool(read_only=read_only)
    async def refund() -> str:
        """Refund."""
        return await body()

    def site(_, waiting=iter(answers)):  # noqa: B008
        if isinstance(answer := next(waiting), Exception):
            raise answer
        return answer

    model = ScriptedModel([calls(refund), says("Ok")])
    try:
        return await run_agent("Go", model=model, tools=[refund], approve=True, site=site)
    except AgentError:
        assert len(model.requests) == 1
        raise


async def outcome(body, *answers, read_only=False):
    try:
        return (await transcript_of(body, *answers, read_only=read_only)).results[0].status
    except AgentError as error:
        return error.code


@pytest.mark.parametrize("answer", NOT_THE_SITES)
async def test_a_write_ends_the_turn_and_a_read_is_an_error_result(answer):
    assert await outcome(post, answer) == "TOOL_OUTCOME_UNKNOWN"
    assert await outcome(post, answer, read_only=True) == "error"


@pytest.mark.parametrize("answer", [Response("No.", 409), Response('{"error": "Too late"}', 500)])
async def test_the_sites_own_refusal_goes_to_the_model(answer):
    assert await outcome(post, answer) == "error"


async def guess():
    with suppress(ToolError):
        return await post()
    return "That failed."


async def retry():
    with suppress(ToolError):
        return await post()
    return await post()


async def write_then_read():
    await post()
    return (await fetch("/balance")).text


async def write_then_try_to_read():
    said = await post()
    with suppress(ToolError):
        await fetch("/balance")
    return said


@pytest.mark.parametrize(
    ("body", "answers", "expected"),
    [
        (guess, [BAD_GATEWAY], "TOOL_OUTCOME_UNKNOWN"),
        (retry, [BAD_GATEWAY, FINE], "success"),
        (retry, [BAD_GATEWAY, Response("Refunded already.", 409)], "TOOL_OUTCOME_UNKNOWN"),
        (write_then_read, [FINE, BAD_GATEWAY], "TOOL_OUTCOME_UNKNOWN"),
        (write_then_try_to_read, [FINE, BAD_GATEWAY], "success"),
    ],
)
async def test_catching_the_error_does_not_make_the_outcome_known(body, answers, expected):
    assert await outcome(body, *answers) == expected


async def write_then_misread():
    return (await fetch("/refunds", method="POST")).json()


async def write_then_decline():
    raise ToolError(await post())


async def read_then_misread():
    return (await fetch("/balance")).json()


async def try_then_crash():
    with suppress(ToolError):
        await post()
    raise KeyError


@pytest.mark.parametrize(
    ("body", "answer", "expected"),
    [
        (write_then_misread, Response("", 204), "TOOL_OUTCOME_UNKNOWN"),
        (write_then_decline, FINE, "error"),
        (read_then_misread, FINE, "error"),
        (try_then_crash, Response("No.", 409), "error"),
    ],
)
async def test_a_crash_after_a_write_is_no_failure_to_write(body, answer, expected):
    assert await outcome(body, answer) == expected
    assert await outcome(body, answer, read_only=True) == "error"


async def test_a_later_refusal_does_not_hide_the_write_before_it():
    result = await transcript_of(write_then_read, FINE, Response("Gone.", 404))
    assert result.results[0].text.endswith("Gone. The site had already been sent POST /refunds.")


async def test_a_write_that_the_tool_stops_waiting_for_may_have_been_made():
    async def impatient():
        with suppress(TimeoutError):
            async with asyncio.timeout(0):
                return await post()
        return "That failed."

    assert await outcome(impatient, asyncio.Event().wait()) == "TOOL_OUTCOME_UNKNOWN"
