"""The calls of one reply. Each is checked, put to the user, run, and its result added to the run.

A fault that the model can correct becomes an error result. Any other fails the run.
Hooks, interceptors and tools each get a copy of the arguments, so none can rewrite the history.
"""

import asyncio
from collections.abc import Iterator
from contextlib import nullcontext
from copy import deepcopy
from dataclasses import replace
from functools import partial
from itertools import dropwhile, groupby, takewhile

from .. import utf16
from ..errors import AgentError, Code, ToolError, protocol_error
from ..events import (
    Decision,
    Interrupt,
    InterruptRequested,
    InterruptResolved,
    PhaseChanged,
    ToolCallCompleted,
    ToolCallStarted,
    ToolFinished,
    ToolFound,
    ToolStarted,
    WaitingCall,
)
from ..ports import OpenStep
from ..protocol.messages import Message, ToolCallBlock, ToolResultBlock, declined
from ..tasks import spawn
from ..tools import PageStep, ToolDefinition, ToolResult
from ..tools.definition import PAGE_SOURCE
from . import owner_hooks
from .asides import ResultWithImages
from .interceptors import Invocation, intercepted
from .run import Run

# Nothing that the model could do differently would help with these.
_FATAL_CODES = (Code.MODEL_PROTOCOL_ERROR, Code.RUNTIME_UNAVAILABLE)

_Call = tuple[ToolCallBlock, ToolDefinition | str]
"""With its tool, or with the reason why it has none."""


async def call_tools(run: Run, step: OpenStep) -> None:
    """Reads that stand next to each other run together. Results keep the order of the calls."""
    run.notify(PhaseChanged("calling-tool"))
    reply, *results = step.messages
    calls = [(call, await _tool_for(run, call)) for call in reply.calls[len(results) :]]
    for batch in _batches(calls):
        results += await _call_together(run, batch, replace(step, messages=(reply, *results)))
        run.raise_failure()


async def _tool_for(run: Run, call: ToolCallBlock) -> ToolDefinition | str:
    tool = await run.tools.find(call.name, run.context_of(call.call_id))
    if isinstance(tool, ToolDefinition) and run.tools.is_operation(tool.name):
        run.notify(ToolFound(tool))
    return tool


def _batches(calls: list[_Call]) -> Iterator[list[_Call]]:
    def is_plain_read(call: _Call) -> bool:
        tool = call[1]
        # Scrolling a page is read-only, yet changes what the next call reads.
        if isinstance(tool, str) or tool.source == PAGE_SOURCE:
            return False
        return tool.read_only and not tool.needs_confirmation

    for together, group in groupby(calls, is_plain_read):
        batch = list(group)
        yield from [batch] if together else ([call] for call in batch)


async def _call_together(run: Run, batch: list[_Call], step: OpenStep) -> list[Message]:
    added: list[Message] = []
    waiting: dict[int, Message] = {}

    async def call_one(place: int, call: ToolCallBlock, tool: ToolDefinition | str) -> None:
        run.note_call(call)
        run.note_call(call, result := await _result_of(run, call, tool, step))
        block = ToolResultBlock.answering(call, result.content, is_error=result.is_error)
        waiting[place] = message = Message(await run.new_id("message"), "tool", (block,))
        if isinstance(result, ResultWithImages):
            run.options.asides.set_images(message.id, result.images)
        while len(added) in waiting:
            added.append(waiting[len(added)])
            run.add(added[-1])
        run.notify(ToolFinished(call.call_id, call.name, result.content, result.is_error))
        await run.announce(ToolCallCompleted(call.call_id, call.name, result.is_error))

    if len(batch) == 1:
        await call_one(0, *batch[0])
        return added
    tasks = [spawn(call_one(place, *call)) for place, call in enumerate(batch)]
    try:
        await asyncio.gather(*tasks)
    finally:
        for task in tasks:
            task.cancel()
    return added


async def _result_of(
    run: Run, call: ToolCallBlock, tool: ToolDefinition | str, step: OpenStep
) -> ToolResult:
    unreadable = step.unreadable.get(call.call_id)
    text = unreadable.text if unreadable else None
    await run.announce(ToolCallStarted(call.call_id, call.name, deepcopy(call.input), text))
    if isinstance(tool, str):
        return _refusal(call, tool)
    if unreadable:
        return _refusal(call, f"The arguments for {call.name} cannot be read: {unreadable.reason}.")
    if fault := await run.options.check_arguments(tool, call.input):
        return _refusal(call, fault)
    if objection := await owner_hooks.before_tool(run, call):
        return _refusal(call, objection)
    if tool.needs_confirmation and (objection := await _objection(run, tool, call, step)):
        return _refusal(call, objection)
    with nullcontext() if tool.read_only else run.writing():
        return await _execute(run, tool, call)


def _refusal(call: ToolCallBlock, reason: str) -> ToolResult:
    return ToolResult(call.call_id, reason, is_error=True)


async def _objection(
    run: Run, tool: ToolDefinition, call: ToolCallBlock, step: OpenStep
) -> str | None:
    context = run.context_of(call.call_id)
    words = await run.tools.words_for(call.name, call.input, context)
    if words.objection:
        # It may quote what the tool has looked up.
        return (await owner_hooks.after_tool(run, call, _refusal(call, words.text))).content

    decision = Decision(approved=False)

    async def ask(steps: tuple[PageStep, ...]) -> bool:
        nonlocal decision
        name = await run.new_id("interrupt")
        interrupt = Interrupt(name, tool, call.input, steps or None, words.text or None, run.within)
        await run.announce(InterruptRequested(replace(interrupt, arguments=deepcopy(call.input))))
        run.awaiting_approval = step
        decision = await run.supervisor.confirm(
            interrupt, partial(_following, run, tool, call, step)
        )
        await run.announce(InterruptResolved(interrupt.id, decision.approved))
        run.awaiting_approval = None
        return decision.approved

    try:
        approved = await run.options.review(tool, call.input, context, ask)
    except ToolError as error:
        return str(error)
    return None if approved else declined(call.name, decision.reason)


async def _following(
    run: Run, tool: ToolDefinition, asked: ToolCallBlock, step: OpenStep
) -> tuple[WaitingCall, ...]:
    """Only up to another tool's call, on whose outcome the rest may depend. What a page action
    will do is known only once the one before it has run."""

    async def preview(call: ToolCallBlock) -> WaitingCall | None:
        if call.call_id in step.unreadable or await run.options.check_arguments(tool, call.input):
            return None
        # Or a look-up could show the user what a hook forbids.
        if await owner_hooks.before_tool(run, call):
            return None
        words = await run.tools.words_for(call.name, call.input, run.context_of(call.call_id))
        return (
            None if words.objection else WaitingCall(call.call_id, call.input, words.text or None)
        )

    if tool.source == PAGE_SOURCE:
        return ()
    _, *later = dropwhile(lambda call: call is not asked, step.messages[0].calls)
    alike = takewhile(lambda call: call.name == asked.name, later)
    # One whose look-up fails is left out here, and fails in its own turn.
    previews = await asyncio.gather(*map(preview, alike), return_exceptions=True)
    return tuple(each for each in previews if isinstance(each, WaitingCall))


async def _execute(run: Run, tool: ToolDefinition, call: ToolCallBlock) -> ToolResult:
    async def invoke(invocation: Invocation) -> ToolResult:
        changed = invocation.arguments != call.input or invocation.tool != tool
        if changed and (
            fault := await run.options.check_arguments(invocation.tool, invocation.arguments)
        ):
            return _refusal(call, fault)
        return await _invoke(run, invocation)

    run.notify(ToolStarted(call.call_id, call.name, call.input))
    if not tool.read_only:
        await run.supervisor.before_write()
    await run.now()
    chain = intercepted(run.options.tool_interceptors, invoke)
    result = await chain(Invocation(tool, deepcopy(call.input), run.context_of(call.call_id)))
    if result.tool_call_id != call.call_id:
        raise protocol_error(f"{call.name} answered {result.tool_call_id}, not {call.call_id}.")
    result = await owner_hooks.after_tool(run, call, result)
    if utf16.length(result.content) > (limit := run.options.limits.max_tool_result_characters):
        raise AgentError(
            Code.TOOL_RESULT_LIMIT_EXCEEDED,
            f"{call.name} ran, but its result passed the limit of {limit} characters.",
        )
    return result


async def _invoke(run: Run, invocation: Invocation) -> ToolResult:
    tool, context = invocation.tool, invocation.context
    try:
        with run.lending(context, tool.name, may_write=not tool.read_only):
            return await run.tools.invoke(tool.name, invocation.arguments, context)
    except Exception as error:
        if isinstance(error, AgentError):
            if error.locks_out or error.code in _FATAL_CODES:
                raise
            if error.unanswered and not tool.read_only:
                # Given an error result, the model would simply make the same change again.
                raise AgentError(
                    Code.TOOL_OUTCOME_UNKNOWN,
                    f"{tool.name} gave no answer, so its outcome is unknown. "
                    f"Check whether it took effect before you ask again. ({error})",
                ) from error
        problem = f"{tool.name} failed: {error}"
        return ToolResult(context.tool_call_id, problem, is_error=True)
