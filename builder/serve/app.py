"""The app that `pywidget serve` runs: the built page, with the gateway at /ai."""

from contextlib import suppress
from pathlib import Path
from uuid import uuid4

from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Mount, Route, Router

from pywidget.gateway import Gateway, GatewayLimits, Provider, User, create_app
from pywidget.gateway.assets import Backend, assets_route
from pywidget.hosts.cpython.environment import Environment
from pywidget.hosts.cpython.provider import NoModelError, find_provider
from pywidget.hosts.project import load_agent, load_function, load_tools
from pywidget.tools import LOCAL_USER

from ..project import Project, Server
from ..templating import render
from .address import Address, is_loopback

_MODEL_VARIABLES = ("BASE_URL", "OPENAI_BASE_URL", "API_KEY", "MODEL")


def create_site(project: Project, dist: Path, address: Address) -> Starlette:
    environment = Environment.load(project.folder)
    assets = dist / "assets"
    gateway = backend = None
    if not _calls_its_own_model(project, environment):
        provider = None
        with suppress(NoModelError):
            provider = find_provider(environment, project.model)
        environment.export()
        gateway = _gateway(project, environment, provider, address)
        # Until there is a model, a project's script plays.
        if provider or not (project.script or "gguf" in project.model):
            backend = Backend("/ai", project.server.public)
    routes = [assets_route(assets, backend)]
    routes.append(Mount("/ai", Router(routes.copy(), redirect_slashes=False, default=gateway)))
    if project.page:
        page = (dist / "index.html").read_text(encoding="utf-8")
        if address.is_local:
            version = uuid4().hex
            page += '<script src="/.pywidget/reload.js"></script>\n'
            script = render("reload.js", version=version)
            routes.append(_constant("/.pywidget/reload.js", script, "text/javascript"))
            routes.append(_constant("/.pywidget/version", version, "text/plain"))
        routes += [_constant(path, page, "text/html") for path in ("/", "/index.html")]
    hosts = Middleware(TrustedHostMiddleware, allowed_hosts=address.names, www_redirect=False)
    lifespan = gateway.lifespan if gateway else None
    return Starlette(routes=routes, middleware=[hosts], lifespan=lifespan)


def _calls_its_own_model(project: Project, environment: Environment) -> bool:
    """A project with nothing for a server to do is shown as a static host would show it."""
    overridden = any(map(environment.text, _MODEL_VARIABLES))
    has_model = "url" in project.model or "gguf" in project.model
    return has_model and project.server == Server() and not overridden


def _gateway(
    project: Project,
    environment: Environment,
    provider: Provider | None,
    address: Address,
) -> Gateway:
    server, summary_model = project.server, project.memory.summary_model
    functions = {key: load_function(project.folder, *at) for key, at in server.functions.items()}
    return create_app(
        user=None if server.public else functions.get("user", _local_user),
        public=server.public,
        origins=server.origins,
        # Outside public mode the page sends them, so that an element's attribute can change them.
        instructions=_instructions(project) if server.public else None,
        provider=provider,
        models=[*server.models, *([summary_model] if summary_model else [])],
        tools=load_tools(project.folder, server.tools),
        mcp=server.mcp,
        on_feedback=functions.get("on_feedback"),
        on_usage=functions.get("on_usage"),
        # Short, because after a change no request is served until the old version has stopped.
        limits=environment.override(GatewayLimits(shutdown_seconds=1)),
        folder=project.folder,
        debug=address.is_local and not (server.public or server.user),
    )


def _instructions(project: Project) -> str | None:
    if not project.agent:
        return project.instructions
    return load_agent(project.folder, project.agent).instructions_with(project.instructions)


async def _local_user(request: Request) -> User | None:
    """Not a visitor who comes through a local proxy: `client` is then the forwarded address."""
    return LOCAL_USER if request.client and is_loopback(request.client.host) else None


def _constant(path: str, text: str, media_type: str) -> Route:
    async def respond(request: Request) -> Response:
        return Response(text, headers={"Cache-Control": "no-store"}, media_type=media_type)

    return Route(path, respond)
