"""`pywidget embed`."""

from pathlib import Path

import click

from ..windows import quoted

_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


@click.command()
@click.argument("site", type=_FOLDER)
@click.option(
    "--project",
    default=".",
    show_default=True,
    type=_FOLDER,
    help="The folder with pywidget.toml, which is not needed.",
)
@click.option("--endpoint", metavar="URL", help="An /ai server, such as a gateway, that answers.")
def embed(site: Path, project: Path, endpoint: str | None) -> None:
    """Index SITE, a folder of built HTML, and add the assistant to each of its pages.

    Run it again whenever the site has been built. Until a model is set, questions get search
    results.
    """
    from .embedding import embed_in  # noqa: PLC0415 (for a quick start of the other commands)

    click.echo("\n".join(embed_in(site, project, endpoint)))
    command = f"python -m http.server --bind 127.0.0.1 --directory {quoted(site)}"
    click.echo(f"Preview it with: {command}")
