"""One call to the model, from the request to an assembled and timed reply."""

from contextlib import suppress
from dataclasses import dataclass

from ..errors import protocol_error
from ..events import ModelCallStarted, PhaseChanged, ReasoningStreamed, TextStreamed
from ..messages import Message, ReasoningBlock, TextBlock
from ..ports import Model
from ..stream import BlockDelta, MessageStop, ModelRequest, ModelTool
from .assembly import Assembly, Reply
from .interceptors import intercepted
from .prompt import compose
from .run import Run


@dataclass(frozen=True, slots=True)
class ModelCall:
    message: Message
    reply: Reply
    first_token_latency_ms: float
    output_duration_ms: float


async def call_model(run: Run, model: Model, index: int, used_call_ids: set[str]) -> ModelCall:
    run.notify(PhaseChanged("streaming"))
    message_id = await run.new_id("message")
    started_ms = await run.announce(ModelCallStarted(index, message_id))
    first_token_ms = None
    assembly = Assembly(run.options.limits.max_model_output_characters)
    stream = intercepted(run.options.model_interceptors, model.stream)
    events = stream(_request(run, message_id), run.input.context)
    try:
        async for event in events:
            now_ms = await run.now()
            if isinstance(event, MessageStop):
                reply = assembly.finish(event, used_call_ids)
                first_ms = now_ms if first_token_ms is None else first_token_ms
                message = Message(message_id, "assistant", reply.blocks)
                return ModelCall(message, reply, first_ms - started_ms, now_ms - first_ms)
            assembly.add(event)
            if isinstance(event, BlockDelta) and event.delta.text:
                if first_token_ms is None:
                    first_token_ms = now_ms
                if isinstance(event.delta, TextBlock):
                    run.notify(TextStreamed(event.delta.text))
                elif isinstance(event.delta, ReasoningBlock):
                    run.notify(ReasoningStreamed(event.delta.text))
    finally:
        # The reply, or the first error, matters more than a failure to clean up after it.
        with suppress(Exception):
            await events.aclose()
    raise protocol_error("The model's stream ended before its reply was complete.")


def _request(run: Run, message_id: str) -> ModelRequest:
    messages = compose(run.input, run.input.conversation.messages + run.added)
    tools = tuple(
        ModelTool(tool.name, tool.description, tool.input_schema)
        for tool in run.input.tools.definitions
    )
    return ModelRequest(message_id, messages, run.model_state, tools)
