"""Model providers' streaming APIs, as a `Model` over a `Transport`."""

from .model import ProviderModel
from .provider import APIS, ModelSettings, Provider

__all__ = ["APIS", "ModelSettings", "Provider", "ProviderModel"]
