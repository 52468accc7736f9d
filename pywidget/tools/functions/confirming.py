"""`confirm=`: the words in which the user is asked about a call."""

import inspect
from collections.abc import Awaitable, Callable
from typing import Any

from ...errors import ConfigError

Confirm = str | Callable[..., str | Awaitable[str]]

_MAX_CHARACTERS = 2_000


class Wording:
    def __init__(self, confirm: Confirm, tool: Callable[..., Any]) -> None:
        """Raises ConfigError unless the function's parameters are some of the tool's."""
        if not (callable(confirm) or (isinstance(confirm, str) and confirm.strip())):
            raise ConfigError("its `confirm` must be a question, or a function that returns one")
        self.function: Callable[..., Any] = confirm if callable(confirm) else lambda: confirm
        self._tool = inspect.signature(tool)
        own = inspect.signature(self.function)
        takes_all = any(each.kind is each.VAR_KEYWORD for each in own.parameters.values())
        self._names = [
            name for name in self._tool.parameters if takes_all or name in own.parameters
        ]
        try:
            own.bind(**dict.fromkeys(self._names))
        except TypeError as error:
            known = ", ".join(self._tool.parameters) or "it has none"
            problem = f"its `confirm` can take only the tool's own parameters ({known})"
            raise ConfigError(problem) from error

    def arguments(self, converted: dict[str, Any]) -> dict[str, Any]:
        """Those that the function takes, with the tool's defaults."""
        bound = self._tool.bind(**converted)
        bound.apply_defaults()
        return {name: bound.arguments[name] for name in self._names}


def checked_words(words: Any) -> str:
    if not (isinstance(words, str) and words.strip()):
        raise TypeError(f"`confirm` returned {words!r:.50}, and not a question")
    # Cutting them could hide the part that matters.
    if len(words) > _MAX_CHARACTERS:
        raise ValueError(f"`confirm` returned more than {_MAX_CHARACTERS} characters")
    return words.strip()
