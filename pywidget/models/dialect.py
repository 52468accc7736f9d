"""What differs between model APIs."""

from abc import ABC, abstractmethod
from typing import Any

from ..ports import HttpRequest
from ..shapes import JsonObject
from ..stream import ModelEvent, ModelRequest
from .provider import Provider
from .replay import Replay
from .tool_names import ToolNames


class Exchange(ABC):
    """One request in some API's dialect, and the reading of its reply."""

    def __init__(self, provider: Provider, request: ModelRequest) -> None:
        self._provider = provider
        self._request = request
        self._names = ToolNames(tool.name for tool in request.tools)
        self._replay = Replay(provider, request)

    @property
    @abstractmethod
    def complete(self) -> bool:
        """Whether the provider has said why its reply ends."""

    @abstractmethod
    def request(self) -> HttpRequest: ...

    @abstractmethod
    def failure_in(self, chunk: JsonObject) -> Any:
        """The part of a chunk that reports an error, if there is one."""

    @abstractmethod
    def ends_stream(self, data: str) -> bool: ...

    @abstractmethod
    def feed(self, chunk: JsonObject) -> list[ModelEvent]:
        """A chunk of the wrong shape may raise whatever Python raises for it."""

    @abstractmethod
    def end(self) -> list[ModelEvent]: ...
