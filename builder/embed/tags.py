"""Puts the widget's two tags into a page, and leaves every other byte as it is."""

import codecs
import posixpath
import re
from html import escape, unescape
from urllib.parse import unquote, urljoin, urlsplit

_MARK = "data-pywidget-embed"
# A tree would not say where a tag is. Comments, raw text and other tags are matched whole, so that
# a `</body>` within one of them is passed over.
_TOKEN = re.compile(
    rf"(?P<ours><patchbridge-agent [^>]*{_MARK}[^>]*>\s*</patchbridge-agent>\s*"
    r"<script [^>]*>\s*</script>)"
    r"|<!--(?:-?>|.*?(?:--!?>|\Z))"
    r"|<(?P<raw>script|style|textarea|title|xmp|noscript)(?=[\s/>]).*?(?:</(?P=raw)\s*>|\Z)"
    r"|<(?P<name>[/!]?[a-z][^\s/>]*+)(?:=\s*+\"[^\"]*+\"|=\s*+'[^']*+'|[^>])*+(?:>|\Z)",
    re.IGNORECASE | re.DOTALL | re.ASCII,
)
_HREF = re.compile(r"""\shref\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]*))""", re.IGNORECASE)
_WHOLE_PAGE = {"!doctype", "html", "head", "body", "title"}
_UTF_16 = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


def with_popup(page: bytes, path: str, script: str, endpoint: str | None) -> bytes | None:
    """`path` and `script` are relative to the site. None for a file that is to be left alone: a
    piece of a page, or a page whose author has placed the widget."""
    # The tags are ASCII, so Latin-1 serves for all other encodings: it gives back every byte.
    encoding = _UTF_16.get(page[:2], "latin-1")
    stray = page[len(page) // 2 * 2 :] if page[:2] in _UTF_16 else b""
    text = page.removesuffix(stray).decode(encoding, "surrogatepass")
    first: dict[str, re.Match[str]] = {}
    for token in _TOKEN.finditer(text):
        first.setdefault(
            "" if token["ours"] else (token["name"] or token["raw"] or "-").lower(), token
        )
    if "patchbridge-agent" in first or _WHOLE_PAGE.isdisjoint(first):
        return None
    if earlier := first.get(""):
        start, end = earlier.span()
    else:
        closing = first.get("/body") or first.get("/html")
        start = end = closing.start() if closing else len(text)
    tags = _tags("../" * _depth(path, first.get("base")) + script, endpoint)
    return (text[:start] + tags + text[end:]).encode(encoding, "surrogatepass") + stray


def _tags(script: str, endpoint: str | None) -> str:
    # Visitors of a static site have no account for a server to keep their conversations under.
    server = f' endpoint="{escape(endpoint)}" history="local"' if endpoint else ""
    tags = (
        f'<patchbridge-agent mode="popup"{server} {_MARK}=""></patchbridge-agent>'
        f'<script src="{script}" defer=""></script>'
    )
    return tags.encode("ascii", "xmlcharrefreplace").decode()


def _depth(path: str, base: re.Match[str] | None) -> int:
    """How many folders below the site's root the page's relative addresses start."""
    folders = path.split("/")[:-1]
    if not (href := base and _HREF.search(base[0])):
        return len(folders)
    address = unescape("".join(filter(None, href.groups()))).strip()
    if not re.match("/|[a-z]+:", address, re.IGNORECASE):
        return urlsplit(urljoin("/" + "x/" * len(folders), address)).path.count("/") - 1
    # The site's prefix is unknown. It is what comes before the part that names the page's folder.
    named = posixpath.dirname(unquote(re.split("[?#]", address)[0])).split("/")
    return next((n for n in range(len(folders), 0, -1) if named[-n:] == folders[:n]), 0)
