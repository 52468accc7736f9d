"""Anthropic's Messages API."""

from .request import MessagesDialect

__all__ = ["MessagesDialect"]
