"""Replaces the type variables of a generic alias or TypedDict with its arguments."""

from collections.abc import Mapping
from types import GenericAlias
from typing import Any, TypeVar, get_args, get_origin


def is_alias(hint: Any) -> bool:
    """Whether a `type` statement or `TypeAliasType` made it. It may have been given arguments."""
    return type(get_origin(hint) or hint).__name__ == "TypeAliasType"


def alias_value(hint: Any) -> Any:
    """`list[int]` for `X[int]`, given `type X[T] = list[T]`."""
    if not (alias := get_origin(hint)):
        return hint.__value__
    # Python matches arguments to parameters, with defaults and *Ts, when a hint is subscripted.
    template: Any = GenericAlias(tuple, (*alias.__parameters__, alias.__value__))
    return get_args(template[get_args(hint)])[-1]


def substitute(hint: Any, arguments: Mapping[Any, Any]) -> Any:
    if isinstance(hint, TypeVar):
        return arguments.get(hint, hint)
    variables = getattr(hint, "__parameters__", ()) if get_origin(hint) else ()
    return hint[tuple(arguments.get(each, each) for each in variables)] if variables else hint
