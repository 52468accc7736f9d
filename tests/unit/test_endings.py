"""Answers that end early, and reasoning that is written into one."""

import pytest
from support.agent import sse
from support.model import Finish, OpenAIServer
from support.provider import served, talking_to
from support.replies import delta, reply
from support.vendors import Claude, Gpt


@pytest.mark.parametrize(
    ("server", "api", "reason", "code"),
    [
        (OpenAIServer, "openai", "content_filter", "MODEL_DECLINED"),
        (OpenAIServer, "openai", "content_filter: RECITATION", "MODEL_DECLINED"),
        (OpenAIServer, "openai", "insufficient_system_resource", "MODEL_INTERRUPTED"),
        (OpenAIServer, "openai", "OTHER", "MODEL_INTERRUPTED"),
        (OpenAIServer, "openai", "function_call_filter: MALFORMED", "MODEL_INTERRUPTED"),
        (Gpt, "openai-responses", "content_filter", "MODEL_DECLINED"),
        (Gpt, "openai-responses", "reasoning_deadline_exceeded", "MODEL_INTERRUPTED"),
        (Claude, "anthropic", "refusal", "MODEL_DECLINED"),
        (Claude, "anthropic", "pause_turn", "MODEL_INTERRUPTED"),
    ],
)
async def test_an_answer_that_was_cut_is_kept_and_never_looks_complete(server, api, reason, code):
    (model := server()).will(["Take 2 tablets, but do not", Finish(reason)])
    agent = await talking_to(model, api).ask()
    assert (agent.texts[-1], agent.code) == ("Take 2 tablets, but do not", code)
    assert reason.lower() in agent.state.error.message
    await (reloaded := talking_to(model, api, store=agent.store)).initialize()
    assert reloaded.state.run_outcome.type == "cancelled"


async def test_groqs_own_report_of_an_early_end_wins_over_its_finish_reason():
    last = {"choices": [{"finish_reason": "stop"}], "x_groq": {"error": "over_capacity"}}
    agent = await served((200, sse(delta(content="Take 2"), last, "[DONE]"))).ask()
    assert (agent.texts[-1], agent.code) == ("Take 2", "MODEL_INTERRUPTED")
    assert "over_capacity" in agent.state.error.message


async def test_reasoning_without_an_answer_is_no_answer():
    agent = await served(reply(delta(content="<think>Hm</think>"))).ask()
    assert (agent.code, agent.state.error.retryable) == ("MODEL_INTERRUPTED", True)


async def test_a_limit_that_was_spent_on_hidden_reasoning_is_named():
    agent = await served(reply(reason="length")).ask()
    assert "max_output_tokens" in agent.state.error.message


@pytest.mark.parametrize(
    ("written", "reasoning", "answer"),
    [
        ("count the bins</think>Four left.", "count the bins", "Four left."),
        ("Hm.\n</think>\n\nYes", "Hm.", "Yes"),
        ("</think>Yes", "", "Yes"),
        ('Say "no." </think>No.', 'Say "no."', "No."),
        *(
            (text, "", text)
            for text in (
                "End it with `</think>`, then go on.",
                "The tag </think> ends it.",
                "Write <think>this</think> first.",
                "```\n</think>\n```",
            )
        ),
    ],
)
async def test_reasoning_that_the_template_opened_is_taken_out_of_the_answer(
    written, reasoning, answer
):
    agent = await served(reply(*(delta(content=each) for each in written))).ask()
    assert (agent.state.messages[1].reasoning, agent.texts[1]) == (reasoning, answer)
