"""How providers differ: what is known of a host, and what a refusal teaches.

The refusals are worded as their providers word them.
"""

import json
import logging

import pytest
from support.agent import PHOTO, FakeTools, FakeTransport, Gate, failure, message, soon, sse
from support.provider import URL, served
from support.replies import CHAT, OK, PARIS, SETTINGS, VENDOR, delta, refused, reply

from pywidget.errors import ConfigError
from pywidget.models import ModelSettings, Provider, ProviderModel
from pywidget.protocol.messages import Message, ToolCallBlock, ToolResultBlock
from pywidget.protocol.stream import ModelRequest, RunContext
from pywidget.runtime.asides import ResultWithImages


@pytest.mark.parametrize(
    ("api", "fields"),
    [
        ("openai", {"max_tokens": 900, "reasoning_effort": "low"}),
        (
            "openai-responses",
            {"max_output_tokens": 900, "reasoning": {"summary": "auto", "effort": "low"}},
        ),
        ("anthropic", {"max_tokens": 900, "output_config": {"effort": "low"}}),
    ],
)
async def test_each_dialect_carries_each_setting(api, fields):
    agent = await served(OK[api], api=api, settings=SETTINGS | {"extra": {"top_k": 20}}).ask()
    assert agent.transport.bodies[0].items() >= (fields | {"temperature": 0, "top_k": 20}).items()


async def test_extra_adds_to_a_table_that_the_dialect_writes():
    settings = {"reasoning_effort": "low", "extra": {"reasoning": {"summary": "detailed"}}}
    agent = await served(OK["openai-responses"], api="openai-responses", settings=settings).ask()
    assert agent.transport.bodies[0]["reasoning"] == {"effort": "low", "summary": "detailed"}


@pytest.mark.parametrize(
    "settings",
    [
        {"temperature": -1},
        {"temperature": float("nan")},
        {"max_output_tokens": 0},
        {"context_tokens": True},
        {"reasoning_effort": ""},
        {"extra": {"messages": []}},
        {"extra": {"seed": {1}}},
        {"extra": {"max_tokens": 9000}},
    ],
)
def test_a_setting_that_cannot_be_used_is_refused_by_name(settings):
    with pytest.raises(ConfigError, match=next(iter(settings))):
        ModelSettings(**settings)


FORBIDDEN = {"type": "extra_forbidden", "loc": ["body", "stream_options"], "msg": "Not permitted"}
NEW_NAME = "Unsupported parameter: 'max_tokens' is not supported. Use 'max_completion_tokens'."
UNVERIFIED = "Your organization must be verified to generate reasoning summaries."
CORRECTED = {
    "limit's name": (
        "openai",
        refused(NEW_NAME),
        {"max_tokens": None, "max_completion_tokens": 900},
    ),
    "behind a router": (
        "openai",
        refused("Provider returned error", metadata={"raw": json.dumps(refused(NEW_NAME)[1])}),
        {"max_tokens": None, "max_completion_tokens": 900},
    ),
    "limit's size": (
        "anthropic",
        refused("max_tokens: 900 > 512, which is the maximum allowed number of output tokens"),
        {"max_tokens": 512},
    ),
    "usage": (
        "openai",
        (422, {"detail": [FORBIDDEN | {"input": "the temperature is unknown"}]}),
        {"stream_options": None},
    ),
    "cache": (
        "anthropic",
        refused("cache_control: Extra inputs are not permitted"),
        {
            "cache_control": None,
            "tools": [
                {"name": "look", "description": "A tool.", "input_schema": {"type": "object"}}
            ],
        },
    ),
    "summaries": (
        "openai-responses",
        refused(UNVERIFIED, param="reasoning.summary", code="unsupported_value"),
        {"reasoning": {"effort": "low"}},
    ),
    "encryption": (
        "openai-responses",
        refused("Encrypted content is not supported with this model.", param="include"),
        {"include": None},
    ),
}
DROPPED = {
    "temperature": ("anthropic", "`temperature` is deprecated for this model.", "temperature"),
    "reasoning_effort": ("openai", '"smol" does not support thinking', "reasoning_effort"),
}


@pytest.mark.parametrize("case", CORRECTED)
async def test_a_refusal_that_names_an_optional_field_is_corrected_once_and_remembered(case):
    api, response, changes = CORRECTED[case]
    agent = await served(response, OK[api], OK[api], api=api, settings=SETTINGS).ask()
    agent.start_new_conversation()
    await agent.ask()
    first, second, third = agent.transport.bodies
    assert second == third == {k: v for k, v in (first | changes).items() if v is not None}
    assert (agent.texts[-1], agent.waits) == (PARIS, [])


@pytest.mark.parametrize("setting", DROPPED)
async def test_the_owner_is_told_once_of_a_setting_that_the_model_refuses(setting, caplog):
    api, words, field = DROPPED[setting]
    agent = await served(refused(words), OK[api], OK[api], api=api, settings=SETTINGS).ask()
    await agent.ask()
    assert [field in body for body in agent.transport.bodies] == [True, False, False]
    [record] = caplog.records
    assert (record.levelno, setting in record.message) == (logging.WARNING, True)


async def test_a_correction_that_did_not_help_is_neither_repeated_nor_remembered():
    refusal = refused("Unknown field: stream_options")
    agent = await served(refusal, refusal, CHAT).ask()
    assert "stream_options" in agent.state.error.message
    await agent.retry()
    assert ["stream_options" in body for body in agent.transport.bodies] == [True, False, True]


@pytest.mark.parametrize(
    ("api", "words", "settings"),
    [
        ("openai-responses", "Unsupported parameter: 'store'.", {}),
        ("openai-responses", "Unsupported parameter: 'max_output_tokens'.", SETTINGS),
        ("openai", "Unknown parameter: 'top_k'.", {"extra": {"top_k": 20}}),
        ("openai", "temperature: range: 0..1", {"temperature": 1.5}),
    ],
)
async def test_privacy_the_cost_limit_and_a_mistake_of_the_owners_are_never_dropped(
    api, words, settings
):
    agent = await served(refused(words), OK[api], api=api, settings=settings).ask()
    assert (len(agent.transport.requests), words in agent.state.error.message) == (1, True)


async def events_of(model, text="Hi", **fields):
    request = ModelRequest("reply", (message("user", text),), None, (), **fields)
    return [event async for event in model.stream(request, RunContext("trace", None))]


async def test_one_requests_temperature_costs_later_ones_neither_reasoning_nor_the_owners():
    words = "`temperature` may only be set to 1 when thinking is enabled or in adaptive mode."
    transport = FakeTransport(refused(words), *[OK["anthropic"]] * 2)
    settings = ModelSettings(temperature=1, reasoning_effort="high")
    model = ProviderModel(Provider(URL, "smol", None, "anthropic", settings), transport)
    await events_of(model, temperature=0.5)
    await events_of(model)
    sent = [("thinking" in body, body.get("temperature")) for body in transport.bodies]
    assert sent == [(True, 0.5), (True, None), (True, 1)]


async def test_a_refusal_that_quotes_one_request_does_not_switch_the_api_for_later_ones():
    transport = FakeTransport(refused("Got 'v1/responses'"), OK["openai-responses"], CHAT)
    model = ProviderModel(Provider(URL, "smol"), transport)
    await events_of(model, "v1/responses")
    await events_of(model)
    assert ["messages" in body for body in transport.bodies] == [True, False, True]


async def test_where_the_other_api_is_missing_the_reason_for_trying_it_is_told():
    words = "To use function tools, use /v1/responses or set reasoning_effort to 'none'."
    agent = await served(refused(words), refused("Not found", 404)).ask()
    assert words in agent.state.error.message


async def test_a_question_that_was_declined_does_not_block_the_next():
    declined = refused("Filtered.", code="content_filter")
    agent = await served(declined, declined, CHAT, CHAT).ask("Rude")
    await agent.ask("Polite")
    assert "no longer sent" in agent.state.notices[0].message
    await agent.ask("Thanks")
    assert agent.texts == ["Rude", "Polite", PARIS, "Thanks", PARIS]
    assert ["Rude" in str(body) for body in agent.transport.bodies] == [True, True, False, False]


async def test_an_unanswered_question_is_sent_again_if_it_was_not_the_cause():
    declined = refused("Filtered.", code="content_filter")
    agent = await served(refused("Down"), declined, declined, CHAT).ask("Polite")
    await agent.ask("Rude")
    await agent.retry()
    assert "Polite" in str(agent.transport.bodies[-1])


@pytest.mark.parametrize(
    "failures", [[refused("Too large", 413)], [refused("Bad")], [refused("Oh", 500)] * 4]
)
async def test_a_tools_image_is_left_out_whatever_the_words_of_the_refusal(failures):
    call = {"id": "a", "function": {"name": "look", "arguments": "{}"}}
    agent = served(reply(delta(tool_calls=[call])), *failures, CHAT)
    agent.tools._behaviours["look"] = lambda _: ResultWithImages("a", "Seen", False, (PHOTO,))
    await agent.ask()
    assert ["image_url" in str(body) for body in agent.transport.bodies[-2:]] == [True, False]
    assert agent.texts[-1] == PARIS


async def test_the_name_of_a_tool_does_not_make_a_refusal_one_of_images():
    agent = served(refused("Invalid schema for 'resize_image'."), names=["resize.image"])
    assert (await agent.ask("See", [PHOTO])).code == "MODEL_FAILED"


async def test_a_limit_on_output_is_fitted_into_a_window_that_counts_it():
    words = (
        "This model's maximum context length is 4096 tokens. However, you requested 8242 tokens "
        "(50 in the messages, 8192 in the completion)."
    )
    agent = await served(refused(words), CHAT, settings={"max_output_tokens": 8192}).ask()
    assert 3500 < agent.transport.bodies[1]["max_tokens"] < 4046
    agent = served(refused(words), CHAT, settings={"max_output_tokens": 8192}, url=VENDOR)
    assert (await agent.ask("word " * 2600)).transport.bodies[-1]["max_tokens"] == 1024


async def stopped_after_a_result(*responses, **options):
    call = ToolCallBlock("call_of-another-provider", "look", {})
    result = ToolResultBlock.answering(call, "4", is_error=False)
    agent = served(*responses, **options)
    history = Message("m1", "assistant", (call,)), Message("m2", "tool", (result,))
    agent.store.seed("old", message("user", "Look"), *history)
    await agent.initialize()
    return (await agent.ask("Again")).transport.bodies[-1]["messages"]


MISTRALS = [
    refused("Unexpected role 'user' after role 'tool'"),
    refused("Tool call id was x but must be a-z, A-Z, 0-9, with a length of 9."),
]


@pytest.mark.parametrize(("host", "refusals"), [("api.mistral.ai", []), ("own.test", MISTRALS)])
async def test_mistral_gets_a_reply_after_each_result_and_ids_of_nine_characters(host, refusals):
    sent = await stopped_after_a_result(*refusals, CHAT, url=f"https://{host}/v1")
    assert [each["role"] for each in sent] == ["user", "assistant", "tool", "assistant", "user"]
    call_id = sent[1]["tool_calls"][0]["id"]
    assert (len(call_id), call_id.isalnum(), sent[2]["tool_call_id"]) == (9, True, call_id)


DEEPSEEKS = [
    refused("The `reasoning_content` in the thinking mode must be passed back to the API.")
]


@pytest.mark.parametrize(("host", "refusals"), [("api.deepseek.com", []), ("own.test", DEEPSEEKS)])
async def test_deepseek_gets_reasoning_content_even_where_there_was_none(host, refusals):
    sent = await stopped_after_a_result(*refusals, CHAT, url=f"https://{host}/v1")
    assert sent[1]["reasoning_content"] == ""


async def test_content_that_is_a_list_gives_reasoning_and_an_answer_and_goes_back_as_one():
    thinking = {"type": "thinking", "thinking": [{"type": "text", "text": "Count"}]}
    text = {"type": "text", "text": "Four"}
    first = reply(delta(content=[thinking]), delta(content=[text]), delta(content=" left."))
    agent = await served(first, CHAT).ask()
    assert (agent.state.messages[1].reasoning, agent.texts[1]) == ("Count", "Four left.")
    await agent.ask()
    sent = agent.transport.bodies[1]["messages"][1]["content"]
    assert sent == [thinking, text | {"text": "Four left."}]


def details(*pieces):
    return [delta(reasoning_details=[piece]) for piece in pieces]


CLAUDES = {"type": "reasoning.text", "format": "anthropic-claude-v1", "index": 0}
GEMINIS = {"type": "reasoning.encrypted", "format": "google-gemini-v1", "data": "x", "index": 0}


async def test_reasoning_details_go_back_merged_by_type_and_index():
    summary = {"type": "reasoning.summary", "index": 0}
    pieces = details(
        CLAUDES | {"text": "One ", "signature": None},
        CLAUDES | {"text": "Other", "index": 1},
        CLAUDES | {"text": "two", "signature": ""},
        CLAUDES | {"signature": "s"},
        CLAUDES | {"text": "Next"},
        *(summary | {"summary": each} for each in "ab"),
        GEMINIS,
        GEMINIS,
    )
    agent = await served(reply(*pieces, delta(content="Ok")), CHAT).ask()
    await agent.ask()
    assert agent.transport.bodies[1]["messages"][1]["reasoning_details"] == [
        CLAUDES | {"text": "One two", "signature": "s"},
        CLAUDES | {"text": "Other", "index": 1},
        CLAUDES | {"text": "Next"},
        summary | {"summary": "ab"},
        GEMINIS,
        GEMINIS,
    ]


@pytest.mark.parametrize(
    ("detail", "kept"), [(CLAUDES | {"signature": "s"}, False), (GEMINIS, True)]
)
async def test_through_a_router_only_claudes_thinking_goes_stale(detail, kept):
    agent = await served(reply(*details(detail), delta(content="Ok")), CHAT).ask()
    agent.tools.definitions = FakeTools().definitions
    await agent.ask()
    assert ("reasoning_details" in agent.transport.bodies[1]["messages"][1]) == kept


@pytest.mark.parametrize(
    ("response", "key", "code", "words"),
    [
        (
            (400, json.dumps([refused("Missing or invalid Authorization header.")[1]])),
            None,
            "API_KEY_REQUIRED",
            "needs an API key",
        ),
        (refused("Please pass a valid API key"), "k", "API_KEY_REQUIRED", "did not accept"),
        (CHAT, "sk-abc…xyz", "API_KEY_REQUIRED", "the character '…'"),
        (
            refused("Check your plan.", 429, code="insufficient_quota"),
            "k",
            "MODEL_FAILED",
            "no credit",
        ),
        (
            refused("See registry.ollama.ai, or ollama list"),
            "ollama",
            "MODEL_FAILED",
            "See registry.ollama.ai, or ollama list",
        ),
        (refused("The next x is wrong"), "x", "MODEL_FAILED", "The next [key] is wrong"),
        (
            refused("Provider returned error", metadata={"raw": '{"error": "Bad schema"}'}),
            None,
            "MODEL_FAILED",
            "Provider returned error: Bad schema",
        ),
        (refused("Filtered.", code="content_filter"), None, "MODEL_DECLINED", "content policy"),
    ],
)
async def test_a_refusal_is_put_down_to_its_real_cause(response, key, code, words):
    agent = await served(response, key=key).ask()
    assert (agent.code, agent.waits) == (code, [])
    assert words in agent.state.error.message


async def test_a_vendor_whose_refusal_a_page_cannot_read_is_asked_a_key_for():
    agent = await served(failure("NETWORK_ERROR"), url="https://api.openai.com/v1").ask()
    assert agent.code == "API_KEY_REQUIRED"


@pytest.mark.parametrize(
    "response",
    [
        refused("Invalid content type. image_url is only supported by certain models."),
        refused("unknown variant `image_url`, expected `text`"),
        refused("messages[0].content must be a string"),
        refused("No endpoints found that support image input", 404),
        refused("image input is not supported - hint: provide the mmproj", 500),
    ],
)
async def test_a_conversation_goes_on_without_an_image_that_the_model_refuses(response):
    agent = await served(response, CHAT).ask("See", [PHOTO])
    assert (agent.code, agent.waits) == ("IMAGES_REFUSED", [])
    await agent.drop_images()
    await agent.retry()
    assert agent.texts[-1] == PARIS


@pytest.mark.parametrize(
    "noise", ["data: \n\n", "data:  \n\n", "data: : wait\n\n", "data: : wait\n", "data: ping\n\n"]
)
async def test_keep_alives_that_a_proxy_has_wrapped_are_ignored(noise):
    assert (await served((200, noise, CHAT[1])).ask()).texts[-1] == PARIS


@pytest.mark.parametrize("key", ["type", "code"])
async def test_a_server_error_inside_a_stream_is_retried_while_nothing_has_been_written(key):
    started = {"type": "response.output_item.added", "item": {"type": "reasoning", "id": "a"}}
    failed = 200, sse(started, {"error": {key: "server_error"}})
    agent = await served(failed, OK["openai-responses"], api="openai-responses").ask()
    assert (agent.texts, agent.waits) == (["Hi", PARIS], [0.5])


async def test_stop_ends_the_wait_for_a_corrected_request():
    agent = served(refused(NEW_NAME), (200, gate := Gate()), settings=SETTINGS)
    turn = agent.send_message("Hi")
    await gate.reached()
    agent.abort()
    await soon(turn)
    assert (agent.transport.closed, agent.state.run_outcome.type) == (2, "cancelled")
