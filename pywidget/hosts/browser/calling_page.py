"""The page, as one call of a tool sees it from a worker."""

import time

from ...errors import AgentError, ToolError
from ...protocol.http import HttpRequest
from ...tools import Attachment, ToolProgress
from ...tools.functions.calling_page import NoAnswerError, Request, Response, read_response
from .bridge import JavaScriptError, Remote
from .remote import RemoteTransport

_REPORTS_PER_SECOND = 20
_NOT_SENT = "NotSentError"
"""The name of the error with which `project.ts` refuses an address, which is its message."""


class CallingPage:
    def __init__(self, remote: Remote, *, has_card: bool) -> None:
        self._remote = remote
        self.has_card = has_card
        self._reported_until = 0.0

    async def send(self, request: Request) -> Response:
        sent = HttpRequest(
            request.method, request.url, request.headers, request.body, request.wants_bytes
        )
        try:
            async with RemoteTransport(self._remote).send(sent) as response:
                return await read_response(request, response)
        except (AgentError, JavaScriptError) as error:
            if getattr(error.__cause__, "name", None) == _NOT_SENT:
                refusal = f"{error.__cause__} is not on this site, so it was not sent."
                raise ToolError(refusal) from error
            if isinstance(error, AgentError) and error.locks_out:
                raise ToolError(str(error)) from error
            doubt = "" if request.method == "GET" else " If it was sent, it may have taken effect."
            raise NoAnswerError(f"{error}{doubt}") from error

    def report(self, progress: ToolProgress) -> None:
        # Reports past the rate are dropped, since in a tight loop no timer could send them later.
        # A burst of one second's worth is allowed, so that a few quick steps all show.
        now = time.monotonic()
        if self._reported_until < now + 1:
            self._reported_until = max(now, self._reported_until) + 1 / _REPORTS_PER_SECOND
            self._remote.notify("show", progress, ())

    def show(self, attachments: tuple[Attachment, ...]) -> None:
        self._remote.notify("show", None, attachments)
