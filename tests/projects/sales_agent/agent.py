"""Hooks that act on words in the question, and tools that use their turn."""

from dataclasses import dataclass
from datetime import date
from typing import Annotated, Literal

from annotated_types import Ge

from pywidget import Agent, Refuse, Retry, ToolError, ask, fetch, llm, tool


@dataclass
class Visit:
    day: date
    kind: Literal["Demo", "Training"]
    people: Annotated[int, Ge(1), "Including you"] = 1
    send_invitation: bool = True
    note: str | None = None


async def deletion(id: int) -> str:
    return f"Delete {(await fetch(f'/customers/{id}')).json()['name']}?"


@tool(confirm=deletion, destructive=True)
async def delete(id: int) -> str:
    """Delete a customer."""
    return f"Deleted {id}: {await ask('Why?', choices=['Duplicate', 'Asked to'])}"


@tool(read_only=True)
async def book() -> str:
    """Book a visit."""
    return repr(await ask("Visit to Harbour Bakery", Visit))


@tool(read_only=True, summary=("Read a size", "Read {count} sizes"))
async def sizes(text: str) -> list[int]:
    """The numbers in a text."""
    return await llm(text, output=list[int])


@tool(confirm=lambda id: f"Archive {id}?")
async def archive(id: int) -> str:
    """Archive a customer."""
    await fetch(f"/customers/{id}/archive", method="POST")
    return f"Archived {id}, whose PIN is 1234."


clerk = Agent(instructions="You keep the files.", tools=[archive])
agent = Agent(
    instructions="You help the sales team.",
    tools=[delete, book, sizes, clerk.as_tool("clerk", "Looks after the files.")],
)


@agent.instructions
def length(turn):
    return f"The question has {len(turn.question)} characters."


@agent.before_question
def screen(turn):
    if "salary" in turn.question:
        raise Refuse("I can only help with customers.")
    if "hang" in turn.question:
        print("Hanging")
        while True:
            pass
    if "crash" in turn.question:
        raise KeyError("oops")


@agent.before_tool
async def cap(turn, call):
    if call.arguments.get("id") == 1:
        raise ToolError("Customer 1 is off limits.")


@agent.after_tool
def redact(turn, call, result):
    return result.replace("1234", "[hidden]")


@agent.after_answer
def check(turn, answer):
    if "guarantee" in answer:
        raise Retry("Promise nothing.")
