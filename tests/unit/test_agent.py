"""`Agent` from a Python program: hooks, typed output, and what a tool asks of its turn."""

import asyncio
import enum
import re
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Annotated, Literal

import pytest
from annotated_types import Ge
from pydantic import BaseModel, field_validator
from support.agent import Agent as Chat
from support.agent import failure
from support.manual import example

from pywidget import Agent, AgentError, Limits, Refuse, Retry, ToolError, ask, llm, tool
from pywidget.agent.attendant import Attendant
from pywidget.agent.hooks import Hooks
from pywidget.errors import ConfigError
from pywidget.gateway import Provider, User
from pywidget.protocol.messages import Message, TextBlock
from pywidget.runtime import RuntimeOptions
from pywidget.scope import Task
from pywidget.testing import Conversation, ScriptedModel, calls, last_result, run_agent, says
from pywidget.tools import Toolbox


def scripted(*steps):
    return ScriptedModel([says(step) if isinstance(step, str) else step for step in steps])


def echo(request):
    return says(last_result(request).text)


def texts(request):
    return [message.text for message in request.messages]


@pytest.fixture
def written():
    return []


@pytest.fixture
def write(written):
    @tool
    def write(text: str = "x") -> str:
        """Write."""
        written.append(text)
        return f"Wrote {text}."

    return write


def using(work, **options):
    """An agent with one tool, which gives what `work` does."""

    @tool(**{"read_only": True} | options)
    async def use() -> str:
        """Use."""
        return repr(await work())

    return Agent(tools=[use])


@pytest.fixture
def manual(tmp_path, monkeypatch):
    (tmp_path / "agent.py").write_text(example("agent", "# agent.py"))
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.chdir(tmp_path)
    yield
    sys.modules.pop("agent", None)


async def test_the_manuals_test_passes(manual):
    exec(example("agent", "Conversation(agent"), module := {})
    await asyncio.to_thread(module["test_a_customer_is_deleted_once_approved"])
    assert sys.modules["agent"].CUSTOMERS == {}


async def test_the_manuals_program_runs_on_the_model_that_the_variables_name(
    manual, model, monkeypatch, capsys
):
    monkeypatch.setenv("BASE_URL", model.url)
    monkeypatch.setenv("MODEL", "scripted")
    model.will('[{"id": 17, "name": "Harbour Bakery"}]', ["Bread", " rolls."])
    exec(example("agent", "async def main"), module := {"__name__": __name__})
    await module["main"]()
    assert capsys.readouterr().out == "[Customer(id=17, name='Harbour Bakery')] 40\nBread rolls."
    assert "Who is customer 17?" in model.requests[1].body.decode()


async def test_the_manuals_tool_asks_the_user_and_the_model():
    exec(example("agent", "book_visit"), module := {"__name__": __name__})
    model = scripted(calls("book_visit", customer="Harbour"), "bad", echo)
    visit = {"day": date(2027, 3, 4), "kind": "Demo"}
    result = await module["agent"].run("Book", model=model, approve=True, answers=[visit])
    assert result.answer == "Booked a Demo for 1 on 2027-03-04. Their mood is bad."
    assert result.usage.model_calls == 3


def test_a_program_that_is_not_async_can_name_its_provider(model):
    model.will("Hello.")
    with ThreadPoolExecutor() as pool:
        run = pool.submit(Agent().run_sync, "Hi", model=Provider(model.url, "small"))
    assert (run.result().output, model.requests[0].json["model"]) == ("Hello.", "small")


# Hooks


def raising(error):
    def hook(*_):
        raise error

    return hook


def changing(turn, call):
    call.arguments["text"] = "safe"


@pytest.mark.parametrize(
    ("hook", "problem"),
    [
        (raising(KeyError("x")), r"failed with KeyError: 'x' \(test_agent.py, line \d+\)"),
        (raising(Refuse("No")), "failed with Refuse: No"),
        (raising(SystemExit()), "failed with SystemExit"),
        (raising(asyncio.CancelledError()), "failed with CancelledError"),
        (lambda turn, call: False, r"returned bool; to object, raise ToolError.*test_agent.py"),
        (changing, "changed the arguments"),
    ],
)
async def test_a_guard_that_goes_wrong_fails_the_turn_and_nothing_runs(
    hook, problem, write, written
):
    (agent := Agent(tools=[write])).before_tool(hook)
    with pytest.raises(AgentError, match=problem):
        await agent.run("Go", model=scripted(calls(write, text="a")), approve=True)
    assert written == []


@pytest.mark.parametrize("hook", [raising(ValueError("secret")), lambda turn, call, result: None])
async def test_a_result_whose_hook_fails_never_reaches_the_model(hook, write):
    (agent := Agent(tools=[write])).after_tool(hook)
    with pytest.raises(AgentError, match="after_tool") as failure:
        await agent.run("Go", model=(model := scripted(calls(write), "Ok")), approve=True)
    assert "secret" not in str(failure.value)
    assert len(model.requests) == 1


async def test_hooks_of_one_kind_run_in_order_and_see_the_turn_so_far(write):
    agent, seen = Agent(instructions="Standing.", tools=[write]), []
    agent.instructions(lambda turn: f"For {turn.context}.")
    agent.instructions(lambda turn: None)
    agent.after_tool(lambda turn, call, result: result.upper())
    agent.after_tool(lambda turn, call, result: f"{call.name}: {result}")
    agent.after_answer(lambda turn, answer: seen.append((turn.question, turn.calls, answer)))
    model = scripted(calls(write, text="a"), "Ok")
    result = await agent.run("Go", model=model, approve=True, context="the shop")
    assert texts(model.requests[0])[:2] == ["Standing.", "For the shop."]
    assert result.calls[0].result == "write: WROTE A."
    assert seen == [("Go", result.calls, "Ok")]


async def test_answers_are_sent_back_only_within_the_limit():
    (agent := Agent()).after_answer(raising(Retry("Too long.")))
    model = ScriptedModel([], otherwise=says("Long"))
    with pytest.raises(AgentError, match=r"limit of 3 model calls.*Too long"):
        await agent.run("Go", model=model, limits=Limits(max_model_calls=3))
    assert len(model.requests) == 3


async def test_a_hook_can_give_up_and_the_answers_that_it_sent_back_are_not_kept():
    agent = Agent()

    @agent.after_answer
    async def check(turn, answer):
        raise Refuse("I cannot say.") if turn.retries else Retry("No.")

    stream = agent.stream("Go", model=ScriptedModel({"Go": [says("One"), says("Two")]}))
    assert [text async for text in stream] == ["I cannot say."]
    assert [each.text for each in stream.result.history] == ["Go", "I cannot say."]
    assert stream.result.refused


async def test_a_plain_hook_that_blocks_holds_up_neither_the_loop_nor_a_stop():
    began, release = asyncio.Event(), threading.Event()
    loop = asyncio.get_running_loop()

    def block(turn):
        loop.call_soon_threadsafe(began.set)
        release.wait()

    (agent := Agent()).before_question(block)
    running = asyncio.ensure_future(agent.run("Go", model=(model := scripted("Never"))))
    await began.wait()
    running.cancel()
    with pytest.raises(asyncio.CancelledError):
        await running
    release.set()
    assert model.requests == []


async def test_a_hook_can_ask_the_model():
    agent = Agent()

    @agent.before_question
    async def screen(turn):
        if await llm(f"Is this rude? {turn.question}", output=bool):
            raise Refuse("Please be polite.")

    chat = Conversation(agent, model=(model := scripted("true", "false", "Hello.")))
    assert (await chat.say("Oi")).answer == "Please be polite."
    assert (await chat.say("Hi")).answer == "Hello."
    assert texts(model.requests[-1]) == ["Hi"]


def test_a_hook_with_the_wrong_parameters_is_refused_at_once():
    with pytest.raises(ConfigError, match=r"takes \(turn, call\)"):
        Agent().before_tool(lambda call: None)


# Output


class Colour(enum.Enum):
    RED = "red"


@dataclass
class Line:
    count: Annotated[int, Ge(1)]
    due: date


class Even(BaseModel):
    n: int

    @field_validator("n")
    @classmethod
    def even(cls, n):
        assert n % 2 == 0, "must be even"
        return n


LINE = '{"count": 2, "due": "2027-03-04"}'


@pytest.mark.parametrize(
    ("output", "wrong", "reason", "right", "value"),
    [
        (int, '"Seven"', "not of type 'integer'", "7", 7),
        (bool, "[", "not valid JSON", "false", False),
        (Colour, "blue", "'blue' is not one of", "red", Colour.RED),
        (Literal["1", "2"], '"3"', "not one of", "2", "2"),
        (date | None, '"soon"', "soon", "null", None),
        (str | None, "Sorry, I cannot say.", "not valid JSON", '"Yes"', "Yes"),
        (int, "Not\n```\n5\n```\nbut 7", "not valid JSON", "7", 7),
        (Decimal, "{}", "{}", '"0.10"', Decimal("0.10")),
        (Even, '{"n": 3}', "n: .*must be even", '{"n": 4}', Even(n=4)),
        (
            list[Line],
            f"[{LINE.replace('2', '0', 1)}]",
            r"0\.count: 0 is less than",
            f"```json\n[{LINE}]\n```",
            [Line(2, date(2027, 3, 4))],
        ),
    ],
)
async def test_invalid_output_goes_back_with_the_reason(output, wrong, reason, right, value):
    result = await Agent().run("Go", output=output, model=(model := scripted(wrong, right)))
    assert result.output == value
    assert re.search(reason, texts(model.requests[1])[-1])


async def test_a_refusal_cannot_pass_for_typed_output():
    (agent := Agent()).before_question(raising(Refuse("No.")))
    with pytest.raises(Refuse, match="No"):
        await agent.run("Go", output=list[int], model=scripted())


async def test_leaving_a_stream_early_stops_the_run(write, written):
    model = ScriptedModel([says("One two") + calls(write)], seconds_per_word=0.001)
    pieces = aiter(stream := Agent(tools=[write]).stream("Go", model=model, approve=True))
    assert await anext(pieces) == "One"
    await pieces.aclose()
    with pytest.raises(RuntimeError, match="only once"):
        await anext(aiter(stream))
    assert (written, len(model.requests)) == ([], 1)


# Approval


async def test_writes_are_declined_unless_the_program_approves_them(write, written):
    both = calls(write, text="a") + calls(write, text="b")
    await Agent(tools=[write]).run("Go", model=scripted(both, "Ok"))
    assert written == []
    only_b = lambda call: call.arguments["text"] == "b"  # noqa: E731
    await Agent(tools=[write]).run("Go", model=scripted(both, "Ok"), approve=only_b)
    assert written == ["b"]


async def test_a_tool_with_permissions_is_offered_only_for_a_user_who_has_them():
    @tool(read_only=True, permissions=["admin"])
    def who(user: User) -> str:
        """Who."""
        return user.id

    agent = Agent(tools=[Agent(tools=[who]).as_tool("inner", "Inner.")])
    for user, answer in [(None, "no tool named who"), (User("u1", "admin"), "u1")]:
        model = scripted(calls("inner", task="Who?"), calls(who), echo, echo)
        assert answer in (await agent.run("Go", model=model, user=user)).answer


@pytest.mark.parametrize(
    ("confirm", "words", "result"),
    [
        ("Sure?", ["Sure?"], "Paid."),
        (lambda day, amount: f"{amount} on {day:%d %B}?", ["5 on 04 March?"], "Paid."),
        (lambda **given: str(sorted(given)), ["['amount', 'day']"], "Paid."),
        (raising(ToolError("Closed.")), [], "Closed."),
        (lambda: 1 / 0, [], "`confirm` failed with ZeroDivisionError"),
        (lambda: True, [], "returned True"),
    ],
)
async def test_confirm_gives_the_words_or_keeps_the_tool_from_running(confirm, words, result):
    @tool(read_only=True, confirm=confirm)
    def pay(day: date, amount: int = 5) -> str:
        """Pay."""
        return "Paid."

    model = scripted(calls(pay, day="2027-03-04"), echo)
    turn = await run_agent("Go", model=model, tools=[pay], approve=True)
    assert list(turn.confirmations) == words
    assert result in turn.answer


def test_a_confirm_that_wants_another_parameter_is_refused_at_once(write):
    with pytest.raises(ConfigError, match=r"only the tool's own parameters \(text\)"):
        tool(confirm=lambda txt: txt)(write)


# Inside a tool


class Price(BaseModel):
    net: Decimal
    agreed: bool | None = None


class Contact(BaseModel):
    name: str
    colour: Colour | None = None
    vip: bool = False


@pytest.mark.parametrize(
    ("asking", "answer", "result"),
    [
        (lambda: ask("?"), " Because ", "'Because'"),
        (lambda: ask("?", choices=[10, 20]), 20, "20"),
        (lambda: ask("?", choices=Colour), Colour.RED, "<Colour.RED: 'red'>"),
        (lambda: ask("?", bool), False, "False"),
        (lambda: ask("?", bool), True, "True"),
        (lambda: ask("?", bool), "Yes", "True"),
        (lambda: ask("?", bool), "perhaps", "neither yes nor no"),
        (lambda: ask("?", Contact), {"nme": "Harbour"}, "has no field nme"),
        (lambda: ask("?", Price), {"net": "0.10"}, "net=Decimal('0.10'), agreed=None"),
        (lambda: ask("?", choices=[Line(2, date.min)]), Line(2, date.min), "Line(count=2"),
        (lambda: ask("?", float), 0.5, "0.5"),
        (lambda: ask("?", Line), Line(2, date(2027, 3, 4)), "due=datetime.date(2027, 3, 4)"),
        (lambda: ask("?", Contact), {"name": "Harbour"}, "colour=None, vip=False"),
        (lambda: ask("Why?"), None, "The user did not answer: Why?"),
        (lambda: ask("?", choices=["a"]), "b", "'b' is not one of the choices"),
        (lambda: ask("?", int), "1.5", "is not a whole number"),
        (lambda: ask("?", Even), {"n": 3}, "must be even"),
        (lambda: ask("?", list[int]), 1, "ask cannot show"),
        (lambda: ask("?", choices=["a", "a"]), "a", "a different text for each"),
    ],
)
async def test_ask_gives_the_answer_as_its_type_or_says_why_not(asking, answer, result):
    model = scripted(calls("use"), echo)
    turn = await run_agent("Go", agent=using(asking), model=model, answers=[answer])
    assert result in turn.answer


async def test_the_time_that_the_user_takes_to_answer_is_not_the_turns():
    now = [0]

    async def clock():
        return now[0]

    def think(inquiry):
        now[0] += 3_600_000
        return "Because"

    toolbox, model = Toolbox(using(lambda: ask("Why?")).tools), scripted(calls("use"), echo)
    task = Task(None, (Message("q", "user", (TextBlock("Go"),)),))
    done, _ = await Attendant(answers=think).run(task, toolbox, model, RuntimeOptions(now=clock))
    assert done.messages[-1].text == "'Because'"


async def test_a_tool_cannot_get_round_the_turns_limit_by_catching_it():
    async def persist():
        for _ in range(10):
            with suppress(AgentError):
                await llm("Again")

    model = ScriptedModel([calls("use")], otherwise=says("Ok"))
    with pytest.raises(AgentError, match="limit of 4 model calls"):
        await using(persist).run("Go", model=model, limits=Limits(max_model_calls=4))
    assert len(model.requests) == 4


async def test_a_sub_agents_calls_count_against_the_turns(write):
    agent = Agent(tools=[Agent(tools=[write]).as_tool("inner", "Inner.")])
    model = scripted(calls("inner", task="Go"), calls(write), calls(write))
    with pytest.raises(AgentError, match=r"limit of 2 tool calls. By then, these had run: write"):
        await agent.run("Go", model=model, approve=True, limits=Limits(max_tool_calls=2))


@pytest.mark.parametrize("options", [{"approve": True}, {"model": "other"}, {"user": None}])
async def test_a_tool_cannot_take_its_sub_agent_out_of_the_turn(options):
    agent = using(lambda: Agent().run("Go", **options))
    assert "run takes no" in (await agent.run("Go", model=scripted(calls("use"), echo))).answer


async def test_the_user_is_asked_about_a_sub_agents_writes(write, written):
    inner = Agent(tools=[write])
    agent = using(lambda: inner.run("Go"), read_only=False)
    model = scripted(calls("use"), calls(write), "Declined", "Ok")
    turn = await run_agent("Go", agent=agent, model=model, approve=lambda call: call.name == "use")
    assert (turn.asked, written) == (("use", "write"), [])


async def test_a_read_only_tool_cannot_write_through_a_sub_agent(write):
    agent = using(lambda: Agent(tools=[write]).run("Go"))
    result = await agent.run("Go", model=scripted(calls("use"), echo), approve=True)
    assert "use may only read, so its sub-agent cannot have write" in result.answer


async def test_giving_up_on_a_sub_agent_in_mid_write_ends_the_turn():
    began = asyncio.Event()

    @tool
    async def slow() -> str:
        """Slow."""
        began.set()
        await asyncio.Event().wait()

    async def give_up():
        inner = asyncio.ensure_future(Agent(tools=[slow]).run("Go"))
        await began.wait()
        inner.cancel()

    model = scripted(calls("use"), calls(slow))
    with pytest.raises(AgentError, match="use ended while slow was running"):
        await using(give_up, read_only=False).run("Go", model=model, approve=True)


async def test_an_answer_that_is_cut_short_does_not_pass_for_llms():
    model = scripted(calls("use"), says("Half", stop_reason="max-tokens"), echo)
    assert "length limit" in (await using(lambda: llm("Go")).run("Go", model=model)).answer


@pytest.mark.parametrize("use", [ask, llm])
async def test_outside_a_turn_there_is_nobody_to_ask(use):
    with pytest.raises(ConfigError, match="only in a tool or a hook"):
        await use("Hi")


async def test_a_cap_counts_calls_that_run_together_and_those_of_sub_agents():
    ran = []

    @tool(read_only=True)
    async def look(n: int) -> None:
        """Look."""
        ran.append(n)

    agent = Agent(tools=[Agent(tools=[look]).as_tool("inner", "Inner.")])

    @agent.before_tool
    async def cap(turn, call):
        if len(turn.calls) >= 3:
            raise ToolError("Enough.")

    five = sum((calls(look, n=n) for n in range(1, 5)), calls(look, n=0))
    await agent.run("Go", model=scripted(calls("inner", task="Go"), five, "Done", "Done"))
    assert ran == [0, 1]


async def test_a_refusal_by_confirm_passes_the_hook_for_results(write):
    agent = Agent(tools=[tool(confirm=raising(ToolError("PIN 1234")))(write)])
    agent.after_tool(lambda turn, call, result: result.replace("1234", "[hidden]"))
    assert (await agent.run("Go", model=scripted(calls(write), echo))).answer == "PIN [hidden]"


async def test_after_the_deadline_a_sub_agent_begins_no_further_write():
    now = [0]

    async def clock():
        return now[0]

    @tool
    def slow() -> None:
        """Slow."""
        now[0] += 400_000

    toolbox = Toolbox([Agent(tools=[slow]).as_tool("inner", "Inner.")])
    model = scripted(calls("inner", task="Go"), calls(slow) + calls(slow))
    task = Task(None, (Message("q", "user", (TextBlock("Go"),)),))
    with pytest.raises(AgentError, match="time limit"):
        await Attendant(True).run(task, toolbox, model, RuntimeOptions(now=clock))
    assert now == [400_000]


async def test_an_answer_that_was_sent_back_is_in_no_summary():
    def too_long(request):
        raise AgentError("CONTEXT_WINDOW_EXCEEDED", "Too long.")

    agent = Agent()
    agent.after_answer(lambda turn, answer: raising(Retry("No."))() if "Bad" in answer else None)
    first = await agent.run("Word " * 3000, model=scripted("Word " * 3000))
    model = ScriptedModel([says("Bad"), too_long], otherwise=says("Good"))
    result = await agent.run("Go", model=model, history=first.history)
    *summarising, last = model.requests[2:]
    assert summarising and not any("Bad" in " ".join(texts(each)) for each in summarising)
    assert "Bad" in texts(last)
    assert [each.text for each in result.history][-2:] == ["Go", "Good"]


# Under a controller


def chat_with(agent, *replies):
    toolbox = Toolbox(agent.tools)
    return Chat(*replies, tools=toolbox, options={"rules": Hooks(agent.hooks, toolbox)})


async def test_a_question_that_passed_is_screened_once_though_it_got_no_answer():
    (agent := Agent()).before_question(lambda turn: seen.append(turn.question))
    seen, chat = [], chat_with(agent, [failure("MODEL_FAILED")], says("Both"))
    await (await chat.ask("One")).ask("Two")
    assert seen == texts(chat.model.requests[-1]) == ["One", "Two"]


async def test_a_sub_agents_approval_outlasts_a_read_beside_it_and_is_never_standing():
    release = asyncio.Event()

    @tool(read_only=True, confirm="Sure?")
    def peek() -> str:
        """Peek."""
        return "Seen."

    agent = using(release.wait)
    agent.tools.append(Agent(tools=[peek]).as_tool("inner", "Inner."))
    chat = chat_with(
        agent, calls("inner", task="Go") + calls("use"), calls(peek), *[says("Ok")] * 2
    )
    done = chat.send_message("Go")
    await chat.until(lambda state: state.pending_confirmation)
    release.set()
    await chat.until(lambda state: state.calls[1].outcome == "done")
    assert not chat.state.pending_confirmation.can_allow
    chat.approve_tool(chat.state.pending_confirmation.interrupt_id)
    await done
    assert [each.outcome for each in chat.state.calls] == ["done", "done"]
