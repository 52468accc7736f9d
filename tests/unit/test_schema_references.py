"""References in a tool's schema, which some servers drop."""

from support.agent import FakeTools
from support.model import OpenAIServer
from support.provider import talking_to


async def sent_schema(schema):
    server = OpenAIServer()
    server.will("Ok")
    await talking_to(server, tools=FakeTools(schema)).ask()
    return server.requests[0].json["tools"][0]["function"]["parameters"]


def ref(name, **beside):
    return {"$ref": f"#/$defs/{name}", **beside}


def having(**properties):
    return {"type": "object", "properties": properties}


async def test_references_are_written_out():
    sku = {"type": "string", "description": "General"}
    schema = having(
        order=ref("Order", description="Own"),
        default={"allOf": [ref("Sku")], "default": {"$ref": "data"}},
        same={"$ref": "#/properties/default"},
    )
    definitions = {"Order": having(skus={"type": "array", "items": ref("Sku")}), "Sku": sku}
    with_default = sku | {"default": {"$ref": "data"}}
    assert await sent_schema(schema | {"$defs": definitions}) == having(
        order=having(skus={"type": "array", "items": sku}) | {"description": "Own"},
        default=with_default,
        same=with_default,
    )


async def test_a_recursive_reference_stays_with_its_definition():
    definitions = {"$defs": {"Node": having(child=ref("Node"))}}
    sent = await sent_schema(having(root=ref("Node")) | definitions)
    assert sent == having(root=having(child=ref("Node"))) | definitions


async def test_references_that_would_double_at_every_level_stay_as_they_are():
    levels = {f"L{n}": having(a=ref(f"L{n + 1}"), b=ref(f"L{n + 1}")) for n in range(30)}
    schema = having(root=ref("L0")) | {"$defs": levels | {"L30": {"type": "string"}}}
    assert await sent_schema(schema) == schema
