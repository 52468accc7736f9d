"""The [openapi] table of pywidget.toml."""

import posixpath
import re
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from pywidget.errors import ConfigError
from pywidget.hosts.cpython.provider import is_http_url
from pywidget.hosts.cpython.settings import Table


@dataclass(frozen=True)
class OpenApiTable(Table):
    spec: str = ""
    """Required. The file's path from the project's folder. It can be outside that folder."""
    base_url: str | None = None
    """Where the terminal sends requests. If it has a path, that replaces the path in the file's
    `servers`, in pages too. `"/"` means no path."""
    include: list[str] | None = None
    """Offer only these operations. By default, all."""
    exclude: list[str] = field(default_factory=list)
    """Never offer these operations."""

    @property
    def path(self) -> str:
        """Of the specification, from the project's folder."""
        return posixpath.normpath(self.spec.strip().replace("\\", "/"))

    def __post_init__(self) -> None:
        if not self.spec.strip():
            raise ConfigError('[openapi] needs `spec`, such as spec = "openapi.json".')
        if "://" in self.spec:
            raise ConfigError(
                "`openapi.spec` is a URL; save that file in the project, and name it."
            )
        if self.include == []:
            raise ConfigError("`openapi.include` is empty; leave it out to offer every operation.")
        if (url := self.base_url) is None:
            return
        if not (is_http_url(url) or re.match("/(?!/)", url)) or re.search(r"[\s?#\\]", url):
            raise ConfigError(
                "`openapi.base_url` must start with https://, http:// or /, and have no query."
            )
        if "@" in urlsplit(url).netloc:
            raise ConfigError(
                "`openapi.base_url` has a login in it; "
                "put that in OPENAPI_HEADER_AUTHORIZATION, in the .env file."
            )
