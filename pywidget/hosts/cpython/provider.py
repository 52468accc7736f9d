"""Which model the variables name, and which key may be sent to it."""

from collections.abc import Mapping
from dataclasses import fields, replace
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from ...errors import ConfigError
from ...models import APIS, ModelSettings, Provider
from ...protocol.json_codec import loads
from .environment import ENV_FILE, Environment
from .settings import MODEL_NAMING_KEYS, SETTINGS_FILE, ModelTable, read_table, read_toml, stripped

_OPENAI_ORIGIN = "https://api.openai.com"


class NoModelError(ConfigError):
    """No model has been named at all, as opposed to one that was named wrongly."""


def find_provider(environment: Environment, project: Mapping[str, Any] | None = None) -> Provider:
    """`project` is the [model] table of pywidget.toml, which the variables override."""
    project = project or {}
    source = next(filter(environment.text, ("BASE_URL", "OPENAI_BASE_URL")), None)
    url = environment.text(source) if source else project.get("url") or _implied_url(environment)
    if not url:
        raise NoModelError(
            f"No model is set. Put its address and name in {ENV_FILE} or in the shell, such as:\n"
            "  BASE_URL=http://localhost:11434/v1\n"
            "  MODEL=qwen3\n"
            "Add API_KEY if the server needs one."
        )
    if not is_http_url(url):
        # Not quoted: it may hold a credential, or be a key on the wrong line.
        if source:
            raise ConfigError(f"{source} must be a URL that starts with https:// or http://.")
        raise NoModelError(
            "`model.url` in pywidget.toml is only a path; set BASE_URL to the whole URL."
        )
    model = _model_name(environment) or project.get("name")
    if not model:
        # A key that the shell exports for other programs is no attempt to name a model.
        kind = ConfigError if source or "url" in project else NoModelError
        raise kind(f"MODEL is not set; put the model's name in {ENV_FILE} or in the shell.")
    # `model.api` is about `model.url`, so it does not apply to a URL from a variable.
    api = environment.text("MODEL_API") or (None if source else project.get("api"))
    if api and api.lower() not in APIS:
        raise ConfigError(f"MODEL_API is {api!r}; use {' or '.join(APIS)}.")
    key = environment.text("API_KEY") or _openai_key(environment, url, source)
    if key and not (key.isascii() and key.isprintable()):
        raise ConfigError("The API key has a line break or a character outside ASCII in it.")
    settings = _overridden(settings_in(project), environment)
    api, choices = api and api.lower(), tuple(project.get("choices", ()))
    return Provider(url, model, key, api, settings, in_browser=False, choices=choices)


def gateway_provider(environment: Environment, folder: Path) -> Provider:
    """For a site that mounts the gateway. It reads only [model], and may never run the build."""
    try:
        read_table(ModelTable, table := read_toml(folder).get("model", {}), "model")
    except ConfigError as error:
        raise ConfigError(f"{SETTINGS_FILE}: {error}") from error
    # The file's model may be meant for the widget alone, so one that the variables name wins.
    if _implied_url(environment) and _model_name(environment):
        table = {key: value for key, value in table.items() if key not in MODEL_NAMING_KEYS}
    return find_provider(environment, stripped(table))


def settings_in(table: Mapping[str, Any]) -> ModelSettings:
    """The keys of a [model] table that apply to any model."""
    return ModelSettings(**{each.name: table.get(each.name) for each in fields(ModelSettings)})


def is_http_url(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False


def _overridden(settings: ModelSettings, environment: Environment) -> ModelSettings:
    def parsed(name: str, example: str) -> Any:
        try:
            return loads(text) if (text := environment.text(name)) else None
        except ValueError as error:
            raise ConfigError(f"{name} cannot be read; write it like {example}.") from error

    values = {
        "temperature": parsed("TEMPERATURE", "0.7"),
        "max_output_tokens": environment.count("MAX_OUTPUT_TOKENS"),
        "reasoning_effort": environment.text("REASONING_EFFORT"),
        "context_tokens": environment.count("CONTEXT_TOKENS"),
        "extra": parsed("MODEL_EXTRA", '{"top_k": 20}'),
    }
    return replace(settings, **{name: each for name, each in values.items() if each is not None})


def _model_name(environment: Environment) -> str | None:
    return environment.text("MODEL") or environment.text("OPENAI_MODEL")


def _implied_url(environment: Environment) -> str | None:
    alone = environment.text("OPENAI_API_KEY") and not environment.text("API_KEY")
    return f"{_OPENAI_ORIGIN}/v1" if alone else None


def _openai_key(environment: Environment, url: str, source: str | None) -> str | None:
    """Many shells export this key for other programs, so it goes only to OpenAI or to the
    address that was written down with it."""
    if f"{url}/".startswith(f"{_OPENAI_ORIGIN}/"):
        return environment.text("OPENAI_API_KEY")
    if source in environment.shell:
        return environment.shell.get("OPENAI_API_KEY") if source == "OPENAI_BASE_URL" else None
    return environment.file.get("OPENAI_API_KEY") if source else None
