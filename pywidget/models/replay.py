"""Parts of its replies that a provider insists on getting back, kept in the model state."""

from ..errors import protocol_error
from ..limits import MAX_MESSAGE_CHARACTERS
from ..messages import ModelState
from ..shapes import MAX_MEMBER_DEPTH, JsonObject, dumps, loads
from ..stream import ModelRequest
from .provider import Provider


class Replay:
    """What one provider sent is never shown to another, which might refuse the request."""

    def __init__(self, provider: Provider, request: ModelRequest) -> None:
        self._format = f"pywidget-{provider.api}/v1"
        self._host = provider.host
        self._reply_id = request.response_message_id
        self._by_message: JsonObject = {}
        state = request.model_state
        match state.data if state and state.format == self._format else None:
            case {"host": self._host, "messages": dict(kept)}:
                # A message that has been summarised is never sent again.
                self._by_message = {m.id: kept[m.id] for m in request.messages if m.id in kept}

    def of(self, message_id: str) -> JsonObject:
        entry: JsonObject = self._by_message.get(message_id, {})
        return entry

    def state_after(self, entry: object) -> ModelState | None:
        kept = {key: value for key, value in _storable(entry).items() if value}
        by_message = self._by_message | ({self._reply_id: kept} if kept else {})
        data = {"host": self._host, "messages": by_message}
        return ModelState(self._format, data) if by_message else None


def _storable(entry: object) -> JsonObject:
    """As plain JSON, which is how it would come back from a store."""
    try:
        if len(text := dumps(entry)) > MAX_MESSAGE_CHARACTERS:
            raise ValueError(f"it passed the limit of {MAX_MESSAGE_CHARACTERS} characters")
        plain: JsonObject = loads(text, MAX_MEMBER_DEPTH)
    except ValueError as error:
        raise protocol_error(f"What the provider wants back cannot be kept: {error}.") from error
    return plain
