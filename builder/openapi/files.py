"""Decides which operations the model is offered outright, and lays out the published files."""

import json
import re
from bisect import bisect_right
from collections import Counter
from dataclasses import dataclass, replace
from typing import Any

from pywidget.models.schemas import with_inlined_schemas
from pywidget.protocol.json_codec import dumps
from pywidget.protocol.stream import ModelTool
from pywidget.tools import ToolDefinition
from pywidget.tools.openapi.finder import finder_tools
from pywidget.tools.openapi.operation import Entry, Listing, Operation

from ..archives import Files, gzipped
from ..cache import digest

MAX_OFFERED_OPERATIONS = 40
_MAX_OFFERED_TOKENS = 2_700
"""With a tenth to spare for the error of `_most_tokens`, that is under 3,000."""
_MAX_OVERVIEW_TOKENS = 900
_TOKEN = re.compile(r" ?[A-Z]?[a-z]{1,6}| ?[A-Z]|[!-/:-@\[-`{-~]{1,3}|.", re.DOTALL)
_MAX_SUMMARY_CHARACTERS = 160
_FILE_CHARACTERS = 100_000
"""A call downloads one file of operations, of about this size before compression."""


@dataclass(frozen=True)
class Published:
    listing: Listing
    first: str
    """The name of the file that has `listing`."""
    files: Files
    """Gzipped, by name."""


def lay_out(
    operations: list[Operation], tags: dict[str, tuple[str, ...]], max_result_bytes: int
) -> Published:
    """`tags` are by the name of the operation's tool."""
    files: Files = {}

    def add(value: Any) -> str:
        content = dumps(value).encode()
        files[name := f"operations-{digest(content)}.pack"] = gzipped(content)
        return name

    offered = _offered(operations, tags)
    names = {each.tool.name for each in offered}
    if others := [each for each in operations if each.tool.name not in names]:
        entries: list[Entry] = []
        for group in _groups(operations):
            file = add(group)
            entries += [_entry(each, tags[each.tool.name], file) for each in group]
        listing = Listing(tuple(offered), max_result_bytes, add(entries), _overview(others, tags))
    else:
        listing = Listing(tuple(offered), max_result_bytes)
    return Published(listing, add(listing), files)


def _offered(operations: list[Operation], tags: dict[str, tuple[str, ...]]) -> list[Operation]:
    """All of a small API, or as many as fit, the smallest first."""
    if len(operations) > MAX_OFFERED_OPERATIONS:
        return []
    inlined = list(map(_inlined, operations))
    sizes = {each.tool.name: _request_tokens(each.tool) for each in inlined}
    kept, others = sorted(inlined, key=lambda each: sizes[each.tool.name]), []
    finder = 0
    while kept and finder + sum(sizes[each.tool.name] for each in kept) > _MAX_OFFERED_TOKENS:
        others.append(kept.pop())
        finder = sum(map(_request_tokens, finder_tools(_overview(others, tags))))
    return [each for each in inlined if each in kept]


def _inlined(operation: Operation) -> Operation:
    """As a model gets it, which can be many times the size."""
    tool = operation.tool
    [sent] = with_inlined_schemas((ModelTool(tool.name, tool.description, tool.input_schema),))
    return replace(operation, tool=replace(tool, input_schema=sent.input_schema))


def _request_tokens(tool: ToolDefinition) -> int:
    function = {"name": tool.name, "description": tool.description, "parameters": tool.input_schema}
    return _most_tokens(dumps({"type": "function", "function": function}))


def _most_tokens(text: str) -> int:
    """Errs high. The memory's estimate is an average, and a third of the truth for Greek text."""
    return len(_TOKEN.findall(text)) + sum(character > "\u07ff" for character in text) // 2


def _overview(operations: list[Operation], tags: dict[str, tuple[str, ...]]) -> str:
    """Tells the model what there is to search for: the names if they fit, or else the subjects."""
    names = ", ".join(sorted(each.tool.name for each in operations))
    if _most_tokens(names) <= _MAX_OVERVIEW_TOKENS:
        return f"They are: {names}."
    subjects = Counter(
        subject
        for each in operations
        for subject in tags[each.tool.name] or each.path.strip("/").split("/")[:1]
    )
    common = [subject for subject, _ in subjects.most_common(_MAX_OVERVIEW_TOKENS)]
    fitting = bisect_right(
        range(len(common)),
        _MAX_OVERVIEW_TOKENS,
        key=lambda last: _most_tokens(", ".join(common[: last + 1])),
    )
    shown = common[:fitting] + ["…"] * (fitting < len(subjects))
    return f"There are {len(operations)}, about: {', '.join(shown)}."


def _groups(operations: list[Operation]) -> list[list[Operation]]:
    groups: list[list[Operation]] = []
    room = 0
    for operation in operations:
        size = len(json.dumps(operation.tool.input_schema)) + len(operation.tool.description)
        if size > room:
            groups.append([])
            room = _FILE_CHARACTERS
        groups[-1].append(operation)
        room -= size
    return groups


def _entry(operation: Operation, tags: tuple[str, ...], file: str) -> Entry:
    tool = operation.tool
    summary = tool.description[:_MAX_SUMMARY_CHARACTERS]
    summary += "…" if summary != tool.description else ""
    return Entry(tool.name, operation.method, operation.path, summary, tags, file)
