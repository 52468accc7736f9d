"""`llm`: a question to the turn's model from the middle of a tool."""

from typing import Any, TypeVar, overload

from ..scope import require_scope
from .agent import Agent

T = TypeVar("T")


@overload
async def llm(prompt: str, *, instructions: str = "") -> str: ...
@overload
async def llm(prompt: str, *, output: type[T], instructions: str = "") -> T: ...
@overload
async def llm(prompt: str, *, output: Any, instructions: str = "") -> Any: ...
async def llm(prompt: str, *, output: Any = str, instructions: str = "") -> Any:
    """Ask the turn's model, which gets only `instructions` and `prompt`, and has no tools."""
    require_scope("llm")
    result = await Agent(instructions=instructions).run(prompt, output=output)
    return result.whole_output()
