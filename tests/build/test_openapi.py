"""What the build makes of a specification, and what it says of one that is wrong."""

import gzip
import json
import re
import subprocess
from itertools import product
from string import ascii_uppercase

import pytest
import yaml
from jsonschema import Draft202012Validator
from support.builds import A_TOOL, REPOSITORY, pywidget
from support.gateway import pywidget_serve, until
from support.http import serving
from support.manual import example
from support.openapi import admin_app, api_of, json_body, specification, write_project

from builder.errors import BuildError
from builder.project import load_project
from builder.toolchain import NODE
from pywidget.models.schemas import with_inlined_schemas
from pywidget.protocol.json_codec import dumps
from pywidget.protocol.stream import ModelTool
from pywidget.tools.checking.validation import find_fault
from pywidget.tools.openapi.finder import finder_tools

PACKAGES = REPOSITORY / "tests/sites/node_modules"
METHODS = ("get", "put", "post", "patch", "delete")
SHOP = specification(
    {
        "/orders": {"get": {"operationId": "orders/list", "tags": ["Sales"]}, "post": {}},
        "/orders/{id}": {"get": {"operationId": "one"}, "delete": {"operationId": "one"}},
    }
)
YAML = """\
openapi: 3.0.3
info: {title: Café, version: 2024-01-01}
paths:
  /lamps:
    get:
      summary: Lampes allumées
      parameters:
        - &on {name: on, in: query,
               schema: {type: string, enum: [on, NO, 2024-01-31, 12:30, 007, 5]}}
        - {<<: *on, name: watts, schema: {type: number, maximum: 1e3}}
      responses:
        200: {description: Fine, content: {text/csv: {}}}
"""


def names(api):
    return [each.tool.name for each in api.operations]


def published(api):
    return b"".join(map(gzip.decompress, api.published.files.values())).decode()


def with_body(schema, version="3.1.0", **schemas):
    paths = {"/it": {"post": {"requestBody": json_body(schema)}}}
    return specification(paths, version, components={"schemas": schemas})


def ref(name):
    return {"$ref": f"#/components/schemas/{name}"}


COUNT_TOKENS = """
const encoding = require("js-tiktoken").getEncoding("cl100k_base");
require("readline").createInterface(process.stdin).on("line", (line) => {
    process.stdout.write(`${encoding.encode(line).length}\\n`);
});"""


@pytest.fixture(scope="module")
def offered_tokens():
    """Of an API's definitions in a request, by GPT-4's tokenizer, which counts high."""

    def offered_tokens(api):
        listing = api.published.listing
        tools = [each.tool for each in listing.operations]
        tools += finder_tools(listing.overview) if listing.index else ()
        sent = with_inlined_schemas(
            tuple(ModelTool(t.name, t.description, t.input_schema) for t in tools)
        )
        functions = [
            {"name": t.name, "description": t.description, "parameters": t.input_schema}
            for t in sent
        ]
        line = dumps([{"type": "function", "function": each} for each in functions])
        print(line, file=node.stdin, flush=True)
        return int(node.stdout.readline())

    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen([NODE, "-e", COUNT_TOKENS], cwd=PACKAGES.parent, **pipes) as node:
        yield offered_tokens


def test_the_build_lists_the_operations_and_names_those_that_it_cannot_offer(tmp_path, out):
    requests = []
    with serving(requests.append) as url:
        xml = {"content": {"application/xml": {"schema": {"type": "object"}}}}
        others = {
            "post": {"requestBody": json_body({"$ref": f"{url}/pet.json"})},
            "put": {"requestBody": xml},
            "get": {"requestBody": json_body({})},
            "trace": {},
            "patch": {"servers": [{"url": "https://uploads.example.com"}]},
        }
        spec = SHOP | {"paths": SHOP["paths"] | {"/x": others}, "servers": [{"url": "/v1"}]}
        folder = write_project(tmp_path / "project", spec)
        said = pywidget("build", folder, "--out", out).stdout
    assert requests == []
    assert re.search(r"api.orders_list +GET /v1/orders +\(runs unasked\)", said)
    assert re.search(r"api.post_orders +POST /v1/orders +\(asks\)", said)
    assert re.search(r"api.one_delete +DELETE /v1/orders/{id} +\(asks, destructive\)", said)
    reasons = dict(re.findall(r"Not offered: api.(\w+) .*?: (.*)", said))
    assert reasons["post_x"].endswith("schema.$ref is a URL, and the build fetches nothing.")
    assert "application/xml" in reasons["put_x"]
    assert reasons.keys() == {f"{method}_x" for method in others}


def test_the_manuals_two_lines_offer_each_operation_of_a_fastapi_app(tmp_path):
    write_project(tmp_path, admin_app().openapi())
    (tmp_path / "pywidget.toml").write_text(example("openapi", "# The file"))
    listing = api_of(tmp_path).published.listing
    assert (len(listing.operations), listing.index) == (9, None)


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ('include = ["sales"]', ["api.orders_list"]),
        ('include = ["orders/list", "api.post_orders"]', ["api.orders_list", "api.post_orders"]),
        ('include = ["/orders/*"]\nexclude = ["delete"]', ["api.one"]),
        ('exclude = ["GET /orders*", "one"]', ["api.post_orders"]),
    ],
)
def test_include_and_exclude_choose_operations(tmp_path, settings, expected):
    assert names(api_of(write_project(tmp_path, SHOP, settings))) == expected


@pytest.mark.parametrize(
    ("server", "base_url", "path"),
    [
        ("https://{host}/{version}/", None, "/v2/orders"),
        ("api.corp.internal/v1", None, "/v1/orders"),
        ("https://corp.internal/v1", "http://localhost:8000/", "/v1/orders"),
        ("/v1", "http://localhost:8000/beta/", "/beta/orders"),
        ("/v1", "/", "/orders"),
    ],
)
def test_the_path_is_that_of_base_url_or_else_of_the_server(tmp_path, server, base_url, path):
    variables = {"host": {"default": "corp.internal"}, "version": {"default": "v2"}}
    spec = SHOP | {"servers": [{"url": server, "variables": variables}]}
    api = api_of(write_project(tmp_path, spec, f'base_url = "{base_url}"' if base_url else ""))
    assert api.operations[0].path == path
    assert not re.search("internal|localhost", published(api))


def test_examples_extensions_logins_and_secret_defaults_are_not_published(tmp_path):
    text = {"type": "string", "default": "hush"}
    fields = {"example": {"default": "shown", "example": "hush", "x-note": "hush"}, "token": text}
    spec = with_body({"properties": fields, "examples": ["hush"]}, Unused={"description": "hush"})
    spec["components"]["securitySchemes"] = {"a": {"type": "apiKey", "in": "query", "name": "hush"}}
    spec["paths"]["/it"]["parameters"] = [
        {"name": name, "in": place, "schema": text, "example": "hush"}
        for name, place in [
            ("X-A", "header"),
            ("api_key", "query"),
            ("hush", "query"),
            ("hush", "cookie"),
        ]
    ]
    text = published(api_of(write_project(tmp_path, spec)))
    assert '"example":{"default":"shown"}' in text
    assert "hush" not in text


def test_a_pattern_of_include_does_not_publish_the_specification(project, out):
    settings = 'tools = ["tools.py"]\ninclude = ["*.json"]\n[openapi]\nspec = "./api.json"'
    folder = project(settings, {"tools.py": A_TOOL, "api.json": "{}", "data.json": "{}"})
    loaded = load_project(folder, out)
    assert (sorted(loaded.files), list(loaded.left_out)) == (
        ["data.json", "tools.py"],
        ["api.json"],
    )


BASE = {"properties": {"id": {"readOnly": True}, "name": {"type": "string"}}, "required": ["id"]}
TREE = {"properties": {"size": {"maximum": 3}, "parts": {"items": ref("Tree")}}}


@pytest.mark.parametrize(
    ("schema", "valid", "invalid"),
    [
        ({"type": "string", "enum": ["a"], "nullable": True}, None, "b"),
        ({"allOf": [ref("Tree")], "type": "object", "nullable": True}, None, {"size": 4}),
        ({"minimum": 0, "exclusiveMinimum": True}, 0.1, 0),
        ({"exclusiveMaximum": 5}, 4, 5),
        ({"anyOf": [{"type": "string", "enum": ["a"]}, {"type": "null"}]}, None, "b"),
        ({"allOf": [ref("Base"), {"required": ["id", "name"]}]}, {"name": "a"}, {}),
        ({"oneOf": [{"type": "integer"}, {"type": "number"}]}, 1, "a"),
        (ref("Tree"), {"parts": [{"size": 3}]}, {"parts": [{"parts": [{"size": 4}]}]}),
        ({"$ref": "parts/more.yaml#/a~1b"}, {"size": 1}, {"size": 4}),
    ],
)
def test_a_schema_takes_and_refuses_what_the_specification_says(project, schema, valid, invalid):
    more = "a/b: {$ref: '../openapi.json#/components/schemas/Tree'}"
    folder = project("", {"parts/more.yaml": more})
    api = api_of(write_project(folder, with_body(schema, "3.0.3", Base=BASE, Tree=TREE)))
    for operation in (*api.operations, *api.published.listing.operations):
        assert find_fault("it", operation.tool.input_schema, {"body": valid}) is None
        assert "Invalid arg" in find_fault("it", operation.tool.input_schema, {"body": invalid})


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_yaml_is_read_as_version_1_2_however_it_was_saved(tmp_path, encoding):
    content = YAML.replace("\n", "\r\n").encode(encoding)
    [operation] = api_of(write_project(tmp_path, content, name="api.yaml")).operations
    assert operation.tool.input_schema["properties"] == {
        "on": {"type": "string", "enum": ["on", "NO", "2024-01-31", "12:30", "007", "5"]},
        "watts": {"type": "number", "maximum": 1000},
    }
    assert (operation.tool.title, operation.accept[:8]) == ("Lampes allumées", "text/csv")
    as_json = write_project(tmp_path, json.dumps(SHOP).encode(encoding))
    assert len(api_of(as_json).operations) == 4


ALIASES = "a0: &a0 [1]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))
BODY = "at paths./it.post.requestBody.content.application/json.schema"


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("a.json", '{\n  "openapi": }', "a.json, line 2, column 14: not valid JSON"),
        ("a.yaml", "openapi: 3.1.0\npaths: [1\nb: 2", "a.yaml, line 3, column 2: not valid YAML"),
        ("a.yaml", "a: !!python/name:os.getcwd", "a.yaml, line 1, column 4"),
        ("a.yaml", "a: &a [*a]", "a.yaml, line 1, column 4"),
        ("a.yaml", ALIASES, "its aliases make more than"),
        ("a.yaml", YAML.encode("cp1252"), "not UTF-8 text"),
        ("a.yaml", "", "a.yaml is not an OpenAPI file"),
        ("a.json", {"swagger": "2.0"}, "a.json is Swagger 2"),
        ("a.json", specification({}, "4.0.0"), "at openapi: the version is 4.0.0"),
        ("a.json", specification({}), "a.json has no operation to offer"),
        ("a.json", specification([]), "at paths: it must be an object"),
        ("a.yaml", YAML.replace("in: query", "in: body"), "at paths./lamps.get.parameters[0].in"),
        ("a.json", with_body(ref("Gone")), f"{BODY}.$ref: there is no #/components/schemas/Gone"),
        ("a.json", with_body(ref("A"), A=ref("A")), "it leads back to itself"),
        ("a.json", with_body({"$ref": "../b.json"}), "it leads out of the project's"),
        ("a.json", with_body({"$ref": "b.json"}), f"{BODY}.$ref: b.json cannot be read"),
        ("a.json", with_body(ref("A"), A={"type": "text"}), "at components.schemas.A.type"),
        ("a.json", with_body({"maximum": "ten"}), 'add "POST /it" to `openapi.exclude`'),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_a_broken_file_fails_with_the_place(tmp_path, name, content, said):
    with pytest.raises(BuildError, match=re.escape(said)):
        api_of(write_project(tmp_path, content, name=name))


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ("", "needs `spec`"),
        ('spec = "https://example.com/openapi.json"', "is a URL"),
        ('spec = "gone.json"', "gone.json cannot be read"),
        ('spec = "api.json"\nexclude = ["/order"]', "'/order', which matches no operation"),
        ('spec = "api.json"\ninclude = []', "is empty"),
        ('spec = "api.json"\ninclude = "one"', "must be a list of strings"),
        ('spec = "api.json"\nbase_url = "localhost:8000"', "must start with"),
        ('spec = "api.json"\nbase_url = "https://a:b@example.com"', "has a login in it"),
        ('spec = "api.json"\nbaseurl = "/"', "did you mean `base_url`"),
    ],
)
def test_a_wrong_setting_is_explained(project, settings, said):
    with pytest.raises(BuildError, match=re.escape(said)):
        api_of(project(f"[openapi]\n{settings}", {"api.json": json.dumps(SHOP)}))


def with_fields(count):
    return {"properties": {f"field_{n}": {"type": "string"} for n in range(count)}}


CODES = {"enum": list(map("".join, product("QXZJ", ascii_uppercase, "KVW")))[::4]}
GREEK = {"description": "Ο πελάτης στον οποίο θα σταλεί το τιμολόγιο. " * 5}


@pytest.mark.parametrize(
    ("count", "thing", "outright"),
    [
        (40, None, [40]),
        (41, None, [0]),
        (40, with_fields(30), range(1, 40)),
        (40, CODES, range(1, 40)),
        (40, GREEK, range(1, 40)),
        (1, with_fields(500), [0]),
        (3000, None, [0]),
    ],
)
def test_a_request_has_under_3000_tokens_of_definitions(
    tmp_path, offered_tokens, count, thing, outright
):
    body = {"requestBody": json_body(ref("Thing"))} if thing else {}
    paths = {f"/t{n}": {"post": {"tags": [f"主题{n}"], **body}} for n in range(count)}
    spec = specification(paths, components={"schemas": {"Thing": thing}})
    api = api_of(write_project(tmp_path, spec))
    assert len(api.published.listing.operations) in outright
    assert offered_tokens(api) < 3_000


def test_schemas_that_all_lead_to_each_other_make_no_large_download(tmp_path):
    def linked(number):
        links = {f"link_{n}": ref(f"S{(number * 7 + n) % 2000}") for n in range(20)}
        return {"type": "object", "properties": links}

    api = api_of(
        write_project(tmp_path, with_body(ref("S0"), **{f"S{n}": linked(n) for n in range(2000)}))
    )
    assert len(published(api)) < 150_000
    schema = api.operations[0].tool.input_schema
    assert find_fault("it", schema, {"body": {"link_1": {"link_2": {}}}}) is None
    assert find_fault("it", schema, {"body": {"link_1": 5}})


@pytest.mark.parametrize(
    ("path", "offered", "on_another_host"),
    [
        ("@octokit/openapi/generated/api.github.com.json", 1233, 1),
        ("@directus/specs/dist/openapi.json", 136, 0),
        ("@blockfrost/openapi/openapi.yaml", 123, 6),
        ("@readme/oas-examples/3.0/yaml/star-trek.yaml", 120, 0),
        ("@readme/oas-examples/3.1/json/readme.json", 54, 0),
        ("@readme/oas-examples/3.0/json/schema-circular.json", 3, 0),
    ],
)
def test_each_operation_of_a_public_specification_is_offered_or_named(
    project, offered_tokens, path, offered, on_another_host
):
    api = api_of(project(f'[openapi]\nspec = "{(PACKAGES / path).as_posix()}"'))
    text = (PACKAGES / path).read_bytes()
    spec = json.loads(text) if path.endswith(".json") else yaml.load(text, yaml.CBaseLoader)
    keys = [key for item in spec["paths"].values() for key in item]
    assert sum(key in METHODS for key in keys) == offered + on_another_host
    assert len(api.operations) == offered
    assert ["another host" in why for why in api.not_offered.values()] == [True] * on_another_host
    assert offered_tokens(api) < 3_000
    for each in api.operations:
        Draft202012Validator.check_schema(each.tool.input_schema, format_checker=None)


def test_a_value_cannot_lead_to_an_operation_that_is_left_out(tmp_path):
    paths = {path: {"get": {}} for path in ("/users/{id}", "/users/me", "/users/purge")}
    api = api_of(write_project(tmp_path, specification(paths), 'exclude = ["/users/purge"]'))
    schema = api.operations[0].tool.input_schema
    assert find_fault("it", schema, {"id": "me"}) is None
    assert "'purge' should not be valid" in find_fault("it", schema, {"id": "purge"})


def test_serve_rebuilds_when_a_file_of_the_specification_changes(tmp_path):
    write_project(tmp_path / "api", specification({"/it": {"$ref": "it.yaml"}}))
    (part := tmp_path / "api/it.yaml").write_text("get: {}")
    (folder := tmp_path / "agent").mkdir()
    (folder / "pywidget.toml").write_text('[openapi]\nspec = "../api/openapi.json"')
    with pywidget_serve(folder) as server:
        part.write_text("get: [")
        until(lambda: "../api/it.yaml, line" in server.said())
        part.write_text("post: {}")
        until(lambda: "Rebuilt." in server.said())
