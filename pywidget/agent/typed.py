"""A value of any type that a tool's parameter can have, as it comes from the model or the user."""

from typing import Any

from ..errors import ConfigError, ToolError
from ..protocol.json_codec import JsonObject
from ..scope import Scope
from ..tools.checking.argument import InvalidArgumentError
from ..tools.functions.signature import Signature


class InvalidValueError(ValueError):
    def __init__(self, path: tuple[str, ...], reason: str) -> None:
        super().__init__(f"{'.'.join(path)}: {reason}" if path else reason)
        self.path = path
        self.reason = reason


class Typed:
    def __init__(self, hint: Any, purpose: str) -> None:
        def holder(value: Any) -> None: ...

        holder.__annotations__ = {"value": hint}
        try:
            self._signature = Signature(holder, purpose)
        except ConfigError as error:
            raise ConfigError(f"{hint!r} cannot be {purpose}: as a tool's {error}.") from error
        whole = self._signature.schema
        [(self._key, schema)] = whole["properties"].items()
        self.schema: JsonObject = schema | ({"$defs": whole["$defs"]} if "$defs" in whole else {})

    async def read(self, value: Any, scope: Scope) -> Any:
        """From JSON. Raises InvalidValueError."""
        given = {self._key: value}
        if fault := await scope.check(self._signature.schema, given):
            raise InvalidValueError(fault.path[1:], fault.reason)
        try:
            return self._signature.convert(given)["value"]
        except ToolError as error:
            cause = error.__cause__
            faults = cause.faults if isinstance(cause, InvalidArgumentError) else [((), str(cause))]
            raise InvalidValueError(tuple(map(str, faults[0][0])), faults[0][1]) from error
