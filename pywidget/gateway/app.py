"""The app that a host mounts."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from starlette.applications import Starlette
from starlette.routing import Mount, Route, Router
from starlette.types import Receive, Scope, Send

from ..hosts.cpython.threads import in_thread
from ..protocol.feedback import Feedback
from ..protocol.wire import USER_ROUTE
from .assets import Backend, assets_route
from .blobs import Blobs
from .budget import BodyBudget
from .conversation_routes import blob_routes, conversation_routes, no_conversations
from .conversations import Conversations
from .database import Database
from .feedback import feedback_routes
from .guarded_route import GuardedRoute
from .hooks import Hook
from .limits import GatewayLimits
from .origins import Origins
from .rate import RequestRate
from .relay import Relay
from .routes import model_routes, tool_routes, who_is_logged_in
from .tools import ServerTools
from .users import FindUser, Logins, Visitors


class Gateway:
    """An ASGI app. `create_app` makes one."""

    def __init__(
        self,
        find_user: FindUser | None,
        relay: Relay | str,
        tools: ServerTools,
        database: Database,
        origins: Origins,
        limits: GatewayLimits,
        assets: Path | None,
        on_feedback: Hook[Feedback],
    ) -> None:
        """Without `find_user` it is public."""
        self.tools = tools
        self.conversations = Conversations(database, limits)
        self._relay = relay
        self._on_feedback = on_feedback
        self._database = database
        # Blobs come first, because a record's path would match theirs too.
        stored = blob_routes(Blobs(database, self.conversations, limits), database)
        stored |= conversation_routes(self.conversations, database)
        if not find_user:
            stored = {path: dict.fromkeys(each, no_conversations) for path, each in stored.items()}
        table = model_routes(relay) | tool_routes(tools) | stored
        table |= feedback_routes(database, on_feedback)
        table[USER_ROUTE] = {"GET": who_is_logged_in}
        table["/{unknown:path}"] = {}
        users = Logins(find_user, database) if find_user else Visitors(database)
        rate, budget = RequestRate(limits.max_requests_per_minute), BodyBudget(limits)
        guarded = [
            Route(path, GuardedRoute(users, rate, budget, limits, table[path])) for path in table
        ]
        api = origins.guard(Router(guarded))
        backend = Backend("..", public=not find_user)
        routes = [*([assets_route(assets, backend)] if assets else []), Mount("", api)]
        self._app = Starlette(routes=routes, lifespan=self.lifespan)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self._app(scope, receive, send)

    def delete_conversations(self, user_id: str) -> int:
        """Deletes all of a user's conversations, with their files, the user's ratings and the
        tools' results that are kept, and says how many conversations there were. It blocks."""
        return self.conversations.delete_all(user_id)

    @asynccontextmanager
    async def lifespan(self, app: object = None) -> AsyncIterator[None]:
        """Lets writing tools and hooks finish, ends MCP servers and closes connections. A mounted
        app is not told of the host's shutdown, so the host passes this on as its own lifespan, or
        enters it there."""
        try:
            yield
        finally:
            relays = [self._relay.aclose()] if isinstance(self._relay, Relay) else []
            # Together, because each can wait for `shutdown_seconds`.
            await asyncio.gather(self.tools.aclose(), self._on_feedback.aclose(), *relays)
            await in_thread(self._database.close)
