"""`[search]` for `pywidget chat`, which indexes the site in memory when a tool first needs it."""

# ruff: noqa: PLC0415 (most projects have no search, and `chat` should start quickly)

import asyncio

from pywidget.errors import ToolError
from pywidget.ports import Tools

from ..errors import BuildError
from ..project import Project


def site_tools(project: Project) -> Tools | None:
    # A project that is only for `pywidget embed` may name no site.
    if not ((table := project.settings.search) and table.site):
        return None
    from pywidget.tools.search.addresses import Addresses
    from pywidget.tools.search.index import SiteIndex
    from pywidget.tools.search.tools import SiteTools

    from .index import index_site

    lock, opened = asyncio.Lock(), list[SiteIndex]()

    async def make_index() -> SiteIndex:
        try:
            index = await asyncio.to_thread(index_site, table.folder_in(project.folder), table)
        except (BuildError, OSError) as error:
            raise ToolError(str(error)) from error

        async def read_file(name: str) -> bytes:
            return index.files[name]

        return SiteIndex(index.manifest, read_file)

    async def open_index() -> SiteIndex:
        async with lock:
            if not opened:
                opened.append(await make_index())
        return opened[0]

    return SiteTools(open_index, Addresses("/"))
