"""Model providers' streaming APIs, as a `Model` over a `Transport`."""

from .model import APIS, ProviderModel
from .provider import Provider

OpenAIModel = ProviderModel

__all__ = ["APIS", "OpenAIModel", "Provider", "ProviderModel"]
