"""The page's one list of tools."""

import pytest


def test_registering_and_disposing_each_publish_once(js):
    assert js("""
        const registry = new DefaultToolRegistry(), seen = watch(registry);
        const {dispose} = registry.register(tool("look"));
        dispose();
        dispose();
        return seen.map(snapshot => [snapshot.revision, names(snapshot)]);
    """) == [[0, []], [1, ["look"]], [2, []]]


@pytest.mark.parametrize(
    ("annotations", "asks"),
    [
        (None, True),
        ({"readOnlyHint": True}, False),
        ({"readOnlyHint": "yes"}, True),
        ({"requireConfirmation": False}, False),
        ({"readOnlyHint": True, "requireConfirmation": True}, True),
    ],
)
def test_a_page_tool_gets_a_frozen_definition_of_its_own(js, annotations, asks):
    script = """
        const own = tool("look", undefined, {annotations: given});
        const {definition} = new DefaultToolRegistry().register(own);
        own.inputSchema.required = ["later"];
        return [definition, deeplyFrozen(definition)];
    """
    definition, frozen = js(script, annotations)
    assert frozen
    assert definition.pop("annotations")["requireConfirmation"] is asks
    assert definition == {
        **{"name": "look", "title": None, "description": "The tool look."},
        **{"inputSchema": {"type": "object"}, "source": "FRONTEND_LOCAL", "permissions": []},
    }


@pytest.mark.parametrize(
    "change",
    [
        *[{"name": "two words"}, {"name": "a" * 129}, {"name": "line\n"}, {"description": " "}],
        *[{"inputSchema": {"type": "string"}}, {"inputSchema": []}, {"execute": None}],
    ],
)
def test_a_bad_tool_is_refused_at_once_and_adds_nothing(js, change):
    script = """
        const registry = new DefaultToolRegistry(), before = registry.snapshot();
        const fault = thrown(() => registry.register({...tool("look"), ...given}));
        return [fault instanceof Error, registry.snapshot() === before];
    """
    assert js(script, change) == [True, True]


def test_execute_gets_the_context_and_the_signal_and_its_result_becomes_compact_json(js):
    assert js("""
        const registry = new DefaultToolRegistry(), {signal} = new AbortController();
        registry.register(tool("look", (args, context) =>
          ({名: args.id, trace: context.traceId, signal: context.signal === signal})));
        return registry.snapshot().invoke("look", {id: null}, callContext, signal);
    """) == {
        "toolCallId": "call",
        "content": '{"名":null,"trace":"trace","signal":true}',
        "isError": False,
    }


def test_of_two_tools_with_one_name_the_later_is_refused(js):
    assert js("""
        const provider = {id: "other", load: async () => [provided("look")]};
        const pageFirst = new DefaultToolRegistry([provider]);
        const pageLast = new DefaultToolRegistry([provider]);
        pageFirst.register(tool("look"));
        await pageLast.refresh();
        const faults = [
          await rejection(pageFirst.refresh()), thrown(() => pageLast.register(tool("look"))),
        ];
        return [
          faults.map(fault => fault instanceof ToolAlreadyRegisteredError && fault.toolName),
          [pageFirst, pageLast].map(each => each.snapshot().tools.map(({source}) => source)),
        ];
    """) == [["look", "look"], [["FRONTEND_LOCAL"], ["MCP"]]]


def test_a_refresh_in_which_one_provider_fails_changes_nothing(js):
    assert js("""
        const fault = new Error("Down.");
        const registry = new DefaultToolRegistry([
          {id: "good", load: async () => [provided("look")]},
          {id: "bad", load: () => Promise.reject(fault)},
        ]);
        const before = registry.snapshot();
        return [await rejection(registry.refresh()) === fault, registry.snapshot() === before];
    """) == [True, True]


def test_an_earlier_snapshot_still_runs_the_function_that_it_was_made_with(js):
    assert js("""
        const registry = new DefaultToolRegistry();
        const old = registry.register(tool("look", () => "old"));
        const earlier = registry.snapshot();
        old.dispose();
        registry.register(tool("look", () => "new"));
        const run = async snapshot => (await snapshot.invoke("look", {}, callContext)).content;
        return [await run(earlier), await run(registry.snapshot())];
    """) == ["old", "new"]


def test_a_refresh_that_is_overtaken_resolves_with_the_newer_snapshot(js):
    assert js("""
        const slow = signal(), loads = [slow.promise, Promise.resolve([provided("new")])];
        const provider = {id: "p", load: () => loads.shift()};
        const {refresh} = new DefaultToolRegistry().addProvider(provider);
        const first = refresh(), second = await refresh();
        slow.resolve([provided("old")]);
        return [await first === second, names(second)];
    """) == [True, ["new"]]


def test_disposing_a_provider_publishes_only_if_it_had_tools(js):
    assert js("""
        const registry = new DefaultToolRegistry(), seen = watch(registry);
        const provider = {id: "p", load: async () => [provided("look")]};
        registry.addProvider(provider).dispose();
        const loaded = registry.addProvider(provider);
        const twice = thrown(() => registry.addProvider(provider));
        await loaded.refresh();
        loaded.dispose();
        return [seen.map(names), !!twice, !!await rejection(loaded.refresh())];
    """) == [[[], ["look"], []], True, True]


def test_the_inspector_keeps_a_runs_tools_until_the_run_ends(js):
    assert js("""
        const held = signal(), model = scripted(says("A").toSpliced(2, 0, () => held.promise));
        const controller = create({model}), source = controller.getToolInspectionSource();
        const shown = snapshot => [snapshot.scope, names(snapshot)];
        controller.registerTool(tool("zeta"));
        const sent = controller.sendMessage("Hi");
        await until(controller, state => state.streamingAssistant);
        controller.registerTool(tool("alpha"));
        const during = shown(await source.refresh());
        held.resolve();
        await sent;
        return [during, shown(source.snapshot())];
    """) == [["current-execution", ["zeta"]], ["current-registry", ["alpha", "zeta"]]]


@pytest.mark.parametrize(
    "load",
    [
        "Promise.reject(new Error('Down.'))",
        "[provided('look')]",
        "[{...provided('odd'), definition: {...provided('odd').definition, annotations: 'none'}}]",
    ],
    ids=["fails", "clashes", "malformed"],
)
def test_a_turn_goes_on_without_a_bad_providers_tools_and_says_so(js, load):
    assert js(f"""
        const model = scripted(says("Hello")), controller = create({{model}});
        controller.registerTool(tool("look"));
        controller.getToolRegistry().addProvider({{id: "bad", load: async () => {load}}});
        await controller.sendMessage("Hi");
        const {{status, notices}} = controller.getState();
        return [status, notices.map(({{kind}}) => kind), model.requests.map(names)];
    """) == ["done", ["tools-unavailable"], [["look"]]]
