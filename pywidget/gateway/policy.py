"""What a client may ask of the model, and what the server adds."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace

from ..errors import Code
from ..hosts.cpython.threads import awaitable
from ..protocol.messages import Message, TextBlock, UrlImage, new_id
from ..protocol.stream import ModelRequest
from ..tools import User
from .audit import logger
from .refusal import RefusedError, invalid
from .sealing import Sealer

Instructions = str | Callable[[User], str | Awaitable[str]]


@dataclass(frozen=True, slots=True)
class Policy:
    models: frozenset[str]
    instructions: Instructions | None
    max_output_tokens: int
    max_temperature: float | None
    image_urls: bool
    sealer: Sealer

    async def instructions_for(self, user: User) -> str:
        if not callable(self.instructions):
            return self.instructions or ""
        # Without them, the client's own would have the system role.
        try:
            text = await awaitable(self.instructions)(user)
            if not (isinstance(text, str) and text.strip()):
                raise TypeError(f"It returned {text!r:.50}, and not some text.")
        except Exception:
            logger.exception("The function `instructions` failed")
            raise RefusedError(500, Code.SERVER_FAILED, "The server failed.") from None
        return text.strip()

    def apply(self, request: ModelRequest, instructions: str) -> ModelRequest:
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
            messages=_with_instructions(request.messages, instructions),
            model_state=self.sealer.unseal(request),
            max_tokens=min(request.max_tokens or self.max_output_tokens, self.max_output_tokens),
        )


def _with_instructions(messages: tuple[Message, ...], instructions: str) -> tuple[Message, ...]:
    """The server's instructions are the only system message. The client's, such as the task
    of writing a summary, still reach the model, with no more weight than a question."""
    if not instructions:
        return messages
    theirs = (
        replace(message, role="user") if message.role == "system" else message
        for message in messages
        if not (message.role == "system" and message.text.strip() == instructions)
    )
    return (Message(new_id("message"), "system", (TextBlock(instructions),)), *theirs)
