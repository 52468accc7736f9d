"""[openapi]: makes a tool of each operation in a specification."""

from dataclasses import dataclass

from rich.filesize import decimal

from pywidget.errors import ConfigError
from pywidget.hosts.cpython.environment import Environment
from pywidget.hosts.cpython.openapi import ServerTools, find_server
from pywidget.ports import Tools
from pywidget.tools.openapi.names import SEARCH
from pywidget.tools.openapi.operation import Operation

from ..built_in import BuiltIn
from ..errors import BuildError
from ..project import Project
from ..project.openapi_table import OpenApiTable
from .document import Document, UnsupportedError
from .files import Published, lay_out
from .neighbours import LeftOut, with_record_paths
from .operations import OperationReader
from .routes import check_version, chosen, list_routes

_MAX_RESULT_BYTES = 20_000
_RESULT_BYTES_PER_TOKEN = 2.5
_MAX_TAG_CHARACTERS = 60
_APPROVAL = {"GET": "runs unasked", "DELETE": "asks, destructive"}


@dataclass(frozen=True)
class Api:
    operations: list[Operation]
    not_offered: dict[str, str]
    """The reasons, by method and path."""
    excluded: int
    published: Published


def read_api(project: Project, table: OpenApiTable, *, can_attach: bool = False) -> Api:
    root = Document(project.folder, table.path).root
    check_version(root)
    not_offered: dict[str, str] = {}
    routes = list(list_routes(root, not_offered))
    reader = OperationReader(root, routes, table.base_url, can_attach=can_attach)
    wanted = chosen(routes, table)
    names = {route.name for route in wanted}
    left_out = LeftOut(route for route in routes if route.name not in names)
    operations, tags = [], {}
    for route in wanted:
        try:
            operations.append(reader.read(route, left_out.reached_by(route)))
        except UnsupportedError as error:
            not_offered[f"{route.name} ({route})"] = str(error)
        except BuildError as error:
            advice = f'Correct it, or add "{route}" to `openapi.exclude`.'
            raise BuildError(f"{error} {advice}") from error
        tags[route.name] = tuple(
            reader.words(t, _MAX_TAG_CHARACTERS) for t in route.about.tags or ()
        )
    if not operations:
        raise BuildError(f"{table.spec} has no operation to offer.{_reasons(not_offered)}")
    # Past either limit, a result would fail the turn or be clipped in the middle of a value.
    max_result_bytes = min(
        _MAX_RESULT_BYTES,
        project.settings.limits.max_tool_result_characters,
        int(project.memory.max_tool_result_tokens * _RESULT_BYTES_PER_TOKEN),
    )
    operations = with_record_paths(operations)
    published = lay_out(operations, tags, max_result_bytes)
    return Api(operations, not_offered, len(routes) - len(wanted), published)


def openapi_for_pages(project: Project, table: OpenApiTable) -> BuiltIn:
    can_attach = bool(project.settings.files or project.settings.sandbox)
    api = read_api(project, table, can_attach=can_attach)
    files = {f"assets/runtime/{name}": content for name, content in api.published.files.items()}
    return BuiltIn("openapi", api.published.first, files=files, report=_report(api, table))


def openapi_for_terminal(project: Project, environment: Environment) -> Tools | None:
    """Tools whose requests go to `base_url`. Raises ConfigError. There is nothing to close."""
    if not (table := project.settings.openapi):
        return None
    server = find_server(environment, table.base_url)
    try:
        published = read_api(project, table).published
    except BuildError as error:
        raise ConfigError(str(error)) from error
    return ServerTools(published.listing, published.files, server)


def _report(api: Api, table: OpenApiTable) -> str:
    count, published = len(api.operations), api.published
    size = decimal(sum(map(len, published.files.values())))
    lines = [f"Operations of {table.spec}, published for anyone to read ({count}, {size}):"]
    width = min(50, max(len(each.tool.name) for each in api.operations))
    for each in api.operations:
        approval = _APPROVAL.get(each.method, "asks")
        lines.append(f"  {each.tool.name:{width}}  {each.method} {each.path}  ({approval})")
    lines.append("In a page, their requests go to that page's own origin.")
    if searched := count - len(published.listing.operations):
        lines.append(f"To keep requests small, the model finds {searched} of them with {SEARCH}.")
    if api.excluded:
        lines.append(f"Left out by `include` and `exclude`: {api.excluded}.")
    return "\n".join(lines) + _reasons(api.not_offered)


def _reasons(not_offered: dict[str, str]) -> str:
    return "".join(f"\nNot offered: {name}: {reason}." for name, reason in not_offered.items())
