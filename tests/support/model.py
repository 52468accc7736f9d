"""A scripted model, which servers play in the OpenAI dialect or as an /ai stream.

A reply is a list of steps: text (a string), `Think`, `Call`, `Finish`, a `Gate` to wait at,
`Drop` to break the connection, or bytes to send as they are. In place of a reply there can be a
`Response`, or a function from the request's JSON to either.
"""

import json
from dataclasses import dataclass
from itertools import count

from .http import Drop, Gate, Response, json_response

_call_numbers = count(1)
_STREAM = {"Content-Type": "text/event-stream"}


@dataclass
class Think:
    text: str


@dataclass
class Call:
    name: str
    arguments: dict | str = "{}"
    id: str = ""

    def __post_init__(self):
        self.id = self.id or f"call-{next(_call_numbers)}"
        if not isinstance(self.arguments, str):
            self.arguments = json.dumps(self.arguments)


@dataclass
class Finish:
    """Ends the reply early: at the length limit, or for the provider's own `reason`."""

    reason: str = ""


class Script:
    def __init__(self):
        self.replies = []
        self.requests = []
        self.summary = None
        """If set, this answers each request for a summary, and the script is not asked."""

    def will(self, *replies):
        """Each reply is a list of steps, or a single one."""
        self.replies += replies

    def respond(self, request, dialect):
        self.requests.append(request)
        if self.summary and b"You keep the notes" in request.body:
            return Response(200, _play([self.summary], dialect), _STREAM)
        if not self.replies:
            return json_response({"error": {"message": "The test's script has run out."}}, 400)
        reply = self.replies.pop(0)
        reply = reply(request.json) if callable(reply) and reply is not Drop else reply
        if isinstance(reply, Response):
            return reply
        return Response(200, _play(reply if isinstance(reply, list) else [reply], dialect), _STREAM)


def _play(steps, dialect):
    for step in [*steps, None]:
        if step is Drop:
            raise Drop
        if isinstance(step, Gate):
            step.hold()
        elif isinstance(step, bytes):
            yield step
        else:
            for event in dialect.end() if step is None else dialect.step(step):
                data = event if isinstance(event, str) else json.dumps(event, ensure_ascii=False)
                name = f"event: {event['type']}\n" if hasattr(dialect, "named_events") else ""
                yield f"{name}data: {data}\n\n".encode()


class OpenAIDialect:
    def __init__(self, taken=31):
        self.calls, self.finish, self.taken = 0, "stop", taken

    def step(self, step):
        match step:
            case str():
                yield {"choices": [{"delta": {"content": step}}]}
            case Think(text):
                yield {"choices": [{"delta": {"reasoning_content": text}}]}
            case Call(name, arguments, call_id):
                function = {"name": name.replace(".", "_"), "arguments": arguments}
                call = {"index": self.calls, "id": call_id, "function": function}
                self.calls, self.finish = self.calls + 1, "tool_calls"
                yield {"choices": [{"delta": {"tool_calls": [call]}}]}
            case Finish(reason):
                self.finish = reason or "length"

    def end(self):
        yield {"choices": [{"delta": {}, "finish_reason": self.finish}]}
        yield {"choices": [], "usage": {"prompt_tokens": self.taken, "completion_tokens": 9}}
        yield "[DONE]"


class WireDialect:
    def __init__(self):
        self.blocks, self.stop_reason = [], "end-turn"

    def step(self, step):
        match step:
            case str():
                yield from self.write({"type": "text"}, {"text": step})
            case Think(text):
                yield from self.write({"type": "reasoning"}, {"text": text})
            case Call(name, arguments, call_id):
                self.stop_reason = "tool-use"
                block = {"type": "tool-call", "callId": call_id, "name": name}
                yield from self.write(block, {"argumentsDelta": arguments})
            case Finish():
                self.stop_reason = "max-tokens"

    def write(self, block, delta):
        if self.blocks[-1:] != [block]:
            yield {"type": "block-start", "index": len(self.blocks), "block": block}
            self.blocks.append(block)
        delta = {"type": block["type"], **delta}
        yield {"type": "block-delta", "index": len(self.blocks) - 1, "delta": delta}

    def end(self):
        for index in range(len(self.blocks)):
            yield {"type": "block-stop", "index": index}
        usage = {"inputTokens": 31, "outputTokens": 9, "totalTokens": 40}
        yield {
            "type": "message-stop",
            "stopReason": self.stop_reason,
            "usage": usage,
            "modelState": None,
        }


class OpenAIServer(Script):
    """An OpenAI-compatible API at /v1 that any origin may call."""

    url = None
    key = None

    def __call__(self, request):
        key = request.headers.get("authorization") or request.headers.get("x-api-key", "")
        if request.method == "OPTIONS":
            response = Response(204)
        elif self.key and self.key != key.removeprefix("Bearer "):
            response = json_response({"error": {"message": "Invalid API Key"}}, 401)
        else:
            response = self.answer(request)
        allowed = {
            "Access-Control-Allow-Origin": "*",
            "Access-Control-Allow-Headers": request.headers.get(
                "access-control-request-headers", ""
            ),
        }
        return Response(response.status, response.body, allowed | response.headers)

    def answer(self, request):
        if request.path != "/v1/chat/completions":
            return json_response({"error": {"message": "No such route."}}, 404)
        return self.respond(request, OpenAIDialect())
