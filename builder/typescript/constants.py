"""The values and the rules that the page shares with Python, as TypeScript constants."""

from bisect import bisect
from dataclasses import fields
from functools import cache, partial
from itertools import product
from typing import Any

from pywidget.controller import BUSY, RUNNING, AgentState
from pywidget.controller.bookmark import DEFAULT_KEY
from pywidget.errors import ConfigError
from pywidget.hosts.browser.dispatch import camel_case
from pywidget.limits import MAX_FILE_BYTES, MAX_FILES, MAX_TITLE_LENGTH, Limits
from pywidget.memory import MemorySettings
from pywidget.models import APIS
from pywidget.protocol.feedback import MAX_COMMENT_CHARACTERS
from pywidget.protocol.json_codec import dumps
from pywidget.protocol.wire import NO_BACKEND, USER_HEADER, USER_ROUTE
from pywidget.tools import NAME_PATTERN, NO_RESULT
from pywidget.tools.definition import Annotations, ToolDefinition
from pywidget.trace import DEFAULT_PREFIX, TraceSnapshot
from pywidget.views import View
from pywidget.views.drafts import DRAFT_ROWS, NEW_CHAT
from pywidget.views.recovery import DEFAULT_OFFERS, OFFERS, PAUSES

from .declarations import stub_table

_START = f"""\
import {{ deepFreeze }} from "../common/values";
import type {{ Texts }} from "../elements/texts/frame";
import type * as Internal from "./internal";
import type * as Api from "./public";

type Offers = readonly [keyof Texts, Internal.Remedy, Internal.RemedyCondition[]][];

export const TOOL_NAME_PATTERN = /{NAME_PATTERN}/;
"""
_MAX_SAFE_INTEGER = 2**53 - 1


@cache
def constants() -> str:
    frozen = {
        "DEFAULT_LIMITS: Api.AgentExecutionLimits": Limits(),
        "FIRST_STATE: Api.AgentState": AgentState(),
        "FIRST_TRACES: Api.CallTraceSnapshot": TraceSnapshot(),
    }
    plain = {
        "FIRST_VIEW: Internal.View": View(),
        "BUSY_STATUSES: readonly Api.AgentStatus[]": sorted(BUSY),
        "RUNNING_STATUSES: readonly Api.AgentStatus[]": sorted(RUNNING),
        "MODEL_APIS": list(APIS),
        "USER_HEADER": USER_HEADER,
        "USER_ROUTE": USER_ROUTE,
        "BACKEND: string": NO_BACKEND,
        "NO_RESULT": NO_RESULT,
        "DEFAULT_BOOKMARK_KEY": DEFAULT_KEY,
        "DEFAULT_TRACE_PREFIX": DEFAULT_PREFIX,
        "MAX_TITLE_LENGTH": MAX_TITLE_LENGTH,
        "MAX_FILES": MAX_FILES,
        "MAX_FILE_BYTES": MAX_FILE_BYTES,
        "DRAFT_ROWS": DRAFT_ROWS,
        "NEW_CHAT": NEW_CHAT,
        "LIMIT_MAXIMA": _maxima(Limits),
        "MEMORY_MAXIMA": _maxima(MemorySettings),
        "HINTS_WITHOUT_APPROVAL": _hints_without_approval(),
        "MAX_COMMENT_CHARACTERS": MAX_COMMENT_CHARACTERS,
        "PAUSES: readonly string[]": PAUSES,
        "DEFAULT_OFFERS: Offers": DEFAULT_OFFERS,
        "OFFERS: Record<string, Offers>": OFFERS,
    }
    values = {name: f"/* @__PURE__ */ deepFreeze({dumps(each)})" for name, each in frozen.items()}
    values |= {name: dumps(each) for name, each in plain.items()}
    values["INTENT_STUBS"] = f"{dumps(stub_table())} as const"
    return _START + "".join(f"export const {name} = {code};\n" for name, code in values.items())


def _maxima(settings: Any) -> dict[str, int]:
    """The largest value of each integer setting, where the class's own check sets one."""

    def refuses(name: str, value: int) -> bool:
        try:
            settings(**{name: value})
        except ConfigError:
            return True
        return False

    candidates = range(1, _MAX_SAFE_INTEGER + 1)
    return {
        camel_case(field.name): bisect(candidates, False, key=partial(refuses, field.name))
        for field in fields(settings)
        if field.type is int and refuses(field.name, _MAX_SAFE_INTEGER)
    }


def _hints_without_approval() -> list[str]:
    """Each `[requireConfirmation, readOnlyHint]`, as JSON, with which a tool runs unasked."""

    def asks(stated: bool | None, read_only: bool) -> bool:
        hints = Annotations(read_only_hint=read_only, require_confirmation=stated)
        return ToolDefinition("tool", "A tool.", {}, annotations=hints).needs_confirmation

    return [dumps(pair) for pair in product((None, False, True), (False, True)) if not asks(*pair)]
