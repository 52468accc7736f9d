"""What a route is given once its user is known, and the routes of the model and the tools."""

from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from starlette.requests import Request
from starlette.responses import Response

from ..errors import Code
from ..protocol.wire import ATTACHMENTS, RESULTS_HEADER, WORDS
from ..protocol.wire.endpoint import FEEDBACK
from ..tasks import spawn
from ..tools import User
from .bodies import CallBody, parse, parse_stream
from .budget import Hold
from .limits import GatewayLimits
from .refusal import RefusedError, json_response
from .relay import Relay
from .tool_responses import call_response, result_response
from .tools import Client, ServerTools
from .transfer import receive_json

T = TypeVar("T")

# Arguments are checked against a schema, which costs far more than reading them.
_MAX_CALL_BYTES = 2_000_000


@dataclass(frozen=True, slots=True)
class Visit:
    request: Request
    user: User
    limits: GatewayLimits
    hold: Hold
    until_sent: AsyncExitStack
    """Closed once the response has ended."""

    async def body(self, parser: Callable[[bytearray], T], max_bytes: int | None = None) -> T:
        limit = min(self.limits.max_body_bytes, max_bytes or self.limits.max_body_bytes)
        return await receive_json(self.request, parser, limit, self.hold, self.limits)


Handler = Callable[[Visit], Awaitable[Response]]
Routes = dict[str, dict[str, Handler]]
"""By path, then by method."""


def model_routes(relay: Relay | str) -> Routes:
    """In place of a relay there can be the reason why there is none."""

    async def stream(visit: Visit) -> Response:
        body, tokens = await visit.body(partial(parse_stream, visit.limits.max_images))
        if isinstance(relay, str):
            raise RefusedError(503, Code.MODEL_FAILED, relay)
        call = relay.stream(visit.user, body, tokens, visit.hold)
        return await visit.until_sent.enter_async_context(call)

    return {"/model/stream": {"POST": stream}}


def tool_routes(tools: ServerTools) -> Routes:
    parse_call = partial(parse, CallBody)
    extensions = ["kept", ATTACHMENTS, FEEDBACK]
    extensions += [WORDS] * any(each.has_words for each in tools.sources)

    async def listing(visit: Visit) -> Response:
        listed = {"tools": await tools.listing(visit.user)}
        return json_response(listed, headers={RESULTS_HEADER: ", ".join(extensions)})

    async def call(visit: Visit) -> Response:
        body = await visit.body(parse_call, _MAX_CALL_BYTES)
        client = Client(has_card=body.attachments, hold=visit.hold)
        running = spawn(tools.call(visit.user, body, client))
        visit.until_sent.callback(running.cancel)
        return await call_response(body, running, client, visit.limits)

    async def result(visit: Visit) -> Response:
        body = await visit.body(parse_call, _MAX_CALL_BYTES)
        found = await tools.result(visit.user, body)
        return result_response(body, found, visit.limits) if found else json_response({}, 202)

    async def words(visit: Visit) -> Response:
        body = await visit.body(parse_call, _MAX_CALL_BYTES)
        return json_response(await tools.words(visit.user, body))

    return {
        "/tools": {"GET": listing},
        "/tools/call": {"POST": call},
        "/tools/result": {"POST": result},
        "/tools/words": {"POST": words},
    }


async def who_is_logged_in(visit: Visit) -> Response:
    """The answer is in the headers, which every response has."""
    return Response(status_code=204)
