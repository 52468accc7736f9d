"""What the model APIs have in common, and what each must say for itself."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from typing import Any, ClassVar

from ..protocol.http import HttpRequest
from ..protocol.json_codec import JsonObject, dumps
from ..protocol.messages import ToolResultBlock
from ..protocol.stream import ModelEvent, ModelRequest
from .provider import Provider
from .quirks import Quirks
from .replay import Replay
from .tool_names import ToolNames


class Reader(ABC):
    """Turns the chunks of one reply into our events."""

    may_give_no_reason: ClassVar = False
    """Whether the line [DONE] is enough to end a reply."""
    complete = False
    """Whether the provider has said why its reply ends."""
    finished = False
    """Whether the last chunk has come, so that the connection need not be read to its end."""

    def failure_in(self, chunk: JsonObject) -> Any:
        """The part of a chunk that reports an error, if there is one."""
        return (
            chunk
            if chunk.get("error") or "error" in (chunk.get("type"), chunk.get("object"))
            else None
        )

    @abstractmethod
    def feed(self, chunk: JsonObject) -> list[ModelEvent]:
        """A chunk of the wrong shape may raise whatever Python raises for it."""

    @abstractmethod
    def end(self) -> Iterator[ModelEvent]: ...


class Dialect(ABC):
    """One request in some API's dialect."""

    default_max_tokens: ClassVar[int | None] = None

    def __init__(self, provider: Provider, request: ModelRequest, quirks: Quirks) -> None:
        self.provider = provider
        self.request = request
        self.quirks = quirks
        self.names = ToolNames(tool.name for tool in request.tools)
        self.replay = Replay(provider, request, quirks)

    @property
    def instructions(self) -> str:
        """For an API that takes them apart from the messages."""
        return "\n\n".join(m.text for m in self.request.messages if m.role == "system")

    def http_request(self) -> HttpRequest:
        body = _without(self.body(), self.quirks.refused_fields)
        body = _merged(body, self.provider.settings.extra or {})
        return HttpRequest("POST", self.url(), self.headers(), dumps(body))

    def headers(self) -> dict[str, str]:
        key = self.provider.api_key
        return {"Content-Type": "application/json"} | (
            {"Authorization": f"Bearer {key}"} if key else {}
        )

    @abstractmethod
    def url(self) -> str: ...

    @abstractmethod
    def body(self) -> JsonObject:
        """A field that is None is left out."""

    @abstractmethod
    def reader(self) -> Reader: ...


def result_text(result: ToolResultBlock) -> str:
    """For an API that has no flag for errors."""
    return f"Error: {result.text}" if result.status == "error" else result.text


def _without(body: JsonObject, paths: Iterable[str]) -> JsonObject:
    for path in paths:
        outer, _, inner = path.partition(".")
        if inner and body.get(outer):
            body[outer] = _without(body[outer], [inner]) or None
        else:
            body[outer] = None
    return {key: value for key, value in body.items() if value is not None}


def _merged(body: JsonObject, extra: JsonObject) -> JsonObject:
    def merge(ours: Any, theirs: Any) -> Any:
        both_tables = isinstance(ours, dict) and isinstance(theirs, dict)
        return _merged(ours, theirs) if both_tables else theirs

    return body | {key: merge(body.get(key), value) for key, value in extra.items()}
