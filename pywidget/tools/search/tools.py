"""`site.search` and `site.read`."""

import json
from collections.abc import Awaitable, Callable
from dataclasses import replace
from itertools import groupby

from ...errors import AgentError, ToolError
from ...protocol.json_codec import JsonObject
from ..definition import Annotations, SourceSection, ToolCallContext, ToolDefinition, ToolResult
from .addresses import Addresses
from .excerpts import excerpt
from .index import Section, SiteIndex

_RESULTS = 6
_EXCERPT_CHARACTERS = 800
_READ_CHARACTERS = 6000
_READ_ONLY = Annotations(read_only_hint=True, untrusted_content_hint=True)

SEARCH = ToolDefinition(
    "site.search",
    "Search this website. Gives the best sections, each with its url, headings and some of its "
    "text. If they miss, try other words. In your answer, link to each section that you use, with "
    "its url exactly as given.",
    {
        "type": "object",
        "properties": {
            "query": {"type": "string", "description": "A few words, in the site's language."}
        },
        "required": ["query"],
    },
    "Search the site",
    _READ_ONLY,
)
READ = ToolDefinition(
    "site.read",
    "Read a page of this website in full, from the section that the url's #fragment names.",
    {
        "type": "object",
        "properties": {
            "url": {"type": "string"},
            "start": {"type": "integer", "minimum": 0, "description": "To go on: `next_start`."},
        },
        "required": ["url"],
    },
    "Read a page",
    _READ_ONLY,
)


class SiteTools:
    revision = 0
    definitions = (READ, SEARCH)

    def __init__(
        self,
        open_index: Callable[[], Awaitable[SiteIndex]],
        addresses: Addresses,
        keep_sources: Callable[[str, tuple[SourceSection, ...]], None] = lambda *_: None,
    ) -> None:
        """`keep_sources` is given the id of a call, and the sections in its result."""
        self._open_index = open_index
        self._addresses = addresses
        self._keep_sources = keep_sources

    async def invoke(
        self, name: str, arguments: JsonObject, context: ToolCallContext
    ) -> ToolResult:
        try:
            index = await self._open_index()
            if name == SEARCH.name:
                sections, next_start = await self._search(index, arguments["query"]), None
            else:
                url, start = arguments["url"], arguments.get("start")
                sections, next_start = await self._read(index, url, start)
        except (AgentError, ToolError) as error:
            return ToolResult(context.tool_call_id, str(error), is_error=True)
        sources = tuple(SourceSection(each.path, each.anchor, each.headings) for each in sections)
        self._keep_sources(context.tool_call_id, sources)
        result: JsonObject = {"sections": list(map(self._described, sections))}
        result |= {"next_start": next_start} if next_start else {}
        text = json.dumps(result, ensure_ascii=False)
        return ToolResult(context.tool_call_id, text, is_error=False)

    async def _search(self, index: SiteIndex, query: str) -> list[Section]:
        terms, found = index.terms_in(query), await index.search(query, _RESULTS)
        return [replace(s, text=excerpt(s.text, terms, _EXCERPT_CHARACTERS)) for s in found]

    async def _read(
        self, index: SiteIndex, url: str, start: float | None
    ) -> tuple[list[Section], int | None]:
        place = self._addresses.locate(url)
        if not (place and (sections := await index.page(place[0]))):
            raise ToolError(f"{url} is not a page of this site that can be read. Search for one.")
        if start is None:
            start = next((n for n, each in enumerate(sections) if each.anchor == place[1]), 0)
        if (end := int(start)) >= len(sections):
            raise ToolError(f"start is {start}, but must be below {len(sections)} for this page.")
        room = _READ_CHARACTERS
        while end < len(sections) and room > 0:
            room -= len(sections[end].text) + sum(map(len, sections[end].headings)) + len(url)
            end += 1
        groups = groupby(sections[int(start) : end], lambda each: replace(each, text=""))
        whole = [replace(one, text="\n".join(p.text for p in parts)) for one, parts in groups]
        return whole, end if end < len(sections) else None

    def _described(self, section: Section) -> JsonObject:
        url = self._addresses.of(section.path, section.anchor)
        return {"url": url, "headings": " > ".join(section.headings), "text": section.text}
