"""Replies and refusals in providers' own forms."""

from .agent import sse
from .provider import capture

OK = {
    "openai": (200, capture("openai-text.sse")),
    "openai-responses": (200, capture("responses-text.sse")),
    "anthropic": (200, capture("anthropic-text.sse")),
}
CHAT = OK["openai"]
VENDOR = "https://api.groq.com/v1"
PARIS = "The capital of France is Paris."
SETTINGS = {"temperature": 0, "max_output_tokens": 900, "reasoning_effort": "low"}


def refused(words, status=400, **details):
    return status, {"error": {"message": words, **details}}


def delta(**fields):
    return {"choices": [{"delta": fields}]}


def reply(*chunks, reason="stop"):
    return 200, sse(*chunks, {"choices": [{"finish_reason": reason}]}, "[DONE]")
