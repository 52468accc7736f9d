"""How the command ended, for the script that ran it."""

from enum import IntEnum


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
