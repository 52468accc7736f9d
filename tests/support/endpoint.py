"""An /ai endpoint that enforces the protocol to the letter, sharing no code with the product."""

import threading
from datetime import UTC, datetime
from urllib.parse import unquote
from uuid import uuid4

from jsonschema import Draft202012Validator

from .http import TIMEOUT_SECONDS, Drop, Gate, Response, json_response
from .model import Script, WireDialect

STRING, OBJECT = {"type": "string"}, {"type": "object"}
TEXT = {"type": "string", "pattern": r"\S"}
NULL = {"type": "null"}


def exact(required, optional=None):
    properties = {k: {"const": v} if isinstance(v, str) else v for k, v in required.items()}
    return {
        "type": "object",
        "properties": properties | (optional or {}),
        "required": list(required),
        "additionalProperties": False,
    }


def either(*schemas):
    return {"anyOf": list(schemas)}


def array(items, at_least=0):
    return {"type": "array", "items": items, "minItems": at_least}


TEXT_BLOCK = exact({"type": "text", "text": STRING})
IMAGE_SOURCE = either(
    exact({"type": "url", "url": TEXT}), exact({"type": "base64", "mediaType": TEXT, "data": TEXT})
)
CALL = {"callId": TEXT, "name": TEXT}
RESULT = {"status": {"enum": ["success", "error"]}, "content": array(TEXT_BLOCK, 1)}
BLOCKS = {
    "system": [TEXT_BLOCK],
    "user": [TEXT_BLOCK, exact({"type": "image", "source": IMAGE_SOURCE})],
    "assistant": [
        TEXT_BLOCK,
        exact({"type": "reasoning", "text": STRING}),
        exact({"type": "tool-call", **CALL, "input": OBJECT}),
    ],
    "tool": [exact({"type": "tool-result", **CALL, **RESULT})],
}
SHORT_ID = TEXT | {"maxLength": 64}
MESSAGE = either(
    *(
        exact({"id": SHORT_ID, "role": role, "blocks": array(either(*blocks), 1)})
        for role, blocks in BLOCKS.items()
    )
)
MODEL_STATE = either(NULL, exact({"format": TEXT, "data": {}}))
TITLE = {"title": either(NULL, STRING | {"maxLength": 256})}
AUDIT = {"traceId": either(NULL, SHORT_ID), "conversationId": either(NULL, STRING)}
MODEL_REQUEST = exact(
    {
        "responseMessageId": SHORT_ID,
        "messages": array(MESSAGE, 1),
        "modelState": MODEL_STATE,
        "tools": array(exact({"name": TEXT, "description": STRING, "inputSchema": OBJECT})),
    },
    {
        "model": either(NULL, TEXT),
        "temperature": either(NULL, {"type": "number"}),
        "maxTokens": either(NULL, {"type": "integer", "minimum": 1}),
    },
)
CONTEXT = exact({"messages": array(MESSAGE), "modelState": MODEL_STATE})
BODIES = {
    "POST /model/stream": exact({"request": MODEL_REQUEST}, AUDIT),
    "POST /tools/call": exact(
        {"name": TEXT, "arguments": OBJECT},
        AUDIT | dict.fromkeys(["toolCallId", "requestId"], either(NULL, STRING)),
    ),
    "POST /conversations": exact({}, TITLE),
    "PUT /conversations/{id}": exact(
        {"revision": {"type": "integer", "minimum": 0}, "context": CONTEXT}, TITLE
    ),
}


def failure(status, code, message="Refused by the test server."):
    return json_response({"error": {"code": code, "message": message}}, status)


class LoseResponse:
    """As a fault: the request takes effect, and then the connection breaks."""


class StrictEndpoint:
    """Routes are named like "PUT /conversations/{id}"."""

    def __init__(self):
        self.model = Script()
        self.tools = {}
        self.conversations = {}
        self.log = []
        """(route, request), in the order of arrival."""
        self.violations = []
        self.logged_in = True
        self._faults = {}
        self._changed = threading.Condition()

    def add_tool(self, name, run, schema=None, **annotations):
        definition = {
            "name": name,
            "title": None,
            "description": f"The tool {name}.",
            "inputSchema": schema or {"type": "object"},
            "annotations": annotations or None,
            "source": "LOCAL",
            "permissions": [],
        }
        self.tools[name] = definition, run

    def add_conversation(self, title, messages=(), model_state=None, revision=1, id=None):
        now = datetime.now(UTC).isoformat()
        conversation = {"conversationId": id or uuid4().hex, "title": title, "revision": revision}
        conversation |= {"status": "ACTIVE", "createdAt": now, "updatedAt": now}
        context = {"messages": list(messages), "modelState": model_state}
        entry = {"conversation": conversation, "context": context}
        self.conversations[conversation["conversationId"]] = entry
        return conversation

    def disturb(self, route, *faults):
        """The route's next requests meet these in turn: a Response, a Gate, Drop, LoseResponse,
        or None to pass."""
        self._faults.setdefault(route, []).extend(faults)

    def stop_disturbing(self):
        self._faults.clear()

    def requests(self, route):
        return [request for name, request in self.log if name == route]

    def wait_until(self, condition):
        with self._changed:
            assert self._changed.wait_for(condition, TIMEOUT_SECONDS), "the server never saw that"

    def route_of(self, method, path):
        prefix, _, conversation_id = path.partition("/conversations/")
        return (
            f"{method} {prefix}{'/conversations/{id}' if conversation_id else ''}",
            conversation_id,
        )

    def __call__(self, request, path):
        route, conversation_id = self.route_of(request.method, path)
        with self._changed:
            self.log.append((route, request))
            self._changed.notify_all()
            fault = (self._faults.get(route) or [None]).pop(0)
        if isinstance(fault, Gate):
            fault.hold()
        if isinstance(fault, Response):
            return fault
        if fault is Drop:
            raise Drop
        with self._changed:
            response = self._answer(route, request, unquote(conversation_id))
            self._changed.notify_all()
        if fault is LoseResponse:
            raise Drop
        return response

    def _answer(self, route, request, conversation_id):
        if not self.logged_in:
            return failure(401, "AUTH_REQUIRED")
        if route in BODIES and (problem := self._problem(route, request, conversation_id)):
            self.violations.append(f"{route}: {problem}")
            return failure(400, "INVALID_ARGUMENT", problem)
        entry = self.conversations.get(conversation_id)
        match route:
            case "GET /tools":
                return json_response({"tools": [tool for tool, _ in self.tools.values()]})
            case "POST /tools/call":
                return self._call(request.json)
            case "POST /model/stream":
                return self.model.respond(request, WireDialect())
            case "GET /conversations":
                listed = [entry["conversation"] for entry in self.conversations.values()]
                listed.sort(key=lambda conversation: conversation["updatedAt"], reverse=True)
                return json_response({"conversations": listed})
            case "POST /conversations":
                created = self.add_conversation(request.json.get("title"), revision=0)
                return json_response({"conversation": created})
            case "DELETE /conversations/{id}":
                self.conversations.pop(conversation_id, None)
                return Response(204)
            case "GET /conversations/{id}" | "PUT /conversations/{id}" if not entry:
                return failure(404, "CONVERSATION_NOT_FOUND")
            case "GET /conversations/{id}":
                return json_response(entry)
            case "PUT /conversations/{id}":
                return self._save(entry, request.json)
        return Response(404)

    def _problem(self, route, request, conversation_id):
        if request.headers.get("content-type") != "application/json":
            return "the body is not declared as JSON"
        body = request.json
        for error in Draft202012Validator(BODIES[route]).iter_errors(body):
            return f"{error.json_path}: {error.message[:300]}"
        holder = body.get("request") or body.get("context") or {}
        ids = [message["id"] for message in holder.get("messages", [])]
        if len(set(ids)) < len(ids):
            return "a message id is used twice"
        for other_id, other in self.conversations.items():
            taken = {message["id"] for message in other["context"]["messages"]}
            if conversation_id not in ("", other_id) and taken & set(ids):
                return "a message id belongs to another conversation"
        return None

    def _call(self, body):
        if body["name"] not in self.tools:
            return failure(404, "TOOL_FAILED")
        content = self.tools[body["name"]][1](**body["arguments"])
        result = {"toolCallId": body.get("toolCallId"), "content": content, "isError": False}
        return json_response(result)

    def _save(self, entry, body):
        conversation = entry["conversation"]
        if body["revision"] != conversation["revision"]:
            return failure(409, "CONVERSATION_CONFLICT")
        conversation["title"] = body.get("title") or conversation["title"]
        conversation["revision"] += 1
        conversation["updatedAt"] = datetime.now(UTC).isoformat()
        entry["context"] = body["context"]
        return json_response({"conversation": conversation})
