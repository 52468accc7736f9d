"""Asks the page what is on it."""

from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import dataclass
from typing import Any, Protocol

from ...errors import ToolError
from .facts import Control
from .lines import Line, LineWriter

MAX_LINES = 100_000


class Page(Protocol):
    """The methods are those of `page-tools/index.ts`."""

    async def call(self, method: str, *args: Any) -> Any: ...

    def stream(self, method: str, *args: Any) -> AsyncGenerator[Any, None]: ...


@dataclass(slots=True)
class Survey:
    """One walk through the page. Its fields fill in as the walk goes."""

    page: Page
    ref: int | None = None
    in_place: bool = True
    """Whether the part with that ref is judged by what stands before it, which takes longer."""
    url: str = ""
    title: str = ""

    async def batches(self, characters: int) -> AsyncGenerator[list[Line], None]:
        """The page ends a batch once it has that much text, or after a few milliseconds."""
        in_place = self.in_place and self.ref is not None
        writer = LineWriter(from_part=in_place)
        async with aclosing(self.page.stream("survey", self.ref, characters, in_place)) as batches:
            async for batch in batches:
                if not batch["found"]:
                    what = "This page" if self.ref is None else f"Element {self.ref}"
                    raise ToolError(f"{what} cannot be read: it is gone, hidden or private.")
                self.url, self.title = batch["url"], batch["title"]
                lines = writer.write(batch["lines"], last=batch["last"])
                # They stay secret if their label changes, and their values now stay in the page.
                if refs := writer.secret_fields:
                    writer.secret_fields = []
                    await self.page.call("keepSecret", refs)
                yield lines
                if batch["last"]:
                    return
                if writer.count > MAX_LINES:
                    raise ToolError(f"The page has more than the limit of {MAX_LINES} lines.")


@dataclass(frozen=True, slots=True)
class Snapshot:
    url: str
    title: str
    lines: list[Line]

    @classmethod
    async def of(cls, page: Page, ref: int | None = None) -> "Snapshot":
        survey = Survey(page, ref, in_place=False)
        lines = [line async for batch in survey.batches(50_000) for line in batch]
        return cls(survey.url, survey.title, lines)

    @property
    def controls(self) -> dict[int, tuple[Control, Line]]:
        return {each["ref"]: (each, line) for line in self.lines for each in line.controls}
