"""The wire's values as JSON, with every kind of member in use."""

_IMAGE = {"type": "base64", "mediaType": "image/png", "data": "iVBORw0K"}
_RESULT = {"status": "success", "content": [{"type": "text", "text": "4"}]}
_BLOCKS = {
    "system": [{"type": "text", "text": "Be brief."}],
    "user": [{"type": "text", "text": "Hi"}, {"type": "image", "source": _IMAGE}],
    "assistant": [
        {"type": "reasoning", "text": "Hm"},
        {"type": "tool-call", "callId": "c", "name": "look", "input": {"a": 1}},
    ],
    "tool": [{"type": "tool-result", "callId": "c", "name": "look", **_RESULT}],
}

CONTEXT = {
    "messages": [{"id": role, "role": role, "blocks": blocks} for role, blocks in _BLOCKS.items()],
    "modelState": {"format": "pywidget-sealed/v1", "data": {"state": "{}", "signature": "0"}},
}
CONVERSATION = {
    "conversationId": "a",
    "title": "Hi",
    "revision": 1,
    "status": "ACTIVE",
    "createdAt": "2026-01-01T00:00:00Z",
    "updatedAt": "2026-01-01T00:00:00Z",
}
MODEL_TOOL = {"name": "look", "description": "Looks.", "inputSchema": {"type": "object"}}
TOOL = MODEL_TOOL | {
    "title": None,
    "annotations": {"readOnlyHint": True},
    "source": "LOCAL",
    "permissions": ["a"],
}
