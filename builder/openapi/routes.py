"""Lists a specification's operations, names them, and picks those that [openapi] asks for."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any

from openapi_pydantic import Operation

from pywidget.hosts.cpython.settings import SETTINGS_FILE
from pywidget.tools.openapi.names import PREFIX

from ..errors import BuildError
from ..project.openapi_table import OpenApiTable
from .document import Node, UnsupportedError

_METHODS = ("get", "put", "post", "delete", "options", "head", "patch", "trace")
_MAX_NAME_CHARACTERS = 110


@dataclass(frozen=True, slots=True)
class Route:
    name: str
    """Of its tool."""
    method: str
    path: str
    about: Operation
    """Its id, tags and words."""
    node: Node
    path_item: Node

    def __str__(self) -> str:
        return f"{self.method} {self.path}"

    @property
    def own_servers(self) -> list[Node]:
        return list(self.node["servers"]) or list(self.path_item["servers"])

    def matches(self, pattern: str) -> bool:
        names = [str(self), self.method, self.path, self.name, self.name.removeprefix(PREFIX)]
        names += [self.about.operationId or self.name, *(self.about.tags or ())]
        wanted = " ".join(pattern.lower().split())
        return any(name == wanted or fnmatchcase(name, wanted) for name in map(str.lower, names))


def check_version(root: Node) -> None:
    given: Any = root.value if isinstance(root.value, dict) else {}
    name = root.document.name_of(root.file)
    if "swagger" in given:
        raise BuildError(f"{name} is Swagger 2; convert it to OpenAPI 3, as swagger2openapi does.")
    if "openapi" not in given:
        raise BuildError(f"{name} is not an OpenAPI file: it has no `openapi` key at the top.")
    if not re.match(r"3\.[01]\b", str(given["openapi"])):
        raise root["openapi"].fault(f"the version is {given['openapi']}; use 3.0 or 3.1")


def list_routes(root: Node, unreadable: dict[str, str]) -> Iterator[Route]:
    """Adds to `unreadable` the reason for each path that cannot be looked into."""
    taken: set[str] = set()
    for path, given in root["paths"].items():
        if path.startswith("x-"):
            continue
        if not path.startswith("/"):
            raise given.fault("a path must start with /")
        try:
            item = given.resolved()
        except UnsupportedError as error:
            unreadable[path] = str(error)
            continue
        for method in filter(_METHODS.__contains__, item.members):
            try:
                node = item[method].resolved()
            except UnsupportedError as error:
                unreadable[f"{method.upper()} {path}"] = str(error)
                continue
            about = node.read(
                Operation, "operationId", "tags", "summary", "description", "deprecated"
            )
            name = _unique_name(about.operationId or "", method, path, taken)
            yield Route(name, method.upper(), path, about, node, item)


def _unique_name(operation_id: str, method: str, path: str, taken: set[str]) -> str:
    def legal(text: str) -> str:
        return "_".join(re.findall(r"[A-Za-z0-9_.-]+", text))[:_MAX_NAME_CHARACTERS]

    name = first = PREFIX + (legal(operation_id) or legal(f"{method} {path}"))
    number = 1
    while name in taken:
        name, number = f"{first}_{method}{number if number > 1 else ''}", number + 1
    taken.add(name)
    return name


def chosen(routes: list[Route], table: OpenApiTable) -> list[Route]:
    def matching(key: str, patterns: list[str]) -> set[str]:
        names: set[str] = set()
        for pattern in patterns:
            # A slip in `exclude` would otherwise publish just what it was to keep back.
            if not (found := {route.name for route in routes if route.matches(pattern)}):
                raise BuildError(
                    f"{SETTINGS_FILE}: `openapi.{key}` has {pattern!r}, which matches no "
                    'operation. Give an operationId, a tag, a path, or "DELETE /users/*".'
                )
            names |= found
        return names

    names = matching("include", table.include) if table.include else {r.name for r in routes}
    names -= matching("exclude", table.exclude)
    return [route for route in routes if route.name in names]
