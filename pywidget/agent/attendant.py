"""Stands in for the user in a run that a program or a test makes."""

import inspect
from collections.abc import Awaitable, Callable, Iterable, Mapping
from copy import deepcopy
from typing import Any

from ..errors import AgentError, Code
from ..events import (
    Decision,
    Inquiry,
    Interrupt,
    MessagesAdded,
    MessageUnrecorded,
    Progress,
    ReplyDiscarded,
    TextStreamed,
    Truncated,
)
from ..memory import MemorySettings, Summary
from ..ports import Following, Model, Tools
from ..protocol.messages import Context, Message, RefusalMessage, new_id
from ..protocol.stream import RunContext
from ..responder import Responder
from ..rules import Call
from ..runtime import RuntimeOptions
from ..runtime.metering import Metered
from ..scope import Task, TaskResult
from ..tools.functions.results import as_plain
from .asking import label_of
from .forms import ONLY_FIELD, as_entered

Approve = bool | Callable[[Call], bool | Awaitable[bool]]
Answers = Iterable[Any] | Callable[[Inquiry], Any]
"""One for each `ask` in turn, or a function that gives each. None skips the question."""


class Attendant:
    def __init__(
        self,
        approve: Approve = False,
        answers: Answers = (),
        on_text: Callable[[str], None] = lambda _: None,
    ) -> None:
        self._approve = approve
        left = iter(() if callable(answers) else [answers] if type(answers) is str else answers)
        self._answer = answers if callable(answers) else lambda _: next(left, None)
        self._on_text = on_text
        self._is_writing = self._has_written = False
        self._summaries: list[Summary] = []
        self.approvals: list[Interrupt] = []
        self.inquiries: list[Inquiry] = []
        self.results: dict[str, str] = {}
        """By call id, those of sub-agents too."""

    async def run(
        self,
        task: Task,
        tools: Tools,
        model: Model,
        options: RuntimeOptions,
        memory: MemorySettings | None = None,
    ) -> tuple[TaskResult, tuple[Message, ...]]:
        """Also gives the history for the next run."""
        metered = Metered(model)
        responder = Responder(
            metered, instructions=task.instructions, memory=memory, options=options
        )
        ids = RunContext(new_id("run"), None)
        ran = await responder.respond(
            Context(task.messages, None), tools, ids, self, host_context=task.context
        )
        history = task.messages + ran.messages
        for summary in self._summaries:
            history = summary.placed_in(history)
        refused = type(ran.messages[-1]) is RefusalMessage
        truncated = isinstance(ran.outcome, Truncated)
        return TaskResult(ran.messages, metered.usage, refused, truncated), history

    def notify(self, event: Progress) -> None:
        match event:
            case TextStreamed(text):
                self._write(text)
            case MessagesAdded([*_, message]) if message.role == "assistant":
                # It was held back for a hook, or is that hook's own.
                if message.text and not self._is_writing:
                    self._write(message.text)
                self._is_writing = False
            case MessagesAdded([*_, message]) | MessageUnrecorded(message):
                self.results |= {result.call_id: result.text for result in message.results}
            case ReplyDiscarded():
                self._is_writing = False
            case Summary():
                self._summaries.append(event)

    async def confirm(self, interrupt: Interrupt, following: Following | None = None) -> Decision:
        self.approvals.append(interrupt)
        if not callable(self._approve):
            return Decision(self._approve is True)
        call = Call(interrupt.tool.name, deepcopy(interrupt.arguments))
        return Decision(bool(await _awaited(self._approve(call))))

    async def ask(self, inquiry: Inquiry) -> dict[str, str] | None:
        # Unlike a person, a program would give the same answer again.
        if inquiry.problem:
            problem = f"The answer to {inquiry.question!r} is not valid. {inquiry.problem}"
            raise AgentError(Code.INVALID_ARGUMENT, problem)
        self.inquiries.append(inquiry)
        if (answer := await _awaited(self._answer(inquiry))) is None:
            return None
        if not (only := inquiry.fields[0]).label:
            label = label_of(answer)
            return {ONLY_FIELD: label if label in only.choices else as_entered(answer)}
        given = as_plain(answer)
        if not isinstance(given, Mapping):
            problem = f"{inquiry.question!r} is a form, so its answer is a dict or a dataclass."
            raise AgentError(Code.INVALID_ARGUMENT, problem)
        entered = {field.name: field.value for field in inquiry.fields}
        if unknown := given.keys() - entered.keys():
            problem = (
                f"{inquiry.question!r} has no field {min(unknown)}, only {', '.join(entered)}."
            )
            raise AgentError(Code.INVALID_ARGUMENT, problem)
        return entered | {name: as_entered(value) for name, value in given.items()}

    async def before_write(self) -> None:
        """There is nothing to save."""

    def _write(self, text: str) -> None:
        begins_another = self._has_written and not self._is_writing
        self._on_text(f"\n\n{text}" if begins_another else text)
        self._is_writing = self._has_written = True


async def _awaited(value: Any) -> Any:
    return await value if inspect.isawaitable(value) else value
