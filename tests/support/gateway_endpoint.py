"""The real gateway behind StrictEndpoint's interface, so that the same tests run against both.

A request meets the test's faults first, as it would a bad proxy, and then goes over HTTP to the
gateway, which has a database of its own and the scripted OpenAI server for its model.
"""

import json
import socket
import sqlite3
import threading
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from http.client import HTTPConnection, HTTPException
from itertools import count

from starlette.routing import Router

from pywidget import tool
from pywidget.gateway import GatewayLimits, Provider, create_app
from pywidget.gateway.bodies import Save
from pywidget.gateway.sources import Functions
from pywidget.protocol.json_codec import members

from .endpoint import StrictEndpoint
from .gateway import serving_asgi
from .http import TIMEOUT_SECONDS, Drop, Response, serving
from .model import OpenAIDialect

USER = "visitor"
_HOP_BY_HOP = ("connection", "content-length", "date", "server", "transfer-encoding")


@contextmanager
def gateway_endpoints(tmp_path_factory):
    """Gives a function that makes one. They all share two servers."""
    router, endpoints, numbers = Router(), {}, count()

    def provider(request):
        # Before a long request, the gateway asks for the model's window.
        if not request.path.endswith("/chat/completions"):
            return Response(404)
        return endpoints[request.path.split("/")[1]].play_model(request)

    with serving(provider) as model_url, serving_asgi(router) as url:

        def new_endpoint():
            name, folder = str(next(numbers)), tmp_path_factory.mktemp("gateway")
            endpoint = endpoints[name] = GatewayEndpoint(url, name, model_url, folder)
            router.mount(f"/{name}", endpoint.gateway)
            return endpoint

        yield new_endpoint


class GatewayEndpoint(StrictEndpoint):
    def __init__(self, url, name, model_url, folder):
        self._file = folder / "gateway.db"
        self.gateway = create_app(
            user=lambda request: USER if self.logged_in else None,
            provider=Provider(f"{model_url}/{name}/v1", "scripted"),
            image_urls=True,
            limits=GatewayLimits(max_listed_conversations=1000),
            database=f"sqlite:///{self._file}",
            folder=folder,
        )
        self._address, self._name = url.removeprefix("http://"), name
        self._question = None
        super().__init__()

    def add_tool(self, name, run, schema=None, **annotations):
        assert schema is None, "a server tool's schema comes from its signature"
        run.__name__, run.__doc__ = name, f"The tool {name}."
        function = tool(read_only=annotations.get("readOnlyHint", False))(run)
        self.gateway.tools.sources.append(Functions([function], prefix=""))

    def add_conversation(self, title, messages=(), model_state=None, revision=1, id=None):
        store = self.gateway.conversations
        context = {"messages": list(messages), "modelState": model_state}
        body = Save(0, None, json.dumps(context).encode())
        made = store.save(USER, store.create(USER, title).conversation_id, body).conversation_id
        # No request can choose these two.
        with closing(sqlite3.connect(self._file)) as database, database:
            change = "UPDATE pywidget_conversations SET id = ?, revision = ? WHERE id = ?"
            database.execute(change, (id or made, revision, made))
        return members(store.get(USER, id or made)[0])

    @property
    def conversations(self):
        return _Stored(self.gateway)

    @conversations.setter
    def conversations(self, value):
        assert not value, "use add_conversation"

    def route_of(self, method, path):
        """Reading and saving a record go by the names that they have in revision A."""
        if path.startswith("/records/") and "/blobs/" not in path:
            method, path = method.replace("POST", "PUT"), path.replace("records", "conversations")
        return super().route_of(method, path)

    def play_model(self, request):
        """Tests read what the widget sent, and whether the provider's connection was closed."""
        return self.model.respond(replace(self._question, hung_up=request.hung_up), OpenAIDialect())

    def _answer(self, route, request, conversation_id):
        if route == "POST /model/stream":
            self._question = request
            # A whole response in a script is one of /ai itself, such as a proxy's 413.
            if self.logged_in and isinstance(next(iter(self.model.replies), None), Response):
                return self.model.respond(request, None)
        connection = HTTPConnection(self._address, timeout=TIMEOUT_SECONDS)
        path = f"/{self._name}{request.path.removeprefix(self.path)}"
        connection.request(request.method, path, request.body or None, request.headers)
        upstream = connection.sock
        response = connection.getresponse()
        headers = {k: v for k, v in response.getheaders() if k.lower() not in _HOP_BY_HOP}
        if response.chunked:
            return Response(response.status, _relayed(request, response, upstream), headers)
        with closing(connection):
            body = response.read()
        if response.status in (400, 415):
            self.violations.append(f"{route}: {body.decode()}")
        return Response(response.status, body, headers)


def _relayed(request, response, upstream):
    def hang_up_too():
        if request.hung_up.wait(TIMEOUT_SECONDS):
            with suppress(OSError):
                upstream.shutdown(socket.SHUT_RDWR)

    threading.Thread(target=hang_up_too, daemon=True).start()
    with upstream, response:
        try:
            yield from iter(response.read1, b"")
        except HTTPException:
            raise Drop from None


class _Stored(dict):
    """What the database holds now, oldest first."""

    def __init__(self, gateway):
        self._gateway = gateway
        store = gateway.conversations
        for each in sorted(store.newest(USER, 1000), key=lambda each: each.created_at):
            conversation, context = store.get(USER, each.conversation_id)
            entry = {"conversation": members(conversation), "context": json.loads(context)}
            self[each.conversation_id] = entry

    def clear(self):
        self._gateway.delete_conversations(USER)
