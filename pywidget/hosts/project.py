"""Imports a project's own Python files."""

# ruff: noqa: PLC0415 (most projects have only tools)

import importlib
import sys
import traceback
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any

from ..errors import ConfigError
from ..tools import Toolbox, tools_in

if TYPE_CHECKING:
    from ..agent import Agent
    from ..testing import ScriptedModel


def load_tools(folder: Path, files: Iterable[str]) -> Toolbox:
    functions = []
    for file in files:
        if not (found := tools_in(_import(folder, file))):
            raise ConfigError(f"{file} has no @tool function; list helper files under `include`.")
        functions += found
    return Toolbox(functions)


def load_agent(folder: Path, file: str) -> "Agent":
    from ..agent import Agent

    if not isinstance(agent := getattr(_import(folder, file), "agent", None), Agent):
        raise ConfigError(f"{file} must set `agent = Agent(...)`.")
    return agent


def load_script(folder: Path, file: str) -> "ScriptedModel":
    from ..testing import ScriptedModel

    model = getattr(_import(folder, file), "model", None)
    if not (isinstance(model, ScriptedModel) and model.questions):
        raise ConfigError(f"{file} must set `model` to a ScriptedModel of questions and steps.")
    return model


def load_function(folder: Path, file: str, name: str) -> Callable[..., Any]:
    function: Callable[..., Any] | None = getattr(_import(folder, file), name, None)
    if not callable(function):
        raise ConfigError(f"{file} has no function named {name}.")
    return function


def explain(error: BaseException, folder: Path) -> str:
    """With the last line of the project's own that it passed."""
    places = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
    text = str(error)
    if isinstance(error, SyntaxError):
        places, text = [*places, (error.filename or "", error.lineno)], error.msg
    if not isinstance(error, ConfigError):
        text = f"{type(error).__name__}: {text}"
    for file, line in reversed(places):
        # A virtual environment may be in the folder too.
        if Path(file).is_relative_to(folder) and "site-packages" not in Path(file).parts:
            return f"{Path(file).relative_to(folder)}, line {line}: {text}"
    return text


@contextmanager
def naming_the_line(folder: Path) -> Iterator[None]:
    try:
        yield
    except (Exception, SystemExit) as error:
        raise ConfigError(explain(error, folder)) from error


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
