"""The owner's hooks as a run sees them: what each is told, and what it may decide.

These are plain data, because in a browser the hooks are in another worker.
"""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal, Protocol

from .protocol.json_codec import JsonObject
from .protocol.messages import Message, TextBlock, calls_in, last_question_index, results_in
from .tools import ToolCallContext, Verdict

HookKind = Literal["instructions", "before_question", "before_tool", "after_tool", "after_answer"]


@dataclass(frozen=True, slots=True)
class Call:
    """A call of a tool, as the model made it."""

    name: str
    arguments: JsonObject
    result: str | None = None
    """What the model was given. None until the call has ended."""
    failed: bool = False
    """Whether the tool failed, or was not run."""


@dataclass(frozen=True, slots=True)
class Turn:
    """One question, and what has been done about it so far."""

    question: str
    conversation_id: str | None = None
    context: str | None = None
    """What the page says about this moment, such as the record on screen."""
    calls: tuple[Call, ...] = ()
    """Those that have been made so far, by sub-agents too. Some may not have ended."""
    retries: int = 0
    """How many answers have been sent back."""


@dataclass(frozen=True, slots=True)
class HookInput:
    kind: HookKind
    turn: Turn
    call: Call | None = None
    text: str = ""
    """The result of the call, or the answer."""


class Rules(Protocol):
    @property
    def kinds(self) -> Collection[HookKind]:
        """Those of which there is a hook. A run applies no other."""

    async def apply(self, given: HookInput, context: ToolCallContext) -> Verdict:
        """Raises if a hook has failed, and that fails the run."""


def words_of(question: Message) -> str:
    """The user's own, which come after the profiles of any files."""
    own = question.blocks[len(getattr(question, "files", ())) :]
    return "\n\n".join(block.text for block in own if isinstance(block, TextBlock))


def ended_calls(messages: tuple[Message, ...]) -> tuple[Call, ...]:
    """Those that follow the last question."""
    turn = messages[last_question_index(messages) :]
    results = {result.call_id: result for result in results_in(turn)}
    return tuple(
        Call(call.name, call.input, result.text, result.status == "error")
        for call in calls_in(turn)
        if (result := results.get(call.call_id))
    )
