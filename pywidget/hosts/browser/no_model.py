"""The engine of a site that has a search and no model."""

from ...events import Completed, RunResult
from ...ports import RunInput, Supervisor


class NoModel:
    """It leaves each question without an answer, and the view gives those search results."""

    async def run(self, run: RunInput, supervisor: Supervisor) -> RunResult:
        return RunResult((), run.conversation.model_state, Completed("end-turn"))
