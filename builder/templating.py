"""The builder's own Jinja2 templates."""

from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape

from pywidget.protocol.json_codec import dumps

_environment = Environment(
    loader=PackageLoader(__package__),
    undefined=StrictUndefined,
    autoescape=select_autoescape(["html.j2"]),
    keep_trailing_newline=True,
)
_environment.filters["json"] = dumps


def render(name: str, **values: Any) -> str:
    return _environment.get_template(f"{name}.j2").render(values)
