"""Model providers' streaming APIs, each as a `Model` over a `Transport`."""

from .openai import OpenAIModel
from .provider import Provider

__all__ = ["OpenAIModel", "Provider"]
