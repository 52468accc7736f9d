"""A call's result as a response: JSON, or a tool stream for a client that has a card."""

import asyncio
from contextlib import suppress

from starlette.responses import Response
from starlette.types import Message, Receive, Scope, Send

from ..protocol.wire.tool_stream import MEDIA_TYPE, error_line, progress_line, result_parts
from .bodies import CallBody
from .call_records import CallResult
from .limits import GatewayLimits
from .refusal import RefusedError, json_response
from .tools import Client
from .transfer import PacedResponse

# Progress is polled, so a tool can report it from any thread and at any rate.
_PROGRESS_SECONDS = 0.1


def result_response(body: CallBody, result: CallResult, limits: GatewayLimits) -> Response:
    if not body.attachments:
        return json_response(result.on_wire(body))
    response = PacedResponse(result_parts(result.on_wire(body), result.attachments), limits)
    response.headers["Content-Type"] = MEDIA_TYPE
    return response


async def call_response(
    body: CallBody, call: asyncio.Task[CallResult], client: Client, limits: GatewayLimits
) -> Response:
    """Starts no response before the tool reports progress, so a refusal keeps its HTTP status."""
    while client.has_card and not call.done():
        if client.progress:
            return _ProgressResponse(body, call, client, limits)
        await asyncio.wait([call], timeout=_PROGRESS_SECONDS)
    return result_response(body, await call, limits)


class _ProgressResponse(Response):
    def __init__(
        self, body: CallBody, call: asyncio.Task[CallResult], client: Client, limits: GatewayLimits
    ) -> None:
        # Without this header, nginx holds the lines back.
        super().__init__(headers={"X-Accel-Buffering": "no"}, media_type=MEDIA_TYPE)
        del self.headers["Content-Length"]
        self._request, self._call, self._client, self._limits = body, call, client, limits

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_body(message: Message) -> None:
            if message["type"] == "http.response.body":
                await send(message)

        await send({"type": "http.response.start", "status": 200, "headers": self.raw_headers})
        with suppress(TimeoutError):
            await self._send_progress(send)
            await PacedResponse(self._ending(), self._limits)(scope, receive, send_body)

    async def _send_progress(self, send: Send) -> None:
        sent = None
        while not self._call.done():
            if (latest := self._client.progress) and latest != sent:
                line = progress_line(sent := latest)
                async with asyncio.timeout(self._limits.max_stall_seconds):
                    await send({"type": "http.response.body", "body": line, "more_body": True})
            await asyncio.wait([self._call], timeout=_PROGRESS_SECONDS)

    def _ending(self) -> list[bytes]:
        try:
            result = self._call.result()
        except RefusedError as error:
            return [error_line(error)]
        return result_parts(result.on_wire(self._request), result.attachments)
