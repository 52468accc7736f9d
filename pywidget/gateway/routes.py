"""What each route of the wire does, for a user who has already been let in."""

from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from dataclasses import dataclass
from typing import TypeVar

from starlette.requests import Request
from starlette.responses import Response

from ..errors import Code
from ..shapes import dumps
from ..tools import User
from .bodies import CallBody, CreateBody, SaveBody, StreamBody, read_body
from .conversations import Conversations
from .database import Database
from .limits import GatewayLimits
from .refusal import RefusedError, json_response
from .relay import Relay
from .tools import ServerTools

T = TypeVar("T")

# Arguments are checked against a schema, which costs far more than reading them.
_MAX_CALL_BYTES = 2_000_000


@dataclass(frozen=True, slots=True)
class Visit:
    request: Request
    user: User
    limits: GatewayLimits
    until_sent: AsyncExitStack
    """Closed once the response has ended."""

    async def body(self, kind: type[T], max_bytes: int | None = None) -> T:
        limit = self.limits.max_body_bytes
        return await read_body(self.request, kind, min(limit, max_bytes or limit))


Handler = Callable[[Visit], Awaitable[Response]]
Routes = dict[str, dict[str, Handler]]
"""By path, then by method."""


def model_routes(relay: Relay | str) -> Routes:
    """In place of a relay there can be the reason why there is none."""

    async def stream(visit: Visit) -> Response:
        body = await visit.body(StreamBody)
        if isinstance(relay, str):
            raise RefusedError(503, Code.MODEL_FAILED, relay)
        return await visit.until_sent.enter_async_context(relay.stream(visit.user, body))

    return {"/model/stream": {"POST": stream}}


def tool_routes(tools: ServerTools) -> Routes:
    async def listing(visit: Visit) -> Response:
        return json_response({"tools": await tools.listing(visit.user)})

    async def call(visit: Visit) -> Response:
        body = await visit.body(CallBody, _MAX_CALL_BYTES)
        return json_response(await tools.call(visit.user, body))

    return {"/tools": {"GET": listing}, "/tools/call": {"POST": call}}


def conversation_routes(store: Conversations, database: Database) -> Routes:
    run = database.run

    def named(visit: Visit) -> tuple[str, str]:
        return visit.user.id, visit.request.path_params["id"]

    async def listing(visit: Visit) -> Response:
        limit = visit.limits.max_listed_conversations
        return json_response({"conversations": await run(store.newest, visit.user.id, limit)})

    async def create(visit: Visit) -> Response:
        body = await visit.body(CreateBody)
        return json_response({"conversation": await run(store.create, visit.user.id, body.title)})

    async def get(visit: Visit) -> Response:
        conversation, context = await run(store.get, *named(visit))
        text = f'{{"conversation":{dumps(conversation)},"context":{context}}}'
        return Response(text, media_type="application/json")

    async def save(visit: Visit) -> Response:
        body = await visit.body(SaveBody)
        return json_response({"conversation": await run(store.save, *named(visit), body)})

    async def delete(visit: Visit) -> Response:
        await run(store.delete, *named(visit))
        return Response(status_code=204)

    return {
        "/conversations": {"GET": listing, "POST": create},
        "/conversations/{id:path}": {"GET": get, "PUT": save, "DELETE": delete},
    }


async def no_conversations(visit: Visit) -> Response:
    message = 'This server keeps no conversations. Give the element history="local".'
    raise RefusedError(404, Code.CONVERSATION_FAILED, message)
