"""A provider's refusal or failure: what it says, and what that means for whoever set it up."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from ..errors import AgentError, Code
from ..memory.overflow import OVERFLOW_CODES, says_overflow, window_in
from ..protocol.json_codec import loads
from ..protocol.stream import ModelRequest
from .provider import Provider

_MAX_DETAIL_CHARACTERS = 300
_MAX_WORDS_CHARACTERS = 2_000
_BUSY_CODES = frozenset(
    {"overloaded_error", "rate_limit_error", "api_error", "server_error", "rate_limit_exceeded"}
)
_NO_CREDIT_CODES = frozenset({"insufficient_quota", "billing_error"})
_FILTER_CODES = frozenset(
    {"content_filter", "content_policy_violation", "bio_policy", "misalignment_policy_violation"}
)
_ABOUT_THE_KEY = (
    r"(invalid|incorrect|valid) (x-)?api.key|api.key (is )?((not |in)valid|expired)"
    r"|invalid authorization header"
)
_ABOUT_THE_MODEL = r"\bmodel\b.{0,80}not (found|exist)|(invalid|unknown) model|model_not_found"
_ABOUT_IMAGES = r"image|\bvision|multi-?modal|content.{0,2} must be a string"
_ABOUT_TOOLS = r"(not|that) support (tool use|tools\b)"


class Refusal(Exception):  # noqa: N818 (never leaves this package)
    def __init__(
        self, error: Any, status: int | None = None, headers: Mapping[str, str] | None = None
    ) -> None:
        """`error` is parsed JSON or text. Without a status, it came inside a stream."""
        leaves = list(_leaves(error))
        self.status = status
        self.retry_after = (headers or {}).get("retry-after", "")
        self.words = " ".join(" ".join(str(v) for _, v in leaves).split())[:_MAX_WORDS_CHARACTERS]
        """All that it says, codes and names of fields included, on one line."""
        self._codes = {value for key, value in leaves if key in ("code", "type")}
        # A provider that has already sent status 200 can only give another in the stream.
        self._statuses = {status} if status else {c for c in self._codes if type(c) is int}
        self._reported_window = next((v for k, v in leaves if k == "n_ctx" and type(v) is int), 0)
        self._detail = _detail(error)

    @classmethod
    def of_response(cls, status: int, body: str, headers: Mapping[str, str]) -> "Refusal":
        return cls("" if body.lstrip().startswith("<") else _parsed(body), status, headers)

    def says(self, pattern: str) -> re.Match[str] | None:
        return re.search(pattern, self.words, re.IGNORECASE)

    @property
    def context_tokens(self) -> int | None:
        """The size of the window that the request did not fit, if this says so."""
        return (self._reported_window or window_in(self.words)) if self._is_overflow else None

    @property
    def _is_overflow(self) -> bool:
        # A limit of tokens for each minute is put in much the same words.
        return bool(self._codes & OVERFLOW_CODES) or (
            429 not in self._statuses
            and "rate_limit_exceeded" not in self._codes
            and says_overflow(self.words)
        )

    @property
    def _is_busy(self) -> bool:
        in_stream = not self.status and bool(self._codes & _BUSY_CODES)
        return in_stream or any(status == 429 or 500 <= status < 600 for status in self._statuses)

    def as_error(self, provider: Provider, request: ModelRequest) -> AgentError:
        """It is `retryable` only if the same request may well succeed a moment later."""
        code, problem = self._meaning(provider, request)
        retryable = not problem and self._is_busy
        detail = provider.without_key(self._detail)[:_MAX_DETAIL_CHARACTERS]
        if problem or self.status:
            message = (
                f"{provider.host} {problem or f'answered with status {self.status}'}. {detail}"
            )
        else:
            message = f"{provider.host} failed: {detail}"
        return AgentError(
            code,
            message.strip(),
            retryable=retryable,
            status=429 if 429 in self._statuses else self.status,
            context_tokens=self.context_tokens,
        )

    def _meaning(self, provider: Provider, request: ModelRequest) -> tuple[Code, str]:
        says, model = self.says, request.model or ""
        status, has_key = self.status or 400, bool(provider.api_key)
        # Some providers answer a wrong key with 400.
        about_the_key = status in (400, 403) and says(_ABOUT_THE_KEY)
        if status == 401 or about_the_key or (status == 403 and not has_key):
            problem = "did not accept the API key" if has_key else "needs an API key"
            return Code.API_KEY_REQUIRED, problem
        if status == 402 or self._codes & _NO_CREDIT_CODES:
            return Code.MODEL_FAILED, "has no credit left for this key; add some, or use another"
        if self._is_overflow:
            return Code.CONTEXT_WINDOW_EXCEEDED, "found the request too long for the model"
        if self._codes & _FILTER_CODES:
            return Code.MODEL_DECLINED, "declined the request under its content policy"
        if status == 413:
            return Code.REQUEST_TOO_LARGE, "found the request too large"
        if status not in (429, 503) and self._is_about_images(request):
            return Code.IMAGES_REFUSED, f"did not accept an image for {model!r}"
        if status < 500 and says(_ABOUT_THE_MODEL):
            return (
                Code.MODEL_FAILED,
                f"has no model named {model!r}; check the name against its list",
            )
        if says(_ABOUT_TOOLS):
            return Code.MODEL_FAILED, f"cannot give tools to {model!r}; choose another model"
        if status in (404, 405):
            return (
                Code.MODEL_FAILED,
                f"has no such route or model; check the URL and the name {model!r}",
            )
        return Code.MODEL_FAILED, ""

    def _is_about_images(self, request: ModelRequest) -> bool:
        """The name of a model or of a tool can have the same words in it."""
        if not any(message.images for message in request.messages):
            return False
        words = self.words
        for name in (request.model or "", *(tool.name for tool in request.tools)):
            if re.search(_ABOUT_IMAGES, name, re.IGNORECASE) and not name.isalpha():
                words = re.sub(".".join(map(re.escape, name.split("."))), "", words)
        return bool(re.search(_ABOUT_IMAGES, words, re.IGNORECASE))


def _parsed(text: str) -> Any:
    with suppress(ValueError):
        return loads(text, max_depth=16)
    return text


def _leaves(value: Any, key: str = "") -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict):
        for name, item in value.items():
            # A validator quotes what it refused under `input`, and those are the visitor's words.
            if name != "input":
                yield from _leaves(item, name)
    elif isinstance(value, list):
        for item in value:
            yield from _leaves(item, key)
    elif key == "raw" and isinstance(value, str):
        yield from _leaves(_parsed(value))
    elif value is not None:
        yield key, value


def _detail(error: Any) -> str:
    """The words that are meant for a person."""
    match error:
        # A router passes on the cause as the text of another provider's response.
        case {"message": str(message), "metadata": {"raw": raw}} if raw:
            return f"{message}: {_detail(_parsed(raw) if isinstance(raw, str) else raw)}"
        case {"msg": str(message), "loc": list(place)}:
            return f"{'.'.join(map(str, place))}: {message}"
        case dict() if key := next((k for k in ("error", "message", "detail") if error.get(k)), ""):
            return _detail(error[key])
        case [first, *_]:
            return _detail(first)
    return str(error or "").strip()
