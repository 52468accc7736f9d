"""An answer of a given type. It is asked for in words, which works with every model and API."""

import json
import re
from contextlib import suppress
from typing import Any

from ..errors import Retry
from ..protocol.json_codec import loads
from ..rules import Turn
from ..scope import require_scope
from .typed import InvalidValueError, Typed

_FENCED = re.compile(r"```[\w ]*\n(.*?)\n?```", re.DOTALL)
_NARROW_TEXT = re.compile(r'"(enum|const|format|pattern)":')


class Output:
    value: Any = None
    """That of the last answer which was accepted."""

    def __init__(self, hint: Any) -> None:
        self._typed = Typed(hint, "an output")
        schema = json.dumps(self._typed.schema, ensure_ascii=False)
        self._takes_bare_text = bool(_NARROW_TEXT.search(schema))
        self.instructions = (
            "A program reads your final answer. It must be only a JSON value, with no other words, "
            f"that fits this JSON Schema:\n{schema}"
        )

    async def check(self, turn: Turn, answer: str) -> None:
        """An `after_answer` hook."""
        faults = []
        for value in _readings(answer.strip(), self._takes_bare_text):
            try:
                self.value = await self._typed.read(value, require_scope("An output"))
            except InvalidValueError as error:
                faults.append(str(error))
            else:
                return
        raise Retry(faults[0] if faults else "It is not valid JSON.")


def _readings(answer: str, takes_bare_text: bool) -> list[Any]:
    """Models put JSON in a code block, and leave the quotes off a choice or a date. Where any text
    would do, one without quotes may be an apology, and JSON amid words may be a counter-example."""
    text = block[1].strip() if (block := _FENCED.fullmatch(answer)) else answer
    readings = []
    with suppress(ValueError):
        readings.append(loads(text))
    if takes_bare_text and text and "\n" not in text and text[0] not in '{["':
        readings.append(text)
    return readings
