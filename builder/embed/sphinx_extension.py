"""The Sphinx extension, which runs `pywidget embed` after each build of a website."""

from pathlib import Path

from sphinx.application import Sphinx
from sphinx.errors import ExtensionError
from sphinx.util.logging import getLogger
from sphinx.util.typing import ExtensionMetadata

from ..errors import BuildError
from .embedding import embed_in

# Other builders write HTML too, for e-books and help viewers.
_WEBSITES = ("html", "dirhtml", "singlehtml")


def setup(app: Sphinx) -> ExtensionMetadata:
    app.add_config_value("pywidget_project", ".", "", str)
    app.add_config_value("pywidget_endpoint", "", "", str)
    # Last, since other extensions also write pages at this point.
    app.connect("build-finished", _embed, priority=1000)
    return {"parallel_read_safe": True, "parallel_write_safe": True}


def _embed(app: Sphinx, failure: Exception | None) -> None:
    if failure or app.builder.name not in _WEBSITES:
        return
    project = Path(app.confdir, app.config.pywidget_project)
    try:
        report = embed_in(Path(app.outdir), project, app.config.pywidget_endpoint or None)
    except (BuildError, OSError) as error:
        raise ExtensionError(str(error), modname="pywidget") from None
    for line in report:
        getLogger(__name__).info(line)
