"""`Agent`: instructions, tools and hooks."""

import asyncio
import json
import sys
from collections.abc import Awaitable, Callable, Iterable
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, Any, TypedDict, TypeVar, Unpack, overload

from ..errors import AgentError, Code, ConfigError, Refuse
from ..limits import Limits
from ..memory import MemorySettings
from ..ports import Model
from ..protocol.messages import Message, TextBlock, new_id
from ..rules import Call, HookKind, Turn, ended_calls
from ..runtime import RuntimeOptions
from ..scope import Task, TaskResult, current_scope, require_scope
from ..tools import Toolbox, User, tool
from ..tools.functions.declaring import Function, ToolOptions, unasked
from ..tools.functions.toolbox import sub_toolbox
from .attendant import Answers, Approve, Attendant
from .hooks import Hook, Hooks, checked_hook
from .output import Output
from .results import AnswerStream, Result

if TYPE_CHECKING:
    from ..models import Provider

T = TypeVar("T")
F = TypeVar("F", bound=Function)
Instructing = TypeVar("Instructing", bound=Callable[[Turn], str | Awaitable[str | None] | None])
Screening = TypeVar("Screening", bound=Callable[[Turn], Awaitable[None] | None])
Guarding = TypeVar("Guarding", bound=Callable[[Turn, Call], Awaitable[None] | None])
Rewriting = TypeVar("Rewriting", bound=Callable[[Turn, Call, str], str | Awaitable[str]])
Checking = TypeVar("Checking", bound=Callable[[Turn, str], Awaitable[None] | None])


class RunOptions(TypedDict, total=False):
    """The keyword arguments of `Agent.run`, `run_sync` and `stream`. All are optional."""

    history: Iterable[Message]
    """`result.history` of the run before."""
    model: "Model | Provider | str | None"
    """By default the one that BASE_URL, MODEL and API_KEY name. A string replaces MODEL."""
    approve: Approve
    """`True`, or a function from a `Call` to a bool. By default each write is declined."""
    answers: Answers
    """A list with an answer for each `ask`, or a function from the question to its answer. By
    default each is skipped."""
    user: User | None
    """For tools that take a `User`. Without it, tools with `permissions` are not offered."""
    context: str | None
    """What the model and the hooks are told about this moment."""
    limits: Limits


class Agent:
    """Instructions, tools and hooks. The methods that take a function are decorators."""

    def __init__(self, *, instructions: str = "", tools: Iterable[Function] = ()) -> None:
        if not isinstance(instructions, str):
            raise ConfigError("`instructions` is text; add a function with @agent.instructions.")
        self._instructions = instructions.strip()
        self.tools = list(Toolbox(tools))
        self.hooks: list[Hook] = []

    @overload
    def tool(self, function: F, /) -> F: ...
    @overload
    def tool(self, /, **options: Unpack[ToolOptions]) -> Callable[[F], F]: ...
    def tool(self, function: Any = None, /, **options: Unpack[ToolOptions]) -> Any:
        """Like `@tool`, and gives the tool to this agent."""

        def add(function: F) -> F:
            made = tool(**options)(function)
            self.tools = list(Toolbox([*self.tools, made]))
            return made

        return add if function is None else add(function)

    def instructions(self, function: Instructing) -> Instructing:
        """What it returns is added to the instructions of each turn."""
        return self._add("instructions", function)

    def before_question(self, function: Screening) -> Screening:
        """Raise Refuse in it, and no model is called."""
        return self._add("before_question", function)

    def before_tool(self, function: Guarding) -> Guarding:
        """Raise ToolError in it, and the call does not run. The model reads the message."""
        return self._add("before_tool", function)

    def after_tool(self, function: Rewriting) -> Rewriting:
        """What it returns, the model gets in place of the result."""
        return self._add("after_tool", function)

    def after_answer(self, function: Checking) -> Checking:
        """Raise Retry in it for another answer, or Refuse to replace the answer."""
        return self._add("after_answer", function)

    def as_tool(self, name: str, description: str) -> Function:
        """This agent as another's tool. Give it its own tools first."""

        async def delegate(task: str) -> str:
            require_scope(name)
            result = await self.run(task)
            ran = (call for call in result.calls if call.name in writes and not call.failed)
            # The outer model has to know of each write, whatever the inner one says.
            changes = "".join(f"\n{call.name} {json.dumps(call.arguments)}" for call in ran)
            cut = "\n\n[This was cut short.]" * result.truncated
            return result.answer + cut + (changes and f"\n\nThese calls were made:{changes}")

        writes = {each.name for each in Toolbox(self.tools).definitions if not each.read_only}
        delegate.__doc__ = description
        # Each of its writes is put to the user, so the call as a whole need not be.
        return unasked(tool(name=name, read_only=not writes)(delegate))

    @overload
    async def run(self, question: str, **options: Unpack[RunOptions]) -> Result[str]: ...
    @overload
    async def run(
        self, question: str, *, output: type[T], **options: Unpack[RunOptions]
    ) -> Result[T]: ...
    @overload
    async def run(
        self, question: str, *, output: Any, **options: Unpack[RunOptions]
    ) -> Result[Any]: ...
    async def run(
        self, question: str, *, output: Any = str, **options: Unpack[RunOptions]
    ) -> Result[Any]:
        """Answer a question. `output` is any type that a tool's parameter can have.

        Inside a tool or a hook, the run is part of that turn: it has its
        model and limits, and its user is asked.
        """
        return await self._run(question, output, options, lambda _: None)

    @overload
    def run_sync(self, question: str, **options: Unpack[RunOptions]) -> Result[str]: ...
    @overload
    def run_sync(
        self, question: str, *, output: type[T], **options: Unpack[RunOptions]
    ) -> Result[T]: ...
    @overload
    def run_sync(
        self, question: str, *, output: Any, **options: Unpack[RunOptions]
    ) -> Result[Any]: ...
    def run_sync(
        self, question: str, *, output: Any = str, **options: Unpack[RunOptions]
    ) -> Result[Any]:
        """`run`, for code that is not async."""
        if current_scope.get() or _has_running_loop():
            raise ConfigError(
                "In async code, a tool or a hook, await `run` in place of `run_sync`."
            )
        return asyncio.run(self.run(question, output=output, **options))

    def stream(self, question: str, **options: Unpack[RunOptions]) -> AnswerStream[str]:
        """`run`, for `async for`."""
        return AnswerStream(partial(self._run, question, str, options))

    def instructions_with(self, added: str | None) -> str | None:
        """Those that are the same for each turn."""
        return "\n\n".join(filter(None, [self._instructions, added])) or None

    def _add(self, kind: HookKind, function: F) -> F:
        self.hooks.append(checked_hook(kind, function))
        return function

    async def _run(
        self, question: str, hint: Any, options: RunOptions, on_text: Callable[[str], None]
    ) -> Result[Any]:
        if unknown := options.keys() - RunOptions.__annotations__.keys():
            raise TypeError(f"run() got an unexpected keyword argument {min(unknown)!r}")
        if not (isinstance(question, str) and question.strip()):
            raise AgentError(Code.INVALID_ARGUMENT, "The question must be some text.")
        output = None if hint is str else Output(hint)
        hooks: list[Hook] = [("after_answer", output.check), *self.hooks] if output else self.hooks
        instructions = self.instructions_with(output.instructions if output else None)
        asked = Message(new_id("message"), "user", (TextBlock(question),))
        task = Task(instructions, (*options.get("history", ()), asked), options.get("context"))
        if scope := current_scope.get():
            if turns_own := options.keys() - {"history", "context"}:
                raise ConfigError(
                    f"In a tool or a hook, run takes no `{min(turns_own)}`: the turn's apply."
                )
            toolbox = sub_toolbox(self.tools)
            done = await scope.delegate(task, toolbox, Hooks(hooks, toolbox) if hooks else None)
            history = task.messages + done.messages
            on_text(done.messages[-1].text)
        else:
            done, history = await self._run_alone(task, hooks, options, on_text)
        answer = done.messages[-1].text
        if output and done.refused:
            raise Refuse(answer)
        value, calls = output.value if output else answer, ended_calls(done.messages)
        return Result(value, answer, done.usage, calls, done.refused, done.truncated, history)

    async def _run_alone(
        self, task: Task, hooks: list[Hook], options: RunOptions, on_text: Callable[[str], None]
    ) -> tuple[TaskResult, tuple[Message, ...]]:
        if sys.platform == "emscripten":
            raise ConfigError("In a browser, an agent runs only inside a tool or a hook.")
        # By name, because a browser's Python has neither this module nor its libraries.
        host = import_module("..hosts.cpython.standalone", __package__)
        toolbox = host.ThreadedToolbox.for_user(self.tools, options.get("user"))
        runtime = RuntimeOptions(
            limits=options.get("limits", Limits()), rules=Hooks(hooks, toolbox)
        )
        user = Attendant(options.get("approve", False), options.get("answers", ()), on_text)
        async with host.open_model(options.get("model")) as model:
            return await user.run(task, toolbox, model, runtime, MemorySettings())


def _has_running_loop() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True
