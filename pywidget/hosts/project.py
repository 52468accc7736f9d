"""Imports a project's own Python files."""

import importlib
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from types import ModuleType
from typing import Any

from ..errors import ConfigError
from ..testing import ScriptedModel
from ..tools import Toolbox, tools_in


def load_tools(folder: Path, files: Iterable[str]) -> Toolbox:
    functions = []
    for file in files:
        if not (found := tools_in(_import(folder, file))):
            raise ConfigError(f"{file} has no @tool function; list helper files under `include`.")
        functions += found
    return Toolbox(functions)


def load_script(folder: Path, file: str) -> ScriptedModel:
    model = getattr(_import(folder, file), "model", None)
    if not (isinstance(model, ScriptedModel) and model.questions):
        raise ConfigError(f"{file} must set `model` to a ScriptedModel of questions and steps.")
    return model


def load_function(folder: Path, file: str, name: str) -> Callable[..., Any]:
    function: Callable[..., Any] | None = getattr(_import(folder, file), name, None)
    if not callable(function):
        raise ConfigError(f"{file} has no function named {name}.")
    return function


def _import(folder: Path, file: str) -> ModuleType:
    """By name, so that a file which another one imports too is still run only once."""
    if str(folder) not in sys.path:
        sys.path.insert(0, str(folder))
    name = ".".join(Path(file).with_suffix("").parts).removesuffix(".__init__")
    try:
        module = importlib.import_module(name)
    except (SyntaxError, ValueError) as error:
        # This is all that Python says of a UTF-16 file, without even its name.
        if "null bytes" not in str(error):
            raise
        problem = f"{file}, or a file that it imports, is not UTF-8 text; save it as UTF-8."
        raise ConfigError(problem) from error
    if getattr(module, "__file__", None) != str(folder / file):
        raise ConfigError(f"{file} has the same name as the module {name}; rename the file.")
    return module
