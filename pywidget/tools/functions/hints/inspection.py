"""Inspects every part of a hint, so that no limit or annotation in it is silently ignored."""

from collections.abc import Iterable, Iterator
from dataclasses import fields, is_dataclass
from typing import Annotated, Any, Literal, TypeVar, get_args, get_origin, get_type_hints

import annotated_types as at
from mashumaro.jsonschema.annotations import Annotation
from mashumaro.jsonschema.models import JSONSchema
from mashumaro.types import Alias
from typing_extensions import deprecated, is_typeddict

from ....errors import ConfigError
from ..user import User

BOUNDS = (at.Gt, at.Ge, at.Lt, at.Le, at.MultipleOf)
LENGTHS = (at.MinLen, at.MaxLen)

_MASHUMARO_MARKS = (Annotation, JSONSchema, Alias)
# pydantic reads these in the `metadata` of a dataclass's field.
_FIELD_LIMITS = {"gt", "ge", "lt", "le", "multiple_of", "min_length", "max_length", "pattern"}
# A default from one of these is an instruction to that library, and not a value.
_DECLARING_PACKAGES = ("annotated_types", "dataclasses", "fastapi", "typer")


class NeedsPydanticError(Exception):
    """Names the part of a hint that only pydantic can read."""


def check_hint(hint: Any, default: Any) -> None:
    """Raises ConfigError for what nothing here would enforce, or else NeedsPydanticError."""
    if _package(type(default)) in _DECLARING_PACKAGES and not _is_from_pydantic(default):
        raise ConfigError(f"has the default {_name(default)}, which a tool cannot act on")
    types = list(types_in(hint, []))
    if User in types:
        raise ConfigError("would let the model say who the user is; hint it as just User")
    marks = [mark for each in types for mark in marks_of(each)]
    for each in (default, *marks):
        if _package(type(each)) == "fastapi" and _name(each) in ("Header", "Cookie"):
            raise ConfigError(f"has {_name(each)}, but the model would make up its value")
    reasons = [each for each in (default, *types, *marks) if _is_from_pydantic(each)]
    reasons += [mark for mark in marks if isinstance(mark, at.Predicate)]
    reasons += [each for each in types if _has_pydantic_fields(get_origin(each) or each)]
    # Not `Timezone`, which pydantic ignores. None is how `conint` marks a limit as unset.
    known = (*BOUNDS, *LENGTHS, at.Predicate, deprecated, type(None))
    for mark in marks:
        understood = isinstance(mark, known) or _is_from_pydantic(mark) or note_in(mark) is not None
        if not understood and (reasons or not isinstance(mark, _MASHUMARO_MARKS)):
            raise ConfigError(f"is annotated with {_name(mark)}, which would not be enforced")
    if any(isinstance(each, TypeVar) for each in types) and any(
        isinstance(mark, (*BOUNDS, *LENGTHS)) for mark in marks
    ):
        # mashumaro drops the limits of a generic class's arguments.
        raise NeedsPydanticError("limits and a generic class")
    if reasons:
        raise NeedsPydanticError(_name(reasons[0]))


def marks_of(hint: Any) -> list[Any]:
    """What `Annotated` adds to it."""
    return list(ungrouped(get_args(hint)[1:])) if get_origin(hint) is Annotated else []


def ungrouped(marks: Iterable[Any]) -> Iterator[Any]:
    for mark in marks:
        grouped = isinstance(mark, at.GroupedMetadata) and not _is_from_pydantic(mark)
        yield from ungrouped(mark) if grouped and not isinstance(mark, type) else [mark]


def description_in(marks: Iterable[Any]) -> str:
    return "\n".join(filter(None, map(note_in, marks)))


def note_in(mark: Any) -> str | None:
    if mark is ...:
        # LangChain writes `Annotated[str, ..., "The name"]` for a value without a default.
        return ""
    if isinstance(mark, at.Unit):
        return f"In {mark.unit}."
    # Several packages have a `Doc`.
    note = getattr(mark, "documentation", mark)
    return note if isinstance(note, str) else None


def field_hints(record: type) -> dict[str, Any]:
    # A class that is made inside a function cannot find itself by name.
    names = {record.__name__: record}
    names |= {each.__name__: each for each in getattr(record, "__type_params__", ())}
    try:
        try:
            return get_type_hints(record, include_extras=True)
        except NameError:
            return get_type_hints(record, localns=names, include_extras=True)
    except (NameError, AttributeError, SyntaxError, TypeError) as error:
        raise ConfigError(f"has a type hint that cannot be resolved: {error}") from error


def named_by(hint: Any) -> list[Any]:
    """The type that a `type` statement or a NewType gives a name to."""
    return [getattr(hint, key) for key in ("__value__", "__supertype__") if hasattr(hint, key)]


def pydantic_members(typed_dict: Any) -> dict[str, Any]:
    """Its configuration and validators, with those of its bases."""
    members: dict[str, Any] = {}
    for base in typed_dict_bases(typed_dict):
        members |= pydantic_members(get_origin(base) or base)
    own = vars(typed_dict).items()
    return members | {k: v for k, v in own if k == "__pydantic_config__" or _is_from_pydantic(v)}


def typed_dict_bases(typed_dict: Any) -> list[Any]:
    bases = vars(typed_dict).get("__orig_bases__", ())
    return [base for base in bases if is_typeddict(get_origin(base) or base)]


def types_in(hint: Any, seen: list[Any]) -> Iterator[Any]:
    # By identity, since not every hint can be hashed.
    if any(hint is each for each in seen):
        return
    seen.append(hint)
    yield hint
    origin, inner = get_origin(hint), list(get_args(hint))
    kind = origin or hint
    if origin is Annotated:
        inner = inner[:1]
    elif origin is Literal:
        inner = []
    elif is_typeddict(kind) or is_dataclass(kind) or hasattr(kind, "_fields"):
        inner += field_hints(kind).values()
        _check_bases(kind, seen)
    else:
        inner += named_by(kind)
    for each in inner:
        yield from types_in(each, seen)


def _check_bases(record: type, seen: list[Any]) -> None:
    """Neither library carries a limit from `class Page(Box[PositiveInt])` to the field."""
    bases = [base for each in record.__mro__ for base in vars(each).get("__orig_bases__", ())]
    given = [argument for base in bases for argument in get_args(base)]
    within = (each for argument in given for each in (argument, *types_in(argument, [*seen])))
    if any(map(marks_of, within)):
        raise ConfigError(f"has {record.__name__}, whose base class would lose its limits")


def _has_pydantic_fields(kind: Any) -> bool:
    if hasattr(kind, "__pydantic_config__") or (is_typeddict(kind) and pydantic_members(kind)):
        return True
    if not (isinstance(kind, type) and is_dataclass(kind)):
        return False
    members = [member for base in kind.__mro__ for member in vars(base).values()]
    return any(map(_is_from_pydantic, members)) or any(
        _is_from_pydantic(each.default) or _FIELD_LIMITS & each.metadata.keys()
        for each in fields(kind)
    )


def _is_from_pydantic(value: Any) -> bool:
    kind = value if isinstance(value, type) else type(value)
    return hasattr(value, "__get_pydantic_core_schema__") or any(
        _package(base) in ("pydantic", "pydantic_core") for base in kind.__mro__
    )


def _package(kind: type) -> str:
    return kind.__module__.partition(".")[0]


def _name(value: Any) -> str:
    return getattr(value, "__name__", type(value).__name__)
