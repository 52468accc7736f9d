"""An agent whose hooks do nothing, so that only their crossing is timed."""

from pywidget import Agent

agent = Agent()
agent.instructions(lambda turn: "Use the tools.")
agent.before_question(lambda turn: None)
agent.before_tool(lambda turn, call: None)
agent.after_tool(lambda turn, call, result: result)
agent.after_answer(lambda turn, answer: None)


@agent.tool(read_only=True)
def double(number: int) -> int:
    """Twice a number."""
    return 2 * number
