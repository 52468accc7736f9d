"""The MkDocs plugin `pywidget`, which runs `pywidget embed` after each build."""

from pathlib import Path
from typing import Any

from mkdocs.config import config_options
from mkdocs.config.base import Config
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import PluginError
from mkdocs.livereload import LiveReloadServer
from mkdocs.plugins import BasePlugin, event_priority, get_plugin_logger

from pywidget.hosts.cpython.settings import SETTINGS_FILE

from ..errors import BuildError
from .embedding import embed_in

_log = get_plugin_logger("pywidget")


class EmbedConfig(Config):  # type: ignore[no-untyped-call]
    project = config_options.Type(str, default=".")
    endpoint = config_options.Optional(config_options.Type(str))


class EmbedPlugin(BasePlugin[EmbedConfig]):  # type: ignore[no-untyped-call]
    # Last, since other plugins also write pages at this point.
    @event_priority(-200)
    def on_post_build(self, *, config: MkDocsConfig) -> None:
        try:
            report = embed_in(Path(config.site_dir), self._project(config), self.config.endpoint)
        except (BuildError, OSError) as error:
            raise PluginError(f"pywidget: {error}") from error
        for line in report:
            _log.info(line)

    def on_serve(self, server: LiveReloadServer, /, *, config: MkDocsConfig, builder: Any) -> None:
        if (settings := self._project(config) / SETTINGS_FILE).is_file():
            server.watch(str(settings))

    def _project(self, config: MkDocsConfig) -> Path:
        return Path(config.config_file_path or ".").parent / self.config.project
