"""Separates reasoning that a model writes into its answer, between <think> tags."""

from ...protocol.messages import ReasoningBlock, TextBlock

_OPEN, _CLOSE = "<think>", "</think>"
# A model can loop on white space, which no limit on its output sees while it is held back.
_MAX_LEADING_SPACE = 1_000


class ThinkTags:
    """Only a tag that opens the reply counts, so an answer can still talk about the tag."""

    def __init__(self) -> None:
        self._held = ""
        self._state = "start"

    def feed(self, text: str) -> list[TextBlock | ReasoningBlock]:
        text, self._held = self._held + text, ""
        pieces: list[TextBlock | ReasoningBlock] = []
        if self._state == "start":
            if len(text) - len(text.lstrip()) > _MAX_LEADING_SPACE:
                self._state = "answer"
            elif text.lstrip().startswith(_OPEN):
                self._state, text = "thinking", text.lstrip().removeprefix(_OPEN)
            elif _OPEN.startswith(text.lstrip()):
                self._held = text
                return []
            else:
                self._state = "answer"
        if self._state == "thinking":
            thought, closed, text = text.partition(_CLOSE)
            if closed:
                self._state = "gap"
            elif (at := thought.rfind("<")) >= 0 and _CLOSE.startswith(thought[at:]):
                thought, self._held = thought[:at], thought[at:]
            pieces.append(ReasoningBlock(thought))
        if self._state == "gap" and (text := text.lstrip()):
            self._state = "answer"
        return [piece for piece in (*pieces, TextBlock(text)) if piece.text]

    def end(self) -> list[TextBlock | ReasoningBlock]:
        held, self._held = self._held, ""
        if not held.strip():
            return []
        return [ReasoningBlock(held) if self._state == "thinking" else TextBlock(held)]
