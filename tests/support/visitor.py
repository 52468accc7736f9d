"""A visitor at one tab of a `World`, who checks all that the tab shows and does."""

import json
import re
import time
from collections import defaultdict
from contextlib import suppress

from pywidget import AgentError
from pywidget.controller import AgentState, HandoverChanged
from pywidget.controller.state import BUSY, NAVIGATING, RUNNING
from pywidget.hosts.browser.patches import diff
from pywidget.protocol.json_codec import dumps, members
from pywidget.protocol.messages import results_in

from .agent import PHOTO
from .disorder import STALE, Tab, is_reminder, questions
from .patches import patched

ANY = object()


def assert_sound(messages, *, may_be_open=False):
    """Each answer follows its own question, and each call has one result, straight after it."""
    assert len({each.id for each in messages}) == len(messages)
    question, owed = None, []
    for each in messages:
        assert STALE not in each.text + "".join(result.text for result in each.results)
        if each.role == "tool":
            assert [result.call_id for result in each.results] == owed[:1]
            del owed[0]
            continue
        assert not owed
        owed = [call.call_id for call in each.calls]
        if is_reminder(each):
            continue
        if each.role == "user":
            question = each.blocks[0].text
        else:
            assert each.text.split()[0] == question
    assert may_be_open or not owed


def said_in(text):
    """A question, or the number that makes an answer unique."""
    return set(re.findall(r"^q\d+$|#\d+", text))


def said(messages):
    results = {
        f"result of {each.call_id}" for each in results_in(messages) if each.status == "success"
    }
    return results.union(*(said_in(m.blocks[0].text) for m in messages if m.text))


def over_the_bridge(value):
    def encode(item):
        return vars(item) if isinstance(item, AgentError) else members(item)

    return json.loads(dumps(value, encode))


class Visitor:
    """Sits at one tab, and knows from what they did there what it may show and do."""

    def __init__(self, machine, pending_saves=None):
        self.machine = machine
        self.disposed = self.load_failed = False
        self.wanted = ANY
        """The conversation that was last asked for. None is a new one."""
        self.asked_here = set()
        self.deleted = set()
        self.approved, self.allowed = set(), set()
        self.writes = defaultdict(set)
        self.work = []
        self.handover = None
        self.state = AgentState()
        self.copy = over_the_bridge(self.state)
        self.tab = Tab(machine.world, self, pending_saves)
        self.controller = self.tab.controller
        self.controller.subscribe(self.saw)

    def check(self, condition, *given):
        """The controller would catch an AssertionError, as it does any failure of its host."""
        try:
            if not self.tab.closed:
                condition(*given)
        except Exception as error:
            self.machine.faults.append(error)

    def saw(self, state):
        self.check(self._saw, state)

    def _saw(self, state):
        before, self.state = self.state, state
        assert not self.disposed
        if patch := diff(before, state):
            self.copy = patched(self.copy, over_the_bridge(patch))
        if state.messages is not before.messages:
            assert_sound(state.messages, may_be_open=True)
        if reply := state.streaming_assistant:
            assert state.status in RUNNING
            assert reply.content.split()[0] == questions(state.messages)[-1]
            assert STALE not in reply.content
        assert bool(state.pending_confirmation) == (state.status == "waiting-confirmation")
        assert not self.deleted & {each.conversation_id for each in state.conversations}
        shown = state.conversation and state.conversation.conversation_id
        if self.wanted is None:
            assert set(questions(state.messages)[:1]) <= self.asked_here or shown
        elif self.wanted is not ANY and state.status == "done" and not self.load_failed:
            assert (
                shown == self.wanted
                or "unsaved" in self.wanted
                or self.wanted in self.machine.doomed
                or not shown
            )
        self.load_failed |= bool(state.error)
        on_screen = said(state.messages) | said_in(reply.content if reply else "")
        for words in on_screen:
            self.machine.shown[words].add(None if "unsaved" in (shown or "") else shown)
        if not state.messages or (
            before.conversation
            and before.conversation.status != "UNSAVED"
            and shown != before.conversation.conversation_id
        ):
            self.allowed.clear()

    def heard(self, event):
        if isinstance(event, HandoverChanged):
            self.handover = event.handover

    def asked_model(self, request):
        self.check(self._asked_model, request)

    def _asked_model(self, request):
        assert_sound(request.messages)
        told = dumps(request.messages)
        for call_id in self.writes[
            self.state.conversation and self.state.conversation.conversation_id
        ]:
            assert f'"{call_id}"' in told or f'\\"{call_id}\\"' in told

    def ran(self, name, call_id):
        self.check(self._ran, name, call_id)

    def _ran(self, name, call_id):
        assert call_id not in self.machine.ran
        self.machine.ran.add(call_id)
        assert self.state.status == "calling-tool" and not self.disposed
        if name in ("reboot", "click"):
            assert call_id in self.approved or name in self.allowed
        if name != "look":
            self.writes[self.state.conversation.conversation_id].add(call_id)
            assert self.machine.has_stored_as_started(call_id) or self.machine.doomed

    def new_question(self):
        self.asked_here.add(question := f"q{next(self.machine.world.numbers)}")
        return question

    def navigate(self, wanted, intent):
        self.tab.stops += 1
        # A turn that this stops shows its last state first.
        self.wanted = ANY
        done = intent()
        self.wanted, self.asked_here, self.load_failed = wanted, set(), False
        return done

    def pick_listed(self, random):
        listed = [each.conversation_id for each in self.state.conversations]
        return random.choice(listed or ["a"])

    def send(self, random):
        question = self.new_question()
        free = self.state.status not in BUSY
        images = [PHOTO] * random.randrange(2)
        done = self.controller.send_message(question, images, queue=random.random() < 0.7)
        assert (question in self.machine.shown) == free
        return done

    def stop(self, _):
        self.tab.stops += 1
        self.controller.abort()
        assert self.state.status not in RUNNING

    def answer(self, random):
        if not (pending := self.state.pending_confirmation):
            return self.controller.approve_tool("an earlier one")
        choice = random.choice(["approve", "approve", "allow", "reject"])
        if choice != "reject":
            self.approved.add(pending.arguments["id"])
        if choice == "allow" and pending.tool.name != "click":
            self.allowed.add(pending.tool.name)
        getattr(self.controller, f"{choice}_tool")(pending.interrupt_id)
        return self.controller.approve_tool(pending.interrupt_id)

    def edit(self, random):
        if not (asked := [each for each in self.state.messages if each.role == "user"]):
            return None
        return self.controller.edit_message(random.choice(asked).id, self.new_question())

    def select(self, random):
        if not self.state.versions:
            return None
        versions = random.choice(self.state.versions)
        index = random.randrange(versions.count)
        return self.controller.select_version(versions.message_id, index, versions.of)

    def regenerate(self, _):
        return self.controller.regenerate()

    def go_on(self, _):
        return self.controller.continue_answer(self.new_question())

    def retry(self, _):
        if self.state.status not in BUSY and not self.state.messages:
            self.wanted = ANY
        return self.controller.retry()

    def load(self, random):
        wanted = self.pick_listed(random)
        return self.navigate(wanted, lambda: self.controller.load_conversation(wanted))

    def start_new(self, _):
        self.navigate(None, self.controller.start_new_conversation)

    async def delete(self, random):
        self.machine.doomed.add(doomed := self.pick_listed(random))
        with suppress(AgentError):
            await self.controller.delete_conversation(doomed)
            if self.wanted == doomed:
                self.wanted = ANY
            self.deleted.add(doomed)

    async def rename(self, random):
        with suppress(AgentError):
            await self.controller.rename_conversation(self.pick_listed(random), "Renamed")

    def refresh(self, _):
        return self.controller.refresh_conversations()

    def save_as_new(self, random):
        if self.state.status not in BUSY:
            self.wanted = ANY
        return self.controller.save_as_new_conversation(last_turn_only=random.random() < 0.3)

    def drop_images(self, _):
        return self.controller.drop_images()

    def remount(self, _):
        self.tab.stops += 1
        self.disposed = True
        self.work.append(self.controller.dispose())
        self.machine.replace(self, self.tab.pending_saves).open(None)

    def reload(self, _):
        self.tab.closed = True
        self.machine.replace(self, None).open(self.handover)

    def open(self, handover):
        note = dumps([handover, time.time() * 1000])
        self.work.append(self.controller.arrive(note) if handover else self.controller.initialize())

    def likely_intents(self):
        if self.state.pending_confirmation:
            return ["answer"]
        if self.handover:
            return ["reload"]
        if self.state.status in NAVIGATING:
            return ["send", "load"]
        if self.state.status in BUSY:
            return ["stop", "refresh", "rename"]
        return ["retry", "retry", "save_as_new"] if self.state.error else ["send"]

    def assert_at_rest(self):
        """For when no port call is open and nobody is being asked."""
        assert all(work.done() for work in self.work)
        for work in self.work:
            work.result()
        self.work.clear()
        if not self.disposed:
            assert self.state.status not in BUSY
            assert_sound(self.state.messages, may_be_open=self.state.busy_elsewhere)
