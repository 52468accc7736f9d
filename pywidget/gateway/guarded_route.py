"""The checks that a request from an allowed page passes before it can have an effect."""

import traceback
from collections.abc import Mapping
from contextlib import AsyncExitStack
from dataclasses import dataclass

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from ..errors import Code
from ..protocol.wire import USER_HEADER
from .audit import logger
from .budget import BodyBudget
from .limits import GatewayLimits
from .rate import RequestRate
from .refusal import RefusedError
from .routes import Handler, Visit
from .users import Users


@dataclass(frozen=True, slots=True)
class GuardedRoute:
    """One path, as an ASGI app."""

    users: Users
    rate: RequestRate
    budget: BodyBudget
    limits: GatewayLimits
    handlers: Mapping[str, Handler]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}
        async with AsyncExitStack() as until_sent:
            try:
                response = await self._answer(Request(scope, receive), headers, until_sent)
            except ClientDisconnect:
                return
            except Exception as error:
                response = _as_refusal(error).response()
                # An error from a thread is in a cycle, which would keep the body in its frames
                # until the next garbage collection.
                traceback.clear_frames(error.__traceback__)
            for name, value in headers.items():
                response.headers.setdefault(name, value)
            await response(scope, receive, send)

    async def _answer(
        self, request: Request, headers: dict[str, str], until_sent: AsyncExitStack
    ) -> Response:
        user, user_headers = await self.users.identify(request)
        headers |= user_headers
        if (tag := user_headers.get(USER_HEADER)) and request.headers.get(USER_HEADER, tag) != tag:
            message = "Someone else has logged in since this page was opened."
            raise RefusedError(409, Code.USER_CHANGED, message)
        self.rate.count(user.id)
        if not self.handlers:
            raise RefusedError(404, Code.INVALID_ARGUMENT, "There is no such route.")
        if not (handler := self.handlers.get(request.method)):
            allowed = ", ".join(self.handlers)
            raise RefusedError(405, Code.INVALID_ARGUMENT, f"Use {allowed}.", {"Allow": allowed})
        hold = until_sent.enter_context(self.budget.hold(user.id))
        return await handler(Visit(request, user, self.limits, hold, until_sent))


def _as_refusal(error: Exception) -> RefusedError:
    if isinstance(error, RefusedError):
        return error
    # This is how a FastAPI site's own login check says no.
    if isinstance(error, HTTPException) and error.status_code in (401, 403):
        return RefusedError(error.status_code, Code.AUTH_REQUIRED, str(error.detail))
    logger.error("A request failed", exc_info=error)
    return RefusedError(500, Code.SERVER_FAILED, "The server failed. Its log has the cause.")
