"""YAML as OpenAPI defines it: version 1.2, with only JSON's types and with text for keys.

PyYAML's own rules are those of 1.1, where `on` and `NO` are booleans and 12:30 is 750.
"""

import re
from typing import Any, ClassVar

import yaml
from yaml.constructor import ConstructorError, SafeConstructor

_MAX_VALUES = 20_000_000
"""With every alias written out. Each level of aliases can double the number."""
_TAG = "tag:yaml.org,2002:"
_PLAIN_SCALARS = {
    "null": (r"~|null|Null|NULL|", ["~", "n", "N", ""]),
    "bool": (r"true|True|TRUE|false|False|FALSE", "tTfF"),
    # A leading zero is kept, as text: in an API it is a code, such as 007.
    "int": (r"[-+]?(0|[1-9][0-9]*)|0x[0-9a-fA-F]+", "-+0123456789"),
    "float": (
        r"[-+]?(\.[0-9]+|[0-9]+\.[0-9]*|[0-9]+(?=[eE]))([eE][-+]?[0-9]+)?|[-+]?\.(inf|Inf|INF)",
        "-+.0123456789",
    ),
    "merge": ("<<", "<"),
}


class _Loader(yaml.CSafeLoader):
    yaml_implicit_resolvers: ClassVar[dict[Any, Any]] = {}  # type: ignore[misc]
    yaml_constructors: ClassVar[dict[Any, Any]] = {
        tag: construct
        for tag, construct in SafeConstructor.yaml_constructors.items()
        if tag is None or tag.removeprefix(_TAG) in ("null", "bool", "int", "float", "str")
    }

    def __init__(self, content: bytes) -> None:
        super().__init__(content)
        self._sizes: dict[yaml.Node, int] = {}

    def text(self, node: Any) -> str:
        return str(self.construct_scalar(node))

    def mapping(self, node: Any) -> dict[str, Any]:
        self.flatten_mapping(node)
        result = {self.text(k): self.construct_object(v) for k, v in node.value}
        self._count(node, [value for _, value in node.value])
        return result

    def sequence(self, node: Any) -> list[Any]:
        result = self.construct_sequence(node)
        self._count(node, node.value)
        return result

    def _count(self, node: yaml.Node, children: list[yaml.Node]) -> None:
        self._sizes[node] = 1 + sum(self._sizes.get(child, 1) for child in children)
        if self._sizes[node] > _MAX_VALUES:
            problem = f"its aliases make more than {_MAX_VALUES:,} values"
            raise ConstructorError(problem=problem, problem_mark=node.start_mark)


_Loader.add_constructor(f"{_TAG}map", _Loader.mapping)
_Loader.add_constructor(f"{_TAG}seq", _Loader.sequence)
for _name in ("merge", "timestamp"):
    _Loader.add_constructor(_TAG + _name, _Loader.text)
for _name, (_form, _first) in _PLAIN_SCALARS.items():
    _Loader.add_implicit_resolver(_TAG + _name, re.compile(rf"(?:{_form})\Z"), list(_first))


def load_yaml(content: bytes) -> Any:
    return yaml.load(content, _Loader)
