"""`pywidget serve`: a project's page and its gateway, rebuilt when the project changes."""

from .address import Address
from .supervisor import serve

__all__ = ["Address", "serve"]
