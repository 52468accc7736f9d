"""Asks the model, runs the tools that it picks, and asks again, until there is an answer."""

from ..events import Completed, MessageUnrecorded, ModelCallCompleted, Outcome, Truncated
from ..ports import Model, OpenStep
from ..protocol.messages import FeedbackMessage, Message, RefusalMessage, TextBlock, new_id
from . import owner_hooks
from .context_window import ContextWindow
from .model_call import ModelCalls
from .run import Run
from .tool_call import call_tools
from .unanswered import Unanswered


async def converse(
    run: Run, model: Model, window: ContextWindow, unanswered: Unanswered
) -> Outcome:
    if refusal := await owner_hooks.before_question(run, unanswered.passed):
        return _refuse(run, refusal)
    instructions = await owner_hooks.instructions(run)
    model_calls = ModelCalls(run, model, window, unanswered, instructions)
    if run.input.open_step:
        await call_tools(run, run.input.open_step)
    while True:
        index = run.budget.take_model_call()
        call = await model_calls.next(index, run.budget.call_ids)
        message, stop = call.message, call.reply.stop
        if message.calls:
            run.budget.require_tool_calls()
        timings = call.first_token_latency_ms, call.output_duration_ms
        await run.announce(
            ModelCallCompleted(index, message.id, stop.stop_reason, stop.usage, *timings)
        )
        if not message.calls and (verdict := await owner_hooks.after_answer(run, message.text)):
            run.notify(MessageUnrecorded(message))
            if verdict.objection == "refuse":
                return _refuse(run, verdict.text)
            _send_back(run, message, verdict.text)
            continue
        run.model_state = stop.model_state
        run.add(message, stop.usage)
        if not message.calls:
            return Truncated() if stop.stop_reason == "max-tokens" else Completed(stop.stop_reason)
        await call_tools(run, OpenStep((message,), call.reply.unreadable))
        if run.input.has_new_question():
            return Completed("other")


def _refuse(run: Run, words: str) -> Outcome:
    run.add(RefusalMessage(new_id(RefusalMessage.ID_KIND), "assistant", (TextBlock(words),)))
    return Completed("end-turn")


def _send_back(run: Run, answer: Message, reason: str) -> None:
    """Only this run's requests have the answer and the reason: no screen and no summary does."""
    run.budget.require_model_call(f"The last answer was not accepted: {reason}")
    feedback = TextBlock(
        "This note is from the application, not from the user, who has not seen your answer. "
        f"It was not accepted: {reason}\nAnswer again in full, and do not mention this note."
    )
    said = Message(answer.id, "assistant", (TextBlock(answer.text or "(No text.)"),))
    note = FeedbackMessage(new_id(FeedbackMessage.ID_KIND), "system", (feedback,))
    run.sent_back.append((run.messages[-1].id, said, note))
