"""Keeps a question that the provider refused from making it refuse each later one too."""

from itertools import pairwise

from ..errors import AgentError, Code
from .run import Run

_FOR_ITS_CONTENT = (Code.MODEL_DECLINED, Code.CONTEXT_WINDOW_EXCEEDED, Code.REQUEST_TOO_LARGE)


class Unanswered:
    """The conversation keeps such a question, so that its author can still edit it."""

    def __init__(self) -> None:
        self._refused: set[str] = set()
        self._suspected: set[str] = set()
        self.passed: set[str] = set()
        """The questions that the owner's hooks have let through."""

    def begin(self, run: Run) -> None:
        self._suspected = set()
        if self._refused:
            _leave_out(run, self._refused & _without_answer(run))

    def suspect(self, run: Run, refusal: AgentError) -> bool:
        """Whether there were earlier questions without an answer, which the run now leaves out."""
        if refusal.code not in _FOR_ITS_CONTENT or not (found := _without_answer(run)):
            return False
        self._suspected = found
        _leave_out(run, found)
        return True

    def note_reply(self, run: Run) -> None:
        """It shows that they were the cause, and not the latest question."""
        if self._suspected:
            self._refused, self._suspected = self._refused | self._suspected, set()
            run.warn("An earlier question that the model refused is no longer sent to it.")


def _without_answer(run: Run) -> set[str]:
    said = pairwise(message for message in run.messages if message.role != "system")
    return {first.id for first, second in said if first.role == second.role == "user"}


def _leave_out(run: Run, ids: set[str]) -> None:
    run.messages = tuple(message for message in run.messages if message.id not in ids)
