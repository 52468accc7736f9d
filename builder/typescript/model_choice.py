"""Which model an element uses, as rules that the page can follow before Python is up."""

from dataclasses import dataclass, field
from typing import Any, Literal

from pywidget.hosts.browser.device_link import DEVICE_URL
from pywidget.protocol.json_codec import OMIT_NONE

Fact = Literal["model-url", "model", "endpoint", "gateway"]
"""The element has that attribute, or a gateway has served the script."""


@dataclass(frozen=True, slots=True)
class ModelRule:
    """The first rule that applies is used. The element's attributes replace its values."""

    use: Literal["provider", "endpoint", "gateway", "script", "search"]
    when: tuple[Fact, ...] = ()
    """All of these must hold."""
    url: str | None = field(default=None, metadata=OMIT_NONE)
    model: str | None = field(default=None, metadata=OMIT_NONE)
    api: str | None = field(default=None, metadata=OMIT_NONE)


def model_rules(
    model: dict[str, Any], has_script: bool, has_search: bool = False
) -> list[ModelRule]:
    """`model` is the project's table of that name."""
    stated = [ModelRule("provider", ("model-url",)), ModelRule("endpoint", ("endpoint",))]
    gateway = ModelRule("gateway", ("gateway",))
    if model.get("gguf"):
        name = model.get("name") or "gguf"
        return [*stated, gateway, ModelRule("provider", (), DEVICE_URL, name)]
    if "url" not in model:
        last = ModelRule("search" if has_search else "endpoint")
        return [*stated, gateway, ModelRule("script") if has_script else last]
    own = model["url"], model.get("name"), model.get("api")
    # An element that names a model wants it from the project's provider, even behind a gateway.
    return [
        *stated,
        ModelRule("provider", ("model",), *own),
        gateway,
        ModelRule("provider", (), *own),
    ]
