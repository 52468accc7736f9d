"""The question that comes with the command: its arguments, then whatever is piped in."""

import asyncio
import errno
import os
import sys

from ...errors import ConfigError
from ..cpython.threads import in_thread
from .screen import Screen

_MAX_PIPED_BYTES = 1_000_000
_PATIENCE_SECONDS = 3


async def given_question(prompt: str, screen: Screen) -> str | None:
    """None when the user is there to type one."""
    if sys.__stdout__ is None:
        raise ConfigError("stdout is closed, so the answer would be lost.")
    if sys.stdin.isatty():
        return prompt.strip() or None
    hint = f"Waiting for stdin to end. If nothing is meant to be piped in, add: < {os.devnull}"
    reminder = asyncio.get_running_loop().call_later(_PATIENCE_SECONDS, screen.progress, hint)
    try:
        piped = await in_thread(_read_pipe)
    finally:
        reminder.cancel()
    if not (question := f"{prompt}\n\n{piped}".strip()):
        raise ConfigError('There is no question. Give one: pywidget chat "What is in README.md?"')
    return question


def _read_pipe() -> str:
    data = b""
    while chunk := _read_chunk():
        if len(data := data + chunk) > _MAX_PIPED_BYTES:
            raise ConfigError(
                f"The piped text is over the limit of {_MAX_PIPED_BYTES:,} bytes. "
                "Save it in this folder, and ask the agent to read the file."
            )
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise ConfigError("What is piped in is not UTF-8 text.") from error


def _read_chunk() -> bytes:
    # Not through sys.stdin: Python aborts at exit if an abandoned thread holds that object's lock.
    try:
        return os.read(sys.stdin.fileno(), 65_536)
    except OSError as error:
        # nohup leaves a stdin that cannot be read.
        if error.errno == errno.EBADF:
            return b""
        raise
