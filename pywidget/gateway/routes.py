"""What each route of the wire does, for a user who has already been let in."""

from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from starlette.requests import Request
from starlette.responses import Response

from ..errors import Code
from ..protocol.json_codec import dumps
from ..protocol.wire import ATTACHMENTS, RESULTS_HEADER
from ..tasks import spawn
from ..tools import User
from .bodies import CallBody, CreateBody, parse, parse_save, parse_stream
from .budget import Hold
from .conversations import Conversations
from .database import Database
from .limits import GatewayLimits
from .refusal import RefusedError, json_response
from .relay import Relay
from .tool_responses import call_response, result_response
from .tools import Client, ServerTools
from .transfer import PacedResponse, receive_body

T = TypeVar("T")

# Arguments are checked against a schema, which costs far more than reading them.
_MAX_CALL_BYTES = 2_000_000
_MAX_CREATE_BYTES = 100_000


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
        return await receive_body(self.request, parser, limit, self.hold, self.limits)


Handler = Callable[[Visit], Awaitable[Response]]
Routes = dict[str, dict[str, Handler]]
"""By path, then by method."""


def model_routes(relay: Relay | str) -> Routes:
    """In place of a relay there can be the reason why there is none."""

    async def stream(visit: Visit) -> Response:
        body, tokens = await visit.body(partial(parse_stream, visit.limits.max_images))
        if isinstance(relay, str):
            raise RefusedError(503, Code.MODEL_FAILED, relay)
        return await visit.until_sent.enter_async_context(relay.stream(visit.user, body, tokens))

    return {"/model/stream": {"POST": stream}}


def tool_routes(tools: ServerTools) -> Routes:
    parse_call = partial(parse, CallBody)

    async def listing(visit: Visit) -> Response:
        listed = {"tools": await tools.listing(visit.user)}
        return json_response(listed, headers={RESULTS_HEADER: f"kept, {ATTACHMENTS}"})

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

    return {
        "/tools": {"GET": listing},
        "/tools/call": {"POST": call},
        "/tools/result": {"POST": result},
    }


def conversation_routes(store: Conversations, database: Database) -> Routes:
    run = database.run

    def named(visit: Visit) -> tuple[str, str]:
        return visit.user.id, visit.request.path_params["id"]

    async def listing(visit: Visit) -> Response:
        limit = visit.limits.max_listed_conversations
        return json_response({"conversations": await run(store.newest, visit.user.id, limit)})

    async def create(visit: Visit) -> Response:
        body = await visit.body(partial(parse, CreateBody), _MAX_CREATE_BYTES)
        return json_response({"conversation": await run(store.create, visit.user.id, body.title)})

    async def get(visit: Visit) -> Response:
        # PostgreSQL sends it as hexadecimal digits.
        visit.hold(2 * await run(store.size, *named(visit)))
        conversation, context = await run(store.get, *named(visit))
        visit.hold(len(context))
        start = f'{{"conversation":{dumps(conversation)},"context":'.encode()
        return PacedResponse((start, context, b"}"), visit.limits)

    async def save(visit: Visit) -> Response:
        body = await visit.body(parse_save)
        return json_response({"conversation": await run(store.save, *named(visit), body)})

    async def delete(visit: Visit) -> Response:
        await run(store.delete, *named(visit))
        return Response(status_code=204)

    return {
        "/conversations": {"GET": listing, "POST": create},
        "/conversations/{id:path}": {"GET": get, "PUT": save, "DELETE": delete},
    }


async def only_headers(visit: Visit) -> Response:
    return Response(status_code=204)


async def no_conversations(visit: Visit) -> Response:
    message = 'This server keeps no conversations. Give the element history="local".'
    raise RefusedError(404, Code.CONVERSATION_FAILED, message)
