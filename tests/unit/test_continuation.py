"""An answer that was cut off, and its continuation, are one answer."""

import pytest
from support.agent import Agent, Gate, soon, text_events

from pywidget.conversation.continuation import joined_text
from pywidget.testing import says
from pywidget.views import ViewRenderer

CODE = "Try:\n```python\nfor row in rows:\n    print(ro"
WHOLE = "Try:\n```python\nfor row in rows:\n    print(row)\n```\nDone."


@pytest.mark.parametrize(
    ("start", "rest", "whole"),
    [
        (CODE, "w)\n```\nDone.", WHOLE),
        (CODE, "    print(row)\n```\nDone.", WHOLE),
        (CODE, "```python\n    print(row)\n```\nDone.", WHOLE),
        (CODE, "```\nfor row in rows:\n    print(row)\n```\nDone.", WHOLE),
        (CODE, WHOLE, WHOLE),
        (f"{CODE}w)", "```\nDone.", WHOLE),
        ("```js\n  }\n", "  }\n```", "```js\n  }\n  }\n```"),
        ("The quick", "brown fox.", "The quick brown fox."),
        ("The quick", ", brown fox.", "The quick, brown fox."),
        ("So. The quick brown", "The quick brown fox.", "So. The quick brown fox."),
        ("It is **", "bold**", "It is **bold**"),
        ("库存还", "有四件", "库存还有四件"),
        ("- one\n- two", "- three", "- one\n- two\n- three"),
        ("| a | b |\n|-|-|\n| 1", "| 2 |", "| a | b |\n|-|-|\n| 1| 2 |"),
        ("| 1 | 2 |", "| 3 | 4 |", "| 1 | 2 |\n| 3 | 4 |"),
        ("It costs 12", "50.", "It costs 1250."),
        ("About 3.", "14", "About 3.14"),
        ("See https://exam", "ple.com", "See https://example.com"),
        ("Run `pip ins", "tall`", "Run `pip install`"),
        ("```\nadvance(1)\n", "advance(1)\n", "```\nadvance(1)\nadvance(1)\n"),
        ("0" * 16, "0" * 16, "0" * 32),
        ("", "All of it.", "All of it."),
    ],
)
def test_the_ways_in_which_models_go_on(start, rest, whole):
    assert joined_text(start, rest) == whole


def test_a_repetition_never_shows_twice_while_it_is_written():
    rest = "```python\nfor row in rows:\n    print(row)\n```\nDone."
    for length in range(len(rest) + 1):
        assert WHOLE.startswith(joined_text(CODE, rest[:length], growing=True))


async def stopped_and_continued(*replies):
    agent = Agent([*text_events(CODE), gate := Gate()], says("w)\n```\nDone."), *replies)
    asked = agent.send_message("How?")
    await gate.reached()
    agent.abort()
    await soon(asked)
    await soon(agent.continue_answer())
    return agent


async def test_it_is_one_answer_on_screen_in_an_export_and_after_a_reload():
    agent = await stopped_and_continued()
    reloaded = Agent(store=agent.store, rows=agent.rows)
    elsewhere = Agent(store=agent.store)
    await reloaded.initialize()
    await elsewhere.initialize()
    for each in (agent, reloaded, elsewhere):
        [(question, answer)] = ViewRenderer().render(each.state).pages
        assert (bool(question.question_id), answer.text) == (True, WHOLE)
    assert (await agent.export_conversation("c1")).endswith(f"How?\n\n## Assistant\n\n{WHOLE}\n")


async def test_regenerate_answers_the_question_and_keeps_both_parts_as_a_version():
    agent = await stopped_and_continued(says("Anew."))
    await soon(agent.regenerate())
    assert agent.texts == ["How?", "Anew."]
    await agent.select(0)
    [(_, answer)] = ViewRenderer().render(agent.state).pages
    assert (answer.text, [each.index for each in answer.versions]) == (WHOLE, [0])
