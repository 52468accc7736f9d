"""The dialects against the vendors' own SDKs: their types judge our requests, and their readers
get the same streams as ours."""

import json
from functools import cache

import anthropic
import httpx2
import jsonschema
import openai
import pytest
from anthropic.types import message_create_params
from openai.types.chat import completion_create_params
from openai.types.responses import response_create_params
from pydantic import ConfigDict, TypeAdapter
from pydantic.json_schema import GenerateJsonSchema
from support.agent import PHOTO, FakeTools, FakeTransport, message
from support.http import Request
from support.model import Call, Finish, OpenAIServer, Script, Think
from support.provider import URL, capture, talking_to
from support.vendors import Claude, Gpt, MessagesDialect, ResponsesDialect

from pywidget.memory import MemorySettings
from pywidget.models import Provider, ProviderModel
from pywidget.protocol.messages import ImageBlock, Message, UrlImage
from pywidget.protocol.stream import MessageStop, ModelRequest, RunContext
from pywidget.runtime.reply_builder import ReplyBuilder

PARAMETERS = {
    "openai": completion_create_params.CompletionCreateParamsStreaming,
    "openai-responses": response_create_params.ResponseCreateParamsStreaming,
    "anthropic": message_create_params.MessageCreateParamsStreaming,
}
SERVERS = {"openai": OpenAIServer, "openai-responses": Gpt, "anthropic": Claude}


class Closed(GenerateJsonSchema):
    """A key that the SDK does not know is an error, as it is for the API."""

    def typed_dict_schema(self, schema):
        return {"additionalProperties": False} | super().typed_dict_schema(schema)

    def handle_invalid_for_json_schema(self, schema, error_info):
        return {"not": {}}


@cache
def validator(api):
    adapter = TypeAdapter(list[PARAMETERS[api]], config=ConfigDict(arbitrary_types_allowed=True))
    return jsonschema.Draft202012Validator(adapter.json_schema(schema_generator=Closed))


@pytest.mark.parametrize("api", PARAMETERS)
@pytest.mark.parametrize("effort", [None, "none", "minimal", "high"])
async def test_every_request_of_a_varied_conversation_has_the_sdks_types(api, effort):
    # OpenAI's Chat Completions has no reasoning to send back, and Anthropic no temperature.
    thought = [] if api == "openai" else [Think("Hm")]
    settings = {"reasoning_effort": effort, "max_output_tokens": 5}
    settings |= {} if api == "anthropic" else {"temperature": 0.5}
    server = SERVERS[api]()
    server.summary = "Notes"
    server.will([*thought, "Looking", Call("look", {"n": 1}), Call("missing")], [*thought, "Yes"])
    server.will(["So far", Finish()], Call("look"), "Done " * 3000, "Welcome", "Bye")
    parts = {"instructions": "Be brief.", "memory": MemorySettings(2, 3000)}
    agent = talking_to(server, api, settings, tools=FakeTools(), **parts)
    await agent.ask("See", [PHOTO, ImageBlock(UrlImage("https://pictures.test/a.png"))])
    await agent.ask("More")
    await agent.continue_answer()
    await agent.ask("Thanks")
    await agent.ask("That is all")
    assert agent.texts[-1] == "Bye"
    assert any(b"You keep the notes" in request.body for request in server.requests)
    bodies = [request.json for request in server.requests]
    validator(api).validate(bodies)
    assert not validator(api).is_valid([bodies[0] | {"unknown": 1}])


def played(dialect, *steps):
    (script := Script()).will(list(steps))
    return b"".join(script.respond(Request("POST", "/", {}, b""), dialect).body).decode()


def client(kind, stream):
    def respond(_):
        return httpx2.Response(200, text=stream, headers={"Content-Type": "text/event-stream"})

    http = httpx2.Client(transport=httpx2.MockTransport(respond))
    return kind(api_key="none", base_url=URL, http_client=http)


def read_by_chat_sdk(stream):
    with client(openai.OpenAI, stream).chat.completions.stream(model="m", messages=[]) as events:
        done = events.until_done().current_completion_snapshot
    reply, usage = done.choices[0].message, done.usage
    calls = [
        (c.id, c.function.name, json.loads(c.function.arguments)) for c in reply.tool_calls or ()
    ]
    counts = usage.prompt_tokens, usage.completion_tokens, usage.prompt_tokens_details.cached_tokens
    cut = done.choices[0].finish_reason == "length"
    return reply.content or "", getattr(reply, "reasoning_content", ""), calls, counts, cut


def read_by_responses_sdk(stream):
    events = client(openai.OpenAI, stream).responses.create(model="m", input="", stream=True)
    done = list(events)[-1].response
    thoughts = [i.summary or i.content for i in done.output if i.type == "reasoning"]
    reasoning = "".join("\n\n".join(part.text for part in parts) for parts in thoughts)
    calls = [
        (i.call_id, i.name, json.loads(i.arguments))
        for i in done.output
        if i.type == "function_call"
    ]
    usage = done.usage
    counts = usage.input_tokens, usage.output_tokens, usage.input_tokens_details.cached_tokens
    return done.output_text, reasoning, calls, counts, done.status == "incomplete"


def read_by_messages_sdk(stream):
    messages = client(anthropic.Anthropic, stream).messages
    with messages.stream(model="m", max_tokens=9, messages=[]) as events:
        done = events.get_final_message()
    text, reasoning = (
        "".join(getattr(b, k, "") for b in done.content) for k in ("text", "thinking")
    )
    calls = [(b.id, b.name, b.input) for b in done.content if b.type == "tool_use"]
    cached = done.usage.cache_read_input_tokens
    counts = done.usage.input_tokens + cached, done.usage.output_tokens, cached
    return text, reasoning, calls, counts, done.stop_reason == "max_tokens"


async def read_by_us(api, stream):
    model = ProviderModel(Provider(URL, "m", api=api), FakeTransport((200, stream)))
    request, assembly = (
        ModelRequest("reply", (message("user", "Hi"),), None, ()),
        ReplyBuilder(10**6),
    )
    async for event in model.stream(request, RunContext("t", None)):
        if not isinstance(event, MessageStop):
            assembly.add(event)
    reply, usage = Message("m", "assistant", assembly.finish(event, set()).blocks), event.usage
    calls = [(call.call_id, call.name, call.input) for call in reply.calls]
    counts = usage.input_tokens, usage.output_tokens, usage.cached_input_tokens or 0
    return reply.text, reply.reasoning, calls, counts, event.stop_reason == "max-tokens"


READERS = {
    "openai": read_by_chat_sdk,
    "openai-responses": read_by_responses_sdk,
    "anthropic": read_by_messages_sdk,
}
BUSY_REPLY = Think("One\n\nTwo"), "Looking ☃", Call("look", {"n": [1, "é"]}), Call("look")
STREAMS = {
    f"{api} {name}": (api, capture(f"{api.split('-')[-1]}-{name}.sse"))
    for api in READERS
    for name in ["text", "tool-call", "reasoning-forced"]
    + (["length", "after-tool-result"] if api == "openai" else [])
}
for api, dialect in ("openai-responses", ResponsesDialect), ("anthropic", MessagesDialect):
    STREAMS[f"{api} scripted"] = api, played(dialect(taken=40, cached=30), *BUSY_REPLY)
    STREAMS[f"{api} scripted and cut"] = api, played(dialect(), "So far", Finish())


@pytest.mark.parametrize("name", STREAMS)
async def test_a_stream_means_the_same_to_the_sdk_and_to_us(name):
    api, stream = STREAMS[name]
    assert await read_by_us(api, stream) == READERS[api](stream)
