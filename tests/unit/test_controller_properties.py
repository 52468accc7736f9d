"""The controller under random intents, with its ports answering in any order, or failing."""

import asyncio
from collections import defaultdict
from inspect import isawaitable
from random import Random

from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    rule,
    run_state_machine_as_test,
)
from support.agent import failure, message
from support.disorder import HOMES, SAVES, World
from support.visitor import Visitor, over_the_bridge, said

from pywidget.protocol.messages import results_in

FAILURES = [
    *[("NETWORK_ERROR", None)] * 4,
    ("SERVER_FAILED", 500),
    ("SERVER_FAILED", 504),
    ("REQUEST_TOO_LARGE", 413),
    ("AUTH_REQUIRED", 401),
]

INTENTS = [
    "send",
    "stop",
    "answer",
    "edit",
    "regenerate",
    "select",
    "go_on",
    "retry",
    "load",
    "start_new",
    "delete",
    "rename",
    "refresh",
    "save_as_new",
    "drop_images",
    "remount",
    "reload",
]
seeds = st.integers(0, 2**16)


class Machine(RuleBasedStateMachine):
    def set_up(self, home):
        self.world = World(home)
        self.loop = self.world.loop
        self.faults = []
        self.loop.set_exception_handler(lambda _, context: self.faults.append(Exception(context)))
        self.ran, self.doomed = set(), set()
        self.shown = defaultdict(set)
        """What a visitor has typed or seen, and the ids of the conversations that showed it."""
        self.seats, self.visitors = [], []
        for name in "ab":
            self.world.messages.seed(
                name, message("user", name), message("assistant", f"{name} ok")
            )

    def replace(self, old, pending_saves):
        self.seats[self.seats.index(old)] = new = Visitor(self, pending_saves)
        self.visitors.append(new)
        return new

    def has_stored_as_started(self, call_id):
        world = self.world
        if world.home == "server with messages":
            stored = (r for save in world.messages.saves for r in results_in(save.context.messages))
            return any(r.call_id == call_id and "unknown" in r.text for r in stored) or any(
                f'"callId":"{call_id}"' in row and '"started"' in row
                for key, row in world.browser.values.items()
                if "beside" in key
            )
        rows = world.browser if world.home == "browser" else world.server
        return any(f'"callId":"{call_id}"' in r and '"started"' in r for r in rows.values.values())

    def all_within_reach(self):
        """What a new tab can get to through the list and the arrows."""

        async def explore(controller):
            await controller.initialize()
            await controller.close_conversation()
            await controller.refresh_conversations()
            for conversation in controller.state.conversations:
                await controller.load_conversation(conversation.conversation_id)
                await explore_from(controller, 0)

        async def explore_from(controller, depth):
            assert not controller.state.error, controller.state.error
            found.update(said(controller.state.messages))
            if depth < len(controller.state.versions):
                for index in range(controller.state.versions[depth].count):
                    versions = controller.state.versions[depth]
                    await controller.select_version(versions.message_id, index, versions.of)
                    await explore_from(controller, depth + 1)

        found, visitor = set(), Visitor(self)
        exploring = self.loop.create_task(explore(visitor.controller))
        self.end_calls(Random(0), 10_000, 0)
        exploring.result()
        return found

    def do(self, visitor, intent, random):
        if intent == "reload":
            # What came in the last half second may be lost.
            self.loop.run()
            self.loop.now += 0.5
            self.loop.run()

        def now():
            if isawaitable(work := getattr(visitor, intent)(random)):
                visitor.work.append(asyncio.ensure_future(work))

        self.loop.call_soon(visitor.check, now)
        self.loop.run(1)

    def end_calls(self, random, how_many, failure_rate, broken=()):
        for _ in range(how_many):
            self.loop.run()
            if not (calls := self.world.open_calls()):
                break
            # Favouring the newest lets an old call stay open for long.
            call = random.choice(calls[-random.choice([1, len(calls)]) :])
            if call.port in broken or random.random() < failure_rate:
                call.end.set_exception(failure(*random.choice(FAILURES)))
            else:
                call.end.set_result(random.randrange(10_000))
        # The next intent may come before the last answer has had all its effects.
        self.loop.run(random.choice([1, 2, 3, 5, 10_000, 10_000]))

    @initialize(
        home=st.sampled_from(HOMES),
        tabs=st.integers(1, 2),
        failure_rate=st.sampled_from([0.05, 0, 0.2]),
    )
    def open_tabs(self, home, tabs, failure_rate):
        self.set_up(home)
        self.failure_rate = failure_rate
        self.seats += [Visitor(self) for _ in range(tabs)]
        self.visitors += self.seats
        for visitor in self.seats:
            self.loop.call_soon(visitor.open, None)
        self.loop.run()

    @rule(intent=st.sampled_from(INTENTS), seed=seeds)
    def anything(self, intent, seed):
        random = Random(seed)
        self.do(random.choice(self.seats), intent, random)
        self.end_calls(random, random.choice([0, 1, 3, 8]), self.failure_rate)

    @rule(seed=seeds)
    def carry_on(self, seed):
        """Intents picked blindly would seldom get far into a turn."""
        random = Random(seed)
        for _ in range(3):
            visitor = random.choice(self.seats)
            self.do(visitor, random.choice(visitor.likely_intents()), random)
            self.end_calls(random, random.randrange(25), self.failure_rate)
            self.loop.now += random.choice([0] * 20 + [3] * 4 + [400])

    @rule(intent=st.sampled_from(INTENTS), seed=seeds)
    def ask_while_nothing_can_be_saved(self, intent, seed):
        """Failures that strike one by one would seldom take every save of a turn."""
        random = Random(seed)
        visitor = random.choice(self.seats)
        self.end_calls(random, 10, 0)
        for each, calls in (("send", random.randrange(6)), (intent, 15)):
            self.do(visitor, each, random)
            self.end_calls(random, calls, 0, broken=SAVES)

    @invariant()
    def holds(self):
        if self.faults:
            raise self.faults[0]
        for visitor in self.seats:
            assert visitor.copy == over_the_bridge(visitor.controller.state)
        waiting = self.world.open_calls() or any(v.state.pending_confirmation for v in self.seats)
        if self.loop.idle and not waiting:
            for visitor in self.visitors:
                if not visitor.tab.closed:
                    visitor.assert_at_rest()

    def teardown(self):
        if not hasattr(self, "world"):
            return
        try:
            random = Random(0)
            for visitor in self.seats:
                self.end_calls(random, 1000, 0)
                self.do(visitor, "stop", random)
            self.end_calls(random, 1000, 0)
            assert not self.world.open_calls()
            self.holds()
            for tab in self.world.tabs:
                tab.closed = True
            self.doomed |= {new for old, new in self.world.renamed if new and old in self.doomed}
            # One that had no id yet may be any of those that were deleted.
            excused = self.doomed | {None} if self.doomed - {"a", "b"} else self.doomed
            expected = {words for words, names in self.shown.items() if not names & excused}
            assert not (lost := expected - self.all_within_reach()), lost
            self.holds()
        finally:
            self.world.close()


def test_the_controller_keeps_its_promises_whatever_happens_in_whatever_order(caplog):
    # Shrinking takes minutes and gains little, since each step's seed decides so much.
    runs = settings(max_examples=150, stateful_step_count=30, phases=[Phase.generate])
    run_state_machine_as_test(Machine, settings=runs)
    assert caplog.messages == []
