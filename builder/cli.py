"""The `pywidget` command."""

import shlex
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click

from .build import build as build_project
from .config import CONFIG_FILE
from .errors import BuildError
from .preview import preview_server
from .report import report

project_argument = click.argument(
    "project", default=".", type=click.Path(exists=True, file_okay=False, path_type=Path)
)


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (BuildError, OSError) as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="pywidget")
def main() -> None:
    """Build an AI agent, written in Python, into static files for any web page."""


@main.command()
@project_argument
@click.option(
    "--out",
    default="dist",
    show_default=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder to write. Files that pywidget did not write there are left alone.",
)
def build(project: Path, out: Path) -> None:
    """Build PROJECT, a folder with a pywidget.toml, into static files.

    PROJECT is the current folder unless given. Without a pywidget.toml the bundles are plain,
    with no tools.
    """
    built = build_project(project, out)
    report(built)
    if not (project / CONFIG_FILE).exists():
        click.echo(f"\nThere is no {CONFIG_FILE} in {built.project.folder}, so there are no tools.")
    if built.project.page:
        command = f"python -m http.server --bind 127.0.0.1 --directory {shlex.quote(str(out))}"
        click.echo(f"\nWrote {out}. Preview it with: {command}")
    else:
        click.echo(f"\nWrote {out}. Serve it, and load assets/patchbridge-agent.js in your page.")


@main.command()
@project_argument
@click.option("--port", default=8000, show_default=True, type=click.IntRange(0, 65535))
def serve(project: Path, port: int) -> None:
    """Build PROJECT and serve it on this machine, until Ctrl-C."""
    with TemporaryDirectory() as out, preview_server(Path(out), port) as server:
        build_project(project, Path(out))
        click.echo(f"Serving http://127.0.0.1:{server.server_port}/ (Ctrl-C stops)")
        with suppress(KeyboardInterrupt):
            server.serve_forever()
