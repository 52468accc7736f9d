"""The same agent on pywidget or on pydantic-ai. For each line of stdin it answers one question, and
prints the output. `ours` or `theirs` is the argument."""

import asyncio
import os
import sys
from collections.abc import Awaitable, Callable
from dataclasses import dataclass


@dataclass
class Total:
    sum: int


def double(number: int) -> int:
    """Twice a number."""
    return 2 * number


def ours() -> Callable[[str], Awaitable[object]]:
    from pywidget import Agent, tool  # noqa: PLC0415 (importing is part of what is timed)

    agent = Agent(instructions="Use the tools.", tools=[tool(read_only=True)(double)])

    async def answer(question: str) -> object:
        if question == "text":
            return "".join([piece async for piece in agent.stream(question)])
        return (await agent.run(question, output=Total)).output

    return answer


def theirs() -> Callable[[str], Awaitable[object]]:
    from pydantic_ai import Agent, PromptedOutput  # noqa: PLC0415

    os.environ.update(OPENAI_BASE_URL=os.environ["BASE_URL"], OPENAI_API_KEY="none")
    model = f"openai-chat:{os.environ['MODEL']}"
    agent = Agent(model, instructions="Use the tools.", tools=[double])

    async def answer(question: str) -> object:
        output_type = str if question == "text" else PromptedOutput(Total)
        # The scripted model only streams.
        async with agent.run_stream(question, output_type=output_type) as result:
            if question == "text":
                return "".join([piece async for piece in result.stream_text(delta=True)])
            return await result.get_output()

    return answer


async def main() -> None:
    answer = ours() if sys.argv[1] == "ours" else theirs()
    while question := (await asyncio.to_thread(sys.stdin.readline)).strip():
        print(repr(await answer(question)), flush=True)


asyncio.run(main())
