"""The Chat Completions dialect, against recorded streams and the quirks of its many servers."""

import re
from dataclasses import replace

import pytest
from support.agent import PHOTO, Gate, failure, soon, sse
from support.provider import URL, capture, served, whole_and_by_character

from pywidget.events import Completed, Truncated
from pywidget.protocol.stream import Usage


def delta(**fields):
    return {"choices": [{"index": 0, "delta": fields}]}


def finish(reason):
    return {"choices": [{"index": 0, "delta": {}, "finish_reason": reason}]}


def call(name=None, arguments=None, **fields):
    return delta(tool_calls=[{**fields, "function": {"name": name, "arguments": arguments}}])


def reply(*chunks, reason="stop"):
    return 200, sse(*chunks, finish(reason), "[DONE]")


OK = reply(delta(content="Ok"))


@whole_and_by_character
@pytest.mark.parametrize(
    ("name", "reasoning", "text", "outcome", "usage"),
    [
        ("text", "", "The capital of France is Paris.", Completed("end-turn"), Usage(27, 8, 35)),
        ("length", "", "Once upon a time, in", Truncated(), Usage(26, 6, 32, 14)),
        (
            "reasoning-forced",
            "Two plus two is four.",
            "The answer is 4.",
            Completed("end-turn"),
            Usage(27, 23, 50, 26),
        ),
    ],
)
async def test_a_recorded_answer_is_read(name, reasoning, text, outcome, usage, cut):
    agent = await served((200, *cut(capture(f"openai-{name}.sse")))).ask()
    answer = agent.state.messages[-1]
    assert (answer.reasoning, answer.text, agent.state.run_outcome) == (reasoning, text, outcome)
    assert agent.hook.events[2].usage == usage


@whole_and_by_character
async def test_a_recorded_tool_round_runs_and_is_sent_back(cut):
    streams = [
        (200, *cut(capture(f"openai-{name}.sse"))) for name in ("tool-call", "after-tool-result")
    ]
    agent = await served(*streams, names=["get_weather"]).ask()
    assert agent.texts[-1] == "The weather in Paris is sunny with 23 degrees Celsius."
    call_id = "PpM8CifHkZqWJJS4yARImtSfY53IaKFT"
    function = {"name": "get_weather", "arguments": '{"city": "Paris"}'}
    assert agent.transport.bodies[1]["messages"][1:] == [
        {
            "role": "assistant",
            "content": None,
            "tool_calls": [{"id": call_id, "type": "function", "function": function}],
        },
        {"role": "tool", "tool_call_id": call_id, "content": "ok"},
    ]


@whole_and_by_character
async def test_a_recorded_call_that_was_cut_off_does_not_run(cut):
    stream = 200, *cut(capture("openai-tool-call-truncated.sse"))
    agent = await served(stream, OK, names=["get_weather"]).ask()
    assert agent.tools.ran == []
    assert agent.transport.bodies[1]["messages"][-1]["content"].startswith("Error: ")


@pytest.mark.parametrize(
    ("status", "name", "code", "words"),
    [
        (400, "error-400", "MODEL_FAILED", "'messages' is required"),
        (400, "context-overflow", "CONTEXT_WINDOW_EXCEEDED", "exceeds the available context size"),
        (401, "error-401", "API_KEY_REQUIRED", "needs an API key"),
        (500, "error-bad-json", "MODEL_FAILED", "parse error"),
    ],
)
async def test_a_recorded_refusal_is_explained(status, name, code, words):
    agent = await served(*[(status, capture(f"openai-{name}.body.json"))] * 4).ask()
    assert (agent.code, agent.state.error.retryable) == (code, status == 500)
    assert words in agent.state.error.message


@pytest.mark.parametrize(
    ("response", "code", "words"),
    [
        (failure("NETWORK_ERROR"), "NETWORK_ERROR", "CORS"),
        ((401, {"error": "sk-1 is wrong"}), "API_KEY_REQUIRED", "[key] is wrong"),
        ((404, "<html>"), "MODEL_FAILED", "'smol'"),
        ((413, ""), "REQUEST_TOO_LARGE", "too large"),
        ((200, sse(delta(content="Par"))), "MODEL_PROTOCOL_ERROR", "complete reply"),
        ((200, sse("[1]")), "MODEL_PROTOCOL_ERROR", "malformed"),
        (reply(delta(content=5)), "MODEL_PROTOCOL_ERROR", "malformed"),
    ],
)
async def test_a_failure_says_what_to_check(response, code, words):
    agent = await served(response, key="sk-1").ask()
    assert agent.code == code
    assert words in agent.state.error.message


@pytest.mark.parametrize("url", [URL, f"{URL}/", f" {URL}/chat/completions"])
async def test_the_request_has_the_route_the_key_the_tools_and_the_images(url):
    agent = await served(OK, url=url, key="sk-1", instructions="Be brief.").ask("See", [PHOTO])
    [request] = agent.transport.requests
    assert (request.url, request.headers["Authorization"]) == (
        f"{URL}/chat/completions",
        "Bearer sk-1",
    )
    image = {"type": "image_url", "image_url": {"url": "data:image/png;base64,iVBORw0K"}}
    function = {"name": "look", "description": "A tool.", "parameters": {"type": "object"}}
    assert agent.transport.bodies[0] == {
        "model": "smol",
        "messages": [
            {"role": "system", "content": "Be brief."},
            {"role": "user", "content": [{"type": "text", "text": "See"}, image]},
        ],
        "tools": [{"type": "function", "function": function}],
        "stream": True,
        "stream_options": {"include_usage": True},
    }


HEAD, TAIL = '{"n":', "1}"
ONE, TWO = '{"n":1}', '{"n":2}'
SPLITS = {
    "no index": [call("look", HEAD, id="a"), call(None, TAIL, id="")],
    "index only later": [call("look", HEAD, id="a"), call(None, TAIL, index=0)],
    "index only first": [call("look", HEAD, id="a", index=0), call(None, TAIL)],
    "index moves": [call("look", HEAD, id="a", index=0), call(None, TAIL, id="a", index=1)],
    "name repeats": [call("look", HEAD, id="a", index=0), call("look", TAIL, id="a", index=0)],
    "name comes late": [call(None, HEAD, id="a", index=0), call("look", TAIL, index=0)],
    "parsed already": [call("look", {"n": 1}, id="a", index=0)],
    **{
        f"then {later}": [call("look", id="a", index=0), call(None, ONE, index=0, **later)]
        for later in ({"id": "b"}, {"id": ""}, {"id": None}, {})
    },
}
PAIRS = {
    "same index": [call("look", ONE, id="a", index=0), call("look", TWO, id="b", index=0)],
    "same id": [call("look", ONE, id="a", index=0), call("look", TWO, id="a", index=1)],
    "no index": [call("look", ONE, id="a"), call("look", TWO, id="b")],
    "no id": [call("look", ONE, index=0), call("look", TWO, index=1)],
    "interleaved": [
        call("look", HEAD, id="a", index=0),
        call("look", HEAD, id="b", index=1),
        call(None, "1}", index=0),
        call(None, "2}", index=1),
    ],
}


@pytest.mark.parametrize("chunks", SPLITS.values(), ids=SPLITS)
async def test_one_call_stays_one_however_it_is_split(chunks):
    agent = await served(reply(*chunks), OK).ask()
    assert (agent.tools.ran, agent.state.messages[1].calls[0].call_id) == (
        [("look", {"n": 1})],
        "a",
    )


@pytest.mark.parametrize("chunks", PAIRS.values(), ids=PAIRS)
async def test_two_calls_stay_two_however_they_are_numbered(chunks):
    agent = await served(reply(*chunks), OK).ask()
    assert agent.tools.ran == [("look", {"n": 1}), ("look", {"n": 2})]


async def test_chunks_without_choices_are_tolerated_and_usage_is_read_after_the_finish():
    empty, usage = {"choices": []}, {"choices": [], "usage": {"total_tokens": 19}}
    stream = sse(empty, {"choices": [{"index": 0}]}, delta(content="ok"), finish("stop"), usage)
    agent = await served((200, stream)).ask()
    assert (agent.texts[-1], agent.hook.events[2].usage.total_tokens) == ("ok", 19)


@pytest.mark.parametrize(
    ("arguments", "reason", "ran"),
    [("", "stop", [("look", {})]), ('{"id":', "tool_calls", []), ("", "length", [])],
)
async def test_blank_arguments_mean_none_unless_they_were_cut_off(arguments, reason, ran):
    first = reply(delta(content="Checking"), call("look", arguments, id="a"), reason=reason)
    agent = await served(first, OK).ask()
    assert (agent.tools.ran, agent.texts[-1]) == (ran, "Ok")


async def test_a_finish_reason_that_promises_calls_but_brings_none_ends_the_loop():
    agent = await served(reply(delta(content="Hm"), reason="tool_calls")).ask()
    assert agent.state.run_outcome == Completed("other")


@pytest.fixture
async def signed():
    """A stored turn whose provider wants its reasoning and its signature back."""
    signed_call = call(
        "look", "{}", id="a", extra_content={"google": {"thought_signature": "c2ln"}}
    )
    return await served(reply(delta(reasoning_content="need stock"), signed_call), OK).ask()


@pytest.mark.parametrize("where", ["same turn", "reloaded", "copied"])
async def test_reasoning_and_signatures_go_back_to_their_provider(signed, where):
    agent = signed
    if where != "same turn":
        agent = served(OK, store=signed.store)
        await agent.initialize()
        if where == "copied":
            await agent.save_as_new_conversation()
        await agent.ask()
    sent = agent.transport.bodies[-1]["messages"][1]
    assert sent["reasoning_content"] == "need stock"
    assert sent["tool_calls"][0]["extra_content"] == {"google": {"thought_signature": "c2ln"}}


async def test_reasoning_and_signatures_never_go_to_another_provider(signed):
    agent = served(OK, store=signed.store, url="https://other.test/v1")
    await agent.initialize()
    await agent.ask()
    assert not re.search("need stock|c2ln", agent.transport.requests[0].body)


@pytest.mark.parametrize("cut", [lambda pieces: pieces, "".join], ids=["as sent", "by character"])
@pytest.mark.parametrize(
    ("pieces", "reasoning", "text"),
    [
        (["<t", "hink>hm</th", "ink>4 <"], "hm", "4 <"),
        (["\n<think>a < b</think>\n\nyes"], "a < b", "yes"),
        (["<think>cut </thi"], "cut </thi", ""),
        (["Use <think> tags"], "", "Use <think> tags"),
        (["<thi"], "", "<thi"),
    ],
)
async def test_think_tags_are_split_from_the_answer(pieces, reasoning, text, cut):
    agent = await served(reply(*(delta(content=piece) for piece in cut(pieces)))).ask()
    assert (agent.state.messages[1].reasoning, agent.state.messages[1].text) == (reasoning, text)


@pytest.mark.parametrize(
    "chunk",
    [
        {"error": {"message": "credit used up"}},
        {"object": "error", "message": "credit used up"},
        {"choices": [{"finish_reason": "error", "error": {"message": "credit used up"}}]},
    ],
)
async def test_an_error_inside_a_stream_fails_the_run_and_no_call_runs(chunk):
    agent = await served(
        (200, sse(delta(content="Par"), call("look", id="a"), chunk, "[DONE]"))
    ).ask()
    assert (agent.code, agent.tools.ran) == ("MODEL_FAILED", [])
    assert "credit used up" in agent.state.error.message


async def test_every_tool_name_is_legal_on_the_wire_and_reaches_its_own_tool():
    names = ["shop.find", "shop_find", "x" * 80, "x" * 81]
    first = await served(OK, names=names).ask()
    sent = [tool["function"]["name"] for tool in first.transport.bodies[0]["tools"]]
    assert all(re.fullmatch(r"[\w-]{1,64}", name) for name in sent)
    agent = await served(reply(*(call(name, id=name) for name in sent)), OK, names=names).ask()
    assert [name for name, _ in agent.tools.ran] == names


async def test_the_next_request_pairs_unknown_and_stopped_calls_with_results():
    agent = served(reply(call("teleport", id="a"), call("look", id="b")), OK)
    agent.tools.invoke = gate = Gate()
    turn = agent.send_message("Hi")
    await gate.reached()
    agent.abort()
    await soon(turn)
    await agent.ask()
    sent = agent.transport.bodies[1]["messages"]
    assert [entry.get("tool_call_id") for entry in sent] == [None, None, "a", "b", None]


@whole_and_by_character
async def test_a_server_that_answers_in_one_piece_instead_of_streaming_is_understood(cut):
    whole = 200, *cut(capture("openai-nonstream-tool-call.body.json"))
    agent = await served(whole, OK, names=["get_weather"]).ask()
    assert agent.tools.ran == [("get_weather", {"city": "Paris"})]


async def test_an_error_in_place_of_a_stream_is_shown():
    agent = await served((200, {"error": {"message": "Load a model first."}})).ask()
    assert agent.state.error.message == "models.test failed: Load a model first."


async def test_a_question_after_an_unanswered_one_does_not_make_two_user_messages():
    agent = await served((400, "No."), OK).ask("One")
    await agent.ask("Two")
    assert agent.transport.bodies[1]["messages"] == [{"role": "user", "content": "One\n\nTwo"}]


@pytest.mark.parametrize(
    ("url", "name"), [(URL, "max_tokens"), ("https://api.openai.com/v1", "max_completion_tokens")]
)
async def test_the_output_limit_has_the_name_that_the_host_takes(url, name):
    class Brief:
        def intercept(self, request, context, proceed):
            return proceed(replace(request, max_tokens=9), context)

    agent = await served(OK, url=url, api="openai", options={"model_interceptors": [Brief()]}).ask()
    assert {k: v for k, v in agent.transport.bodies[0].items() if "tokens" in k} == {name: 9}
