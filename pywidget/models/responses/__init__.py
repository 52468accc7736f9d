"""OpenAI's Responses API, used without state: the provider is told to store nothing."""

from .request import ResponsesDialect

__all__ = ["ResponsesDialect"]
