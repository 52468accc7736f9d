"""How providers differ. The dialects read `Quirks`, and never ask which vendor they have.

A quirk is known beforehand from `_KNOWN_HOSTS`, or learned from a refusal through `_CORRECTIONS`
and `_OPTIONAL_FIELDS`. The second way also serves the same model behind a proxy.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from typing import Any

from ..protocol.json_codec import dumps
from ..protocol.stream import ModelRequest
from .provider import Provider
from .refusal import Refusal


@dataclass(frozen=True, slots=True)
class Quirks:
    api: str = "openai"
    needs_key: bool = False
    may_report_window: bool = True
    """Whether it is worth asking the server how large the model's context window is."""
    refused_fields: frozenset[str] = frozenset()
    """Optional fields to leave out of a request, as dotted paths."""
    limit_field: str = "max_tokens"
    """The name of the limit on output, in Chat Completions."""
    max_output_tokens: int | None = None
    """A higher limit is refused."""
    shared_window_tokens: int | None = None
    """The input and the limit on output are refused if together they pass this."""
    caches_on_request: bool = False
    """It takes Anthropic's `cache_control` in Chat Completions."""
    binds_thinking: bool = True
    """Signed thinking is refused unless all that came before it is unchanged."""
    reads_old_reasoning: bool = True
    """Whether the reasoning of earlier replies can be sent back at all."""
    needs_reasoning_content: bool = False
    """Every earlier reply must have that field, even if it is empty."""
    needs_reply_to_results: bool = False
    """A question may not follow a tool's result directly."""
    needs_short_call_ids: bool = False
    """Nine letters or digits."""


_VENDOR: dict[str, Any] = {"needs_key": True, "may_report_window": False}
_AZURE = _VENDOR | {"limit_field": "max_completion_tokens"}

# By patterns for the host and the model's name. Every row that matches applies.
_KNOWN_HOSTS: list[tuple[str, str, dict[str, Any]]] = [
    ("api.openai.com", "*", _VENDOR | {"api": "openai-responses"}),
    ("*.api.openai.com", "*", _VENDOR | {"api": "openai-responses"}),
    ("*.openai.com", "*", {"limit_field": "max_completion_tokens"}),
    ("*.openai.azure.com", "*", _AZURE),
    ("*.ai.azure.com", "*", _AZURE),
    ("*.cognitiveservices.azure.com", "*", _AZURE),
    ("api.anthropic.com", "*", _VENDOR),
    ("generativelanguage.googleapis.com", "*", _VENDOR),
    ("api.groq.com", "*", _VENDOR),
    ("api.x.ai", "*", _VENDOR),
    ("api.deepseek.com", "*", _VENDOR | {"needs_reasoning_content": True, "binds_thinking": False}),
    ("*.mistral.ai", "*", _VENDOR | {"refused_fields": frozenset({"stream_options"})}),
    ("*.mistral.ai", "*", {"needs_reply_to_results": True, "needs_short_call_ids": True}),
    ("openrouter.ai", "*", _VENDOR),
    ("openrouter.ai", "*anthropic/*", {"caches_on_request": True}),
]

_UNSUPPORTED = (
    r"unsupported|not support|n't support|unknown|unrecognized|unexpected|not permitted"
    r"|not allowed|extra_forbidden|deprecated|must be verified|may only be set"
)
_WRONG_VALUE = r"invalid (parameter|temperature)|must be one of"
_USE_RESPONSES = r"v1/responses|use the responses api"

# By what a refusal says, in the order in which they are tried.
_CORRECTIONS: list[tuple[str, dict[str, Any]]] = [
    (_USE_RESPONSES, {"api": "openai-responses"}),
    (rf"^(?=.*({_UNSUPPORTED})).*\bmax_tokens", {"limit_field": "max_completion_tokens"}),
    (rf"^(?=.*({_UNSUPPORTED})).*max_completion_tokens", {"limit_field": "max_tokens"}),
    (r"role '?user'? after role '?tool|roles must alternate", {"needs_reply_to_results": True}),
    (r"call ids? .*length (of )?9", {"needs_short_call_ids": True}),
    (r"thinking`? in the thinking mode must be passed back", {"binds_thinking": False}),
    (
        r"missing `?reasoning_content|reasoning_content`? (is missing|in the thinking mode must)",
        {"needs_reasoning_content": True},
    ),
    (
        r"bound to a different|invalid `?signature`? in `?thinking|blocks? .*cannot be modified"
        r"|invalid_encrypted_content|item with id '?rs_|required (following|'reasoning') item"
        rf"|^(?=.*({_UNSUPPORTED})).*\bmessages\b.*\breasoning(_content|_details)?\b",
        {"reads_old_reasoning": False},
    ),
]

# The quirks whose value is a number that the refusal gives.
_OUTPUT_LIMIT = (
    r"supports at most (\d+) completion tokens|max_tokens: \d+ > (\d+)"
    r"|range of max_tokens (?:is|should be) \[1, (\d+)\]"
    r"|max_\w*tokens`? must be less than or equal to `?(\d+)"
    r"|tokens you requested exceeds the model limit of (\d+)"
    r"|max_tokens=\d+ cannot be greater than max_model_len=(?:\w+=)?(\d+)"
)
_COUNTS_OUTPUT = r"completion|output|max_(new_)?tokens"

# A field's path, the words by which a refusal names it, and the owner's setting that it carries.
# `store` and the limit on output are missing on purpose: a request is never sent without them.
_OPTIONAL_FIELDS: list[tuple[str, str, str | None]] = [
    # First, since a refusal of it may name the reasoning that it does not go with.
    ("temperature", r"temperature", "temperature"),
    ("stream_options", r"stream_options|include_usage", None),
    ("cache_control", r"cache_control", None),
    ("include", r"['\"`]include|\binclude:|^include\b|encrypted content is not", None),
    ("reasoning.summary", r"reasoning\.summary|reasoning summar|['\"`]reasoning['\"`]", None),
    ("reasoning.effort", r"reasoning\.effort|['\"`]reasoning['\"`]", "reasoning_effort"),
    ("reasoning_effort", r"reasoning_?effort|support thinking", "reasoning_effort"),
    ("output_config", r"output_config|effort parameter", "reasoning_effort"),
    ("thinking", r"adaptive thinking|thinking\.type|\bthinking: ", "reasoning_effort"),
]


def known_quirks(provider: Provider, model: str) -> Quirks:
    changes: dict[str, Any] = {}
    for host, name, row in _KNOWN_HOSTS:
        if fnmatchcase(provider.host.lower(), host) and fnmatchcase(model, name):
            changes |= row
    if provider.api:
        changes["api"] = provider.api
    return Quirks(**changes)


def corrections(quirks: Quirks, refusal: Refusal) -> Iterator[Quirks]:
    """Each change that the refusal may be asking for. Some will not change the request."""
    says = refusal.says
    for pattern, changes in _CORRECTIONS:
        if says(pattern) and not ("api" in changes and quirks.api == "anthropic"):
            yield replace(quirks, **changes)
    if found := says(_OUTPUT_LIMIT):
        yield replace(quirks, max_output_tokens=int(found[found.lastindex or 0][:12]))
    if (window := refusal.context_tokens) and says(_COUNTS_OUTPUT):
        yield replace(quirks, shared_window_tokens=window)
    if says(_UNSUPPORTED) or says(_WRONG_VALUE):
        for path, names, _ in _OPTIONAL_FIELDS:
            if says(names):
                yield replace(quirks, refused_fields=quirks.refused_fields | {path})


def for_later_requests(learned: Quirks, before: Quirks, request: ModelRequest) -> Quirks:
    """Without what one request may have brought on itself. In a gateway, it is a visitor's."""
    # A provider can quote a request in its refusal.
    if learned.api != before.api and re.search(_USE_RESPONSES, dumps(request), re.IGNORECASE):
        return before
    own = set() if request.temperature is None else {"temperature"}
    refused = before.refused_fields | learned.refused_fields - own
    # Reasoning that cannot be read belongs to one conversation, whose state is now rid of it.
    return replace(learned, refused_fields=refused, reads_old_reasoning=True)


def refused_settings(quirks: Quirks) -> set[str]:
    """The owner's settings that do not reach the model, in whole or in part."""
    return {name for path, _, name in _OPTIONAL_FIELDS if name and path in quirks.refused_fields}
