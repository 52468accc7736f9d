"""Adds up what a model's calls have cost."""

from contextlib import aclosing

from ..ports import Model, ModelStream
from ..protocol.stream import MessageStop, ModelRequest, RunContext, Usage
from ..scope import RunUsage


class Metered:
    def __init__(self, model: Model) -> None:
        self._model = model
        self.usage = RunUsage()

    async def stream(self, request: ModelRequest, context: RunContext) -> ModelStream:
        async with aclosing(self._model.stream(request, context)) as events:
            async for event in events:
                if isinstance(event, MessageStop):
                    self._add(event.usage or Usage(0, 0, 0))
                yield event

    def _add(self, call: Usage) -> None:
        total = self.usage
        self.usage = RunUsage(
            total.model_calls + 1,
            total.input_tokens + round(call.input_tokens),
            total.output_tokens + round(call.output_tokens),
            total.cached_input_tokens + round(call.cached_input_tokens or 0),
        )
