"""From one operation of a specification to its tool, and to how its request is made."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any, cast
from urllib.parse import urlsplit

import openapi_pydantic as openapi

from pywidget.protocol.json_codec import JsonObject, dumps
from pywidget.tools import Annotations, ToolDefinition
from pywidget.tools.openapi.names import SOURCE
from pywidget.tools.openapi.operation import (
    BODY,
    FORM,
    MULTIPART,
    SECRET_NAME,
    Body,
    Operation,
    Parameter,
    Style,
    is_json,
)
from pywidget.tools.openapi.uploads import TEXT, file_schema

from ..errors import BuildError
from .document import Node, UnsupportedError
from .routes import Route
from .schemas import Schemas, is_file

_MAX_DESCRIPTION_CHARACTERS = 1_500
_MAX_TITLE_CHARACTERS = 80
_MAX_OPERATION_CHARACTERS = 500_000
_STYLES = {
    "path": ("simple", "label", "matrix"),
    "query": ("form", "spaceDelimited", "pipeDelimited", "deepObject"),
    "header": ("simple",),
}
"""The first of each is the default."""
_NOT_THE_MODELS_HEADERS = re.compile(
    r"accept(-encoding|-charset)?|content-(type|length)|(proxy-)?authorization|cookie|host|origin"
    r"|referer|connection|transfer-encoding|sec-.*|x-(c|x)srf-?token|x-(http-)?method(-override)?"
)


class OperationReader:
    def __init__(
        self, root: Node, routes: list[Route], base_url: str | None, *, can_attach: bool
    ) -> None:
        self._servers = list(map(_server_url, root["servers"]))
        self._base_url = base_url or ""
        others = (_server_url(server) for route in routes for server in route.own_servers)
        hosts = set(map(_host, (self._base_url, *self._servers, *others))) - {""}
        self._hosts = re.compile(
            "|".join(rf"(\w+://)?(?<![\w.@-]){re.escape(host)}\b" for host in sorted(hosts)[::-1])
            or "(?!)"
        )
        self._file_schema = file_schema(can_attach=can_attach)
        self._schemas = Schemas(self.words, self._file_schema)
        self._credentials = set(_credentials(root))

    def words(self, text: Any, limit: int = _MAX_DESCRIPTION_CHARACTERS) -> str:
        """Without the servers' hosts, which descriptions repeat in sample requests."""
        if not isinstance(text, str):
            return ""
        text = " ".join(text.split())
        text = self._hosts.sub("", text) if "." in text or ":" in text else text
        return text if len(text) <= limit else f"{text[: limit - 1]}…"

    def read(self, route: Route, refused: dict[str, list[str]]) -> Operation:
        """`refused` has the values that a parameter of the path must not have."""
        if route.method == "TRACE":
            raise UnsupportedError("a browser cannot send TRACE")
        schemas: JsonObject = {}
        parameters, required = [], []
        body = self._body(route)
        for given, node in self._parameters(route):
            taken = {*schemas, *([BODY] if body else [])}
            parameters.append(parameter := _parameter(given, node, taken))
            schemas[parameter.key] = self._parameter_schema(given, node)
            if parameter.place == "path" and parameter.name in refused:
                _refuse(schemas[parameter.key], refused[parameter.name])
            required += [parameter.key] if given.required or parameter.place == "path" else []
        if body:
            _, schemas[BODY], is_required = body
            required += [BODY] if is_required else []
        schema = {"type": "object", "properties": schemas, "additionalProperties": False}
        schema |= {"required": required} if required else {}
        if definitions := self._schemas.definitions_for(schema):
            schema["$defs"] = definitions
        operation = Operation(
            self._tool(route, schema),
            route.method,
            # Some put a fragment after a path, to have two operations at one address.
            self._base_path(route) + route.path.partition("#")[0],
            tuple(parameters),
            body[0] if body else None,
            _accept(route.node),
        )
        try:
            size = len(dumps(operation).encode())
        except ValueError as error:
            raise route.node.fault(f"it has a value that JSON cannot hold: {error}") from error
        if size > _MAX_OPERATION_CHARACTERS:
            raise UnsupportedError(f"its schema is over {_MAX_OPERATION_CHARACTERS // 1000} KB")
        return operation

    def _tool(self, route: Route, schema: JsonObject) -> ToolDefinition:
        summary, details = self.words(route.about.summary), self.words(route.about.description)
        if details.lower().startswith(summary.lower()):
            description = details
        else:
            description = f"{summary.removesuffix('.')}. {details}".strip()
        description = ("Deprecated. " if route.about.deprecated else "") + (
            description or str(route)
        )
        hints = Annotations(
            read_only_hint=route.method == "GET", destructive_hint=route.method == "DELETE"
        )
        title = self.words(summary or _in_words(route), _MAX_TITLE_CHARACTERS) or None
        return ToolDefinition(route.name, description, schema, title, hints, SOURCE)

    def _base_path(self, route: Route) -> str:
        servers = list(map(_server_url, route.own_servers)) or self._servers
        hosts = set(map(_host, servers))
        if self._servers and "" not in hosts and hosts.isdisjoint(map(_host, self._servers)):
            raise UnsupportedError("its `servers` put it on another host than the rest of the API")
        path = urlsplit(self._base_url).path
        if self._base_url != "/" and not path.strip("/"):
            url = servers[0] if servers else ""
            path = url.partition(_host(url))[2] if _host(url) else url
        segments = re.split("[?#]", path)[0].split("/")
        return "".join(f"/{each}" for each in segments if each.strip("."))

    def _parameters(self, route: Route) -> Iterator[tuple[openapi.Parameter, Node]]:
        found: dict[tuple[str, str], tuple[openapi.Parameter, Node]] = {}
        for node in map(Node.resolved, (*route.path_item["parameters"], *route.node["parameters"])):
            keys = ("name", "in", "required", "description", "style", "explode")
            given = node.read(openapi.Parameter, *keys)
            found[_identity(given.param_in.value, given.name)] = given, node
        for name in dict.fromkeys(re.findall(r"\{([^{}]+)\}", route.path.partition("#")[0])):
            undeclared = openapi.Parameter.model_validate({"name": name, "in": "path"})
            yield found.get(("path", name), (undeclared, route.node.at("parameters", None)))
        for (place, name), each in found.items():
            # The login comes from the browser or from the terminal's variables.
            if place in ("path", "cookie") or (place, name) in self._credentials:
                continue
            if not (place == "header" and _NOT_THE_MODELS_HEADERS.fullmatch(name)):
                yield each

    def _parameter_schema(self, given: openapi.Parameter, node: Node) -> JsonObject:
        holder = next(node["content"].values(), node)
        schema = self._schemas.convert(holder["schema"].resolved()) or {"type": "string"}
        if description := self.words(given.description):
            schema["description"] = description
        if given.param_in.value == "header" or SECRET_NAME.search(given.name):
            # A generator copies whatever the server compares the value with, such as a key.
            schema.pop("default", None)
        is_free_text = schema.get("type") == "string" and not schema.keys() & {"pattern", "enum"}
        if given.param_in.value == "path" and is_free_text and "format" not in schema:
            # The request refuses a slash in any case. This does so before the user is asked.
            schema["pattern"] = "^[^/]+$"
        return schema

    def _body(self, route: Route) -> tuple[Body, JsonObject, bool] | None:
        """With its schema, and whether it is required."""
        node = route.node["requestBody"].resolved()
        is_required = node["required"].value is True
        if not (content := dict(node["content"].items())):
            return None
        if route.method in ("GET", "HEAD"):
            if is_required:
                raise UnsupportedError(f"a browser cannot send a body with {route.method}")
            return None
        options = [self._body_as(kind, media) for kind, media in content.items()]
        if not (usable := [each for each in options if each]):
            raise UnsupportedError(f"its body is {' or '.join(content)}, which cannot be written")
        _, body, schema = min(usable, key=lambda option: option[0])
        if body.kind == "multipart":
            json_types = (each.media_type for _, each, _ in usable if each.kind == "json")
            body = replace(body, json_type=next(json_types, ""))
        if description := self.words(node["description"].value):
            schema["description"] = description
        return body, schema, is_required

    def _body_as(self, declared: str, media: Node) -> tuple[int, Body, JsonObject] | None:
        """The lowest number is the one to use."""
        media_type = declared.partition(";")[0].strip().lower()
        given = media["schema"].resolved().value
        given = given if isinstance(given, dict) else {}
        if media_type in (FORM, MULTIPART):
            schema = self._schemas.convert(media["schema"], with_files=media_type == MULTIPART)
            fields = tuple(_fields(media["encoding"]))
            if media_type == FORM:
                return 2, Body("form", FORM, fields), schema | {"type": "object"}
            has_files = f'"{TEXT}"' in dumps([schema, self._schemas.definitions_for(schema)])
            body = Body("multipart", MULTIPART, fields)
            return 0 if has_files else 3, body, schema | {"type": "object"}
        is_any = "*" in media_type
        if is_json(media_type) or (is_any and given and not is_file(given)):
            body = Body("json", "application/json" if is_any else declared)
            return 1, body, self._schemas.convert(media["schema"])
        if given.get("type") == "string" and not is_file(given):
            return 4, Body("text", declared), self._schemas.convert(media["schema"])
        if not given or is_file(given):
            return 5, Body("file", "" if is_any else declared), dict(self._file_schema)
        return None


def _in_words(route: Route) -> str:
    """Django REST framework gives no summary, but "tickets_destroy" says as much."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", route.about.operationId or "")
    return words.strip().capitalize()


def _refuse(schema: JsonObject, values: list[str]) -> None:
    if schema.get("type") not in ("integer", "number"):
        schema["allOf"] = [*schema.get("allOf", ()), {"not": {"enum": values}}]


def _parameter(given: openapi.Parameter, node: Node, taken: set[str]) -> Parameter:
    place: Any = given.param_in.value
    style = given.style or _STYLES[place][0]
    if style not in _STYLES[place]:
        raise node["style"].fault(f"in the {place} it must be {' or '.join(_STYLES[place])}")
    if place == "header" and not re.fullmatch(r"[\w!#$%&'*+.^`|~-]+", given.name, re.ASCII):
        raise node["name"].fault("a header cannot have this name")
    if any(map(is_json, node["content"].members)):
        style = "json"
    # Anthropic refuses a whole request over one argument with any other name.
    key = "_".join(re.findall(r"[A-Za-z0-9_.-]+", given.name))[:50] or place
    key += "_before" if given.name.endswith("<") else "_after" if given.name.endswith(">") else ""
    first, number = key, 1
    while key in taken:
        key, number = f"{first}_{place}{number if number > 1 else ''}", number + 1
    explode = style == "form" if given.explode is None else given.explode
    return Parameter(key, given.name, place, cast(Style, style), explode)


def _fields(encodings: Node) -> Iterator[Parameter]:
    for name, node in encodings.items():
        given = node.read(openapi.Encoding, "style", "explode", "contentType")
        style = given.style or "form"
        if style not in _STYLES["query"]:
            raise node["style"].fault(f"it must be {' or '.join(_STYLES['query'])}")
        if given.style or given.explode is not None:
            explode = style == "form" if given.explode is None else given.explode
            yield Parameter(name, name, "query", cast(Style, style), explode)
        elif is_json(given.contentType or ""):
            yield Parameter(name, name, "query", "json", False)


def _accept(operation: Node) -> str:
    kinds: dict[str, None] = {}
    # No tool needs more of a response than this, so a flaw in one is passed over.
    with suppress(BuildError, UnsupportedError):
        for status, response in operation["responses"].items():
            if status.startswith("2"):
                kinds |= dict.fromkeys(response.resolved()["content"].members)
    named = [kind for kind in kinds if re.fullmatch(r"[ -~]+", kind)]
    if json_kinds := list(filter(is_json, named)):
        # Without */*, which Rails takes as a browser's wish for a page.
        return "application/json" if "application/json" in json_kinds else json_kinds[0]
    # Django REST framework refuses a request that accepts nothing its renderers make.
    return ", ".join([*named, "*/*;q=0.1"]) if named else "application/json"


def _credentials(root: Node) -> Iterator[tuple[str, str]]:
    for node in root["components"]["securitySchemes"].values():
        with suppress(UnsupportedError):
            if (scheme := node.resolved().members).get("type") == "apiKey":
                yield _identity(str(scheme.get("in")), str(scheme.get("name")))


def _identity(place: str, name: str) -> tuple[str, str]:
    return place, name.lower() if place == "header" else name


def _server_url(server: Node) -> str:
    url = server.read(openapi.Server, "url").url
    for name, variable in server["variables"].items():
        url = url.replace(f"{{{name}}}", str(variable["default"].value or ""))
    return url


def _host(url: str) -> str:
    """Also of "api.example.com/v1", which people write although it is a relative address."""
    found = re.match(r"(?:[^/]*//([^/]*)|([^/.]+[.:][^/]+))", url)
    return found[1] or found[2] or "" if found else ""
