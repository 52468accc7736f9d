"""Where a model is served, and the settings that its owner chose for it."""

import math
import re
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from ..errors import ConfigError
from ..protocol.json_codec import JsonObject, dumps

APIS = ("openai", "openai-responses", "anthropic")

_ROUTE = re.compile(r"/(chat(/completions)?|responses|messages)$")
_OWN_FIELDS = frozenset({"model", "messages", "input", "instructions", "system", "tools", "stream"})
_LIMIT_FIELDS = frozenset({"max_tokens", "max_completion_tokens", "max_output_tokens"})
# What the manuals of local servers tell people to put where a key is required.
_PLACEHOLDER_KEYS = ("ollama", "lm-studio", "empty", "none", "not-needed", "dummy", "local")
_SHORT_KEY_CHARACTERS = 12


@dataclass(frozen=True, slots=True)
class ModelSettings:
    """What is not set is left to the provider."""

    temperature: float | None = None
    """How much the answers vary: a number, 0 or more."""
    max_output_tokens: int | None = None
    """The longest reply, reasoning included. By default the provider's limit, or 16,000 with
    `anthropic`."""
    reasoning_effort: str | None = None
    """A word that the model knows, such as `none`, `low` or `high`."""
    context_tokens: int | None = None
    """The model's context window; by default, what its server reports. Setting it does not change
    the server's window."""
    extra: JsonObject | None = None
    """Other fields, which go into each request as they are."""

    def __post_init__(self) -> None:
        for name in ("max_output_tokens", "context_tokens"):
            if (count := getattr(self, name)) is not None and (type(count) is not int or count < 1):
                raise ConfigError(f"{name} is {count!r}; use a positive integer.")
        heat = self.temperature
        if heat is not None and not (type(heat) in (int, float) and 0 <= heat < math.inf):
            raise ConfigError(f"temperature is {heat!r}; use a number, 0 or more.")
        effort = self.reasoning_effort
        if effort is not None and not (type(effort) is str and re.fullmatch("[a-z]+", effort)):
            raise ConfigError(f"reasoning_effort is {effort!r}; use a word such as low or high.")
        if self.extra is not None:
            _check_extra(self.extra)


@dataclass(slots=True)
class Provider:
    """A model, and the server that has it."""

    url: str
    model: str
    api_key: str | None = field(default=None, repr=False)
    api: str | None = None
    """`openai` (the default), `openai-responses` (the default on OpenAI's host) or `anthropic`."""
    settings: ModelSettings = ModelSettings()
    in_browser: bool = True
    """Whether the requests come from a page, which the provider has to allow."""
    choices: tuple[str, ...] = ()
    """Its models that a visitor may pick from."""

    @property
    def host(self) -> str:
        return urlsplit(self.url.strip()).netloc.rpartition("@")[2]

    def route(self, path: str) -> str:
        """People paste the base URL with a trailing slash, or with a route already on it."""
        parts = urlsplit(self.url.strip())
        base = _ROUTE.sub("", parts.path.rstrip("/"))
        if path.startswith(("/v1/", "/api/")):
            base = base.removesuffix("/v1")
        return parts._replace(path=base + path).geturl()

    def without_key(self, text: str) -> str:
        """Some providers quote the key that they refuse."""
        key = self.api_key
        if not key or key.lower() in _PLACEHOLDER_KEYS:
            return text
        if len(key) > _SHORT_KEY_CHARACTERS:
            return text.replace(key, "[key]")
        return re.sub(rf"(?<!\w){re.escape(key)}(?!\w)", "[key]", text)


def _check_extra(extra: JsonObject) -> None:
    if type(extra) is not dict:
        raise ConfigError("extra must be a table of fields for the request.")
    if own := _OWN_FIELDS & extra.keys():
        raise ConfigError(f"extra cannot set `{min(own)}`, which the agent writes itself.")
    if limit := _LIMIT_FIELDS & extra.keys():
        raise ConfigError(f"extra cannot set `{min(limit)}`; set max_output_tokens beside it.")
    try:
        dumps(extra)
    except (TypeError, ValueError) as error:
        raise ConfigError(f"extra must hold only what JSON can: {error}.") from error
