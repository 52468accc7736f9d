"""Shows the open conversation, and the list, in the state."""

from typing import Any

from ..changed_indexes import changed_indexes
from ..conversation.entries import RAN, Answer, Call, CallOutcome
from ..conversation.library import Library
from ..conversation.writer import ConversationWriter
from ..events import Cancelled, Outcome, Truncated
from ..protocol.messages import Conversation
from ..tools import ToolProgress
from ..trace import TraceLog
from .bookmark import Bookmark
from .state import FRESH_START, CallState, RatedAnswer, StateStore, Status, ToolRun


class Display:
    def __init__(
        self, state: StateStore, library: Library, bookmark: Bookmark, traces: TraceLog | None
    ) -> None:
        self.state = state
        self._library = library
        self._bookmark = bookmark
        self._traces = traces
        self.turn_at: tuple[str, bool] | None = None
        """While a turn runs: its last finished node, and whether that has calls under way."""
        self.progress: dict[str, ToolProgress] = {}
        self.unclaimed = 0
        self._cards: dict[str, tuple[Call, CallState, ToolRun | None]] = {}
        self._calls_shown: tuple[tuple[Call, ...], dict[str, ToolProgress]] = (), {}
        self._call_states: list[CallState] = []
        self._runs: list[ToolRun | None] = []
        self._named: tuple[ConversationWriter, str | None] | None = None
        self._traces_hidden = False
        self._show_traces()
        state.subscribe(lambda _: self._follow_login())

    @property
    def writer(self) -> ConversationWriter:
        return self._library.current

    def open(self, writer: ConversationWriter, status: Status, **changes: Any) -> None:
        if writer is not self.writer:
            changes["allowed_tools"], self._cards, self.progress = (), {}, {}
        self._library.show(writer)
        self._named = None
        self.show(**FRESH_START | {"run_outcome": self.stored_outcome()} | changes, status=status)

    def show(self, **changes: Any) -> None:
        self._follow_name()
        self.state.update(**self.contents() | changes)

    def contents(self) -> dict[str, Any]:
        writer = self.writer
        elsewhere = writer.presence.elsewhere
        tip, running = self.turn_at or (writer.record.tip, elsewhere)
        branch = writer.branch.end_at(tip, running=running)
        now = self.state.value
        return {
            "conversation": self._library.current_conversation,
            "conversations": self.listed(),
            "messages": branch.messages,
            "model_state": branch.model_state,
            "versions": now.versions if now.versions == branch.versions else branch.versions,
            "ratings": self._ratings(),
            "busy_elsewhere": elsewhere,
            "unsaved": writer.is_failing,
            "unclaimed_conversations": self.unclaimed,
            **self._calls(branch.calls),
        }

    def listed(self) -> tuple[Conversation, ...]:
        shown, listed = self.state.value.conversations, self._library.listed
        return shown if shown == listed else listed

    def stored_outcome(self) -> Outcome | None:
        """How the last answer ended, if it is one that can be continued."""
        record = self.writer.record
        last = record.nodes.get(record.tip or "")
        if not isinstance(last, Answer) or self.writer.presence.elsewhere:
            return None
        return Truncated() if last.ending == "max-tokens" else None if last.ending else Cancelled()

    def _ratings(self) -> tuple[RatedAnswer, ...]:
        shown = self.state.value.ratings
        record = self.writer.record
        now = tuple(
            RatedAnswer(record.nodes[each.parent].message.id, each.rating, each.comment)
            for each in record.ratings.values()
            if each.rating and each.parent
        )
        return shown if shown == now else now

    def _calls(self, calls: tuple[Call, ...]) -> dict[str, Any]:
        shown, progress = self._calls_shown
        same = next(changed_indexes(shown, calls), min(len(shown), len(calls)))
        if progress != self.progress:
            same = 0
        elif shown[same:] == calls[same:] and len(self.state.value.calls) == len(calls):
            return {}
        self._calls_shown = calls, dict(self.progress)
        cards = list(map(self._card, calls[same:]))
        self._call_states[same:] = [card for _, card, _ in cards]
        self._runs[same:] = [run for _, _, run in cards]
        return {"calls": tuple(self._call_states), "tool_runs": tuple(filter(None, self._runs))}

    def _card(self, call: Call) -> tuple[Call, CallState, ToolRun | None]:
        """The same objects for as long as nothing changes, so that they are not sent again."""
        known = self._cards.get(call.id)
        progress = self.progress.get(call.call_id) if call.outcome is CallOutcome.STARTED else None
        same_call = known and (known[0] is call or known[0] == call)
        if not (known and same_call and (known[2] and known[2].progress) is progress):
            card = CallState(call.call_id, call.outcome, call.steps)
            read_only = call.could_write is False
            run = ToolRun(
                call.call_id, read_only, call.duration_ms, progress, call.outputs, call.sources
            )
            known = self._cards[call.id] = call, card, run if call.outcome in RAN else None
        return known

    def _follow_name(self) -> None:
        """The bookmark and the traces need the id that comes with the first save."""
        writer = self.writer
        if (named := (writer, writer.id if writer.is_stored else None)) != self._named:
            self._named = named
            self._bookmark.set(named[1])
            self._show_traces()

    def _follow_login(self) -> None:
        if self._traces_hidden != self.state.logged_out:
            self._traces_hidden = self.state.logged_out
            if self._traces_hidden:
                self._library.lock()
                # The bookmark is left as it is, for when the user is back.
                self._named = self.writer, None
            self._show_traces()

    def _show_traces(self) -> None:
        if self._traces:
            self._traces.show(None if self._traces_hidden else self.writer.id or self.writer)
