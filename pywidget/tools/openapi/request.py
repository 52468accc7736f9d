"""From an operation and a call's arguments to an HTTP request."""

import re
from collections.abc import Container, Iterator
from typing import Any
from urllib.parse import quote, urlencode
from uuid import uuid4

from ...errors import ToolError
from ...protocol.json_codec import JsonObject, dumps
from ..functions.calling_page import Request
from .operation import BODY, Body, Operation, Parameter
from .uploads import FindFile, file_from, is_file_value

_Pairs = Iterator[tuple[str, str]]
_DELIMITERS = {"spaceDelimited": " ", "pipeDelimited": "|"}


async def request_for(operation: Operation, arguments: JsonObject, find_file: FindFile) -> Request:
    given = [
        (p, arguments[p.key]) for p in operation.parameters if arguments.get(p.key) is not None
    ]
    template, _, fixed_query = operation.path.partition("?")
    path = _path(template, {p.name: _in_path(p, value) for p, value in given if p.place == "path"})
    pairs = [pair for p, value in given if p.place == "query" for pair in _pairs(p, value)]
    _check_names([name for name, _ in pairs])
    query = "&".join(filter(None, [fixed_query, urlencode(pairs, quote_via=quote)]))
    headers = {p.name.lower(): _in_header(p, value) for p, value in given if p.place == "header"}
    headers["accept"] = operation.accept
    content = None
    if operation.body and BODY in arguments:
        headers["content-type"], content = await _body(operation.body, arguments[BODY], find_file)
    url = f"{path}?{query}" if query else path
    return Request(operation.method, url, headers, content, wants_bytes=True)


def _path(template: str, values: dict[str, str]) -> str:
    def segment(written: str) -> str:
        filled = re.sub(r"\{([^{}]+)\}", lambda name: values.get(name[1], ""), written)
        # Encoding is not enough: most servers decode %2F before they pick a route.
        if filled != written and (not filled.strip(". ") or re.search(r"[/\\]", filled)):
            raise ToolError(
                f"Nothing was sent: {filled!r} cannot stand for {written} in {template}. "
                "It must not be empty or only dots, or have a slash in it."
            )
        return quote(filled, safe=",;=:@" if filled != written else ",;=:@$&'()*+!%")

    return "/".join(map(segment, template.split("/")))


def _in_path(parameter: Parameter, value: Any) -> str:
    # To Java's servers, what follows a semicolon is no part of the segment: "..;" climbs.
    if ";" in _joined(parameter, value):
        raise ToolError(f"Nothing was sent: `{parameter.key}` must not have a semicolon in it.")
    if parameter.style == "matrix":
        return "".join(f";{name}={text}" for name, text in _pairs(parameter, value))
    if parameter.style == "label":
        return "." + _joined(parameter, value, "." if parameter.explode else ",")
    return _joined(parameter, value)


def _in_header(parameter: Parameter, value: Any) -> str:
    text = _joined(parameter, value).strip()
    if not (text.isascii() and text.isprintable()):
        raise ToolError(f"Nothing was sent: `{parameter.key}` must be one line of ASCII.")
    return text


def _joined(parameter: Parameter, value: Any, delimiter: str = ",") -> str:
    if parameter.style == "json":
        return dumps(value)
    if isinstance(value, dict):
        between = "=" if parameter.explode else delimiter
        return delimiter.join(f"{key}{between}{_text(item)}" for key, item in value.items())
    return delimiter.join(map(_text, _items(value)))


def _pairs(parameter: Parameter, value: Any) -> _Pairs:
    if parameter.style == "deepObject":
        yield from _nested(parameter.name, value)
    elif parameter.style == "json" or not parameter.explode:
        yield parameter.name, _joined(parameter, value, _DELIMITERS.get(parameter.style, ","))
    else:
        named = value if isinstance(value, dict) else {parameter.name: value}
        yield from ((name, _text(each)) for name, items in named.items() for each in _items(items))


def _nested(name: str, value: Any) -> _Pairs:
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _nested(f"{name}[{key}]", item)
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from _nested(f"{name}[{index if isinstance(item, dict | list) else ''}]", item)
    elif value is not None:
        yield name, _text(value)


def _items(value: Any) -> list[Any]:
    return [each for each in (value if isinstance(value, list) else [value]) if each is not None]


def _text(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():
        # JSON Schema takes 17.0 for an integer, and a server does not.
        return str(int(value))
    return value if isinstance(value, str) else dumps(value)


def _check_names(names: Container[str]) -> None:
    # With it, Rails and Laravel would run a DELETE where the user approved a POST.
    if "_method" in names:
        raise ToolError("Nothing was sent: `_method` is not allowed.")


async def _body(body: Body, value: Any, find_file: FindFile) -> tuple[str, str | bytes]:
    """With its content type."""
    _check_names(value if isinstance(value, dict) else ())
    if body.kind == "json":
        return body.media_type, dumps(value)
    if body.kind == "text":
        return body.media_type, value
    if body.kind == "file":
        file = await file_from(value, find_file)
        return body.media_type or file.media_type, file.data
    if body.kind == "multipart":
        has_file = any(is_file_value(each) for item in value.values() for each in _items(item))
        if body.json_type and not has_file:
            return body.json_type, dumps(value)
        return await _multipart(body, value, find_file)
    pairs = [pair for name, item in value.items() for pair in _field(body, name, item)]
    _check_names([name for name, _ in pairs])
    return body.media_type, urlencode(pairs)


def _field(body: Body, name: str, value: Any) -> _Pairs:
    styled = next((each for each in body.fields if each.name == name), None)
    if styled and value is not None:
        return _pairs(styled, value)
    return ((name, _text(each)) for each in _items(value))


async def _multipart(body: Body, fields: JsonObject, find_file: FindFile) -> tuple[str, bytes]:
    boundary = uuid4().hex

    def part(name: str, data: bytes, rest_of_head: str = "") -> bytes:
        head = f"--{boundary}\r\nContent-Disposition: form-data; name={_quoted(name)}{rest_of_head}"
        return b"%b\r\n\r\n%b\r\n" % (head.encode(), data)

    parts = []
    for name, value in fields.items():
        if files := list(filter(is_file_value, _items(value))):
            for each in files:
                file = await file_from(each, find_file)
                head = f"; filename={_quoted(file.name)}\r\nContent-Type: {file.media_type}"
                parts.append(part(name, file.data, head))
        else:
            head = "\r\nContent-Type: application/json" if isinstance(value, dict) else ""
            pairs = list(_field(body, name, value))
            _check_names([key for key, _ in pairs])
            parts += [part(key, text.encode(), head * (key == name)) for key, text in pairs]
    content = b"".join([*parts, f"--{boundary}--\r\n".encode()])
    return f"{body.media_type}; boundary={boundary}", content


def _quoted(name: str) -> str:
    """As browsers write a field's name. Some parsers take a backslash for an escape."""
    return '"' + re.sub(r'["\r\n\\]', lambda found: quote(found[0]), name) + '"'
