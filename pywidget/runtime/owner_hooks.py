"""Applies the owner's hooks at their places in a run. A run without any does nothing here."""

from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

from ..errors import AgentError
from ..protocol.messages import (
    Message,
    RefusalMessage,
    ToolCallBlock,
    new_id,
)
from ..rules import Call, HookInput, HookKind, turn_of
from ..tools import ToolResult, Verdict
from .run import Run

_WITHHELD = "{} has run, but its result is withheld, because the check of that result failed."


async def before_question(run: Run) -> str | None:
    """The words of a refusal. Also keeps earlier questions from the model unless they passed."""
    left_out: set[str] = set()
    said = [message for message in run.messages if message.role != "system"]
    for question, reply in (pair for pair in pairwise(said) if pair[0].role == "user"):
        if type(reply) is RefusalMessage:
            left_out |= {question.id, reply.id}
        # Its turn may have been stopped, or have failed, before the hook had decided.
        elif reply.role == "user" and not await _passes(run, question):
            left_out.add(question.id)
    if left_out:
        run.messages = tuple(each for each in run.messages if each.id not in left_out)
    if not (said and said[-1].role == "user" and run.has_hook("before_question")):
        return None
    verdict = await _apply(run, "before_question")
    return verdict.text if verdict.objection else None


async def instructions(run: Run) -> str:
    return (await _apply(run, "instructions")).text if run.has_hook("instructions") else ""


async def before_tool(run: Run, call: ToolCallBlock) -> str | None:
    """The reason for a refusal. An agent's hooks for tools also cover its sub-agents."""
    for each in run.and_outer():
        if each.has_hook("before_tool"):
            verdict = await _apply(each, "before_tool", Call(call.name, call.input))
            if verdict.objection:
                return verdict.text
    return None


async def after_tool(run: Run, call: ToolCallBlock, result: ToolResult) -> ToolResult:
    for each in run.and_outer():
        if each.has_hook("after_tool"):
            seen = Call(call.name, call.input, result.content, result.is_error)
            try:
                verdict = await _apply(each, "after_tool", seen, result.content)
            except AgentError as error:
                # The record has to say that the tool ran, or the model would run it again.
                run.fail_later(error)
                return ToolResult(call.call_id, _WITHHELD.format(call.name), result.is_error)
            result = replace(result, content=verdict.text)
    return result


async def after_answer(run: Run, answer: str) -> Verdict | None:
    """The objection, if there is one."""
    if not run.has_hook("after_answer"):
        return None
    verdict = await _apply(run, "after_answer", text=answer)
    return verdict if verdict.objection else None


async def _passes(run: Run, question: Message) -> bool:
    if not run.has_hook("before_question"):
        return True
    # A question that makes the hook fail must not make each later one fail too.
    with suppress(AgentError):
        return not (await _apply(run, "before_question", question=question)).objection
    return False


async def _apply(
    run: Run,
    kind: HookKind,
    call: Call | None = None,
    text: str = "",
    question: Message | None = None,
) -> Verdict:
    assert run.options.rules
    given = run.input
    # Not `run.messages`, in which a summary may have replaced the start of the turn.
    messages = (question,) if question else given.conversation.messages + run.added
    turn = turn_of(messages, given.context.conversation_id, given.host_context)
    turn = replace(turn, retries=run.retries)
    context = run.context_of(new_id("hook"))
    with run.lending(context, kind, may_write=False):
        verdict = await run.options.rules.apply(HookInput(kind, turn, call, text), context)
    run.raise_failure()
    await run.now()
    return verdict
