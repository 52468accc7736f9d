"""The limits of a turn in a terminal, where tasks are long and one person pays for them."""

from dataclasses import replace

from ... import utf16
from ...limits import Limits
from ...memory.tokens import clip
from ...runtime import Invocation, NextTool
from ...tools import ToolResult

DEFAULT_LIMITS = Limits(
    max_model_calls=100,
    max_tool_calls=400,
    # The clock keeps running while a call waits for approval.
    max_duration_ms=4 * 3_600_000,
    max_model_output_characters=1_000_000,
    max_tool_result_characters=500_000,
)


class Clipper:
    """A result past the size limit would fail the turn. Its start is of more use than that."""

    def __init__(self, max_tokens: int, max_characters: int) -> None:
        self._max_tokens = max_tokens
        self._max_characters = max_characters

    async def intercept(self, invocation: Invocation, proceed: NextTool, /) -> ToolResult:
        result = await proceed(invocation)
        # Tokens first, or the memory would clip again and report the size of what was left.
        text = clip(result.content, self._max_tokens)
        if utf16.length(text) > self._max_characters:
            mark = f"\n[Clipped: the whole text has {len(result.content)} characters.]"
            kept = utf16.prefix(text, max(self._max_characters - len(mark), 0))
            text = (kept + mark)[: self._max_characters]
        return replace(result, content=text)
