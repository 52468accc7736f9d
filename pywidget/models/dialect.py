"""What differs between model APIs."""

from typing import Any, Protocol

from ..ports import HttpRequest
from ..shapes import JsonObject
from ..stream import ModelEvent


class Exchange(Protocol):
    """One request in some API's dialect, and the reading of its reply."""

    @property
    def complete(self) -> bool:
        """Whether the provider has said why its reply ends."""

    def request(self) -> HttpRequest: ...

    def failure_in(self, chunk: JsonObject) -> Any:
        """The part of a chunk that reports an error, if there is one."""

    def ends_stream(self, data: str) -> bool: ...

    def feed(self, chunk: JsonObject) -> list[ModelEvent]:
        """A chunk of the wrong shape may raise whatever Python raises for it."""

    def end(self) -> list[ModelEvent]: ...
