"""The commands and their options, from Click."""

from collections.abc import Iterator
from inspect import cleandoc

import click

from builder.cli import main

from .markdown import code, fenced, prose, table


def page() -> Iterator[str]:
    yield "# The command line"
    yield "`pywidget COMMAND --help` shows the same text, and `pywidget --version` the version."
    yield from _commands(click.Context(main, info_name="pywidget"), main)


def _commands(parent: click.Context, group: click.Group) -> Iterator[str]:
    for name, command in sorted(group.commands.items()):
        if command.hidden:
            continue
        context = click.Context(command, parent, name)
        yield f"## {context.command_path}"
        yield fenced(
            "text", " ".join([context.command_path, *command.collect_usage_pieces(context)])
        )
        yield prose(cleandoc(command.help or "").replace("\b\n", ""))
        options = [each for each in command.params if isinstance(each, click.Option)]
        rows = [_row(context, each) for each in options if not each.hidden]
        yield table(["Option", "Default", "Meaning"], rows)
        if isinstance(command, click.Group):
            yield from _commands(context, command)


def _row(context: click.Context, option: click.Option) -> list[str]:
    names = ", ".join(code(each) for each in option.opts + option.secondary_opts)
    if isinstance(option.type, click.Choice):
        names += " " + " or ".join(map(code, option.type.choices))
    elif not option.is_flag:
        names += " " + code(option.make_metavar(context).removesuffix(" RANGE"))
    return [names, code(option.default) if option.show_default else "", option.help or ""]
