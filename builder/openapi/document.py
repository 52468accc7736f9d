"""A specification's files, as values that know their place and can follow a `$ref`."""

import json
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import unquote, urlsplit

import yaml
from pydantic import BaseModel, ValidationError

from ..errors import BuildError
from ..sources import read_source
from .yaml_loader import load_yaml

_Model = TypeVar("_Model", bound=BaseModel)


class UnsupportedError(Exception):
    """An operation is valid, but cannot be offered. The message is the reason."""


class Document:
    def __init__(self, folder: Path, name: str) -> None:
        self._folder = folder
        self._files: dict[Path, Node] = {}
        path = Path(os.path.normpath(folder / name))
        self._readable = (folder.resolve(), path.parent.resolve())
        self.root = self._file(path)

    def target(self, reference: "Node") -> "Node":
        """What the text of a `$ref` points to."""
        address, _, pointer = reference.expect(str, "text").partition("#")
        if address.startswith("//") or urlsplit(address).scheme:
            raise UnsupportedError(f"{reference.place} is a URL, and the build fetches nothing")
        path = reference.file.parent / unquote(address) if address else reference.file
        path = Path(os.path.normpath(path))
        if path not in self._files and not any(map(path.resolve().is_relative_to, self._readable)):
            raise reference.fault("it leads out of the project's and the specification's folders")
        if pointer and not pointer.startswith("/"):
            raise UnsupportedError(f"{reference.place} names an anchor, and not a path")
        try:
            node = self._file(path)
        except BuildError as error:
            raise reference.fault(str(error).removesuffix(".")) from error
        for step in unquote(pointer).split("/")[1:]:
            key = step.replace("~1", "/").replace("~0", "~")
            if isinstance(node.value, list):
                node = next(
                    (each for each in node if str(each.keys[-1]) == key), node.at(key, None)
                )
            else:
                node = node.at(key, node.value.get(key) if isinstance(node.value, dict) else None)
        if node.value is None:
            raise reference.fault(f"there is no {reference.value}")
        return node

    def name_of(self, path: Path) -> str:
        return Path(os.path.relpath(path, self._folder)).as_posix()

    def _file(self, path: Path) -> "Node":
        if path not in self._files:
            self._files[path] = Node(self, path, (), self._parsed(path))
        return self._files[path]

    def _parsed(self, path: Path) -> Any:
        name = self.name_of(path)
        try:
            content = read_source(path)
            return json.loads(content) if path.suffix.lower() == ".json" else load_yaml(content)
        except OSError as error:
            raise BuildError(f"{name} cannot be read: {error.strerror}.") from error
        except json.JSONDecodeError as error:
            place = f"line {error.lineno}, column {error.colno}"
            raise BuildError(f"{name}, {place}: not valid JSON: {error.msg}.") from error
        except yaml.MarkedYAMLError as error:
            mark = error.problem_mark
            place = f", line {mark.line + 1}, column {mark.column + 1}" if mark else ""
            raise BuildError(f"{name}{place}: not valid YAML: {error.problem}.") from error
        except (UnicodeDecodeError, yaml.reader.ReaderError) as error:
            at = error.start if isinstance(error, UnicodeDecodeError) else error.position
            raise BuildError(f"{name}, byte {at}: not UTF-8 text; save it as UTF-8.") from error
        except (RecursionError, ValueError, KeyError) as error:
            raise BuildError(f"{name} cannot be read: {error}.") from error


@dataclass(frozen=True, slots=True)
class Node:
    document: Document
    file: Path
    keys: tuple[str | int, ...]
    value: Any
    """None if the file has nothing there."""

    @property
    def place(self) -> str:
        steps = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in self.keys)
        return f"{self.document.name_of(self.file)}, at {steps.removeprefix('.') or 'the top'}"

    def fault(self, problem: str) -> BuildError:
        return BuildError(f"{self.place}: {problem}.")

    def expect(self, kind: type, words: str) -> Any:
        if not isinstance(self.value, kind):
            raise self.fault(f"it must be {words}")
        return self.value

    def at(self, key: str | int, value: Any) -> "Node":
        return Node(self.document, self.file, (*self.keys, key), value)

    @property
    def members(self) -> dict[str, Any]:
        return {} if self.value is None else self.expect(dict, "an object")

    def __getitem__(self, key: str) -> "Node":
        return self.at(key, self.members.get(key))

    def __iter__(self) -> Iterator["Node"]:
        items = [] if self.value is None else self.expect(list, "a list")
        return (self.at(index, item) for index, item in enumerate(items))

    def items(self) -> Iterator[tuple[str, "Node"]]:
        return ((key, self.at(key, value)) for key, value in self.members.items())

    def values(self) -> Iterator["Node"]:
        return (self.at(key, value) for key, value in self.members.items())

    def resolved(self) -> "Node":
        node, seen = self, set()
        while isinstance(node.value, dict) and "$ref" in node.value:
            if (node.file, node.keys) in seen:
                raise self["$ref"].fault("it leads back to itself")
            seen.add((node.file, node.keys))
            node = self.document.target(node["$ref"])
        return node

    def read(self, model: type[_Model], *keys: str) -> _Model:
        """Only these keys are checked, so a flaw in a part that no tool needs stops nothing."""
        given = {key: value for key in keys if (value := self.members.get(key)) is not None}
        try:
            return model.model_validate(given)
        except ValidationError as error:
            first = error.errors()[0]
            place = Node(self.document, self.file, (*self.keys, *first["loc"]), None)
            raise place.fault(first["msg"][0].lower() + first["msg"][1:]) from error
