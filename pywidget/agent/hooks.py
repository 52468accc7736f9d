"""Calls the owner's hooks. Anything unexpected in one fails the turn, so none fails open."""

import asyncio
import inspect
from collections.abc import Iterable
from copy import deepcopy
from dataclasses import replace
from typing import Any

from ..errors import AgentError, Code, ConfigError, Refuse, Retry, ToolError
from ..rules import HookInput, HookKind
from ..tasks import logger
from ..tools import Toolbox, ToolCallContext, Verdict
from ..tools.functions.declaring import Function
from ..tools.functions.failures import described, location

Hook = tuple[HookKind, Function]

_PARAMETERS: dict[HookKind, tuple[str, ...]] = {
    "instructions": ("turn",),
    "before_question": ("turn",),
    "before_tool": ("turn", "call"),
    "after_tool": ("turn", "call", "result"),
    "after_answer": ("turn", "answer"),
}
_OBJECTIONS: dict[HookKind, tuple[type[Exception], ...]] = {
    "before_question": (Refuse,),
    "before_tool": (ToolError,),
    "after_answer": (Retry, Refuse),
}


def checked_hook(kind: HookKind, function: Function) -> Hook:
    """A mistake shows when the file is imported, and so when the project is built."""
    wanted = _PARAMETERS[kind]
    try:
        inspect.signature(function).bind(*wanted)
    except TypeError:
        problem = f"@agent.{kind} needs a function that takes ({', '.join(wanted)})"
        raise ConfigError(f"{problem}, and {_name(function)} does not.") from None
    if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
        raise ConfigError(f"The hook {_name(function)} would never run, because it yields.")
    return kind, function


class Hooks:
    """Those of one kind run in the order in which they were added, up to the first objection."""

    def __init__(self, hooks: Iterable[Hook], toolbox: Toolbox) -> None:
        """They run as the tools of `toolbox` do."""
        self._hooks = list(hooks)
        self._toolbox = toolbox
        self.kinds = sorted({kind for kind, _ in self._hooks})

    async def apply(self, given: HookInput, context: ToolCallContext) -> Verdict:
        kind, instructions = given.kind, []
        for function in (function for each, function in self._hooks if each == kind):
            try:
                text = await self._call(function, given)
            except _OBJECTIONS.get(kind, ()) as objection:
                reason = str(objection).strip() or "This is not allowed."
                return Verdict(reason, "retry" if isinstance(objection, Retry) else "refuse")
            except BaseException as error:
                task = asyncio.current_task()
                if isinstance(error, asyncio.CancelledError) and task and task.cancelling():
                    raise
                raise _failure(kind, function, error) from error
            if kind == "instructions":
                instructions.append(text.strip())
            elif kind == "after_tool":
                given = replace(given, text=text)
        return Verdict(given.text or "\n\n".join(filter(None, instructions)))

    async def _call(self, function: Function, given: HookInput) -> str:
        turn, call = deepcopy((given.turn, given.call))
        known = {"turn": turn, "call": call, "result": given.text, "answer": given.text}
        arguments = [known[name] for name in _PARAMETERS[given.kind]]
        value = await self._toolbox.run_beside(function, *arguments)
        if given.kind == "before_tool" and call != given.call:
            raise _MisuseError("changed the arguments, which has no effect; raise ToolError")
        if objections := _OBJECTIONS.get(given.kind):
            if value is not None:
                advice = f"to object, raise {objections[0].__name__}, and otherwise return nothing"
                raise _MisuseError(f"returned {type(value).__name__}; {advice}")
        elif not (isinstance(value, str) or (value is None and given.kind == "instructions")):
            raise _MisuseError(f"returned {type(value).__name__}; it must return text")
        return value or ""


class _MisuseError(Exception):
    pass


def _failure(kind: HookKind, function: Function, error: BaseException) -> AgentError:
    # Its message may quote the very text that the hook was to keep back. The log has it.
    cause = type(error).__name__ if kind in ("after_tool", "after_answer") else described(error)
    what = str(error) if isinstance(error, _MisuseError) else f"failed with {cause}"
    problem = f"The {kind} hook {_name(function)} {what}{location(error, function)}."
    logger.error("The %s hook %s failed", kind, _name(function), exc_info=error)
    # What went wrong with the model in `llm` has its own way out, such as a key or a login.
    code = error.code if isinstance(error, AgentError) else Code.AGENT_EXECUTION_FAILED
    return AgentError(code, problem)


def _name(function: Any) -> str:
    return getattr(function, "__name__", repr(function))
