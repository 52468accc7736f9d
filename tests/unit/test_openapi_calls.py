"""What an operation's tool sends, what the model reads, and what the runtime sees of a call."""

import json
from urllib.parse import unquote

import pytest
from support.agent import Agent, soon
from support.http import Response, json_response, serving
from support.openapi import json_body, specification, tools_of, write_project

from pywidget.testing import calls, says
from pywidget.tools import ToolCallContext

CONTEXT = ToolCallContext("trace", None, "call")
COLOURS, POINT = ["red", "blue"], {"x": 1, "y": 2}


class Api:
    def __init__(self, folder):
        self.folder, self.requests, self.answer = folder, [], json_response("ok")

    def __call__(self, request):
        self.requests.append(request)
        return self.answer

    def tools(self, paths, **more):
        return tools_of(write_project(self.folder, specification(paths, **more)), self.url)

    async def use(self, arguments=None, path="/it", method="get", **operation):
        tools = self.tools({path: {method: {"operationId": "it", **operation}}})
        return await tools.invoke("api.it", arguments or {}, CONTEXT)


@pytest.fixture
def api(tmp_path):
    with serving(api := Api(tmp_path)) as api.url:
        yield api


@pytest.mark.parametrize(
    ("place", "given", "value", "sent"),
    [
        ("path", {}, 17.0, "/it/17"),
        ("path", {}, COLOURS, "/it/red,blue"),
        ("path", {"explode": True}, POINT, "/it/x=1,y=2"),
        ("path", {"style": "label", "explode": True}, COLOURS, "/it/.red.blue"),
        ("path", {"style": "matrix"}, COLOURS, "/it/;v=red,blue"),
        ("query", {}, COLOURS, "/it?v=red&v=blue"),
        ("query", {}, POINT, "/it?x=1&y=2"),
        ("query", {}, False, "/it?v=false"),
        ("query", {}, None, "/it"),
        ("query", {"explode": False}, COLOURS, "/it?v=red,blue"),
        ("query", {"style": "pipeDelimited"}, COLOURS, "/it?v=red|blue"),
        ("query", {"style": "deepObject"}, {"a": POINT}, "/it?v[a][x]=1&v[a][y]=2"),
        ("query", {"content": {"application/json": {}}}, POINT, '/it?v={"x":1,"y":2}'),
    ],
)
async def test_a_parameter_is_written_in_its_style(api, place, given, value, sent):
    path = "/it/{v}" if place == "path" else "/it"
    await api.use({"v": value}, path, parameters=[{"name": "v", "in": place, **given}])
    assert unquote(api.requests[0].path) == sent


@pytest.mark.parametrize(
    "value", ["", ".", "..", ".. ", "..;", "1/cancel", "..\\x", ["a", "/"], []]
)
async def test_a_value_cannot_leave_its_segment(api, value):
    result = await api.use({"id": value}, "/orders/{id}/lines")
    assert (result.is_error, result.content[:16], api.requests) == (True, "Nothing was sent", [])


async def test_what_would_end_a_path_or_decode_to_a_slash_stays_text(api):
    await api.use({"id": "a?b#c%2F{id}"}, "/orders/{id}/lines")
    assert api.requests[0].path == "/orders/a%3Fb%23c%252F%7Bid%7D/lines"


async def test_a_value_cannot_add_a_header_or_change_the_method(api):
    header = await api.use({"X-A": "1\r\nX-B: 2"}, parameters=[{"name": "X-A", "in": "header"}])
    form = {"content": {"application/x-www-form-urlencoded": {}}}
    method = await api.use({"body": {"_method": "DELETE"}}, method="post", requestBody=form)
    assert (header.is_error, method.is_error, api.requests) == (True, True, [])


async def test_arguments_get_legal_distinct_names_and_are_sent_under_their_own(api):
    names = [("id", "query"), ("body", "query"), ("filter[age]", "query"), ("Day<", "query")]
    given = {"id": 1, "id_query": 2, "body_query": 3, "filter_age": 4, "Day_before": 5, "body": [6]}
    parameters = [{"name": name, "in": place} for name, place in names]
    await api.use(given, "/it/{id}", "put", parameters=parameters, requestBody=json_body({}))
    [request] = api.requests
    assert unquote(request.path) == "/it/1?id=2&body=3&filter[age]=4&Day<=5"
    assert request.json == [6]


@pytest.mark.parametrize(
    ("kind", "media", "body", "sent"),
    [
        ("text/markdown", {"schema": {"type": "string"}}, "# é", "# é"),
        ("application/octet-stream", {}, {"file_name": "a", "file_text": "é"}, "é"),
        ("application/merge-patch+json", {}, {"a": None}, '{"a":null}'),
        (
            "application/x-www-form-urlencoded",
            {"encoding": {"to": {"style": "deepObject"}}},
            {"to": POINT, "at": POINT},
            'to[x]=1&to[y]=2&at={"x":1,"y":2}',
        ),
    ],
)
async def test_a_body_is_written_as_its_media_type(api, kind, media, body, sent):
    await api.use({"body": body}, method="post", requestBody={"content": {kind: media}})
    [request] = api.requests
    assert (request.headers["content-type"], unquote(request.body.decode())) == (kind, sent)


async def test_a_body_with_no_file_in_it_goes_as_json_if_it_can_so_that_null_arrives(api):
    schema = {"properties": {"log": {"type": "string", "format": "binary"}, "level": {}}}
    content = {kind: {"schema": schema} for kind in ("application/json", "multipart/form-data")}
    for body in ({"level": None}, {"log": {"file_name": "a.csv", "file_text": "1"}}):
        await api.use({"body": body}, method="put", requestBody={"content": content})
    plain, with_file = api.requests
    assert plain.json == {"level": None}
    assert b'filename="a.csv"\r\nContent-Type: text/csv\r\n\r\n1\r\n' in with_file.body


@pytest.mark.parametrize(
    "value",
    [
        {"rows": [{"id": n, "tags": ["語"] * 500} for n in range(500)], "next": "page-2"},
        {"text": "語" * 100_000, "next": "page-2"},
        {"next": "page-2", **{f"key {n}": n for n in range(20_000)}},
    ],
    ids=["lists", "text", "keys"],
)
async def test_long_json_is_cut_to_valid_json_that_says_so(api, value):
    api.answer = json_response(value)
    content = (await api.use()).content
    shortened, note = content.split("\n")
    assert 10_000 < len(content.encode()) <= 20_000
    assert (json.loads(shortened)["next"], note[:5]) == ("page-2", "[Cut:")
    assert " more" in shortened


@pytest.mark.parametrize(
    ("body", "headers", "told"),
    [
        ("é".encode("latin-1"), {"Content-Type": "text/plain; charset=iso-8859-1"}, "é"),
        (b"[]", {"Link": "</it?page=2>; rel=next"}, "[]\n[link: </it?page=2>; rel=next]"),
        (b"", {}, "[Status 200.]"),
        (b"x" * 50_000, {"Content-Type": "text/plain"}, "[Cut: the whole has 50000 characters."),
        (b"%PDF\0", {"Content-Type": "application/pdf"}, "the file it.pdf, 5 bytes"),
        (b"<!DOCTYPE html><p>My app", {"Content-Type": "text/html"}, "API's answer. My app"),
        (bytes(20_000_001), {}, "with more than 20000000 bytes"),
    ],
    ids=["charset", "link", "empty", "long", "binary", "page", "huge"],
)
async def test_what_the_model_reads_of_a_response(api, body, headers, told):
    api.answer = Response(200, body, headers)
    assert told in (await api.use()).content


ONE = {"id": 17, "plan": "free", "apiKey": "hush", "tags": [], "Name": 'Acme"\nLtd', "credit": 5}
FACTS = '(id: "17", plan: "free", credit: 5)'
NAMED = '"Acme\\" Ltd"'


@pytest.mark.parametrize(
    ("name", "body", "answer", "words"),
    [
        ("dropUser", None, ONE, f"Drop user: {NAMED}\n{FACTS}"),
        ("ban", None, {"data": {"title": "Acme"}}, 'Ban a user: "Acme"\n(id: "17")'),
        (
            "edit",
            {"plan": "free", "credit": 9, "address": {"city": "Tartu"}},
            ONE,
            f'Edit: {NAMED}\n(id: "17")\ncredit: 5 → 9\naddress.city: "Tartu"',
        ),
        ("dropUser", None, Response(404, b'{"title": "Not found"}'), 'Drop user\n(id: "17")'),
        ("dropUser", None, Response(200, b"<!doctype html>"), 'Drop user\n(id: "17")'),
        ("dropNote", None, ONE, 'Drop note\n(id: "17", note: "3")'),
    ],
    ids=["delete", "action", "edit", "missing", "page", "not the parent"],
)
async def test_an_approval_names_the_record_and_the_model_does_not_see_it(
    api, name, body, answer, words
):
    edit = {"operationId": "edit", "requestBody": json_body({})}
    paths = {
        "/users/{id}": {"get": {}, "delete": {"operationId": "dropUser"}, "put": edit},
        "/users/{id}/ban": {"post": {"operationId": "ban", "summary": "Ban a user"}},
        "/users/{id}/notes/{note}": {"delete": {"operationId": "dropNote"}},
    }
    api.answer = answer if isinstance(answer, Response) else json_response(answer)
    given = (
        {"id": "17"} | ({"body": body} if body else {}) | ({"note": "3"} if "Note" in name else {})
    )
    agent = Agent(calls(f"api.{name}", **given), says("Left."), tools=api.tools(paths))
    turn = agent.send_message("Go")
    interrupt = await agent.asked_to_approve()
    assert agent.state.pending_confirmation.words == words
    agent.reject_tool(interrupt)
    await soon(turn)
    assert {request.method for request in api.requests} <= {"GET"}
    assert "Acme" not in repr(agent.model.requests)


async def test_nobody_is_asked_about_a_request_that_cannot_be_made(api):
    tools = api.tools({"/users/{id}": {"get": {}, "delete": {"operationId": "drop"}}})
    agent = await Agent(calls("api.drop", id=".."), says("Sorry."), tools=tools).ask()
    assert (agent.state.messages[2].results[0].text[:16], api.requests) == ("Nothing was sent", [])


def large_api():
    paths = {f"/shelves/{n}": {"get": {"summary": f"Count shelf {n}"}} for n in range(50)}
    number = [{"name": "id", "in": "path", "schema": {"type": "integer"}}]
    methods = {"get": "showInvoice", "put": "changeInvoice", "delete": "dropInvoice"}
    operations = {method: {"operationId": name} for method, name in methods.items()}
    return paths | {"/invoices/{id}": {"parameters": number, **operations}}


def call(name, **arguments):
    return calls("openapi.call", operation=name, arguments=arguments)


async def test_hooks_interceptors_and_the_record_see_the_operation_and_the_model_its_own_call(api):
    class Watcher:
        async def intercept(self, invocation, proceed):
            seen.append((invocation.tool.name, invocation.tool.read_only, invocation.arguments))
            return await proceed(invocation)

    seen = []
    replies = call("api.showInvoice", id=1), call("dropInvoice", id=2), says("Done.")
    agent = Agent(
        *replies, tools=api.tools(large_api()), options={"tool_interceptors": [Watcher()]}
    )
    turn = agent.send_message("Go")
    interrupt = await agent.asked_to_approve()
    pending = agent.state.pending_confirmation
    assert (pending.tool.name, pending.arguments) == ("api.dropInvoice", {"id": 2})
    assert (pending.tool.source, pending.tool.destructive) == ("OPENAPI", True)
    agent.approve_tool(interrupt)
    await soon(turn)
    assert seen == [("api.showInvoice", True, {"id": 1}), ("api.dropInvoice", False, {"id": 2})]
    started = [each for each in agent.hook.events if each.type == "tool-call-started"]
    assert [each.tool_name for each in started] == ["api.showInvoice", "api.dropInvoice"]
    assert [run.read_only for run in agent.state.tool_runs] == [True, False]
    sent = [each for message in agent.model.requests[-1].messages for each in message.calls]
    assert [(each.name, each.input["arguments"]) for each in sent] == [
        ("openapi.call", {"id": 1}),
        ("openapi.call", {"id": 2}),
    ]


@pytest.mark.parametrize(
    ("reply", "told"),
    [
        (call("api.dropInvoice", id="x"), "Invalid arguments for api.dropInvoice"),
        (call("api.nothing"), "There is no operation named api.nothing"),
        (call("openapi.call", operation="api.dropInvoice"), "There is no operation"),
        (calls("openapi.call", operation="api.dropInvoice", id=1), "takes only"),
        (calls("openapi.call", operation="api.dropInvoice", arguments='{"id": 1}'), "takes only"),
    ],
)
async def test_a_wrong_call_is_refused_without_asking_the_user(api, reply, told):
    agent = await Agent(reply, says("Sorry."), tools=api.tools(large_api())).ask()
    assert told in agent.state.messages[2].results[0].text
    assert api.requests == []


async def test_an_operation_can_be_called_as_if_it_were_offered(api):
    replies = calls("api.showInvoice", id=1), calls("api_showInvoice", id=2), says("Done.")
    await Agent(*replies, tools=api.tools(large_api())).ask()
    assert [request.path for request in api.requests] == ["/invoices/1", "/invoices/2"]


async def test_a_caller_that_skips_the_runtime_still_has_its_arguments_checked(api):
    given = {"operation": "api.dropInvoice", "arguments": {"id": "x"}}
    result = await api.tools(large_api()).invoke("openapi.call", given, CONTEXT)
    assert (result.is_error, api.requests) == (True, [])


@pytest.mark.parametrize(
    ("query", "first"),
    [("remove invoices", "api.dropInvoice"), ("shelf 7", "api.get_shelves_7"), ("zebra", "No op")],
)
async def test_a_search_goes_by_words_and_by_what_a_method_means(api, query, first):
    result = await api.tools(large_api()).invoke("openapi.search", {"query": query}, CONTEXT)
    assert result.content.split("\n\n")[:2][-1].startswith(first)


async def test_a_large_schema_is_described_in_parts(api):
    def fields(schema):
        return {"type": "object", "properties": {f"field{n}": schema for n in range(40)}}

    inner = fields({"type": "integer", "maximum": 7})
    inner["properties"]["parent"] = reference = {"$ref": "#/components/schemas/Inner"}
    paths = {"/it": {"post": {"operationId": "it", "requestBody": json_body(fields(reference))}}}
    tools = api.tools(paths, components={"schemas": {"Inner": inner}})

    async def describe(**more):
        result = await tools.invoke("openapi.describe", {"operation": "api.it", **more}, CONTEXT)
        return json.loads(result.content[result.content.index("{") :])

    whole = (await describe())["properties"]["body"]["properties"]
    assert "ask for this `part`" in whole["field39"]["properties"]
    assert await describe(part="body.field3.parent.field1") == {"type": "integer", "maximum": 7}
