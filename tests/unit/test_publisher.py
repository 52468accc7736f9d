"""The page's copy of the state, however frames, steps and intents fall in time."""

import asyncio
import json
from dataclasses import replace

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from support.patches import patched

from pywidget.controller.state import AgentState, StateStore, Status, StreamingAssistant
from pywidget.hosts.browser import publisher
from pywidget.hosts.browser.bridge import ROOT, Bridge, Remote
from pywidget.protocol.json_codec import dumps


class Page(asyncio.SelectorEventLoop):
    """A loop whose clock moves only when told to, with the page's end of a bridge."""

    now = 0.0

    def __init__(self):
        super().__init__()
        self.heard = []
        self.state, self.bridge = StateStore(), Bridge(self.heard.append)
        self.bridge.services[ROOT] = {"allow": self.allow}

    def time(self):
        return self.now

    monotonic = time

    def allow(self):
        self.state.update(allowed_tools=(*self.state.value.allowed_tools, "tool"))

    async def take(self, step):
        reply = self.state.value.streaming_assistant or StreamingAssistant()
        if step == "word":
            more = replace(reply, content=reply.content + "w")
            self.state.update(status=Status.STREAMING, streaming_assistant=more)
        elif step == "end":
            self.state.update(status=Status.DONE, streaming_assistant=None)
        elif step == "intent":
            self.bridge.receive(json.dumps(["call", 1, ROOT, "allow", []]))


steps = st.sampled_from(["word", "word", "end", "intent", "nothing"])


@settings(max_examples=150)
@example([("word", 0), ("word", 0.002), ("nothing", 0.002), ("nothing", 0.002), ("end", 0.1)])
@given(st.lists(st.tuples(steps, st.sampled_from([0, 0.002, 0.1])), min_size=5, max_size=20))
def test_the_copy_ends_equal_and_has_an_intents_change_before_its_promise_resolves(script):
    async def connect():
        page.state.subscribe(publisher.Publisher(Remote(page.bridge), None, with_view=False))

    with pytest.MonkeyPatch.context() as patch, asyncio.Runner(loop_factory=Page) as runner:
        patch.setattr(publisher, "time", page := runner.get_loop())
        runner.run(connect())
        for step, seconds in [*script, ("nothing", 1), ("nothing", 1)]:
            page.now += seconds
            runner.run(page.take(step))
    copy, resolved = json.loads(dumps(AgentState())), 0
    for kind, *_, payload in map(json.loads, page.heard):
        if kind == "return":
            assert len(copy["allowedTools"]) == (resolved := resolved + 1)
        else:
            copy = patched(copy, payload[0])
    assert copy == json.loads(dumps(page.state.value))
    assert resolved == sum(step == "intent" for step, _ in script)
