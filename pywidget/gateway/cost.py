"""Estimates of a model call's tokens, for as long as the provider has reported none."""

import json
import time
from typing import Any

from ..memory.tokens import IMAGE_TOKENS
from ..protocol.json_codec import members
from ..protocol.messages import Base64Image, UrlImage
from ..protocol.stream import ModelRequest

# More tokens than English has, and about as many as Chinese. Unlike the memory's estimate, it
# counts spaces, which a client could otherwise send for nothing.
_BYTES_PER_TOKEN = 3
_USUAL_WAIT_SECONDS = 2
_HIDDEN_TOKENS_PER_SECOND = 50


def text_tokens(text: str) -> int:
    return _size(text) // _BYTES_PER_TOKEN


def image_data(request: ModelRequest) -> list[str]:
    """Each image's base64, or its URL."""
    sources = (image.source for message in request.messages for image in message.images)
    return [each.data if isinstance(each, Base64Image) else each.url for each in sources]


def input_tokens(request: ModelRequest) -> int:
    def without_images(value: Any) -> Any:
        if isinstance(value, Base64Image):
            return value.media_type
        return None if isinstance(value, UrlImage) else members(value)

    text = json.dumps(request, default=without_images, ensure_ascii=False)
    return text_tokens(text) + len(image_data(request)) * IMAGE_TOKENS


class OutputMeter:
    """Counts what the model wrote. A long silence before that counts as unseen reasoning, which a
    client could otherwise have for nothing by stopping each call."""

    def __init__(self) -> None:
        self._started = time.monotonic()
        self._first_output: float | None = None
        self._bytes = 0

    def add(self, text: str) -> None:
        self._first_output = self._first_output or time.monotonic()
        self._bytes += _size(text)

    @property
    def has_begun(self) -> bool:
        return self._bytes > 0

    @property
    def tokens(self) -> int:
        silence = (self._first_output or time.monotonic()) - self._started
        hidden = max(silence - _USUAL_WAIT_SECONDS, 0) * _HIDDEN_TOKENS_PER_SECOND
        return self._bytes // _BYTES_PER_TOKEN + round(hidden)


def _size(text: str) -> int:
    return len(text.encode(errors="replace"))
