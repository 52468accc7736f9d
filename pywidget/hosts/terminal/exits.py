"""How a command ended: a code for the script that ran it, and remedies for the person."""

from enum import IntEnum

CHROME_TOKENS = 7_900
KEY_REMEDY = (
    "Set API_KEY in .env or in the shell. OPENAI_API_KEY is sent only to OpenAI, "
    "or to the address that is set along with it."
)
CHROME_REMEDY = (
    f"Chrome's tools take about {CHROME_TOKENS:,} tokens. --no-chrome leaves them out, "
    "and CHROME_MCP_SLIM=true brings them down to 300."
)


class Exit(IntEnum):
    ANSWERED = 0
    FAILED = 1
    BAD_SETTINGS = 2
    LIMIT_REACHED = 3
    APPROVAL_NEEDED = 4
    # As a shell reports a signal: 128 plus its number.
    HUNG_UP = 129
    STOPPED = 130
    TERMINATED = 143
