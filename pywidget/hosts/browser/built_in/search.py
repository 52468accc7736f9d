"""`[search]` in the agent's worker: the tools, and what the view adds for them."""

import asyncio
import sys
from collections.abc import Callable
from urllib.parse import urljoin

from ....errors import AgentError, ToolError
from ....ports import Tools
from ....protocol.json_codec import JsonObject, read
from ....tools.search.addresses import Addresses
from ....tools.search.index import SiteIndex
from ....tools.search.layout import Manifest
from ....tools.search.tools import SiteTools
from ....views.transcript.site_view import SiteView
from ..shared import Shared
from ..unpacking import unpack

_opening = asyncio.Lock()
_indexes: dict[str, SiteIndex] = {}
"""All the widgets of a page share what has been fetched."""


async def open_tools(settings: JsonObject, shared: Shared) -> Tools:
    addresses = await _addresses(settings, shared)
    return SiteTools(
        lambda: _open_index(settings, shared), addresses, shared.page_link.keep_sources
    )


async def open_view(settings: JsonObject, shared: Shared, redraw: Callable[[], None]) -> SiteView:
    addresses = await _addresses(settings, shared)
    return SiteView(lambda: _open_index(settings, shared), addresses, redraw)


async def _addresses(settings: JsonObject, shared: Shared) -> Addresses:
    origin, entry_script = await shared.worker.call("addresses")
    return Addresses(urljoin(origin if settings["root"] == "/" else entry_script, settings["root"]))


async def _open_index(settings: JsonObject, shared: Shared) -> SiteIndex:
    manifest = read(Manifest, settings["index"])

    async def read_file(name: str) -> bytes:
        try:
            return bytes(await shared.worker.call("readFile", f"{manifest.folder}/{name}.pack"))
        except AgentError as error:
            raise ToolError(f"The site's index cannot be read. {error}") from error

    async with _opening:
        if manifest.folder not in _indexes:
            sys.path.append(str(unpack(await shared.worker.call("download", "stemmers"))))
            _indexes[manifest.folder] = SiteIndex(manifest, read_file)
    return _indexes[manifest.folder]
