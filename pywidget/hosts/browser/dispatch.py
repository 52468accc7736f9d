"""Serves a class's marked methods to the page, reading their arguments by their annotations."""

from collections.abc import Callable
from functools import partial
from typing import Any, Literal, TypeVar

from ...errors import AgentError, Code
from ...protocol.json_codec import ShapeError, reader
from .bridge import Bridge, Service

Method = TypeVar("Method", bound=Callable[..., Any])

Stub = Literal["run", "navigate", "read", "write", "notify", "interrupt", "answer", "custom"]
"""How the page sends an intent. `web/api/controller.ts` has one function for each but the last.

run        resolves when the work is over; a failure goes to the state
navigate   like run, and stops the page's running tools at once
read       resolves to the result or rejects, and takes an AbortSignal as a last argument
write      resolves or rejects
notify     returns nothing, and is dropped if Python has not been started
interrupt  like notify, but drops waiting intents and ends a worker that does not respond
answer     answers the pending confirmation, and throws if there is none
custom     the page's own code sends it
"""


def intent(stub: Stub, *, public: bool = True) -> Callable[[Method], Method]:
    """A public intent is declared in the published types, without its keyword-only parameters."""

    def mark(method: Method) -> Method:
        vars(method).update(stub=stub, public=public)
        return method

    return mark


def intents_of(kind: type) -> dict[str, Any]:
    """The marked methods, by their names in JavaScript."""
    return {camel_case(name): each for name, each in vars(kind).items() if hasattr(each, "stub")}


def camel_case(name: str) -> str:
    first, *rest = name.split("_")
    return first + "".join(word.title() for word in rest)


def parameters_of(method: Any) -> list[tuple[str, Any, bool]]:
    """The name and type of each parameter after `self`, and whether it has a default."""
    code = method.__code__
    positional = code.co_varnames[: code.co_argcount]
    required = len(positional) - len(method.__defaults__ or ())
    optional = {*positional[required:], *(method.__kwdefaults__ or ())}
    hints = method.__annotations__
    return [(name, kind, name in optional) for name, kind in hints.items() if name != "return"]


def serve(intents: object, bridge: Bridge) -> Service:
    def call(method: Any, *values: Any) -> Any:
        arguments = {}
        for at, (name, kind, optional) in enumerate(parameters_of(method)):
            value: Any = values[at] if at < len(values) else None
            # JSON has no `undefined`, so an argument that was left out arrives as null.
            if value is None and optional:
                continue
            try:
                arguments[name] = (bridge.error_from if kind is Exception else reader(kind))(value)
            except ShapeError as error:
                error.path = camel_case(name) + error.path
                raise AgentError(Code.INVALID_ARGUMENT, f"{error}.") from error
        return method(intents, **arguments)

    return {name: partial(call, method) for name, method in intents_of(type(intents)).items()}
