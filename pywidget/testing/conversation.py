"""Runs one question through the real agent loop."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

from ..events import Interrupt, Progress
from ..messages import Context, Message, TextBlock, ToolResultBlock, new_id, results_in
from ..ports import Model, RunInput
from ..runtime import Runtime
from ..stream import RunContext
from ..tools import Toolbox


@dataclass(frozen=True, slots=True)
class Transcript:
    messages: tuple[Message, ...]
    """What followed the question."""
    asked: tuple[str, ...]
    """The tools for which the user's approval was asked."""

    @property
    def answer(self) -> str:
        return self.messages[-1].text

    @property
    def results(self) -> list[ToolResultBlock]:
        return list(results_in(self.messages))


@dataclass(slots=True)
class _User:
    approves: bool
    asked: list[str] = field(default_factory=list)

    def notify(self, event: Progress) -> None:
        pass

    async def confirm(self, interrupt: Interrupt) -> bool:
        self.asked.append(interrupt.tool.name)
        return self.approves

    async def before_write(self) -> None:
        pass


async def run_agent(
    question: str,
    *,
    model: Model,
    tools: Iterable[Callable[..., Any]] = (),
    instructions: str | None = None,
    approve: bool = False,
) -> Transcript:
    """Arguments are checked and approval is asked as in the browser; `approve` is the answer."""
    history = Context((Message(new_id("message"), "user", (TextBlock(question),)),), None)
    run = RunInput(history, Toolbox(tools), RunContext(new_id("test"), None), instructions)
    user = _User(approve)
    result = await Runtime(model).run(run, user)
    return Transcript(result.messages, tuple(user.asked))
