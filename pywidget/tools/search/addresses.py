"""Between the paths of a site's files and the addresses that a visitor or a model uses."""

import re
from dataclasses import dataclass
from urllib.parse import quote, unquote, urljoin, urlsplit

_WAY_TO_ROOT = re.compile(r"\A(?:/(?!/)|(?:\.\.?/)+)")
_SAFE = "/:@!$&'*+,;="


@dataclass(frozen=True, slots=True)
class Addresses:
    root: str
    """The site's URL, or in a terminal a path. It ends in a slash."""

    def of(self, path: str, anchor: str = "") -> str:
        """From the host's root, so that it means the same on every page."""
        fragment = f"#{quote(anchor, _SAFE)}" if anchor else ""
        return urlsplit(self.root).path + quote(path, _SAFE) + fragment

    def locate(self, url: str) -> tuple[str, str] | None:
        """The path and the anchor, or None for an address outside the site."""
        try:
            root, target = urlsplit(self.root), urlsplit(urljoin(self.root, url.strip()))
        except ValueError:
            return None
        prefix, path = unquote(root.path), unquote(target.path)
        if target.netloc.lower() != root.netloc or target.scheme not in ("", "http", "https"):
            return None
        if not f"{path}/".startswith(prefix):
            return None
        return path[len(prefix) :], unquote(target.fragment)

    def locate_without_prefix(self, url: str) -> tuple[str, str] | None:
        """As `locate`, for a path whose writer may have left out where the site is served."""
        if _WAY_TO_ROOT.match(url):
            return self.locate(urlsplit(self.root).path + _WAY_TO_ROOT.sub("", url))
        return None
