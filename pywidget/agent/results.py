"""What `Agent.run` and `Agent.stream` give."""

import asyncio
from collections.abc import AsyncIterator, Callable, Coroutine
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from ..errors import AgentError, Code
from ..protocol.messages import Message
from ..rules import Call
from ..scope import RunUsage
from ..tasks import ended, spawn

T_co = TypeVar("T_co", covariant=True)


@dataclass(frozen=True)
class Result(Generic[T_co]):
    output: T_co
    """The answer, as the type that was asked for."""
    answer: str
    usage: RunUsage
    calls: tuple[Call, ...]
    refused: bool
    """Whether the answer is a hook's refusal."""
    truncated: bool
    """Whether the answer was cut short by the model's length limit."""
    history: tuple[Message, ...] = field(repr=False)
    """The conversation so far. Pass it to the next run."""

    def whole_output(self) -> T_co:
        """Raises if the answer was cut short."""
        if self.truncated:
            problem = "The model reached its length limit before the end of its answer."
            raise AgentError(Code.MODEL_INTERRUPTED, problem)
        return self.output


class AnswerStream(Generic[T_co]):
    """The model's text in pieces, as it is written. Leaving the loop early stops the run."""

    def __init__(
        self, run: Callable[[Callable[[str], None]], Coroutine[Any, Any, Result[T_co]]]
    ) -> None:
        self._run = run
        self._has_begun = False
        self._result: Result[T_co] | None = None

    @property
    def result(self) -> Result[T_co]:
        if self._result is None:
            raise RuntimeError("A stream has a result only once it has been read to its end.")
        return self._result

    async def __aiter__(self) -> AsyncIterator[str]:
        if self._has_begun:
            raise RuntimeError("A stream can be read only once, or its run would be made again.")
        self._has_begun = True
        pieces: asyncio.Queue[str | None] = asyncio.Queue()
        running = spawn(self._run(pieces.put_nowait))
        running.add_done_callback(lambda _: pieces.put_nowait(None))
        try:
            while (piece := await pieces.get()) is not None:
                yield piece
            self._result = running.result()
        finally:
            running.cancel()
            await ended(running)
