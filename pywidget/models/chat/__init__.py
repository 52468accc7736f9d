"""The Chat Completions API of OpenAI, and of the many servers that imitate it."""

from .request import ChatDialect

__all__ = ["ChatDialect"]
