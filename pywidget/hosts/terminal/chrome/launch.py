"""Asks the model what kind of browser a question calls for."""

import asyncio
import re
from contextlib import aclosing

from ....memory.tokens import clip
from ....ports import Model
from ....protocol.messages import Message, TextBlock, new_id
from ....protocol.stream import BlockDelta, ModelRequest, RunContext

_INSTRUCTIONS = """\
A browser is about to be launched for the user's request. Do not carry out the request. \
Reply only with JSON of the form {"headless": null, "isolated": null}.
headless: true if they want no window or work in the background, false if they want to watch.
isolated: true if they want a temporary, clean or private profile, false if they want their logins.
Leave a value null unless the request says so."""
# Small models wrap their JSON in prose and fences.
_CHOICE = re.compile(r'"(headless|isolated)"\s*:\s*(true|false)')
_MAX_QUESTION_TOKENS = 1_000
_MAX_REPLY_CHARACTERS = 2_000
_MAX_SECONDS = 60


async def choose_launch(model: Model, question: str) -> dict[str, bool]:
    """By variable. What the model leaves open is absent."""
    messages = (
        Message("instructions", "system", (TextBlock(_INSTRUCTIONS),)),
        Message("question", "user", (TextBlock(clip(question, _MAX_QUESTION_TOKENS)),)),
    )
    request = ModelRequest(new_id("message"), messages, None, ())
    events = model.stream(request, RunContext(new_id("chrome"), None))
    reply = ""
    async with asyncio.timeout(_MAX_SECONDS), aclosing(events):
        async for event in events:
            if isinstance(event, BlockDelta) and isinstance(event.delta, TextBlock):
                reply += event.delta.text
                if len(reply) > _MAX_REPLY_CHARACTERS:
                    break
    return {name.upper(): value == "true" for name, value in _CHOICE.findall(reply)}
