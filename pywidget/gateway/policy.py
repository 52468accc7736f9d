"""What a client may ask of the model, and what the server adds."""

from dataclasses import dataclass, replace

from ..errors import Code
from ..protocol.messages import Message, TextBlock, UrlImage, new_id
from ..protocol.stream import ModelRequest
from .refusal import RefusedError, invalid
from .sealing import Sealer


@dataclass(frozen=True, slots=True)
class Policy:
    models: frozenset[str]
    instructions: str | None
    max_output_tokens: int
    max_temperature: float | None
    image_urls: bool
    sealer: Sealer

    def apply(self, request: ModelRequest) -> ModelRequest:
        if request.model is not None and request.model not in self.models:
            message = f"This server does not allow the model {request.model[:100]!r}."
            raise RefusedError(403, Code.MODEL_FORBIDDEN, message)
        sources = (image.source for message in request.messages for image in message.images)
        # The model's server would fetch the URL, from inside whatever network it is on.
        if not self.image_urls and any(isinstance(source, UrlImage) for source in sources):
            raise invalid("This server takes an image as base64, not as a URL.")
        temperature = request.temperature
        if temperature is not None and self.max_temperature is not None:
            temperature = min(temperature, self.max_temperature)
        return replace(
            request,
            temperature=temperature,
            messages=self._with_instructions(request.messages),
            model_state=self.sealer.unseal(request),
            max_tokens=min(request.max_tokens or self.max_output_tokens, self.max_output_tokens),
        )

    def _with_instructions(self, messages: tuple[Message, ...]) -> tuple[Message, ...]:
        """The server's instructions are the only system message. The client's, such as the task
        of writing a summary, still reach the model, with no more weight than a question."""
        if not self.instructions:
            return messages
        theirs = (
            replace(message, role="user") if message.role == "system" else message
            for message in messages
            if not (message.role == "system" and message.text.strip() == self.instructions)
        )
        return (Message(new_id("message"), "system", (TextBlock(self.instructions),)), *theirs)
