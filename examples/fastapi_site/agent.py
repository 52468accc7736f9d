"""What the assistant is told, and its house rules.

This runs in the visitor's browser, so it guards against the model's mistakes and not against the
visitor. What a user may do is decided in api.py.
"""

import re
from datetime import date

from pywidget import Agent, Call, ToolError, Turn

MAX_REFUND_EUROS = 500

agent = Agent(
    instructions="You help the staff of a coffee supplies company. "
    "Look records up before you change them, and keep answers short."
)


@agent.instructions
def today(turn: Turn) -> str:
    return f"Today is {date.today()}."


@agent.before_tool
def limit_refunds(turn: Turn, call: Call) -> None:
    if call.name == "api.refund_invoice" and call.arguments["euros"] > MAX_REFUND_EUROS:
        raise ToolError(f"The assistant may refund at most {MAX_REFUND_EUROS} euros at a time.")


@agent.after_tool
def hide_bank_accounts(turn: Turn, call: Call, result: str) -> str:
    return re.sub(r"\b[A-Z]{2}\d\d[A-Z\d]{7,26}([A-Z\d]{4})\b", r"…\1", result)
