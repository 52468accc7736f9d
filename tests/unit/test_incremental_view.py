"""A view that is kept up to date equals one rendered from scratch."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pywidget.controller.state import (
    AgentState,
    CallState,
    PendingConfirmation,
    RatedAnswer,
    StreamingAssistant,
    ToolRun,
)
from pywidget.conversation.branch import Versions
from pywidget.conversation.entries import RAN, CallOutcome
from pywidget.memory import Summary, is_summary
from pywidget.protocol.messages import (
    ContinueMessage,
    Message,
    SummaryMessage,
    TextBlock,
    ToolCallBlock,
    ToolResultBlock,
    calls_in,
    results_in,
)
from pywidget.tools import ToolDefinition
from pywidget.views import ViewRenderer
from pywidget.views.transcript import pages as transcript

STEPS = "ask answer call result run rerun " * 3 + "confirm summarise rewind edit stream fork switch"
STEPS += " continue continue stream rate"
TOOL = ToolDefinition("t", "A tool.", {"type": "object"})


def changes(step, n, state, name):
    messages, runs = state.messages, state.calls
    answered = {result.call_id for result in results_in(messages)}
    waiting = [call for call in calls_in(messages) if call.call_id not in answered]
    text, plain = (TextBlock(name),), [m for m in messages if not is_summary(m)]
    match step:
        case "ask" | "answer" if not waiting:
            return {
                "messages": (
                    *messages,
                    Message(name, "user" if step == "ask" else "assistant", text),
                )
            }
        case "continue" if not waiting:
            return {"messages": (*messages, ContinueMessage(name, "user", text))}
        case "rate" if plain:
            return {"ratings": (RatedAnswer(plain[n % len(plain)].id, "up", ""),)}
        case "call" if not waiting:  # An id is used again once it has been rewound away.
            calls = (ToolCallBlock(f"c{len(answered) + i}", "t", {}) for i in range(1 + n % 2))
            return {"messages": (*messages, Message(name, "assistant", tuple(calls)))}
        case "result" if waiting:
            result = ToolResultBlock.answering(waiting[0], name, is_error=n % 2 == 0)
            return {"messages": (*messages, Message(name, "tool", (result,)))}
        case "run" | "ask" | "answer" if waiting:
            return {"calls": (*runs, CallState(waiting[0].call_id, CallOutcome.STARTED))}
        case "rerun" if runs:
            chosen = runs[n % len(runs)]
            return {
                "calls": tuple(
                    replace(r, outcome=list(CallOutcome)[n % 6]) if r is chosen else r for r in runs
                )
            }
        case "confirm" if waiting:
            return {"pending_confirmation": PendingConfirmation(name, TOOL, {})}
        case "summarise" if plain:
            notes = SummaryMessage(f"memory-{name}", "system", text)
            return {"messages": Summary(notes, plain[n % len(plain)].id).placed_in(messages)}
        case "rewind":
            return {"messages": messages[: -1 - n % 4]}
        case "edit" if said := [m for m in plain if m.text]:
            chosen = said[n % len(said)]
            return {
                "messages": tuple(replace(m, blocks=text) if m is chosen else m for m in messages)
            }
        case "stream":
            return {"streaming_assistant": StreamingAssistant(name) if n % 2 else None}
        case "fork" if plain:
            return {"versions": (Versions(plain[n % len(plain)].id, "answer", n % 2, 2),)}
        case "switch":
            others = (Message(f"{name}.{i}", ("user", "assistant")[i % 2], text) for i in range(n))
            return {"messages": tuple(others), "calls": ()}
    return {}


def with_a_state_for_each_call(state):
    known = {each.call_id: each for each in state.calls}
    ids = [call.call_id for call in calls_in(state.messages)]
    calls = tuple(known.get(each) or CallState(each, CallOutcome.NOT_RUN) for each in ids)
    # Two in three are reads, which fold.
    runs = tuple(ToolRun(c.call_id, int(c.call_id[1:]) % 3 > 0) for c in calls if c.outcome in RAN)
    unchanged = (calls, runs) == (state.calls, state.tool_runs)
    return state if unchanged else replace(state, calls=calls, tool_runs=runs)


def finished(renderer, state):
    renderer.render(state)
    while renderer.unfinished:
        renderer.render_more()
    return renderer.render(state)


steps = st.tuples(st.sampled_from(STEPS.split()), st.integers(0, 12), st.integers(0, 2))


@given(st.lists(steps, min_size=30, max_size=60))
def test_the_view_equals_one_from_scratch(script):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(transcript, "PAGE_LENGTH", 3)
        patch.setattr(transcript, "_FIRST_SLICE_CHARACTERS", 300)
        state, renderer = AgentState(), ViewRenderer()
        for number, (step, n, drawn) in enumerate(script):
            changed = changes(step, n, state, f"m{number}")
            state = replace(state, **{"pending_confirmation": None} | changed)
            state = with_a_state_for_each_call(state)
            # A state may be merged away, drawn in part, or drawn whole.
            if drawn == 1:
                renderer.render(state)
            elif drawn == 2:
                assert finished(renderer, state) == finished(ViewRenderer(), state)
