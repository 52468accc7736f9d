"""Signs the model state, which clients store and send back.

A dialect copies parts of the state into its request as they are, so a client that could write the
state could write the request. Each message's part is signed alone, so an answer adds only its own.
The message's id is not signed, because a copy of a conversation gives its messages new ids.
"""

import hmac
from collections.abc import Callable
from dataclasses import dataclass

from ..protocol.json_codec import JsonObject, dumps, loads, read
from ..protocol.messages import ModelState
from ..protocol.stream import ModelRequest

_BY_MESSAGE = "pywidget-sealed/v2"
_WHOLE = "pywidget-sealed/v1"
"""No longer written, but stored in conversations."""


@dataclass(frozen=True, slots=True)
class Sealer:
    sign: Callable[[str, str], str]

    def seal(self, state: ModelState | None) -> ModelState | None:
        """The state is one that `models.replay` made."""
        if state is None:
            return None
        host, parts = state.data["host"], {}
        for message_id, part in state.data["messages"].items():
            # As text, which neither JavaScript's numbers nor the renaming of keys can change.
            text = dumps(part)
            signature = self._sign_part(state.format, host, text)
            parts[message_id] = {"part": text, "signature": signature}
        return ModelState(_BY_MESSAGE, {"format": state.format, "host": host, "messages": parts})

    def unseal(self, request: ModelRequest) -> ModelState | None:
        """Gives None for a state that this gateway did not sign, so a conversation that began
        with another server goes on without it."""
        if not (sealed := request.model_state):
            return None
        match sealed.data:
            case {"state": str(text), "signature": signature} if sealed.format == _WHOLE:
                if _is_same(signature, self.sign("state", text)):
                    return read(ModelState, loads(text))
            case {"format": str(kind), "host": str(host), "messages": dict(parts)} if (
                sealed.format == _BY_MESSAGE
            ):
                return self._signed_parts(kind, host, parts, request)
        return None

    def _signed_parts(
        self, kind: str, host: str, parts: JsonObject, request: ModelRequest
    ) -> ModelState | None:
        kept = {}
        for message in request.messages:
            match parts.get(message.id):
                case {"part": str(text), "signature": signature}:
                    if not _is_same(signature, self._sign_part(kind, host, text)):
                        # Going on would let a huge `host` be hashed again for every message.
                        return None
                    kept[message.id] = loads(text)
        return ModelState(kind, {"host": host, "messages": kept}) if kept else None

    def _sign_part(self, kind: str, host: str, text: str) -> str:
        return self.sign("state part", dumps([kind, host]) + text)


def _is_same(given: object, signature: str) -> bool:
    return isinstance(given, str) and given.isascii() and hmac.compare_digest(given, signature)
