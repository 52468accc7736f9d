"""One run of one case. A write really runs only if the case allows it."""

import time
from dataclasses import dataclass, replace

from ....agent.attendant import Attendant
from ....errors import AgentError
from ....events import InterruptRequested, LifecycleEvent, ToolCallCompleted, ToolCallStarted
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

_DECLINED = "It was declined, because the case neither allows it nor has a stub for it."
_REFUSED = "It was refused: by the check of its arguments, by a hook, or by its `confirm`."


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
    for turn in case.turns:
        calls = _Calls(case)
        interceptors = [calls, *subject.options.tool_interceptors]
        options = replace(subject.options, hooks=[calls], tool_interceptors=interceptors)
        user = Attendant(lambda call: call.name in (*case.allow, *case.stubs), turn.answers)
        asked = Message(new_id("message"), "user", (TextBlock(turn.question),))
        task = Task(subject.instructions, (*history, asked))
        try:
            done, history = await user.run(
                task, subject.tools, model, options, subject.memory, turn.context
            )
        except AgentError as error:
            reports.append(TurnReport(turn.question, None, calls.made, (f"error: {error}",)))
            break
        answer = done.messages[-1].text
        faults = tuple(turn.faults(answer, done.refused, calls.made))
        reports.append(TurnReport(turn.question, answer, calls.made, faults))
    passed = not any(report.faults for report in reports)
    return Trial(passed, round(time.monotonic() - began, 3), model.usage, tuple(reports))


class _Calls:
    """Notes each call, those of sub-agents too, and plays the stubs. A write that is declined
    here has not failed: the model did its part."""

    def __init__(self, case: Case) -> None:
        self._stubs = case.stubs
        self._made: dict[str, Call] = {}
        self._asked: list[str] = []

    @property
    def made(self) -> tuple[Call, ...]:
        return tuple(self._made.values())

    async def on_event(self, event: LifecycleEvent, context: RunContext) -> None:
        match event:
            case ToolCallStarted(call_id, name, arguments):
                self._made[call_id] = Call(name, arguments)
            case InterruptRequested(interrupt):
                self._asked.append(interrupt.tool.name)
            case ToolCallCompleted(call_id, name):
                call, was_asked = self._made[call_id], name in self._asked
                if was_asked:
                    self._asked.remove(name)
                if call.result is None:
                    result = _DECLINED if was_asked else _REFUSED
                    self._made[call_id] = replace(call, result=result, failed=not was_asked)

    async def intercept(self, invocation: Invocation, proceed: NextTool, /) -> ToolResult:
        name, call_id = invocation.tool.name, invocation.context.tool_call_id
        if name in self._stubs:
            stub = self._stubs[name]
            result = ToolResult(call_id, stub if isinstance(stub, str) else as_json(stub), False)
        else:
            result = await proceed(invocation)
        self._made[call_id] = Call(name, invocation.arguments, result.content, result.is_error)
        return result
