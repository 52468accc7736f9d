"""Runs one question through the real agent loop."""

import inspect
import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

from ..agent import Agent
from ..errors import ToolError
from ..events import Interrupt, Progress
from ..ports import Model
from ..protocol.messages import Context, Message, TextBlock, ToolResultBlock, new_id, results_in
from ..protocol.stream import RunContext
from ..tools import Attachment, NoAnswerError, Request, Response, Toolbox, ToolProgress, called_by


@dataclass(frozen=True, slots=True)
class Transcript:
    messages: tuple[Message, ...]
    """What followed the question."""
    asked: tuple[str, ...]
    """The tools for which the user's approval was asked."""
    progress: tuple[ToolProgress, ...]
    attachments: tuple[Attachment, ...]
    """The tables, images and files that the user was shown."""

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


@dataclass(slots=True)
class _Page:
    site: Callable[[Request], Any] | None
    has_card: bool = True
    progress: list[ToolProgress] = field(default_factory=list)
    attachments: list[Attachment] = field(default_factory=list)

    async def send(self, request: Request) -> Response:
        if not self.site:
            raise ToolError(f"Nothing answers {request.url}; give run_agent a `site` function.")
        try:
            answer = self.site(request)
            answer = await answer if inspect.isawaitable(answer) else answer
        except (ConnectionError, TimeoutError) as error:
            raise NoAnswerError(f"The request failed: {error!r}") from error
        return answer if isinstance(answer, Response) else Response(json.dumps(answer))

    def report(self, progress: ToolProgress) -> None:
        self.progress.append(progress)

    def show(self, attachments: tuple[Attachment, ...]) -> None:
        self.attachments += attachments


async def run_agent(
    question: str,
    *,
    model: Model,
    tools: Iterable[Callable[..., Any]] = (),
    instructions: str | None = None,
    approve: bool = False,
    site: Callable[[Request], Any] | None = None,
) -> Transcript:
    """Arguments are checked and approval is asked as in the browser; `approve` is the answer.

    `site` answers each `fetch` of a tool, with a Response or with a value to send as JSON. It
    raises ConnectionError to play a network failure.
    """
    history = Context((Message(new_id("message"), "user", (TextBlock(question),)),), None)
    agent, ids = Agent(model, instructions=instructions), RunContext(new_id("test"), None)
    user, page = _User(approve), _Page(site)
    with called_by(page):
        result = await agent.respond(history, Toolbox(tools), ids, user)
    return Transcript(
        result.messages, tuple(user.asked), tuple(page.progress), tuple(page.attachments)
    )
