"""A request that the gateway does not serve, and the wire's envelope for saying so."""

from collections.abc import Mapping
from typing import Any

from starlette.responses import Response

from ..errors import AgentError, Code
from ..protocol.json_codec import dumps


def json_response(
    value: Any, status: int = 200, headers: Mapping[str, str] | None = None
) -> Response:
    return Response(dumps(value), status, headers, "application/json")


class RefusedError(AgentError):
    """Its message is meant for the visitor."""

    status: int

    def __init__(
        self,
        status: int,
        code: Code,
        message: str,
        headers: Mapping[str, str] | None = None,
        **details: Any,
    ) -> None:
        super().__init__(code, message, status=status)
        self._headers = headers
        self._details = details

    def response(self) -> Response:
        error = {"code": self.code, "message": self.message, **self._details}
        return json_response({"error": error}, self.status, self._headers)


def invalid(message: str) -> RefusedError:
    return RefusedError(400, Code.INVALID_ARGUMENT, message)
