"""What describes a tool, a call to it and its result, wherever the tool runs."""

import re
from dataclasses import dataclass, field, replace
from typing import Annotated, Any, Literal

from ..errors import protocol_error
from ..protocol.json_codec import NOT_EMPTY, OMIT_NONE, JsonObject, Rule, ShapeError, Text, read
from .layouts import ChartLayout, TableLayout

NAME_PATTERN = r"^[A-Za-z0-9_.-]{1,128}$"

NO_RESULT = "The tool finished and returned nothing."

PAGE_SOURCE = "PAGE"
OF_A_PAGE = (PAGE_SOURCE, "FRONTEND_LOCAL", "WEBMCP")
"""The sources of tools that are gone with their page."""
READ_PAGE = "page.read"
RUN_PYTHON = "run_python"

MAX_SHOWN_ROWS = 200
MAX_SHOWN_COLUMNS = 20

Name = Annotated[
    str, Rule(lambda name: re.fullmatch(NAME_PATTERN, name), f"must match {NAME_PATTERN}")
]


@dataclass(frozen=True, slots=True)
class Annotations:
    read_only_hint: bool | None = field(default=None, metadata=OMIT_NONE)
    destructive_hint: bool | None = field(default=None, metadata=OMIT_NONE)
    idempotent_hint: bool | None = field(default=None, metadata=OMIT_NONE)
    untrusted_content_hint: bool | None = field(default=None, metadata=OMIT_NONE)
    require_confirmation: bool | None = field(default=None, metadata=OMIT_NONE)


@dataclass(frozen=True, slots=True)
class ToolDefinition:
    name: Name
    description: Text
    input_schema: JsonObject
    title: str | None = None
    annotations: Annotations | None = None
    source: str = "LOCAL"
    permissions: tuple[str, ...] = ()
    summary: tuple[str, ...] | None = field(default=None, metadata=OMIT_NONE)
    """What the user reads for one call that only reads, and for `{count}` of them."""

    @property
    def read_only(self) -> bool:
        return bool(self.annotations and self.annotations.read_only_hint)

    @property
    def destructive(self) -> bool:
        stated = self.annotations.destructive_hint if self.annotations else None
        # In MCP, a tool that writes is destructive unless it says otherwise.
        return self.source in ("MCP", "WEBMCP") and not self.read_only if stated is None else stated

    @property
    def needs_confirmation(self) -> bool:
        stated = self.annotations.require_confirmation if self.annotations else None
        return not self.read_only if stated is None else stated

    def with_approval_stated(self) -> "ToolDefinition":
        """For other clients, which ask the user only if the annotations say so."""
        hints = replace(
            self.annotations or Annotations(), require_confirmation=self.needs_confirmation
        )
        return replace(self, annotations=hints)


@dataclass(frozen=True, slots=True)
class ToolCallContext:
    trace_id: str
    conversation_id: str | None
    tool_call_id: str


@dataclass(frozen=True, slots=True)
class ToolResult:
    tool_call_id: str
    content: str
    is_error: bool


@dataclass(frozen=True, slots=True)
class Verdict:
    """What a hook, or a tool's `confirm=`, has decided."""

    text: str = ""
    """The instructions, result or words to use, or else the reason for the objection."""
    objection: Literal["refuse", "retry"] | None = None


PageAction = Literal[
    "click", "fill", "check", "uncheck", "select", "press", "scroll", "reveal", "navigate"
]


@dataclass(frozen=True, slots=True)
class PageFinding:
    """Where the page is not as the user approved it."""

    kind: Literal["differs", "unchecked", "skipped", "said", "cancelled"]
    name: str = ""
    text: str = ""
    """What the control of that name holds, or the message of the page's dialog."""


@dataclass(frozen=True, slots=True)
class PageStep:
    """One thing that a call will do on the page, for the user who is asked about it."""

    action: PageAction
    role: str = ""
    name: str = ""
    context: str = ""
    """The text of the control's row or line."""
    value: str = ""
    """The text, option, key, direction or path."""
    site: str = ""
    """The host that the control's form is sent to, if it is not the page's."""
    group: str = ""
    """The legend, dialog or heading that the control comes under."""
    previous: str = ""
    findings: tuple[PageFinding, ...] = ()


@dataclass(frozen=True, slots=True)
class ToolProgress:
    text: str
    fraction: float | None = None


@dataclass(frozen=True, slots=True)
class Attachment:
    """What a call shows to the user and not to the model."""

    kind: Literal["table", "chart", "image", "file"]
    name: str
    description: str
    data: bytes = field(repr=False)
    """The whole file. That of a table or a chart is CSV."""
    media_type: str = "application/octet-stream"
    cells: tuple[tuple[str, ...], ...] = ()
    """A table's headings, and then its first rows."""
    partial: bool = False
    """Whether the file has more rows or columns than `cells`."""
    table: TableLayout | None = field(default=None, metadata=OMIT_NONE)
    chart: ChartLayout | None = field(default=None, metadata=OMIT_NONE)


@dataclass(frozen=True, slots=True)
class SourceSection:
    """A section of the site that a call gave to the model."""

    path: str
    """Within the site, so that it holds when the site moves."""
    anchor: str
    headings: Annotated[tuple[str, ...], NOT_EMPTY]


def read_result(value: Any) -> ToolResult:
    try:
        return read(ToolResult, value)
    except ShapeError as error:
        raise protocol_error(f"A tool returned a malformed result: {error}.") from error
