"""A gateway from the host's arguments and the environment's variables."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..errors import ConfigError
from ..hosts.cpython.environment import Environment
from ..hosts.cpython.provider import NoModelError, gateway_provider, is_http_url
from ..hosts.cpython.servers import NAME_PATTERN, McpServer
from ..models import APIS, Provider
from ..ports import Model
from .app import Gateway
from .audit import logger
from .call_records import CallRecords
from .database import URL_VARIABLE, Database, default_url
from .feedback import OnFeedback
from .hooks import Hook
from .limits import GatewayLimits
from .origins import Origins
from .policy import Instructions, Policy
from .quota import Quota
from .relay import Relay
from .sealing import Sealer
from .sources import Functions, Mcp, Source
from .tools import Allow, ServerTools
from .usage import OnUsage
from .users import FindUser


def create_app(
    *,
    user: FindUser | None = None,
    public: bool = False,
    origins: Iterable[str] = (),
    instructions: Instructions | None = None,
    provider: Provider | None = None,
    script: Model | None = None,
    models: Iterable[str] = (),
    image_urls: bool = False,
    tools: Iterable[Callable[..., Any]] = (),
    mcp: Mapping[str, McpServer] | None = None,
    allow: Allow | None = None,
    on_feedback: OnFeedback | None = None,
    on_usage: OnUsage | None = None,
    database: str | None = None,
    limits: GatewayLimits | None = None,
    assets: str | Path | None = None,
    folder: str | Path = ".",
    debug: bool = False,
) -> Gateway:
    """An /ai endpoint to mount in a site.

    Args:
        user: The host's function from a request to its user. Required unless `public`.
        public: Serve only the model, to anyone on a page of `origins`, under `instructions`.
        origins: Other origins whose pages may call it.
        instructions: The system prompt, or a function from the user to it. With one here, no
            client can set its own.
        provider: The model. By default that of the variables, or of [model] in pywidget.toml.
        script: A `ScriptedModel`, which answers for as long as no model is set.
        models: Other names that a request may ask the provider for. SUMMARY_MODEL and the
            `choices` of [model] are allowed too.
        image_urls: Pass on images that are URLs, which the model's server then fetches.
        tools: `@tool` functions, offered as `local.NAME`.
        mcp: MCP servers by name, whose tools are offered as `mcp.NAME.TOOL`.
        allow: A further check of whether a user may see and call a tool.
        on_feedback: Gets the user and each `Feedback`, once that is stored. It may be async.
        on_usage: Gets the user and a `ModelUsage` when a model call ends. It may be async.
        database: A URL. By default GATEWAY_DATABASE_URL, or else SQLite in `folder`.
        limits: By default, `GatewayLimits()` as the variables change it.
        assets: A build's assets folder, to serve under /assets.
        folder: Where .env and pywidget.toml are.
        debug: Show visitors the provider's own words about a failure.
    """
    origins, models = _as_list("origins", origins), _as_list("models", models)
    tools = list(tools)
    instructions = instructions.strip() if isinstance(instructions, str) else instructions
    if public == bool(user):
        raise ConfigError(
            "Pass either `user`, a function from a request to its user, "
            "or `public=True` for a site with no logins."
        )
    if public and (tools or mcp):
        raise ConfigError("Public mode serves only the model; server tools need logins.")
    if public and not (origins and instructions):
        raise ConfigError("Public mode needs `origins` and `instructions`.")
    environment = Environment.load(Path(folder))
    model = _model(provider, environment, Path(folder))
    if not isinstance(model, str):
        script = None
    elif script:
        logger.warning("A script is answering. %s", model)
        model = Provider("", "script")
    output_tokens = None if isinstance(model, str) else model.settings.max_output_tokens
    limits = limits or environment.override(GatewayLimits())
    limits = limits.for_mode(public=public, output_tokens=output_tokens)
    allowed_origins = Origins(origins, public=public)
    sources: list[Source] = [Functions(tools)]
    for name, server in (mcp or {}).items():
        if not re.fullmatch(NAME_PATTERN, name):
            raise ConfigError(f"The MCP server's name {name!r} must match {NAME_PATTERN}.")
        sources.append(Mcp(name, server.expanded(environment)))
    feedback_hook = Hook("on_feedback", on_feedback, limits)
    usage_hook = Hook("on_usage", on_usage, limits)
    url = database or environment.text(URL_VARIABLE) or default_url(Path(folder))
    store = Database(url, limits.max_database_seconds)
    relay: Relay | str
    if isinstance(model, str):
        # The rest of the host's site, and its management commands, still have to start.
        logger.warning("%s", relay := model)
    else:
        allowed = model.model, environment.text("SUMMARY_MODEL"), *model.choices, *models
        names = frozenset(filter(None, allowed))
        most = min(limits.max_output_tokens, output_tokens or limits.max_output_tokens)
        temperature = model.settings.temperature
        policy = Policy(names, instructions, most, temperature, image_urls, Sealer(store.sign))
        relay = Relay(model, policy, Quota(store, limits), limits, usage_hook, debug, script)
    server_tools = ServerTools(sources, allow, CallRecords(store, limits), limits)
    bundles = Path(assets) if assets else None
    return Gateway(
        user, relay, server_tools, store, allowed_origins, limits, bundles, feedback_hook
    )


def _model(given: Provider | None, environment: Environment, folder: Path) -> Provider | str:
    """The provider, or the reason why there is none."""
    try:
        provider = given or gateway_provider(environment, folder)
    except NoModelError as error:
        return str(error)
    if provider.api not in (*APIS, None):
        raise ConfigError(f"The provider's api is {provider.api!r}; use {' or '.join(APIS)}.")
    if not is_http_url(provider.url.strip()):
        raise ConfigError("The provider's url must start with https:// or http://.")
    return replace(provider, in_browser=False)


def _as_list(name: str, values: Iterable[str]) -> list[str]:
    if isinstance(values, str):
        raise ConfigError(f"`{name}` must be a list of strings, not one string.")
    return list(values)
