"""From an API's response to what the model reads and the user sees."""

import mimetypes
import re
from contextlib import suppress
from pathlib import PurePosixPath
from urllib.parse import unquote, urlsplit

from ...errors import ToolError
from ..functions.attachments import File, Image, deliver
from ..functions.calling_page import Request, Response
from .cutting import cut
from .operation import is_json

REDIRECTED_TO = "x-pywidget-redirected-to"
"""A header that the host adds to a response which came from another path than the one asked."""

_MAX_ERROR_BYTES = 3_000
_MAX_PAGE_CHARACTERS = 400
_MAX_HEADER_CHARACTERS = 500
_TOLD_HEADERS = ("location", "link", "x-total-count", "content-range", "etag", "retry-after")


class WebPageError(ToolError):
    """A login page, or a host's page for any unknown path. Its 200 must not pass for "done"."""


def result_of(request: Request, response: Response, max_bytes: int) -> str:
    """Of a response with a status from 200 to 299."""
    media_type, moved = _media_type(response), response.headers.get(REDIRECTED_TO)
    is_page = (
        media_type == "text/html" and response.content and "html" not in request.headers["accept"]
    )
    if is_page and (moved or re.match(rb"\s*<(!doctype|html)", response.content, re.IGNORECASE)):
        cause = f"It redirected to {moved}, so the user may have to log in." if moved else ""
        raise WebPageError(
            f"A web page came in place of the API's answer. {cause or _page_words(response)}"
        )
    notes = _header_notes(response)
    if moved and request.method != "GET":
        notes.append(f"[This is from {moved}, after a redirect. Check that the call took effect.]")
    if response.status != 200 or not response.content:
        notes.append(f"[Status {response.status}.]")
    text = _as_text(response)
    is_download = "attachment" in response.headers.get("content-disposition", "").lower()
    if response.content and (text is None or is_download):
        notes.append(deliver(_as_file(request, response)))
    after = "\n".join(notes)
    room = max_bytes - len(after.encode()) - 1
    return "\n".join(filter(None, [cut(text or "", max(room, 0)), after]))[:max_bytes]


def refusal_of(request: Request, response: Response, max_bytes: int) -> ToolError:
    is_page = _media_type(response) == "text/html"
    said = _page_words(response) if is_page else cut(_as_text(response) or "", _MAX_ERROR_BYTES)
    words = [f"{request.method} {request.url} answered {response.status}.", said]
    return ToolError(" ".join([*words, *_header_notes(response)]).strip()[:max_bytes])


def _media_type(response: Response) -> str:
    return response.headers.get("content-type", "").partition(";")[0].strip().lower()


def _header_notes(response: Response) -> list[str]:
    told = [(name, response.headers[name]) for name in _TOLD_HEADERS if name in response.headers]
    return [f"[{name}: {value[:_MAX_HEADER_CHARACTERS]}]" for name, value in told]


def _as_text(response: Response) -> str | None:
    kind = _media_type(response)
    is_text = is_json(kind) or re.fullmatch(r"text/.*|application/.*(\bxml|yaml|ndjson)", kind)
    if not (is_text or (not kind and b"\0" not in response.content)):
        return None
    charset = re.search(r'charset="?([\w-]+)', response.headers.get("content-type", ""), re.I)
    # A browser's Python has few codecs. Text in any other goes to the user, as a file.
    try:
        text = response.content.decode(charset[1] if charset else "utf-8", "replace")
    except LookupError:
        return None
    return text.removeprefix("\ufeff")


def _page_words(response: Response) -> str:
    page = (_as_text(response) or "")[:20_000]
    page = re.sub(r"<(style|script)\b.*?(</\1>|\Z)|<[^<>]*>", " ", page, flags=re.S | re.I)
    return " ".join(page.split())[:_MAX_PAGE_CHARACTERS]


def _as_file(request: Request, response: Response) -> File:
    disposition = response.headers.get("content-disposition", "")
    encoded = re.search(r"filename\*=utf-8'[^']*'([^;]+)", disposition, re.IGNORECASE)
    plain = re.search(r'filename=(?:"([^"]*)"|([^;]+))', disposition, re.IGNORECASE)
    stated = unquote(encoded[1]) if encoded else plain and (plain[1] or plain[2])
    path = stated or unquote(urlsplit(request.url).path)
    name = PurePosixPath(path.replace("\\", "/")).name.strip()[-100:] or "download"
    media_type = _media_type(response)
    if not PurePosixPath(name).suffix:
        name += mimetypes.guess_extension(media_type) or ""
    if media_type.startswith("image/"):
        # A format that the card cannot show is still a file.
        with suppress(ValueError):
            return Image(name, response.content)
    return File(name, response.content)
