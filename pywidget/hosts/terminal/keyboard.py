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
        self.forget_earlier_keys()
        try:
            typed = await self.line("Run it? [y/N] ")
        except EOFError:
            return False
        except CtrlCError:
            return None
        return typed.strip().lower() in ("y", "yes")

    async def line(self, prompt: str, default: str = "") -> str:
        """Raises EOFError for Ctrl-D, and CtrlCError."""
        return await self._new_session().prompt_async(prompt, default=default, handle_sigint=False)

    def forget_earlier_keys(self) -> None:
        """Keys that were pressed before a question was on screen are not an answer to it."""
        clear_typeahead(self._input)
        with self._input.raw_mode():
            while self._input.read_keys():
                pass

    def _new_session(self) -> PromptSession[str]:
        return PromptSession(input=self._input, output=self._output, interrupt_exception=CtrlCError)
