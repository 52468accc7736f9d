"""Takes a flat list of messages into a record.

That is how revision A of the wire, a host's own store and version 1 of IndexedDB hold a
conversation. They have no room for facts, so this is the one place that reads a fact from an id
or from a result's words.
"""

from typing import Any
from zlib import crc32

from ..protocol.json_codec import dumps
from ..protocol.messages import (
    Context,
    ContinueMessage,
    Message,
    ModelState,
    RefusalMessage,
    ReminderMessage,
    SummaryMessage,
    ToolResultBlock,
    classified,
    declined,
)
from .entries import (
    OPEN,
    STAND_INS,
    UNFINISHED_PREFIX,
    Answer,
    Call,
    CallOutcome,
    Entry,
    Node,
    Note,
    Question,
    Reminder,
    Summary,
)
from .record import Record, revised
from .state_changes import after_changes, change_between

_OUTCOMES = {text: outcome for outcome, text in STAND_INS.items()}


def import_context(
    record: Record, context: Context, *, is_newer: bool = True
) -> tuple[list[Entry], str | None]:
    """Gives the entries that it added or revised, and the tip of the branch that has the messages.

    Where both have a finished message and disagree about it, `is_newer` says that `context` wins.
    """
    importer = _Importer(record, is_newer)
    importer.take(context)
    return list(importer.changed.values()), importer.path[-1].id if importer.path else None


class _Importer:
    def __init__(self, record: Record, is_newer: bool) -> None:
        self._record = record
        self._is_newer = is_newer
        self._unanswered: dict[str, Call] = {}
        self._first_new_answer: Answer | None = None
        self._parent: str | None = None
        self.changed: dict[str, Entry] = {}
        self.path: list[Node] = []

    def take(self, context: Context) -> None:
        for message in map(classified, context.messages):
            if isinstance(message, SummaryMessage):
                known = self._record.summaries.get(self._parent)
                if not (known and known.id == message.id):
                    self._put(Summary(*self._new(message.id), message.text))
            elif message.role == "tool" and all(
                r.call_id in self._unanswered for r in message.results
            ):
                for place, result in enumerate(message.results):
                    self._take_result(result, None if place else message.id)
            else:
                self._take_node(message)
        # Other clients run calls one by one, so of a reply's open calls only the first had begun.
        for call in {call.parent: call for call in reversed(self._unanswered.values())}.values():
            if call.id not in self._record.calls:
                self._put(revised(call, outcome=CallOutcome.STARTED))
        self._take_state(context.model_state)

    def _new(self, entry_id: str) -> tuple[str, str | None, int, int]:
        return entry_id, self._parent, self._record.next_at, 0

    def _put(self, entry: Entry) -> None:
        self._record.put(entry)
        self.changed[entry.id] = entry

    def _take_node(self, message: Message) -> None:
        record = self._record
        unfinished = message.role == "assistant" and message.id.startswith(UNFINISHED_PREFIX)
        name = message.id.removeprefix(UNFINISHED_PREFIX) if unfinished else message.id
        node = self._known(name, message) if record.has_children(self._parent) else None
        if node is None and name in record.nodes:
            # The same message now follows another, as when a client has removed one before it.
            name = f"{name[:40]}-{crc32(dumps([name, self._parent, message.role]).encode()):08x}"
            node = self._known(name, message)
        if node is None:
            self._put(node := self._as_node(name or message.id, message, unfinished))
        elif isinstance(node, Question | Answer) and self._is_ahead(message, unfinished, node):
            self._put(node := revised(node, blocks=message.blocks))
        self.path.append(node)
        self._parent = node.id
        if isinstance(node, Answer) and node.calls:
            self._unanswered |= {call.call_id: call for call in record.calls_of(node)}

    def _known(self, name: str, message: Message) -> Node | None:
        namesakes = [
            node
            for node in self._record.children(self._parent)
            if name in (node.id, node.message.id) and node.message.role == message.role
        ]
        # A host's `createId` may give two versions of an answer the same id.
        return max(namesakes, key=lambda node: node.message.blocks == message.blocks, default=None)

    def _is_ahead(self, message: Message, unfinished: bool, node: Question | Answer) -> bool:
        if not unfinished:
            return self._is_newer and message.blocks != node.blocks
        cut_off = isinstance(node, Answer) and not node.ending
        return cut_off and len(dumps(message.blocks)) > len(dumps(node.blocks))

    def _as_node(self, name: str, message: Message, unfinished: bool) -> Node:
        blocks: Any = message.blocks
        if isinstance(message, ReminderMessage):
            return Reminder(*self._new(name), message.writes)
        if message.role == "user":
            continues = isinstance(message, ContinueMessage) or None
            return Question(*self._new(name), blocks, continues=continues)
        if message.role != "assistant":
            return Note(*self._new(name), message.role, blocks)
        answer = Answer(
            *self._new(name),
            blocks,
            None if unfinished else "tool-use" if message.calls else "end-turn",
            refusal=isinstance(message, RefusalMessage) or None,
        )
        if not unfinished:
            self._first_new_answer = self._first_new_answer or answer
        return answer

    def _take_result(self, result: ToolResultBlock, message_id: str | None) -> None:
        if not (call := self._unanswered.pop(result.call_id, None)):
            return
        outcome = _outcome_of(result)
        if call.outcome in OPEN:
            is_ahead = outcome is not CallOutcome.NOT_RUN and outcome is not call.outcome
        else:
            is_ahead = (
                self._is_newer and outcome not in STAND_INS and result.content != call.content
            )
        if is_ahead or call.id not in self._record.calls:
            content = () if outcome in STAND_INS else result.content
            self._put(revised(call, outcome=outcome, content=content, message_id=message_id))

    def _take_state(self, state: ModelState | None) -> None:
        """The earliest new answer gets all of it, so that a branch from any later one has it."""
        said = [node for node in self.path if isinstance(node, Answer | Question)]
        answers = [node for node in said if isinstance(node, Answer)] or said
        if not (holder := self._first_new_answer or (self._is_newer and answers and answers[-1])):
            return
        earlier = said[: next(n for n, node in enumerate(said) if node is holder)]
        before = after_changes(None, filter(None, (each.state_change for each in earlier)))
        if after_changes(before, filter(None, [holder.state_change])) != state:
            self._put(revised(holder, state_change=change_between(before, state)))


def _outcome_of(result: ToolResultBlock) -> CallOutcome:
    if result.status == "success":
        return CallOutcome.DONE
    if result.text.startswith(declined(result.name)):
        return CallOutcome.DECLINED
    return _OUTCOMES.get(result.text, CallOutcome.FAILED)
