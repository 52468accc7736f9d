"""What an operation needs to know of the others at addresses like its own."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from pywidget.tools.openapi.operation import Operation

from .routes import Route


def with_record_paths(operations: list[Operation]) -> list[Operation]:
    """Finds for each write the offered GET that gives the record which it acts on."""
    reads = {
        each.path.rstrip("/"): each.path
        for each in operations
        if each.method == "GET"
        and {p.key for p in each.parameters if p.place == "path"}.issuperset(
            each.tool.input_schema.get("required", ())
        )
    }

    def record_path(operation: Operation) -> str:
        # Up to the last parameter. A shorter path would give the record's parent.
        if one := re.match(r".*\}[^/]*", operation.path):
            return reads.get(one[0], "")
        is_edit = operation.method in ("PUT", "PATCH")
        return reads.get(operation.path.rstrip("/"), "") if is_edit else ""

    return [
        each if each.method == "GET" else replace(each, record_path=record_path(each))
        for each in operations
    ]


class LeftOut:
    """The operations that are not offered. In /users/{id}, "purge" would reach /users/purge."""

    def __init__(self, routes: Iterable[Route]) -> None:
        self._paths: dict[tuple[str, int], list[list[str]]] = defaultdict(list)
        for route in routes:
            segments = _segments(route)
            self._paths[route.method, len(segments)].append(segments)

    def reached_by(self, route: Route) -> dict[str, list[str]]:
        """The values that lead to one of them, by the name of the route's parameter."""
        ours = _segments(route)
        values: dict[str, set[str]] = defaultdict(set)
        for theirs in self._paths.get((route.method, len(ours)), ()):
            differing = [
                (own, other)
                for own, other in zip(ours, theirs, strict=True)
                if own != other and not (_name_in(own) and _name_in(other))
            ]
            match differing:
                case [(own, other)] if (name := _name_in(own)) and "{" not in other:
                    values[name].add(other)
        return {name: sorted(each) for name, each in values.items()}


def _segments(route: Route) -> list[str]:
    return route.path.strip("/").split("/")


def _name_in(segment: str) -> str | None:
    found = re.fullmatch(r"\{([^{}]+)\}", segment)
    return found[1] if found else None
