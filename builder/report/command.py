"""`pywidget report`."""

# ruff: noqa: PLC0415 (for a quick start of the other commands)

from pathlib import Path

import click


@click.command()
@click.argument(
    "project", default=".", type=click.Path(exists=True, file_okay=False, path_type=Path)
)
@click.option(
    "--database",
    metavar="URL|FILE",
    help="By default GATEWAY_DATABASE_URL, or else .pywidget/gateway.db in PROJECT.",
)
@click.option(
    "--days",
    default=30,
    show_default=True,
    type=click.IntRange(1, 3660),
    help="How many days to cover, with today as the last. Days are in UTC.",
)
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder to write. By default .pywidget/report in PROJECT, which is never published.",
)
def report(project: Path, database: str | None, days: int, out: Path | None) -> None:
    """Show a gateway's usage and the badly rated questions, as a page and as CSV.

    PROJECT is the gateway's folder. Its database is only read, and it can go on running.
    """
    from pywidget.errors import ConfigError
    from pywidget.gateway.database import state_folder

    from .files import BAD_RATINGS_FILE, PAGE_FILE, USAGE_FILE, write_files
    from .reading import find_database, read_report

    try:
        found = read_report(find_database(project, database), days)
    except ConfigError as error:
        raise click.ClickException(str(error)) from error
    write_files(found, out := out or state_folder(project) / "report")
    if found.is_empty:
        click.echo(f"The database has no usage and no ratings from {found.first_day} on.")
    click.echo(f"Wrote {PAGE_FILE}, {USAGE_FILE} and {BAD_RATINGS_FILE} in {out}.")
    click.echo(f"Open {(out / PAGE_FILE).resolve().as_uri()}")
