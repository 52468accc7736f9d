"""Writes what happens in a run into the record.

The record always holds what would be true if the page closed at that moment, so it never claims
that a call did not run when it might have.
"""

import time
from typing import Any

from ..conversation.entries import (
    OPEN,
    Answer,
    Call,
    CallOutcome,
    Node,
    Note,
    Output,
    Question,
    Reminder,
    Summary,
)
from ..conversation.record import revised
from ..conversation.reminders import reminder_after
from ..conversation.state_changes import change_between
from ..conversation.writer import ConversationWriter
from ..events import MessagesAdded
from ..protocol.messages import (
    Message,
    ModelState,
    ReasoningBlock,
    RefusalMessage,
    TextBlock,
    new_id,
)
from ..protocol.stream import StopReason
from ..tools import Attachment, ToolDefinition


class Recorder:
    def __init__(self, writer: ConversationWriter, start: str, model: str | None) -> None:
        """`start` is the node that the model is to respond to."""
        self._writer = writer
        self._record = writer.record
        self.model = model
        self._start = self.tip = start
        self._model_state: ModelState | None = None
        self._state_before_answer: ModelState | None = None
        self._messages: tuple[Message, ...] = ()
        self._reminder: Reminder | None = None
        self._began: dict[str, float] = {}
        self._declined: set[str] = set()
        self.tools: dict[str, ToolDefinition] = {}
        self.answer: Answer | None = None
        """The reply whose calls are being made."""
        self.unfinished: Answer | None = None
        self.has_added = False
        self._next_answer: tuple[str, int] | None = None
        """Its id and first version, if they had to be known before it began."""

    @property
    def has_answered(self) -> bool:
        return bool(self.answer and not self.answer.calls)

    @property
    def node_ids(self) -> set[str]:
        """Those of the branch, as far as this turn has brought it."""
        last = self.unfinished.id if self.unfinished else self.tip
        return {node.id for node in self._record.path(last)}

    @property
    def _calls(self) -> list[Call]:
        return self._record.calls_of(self.answer) if self.answer else []

    def begin(self, model_state: ModelState | None) -> None:
        self._model_state = model_state

    def remind(self) -> Reminder | None:
        """Of the writes on other branches. Beside an earlier answer, it is added only with the
        first reply, since alone it would be an empty version."""
        reads = {name for name, tool in self.tools.items() if tool.read_only}
        branch = self._writer.branch.end_at(self.tip)
        self._reminder = reminder = reminder_after(self._record, branch, self.tip, reads)
        if not self._record.has_children(self.tip):
            self._add_reminder()
        return reminder

    def resume(self, messages: tuple[Message, ...]) -> None:
        """The run takes up the calls of the reply at the tip. These messages are on record."""
        reply = self._record.nodes[self.tip]
        self._messages, self.answer = messages, reply if isinstance(reply, Answer) else None

    def name_next_answer(self) -> str | None:
        """None while its parent is not on record."""
        self._next_answer = self._next_answer or (new_id("answer"), 0)
        return None if self._reminder else self._next_answer[0]

    def take_up(self, answer_id: str, version: int) -> None:
        """The next answer is one that another page has begun."""
        self._next_answer = answer_id, version

    def write_unfinished(self, blocks: tuple[ReasoningBlock | TextBlock, ...]) -> None:
        if not blocks or (self.unfinished and self.unfinished.blocks == blocks):
            return
        if self.unfinished:
            self.unfinished = revised(self.unfinished, blocks=blocks)
        else:
            self.unfinished = self._new_answer(blocks)
        self._writer.put(self.unfinished)
        self.has_added = True

    def withdraw(self, blocks: tuple[ReasoningBlock | TextBlock, ...]) -> None:
        self.write_unfinished(blocks)
        if self.unfinished:
            self._writer.put(revised(self.unfinished, withdrawn=True))
            self._writer.move_to(self.tip)
            self.unfinished = None

    def add_messages(self, event: MessagesAdded) -> None:
        known = len(self._messages)
        if event.messages[:known] != self._messages:
            # A host's own engine has changed its mind.
            self.tip, self.answer, known = self._start, None, 0
        self._messages = event.messages
        for message in event.messages[known:]:
            if message.role == "assistant":
                self._add_answer(message, event)
            elif not self._add_results(message):
                blocks: Any = message.blocks
                common = self._new_node(new_id("message"))
                is_question = message.role == "user"
                self._add(
                    Question(*common, blocks)
                    if is_question
                    else Note(*common, message.role, blocks)
                )
        # A host's own engine may give the model state only with its result.
        if self.answer and event.model_state != self._model_state:
            self._model_state = event.model_state
            change = change_between(self._state_before_answer, event.model_state)
            self._add(revised(self.answer, state_change=change))

    def add_summary(self, message: Message, before_message_id: str) -> None:
        path = self._writer.branch.end_at(self.tip).nodes
        first_left_out = (node.parent for node in path if node.message.id == before_message_id)
        parent = next(first_left_out, self.tip)
        self._writer.put(Summary(message.id, parent, self._record.now(), 0, message.text))

    def set_ending(self, ending: StopReason) -> None:
        if self.answer and self.has_answered and self.answer.ending != ending:
            self._add(revised(self.answer, ending=ending))

    def call(self, call_id: str) -> Call | None:
        return next((call for call in self._calls if call.call_id == call_id), None)

    def update(self, call_id: str, **changes: Any) -> None:
        """Does nothing unless the call is one of the latest reply's."""
        if call := self.call(call_id):
            self._writer.put(revised(call, **changes))

    def start(self, call_id: str, name: str) -> None:
        self._began.setdefault(call_id, time.monotonic())
        self.update(call_id, outcome=CallOutcome.STARTED, could_write=self._could_write(name))

    @property
    def next_call_id(self) -> str | None:
        """Calls that need approval are made one at a time, so the one that asks is this one."""
        return next((call.call_id for call in self._calls if call.outcome in OPEN), None)

    def decline_next(self) -> None:
        self._declined.update(filter(None, [self.next_call_id]))

    def take_back_started(self) -> None:
        """They were about to run, but did not."""
        for call in self._calls:
            if call.outcome is CallOutcome.STARTED:
                self.update(call.call_id, outcome=CallOutcome.NOT_RUN)

    def add_outputs(self, call_id: str, attachments: tuple[Attachment, ...]) -> None:
        if not (call := self.call(call_id)):
            return
        named = {new_id("blob"): each for each in attachments}
        self._writer.add_blobs({name: each.data for name, each in named.items()})
        outputs = (
            Output(
                a.kind,
                a.name,
                a.description,
                a.media_type,
                name,
                len(a.data),
                a.cells,
                a.partial,
                a.table,
                a.chart,
            )
            for name, a in named.items()
        )
        self.update(call_id, outputs=(*(call.outputs or ()), *outputs))

    def finish(
        self, call_id: str, content: tuple[TextBlock, ...], is_error: bool, **more: Any
    ) -> bool:
        """Whether that changed anything."""
        if not (call := self.call(call_id)):
            return False
        if call.outcome in OPEN:
            began = self._began.get(call_id)
            more |= {
                "outcome": self._outcome(call_id, is_error),
                "content": content,
                "could_write": self._could_write(call.name),
                "duration_ms": began and round((time.monotonic() - began) * 1000),
            }
        if more:
            self.update(call_id, **more)
        return bool(more)

    def _outcome(self, call_id: str, is_error: bool) -> CallOutcome:
        if not is_error:
            return CallOutcome.DONE
        if call_id in self._began:
            return CallOutcome.FAILED
        return CallOutcome.DECLINED if call_id in self._declined else CallOutcome.REFUSED

    def _could_write(self, name: str) -> bool:
        return not (name in self.tools and self.tools[name].read_only)

    def _add_reminder(self) -> None:
        if reminder := self._reminder:
            self._reminder = None
            self._add(reminder)
            self._start = self.tip

    def _new_node(self, name: str, version: int = 0) -> tuple[str, str, int, int]:
        self._add_reminder()
        return name, self.tip, self._record.now(), version

    def _new_answer(self, blocks: Any) -> Answer:
        named, self._next_answer = self._next_answer or (new_id("answer"), 0), None
        return Answer(*self._new_node(*named), blocks, model=self.model)

    def _add(self, node: Node) -> None:
        self._writer.put(node)
        self.tip, self.has_added = node.id, True
        self.answer = node if isinstance(node, Answer) else None

    def _add_answer(self, message: Message, event: MessagesAdded) -> None:
        blocks: Any = message.blocks
        begun = self.unfinished or self._new_answer(blocks)
        self.unfinished = None
        refusal = isinstance(message, RefusalMessage)
        change = change_between(self._model_state, event.model_state)
        self._state_before_answer, self._model_state = self._model_state, event.model_state
        self._add(
            revised(
                begun,
                blocks=blocks,
                ending="tool-use" if message.calls else "end-turn",
                message_id=message.id,
                model=None if refusal else self.model,
                refusal=refusal or None,
                usage=event.usage,
                state_change=change,
            )
        )

    def _add_results(self, message: Message) -> bool:
        if not (message.results and all(self.call(each.call_id) for each in message.results)):
            return False
        for place, result in enumerate(message.results):
            name = None if place else message.id
            self.finish(result.call_id, result.content, result.status == "error", message_id=name)
        return True
