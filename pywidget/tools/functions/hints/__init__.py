"""A parameter's type hint as a JSON Schema, and JSON as a value of that type.

mashumaro reads the standard library's types. pydantic reads a hint that has anything of its own in
it, and is in the browser only if the project requires it. Import this package only when it is
needed: it is slow, and the agent's worker has none of its libraries.
"""

from importlib.util import find_spec
from inspect import Parameter
from typing import Any

from ....errors import ConfigError
from ...checking.argument import Argument
from .inspection import NeedsPydanticError, check_hint
from .standard import describe_standard


def describe(parameter: Parameter, hint: Any) -> Argument:
    try:
        check_hint(hint, parameter.default)
        return Argument(parameter.name, *describe_standard(hint))
    except NeedsPydanticError as reason:
        if not find_spec("pydantic"):
            raise ConfigError(
                f"has {reason}, which takes pydantic to check; list that under `requirements`"
            ) from None
    from .with_pydantic import describe_with_pydantic  # noqa: PLC0415

    return describe_with_pydantic(parameter, hint)
