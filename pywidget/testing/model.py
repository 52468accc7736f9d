"""A model that plays a script."""

import asyncio
import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ..errors import AgentError, Code
from ..ports import ModelStream
from ..protocol.messages import (
    ReasoningBlock,
    TextBlock,
    ToolCallBlock,
    ToolResultBlock,
    last_question_index,
    new_id,
    results_in,
)
from ..protocol.stream import (
    ArgumentsDelta,
    BlockDelta,
    BlockStart,
    BlockStop,
    MessageStop,
    ModelEvent,
    ModelRequest,
    ReasoningStart,
    RunContext,
    StopReason,
    TextStart,
    ToolCallStart,
)
from ..tools import tool_name


@dataclass(frozen=True, slots=True)
class Reply:
    """One message from the model. Join several parts with `+`."""

    blocks: tuple[TextBlock | ReasoningBlock | ToolCallBlock, ...]
    stop_reason: StopReason = "end-turn"

    def __add__(self, other: "Reply") -> "Reply":
        return replace(other, blocks=self.blocks + other.blocks)


Step = Reply | Callable[[ModelRequest], Reply]


def says(text: str, *, stop_reason: StopReason = "end-turn") -> Reply:
    """Answer with this text."""
    return Reply((TextBlock(text),), stop_reason)


def thinks(text: str) -> Reply:
    """Reason with this text."""
    return Reply((ReasoningBlock(text),))


def calls(tool: str | Callable[..., Any], /, **arguments: Any) -> Reply:
    """Call a tool, given as its function or its name."""
    name = tool if isinstance(tool, str) else tool_name(tool)
    return Reply((ToolCallBlock("", name, arguments),))


def last_result(request: ModelRequest) -> ToolResultBlock:
    """The newest tool result, for a step that answers from it."""
    return list(results_in(request.messages))[-1]


class ScriptedModel:
    """Plays a list of steps, one for each model call, or a list for each question.

    A step is a reply, or a function from the request to a reply.
    """

    def __init__(
        self,
        script: Sequence[Step] | Mapping[str, Sequence[Step]],
        *,
        otherwise: Step | None = None,
        seconds_per_word: float = 0,
    ) -> None:
        """`otherwise` answers when the script has no step; without it that is an error."""
        self._script = script
        self._otherwise = otherwise
        self._seconds_per_word = seconds_per_word
        self.requests: list[ModelRequest] = []

    @property
    def questions(self) -> list[str]:
        return list(self._script) if isinstance(self._script, Mapping) else []

    async def stream(self, request: ModelRequest, context: RunContext) -> ModelStream:
        self.requests.append(request)
        step = self._step_for(request)
        for event in _events(step(request) if callable(step) else step):
            if self._seconds_per_word and isinstance(event, BlockDelta):
                await asyncio.sleep(self._seconds_per_word)
            yield event

    def _step_for(self, request: ModelRequest) -> Step:
        question, *since = request.messages[last_question_index(request.messages) :]
        # The question's own text comes last, after any context from the page.
        text = next((b.text for b in reversed(question.blocks) if isinstance(b, TextBlock)), "")
        if isinstance(self._script, Mapping):
            loosely = {_words(each): steps for each, steps in self._script.items()}
            steps = self._script.get(text, loosely.get(_words(text), ()))
            position = sum(message.role == "assistant" for message in since)
        else:
            steps, position = self._script, len(self.requests) - 1
        if step := steps[position] if position < len(steps) else self._otherwise:
            return step
        problem = f"The script has no step {position + 1} for {text!r}."
        raise AgentError(Code.MODEL_FAILED, problem, retryable=False)


def _words(question: str) -> tuple[str, ...]:
    """People who type a suggested question seldom copy its capitals or its question mark."""
    return tuple(question.casefold().rstrip("?.! \n").split())


def _events(reply: Reply) -> Iterator[ModelEvent]:
    stop_reason = reply.stop_reason
    for index, block in enumerate(reply.blocks):
        if isinstance(block, ToolCallBlock):
            stop_reason = "tool-use"
            yield BlockStart(index, ToolCallStart(new_id("call"), block.name))
            yield BlockDelta(index, ArgumentsDelta(json.dumps(block.input)))
        else:
            yield BlockStart(index, TextStart() if type(block) is TextBlock else ReasoningStart())
            for word in re.findall(r"\s*\S+|\s+", block.text):
                yield BlockDelta(index, replace(block, text=word))
        yield BlockStop(index)
    yield MessageStop(stop_reason, None, None)
