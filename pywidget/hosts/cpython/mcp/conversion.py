"""MCP's tools and results in the core's terms."""

import json

from mcp import types

from ....protocol.json_codec import MAX_MEMBER_DEPTH, loads
from ....protocol.messages import Base64Image, ImageBlock
from ....tools import NO_RESULT, Annotations, ToolDefinition

# What every provider that takes images accepts.
_IMAGE_TYPES = ("image/png", "image/jpeg", "image/webp", "image/gif")
_MAX_IMAGE_CHARACTERS = 5_000_000
_IMAGE_NOTE = "[An image. If none follows these results, you cannot see it; do not guess.]"


def as_definition(tool: types.Tool, name: str) -> ToolDefinition:
    """The schema stays whole: a `$ref` is no use without its `$defs`."""
    hints = tool.annotations or types.ToolAnnotations()
    annotations = Annotations(hints.read_only_hint, hints.destructive_hint, hints.idempotent_hint)
    description = (tool.description or "").strip() or (tool.title or "").strip() or name
    try:
        # Passed on, one such schema would fail every request, whatever tool it is for.
        loads(json.dumps(tool.input_schema), MAX_MEMBER_DEPTH)
    except ValueError as error:
        raise ValueError(f"the schema of {name} cannot be used: {error}") from error
    return ToolDefinition(name, description, tool.input_schema, tool.title, annotations, "MCP")


def images_in(result: types.CallToolResult) -> tuple[ImageBlock, ...]:
    return tuple(
        ImageBlock(Base64Image(part.mime_type, part.data))
        for part in result.content
        if isinstance(part, types.ImageContent) and _is_for_models(part)
    )


def as_text(result: types.CallToolResult, *, with_images: bool) -> str:
    text = "\n".join(
        _IMAGE_NOTE if with_images and _is_for_models(part) else _part(part)
        for part in result.content
    )
    if not text and result.structured_content is not None:
        return json.dumps(result.structured_content, ensure_ascii=False)
    return text or NO_RESULT


def _is_for_models(part: types.ContentBlock) -> bool:
    return (
        isinstance(part, types.ImageContent)
        and part.mime_type in _IMAGE_TYPES
        and 0 < len(part.data) <= _MAX_IMAGE_CHARACTERS
    )


def _part(part: types.ContentBlock) -> str:
    match part:
        case types.TextContent():
            return part.text
        case types.ImageContent() | types.AudioContent():
            return _placeholder(part.mime_type, part.data)
        case types.ResourceLink():
            return f"[Resource {part.name}: {part.uri}]"
        case types.EmbeddedResource():
            resource = part.resource
            if isinstance(resource, types.TextResourceContents):
                return resource.text
            return _placeholder(resource.mime_type, resource.blob)


def _placeholder(media_type: str | None, base64: str) -> str:
    """A result is text, and as text one screenshot would fill the model's context."""
    return f"[Left out: {media_type or 'binary data'}, about {len(base64) * 3 // 4} bytes.]"
