"""One run of one case. A write really runs only if the case allows it."""

import time
from dataclasses import dataclass, replace
from typing import Any

from ....agent.attendant import Attendant
from ....errors import AgentError
from ....events import LifecycleEvent, ToolCallCompleted, ToolCallStarted
from ....memory import MemorySettings
from ....ports import Model, Tools
from ....protocol.messages import Message, TextBlock, new_id
from ....protocol.stream import RunContext
from ....rules import Call
from ....runtime import Invocation, NextTool, RuntimeOptions
from ....runtime.metering import Metered
from ....scope import RunUsage, Task
from ....tools import ToolResult
from ....tools.functions.results import as_json
from .cases import Case


@dataclass(frozen=True, slots=True)
class Subject:
    """The agent under test."""

    model: Model
    instructions: str | None
    tools: Tools
    options: RuntimeOptions
    memory: MemorySettings


@dataclass(frozen=True, slots=True)
class TurnReport:
    question: str
    answer: str | None
    calls: tuple[Call, ...]
    faults: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Trial:
    passed: bool
    seconds: float
    usage: RunUsage
    turns: tuple[TurnReport, ...]
    """Up to the first that ended in an error."""


async def run_trial(case: Case, subject: Subject) -> Trial:
    began, model = time.monotonic(), Metered(subject.model)
    history: tuple[Message, ...] = ()
    reports = []
    tools = subject.tools if case.allow else _Unworded(subject.tools)
    for turn in case.turns:
        calls = _Calls(case, turn.answers)
        interceptors = [calls, *subject.options.tool_interceptors]
        options = replace(subject.options, hooks=[calls], tool_interceptors=interceptors)
        asked = Message(new_id("message"), "user", (TextBlock(turn.question),))
        task = Task(subject.instructions, (*history, asked), turn.context)
        try:
            done, history = await calls.user.run(task, tools, model, options, subject.memory)
        except AgentError as error:
            reports.append(TurnReport(turn.question, None, calls.made, (f"error: {error}",)))
            break
        answer = done.messages[-1].text
        faults = tuple(turn.faults(answer, done.refused, calls.made))
        reports.append(TurnReport(turn.question, answer, calls.made, faults))
    passed = not any(report.faults for report in reports)
    return Trial(passed, round(time.monotonic() - began, 3), model.usage, tuple(reports))


class _Calls:
    """Notes each call, those of sub-agents too, and plays the stubs."""

    def __init__(self, case: Case, answers: list[Any]) -> None:
        self._case = case
        self.user = Attendant(self._approves, answers)
        self._made: dict[str, Call] = {}
        self._asked: list[str] = []

    @property
    def made(self) -> tuple[Call, ...]:
        results = self.user.results
        return tuple(replace(call, result=results.get(key)) for key, call in self._made.items())

    def _approves(self, call: Call) -> bool:
        if not (approved := call.name in (*self._case.allow, *self._case.stubs)):
            self._asked.append(call.name)
        return approved

    async def on_event(self, event: LifecycleEvent, context: RunContext) -> None:
        match event:
            case ToolCallStarted(call_id, name, arguments):
                self._made[call_id] = Call(name, arguments)
            case ToolCallCompleted(_, name) if name in self._asked:
                # It was declined here, and has not failed: the model did its part.
                self._asked.remove(name)
            case ToolCallCompleted(call_id, _, is_error):
                self._made[call_id] = replace(self._made[call_id], failed=is_error)

    async def intercept(self, invocation: Invocation, proceed: NextTool, /) -> ToolResult:
        if (name := invocation.tool.name) not in self._case.stubs:
            return await proceed(invocation)
        stub, call_id = self._case.stubs[name], invocation.context.tool_call_id
        return ToolResult(call_id, stub if isinstance(stub, str) else as_json(stub), is_error=False)


class _Unworded:
    """For a case in which no write runs. An approval's words may need a page to look them up."""

    def __init__(self, tools: Tools) -> None:
        self.revision, self.definitions, self.invoke = (
            tools.revision,
            tools.definitions,
            tools.invoke,
        )
