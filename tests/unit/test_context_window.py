"""Memory follows the model's real window, however that becomes known."""

import json
from dataclasses import replace
from itertools import cycle

import pytest
from support.agent import PHOTO, FakeTools, message
from support.http import json_response
from support.model import Call, OpenAIDialect, OpenAIServer, Think
from support.provider import capture, served, talking_to
from support.vendors import Ollama, refusal, tokens

from pywidget.controller import Preparation
from pywidget.memory import MemorySettings, is_summary
from pywidget.memory.overflow import is_overflow

MEMORY = MemorySettings()


def prose(words):
    return " ".join(["Each bin holds twelve crates of apples."] * (words // 7))


def shown(agent):
    return [each.text for each in agent.state.messages if each.text and not is_summary(each)]


class Strict(OpenAIServer):
    """Refuses what does not fit. With a `listing`, it also says so beforehand."""

    def __init__(self, window=4096, listing=None):
        super().__init__()
        self.window, self.listing, self.refused, self.listed = window, listing, [], 0

    def answer(self, request):
        if request.path == "/v1/models" and self.listing:
            self.listed += 1
            return json_response({"data": self.listing})
        if request.body and tokens(request.json) > self.window:
            self.refused.append(request)
            return refusal(f"This model's maximum context length is {self.window} tokens.")
        return super().answer(request)


async def converse(server, questions=12, **parts):
    server.summary = "Notes"
    server.will(*[prose(500)] * questions)
    agent = talking_to(server, memory=MEMORY, **parts)
    for number in range(questions):
        await agent.ask(f"Question {number}")
        assert (agent.code, agent.state.notices) == (None, ())
    return agent


async def test_the_setting_is_followed_and_the_server_is_not_asked():
    server = Strict(listing=[{"id": "small", "max_model_len": 10**6}])
    await converse(server, settings={"context_tokens": 4096})
    assert (server.refused, server.listed) == ([], 0)


@pytest.mark.parametrize(
    "listing",
    [
        [{"id": "any.gguf", "meta": {"n_ctx": 4096, "n_ctx_train": 10**6}}],
        [{"id": "large", "max_model_len": 10**6}, {"id": "small", "max_model_len": 4096}],
    ],
)
async def test_a_window_in_the_list_of_models_is_followed(listing):
    await converse(server := Strict(listing=listing))
    assert (server.refused, server.listed) == ([], 2)


async def test_a_refusal_reveals_the_window_once_for_the_whole_conversation():
    await converse(server := Strict(), questions=20)
    assert len(server.refused) == 1


async def test_ollama_is_asked_and_never_gets_more_than_it_reads():
    agent = await converse(server := Ollama())
    assert server.cut == []
    assert len(shown(agent)) == 24


async def test_a_short_question_costs_no_other_request():
    server = Strict(listing=[{"id": "small", "max_model_len": 4096}])
    await converse(server, questions=1)
    assert server.listed == 0


@pytest.mark.parametrize("tells", [True, False])
async def test_a_long_turn_never_acts_or_answers_without_its_question(tells):
    def step(body):
        if server.requests[-1] in server.cut:
            return ["Which question?", Call("write")]
        done = len(tools.ran)
        return Call("look", {"page": done}) if done < 8 else "Twelve crates."

    server, tools = Ollama(tells=tells), FakeTools(look=lambda _: prose(700))
    server.summary = "Notes"
    server.will(*[step] * 20)
    agent = await talking_to(server, memory=MEMORY, tools=tools).ask("How many crates?")
    assert shown(agent) == ["How many crates?", "Twelve crates."]
    assert {name for name, _ in tools.ran} == {"look"}
    assert len(server.cut) == (0 if tells else 1)


async def test_an_answer_to_a_request_that_was_cut_leaves_the_screen():
    server = Ollama(tells=False)
    server.summary = "Notes"
    server.will("Wrong", "Right")
    agent = talking_to(server, memory=MEMORY)
    history = [message(role, prose(600)) for role in ["user", "assistant"] * 6]
    agent.store.seed("old", *history)
    await agent.initialize()
    await agent.ask("Now")
    streamed = [s.streaming_assistant.content for s in agent.states if s.streaming_assistant]
    assert set(streamed) == {"Wrong", "Right"}
    assert agent.store.messages("old")[-1].text == "Right"


@pytest.mark.parametrize("tells", [True, False])
async def test_tools_that_cannot_fit_are_named_with_the_remedy_which_then_works(tells):
    server, tools = Ollama(tells=tells), FakeTools()
    tools.definitions = (replace(tools.definitions[0], description=prose(6000)),)
    server.will("Hello", "Hello")
    agent = await talking_to(server, memory=MEMORY, tools=tools).ask()
    assert (agent.code, shown(agent)) == ("CONTEXT_WINDOW_EXCEEDED", ["Hi"])
    for words in ("instructions and tools alone", "has 4096", "OLLAMA_CONTEXT_LENGTH=16384"):
        assert words in agent.state.error.message
    server.window = 16384
    await agent.retry()
    assert (agent.code, shown(agent)) == (None, ["Hi", "Hello"])


@pytest.mark.parametrize("server", [Ollama, Strict])
@pytest.mark.parametrize("calls", [1, 6])
async def test_results_that_are_larger_than_the_window_are_clipped_to_it(server, calls):
    (model := server()).will([Call("look", {"n": n}) for n in range(calls)], "Done")
    tools = FakeTools(look=lambda _: prose(7000))
    agent = await talking_to(model, memory=MEMORY, tools=tools).ask()
    assert (agent.code, agent.results[0][1]) == (None, prose(7000))
    assert tokens(model.requests[-1].json) < 4096


async def test_with_memory_off_a_request_that_was_cut_is_an_error():
    (server := Ollama(tells=False)).will("Wrong")
    agent = await talking_to(server).ask(prose(6000))
    assert (agent.code, shown(agent)[1:]) == ("CONTEXT_WINDOW_EXCEEDED", [])


class Counting(OpenAIServer):
    def __init__(self, count):
        super().__init__()
        self.count = count

    def answer(self, request):
        if request.path != "/v1/chat/completions":
            return super().answer(request)
        return self.respond(request, OpenAIDialect(self.count(request.json["messages"])))


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("-" * 40_000, lambda sent: 640 * len(sent)),
        ("库存不足" * 1500, lambda sent: 3000 * len(sent)),
        (prose(3000), lambda sent: 0),
        (prose(3000), lambda sent: tokens([each["content"] for each in sent])),
    ],
    ids=["long tokens", "Chinese", "no usage", "reasoning not counted"],
)
async def test_a_frugal_count_is_not_taken_for_a_cut(text, count):
    (server := Counting(count)).will(*[[Think(prose(500)), "Ok"]] * 2)
    agent = await talking_to(server, memory=MEMORY).ask(text, [PHOTO])
    await agent.ask("More")
    assert (agent.code, len(server.requests)) == (None, 2)


class CountsWhatIsNew(Counting):
    def __init__(self):
        super().__init__(self._new)
        self._cached = 0

    def _new(self, sent):
        before, self._cached = self._cached, tokens(sent)
        return self._cached - before


async def test_a_server_that_counts_only_what_it_has_not_cached_is_not_taken_to_cut():
    sizes = iter([300, 3000])
    (server := CountsWhatIsNew()).will(Call("look", {"n": 1}), Call("look", {"n": 2}), "Ok")
    tools = FakeTools(look=lambda _: prose(next(sizes)))
    agent = await talking_to(server, memory=MEMORY, tools=tools, instructions=prose(5000)).ask()
    assert (agent.code, len(server.requests)) == (None, 3)


async def test_providers_behind_a_router_may_count_a_little_differently():
    rates = cycle([1.04, 1])
    (server := Counting(lambda sent: round(tokens(sent) * next(rates)))).will(*["Ok"] * 4)
    agent = talking_to(server, memory=MEMORY, instructions=prose(6000))
    for _ in range(4):
        await agent.ask()
    assert (agent.code, len(server.requests)) == (None, 4)


async def test_reasoning_that_outlasted_a_summary_may_be_dropped_at_the_next_question():
    def count(sent):
        question = max(at for at, each in enumerate(sent) if each["role"] == "user")
        return tokens([each["content"] for each in sent[:question]]) + tokens(sent[question:])

    server, tools = Counting(count), FakeTools(look=lambda _: prose(1500))
    server.summary = "Notes"
    server.will(*([Think(prose(600)), Call("look", {"n": n})] for n in range(10)), "Ok", "Bye")
    agent = await talking_to(server, memory=MEMORY, tools=tools).ask()
    asked = len(server.requests)
    assert any(map(is_summary, agent.state.messages))
    await agent.ask("Thanks")
    assert (agent.texts[-1], len(server.requests)) == ("Bye", asked + 1)


async def test_a_server_that_was_down_when_asked_for_its_window_is_asked_again():
    class Starting(Ollama):
        is_up = False

        def answer(self, request):
            return super().answer(request) if self.is_up else refusal("Not yet")

    agent = await talking_to(server := Starting()).ask(prose(6000))
    server.is_up = True
    await agent.retry()
    assert (agent.code, server.cut) == ("CONTEXT_WINDOW_EXCEEDED", [])


@pytest.mark.parametrize(("window", "words"), [(4096, 1500), (None, 4000)])
async def test_earlier_page_contexts_give_way_before_anything_is_summarised(window, words):
    (server := Strict(window or 24_000)).will(*["Ok"] * 8)
    agent = talking_to(server, memory=MEMORY, settings={"context_tokens": window})
    for number in range(8):
        agent.preparation = Preparation(agent.tools, host_context=f"Page {number}. {prose(words)}")
        await agent.ask()
        assert (agent.code, f"Page {number}." in server.requests[-1].body.decode()) == (None, True)
    assert (len(server.requests), server.refused) == (8, [])


async def test_a_question_that_was_too_long_does_not_block_the_next():
    (server := Strict()).will("Hello", "Bye")
    agent = await talking_to(server, memory=MEMORY).ask(prose(6000))
    assert agent.code == "CONTEXT_WINDOW_EXCEEDED"
    await agent.ask("Hi")
    await agent.ask("Thanks")
    assert shown(agent) == [prose(6000), "Hi", "Hello", "Thanks", "Bye"]


def overflow(words, **details):
    return 400, {"error": {"message": words, **details}}


TOO_LONG = "prompt is too long: 210000 tokens > 200000 maximum"


@pytest.mark.parametrize(
    ("response", "window"),
    [
        ((400, capture("openai-context-overflow.body.json")), 2048),
        (overflow("Input tokens exceed the configured limit of 272,000 tokens."), 272_000),
        (overflow("Please reduce the length.", code="context_length_exceeded"), None),
        (overflow("Too much.", code="context_length_exceeded"), None),
        (overflow(TOO_LONG), 200_000),
        (
            overflow(
                "Provider returned error", metadata={"raw": json.dumps({"message": TOO_LONG})}
            ),
            200_000,
        ),
        (
            overflow(
                "input length and max_tokens exceed context limit: 1990 + 900 > 2000, decrease"
            ),
            2000,
        ),
        (
            overflow(
                "The input token count (9000) exceeds the maximum number of tokens allowed (8192)."
            ),
            8192,
        ),
        (
            overflow("Prompt too large for model with 32768 maximum context length"),
            32768,
        ),
        (overflow("Current length is 9000 while limit is 8192"), 8192),
        (overflow("invalid params, context window exceeds limit (2013)"), None),
        (overflow("Input length (9000) exceeds model's maximum context length (8192)."), 8192),
        (overflow("Input length 9000 exceeds the maximum allowed input length of 8192"), 8192),
        (overflow("Range of input length should be [1, 30720]"), 30720),
        (overflow("prompt token count of 9000 exceeds the limit of 8192"), 8192),
        ((200, 'data: {"type": "error", "code": "context_length_exceeded"}\n\n'), None),
    ],
)
async def test_an_overflow_is_known_by_its_code_or_its_words(response, window):
    error = (await served(response).ask()).state.error
    assert (error.code, error.context_tokens) == ("CONTEXT_WINDOW_EXCEEDED", window)


BUSY = {"error": {"code": 429, "message": "Limit 6000; please reduce the length of the messages."}}


@pytest.mark.parametrize("response", [(429, BUSY), (200, f"data: {json.dumps(BUSY)}\n\n")])
async def test_a_limit_for_each_minute_is_no_overflow(response):
    agent = await served(*[response] * 4).ask()
    assert (is_overflow(agent.state.error), len(agent.waits)) == (False, 3)
