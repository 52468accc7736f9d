"""Argument checks inside Pyodide, which has only the modules that the build saw being imported."""

import pytest

INVOKE = """
    const registry = new DefaultToolRegistry();
    registry.register(tool("look", args => args, {inputSchema: given.schema}));
    const invoke = args => registry.snapshot().invoke("look", args, callContext);
    return Promise.all(given.calls.map(invoke));
"""


def holding(value, **root):
    return {"type": "object", "properties": {"x": value}, **root}


@pytest.mark.parametrize(
    ("schema", "good", "bad"),
    [
        (holding({"type": "integer"}), 2.0, 1.5),
        (holding({"type": ["integer", "null"]}), None, True),
        (holding({"required": ["a"]}), {"a": 1, "extra": 2}, {}),
        (holding({"items": {"type": "string"}}), ["a"], ["a", 1]),
        (holding({"additionalProperties": False}), {}, {"extra": 1}),
        (holding({"enum": ["a", 1]}), 1, True),
        (holding({"pattern": r"^[\u4e00-\u9fff]+-\d$"}), "泵-7", "pump-7"),
        (holding({"pattern": r"^\p{L}+$"}), "泵", "7"),
        (
            holding({"pattern": r"^([A-Za-z0-9]+\s?)*$"}),
            "International Business Machines Corporation",
            "International Business Machines Corporation, Inc.",
        ),
        (holding({"format": "date"}), "2024-02-29", "2026-02-30"),
        (holding({"format": "date-time"}), "2026-03-01T08:00:00+09:00", "2026-03-01T25:00:00Z"),
        (holding({"pattern": r"^\uD83D\uDE42\N{DIGIT ONE}$"}), "🙂1", "1"),
        (holding({"pattern": "(?i)^straße$"}), "STRAßE", "street"),
        (holding({"multipleOf": 0.5, "maximum": 1e308}), 1e308, 0.3),
        (holding({"uniqueItems": True}), [{"a": 1}, {"a": 2}], [{"a": 1}, {"a": 1}]),
        (holding({"oneOf": [{"type": "string"}, {"minimum": 3, "type": "number"}]}), 3, 2),
        (
            holding({"allOf": [{"properties": {"a": {}}}], "unevaluatedProperties": False}),
            {"a": 1},
            {"b": 1},
        ),
        (holding({"$ref": "#/$defs/a%20b"}, **{"$defs": {"a b": {"type": "string"}}}), "a", 1),
        (holding({"$ref": "#"}), {"x": {}}, {"x": 1}),
        (
            holding({"$ref": "https://json-schema.org/draft/2020-12/schema"}),
            {"type": "null"},
            {"type": 1},
        ),
        (
            holding(
                {"items": [{"type": "string"}]},
                **{"$schema": "http://json-schema.org/draft-07/schema#"},
            ),
            ["a", 1],
            [1],
        ),
    ],
)
def test_good_arguments_reach_the_tool_and_bad_ones_do_not(js, schema, good, bad):
    passed, refused = js(INVOKE, {"schema": schema, "calls": [{"x": good}, {"x": bad}]})
    assert not passed["isError"], passed["content"]
    assert refused["isError"]
    assert "Invalid arguments for look. arguments.x" in refused["content"]


def test_formats_and_defaults_leave_good_arguments_as_they_are(js):
    values = {
        "date": "2020-02-29",
        "date-time": "2020-02-29T12:00:00Z",
        "time": "12:00:00Z",
        "email": "a@example.test",
        "idn-hostname": "bücher.test",
        "ipv4": "192.0.2.1",
        "ipv6": "2001:db8::1",
        "regex": "^a+$",
        "uri": "https://example.test/",
        "uuid": "123e4567-e89b-12d3-a456-426614174000",
        "of-our-own": "anything",
    }
    properties = {name: {"type": "string", "format": name} for name in values}
    schema = {"type": "object", "properties": properties | {"absent": {"default": 1}}}
    [result] = js(INVOKE, {"schema": schema, "calls": [values]})
    assert result["content"] == js("return JSON.stringify(given)", values)


@pytest.mark.parametrize(
    "value", [{"type": "text"}, {"pattern": 5}, {"$ref": "#/$defs/missing"}, {"required": "a"}]
)
def test_an_unusable_schema_gives_that_tool_an_error_result(js, value):
    [result] = js(INVOKE, {"schema": holding(value), "calls": [{"x": "a"}]})
    assert result["isError"]
    assert "schema is invalid" in result["content"]
    assert "No module" not in result["content"]


def test_a_remote_reference_is_never_fetched(js, shared_site):
    schema = holding({"$ref": f"{shared_site.url}/app/remote-schema.json"})
    [result] = js(INVOKE, {"schema": schema, "calls": [{"x": 1}]})
    assert result["isError"]
    assert "remote-schema.json" in result["content"]
    assert "/app/remote-schema.json" not in shared_site.paths


def test_the_user_is_not_asked_about_a_call_with_bad_arguments(js):
    assert js("""
        const controller = create({model: scripted(calls("change"), says("Sorry"))});
        const seen = watch(controller);
        controller.registerTool({...writingTool("change"), inputSchema: {required: ["pump"]}});
        await controller.sendMessage("Go");
        return [statuses(seen).includes("waiting-confirmation"), results(seen.at(-1))[0][0]];
    """) == [False, "error"]


def test_a_check_that_would_not_end_refuses_the_call_and_the_next_one_works(js):
    schema = holding({"pattern": r"^(a*)*(a*)*\1\2b"})
    slow, quick = js(INVOKE, {"schema": schema, "calls": [{"x": "a" * 5000}, {"x": "b"}]})
    assert "could not be checked in 3 seconds" in slow["content"]
    assert not quick["isError"]


def test_a_schema_that_refers_to_itself_for_ever_does_not_kill_the_worker(js):
    [result] = js(INVOKE, {"schema": {"allOf": [{"$ref": "#"}]}, "calls": [{}]})
    assert result["isError"]


@pytest.mark.parametrize("depth", [100, 2000, 40_000])
def test_deeply_nested_arguments_do_not_kill_the_worker(js, depth):
    script = """
        const nested = `{"x":${"[".repeat(given)}${"]".repeat(given)}}`;
        const model = scripted(calls(["look", nested]), says("Done"));
        const controller = create({model, history: "local"});
        controller.registerTool(tool("look"));
        await controller.sendMessage("Go");
        return [controller.getState().error, texts(controller.getState()).at(-1)];
    """
    assert js(script, depth) == [None, "Done"]
