"""Writes the demo: three examples, each with its own build, and a page with a tab for each."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from builder.archives import Files, read_folder
from builder.errors import BuildError
from builder.project.output_folder import write_output
from builder.site.build import build

EXAMPLES = Path(__file__).parents[1] / "examples"
_TOUR = EXAMPLES / "demo/tour"


def write_demo(out: Path, console: Path, spreadsheet: Path) -> None:
    """The last two are builds of `demo` and of `ask_your_spreadsheet`."""
    files = _served(console) | _served(spreadsheet, "files/") | _documentation_site()
    files["console.html"] = files.pop("index.html")
    files["index.html"] = (_TOUR / "index.html").read_bytes()
    write_output(out, files)


def _documentation_site() -> Files:
    with TemporaryDirectory() as scratch:
        project = shutil.copytree(_TOUR, Path(scratch, "project"))
        built_in_place = shutil.ignore_patterns("assistant")
        site = shutil.copytree(EXAMPLES / "docs_site/site", project / "site", ignore=built_in_place)
        build(project, site / "assistant")
        return _served(site, "site/")


def _served(folder: Path, prefix: str = "") -> Files:
    """Without the hidden record of a build, since the demo as a whole gets one."""
    return {prefix + name: file for name, file in read_folder(folder, "**/[!.]*").items()}


@click.command()
@click.argument("out", type=click.Path(file_okay=False, path_type=Path))
def main(out: Path) -> None:
    with TemporaryDirectory() as scratch:
        try:
            build(EXAMPLES / "demo", console := Path(scratch, "console"))
            build(EXAMPLES / "ask_your_spreadsheet", spreadsheet := Path(scratch, "spreadsheet"))
            write_demo(out, console, spreadsheet)
        except BuildError as error:
            raise click.ClickException(str(error)) from error
    click.echo(f"Wrote the demo to {out}.")


if __name__ == "__main__":
    main()
