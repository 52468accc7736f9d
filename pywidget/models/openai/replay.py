"""Fields of a reply that its provider insists on getting back, kept in the model state."""

from dataclasses import dataclass, field
from typing import Any

from ...messages import ModelState
from ...shapes import JsonObject, members, read

_FORMAT = "pywidget-openai-chat/v1"


@dataclass(frozen=True, slots=True)
class Extras:
    reasoning_field: str | None = None
    """The name under which the reasoning came. The text itself is in the message."""
    reasoning_details: tuple[Any, ...] = ()
    calls: tuple[JsonObject, ...] = ()
    """Unknown keys of each tool call, such as a thought signature, in the calls' order."""


@dataclass(slots=True)
class Replay:
    """What one provider sent is never shown to another, which might refuse the request."""

    state: ModelState | None
    host: str
    _by_message: JsonObject = field(init=False)

    def __post_init__(self) -> None:
        state = self.state
        ours = state and state.format == _FORMAT and state.data["host"] == self.host
        self._by_message = state.data["messages"] if state and ours else {}

    def extras(self, message_id: str) -> Extras:
        return read(Extras, self._by_message.get(message_id, {}))

    def adding(self, message_id: str, extras: Extras) -> ModelState | None:
        # As plain JSON, which is how it would come back from a store.
        entry = {k: list(v) if isinstance(v, tuple) else v for k, v in members(extras).items() if v}
        by_message = self._by_message | ({message_id: entry} if entry else {})
        data = {"host": self.host, "messages": by_message}
        return ModelState(_FORMAT, data) if by_message else None
