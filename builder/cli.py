"""The `pywidget` command. For a quick start, each subcommand imports only what it needs."""

# ruff: noqa: PLC0415

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from .embed.command import embed
from .errors import BuildError
from .report.command import report as report_command
from .starters import STARTERS
from .windows import quoted

if TYPE_CHECKING:
    from pywidget.hosts import terminal

project_argument = click.argument(
    "project", default=".", type=click.Path(exists=True, file_okay=False, path_type=Path)
)


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # As in `| head`. Click ends quietly on it.
        except (BuildError, OSError) as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="pywidget")
def main() -> None:
    """Build an AI agent, written in Python, into static files for any web page."""


main.add_command(embed)
main.add_command(report_command)


@main.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option(
    "--template",
    type=click.Choice(list(STARTERS)),
    help="A project to start from: a documentation site, questions about files, an admin app.",
)
@click.option(
    "--gateway",
    "sites",
    multiple=True,
    metavar="URL",
    help="Write a public gateway for the site at URL, with a Dockerfile, and no project.",
)
def init(folder: Path, template: str | None, sites: tuple[str, ...]) -> None:
    """Write a project into DIR. No file is replaced.

    Without a template, it has one tool, one test and a script that plays the model.
    """
    from .project.starter import write_example, write_gateway, write_starter

    if template and sites:
        raise click.UsageError("Give --template or --gateway, not both.")
    name = quoted(folder)
    if template:
        write_example(folder, starter := STARTERS[template])
        click.echo(f"Wrote a project in {folder}. Try it with:\n")
        click.echo("\n".join(f"  {line}" for line in (f"cd {name}", *starter.commands)))
        return
    if sites:
        write_gateway(folder, sites)
        click.echo(f"Wrote a gateway in {folder}. Build it with: docker build -t gateway {name}")
        return
    write_starter(folder)
    click.echo(f"Wrote a project in {folder}. Try it with: pywidget serve {name}")
    click.echo(f"Its test needs pytest: python -m pytest {name}")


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
    from pywidget.hosts.cpython.settings import SETTINGS_FILE

    from .project import load_project

    # A mistake in the settings is named before the rest of the builder is imported.
    loaded = load_project(project, out)

    from .site.build import build_loaded
    from .site.report import report

    built = build_loaded(loaded, out)
    report(built)
    if not (project / SETTINGS_FILE).exists():
        click.echo(
            f"\nThere is no {SETTINGS_FILE} in {built.project.folder}, so there are no tools."
        )
    if built.project.page:
        command = f"python -m http.server --bind 127.0.0.1 --directory {quoted(out)}"
        click.echo(f"\nWrote {out}. Preview it with: {command}")
    else:
        click.echo(f"\nWrote {out}. Serve it, and load assets/patchbridge-agent.js in your page.")


@main.command()
@project_argument
@click.option(
    "--port",
    default=8000,
    show_default=True,
    type=click.IntRange(0, 65535),
    help="The port to listen on. 0 takes any that is free.",
)
@click.option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    help="The address to listen on. Any but loopback needs `user` or `public` under [server].",
)
@click.option(
    "--allow-host",
    multiple=True,
    metavar="NAME",
    help="A name under which visitors reach the server. Other names are refused.",
)
def serve(project: Path, port: int, host: str, allow_host: tuple[str, ...]) -> None:
    """Build PROJECT, and serve its page and /ai until Ctrl-C. A change rebuilds it.

    Set BASE_URL, MODEL and, if the model's server needs one, API_KEY, in the shell or in a .env
    file in PROJECT. The key stays on this side.
    """
    from .serve import Address
    from .serve import serve as serve_project

    serve_project(project, Address(host, port, allow_host))


@main.command()
@click.argument("prompt", nargs=-1)
@click.option("-y", "--yes", is_flag=True, help="Run every tool without asking.")
@click.option("--no-chrome", is_flag=True, help="Leave out the browser tools.")
@click.option(
    "-f",
    "--file",
    "files",
    multiple=True,
    type=click.Path(path_type=Path, readable=False),
    help="Attach a file to the first question. Can be given up to ten times.",
)
def chat(prompt: tuple[str, ...], yes: bool, no_chrome: bool, files: tuple[Path, ...]) -> None:
    """Ask the agent, which can read this folder's files and use Chrome.

    The question is PROMPT, followed by whatever is piped in. With neither, it starts a
    conversation. Set BASE_URL, MODEL and, if the server needs one, API_KEY, in the shell or in
    a .env file here.

    \b
    Exit codes: 0 answered, 1 failed, 2 bad settings, 3 reached a limit,
    4 a tool needed approval and there was no terminal, 130 stopped.
    """
    from .dataclass_cache import reusing_dataclass_methods

    with reusing_dataclass_methods():
        from pywidget.hosts import terminal

    def chrome_command(say: Callable[[str], None]) -> list[str]:
        from .toolchain.chrome import server_command

        return server_command(say)

    chrome = None if no_chrome else chrome_command
    options = _terminal_options(
        Path.cwd(), prompt=" ".join(prompt), approve_all=yes, chrome_command=chrome, files=files
    )
    sys.exit(terminal.chat(options))


@main.command()
@project_argument
@click.option(
    "--origin",
    metavar="URL",
    help="The site whose pages will call the model, such as https://shop.example.com.",
)
def doctor(project: Path, origin: str | None) -> None:
    """Make a few small calls to PROJECT's model, and say what works.

    The model is the one in [model] of pywidget.toml, or in BASE_URL, MODEL and API_KEY. None of
    the project's tools is run.

    \b
    Exit codes: 0 all is well, 1 a check failed, 2 bad settings.
    """
    from pywidget.hosts.terminal import doctor

    sys.exit(doctor.examine(_terminal_options(project), origin))


@main.command("eval")
@click.argument("cases", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option(
    "--project",
    default=".",
    show_default=True,
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="The folder with pywidget.toml.",
)
@click.option("--script", is_flag=True, help="Play the project's script in place of its model.")
@click.option(
    "--repeat", default=1, show_default=True, type=click.IntRange(1), help="Runs of each case."
)
@click.option(
    "--concurrency", default=4, show_default=True, type=click.IntRange(1), help="Runs at a time."
)
@click.option(
    "--threshold",
    default=1.0,
    show_default=True,
    type=click.FloatRange(0, 1),
    help="The share of runs that must pass.",
)
@click.option(
    "--json",
    "json_file",
    type=click.Path(dir_okay=False, path_type=Path),
    help="A file to write each run to, with its calls, answers, faults and usage.",
)
def evaluate(cases: Path, project: Path, script: bool, **given: Any) -> None:
    """Run the conversations in CASES, a YAML or JSON file, and check what the agent does.

    Writes are declined unless a case allows them or has a stub for them.

    \b
    Exit codes: 0 enough runs passed, 1 too few did, 2 bad settings or cases.
    """
    from pywidget.errors import ConfigError
    from pywidget.hosts.terminal import Exit, evaluation

    from .eval_file import load_cases

    options = _terminal_options(project, with_file_tools=False)
    try:
        if script and not options.script:
            raise ConfigError("--script needs `script` in pywidget.toml.")
        if given["json_file"] and given["json_file"].resolve() == cases.resolve():
            raise ConfigError("--json names the file of the cases, which would be overwritten.")
        wanted = evaluation.EvalOptions(cases=load_cases(cases), plays_script=script, **given)
    except ConfigError as error:
        click.ClickException(str(error)).show()
        sys.exit(Exit.BAD_SETTINGS)
    sys.exit(evaluation.evaluate(options, wanted))


def _terminal_options(folder: Path, **given: Any) -> "terminal.Options":
    from pywidget.hosts import terminal
    from pywidget.hosts.cpython.settings import SETTINGS_FILE
    from pywidget.memory import MemorySettings

    # The usual case for `chat`, which then starts without importing the settings' classes.
    if not (folder / SETTINGS_FILE).is_file():
        return terminal.Options(
            folder=folder.resolve(),
            instructions=None,
            model={},
            limits={},
            memory=MemorySettings(),
            tool_files=[],
            mcp_servers={},
            **given,
        )
    from .project import read_project
    from .search.terminal import site_tools

    try:
        project = read_project(folder)
    except BuildError as error:
        click.ClickException(str(error)).show()
        sys.exit(terminal.Exit.BAD_SETTINGS)
    if project.settings.openapi:
        from .openapi import openapi_for_terminal

        given["open_api"] = partial(openapi_for_terminal, project)
    return terminal.Options(
        folder=project.folder,
        instructions=project.instructions,
        model=project.model,
        limits=project.limits,
        memory=project.memory,
        agent_file=project.agent,
        script=project.script,
        tool_files=[*project.server.tools, *project.tools],
        mcp_servers=project.server.mcp,
        site_tools=site_tools(project),
        **given,
    )
