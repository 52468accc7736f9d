"""The command that writes the reference pages, or checks them."""

import click

from . import command_line, element, python_api, settings
from .source import REPOSITORY

_PAGES = {
    "settings.md": settings.page,
    "python.md": python_api.page,
    "element.md": element.page,
    "command-line.md": command_line.page,
}
_NOTICE = "<!-- Generated from the source by `make format`. Do not edit it. -->"


@click.command()
@click.option("--check", is_flag=True, help="Write nothing, and fail if a page is out of date.")
def main(check: bool) -> None:
    """Write the pages of docs/reference/."""
    stale = []
    for name, page in _PAGES.items():
        path = REPOSITORY / "docs/reference" / name
        text = "\n\n".join(filter(None, [*page(), _NOTICE])) + "\n"
        if not check:
            path.write_text(text, encoding="utf-8", newline="\n")
        elif not path.exists() or path.read_text(encoding="utf-8") != text:
            stale.append(f"docs/reference/{name}")
    if stale:
        raise click.ClickException(f"Out of date: {', '.join(stale)}. Run `make format`.")


main()
