"""What a user does to a turn or its answer: queueing, deciding on several calls, and rating."""

from dataclasses import replace
from itertools import count

import pytest
from support.agent import PHOTO, Agent, FakeTools, Gate, failure, soon, stop, text_events, texts

from pywidget import AgentError
from pywidget.protocol.messages import TextBlock
from pywidget.protocol.stream import BlockDelta, BlockStop
from pywidget.testing import calls, says
from pywidget.tools import Verdict


async def in_a_tool(*replies, **parts):
    agent = Agent(calls("look"), *replies, tools=FakeTools(look=(gate := Gate())), **parts)
    agent.send_message("First")
    await gate.reached()
    return agent, gate


async def test_queued_messages_go_with_the_models_next_request():
    agent, gate = await in_a_tool(says("Both."))
    queued = [agent.queue_message("Second"), agent.queue_message(" Third ", [PHOTO])]
    shown = [(each.text, each.attachment_count) for each in agent.state.queued_messages]
    assert shown == [("Second", 0), ("Third", 1)]
    gate.open()
    assert [await soon(each) for each in queued] == [True, True]
    await agent.until(lambda state: state.status == "done")
    sent = agent.model.requests[1].messages
    assert (texts(sent), sent[-1].images) == (["First", "look", "ok", "Second\n\nThird"], [PHOTO])
    assert (agent.texts[-1], agent.state.queued_messages) == ("Both.", ())


async def test_a_message_that_is_queued_during_the_last_answer_follows_it():
    agent = Agent([*text_events("One"), gate := Gate(), BlockStop(0), stop()], says("Two"))
    agent.send_message("First")
    await gate.reached()
    queued = agent.queue_message("Second")
    gate.open()
    assert await soon(queued)
    await agent.until(lambda state: state.status == "done")
    assert agent.texts == ["First", "One", "Second", "Two"]


@pytest.mark.parametrize(
    "interrupt",
    [
        lambda agent: agent.abort(),
        lambda agent: agent.start_new_conversation(),
        lambda agent: agent.lock_out(failure("AUTH_REQUIRED")),
        lambda agent: agent.unqueue_message(agent.state.queued_messages[0].id),
    ],
)
async def test_a_queued_message_that_cannot_be_sent_is_given_back(interrupt):
    agent, _ = await in_a_tool()
    queued = agent.queue_message("Second")
    interrupt(agent)
    assert (await soon(queued), agent.state.queued_messages) == (False, ())


async def test_a_failed_turn_gives_the_queue_back_and_keeps_its_error():
    agent = Agent([gate := Gate(), failure("MODEL_FAILED")])
    agent.send_message("First")
    await gate.reached()
    queued = agent.queue_message("Second")
    gate.open()
    assert (await soon(queued), agent.code, agent.texts) == (False, "MODEL_FAILED", ["First"])


async def test_two_messages_with_attachments_stay_two_questions():
    agent, gate = await in_a_tool(says("One"), says("Two"))
    queued = [agent.queue_message(text, [PHOTO]) for text in ("Second", "Third")]
    gate.open()
    assert await soon(queued[1])
    await agent.until(lambda state: state.status == "done")
    assert agent.texts[3:] == ["Second", "One", "Third", "Two"]


async def test_without_a_turn_a_message_is_sent_at_once():
    agent = Agent(says("Hello"))
    assert (await soon(agent.queue_message("Hi")), agent.texts[0]) == (True, "Hi")
    assert not await soon(Agent().queue_message(" "))


def reboots(*numbers):
    first, *others = (calls("reboot", n=n) if n else calls("write") for n in numbers)
    return sum(others, first)


async def asking(*replies, **parts):
    agent = Agent(*replies, says("Done"), **parts)
    done = agent.send_message("Go")
    return agent, await agent.asked_to_approve(), done


async def next_question(agent, last):
    await agent.until(
        lambda s: s.pending_confirmation and s.pending_confirmation.interrupt_id != last
    )
    return agent.state.pending_confirmation


async def test_approving_together_covers_only_the_calls_that_were_listed():
    agent, asked, _ = await asking(reboots(1, 2, 3, None, 4))
    listed = [each.arguments for each in agent.state.pending_confirmation.following]
    assert listed == [{"n": 2}, {"n": 3}]
    agent.approve_tool(asked, together=True)
    assert (await next_question(agent, asked)).arguments == {"n": 4}
    assert [arguments.get("n") for _, arguments in agent.tools.ran] == [1, 2, 3, None]


async def test_approving_one_asks_about_the_next():
    agent, asked, _ = await asking(reboots(1, 2))
    agent.approve_tool(asked)
    pending = await next_question(agent, asked)
    assert (pending.arguments, pending.following) == ({"n": 2}, None)


async def test_a_call_whose_words_have_changed_is_asked_about_again():
    tools, stock = FakeTools(), count()

    async def words_for(_name, arguments, _context):
        return Verdict(f"Reboot {arguments['n']}, with {next(stock)} spare?")

    tools.words_for = words_for
    agent, asked, _ = await asking(reboots(1, 2), tools=tools)
    agent.approve_tool(asked, together=True)
    assert (await next_question(agent, asked)).words == "Reboot 2, with 2 spare?"


async def test_an_approval_that_was_not_used_ends_with_its_reply():
    checks = count()

    async def check_arguments(_tool, _arguments):
        return "Not now." if next(checks) == 2 else None

    options = {"check_arguments": check_arguments}
    agent, asked, _ = await asking(reboots(1, 2), reboots(2), options=options)
    agent.approve_tool(asked, together=True)
    assert (await next_question(agent, asked)).arguments == {"n": 2}
    assert agent.tools.ran == [("reboot", {"n": 1})]


async def test_an_approval_is_for_the_listed_call_and_not_for_a_later_one_like_it():
    tools, words = FakeTools(), iter(["1", "2", "2, changed", "2"])

    async def words_for(*_):
        return Verdict(next(words))

    tools.words_for = words_for
    agent, asked, _ = await asking(reboots(1, 2, None, 2), tools=tools)
    agent.approve_tool(asked, together=True)
    agent.reject_tool(asked := (await next_question(agent, asked)).interrupt_id)
    assert (await next_question(agent, asked)).words == "2"
    assert [name for name, _ in tools.ran] == ["reboot", "write"]


class Guard:
    kinds = frozenset({"before_tool", "before_question"})

    def __init__(self):
        self.questions = []

    async def apply(self, given, _context):
        self.questions.append(given.turn.question)
        forbidden = given.call and given.call.arguments == {"n": 2}
        return Verdict("Not that one.", "refuse") if forbidden else Verdict()


async def test_a_call_that_a_hook_refuses_is_not_listed():
    agent, *_ = await asking(reboots(1, 2, 3), options={"rules": Guard()})
    assert [each.arguments for each in agent.state.pending_confirmation.following] == [{"n": 3}]


async def test_a_question_is_not_screened_again_on_the_page_that_takes_up_its_answer():
    options = {"rules": (guard := Guard())}
    first = Agent([gate := Gate()], options=options)
    first.send_message("Count")
    await gate.reached()
    reply = first.underway(first.model.requests[0])
    second = Agent(says("One"), store=first.store, options=options)
    await soon(second.initialize())
    assert second.take_up(reply, on_end=lambda: None)
    await second.until(lambda state: state.status == "done")
    assert (second.texts, guard.questions) == (["Count", "One"], ["Count"])
    first.abort()


async def test_hooks_see_the_users_own_question_when_an_answer_is_continued():
    replies = says("One", stop_reason="max-tokens"), says("two")
    agent = await Agent(*replies, options={"rules": (guard := Guard())}).ask("Count")
    await soon(agent.rate_answer(agent.state.messages[-1].id, "down"))
    await soon(agent.continue_answer())
    assert guard.questions == ["Count", "Count"]
    await soon(agent.rate_answer(agent.state.messages[-1].id, "up"))
    assert ([each.rating for each in agent.state.ratings], agent.events[-1].answer) == (
        *(["up"], "One two"),
    )


async def test_a_rejections_reason_reaches_the_model_for_each_call():
    agent, asked, done = await asking(reboots(1, 2))
    agent.reject_tool(asked, " Wrong site ", together=True)
    await soon(done)
    told = ("error", "The user declined to run reboot. Their reason: Wrong site")
    assert (agent.results, agent.tools.ran) == ([told] * 2, [])
    elsewhere = Agent(store=agent.store)
    await elsewhere.initialize()
    assert [call.outcome for each in (agent, elsewhere) for call in each.state.calls] == [
        "declined"
    ] * 4


async def test_a_rating_is_stored_and_told_and_can_be_taken_back():
    agent = await (await Agent(says("One"), says("Two"), local=True).ask("First")).ask("Second")
    answer = agent.state.messages[1].id
    await soon(agent.rate_answer(answer, "down", " Wrong "))
    told = agent.events[-1]
    assert (told.type, told.comment, told.question, told.answer) == (
        *("feedback", "Wrong", "First", "One"),
    )
    reloaded = Agent(rows=agent.rows, local=True)
    await reloaded.initialize()
    [rated] = reloaded.state.ratings
    assert (rated.message_id, rated.rating, rated.comment) == (answer, "down", "Wrong")
    assert reloaded.texts == agent.texts == ["First", "One", "Second", "Two"]
    await soon(agent.rate_answer(answer, None, "Wrong"))
    assert agent.state.ratings == ()
    assert agent.events[-1] == replace(told, rating=None, comment="", question="", answer="")


async def test_rating_an_earlier_answer_leaves_a_running_turn_alone():
    agent = Agent(says("One"), calls("look"), says("Two"), tools=FakeTools(look=(gate := Gate())))
    await agent.ask("First")
    done = agent.send_message("Second")
    await gate.reached()
    await soon(agent.rate_answer(agent.state.messages[1].id, "up"))
    gate.open()
    await soon(done)
    assert (agent.texts[-1], len(agent.texts), len(agent.state.ratings)) == ("Two", 6, 1)


async def test_a_rating_from_another_tab_does_not_cut_an_answer_that_is_being_written():
    rest = BlockDelta(0, TextBlock(" and two")), BlockStop(0), stop()
    first = Agent([*text_events("One"), gate := Gate(), *rest], local=True)
    done = first.send_message("Count")
    await gate.reached()
    second = Agent(rows=first.rows, tabs=first.tabs, local=True)
    await first.until(lambda state: state.conversation)
    await second.initialize()
    await second.until(lambda state: texts(state.messages) == ["Count", "One"])
    await soon(second.rate_answer(second.state.messages[-1].id, "up"))
    gate.open()
    await soon(done)
    reloaded = Agent(rows=first.rows, local=True)
    await reloaded.initialize()
    assert (reloaded.texts, len(reloaded.state.ratings)) == (["Count", "One and two"], 1)


async def test_a_rating_from_a_device_that_is_out_of_date_leaves_the_newer_branch_alone():
    stale = await Agent(says("One")).ask()
    newer = Agent(says("Other"), store=stale.store)
    await newer.initialize()
    await soon(newer.regenerate())
    await soon(stale.rate_answer(stale.state.messages[-1].id, "down"))
    assert texts(stale.store.messages()) == ["Hi", "Other"]


async def test_a_copy_of_a_conversation_has_its_ratings():
    agent = await Agent(says("One")).ask()
    await soon(agent.rate_answer(agent.state.messages[-1].id, "up"))
    await soon(agent.save_as_new_conversation())
    assert [each.message_id for each in agent.state.ratings] == [agent.state.messages[-1].id]


async def test_only_an_answer_can_be_rated_and_only_briefly():
    agent = await Agent(says("One")).ask()
    question, answer = (message.id for message in agent.state.messages)
    with pytest.raises(AgentError, match="No answer with the id"):
        agent.rate_answer(question, "up")
    with pytest.raises(AgentError, match="at most 2000 characters"):
        agent.rate_answer(answer, "up", "x" * 2001)
    assert agent.state.ratings == ()
