"""Model providers' streaming APIs, as a `Model` over a `Transport`."""

from .model import APIS, ProviderModel
from .provider import Provider

__all__ = ["APIS", "Provider", "ProviderModel"]
