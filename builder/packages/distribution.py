"""Pyodide's own distribution, which has packages that have no WebAssembly wheel on the index."""

import json
import os
import ssl
from collections.abc import Container, Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.request import proxy_bypass

import httpx2

from pywidget.hosts.cpython.provider import is_http_url

from ..cache import sha256
from ..errors import BuildError
from ..project import Project
from ..toolchain import Toolchain, downloads
from .wheels import Package, cache_wheel, canonical, is_wheel_cached

_LISTING = "pyodide-lock.json"
_TIMEOUT_SECONDS = 60


def official_listing(toolchain: Toolchain) -> Any:
    return json.loads((toolchain.package("pyodide") / _LISTING).read_bytes())


def official_location(toolchain: Toolchain) -> str:
    version = json.loads((toolchain.package("pyodide") / "package.json").read_bytes())["version"]
    return f"https://cdn.jsdelivr.net/pyodide/v{version}/full/"


@dataclass(frozen=True)
class Distribution:
    toolchain: Toolchain
    project: Project

    @property
    def chosen(self) -> str | None:
        """The copy that the project or the machine names."""
        return os.environ.get("PYWIDGET_PYODIDE_PACKAGES") or self.project.settings.pyodide_packages

    @property
    def location(self) -> str:
        return self.chosen or official_location(self.toolchain)

    @cached_property
    def packages(self) -> dict[str, Any]:
        if not self.chosen:
            # The toolchain pins this listing, and so the hash of every file.
            return dict(official_listing(self.toolchain)["packages"])
        try:
            listing = json.loads(self._read(_LISTING))
            abi, packages = listing["info"]["abi_version"], dict(listing["packages"])
        except (ValueError, LookupError, TypeError) as error:
            raise BuildError(f"`pyodide_packages` has a {_LISTING} that is not one.") from error
        if abi != (own := official_listing(self.toolchain)["info"]["abi_version"]):
            raise BuildError(
                f"`pyodide_packages` is for another Pyodide: its ABI is {abi}, not {own}. "
                f"Use a copy of {official_location(self.toolchain)}."
            )
        return packages

    def with_dependencies(self, names: Iterable[str], present: Container[str]) -> list[Package]:
        found: dict[str, Package] = {}
        waiting = list(names)
        while waiting:
            if (name := canonical(waiting.pop())) in found or name in present:
                continue
            if not (entry := self.packages.get(name)):
                raise BuildError(f"`pyodide_packages` lacks {name}, which another package needs.")
            file = entry["file_name"].rpartition("/")[2]
            found[name] = Package(name, entry["version"], "pyodide", file, entry["sha256"])
            waiting += entry["depends"]
        return list(found.values())

    def fetch(self, package: Package) -> None:
        if is_wheel_cached(package):
            return
        if sha256(content := self._read(package.file)) != package.sha256:
            raise BuildError(f"`pyodide_packages` has other bytes than expected in {package.file}.")
        cache_wheel(content)

    def _read(self, file: str) -> bytes:
        # No message quotes the location, which can hold a password.
        problem = f"{file} cannot be read from `pyodide_packages`"
        if not self.chosen:
            problem += f" (by default {self.location}; set it to use a mirror)"
        try:
            if not is_http_url(self.location):
                return (self.project.folder / Path(self.location).expanduser() / file).read_bytes()
            url = f"{self.location.rstrip('/')}/{file}"
            response = httpx2.get(url, **connection(url))
        except OSError as error:
            raise BuildError(f"{problem}: {error.strerror}.") from error
        except (httpx2.InvalidURL, ValueError) as error:
            raise BuildError(f"{problem}. {downloads.MALFORMED_URL}") from error
        except httpx2.HTTPError as error:
            raise BuildError(f"{problem}: {downloads.without_secrets(str(error))}") from error
        if not response.is_success:
            raise BuildError(f"{problem}: the server answered {response.status_code}.")
        return response.content


def connection(url: str) -> dict[str, Any]:
    """The arguments of a request with pip's certificates and proxy."""
    trusted: ssl.SSLContext | bool = True
    if (certificates := downloads.certificates()) and Path(certificates).is_file():
        (trusted := ssl.create_default_context()).load_verify_locations(certificates)
    proxy = None if proxy_bypass(httpx2.URL(url).host) else downloads.proxy()
    return {
        "follow_redirects": True,
        "timeout": _TIMEOUT_SECONDS,
        "verify": trusted,
        "proxy": proxy,
    }
