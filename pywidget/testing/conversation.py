"""Runs questions through the real agent loop."""

import inspect
import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

from ..agent import Agent
from ..agent.attendant import Answers, Approve, Attendant
from ..agent.hooks import Hooks
from ..errors import ToolError
from ..ports import Model
from ..protocol.messages import Message, TextBlock, ToolResultBlock, new_id, results_in
from ..rules import Call, ended_calls
from ..runtime import RuntimeOptions
from ..scope import Task
from ..tools import Attachment, NoAnswerError, Request, Response, Toolbox, ToolProgress, called_by

Site = Callable[[Request], Any]


@dataclass(frozen=True, slots=True)
class Transcript:
    messages: tuple[Message, ...]
    """What followed the question."""
    asked: tuple[str, ...]
    """The tools for which the user's approval was asked."""
    progress: tuple[ToolProgress, ...]
    attachments: tuple[Attachment, ...]
    """The tables, images and files that the user was shown."""
    confirmations: tuple[str, ...]
    """The words of each approval that had a `confirm=`."""
    questions: tuple[str, ...]
    """What the user was asked with `ask`."""
    refused: bool
    """Whether the answer is a hook's refusal."""

    @property
    def answer(self) -> str:
        return self.messages[-1].text

    @property
    def results(self) -> list[ToolResultBlock]:
        return list(results_in(self.messages))

    @property
    def calls(self) -> tuple[Call, ...]:
        return ended_calls(self.messages)


@dataclass(slots=True)
class _Page:
    site: Site | None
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


class Conversation:
    """Several turns. Arguments are checked, hooks run and approval is asked as in the browser."""

    def __init__(
        self,
        agent: Agent | None = None,
        *,
        model: Model,
        tools: Iterable[Callable[..., Any]] = (),
        instructions: str | None = None,
        site: Site | None = None,
    ) -> None:
        """`tools` and `instructions` add to the agent's.

        `site` answers each `fetch` of a tool, with a Response or with a value to send as JSON. It
        raises ConnectionError to play a network failure.
        """
        agent = agent or Agent()
        self._model = model
        self._site = site
        self._instructions = agent.instructions_with(instructions)
        self._toolbox = Toolbox([*agent.tools, *tools])
        self._options = RuntimeOptions(rules=Hooks(agent.hooks, self._toolbox))
        self.history: tuple[Message, ...] = ()

    async def say(
        self,
        question: str,
        *,
        approve: Approve = False,
        answers: Answers = (),
        context: str | None = None,
    ) -> Transcript:
        """`approve` is the user's answer to each approval, and `answers` has one for each `ask`."""
        asked = Message(new_id("message"), "user", (TextBlock(question),))
        task = Task(self._instructions, (*self.history, asked), context)
        user, page = Attendant(approve, answers), _Page(self._site)
        with called_by(page):
            done, self.history = await user.run(task, self._toolbox, self._model, self._options)
        return Transcript(
            done.messages,
            tuple(each.tool.name for each in user.approvals),
            tuple(page.progress),
            tuple(page.attachments),
            tuple(each.words for each in user.approvals if each.words),
            tuple(each.question for each in user.inquiries),
            done.refused,
        )


async def run_agent(
    question: str,
    *,
    model: Model,
    agent: Agent | None = None,
    tools: Iterable[Callable[..., Any]] = (),
    instructions: str | None = None,
    approve: Approve = False,
    answers: Answers = (),
    site: Site | None = None,
) -> Transcript:
    """A `Conversation` of one turn."""
    chat = Conversation(agent, model=model, tools=tools, instructions=instructions, site=site)
    return await chat.say(question, approve=approve, answers=answers)
