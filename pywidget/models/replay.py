"""Parts of its replies that a provider insists on getting back, kept in the model state."""

from dataclasses import replace
from functools import cached_property
from zlib import crc32

from ..errors import protocol_error
from ..limits import MAX_MESSAGE_CHARACTERS
from ..protocol.json_codec import MAX_MEMBER_DEPTH, JsonObject, dumps, loads
from ..protocol.messages import ModelState
from ..protocol.stream import ModelRequest
from .provider import Provider
from .quirks import Quirks

_PREFIX = "prefix"


class Replay:
    """What one provider sent is never shown to another, which might refuse the request."""

    def __init__(self, provider: Provider, request: ModelRequest, quirks: Quirks) -> None:
        self._format = f"pywidget-{quirks.api}/v1"
        self._host = provider.host
        self._request = request
        self._binds = quirks.binds_thinking
        self._by_message: JsonObject = {}
        state = request.model_state if quirks.reads_old_reasoning else None
        match state.data if state and state.format == self._format else None:
            case {"host": self._host, "messages": dict(kept)}:
                # A message that has been summarised is never sent again.
                self._by_message = {m.id: kept[m.id] for m in request.messages if m.id in kept}

    def of(self, message_id: str) -> JsonObject:
        entry: JsonObject = self._by_message.get(message_id, {})
        return entry

    def is_stale(self, message_id: str) -> bool:
        """Whether the request has changed, before this message, since the model wrote it. Claude
        signs its thinking together with the instructions, the tools and all earlier messages."""
        return self._binds and self.of(message_id).get(_PREFIX) != self._prefixes[message_id]

    def state_after(self, entry: JsonObject, *, signed: bool = False) -> ModelState | None:
        """An entry that is `signed` will be asked about with `is_stale`."""
        kept = {key: value for key, value in entry.items() if value}
        kept = kept and _storable(kept)
        if kept and signed:
            kept[_PREFIX] = self._prefixes[None]
        by_message = self._by_message | ({self._request.response_message_id: kept} if kept else {})
        data = {"host": self._host, "messages": by_message}
        return ModelState(self._format, data) if by_message else None

    def forget_request(self) -> None:
        """Keeps only what `state_after` needs."""
        self._prefixes = {None: self._prefixes[None]}
        self._request = replace(self._request, messages=(), model_state=None, tools=())

    @cached_property
    def _prefixes(self) -> dict[str | None, int]:
        """A checksum of all that precedes each message, and under None of the whole request.
        Ids are left out, because a copy of a conversation has new ones."""
        request = self._request
        system = [message.text for message in request.messages if message.role == "system"]
        checksum = crc32(dumps([request.model, request.tools, system]).encode())
        prefixes: dict[str | None, int] = {}
        for message in request.messages:
            prefixes[message.id] = checksum
            with_thinking = self.of(message.id).get(_PREFIX) == checksum
            checksum = crc32(
                dumps([message.role, message.blocks, with_thinking]).encode(), checksum
            )
        return prefixes | {None: checksum}


def _storable(entry: JsonObject) -> JsonObject:
    """As plain JSON, which is how it would come back from a store."""
    try:
        if len(text := dumps(entry)) > MAX_MESSAGE_CHARACTERS:
            raise ValueError(f"it passed the limit of {MAX_MESSAGE_CHARACTERS} characters")
        plain: JsonObject = loads(text, MAX_MEMBER_DEPTH)
    except ValueError as error:
        raise protocol_error(f"What the provider wants back cannot be kept: {error}.") from error
    return plain
