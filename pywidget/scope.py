"""What the owner's code can ask of the turn that it runs in: the user's answer, or the model's."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Protocol

from .errors import ConfigError
from .events import Inquiry
from .ports import Tools
from .protocol.json_codec import JsonObject
from .protocol.messages import Message
from .rules import Rules
from .tools import ToolCallContext


@dataclass(frozen=True, slots=True)
class Task:
    """A question for the turn's model, apart from the conversation."""

    instructions: str | None
    messages: tuple[Message, ...]
    """They end with the question."""
    context: str | None = None


@dataclass(frozen=True, slots=True)
class RunUsage:
    """What a run has cost, with its tools' own calls to the model. Tokens are the provider's."""

    model_calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cached_input_tokens: int = 0

    @property
    def total_tokens(self) -> int:
        return self.input_tokens + self.output_tokens


@dataclass(frozen=True, slots=True)
class TaskResult:
    messages: tuple[Message, ...]
    """Those that follow the question."""
    usage: RunUsage
    refused: bool
    """Whether the last message is a hook's refusal."""
    truncated: bool
    """Whether the model reached its length limit."""


@dataclass(frozen=True, slots=True)
class Fault:
    path: tuple[str, ...]
    reason: str


class Scope(Protocol):
    """It lasts as long as one call of a tool or a hook."""

    async def ask(self, inquiry: Inquiry) -> dict[str, str] | None:
        """What the user put in each field, or None if they would not say."""

    async def check(self, schema: JsonObject, values: JsonObject) -> Fault | None:
        """What is wrong with the values. The tools' worker has no library for that."""

    async def delegate(self, task: Task, tools: Tools, rules: Rules | None) -> TaskResult: ...


class Lend(Protocol):
    def __call__(self, context: ToolCallContext, scope: Scope, /) -> AbstractContextManager[None]:
        """Makes a scope reachable for the code that runs under this context."""


current_scope: ContextVar[Scope | None] = ContextVar("scope", default=None)


def require_scope(name: str) -> Scope:
    if not (scope := current_scope.get()):
        raise ConfigError(
            f"{name} works only in a tool or a hook, while its turn runs in the same browser or "
            "program. A server tool has no turn."
        )
    return scope


@contextmanager
def lend_here(context: ToolCallContext, scope: Scope, /) -> Iterator[None]:
    """For code that runs in this interpreter."""
    token = current_scope.set(scope)
    try:
        yield
    finally:
        current_scope.reset(token)
