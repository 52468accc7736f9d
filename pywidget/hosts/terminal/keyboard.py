"""Reads what the user types. Import it only when there is something to ask: it is slow to load."""

import sys

from prompt_toolkit import PromptSession
from prompt_toolkit.input import create_input
from prompt_toolkit.input.typeahead import clear_typeahead
from prompt_toolkit.output import create_output


class CtrlCError(Exception):
    """In place of KeyboardInterrupt, which would tear down the event loop."""


class Keyboard:
    def __init__(self) -> None:
        # With the question piped in, the terminal can still be read through stderr.
        self._input = create_input(sys.stdin if sys.stdin.isatty() else sys.stderr)
        self._output = create_output(sys.stderr if sys.stderr.isatty() else sys.__stdout__)
        self._questions = self._new_session()

    async def question(self) -> str | None:
        """None when the user wants to leave."""
        while True:
            try:
                return await self._questions.prompt_async("> ", handle_sigint=False)
            except EOFError:
                return None
            except CtrlCError:
                if not self._questions.default_buffer.text:
                    return None

    async def approval(self) -> bool | None:
        """None when the user wants to stop the turn."""
        # Keys that were pressed before the call was on screen are not an answer to it.
        clear_typeahead(self._input)
        with self._input.raw_mode():
            while self._input.read_keys():
                pass
        try:
            typed = await self._new_session().prompt_async("Run it? [y/N] ", handle_sigint=False)
        except EOFError:
            return False
        except CtrlCError:
            return None
        return typed.strip().lower() in ("y", "yes")

    def _new_session(self) -> PromptSession[str]:
        return PromptSession(input=self._input, output=self._output, interrupt_exception=CtrlCError)
