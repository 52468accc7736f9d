"""Applies the owner's hooks at their places in a run. A run without any does nothing here."""

from dataclasses import replace
from itertools import pairwise, takewhile

from ..errors import AgentError
from ..protocol.messages import (
    RefusalMessage,
    ToolCallBlock,
    last_asked_index,
    new_id,
)
from ..rules import Call, HookInput, HookKind, Turn, ended_calls, words_of
from ..tools import ToolResult, Verdict
from .run import Run

_WITHHELD = "The result of {} is withheld, because the check of it failed."


async def before_question(run: Run, passed: set[str]) -> str | None:
    """The words of a refusal. Also keeps earlier questions from the model unless they passed.

    `passed` has the ids of those that are known to have. The turn of any other that has no answer
    may have ended before the hook had decided.
    """
    screens, left_out = run.has_hook("before_question"), set()
    said = [message for message in run.messages if message.role != "system"]
    for question, reply in (pair for pair in pairwise(said) if pair[0].role == "user"):
        if type(reply) is RefusalMessage:
            left_out |= {question.id, reply.id}
        elif screens and reply.role == "user" and question.id not in passed:
            left_out.add(question.id)
    if left_out:
        run.messages = tuple(each for each in run.messages if each.id not in left_out)
    if not (screens and said and said[-1].role == "user"):
        return None
    passed.discard(said[-1].id)
    # A reply that the last page has begun shows that its question passed there.
    if not run.input.reply_id and (verdict := await _apply(run, "before_question")).objection:
        return verdict.text
    passed.add(said[-1].id)
    return None


async def instructions(run: Run) -> str:
    return (await _apply(run, "instructions")).text if run.has_hook("instructions") else ""


async def before_tool(run: Run, call: ToolCallBlock) -> str | None:
    """The reason for a refusal. An agent's hooks for tools also cover its sub-agents."""
    for each in run.and_outer():
        if each.has_hook("before_tool"):
            verdict = await _apply(each, "before_tool", Call(call.name, call.input), call.call_id)
            if verdict.objection:
                return verdict.text
    return None


async def after_tool(run: Run, call: ToolCallBlock, result: ToolResult) -> ToolResult:
    for each in run.and_outer():
        if each.has_hook("after_tool"):
            seen = Call(call.name, call.input, result.content, result.is_error)
            try:
                verdict = await _apply(each, "after_tool", seen, call.call_id, result.content)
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


async def _apply(
    run: Run, kind: HookKind, call: Call | None = None, call_id: str = "", text: str = ""
) -> Verdict:
    assert run.options.rules
    given = run.input
    # Not `run.messages`, in which a summary may have replaced the start of the turn.
    history = given.conversation.messages + (given.open_step.messages if given.open_step else ())
    earlier = (run.calls[each] for each in takewhile(lambda each: each != call_id, run.calls))
    turn = Turn(
        words_of(history[last_asked_index(history)]),
        given.context.conversation_id,
        given.host_context,
        (*ended_calls(history), *earlier),
        len(run.sent_back),
    )
    context = run.context_of(new_id("hook"))
    with run.lending(context, kind, may_write=False):
        verdict = await run.options.rules.apply(HookInput(kind, turn, call, text), context)
    run.raise_failure()
    await run.now()
    return verdict
