"""Reads the file of `pywidget eval`."""

import json
from pathlib import Path

import yaml

from pywidget.errors import ConfigError
from pywidget.hosts.cpython.text import as_text
from pywidget.hosts.terminal.evaluation import Case, read_cases

from .openapi.yaml_loader import load_yaml


def load_cases(file: Path) -> list[Case]:
    """From YAML, or from JSON."""
    text = as_text(file.read_bytes(), str(file))
    try:
        if file.suffix.lower() == ".json":
            return read_cases(json.loads(text), str(file))
        listed = load_yaml(text.encode())
        _refuse_repeated_keys(yaml.compose(text, yaml.CSafeLoader), set())
    except json.JSONDecodeError as error:
        raise ConfigError(f"{file}, line {error.lineno}: {error.msg}.") from error
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise ConfigError(f"{file}{line}: {error.problem}.") from error
    except (yaml.YAMLError, RecursionError) as error:
        raise ConfigError(f"{file} cannot be read: {error}") from error
    return read_cases(listed, str(file))


def _refuse_repeated_keys(node: yaml.Node | None, seen: set[yaml.Node]) -> None:
    """A case that lacks its dash would otherwise replace the one before it."""
    if not isinstance(node, yaml.CollectionNode) or node in seen:
        return
    seen.add(node)
    keys = set()
    for item in node.value:
        key, value = item if isinstance(node, yaml.MappingNode) else (None, item)
        if key and key.value in keys:
            problem = f"`{key.value}` is there twice; each case begins with a dash"
            raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
        keys.add(key and key.value)
        _refuse_repeated_keys(value, seen)
