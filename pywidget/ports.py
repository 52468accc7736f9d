"""The seams of the core. Each host passes in its own side; the core itself does no I/O.

Cancelling a port's call is how it is told to stop.
"""

from collections.abc import AsyncGenerator, Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from typing import Protocol

from .errors import AgentError, Code
from .events import Decision, Inquiry, Interrupt, LifecycleEvent, Progress, RunResult, WaitingCall
from .limits import Spent
from .memory import MemorySettings
from .protocol.json_codec import JsonObject
from .protocol.messages import Context, Message
from .protocol.stream import ModelEvent, ModelRequest, RunContext
from .tools import ToolCallContext, ToolDefinition, ToolResult, Verdict

ModelStream = AsyncGenerator[ModelEvent, None]
Following = Callable[[], Awaitable[tuple[WaitingCall, ...]]]


class Model(Protocol):
    def stream(self, request: ModelRequest, context: RunContext) -> ModelStream: ...


class Tools(Protocol):
    """The tools of one run. They do not change while it lasts."""

    @property
    def revision(self) -> int: ...

    @property
    def definitions(self) -> tuple[ToolDefinition, ...]: ...

    async def invoke(
        self, name: str, arguments: JsonObject, context: ToolCallContext
    ) -> ToolResult: ...


async def words_for(
    tools: Tools, name: str, arguments: JsonObject, context: ToolCallContext
) -> Verdict:
    """What a tool's `confirm=` says of a call. Tools of which any has one have this method."""
    method = getattr(tools, "words_for", None)
    return await method(name, arguments, context) if method else Verdict()


class Hook(Protocol):
    async def on_event(self, event: LifecycleEvent, context: RunContext) -> None: ...


@dataclass(frozen=True, slots=True)
class Unreadable:
    """A call's arguments that could not be parsed."""

    text: str
    reason: str


@dataclass(frozen=True, slots=True)
class OpenStep:
    """A reply whose calls have not all been made, followed by the results so far."""

    messages: tuple[Message, ...]
    unreadable: Mapping[str, Unreadable]
    """By call id."""


class ApprovalExpiredError(AgentError):
    """A run reached its time limit while it waited for the user. Another can take up `step`."""

    def __init__(self, message: str, step: OpenStep) -> None:
        super().__init__(Code.AGENT_EXECUTION_TIMEOUT, message)
        self.step = step


@dataclass(frozen=True, slots=True)
class RunInput:
    conversation: Context
    tools: Tools
    context: RunContext
    instructions: str | None = None
    host_context: str | None = None
    """What the host says about this moment, such as the record on screen. Never stored."""
    memory: MemorySettings | None = None
    spent: Spent = field(default_factory=Spent)
    open_step: OpenStep | None = None
    """It follows `conversation`, and is finished before the model is asked."""
    model: str | None = None
    """The one that the user has picked."""
    has_new_question: Callable[[], bool] = lambda: False
    """If so after a step's calls, the run ends, so that the model's next request has it."""
    reply_id: str | None = None
    """Of the first reply, if the model has already been asked for it."""


class Supervisor(Protocol):
    """Whoever a run works for."""

    def notify(self, event: Progress) -> None: ...

    async def confirm(self, interrupt: Interrupt, following: Following | None = None) -> Decision:
        """`following` looks up the calls to the same tool that come next. Each is still put to
        the supervisor in its turn."""

    async def ask(self, inquiry: Inquiry) -> dict[str, str] | None:
        """What the user put in each field, or None if they would not say."""

    async def before_write(self) -> None:
        """Awaited before a call that is not read-only. Raising keeps the call from running."""


class Engine(Protocol):
    async def run(self, run: RunInput, supervisor: Supervisor) -> RunResult: ...


class KeyValueStore(Protocol):
    """Small texts that outlive the page."""

    async def get(self, key: str) -> str | None: ...

    async def set(self, key: str, value: str | None) -> None:
        """None removes the key."""
