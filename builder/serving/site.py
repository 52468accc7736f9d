"""The app that `pywidget serve` runs: the built page, with the gateway at /ai."""

import re
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Mount, Route

from pywidget.errors import ConfigError
from pywidget.gateway import Gateway, GatewayLimits, Provider, User, create_app
from pywidget.gateway.assets import assets_route
from pywidget.host.environment import Environment
from pywidget.host.provider import NoModelError, find_provider
from pywidget.project import load_function, load_tools
from pywidget.tools import LOCAL_USER

from ..clashes import name_clash
from ..config import Project, Server
from ..templating import render
from .address import Address, is_loopback

_MODEL_VARIABLES = ("BASE_URL", "OPENAI_BASE_URL", "API_KEY", "MODEL")
_WIDGET_TAG = re.compile(r"""(<patchbridge-agent(?=[\s>])(?:"[^"]*"|'[^']*'|[^"'>])*)>""", re.I)


def create_site(project: Project, dist: Path, address: Address) -> Starlette:
    environment = Environment.load(project.folder)
    routes = [assets_route(dist / "assets")]
    gateway = provider = None
    if _calls_its_own_model(project, environment):
        routes.append(Mount("/ai", routes=routes.copy()))
    else:
        with suppress(NoModelError):
            provider = find_provider(environment, project.model)
        environment.export()
        gateway = _gateway(project, environment, provider, dist, address)
        routes.append(Mount("/ai", gateway))
    if project.page:
        page = (dist / "index.html").read_text(encoding="utf-8")
        # With no model, the page stays as it was built, and plays its script if it has one.
        if provider or (gateway and not project.script):
            page = _pointed_at_gateway(page, project)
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
    return "url" in project.model and project.server == Server() and not overridden


def _gateway(
    project: Project,
    environment: Environment,
    provider: Provider | None,
    dist: Path,
    address: Address,
) -> Gateway:
    server, summary_model = project.server, project.memory.summary_model
    for file in server.modules:
        if clash := name_clash(project.folder, file):
            raise ConfigError(clash)
    user = load_function(project.folder, *server.user) if server.user else _local_user
    return create_app(
        user=None if server.public else user,
        public=server.public,
        origins=server.origins,
        # Otherwise they come from the page, where an element's attribute can change them.
        instructions=project.instructions if server.public else None,
        provider=provider,
        models=[*server.models, *([summary_model] if summary_model else [])],
        tools=load_tools(project.folder, server.tools),
        mcp=server.mcp,
        # Nothing is served between one version's last answer and the next version's start.
        limits=environment.override(GatewayLimits(shutdown_seconds=1)),
        assets=dist / "assets",
        folder=project.folder,
        debug=address.is_local and not (server.public or server.user),
    )


def _pointed_at_gateway(page: str, project: Project) -> str:
    # Of two attributes with one name the first counts, so the author's own still win.
    history = " history=local" if project.server.public else ""
    return _WIDGET_TAG.sub(rf"\1 endpoint=/ai{history}>", page)


async def _local_user(request: Request) -> User | None:
    """A proxy on this machine passes on the address of whoever is behind it."""
    return LOCAL_USER if request.client and is_loopback(request.client.host) else None


def _constant(path: str, text: str, media_type: str) -> Route:
    async def respond(request: Request) -> Response:
        return Response(text, headers={"Cache-Control": "no-store"}, media_type=media_type)

    return Route(path, respond)
